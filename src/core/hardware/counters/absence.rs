//! Why an event can't be counted, and what to do about it.

use std::{fs, io};

use crate::hardware::setting;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Absence {
    #[error("the kernel sees no PMU, as in most virtual machines")]
    NoPmu,
    #[error("this PMU does not offer the event")]
    NoSuchEvent,
    #[error("kernel.perf_event_paranoid is {0}")]
    Paranoid(i32),
    #[error("a seccomp filter, such as Docker's, blocks perf_event_open")]
    Seccomp,
    #[error("there is no perf_event_open system call, as under qemu-user")]
    NoSystemCall,
    #[error("the event opens but counts nothing")]
    CountsNothing,
    #[error("the PMU has no counter free")]
    InUse,
    #[error("perf_event_open failed: {0}")]
    Other(String),
}

/// What tells the causes of one error number apart.
struct Surroundings {
    /// `None` where sysfs can't be read.
    has_pmu: Option<bool>,
    paranoid: Option<i32>,
    seccomp: bool,
}

impl Absence {
    pub(super) fn of(error: &io::Error) -> Absence {
        let status = setting("/proc/self/status").unwrap_or_default();
        let paranoid = setting("/proc/sys/kernel/perf_event_paranoid");
        let surroundings = Surroundings {
            has_pmu: has_pmu(),
            paranoid: paranoid.and_then(|level| level.parse().ok()),
            seccomp: status.lines().any(|line| line == "Seccomp:\t2"),
        };
        surroundings.explain(error)
    }

    pub fn remedy(&self) -> &'static str {
        match self {
            Absence::NoPmu => {
                "use bare metal or a virtual machine that passes the PMU through; on EC2, any \
                 size from c6g, c7i and c7a on, a c6i from 16xlarge up, or a c6a from 24xlarge up"
            }
            Absence::NoSuchEvent | Absence::CountsNothing => {
                "use bare metal or a larger instance, where the hypervisor withholds fewer events"
            }
            Absence::Paranoid(_) => "sudo sysctl kernel.perf_event_paranoid=2",
            Absence::Seccomp => "start the container with --cap-add PERFMON",
            Absence::NoSystemCall => "run natively, on a Linux kernel with CONFIG_PERF_EVENTS",
            Absence::InUse => "stop other profilers, or sudo sysctl kernel.nmi_watchdog=0",
            Absence::Other(_) => "see whether `perf stat true` works, or a security module objects",
        }
    }
}

impl Surroundings {
    fn explain(&self, error: &io::Error) -> Absence {
        let too_paranoid = self.paranoid.filter(|&level| level > 2);
        match (error.raw_os_error(), too_paranoid) {
            (Some(libc::ENOSYS), _) => Absence::NoSystemCall,
            // Before the permissions: granting them would not help.
            _ if self.has_pmu == Some(false) => Absence::NoPmu,
            (Some(libc::EPERM), _) if self.seccomp => Absence::Seccomp,
            (Some(libc::EACCES | libc::EPERM), Some(level)) => Absence::Paranoid(level),
            (Some(libc::ENOENT | libc::EOPNOTSUPP | libc::ENODEV | libc::EINVAL), _) => {
                Absence::NoSuchEvent
            }
            (Some(libc::EBUSY), _) => Absence::InUse,
            _ => Absence::Other(error.to_string()),
        }
    }
}

/// A core's PMU is called `cpu`, or lists the CPUs that it belongs to.
fn has_pmu() -> Option<bool> {
    let mut sources = fs::read_dir("/sys/bus/event_source/devices")
        .ok()?
        .flatten();
    Some(sources.any(|source| source.file_name() == "cpu" || source.path().join("cpus").exists()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(errno: i32, has_pmu: bool, paranoid: i32, seccomp: bool) -> Absence {
        let (has_pmu, paranoid) = (Some(has_pmu), Some(paranoid));
        let surroundings = Surroundings {
            has_pmu,
            paranoid,
            seccomp,
        };
        surroundings.explain(&io::Error::from_raw_os_error(errno))
    }

    #[test]
    fn the_causes_are_told_apart() {
        assert_eq!(cause(libc::ENOENT, false, 2, false), Absence::NoPmu);
        assert_eq!(cause(libc::EACCES, false, 4, false), Absence::NoPmu);
        assert_eq!(cause(libc::ENOENT, true, 2, false), Absence::NoSuchEvent);
        assert_eq!(cause(libc::EACCES, true, 4, true), Absence::Paranoid(4));
        assert_eq!(cause(libc::EPERM, true, 4, true), Absence::Seccomp);
        assert_eq!(cause(libc::ENOSYS, false, 2, false), Absence::NoSystemCall);
        assert!(matches!(
            cause(libc::EACCES, true, 2, false),
            Absence::Other(_)
        ));
    }
}
