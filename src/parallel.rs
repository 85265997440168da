//! Work on several threads, or on this one where the system allows no more.

use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Not rayon's global pool, which panics if it can't start its threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

/// `work` on each of `items`, in their order.
pub fn map<'a, T: Sync, U: Send>(items: &'a [T], work: impl Fn(&'a T) -> U + Sync) -> Vec<U> {
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each(items.len(), &|index| {
        let result = work(&items[index]);
        *results[index].lock().expect("no other thread has this one") = Some(result);
    });
    let result =
        |it: Mutex<Option<U>>| it.into_inner().ok().flatten().expect("every item was done");
    results.into_iter().map(result).collect()
}

/// Not generic, so that rayon's machinery is compiled once.
fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    match &*POOL {
        Some(pool) => pool.install(|| (0..count).into_par_iter().for_each(work)),
        None => (0..count).for_each(work),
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
