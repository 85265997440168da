//! speed25519: measures X25519 and Ed25519 implementations and reports before and after.
//!
//! A release build leaves this crate unoptimised, which saves much of its time. Whatever is timed,
//! traced, or done for every lap or pixel belongs in `speed25519-core`.

mod adapters;
mod analysis;
mod check;
mod cli;
mod gate;
mod import;
mod io;
mod machine;
mod measure;
mod model;
mod parallel;
mod render;

use speed25519_core::{
    answers, hardware, leak, ops, pixels, record, stats, subjects, timing, trace, worker,
};

fn main() -> std::process::ExitCode {
    model::guest().unwrap_or_else(cli::main)
}
