//! The CPU under this process: its identity, counters, probes and caches, and the scheduler.

pub mod caches;
pub mod clock;
pub mod counters;
mod cpu;
pub mod host;
mod loops;
mod maps;
pub mod placement;
pub mod probes;
pub mod scheduler;

use std::fs;
use std::path::Path;

pub use cpu::{Arch, Cpu, CpuId};
pub use host::{emulator, executable};

/// The value in one of the kernel's small files, where it exists.
pub fn setting(path: impl AsRef<Path>) -> Option<String> {
    let value = fs::read_to_string(path).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}
