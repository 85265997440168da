//! Work on several threads, or on this one where the system allows no more.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Not rayon's global pool, which panics if it can't start its threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

/// `work` on each of `items`, in their order.
pub fn map<'a, T: Sync, U: Send>(items: &'a [T], work: impl Fn(&'a T) -> U + Sync) -> Vec<U> {
    match &*POOL {
        Some(pool) => pool.install(|| items.par_iter().map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// Finds out whether a thread can be started for each CPU.
pub fn check_threads() -> std::io::Result<()> {
    let start = |_| std::thread::Builder::new().spawn(|| {});
    let count = std::thread::available_parallelism().map_or(1, usize::from);
    let threads: Vec<_> = (0..count).map(start).collect::<Result<_, _>>()?;
    threads.into_iter().for_each(|thread| drop(thread.join()));
    Ok(())
}
