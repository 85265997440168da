//! The command line: one file a command, each with its `Args` and its `run`.

mod adapter;
mod batch;
mod check;
mod compare;
mod completions;
mod doctor;
mod explain;
mod gate;
mod import;
mod inputs;
mod leak;
mod list;
mod measuring;
mod model;
mod names;
mod output;
mod prove;
mod report;
mod run;
mod selection;
mod trace;
mod trend;
mod usage;
mod values;

use std::process::ExitCode;

use clap::Parser;

use crate::answers::Checking;
use crate::leak::{Experiment, PathCheck};
use crate::subjects::Survey;
use crate::timing::Sampling;
use crate::trace::Tracing;
use crate::worker;

/// Measures X25519 and Ed25519 implementations on this CPU and reports before and after.
#[derive(Debug, Parser)]
#[command(name = "speed25519", version)]
enum Command {
    /// Measure, print the table and save the record
    Run(run::Args),
    /// Show before and after, across machines
    Report(report::Args),
    /// Show differences with intervals, and gate on them
    Compare(compare::Args),
    /// Measure two builds until it is sure whether the new one is slower
    Gate(gate::Args),
    /// Count each function's instructions exactly, and sample its time
    Trace(trace::Args),
    /// Show the history of each machine's results
    Trend(trend::Args),
    /// Turn another tool's output into a record
    Import(import::Args),
    /// Show where an operation's cycles go
    Explain(explain::Args),
    /// Predict cycles for a CPU that isn't at hand
    Model(model::Args),
    /// Test correctness, against built-in answers and files of test vectors
    Check(check::Args),
    /// Prove the machine code of the kernels correct and constant-time
    Prove(prove::Args),
    /// Look for secret-dependent timing, or with --trace for secret branches and addresses
    Leak(leak::Args),
    /// Write a program that lets --exec measure a library in any of six languages
    Adapter(adapter::Args),
    /// List the backends, library APIs, operations and profiles
    List(list::Args),
    /// Say what this machine can measure, and how to fix the rest
    Doctor(doctor::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// How a command ended, when it could do its job. Errors exit with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Fine = 0,
    /// A regression, a wrong result or a failed proof.
    Failed = 1,
    /// The gate could not decide.
    Undecided = 3,
    /// Stopped by Ctrl-C, with the status that shells give for that.
    Interrupted = 130,
}

/// Runs the command on this process's command line and prints its error, if any.
pub fn main() -> ExitCode {
    worker::serve_if_asked::<Survey>();
    worker::serve_if_asked::<Checking>();
    worker::serve_if_asked::<Sampling>();
    worker::serve_if_asked::<Experiment>();
    worker::serve_if_asked::<PathCheck>();
    worker::serve_if_asked::<Tracing>();
    let result = usage::parse().and_then(|command| command.map_or(Ok(Outcome::Fine), Command::run));
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            crate::io::note(format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

impl Command {
    fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Command::Run(args) => run::run(args),
            Command::Report(args) => report::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Gate(args) => gate::run(args),
            Command::Trace(args) => trace::run(args),
            Command::Trend(args) => trend::run(args),
            Command::Import(args) => import::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Model(args) => model::run(args),
            Command::Check(args) => check::run(args),
            Command::Prove(args) => prove::run(args),
            Command::Leak(args) => leak::run(args),
            Command::Adapter(args) => adapter::run(args),
            Command::List(args) => list::run(args),
            Command::Doctor(args) => doctor::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
