//! The gate: `sampling` measures two libraries to a verdict, `build` makes them from two commits,
//! and `bisect` finds the commit between those that made the difference.

pub mod bisect;
pub mod build;
mod checkout;
pub mod git;
mod sampling;

use std::time::Duration;

use crate::analysis::Run;
use crate::analysis::compare::{CompareError, Comparison, Options, Side};
use crate::analysis::gate::Decision;
use crate::measure::TraceRequest;
use crate::record::Record;
pub use sampling::{LEAST_QUIET_PERCENT, sample};

pub const OLD: &str = "old";
pub const NEW: &str = "new";

/// What the gate says of one of its records. `compare` says the same.
pub fn verdict(record: &Record, options: &Options) -> Result<Comparison, CompareError> {
    compare(&Run::new(record.clone()), [OLD, NEW], options)
}

pub fn compare(
    run: &Run,
    subjects: [&str; 2],
    options: &Options,
) -> Result<Comparison, CompareError> {
    let [old, new] = subjects.map(|name| Side {
        run,
        subject: Some(name),
    });
    Comparison::new(old, new, options)
}

/// What to trace, to find the functions behind the rows that are too slow.
pub fn causes_wanted(comparison: &Comparison) -> Vec<TraceRequest> {
    /// A change of 5% needs this many seconds of samples, and one of half the size four times that.
    const SECONDS_FOR_5_PERCENT: f64 = 0.8;
    const LEAST_SECONDS: f64 = 0.25;
    const MOST_SECONDS_IN_ALL: f64 = 8.0;

    let failed = comparison
        .rows
        .iter()
        .filter(|row| row.gate.is_some_and(|it| it.1 == Decision::Fail));
    let slower: Vec<_> = failed
        .filter_map(|row| Some((row.case, row.change?)))
        .collect();
    let most = MOST_SECONDS_IN_ALL / slower.len() as f64;
    let requests = slower.iter().map(|&(case, change)| {
        let seconds = SECONDS_FOR_5_PERCENT * (0.05 / (1.0 / change.speedup - 1.0)).powi(2);
        TraceRequest {
            case,
            time: Duration::from_secs_f64(seconds.min(most).max(LEAST_SECONDS)),
        }
    });
    requests.collect()
}
