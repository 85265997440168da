//! One native tracer, under exact counts, profiles, `leak --trace` and `model`.
//!
//! A [`Follower`] runs a call and gives its [`Path`]. `symbols` names the code, and `tree` sums paths
//! by call stack. `sampler` finds where the time goes. `task` does all that in a worker.

mod calls;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "elsewhere/follow.rs"
)]
mod follow;
mod path;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "elsewhere/sampler.rs"
)]
mod sampler;
mod stack;
mod symbols;
mod task;
mod tree;

pub use follow::{Follower, extensions_of, host_extensions};
pub use path::{Flow, Instruction, Path};
pub use stack::CallStack;
pub use symbols::{Owner, Symbols};
pub use task::{Event, MOST_TURNS, Tracing};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("tracing needs Linux, on Arm64 or on an x86-64 with XSAVE")]
    #[cfg_attr(target_arch = "aarch64", allow(dead_code))]
    Unsupported,
    #[error(
        "this system forbids the executable memory that tracing needs; lift systemd's \
         MemoryDenyWriteExecute, SELinux's deny_execmem or the sandbox's filter on mmap, or use `run`"
    )]
    Forbidden,
    #[error("it runs an instruction that the tracer can't follow (bytes {0})")]
    Instruction(String),
    #[error("it starts a thread or a process in a call, where the tracer can't follow")]
    StartsThread,
    #[error("a call runs over {0} instructions")]
    TooLong(usize),
    #[error("cannot set up the tracer: {0}")]
    System(#[from] std::io::Error),
}

/// Finds out, before any long work, whether this system lets calls be followed.
pub fn check_allowed() -> Result<(), Error> {
    Follower::new().map(drop)
}
