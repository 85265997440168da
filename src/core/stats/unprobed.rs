//! Reduces records that have no probes: imports, models, and the runs of the first release.
//!
//! Without probes, only a lap's own length tells a disturbance from a cost, so this bounds and
//! trims. It stays as it is, so that stored records keep their figures.
//!
//! A lap's cost is taken to be the subject's cost times the machine's pace in that round. The
//! pace is estimated from all the subjects of the round and divided out, so the ratio of two
//! subjects' values is a paired comparison, and still equals the ratio of their own figures.

use std::collections::BTreeMap;

use super::{Replicate, midmean};
use crate::gather::gather;
use crate::record::{Samples, Series};

/// A lap, or a round's pace, counts as at most this many times the usual. A slower one is more
/// likely an interruption that went unseen than the subject's own doing.
const BOUND: f64 = 1.5;

/// The replicates of each of one case's `series`, from the laps' times or cycles.
pub fn replicates(series: &[&Series], laps: fn(&Samples) -> &[u64]) -> Vec<Vec<Replicate>> {
    let room = |series: &&Series| Vec::with_capacity(series.samples.len());
    let mut found: Vec<_> = series.iter().map(room).collect();
    let mut by_process: BTreeMap<usize, Vec<(usize, &Samples)>> = BTreeMap::new();
    let mut reduce = |process, together: &[(usize, &Samples)]| {
        let rows = together
            .iter()
            .map(|&(subject, samples)| per_call(series[subject], samples, laps(samples)));
        for ((subject, samples), value) in together.iter().zip(costs(&rows.collect::<Vec<_>>())) {
            let calls = samples.calls.saturating_mul(samples.ns.len() as u64);
            found[*subject].extend(value.map(|value| Replicate {
                process,
                value,
                calls,
            }));
        }
    };
    for (subject, series) in series.iter().enumerate() {
        for samples in &series.samples {
            match samples.process {
                Some(process) => by_process
                    .entry(process)
                    .or_default()
                    .push((subject, samples)),
                None => reduce(None, &[(subject, samples)]),
            }
        }
    }
    for (process, together) in by_process {
        reduce(Some(process), &together);
    }
    found
}

/// `before` over `after`, in each process that timed both.
pub fn paired_ratios(before: &[Replicate], after: &[Replicate]) -> Vec<f64> {
    let after: BTreeMap<_, _> = gather(after.iter().filter_map(|r| Some((r.process?, r.value))));
    let ratios = before
        .iter()
        .filter_map(|r| Some(r.value / after.get(&r.process?)?));
    ratios.collect()
}

/// One subject's cost per call in each round; `None` where the lap is unusable.
type Row = Vec<Option<f64>>;

/// The costs in one process of `series`, without the preempted laps. A process that has no
/// others keeps them only if the series would lose its interval, as long calls on a shared core do.
pub fn per_call(series: &Series, samples: &Samples, laps: &[u64]) -> Row {
    let calls = samples.calls as f64;
    let all = || {
        laps.iter()
            .map(|&lap| (lap > 0).then(|| lap as f64 / calls))
    };
    let mut row: Row = all().collect();
    for &round in &samples.preempted {
        if let Some(cost) = row.get_mut(round as usize) {
            *cost = None;
        }
    }
    let clean = series
        .samples
        .iter()
        .filter(|other| other.preempted.len() < other.ns.len());
    if row.iter().any(Option::is_some) || clean.take(2).count() == 2 {
        row
    } else {
        all().collect()
    }
}

/// Each subject's cost at the process's typical pace.
fn costs(rows: &[Row]) -> Vec<Option<f64>> {
    let mut scratch = Vec::new();
    let alone: Vec<_> = rows
        .iter()
        .map(|row| typical(&mut scratch, row.iter().copied()))
        .collect();
    let rounds = rows.iter().map(Vec::len).max().unwrap_or(0);
    let pace_in = |round| {
        let subjects = rows.iter().zip(&alone);
        let paces = subjects.map(|(row, &cost)| Some((*row.get(round)?)? / cost?));
        // A subject that was alone in a round has nothing to be compared with there.
        typical(&mut scratch, paces).filter(|_| scratch.len() > 1)
    };
    let paces: Row = (0..rounds).map(pace_in).collect();
    let usual_pace = typical(&mut scratch, paces.iter().copied());
    let paces: Row = paces
        .iter()
        .map(|&pace| Some(pace? / usual_pace?))
        .collect();
    let paced =
        |(row, &alone): (&Row, &Option<f64>)| paced_cost(row, &paces, &mut scratch).or(alone);
    rows.iter().zip(&alone).map(paced).collect()
}

/// A row's total cost over its total pace, so that a cost that only some calls pay still counts,
/// but with a bound on what any one lap can add.
fn paced_cost(row: &Row, paces: &Row, scratch: &mut Vec<f64>) -> Option<f64> {
    let bounded = |value: f64, usual: f64| value.max(usual / BOUND).min(usual * BOUND);
    let rounds = || {
        row.iter()
            .zip(paces)
            .filter_map(|(&cost, &pace)| cost.zip(pace))
    };
    let usual = typical(scratch, rounds().map(|(cost, pace)| Some(cost / pace)))?;
    let costs = rounds().map(|(cost, pace)| bounded(cost / pace, usual) * bounded(pace, 1.0));
    Some(costs.sum::<f64>() / rounds().map(|(_, pace)| bounded(pace, 1.0)).sum::<f64>())
}

/// The midmean of the values that are present, which it leaves in `scratch`.
fn typical(scratch: &mut Vec<f64>, values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    scratch.clear();
    scratch.extend(values.flatten());
    midmean(scratch)
}
