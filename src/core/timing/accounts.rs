//! What the scheduler has done with the threads of a subject in another process.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use crate::hardware::scheduler::{self, OffCpu};
use crate::worker;

/// Passing a request and its answer leaves up to this much unaccounted for.
const SLACK_NS: u64 = 2_000;

/// The growth between two readings, over the threads that share the measuring CPU. All zero where
/// the kernel keeps no accounts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Account {
    pub ran_ns: u64,
    /// Waiting for the CPU.
    queued_ns: u64,
    /// How often a thread was given it.
    slices: u64,
    /// The CPU time of the thread that answers, and of all the others wherever they ran.
    pub foreground_ns: u64,
    pub background_ns: u64,
}

/// Follows a process and those that it has started.
pub struct Accounts {
    processes: Vec<u32>,
    threads: BTreeMap<i32, Thread>,
    /// The thread that answers, once it is known; and the CPUs for the others.
    foreground: Option<(i32, Vec<u32>)>,
}

struct Thread {
    schedstat: File,
    /// Its time on a CPU, its time in a queue and its slices, when they were last read.
    last: [u64; 3],
    is_elsewhere: bool,
}

impl Thread {
    /// `None` once it has ended.
    fn growth(&mut self) -> Option<[u64; 3]> {
        let now = read(&self.schedstat)?;
        let last = std::mem::replace(&mut self.last, now);
        Some([0, 1, 2].map(|it| now[it].saturating_sub(last[it])))
    }
}

impl Accounts {
    pub fn new(pid: u32) -> Accounts {
        let mut accounts = Accounts {
            processes: worker::family_of(pid),
            threads: BTreeMap::new(),
            foreground: None,
        };
        accounts.find_threads();
        accounts
    }

    /// Takes in the threads that have started since the last time.
    pub fn find_threads(&mut self) {
        let folders = self.processes.iter().map(|pid| format!("/proc/{pid}/task"));
        for entry in folders.flat_map(fs::read_dir).flatten().flatten() {
            if let Ok(id) = entry.file_name().to_string_lossy().parse()
                && let Entry::Vacant(place) = self.threads.entry(id)
                && let Ok(schedstat) = File::open(entry.path().join("schedstat"))
            {
                place.insert(Thread {
                    schedstat,
                    last: [0; 3],
                    is_elsewhere: false,
                });
            }
        }
        if let Some((foreground, spare)) = &self.foreground {
            for (id, thread) in self.threads.iter_mut().filter(|it| it.0 != foreground) {
                thread.is_elsewhere = thread.is_elsewhere || scheduler::confine(*id, spare);
            }
        }
    }

    /// Takes the thread that `ask` wakes most often for the one that answers. From now on the
    /// others are moved to the `spare` CPUs, if there are any.
    pub fn find_foreground(&mut self, spare: &[u32], ask: impl FnOnce()) {
        self.take();
        ask();
        let slices = |(&id, thread): (&i32, &mut Thread)| Some((thread.growth()?[2], id));
        let most = self.threads.iter_mut().filter_map(slices).max();
        self.foreground = most.filter(|it| it.0 > 0).map(|it| (it.1, spare.to_vec()));
        self.find_threads();
    }

    /// What has happened since the last call. Exact only for threads that are off their CPU.
    pub fn take(&mut self) -> Account {
        let mut account = Account::default();
        self.threads.retain(|id, thread| {
            let Some([ran, queued, slices]) = thread.growth() else {
                return false;
            };
            match &self.foreground {
                Some((foreground, _)) if foreground == id => account.foreground_ns += ran,
                _ => account.background_ns += ran,
            }
            if !thread.is_elsewhere {
                account.ran_ns += ran;
                account.queued_ns += queued;
                account.slices += slices;
            }
            true
        });
        account
    }
}

fn read(file: &File) -> Option<[u64; 3]> {
    let mut bytes = [0; 80];
    let length = file.read_at(&mut bytes, 0).ok()?;
    let mut words = str::from_utf8(&bytes[..length]).ok()?.split_whitespace();
    let mut number = || words.next()?.parse().ok();
    Some([number()?, number()?, number()?])
}

/// One request to run, as this process saw it.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// What the subject said that its timed calls took.
    pub reported_ns: u64,
    /// Those calls' share of all that it made.
    pub timed_share: f64,
    /// From asking until the answer came.
    pub wall_ns: u64,
    /// The asking thread's CPU time in that.
    pub own_ns: u64,
    pub subject: Account,
}

impl Request {
    /// How the timed calls spent their time off the CPU.
    pub fn off_cpu(&self) -> OffCpu {
        let Account { ran_ns, .. } = self.subject;
        let missing = self.wall_ns.saturating_sub(ran_ns + self.own_ns);
        if ran_ns == 0 || missing <= SLACK_NS.max(self.wall_ns / 200) {
            return OffCpu::default();
        }
        // The rest went missing during the warm-up, or between the two processes.
        let timed_cpu = (ran_ns as f64 * self.timed_share) as u64;
        let ns = self.reported_ns.saturating_sub(timed_cpu).min(missing);
        // Time that a hypervisor takes is spent neither in a queue nor between two slices.
        let has_slept = self.subject.queued_ns < ns / 2 && self.subject.slices > 1;
        OffCpu {
            lost_ns: (!has_slept).then_some(ns),
            waited_ns: if has_slept { ns } else { 0 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One call to warm up and four timed ones, of 50 µs each. The arguments are in microseconds.
    fn off_cpu(before: u64, during: u64, queued: u64, slices: u64) -> (Option<u64>, u64) {
        let off = Request {
            reported_ns: (200 + during) * 1000,
            timed_share: 0.8,
            wall_ns: (255 + before + during) * 1000,
            own_ns: 5000,
            subject: Account {
                ran_ns: 250_000,
                queued_ns: queued * 1000,
                slices,
                ..Account::default()
            },
        }
        .off_cpu();
        (off.lost_ns.map(|ns| ns / 1000), off.waited_ns / 1000)
    }

    #[test]
    fn only_what_was_taken_from_the_timed_calls_comes_off_them() {
        assert_eq!(off_cpu(0, 0, 2, 1), (None, 0));
        assert_eq!(off_cpu(0, 3000, 3002, 2), (Some(3000), 0));
        assert_eq!(off_cpu(3000, 0, 3002, 2), (Some(0), 0));
        assert_eq!(off_cpu(1000, 3000, 4002, 3), (Some(3000), 0));
    }

    #[test]
    fn a_sleep_is_the_subjects_own_and_stolen_time_is_not() {
        assert_eq!(off_cpu(100, 400, 2, 6), (None, 400));
        assert_eq!(off_cpu(0, 400, 2, 1), (Some(400), 0));
    }
}
