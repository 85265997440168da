//! The commands that are pure functions of records, on simulated records whose truth is known.

mod bulk;
mod capacity;
mod charts;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod coverage;
mod explain;
mod exports;
mod first_sight;
mod folder;
mod hostile;
mod inputs;
mod machines;
mod page;
mod probed;
mod quiet;
mod ranking;
mod report;
mod simulate;
mod trend;
