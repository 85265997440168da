//! Asks the scheduler how it treats this thread, and pins the thread.
#![allow(unsafe_code)]

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The CPU time that this thread has had.
pub fn cpu_time() -> Duration {
    read_clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// The CPU time of all this process's other threads, those that have ended among them.
pub fn other_threads_cpu_time() -> Duration {
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID).saturating_sub(cpu_time())
}

/// The CPU time of one of this process's threads on Linux; zero once it has ended.
pub fn cpu_time_of(thread: i32) -> Duration {
    // The kernel's name for a thread's clock, which pthread_getcpuclockid would give.
    const THREAD_SCHEDULER_CLOCK: i32 = 6;
    read_clock((!thread << 3 | THREAD_SCHEDULER_CLOCK) as libc::clockid_t)
}

fn read_clock(clock: libc::clockid_t) -> Duration {
    // SAFETY: all zeros is a timespec, and the call writes only there.
    let time = unsafe {
        let mut time = std::mem::zeroed();
        libc::clock_gettime(clock, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The time that some work spent off its CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OffCpu {
    /// Set if it lost its CPU against its will, even for no time that shows.
    pub lost_ns: Option<u64>,
    /// What it gave up, as by sleeping or waiting for a lock.
    pub waited_ns: u64,
}

/// What the scheduler has done with this thread so far.
#[derive(Clone, Copy)]
pub struct Usage {
    cpu_time: Duration,
    /// How often it was taken off its CPU while it wanted to run.
    preemptions: i64,
    /// How often it gave its CPU up.
    waits: i64,
}

impl Usage {
    pub fn now() -> Self {
        #[cfg(target_os = "linux")]
        const WHO: libc::c_int = libc::RUSAGE_THREAD;
        #[cfg(not(target_os = "linux"))]
        const WHO: libc::c_int = libc::RUSAGE_SELF;
        // SAFETY: all zeros is a rusage, and the call writes only there.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(WHO, &mut usage);
            usage
        };
        Self {
            cpu_time: cpu_time(),
            preemptions: usage.ru_nivcsw as i64,
            waits: usage.ru_nvcsw as i64,
        }
    }

    /// How work that took `elapsed`, between `earlier` and this, spent its time off the CPU.
    ///
    /// A hypervisor takes a virtual CPU away with no context switch. If it reports that, a guest with
    /// `CONFIG_PARAVIRT_TIME_ACCOUNTING` leaves the time out of the thread's. Work that waited has
    /// only itself to blame, and a CPU time of zero is from a clock too coarse to tell.
    pub fn off_cpu(self, earlier: Self, elapsed: Duration) -> OffCpu {
        let ran = self.cpu_time.saturating_sub(earlier.cpu_time);
        let missing = if ran.is_zero() {
            ran
        } else {
            elapsed.saturating_sub(ran)
        };
        let ns = missing.as_nanos() as u64;
        if self.waits != earlier.waits {
            return OffCpu {
                lost_ns: None,
                waited_ns: ns,
            };
        }
        let was_taken = self.preemptions != earlier.preemptions || missing > elapsed / 200;
        OffCpu {
            lost_ns: was_taken.then_some(ns),
            waited_ns: 0,
        }
    }
}

/// The CPUs of the inherited affinity mask; none where threads can't be pinned.
#[cfg(target_os = "linux")]
pub fn allowed_cpus() -> Vec<u32> {
    // SAFETY: all zeros is an empty set, the size is its own, and every index is inside it.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        let all = 0..libc::CPU_SETSIZE as u32;
        all.filter(|&cpu| libc::CPU_ISSET(cpu as usize, &set))
            .collect()
    }
}

/// Pins this thread to one of [`allowed_cpus`], and says whether that worked.
pub fn pin(cpu: u32) -> bool {
    confine(0, &[cpu])
}

/// Lets one of this process's threads run on `cpus` alone, and says whether that worked.
#[cfg(target_os = "linux")]
pub fn confine(thread: i32, cpus: &[u32]) -> bool {
    // SAFETY: all zeros is an empty set, the size is its own, and CPU_SET checks its index.
    unsafe {
        let mut set = std::mem::zeroed();
        cpus.iter()
            .for_each(|&cpu| libc::CPU_SET(cpu as usize, &mut set));
        libc::sched_setaffinity(thread, size_of_val(&set), &set) == 0
    }
}

#[cfg(not(target_os = "linux"))]
pub fn allowed_cpus() -> Vec<u32> {
    Vec::new()
}

#[cfg(not(target_os = "linux"))]
pub fn confine(_thread: i32, _cpus: &[u32]) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stolen_time_is_preemption_and_waiting_is_not() {
        let usage = |micros, preemptions, waits| Usage {
            cpu_time: Duration::from_micros(micros),
            preemptions,
            waits,
        };
        let off = |after: Usage| {
            let off = after.off_cpu(usage(0, 0, 0), Duration::from_micros(200));
            (off.lost_ns, off.waited_ns)
        };
        assert_eq!(off(usage(201, 1, 0)), (Some(0), 0));
        assert_eq!(off(usage(150, 0, 0)), (Some(50_000), 0));
        assert_eq!(off(usage(150, 0, 1)), (None, 50_000));
        assert_eq!(off(usage(150, 1, 1)), (None, 50_000));
        assert_eq!(off(usage(201, 0, 0)), (None, 0));
        assert_eq!(off(usage(0, 0, 0)), (None, 0));
    }
}
