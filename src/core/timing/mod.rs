//! The worker that times subjects: one replicate of a run.
//!
//! It times *rounds*: a short *lap* of every subject on every case, in balanced random order, with
//! probes of the core around each. `docs/method.md` gives the reasons at length.
//!
//! `sampling` -> `team`, `meter`, `shape` -> `stint` -> `runner`; and for subjects in other processes
//! `warm_up` -> `remote` -> `accounts`. `job` is what the tool asks, and what it is answered.

mod accounts;
mod helpers;
mod job;
mod licence;
mod meter;
mod remote;
mod runner;
mod sampling;
mod shape;
mod stack;
mod stint;
mod team;
mod warm_up;

pub use job::{Event, Lap, Life, Round, Sampling, SeriesInfo, is_long};
pub use shape::{LAP, THREADED_LAP};
