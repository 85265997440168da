//! The threads that subjects start.
//!
//! They inherit the measuring thread's one CPU. There they would preempt every subject alike, and
//! would never hold a lock while their own subject ran, as they do in a program. So they are moved.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use crate::gather::gather;
use crate::hardware::scheduler;

const THREADS: &str = "/proc/self/task";

pub struct Helpers {
    folder: Option<File>,
    /// The folder's links, which count the threads, when it was last listed.
    links: u64,
    /// The subject that started each thread.
    owners: BTreeMap<i32, Option<usize>>,
    /// The CPUs that nothing is timed on.
    pub spare: Vec<u32>,
}

impl Helpers {
    /// Call this before the thread is pinned to one of `measuring`.
    pub fn new(measuring: &[u32]) -> Helpers {
        let mut spare = scheduler::allowed_cpus();
        spare.retain(|cpu| !measuring.contains(cpu));
        Helpers {
            folder: File::open(THREADS).ok(),
            links: 0,
            owners: gather(threads().map(|thread| (thread, None))),
            spare,
        }
    }

    /// Takes any new threads to be those of `subject`, whose code has just run.
    pub fn adopt(&mut self, subject: usize) {
        let links = self.folder.as_ref().and_then(|it| it.metadata().ok());
        let links = links.map_or(0, |it| it.nlink());
        if links == std::mem::replace(&mut self.links, links) {
            return;
        }
        let known = std::mem::take(&mut self.owners);
        for thread in threads() {
            let owner = known.get(&thread).copied().unwrap_or_else(|| {
                scheduler::confine(thread, &self.spare);
                Some(subject)
            });
            self.owners.insert(thread, owner);
        }
    }

    /// The CPU time of the threads that may be working for `subject`: all but this one and the
    /// other subjects'. Threads that lived only for one call are among them.
    pub fn cpu_time(&self, subject: usize) -> Duration {
        let others = self
            .owners
            .iter()
            .filter(|(_, owner)| owner.is_some_and(|it| it != subject));
        let theirs = others
            .map(|(&thread, _)| scheduler::cpu_time_of(thread))
            .sum();
        scheduler::other_threads_cpu_time().saturating_sub(theirs)
    }
}

fn threads() -> impl Iterator<Item = i32> {
    let entries = fs::read_dir(THREADS).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
