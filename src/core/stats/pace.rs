//! How fast the core ran, from the fixed work that each process times between its rounds.

use super::{midmean, quantiles};
use crate::record::Process;

/// The core clock in one process.
pub fn clock_ghz(process: &Process) -> Option<f64> {
    undisturbed(process.clock_ghz.iter().map(|ghz| ghz.recip())).map(f64::recip)
}

/// The reference workload's time in one process.
pub fn reference_ns(process: &Process) -> Option<f64> {
    undisturbed(process.reference_ns.iter().map(|&ns| ns as f64))
}

/// Its cycles in the least crowded rounds of all the processes.
pub fn quiet_reference_cycles(processes: &[Process]) -> Option<f64> {
    /// Below the share of quiet laps that a figure needs.
    const LEAST_CROWDED: f64 = 0.03;
    let rounds = processes
        .iter()
        .flat_map(|it| it.reference_ns.iter().zip(&it.clock_ghz));
    let mut cycles: Vec<f64> = rounds.map(|(&ns, ghz)| ns as f64 * ghz).collect();
    quantiles(&mut cycles, [LEAST_CROWDED])
        .map(|[low]| low)
        .filter(|low| low.is_normal())
}

/// The typical one of a few timings of fixed work, whose preemptions nothing flags. Those only add
/// time, and far more than a change of clock or a busy sibling does.
fn undisturbed(times: impl Iterator<Item = f64>) -> Option<f64> {
    const INTERRUPTED: f64 = 1.6;
    let mut times: Vec<f64> = times.filter(|time| time.is_normal()).collect();
    let least = times.iter().copied().reduce(f64::min)?;
    times.retain(|&time| time < INTERRUPTED * least);
    midmean(&mut times)
}
