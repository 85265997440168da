//! Decides how many calls each case's laps make.

use std::collections::BTreeMap;
use std::time::Duration;

use super::job::Life;
use super::job::is_long;
use super::runner::LapShape;
use super::stint::{self, Entrants, OnTurn};
use crate::ops::Source;
use crate::record::Case;
use crate::worker::Fault;

/// The mean length of a case's laps. A shared core is often quiet for only a millisecond or two.
pub const LAP: Duration = Duration::from_micros(200);
/// Threads need longer, to make their starting and stopping together negligible.
pub const THREADED_LAP: Duration = Duration::from_millis(3);

/// A call this long dwarfs what a warm-up would save it.
const NEEDS_NO_WARM_UP: f64 = 1e-3;
/// Bounds the inputs that a lap of an impossibly fast subject needs.
const MOST_CALLS: f64 = 1024.0;
const TRIAL_CALLS: usize = 3;

/// A shape for each of the job's cases. `known` has the seconds a call, by subject and case, of
/// the subjects that time themselves.
pub fn calibrate(
    entrants: &Entrants,
    known: &BTreeMap<(usize, Case), f64>,
    source: &mut Source,
    on_turn: OnTurn,
) -> Result<Vec<LapShape>, Fault> {
    let job = entrants.job;
    if job.cases.iter().all(is_long) {
        return Ok(vec![LapShape::new(1, false, job.latency); job.cases.len()]);
    }
    let trial = vec![LapShape::new(1, false, false); job.cases.len()];
    let inputs = entrants.inputs(source, &trial, TRIAL_CALLS);
    let mut heats = entrants.heats(&inputs, &trial, on_turn);
    let mut shapes = Vec::new();
    for heat in &mut heats {
        let mut paces = Vec::new();
        for runner in &mut heat.runners {
            on_turn(runner.subject, runner.case.op);
            let pace = known.get(&(runner.subject, runner.case)).copied();
            paces
                .push(pace.unwrap_or_else(|| runner.seconds_a_step(TRIAL_CALLS, NEEDS_NO_WARM_UP)));
        }
        shapes.push(shape(heat.case, &paces, job.latency));
    }
    stint::finish(heats, on_turn)?;
    if let Life::Long { .. } = job.life {
        // Every operation is to age alike, so none makes more calls than the slowest.
        let fewest = shapes.iter().map(|shape| shape.steps).min().unwrap_or(1);
        shapes
            .iter_mut()
            .for_each(|shape| *shape = LapShape::new(fewest.max(4), shape.warm_up, false));
    }
    Ok(shapes)
}

/// `paces` are each subject's seconds a step.
fn shape(case: Case, paces: &[f64], latency: bool) -> LapShape {
    if case.cold {
        return LapShape::new(1, false, latency);
    }
    let lap = if case.threads.is_some() {
        THREADED_LAP
    } else {
        LAP
    };
    let step = paces.iter().sum::<f64>() / paces.len().max(1) as f64;
    let steps = (lap.as_secs_f64() / step.max(1e-9)).round().max(1.0);
    let is_top = case.mode.is_none();
    let steps = if is_top { steps.min(MOST_CALLS) } else { steps };
    LapShape::new(
        steps as u64,
        paces.iter().any(|&pace| pace < NEEDS_NO_WARM_UP),
        latency && is_top && case.threads.is_none(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Op;

    #[test]
    fn a_quick_subject_is_warmed_up_however_slow_the_others_are() {
        let case = Case::ordinary(Op::X25519Base, 0, 1);
        assert!(shape(case, &[5e-6, 5e-3], false).warm_up);
        assert!(!shape(case, &[2e-3, 5e-3], false).warm_up);
    }
}
