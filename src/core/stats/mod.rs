//! Estimates and intervals.
//!
//! Laps within a process share its memory layout and its moment in time, so they are not
//! independent, and their spread says too little. Each process is therefore reduced to one value a
//! subject ([`Readings`]), and every interval comes from the spread between processes
//! ([`Estimate`]).

mod estimate;
mod figure;
mod lap;
pub mod leakage;
pub mod pace;
mod precision;
mod quiet;
mod readings;
mod robust;
mod shown;
pub mod unprobed;

pub use estimate::{
    CONFIDENCE, Estimate, Interval, combined, confidence_per_row, confidence_to_fail,
    confidence_to_pass,
};
pub use figure::{Ageing, Figure, PROCESSES_TO_PASS, PROCESSES_WANTED};
pub use precision::{figures, precision};
pub use quiet::{Disturbance, Quiet};
pub use readings::{Readings, Replicate, Unit, by_case};
pub use robust::{median, midmean, quantiles, scatter};
pub use shown::Shown;
