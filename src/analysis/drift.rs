//! How far separate runs of the same code differ, beyond what their own samples show.
//!
//! Quiet laps differ very little, once the clock is divided out. Runs without enough of them have
//! only the reference workload to go by.
//!
//! That cancels a change of clock exactly. It only partly cancels a busy SMT
//! sibling, which slows each kind of code by its own amount; but that shows as a change in the
//! reference's cycles, so the allowance grows with it. Allowances are relative standard deviations
//! of the ratio of two runs, measured by scripts/drift-benchmark.

use crate::stats;

/// Between two runs' quiet laps.
pub const QUIET_DRIFT: f64 = 0.002;

/// Between two runs that found the core equally crowded.
pub const DRIFT: f64 = 0.013;

/// What each unit of relative change in the reference's cycles adds to that.
const CROWDING: f64 = 0.6;

/// How one subject's normalised cost follows the reference's cycles, on log scales.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crowding {
    slope: f64,
    /// The deviation of the slope.
    doubt: f64,
}

impl Crowding {
    /// All that two runs can tell.
    pub const UNKNOWN: Self = Self {
        slope: 0.0,
        doubt: CROWDING,
    };

    /// What a history of costs and reference cycles tells, if the crowding changed often enough.
    /// The median over neighbours is not misled by the odd real step that comes with such a change.
    pub fn learnt(history: &[(f64, Option<f64>)]) -> Self {
        const CLEAR_CHANGE: f64 = 0.04;
        const ENOUGH_CHANGES: usize = 5;
        const LEAST_DOUBT: f64 = 0.1;
        let slope = |pair: &[(f64, Option<f64>)]| {
            let change = change(pair[0].1, pair[1].1);
            (change.abs() > CLEAR_CHANGE).then(|| (pair[1].0 / pair[0].0).ln() / change)
        };
        let mut slopes: Vec<f64> = history.windows(2).filter_map(slope).collect();
        match stats::median(&mut slopes) {
            Some(slope) if slopes.len() >= ENOUGH_CHANGES => Self {
                slope,
                doubt: stats::scatter(&slopes, slope).max(LEAST_DOUBT),
            },
            _ => Self::UNKNOWN,
        }
    }

    /// The factor by which the cost is expected to grow between runs with these reference cycles.
    pub fn effect(self, before: Option<f64>, after: Option<f64>) -> f64 {
        (self.slope * change(before, after)).exp()
    }

    /// The allowance for what that leaves unknown.
    pub fn allowance(self, before: Option<f64>, after: Option<f64>) -> f64 {
        self.doubt * change(before, after).abs()
    }
}

fn change(before: Option<f64>, after: Option<f64>) -> f64 {
    before
        .zip(after)
        .map_or(0.0, |(before, after)| (after / before).ln())
}
