//! Reduces each process's laps to what a call cost one subject there.
//!
//! The cost is the mean over *all* laps, so that whatever the subject does now and then is in it.
//! From that comes off the time that the CPU was taken away. The rest is scaled by how much faster
//! the quiet laps were than laps at large, and the time that the subject waited is added as it is.

use std::collections::BTreeMap;

use super::lap::{Lap, Mean, Means};
use super::{Quiet, median};
use crate::record::{Case, Process, Series};

/// A lap of over this many times the usual length holds a burst of work: no sibling does that much.
/// Long laps are quiet less often, so these have no say in the scaling. They count all the same.
const BURST: f64 = 3.0;

/// The last third of a long-lived process is read, in this many parts.
const LATE_PARTS: usize = 4;

/// Threads that were off their CPUs for more than this share of the time were contended.
const MOST_LOST: f64 = 0.1;

/// The cost of one call in one process, or in one imported row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replicate {
    pub process: Option<usize>,
    pub value: f64,
    /// The calls that were timed for it.
    pub calls: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Ns,
    /// Counted, or else estimated from the subject's own clock.
    Cycles,
    /// Time multiplied by the clock that scalar code had. Unlike time, that is the same on a day
    /// when the host runs slower. Unlike cycles, it charges a subject for lowering the clock.
    ClockFreeTime,
}

/// One series' readings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readings {
    pub(super) each: Vec<Reading>,
    /// Its case had too few quiet laps, so its figures are those of the core as it was.
    pub contended: bool,
    laps: usize,
    quiet_laps: usize,
    total_ns: f64,
    total_calls: f64,
}

/// Which laps of a process a reading is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    /// All those of a fresh process.
    Whole,
    /// The faster half of a long-lived process's first quiet laps, which shows what its memory
    /// layout does to a call. No figure is made from it.
    Early,
    Late(u8),
}

/// Small, since a trend holds millions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reading {
    pub process: u32,
    pub part: Part,
    pub calls: u32,
    pub quiet_laps: u32,
    /// Meaningless without quiet laps.
    pub alone: Costs,
    pub shared: Costs,
    /// The clock of scalar code over the subject's own.
    licence: f32,
}

/// Per call. Zero is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Costs {
    ns: f32,
    cycles: f32,
    ghz: f32,
}

/// Groups together the series that were timed side by side.
pub fn by_case(series: &[Series]) -> BTreeMap<Case, Vec<&Series>> {
    let mut cases: BTreeMap<Case, Vec<&Series>> = BTreeMap::new();
    for series in series {
        cases.entry(series.case).or_default().push(series);
    }
    cases
}

impl Readings {
    /// The readings of each of one case's `series`.
    pub fn of_case(series: &[&Series], processes: &[Process], quiet: Quiet) -> Vec<Readings> {
        let mut all: Vec<_> = series
            .iter()
            .map(|it| Readings::new(it, processes, quiet))
            .collect();
        // All or none, or the subjects' figures would not compare.
        let contended = all.iter().any(|readings| readings.contended);
        all.iter_mut()
            .for_each(|readings| readings.contended = contended);
        all
    }

    fn new(series: &Series, processes: &[Process], quiet: Quiet) -> Readings {
        let mut readings = Readings::default();
        let (mut fresh_laps, mut lost) = (0, 0.0);
        for samples in &series.samples {
            let Some(index) = samples.process else {
                continue;
            };
            let (process, count) = (&processes[index], samples.ns.len());
            let laps = Lap::all(series.case, samples, process, quiet);
            let mut read = |laps: &[Lap], part| {
                readings
                    .each
                    .extend(Reading::new(laps, samples.calls, index, part));
            };
            if process.long_lived {
                read(&Lap::early(&laps), Part::Early);
                let bound = |part| count * (2 * LATE_PARTS + part) / (3 * LATE_PARTS);
                for part in 0..LATE_PARTS {
                    read(&laps[bound(part)..bound(part + 1)], Part::Late(part as u8));
                }
            } else {
                read(&laps, Part::Whole);
                fresh_laps += count;
            }
            readings.laps += count;
            readings.quiet_laps += laps.iter().filter(|lap| lap.is_quiet).count();
            readings.total_ns += samples.ns.iter().map(|&ns| ns as f64).sum::<f64>();
            readings.total_calls += count as f64 * samples.calls as f64;
            lost += samples
                .lost_ns
                .iter()
                .map(|&(_, ns)| ns as f64)
                .sum::<f64>();
        }
        readings.contended = match series.case.threads {
            Some(_) => lost > MOST_LOST * readings.total_ns,
            None => !readings.has_enough_quiet(fresh_laps, quiet),
        };
        readings
    }

    /// Enough for an interval, and too many to be luck. A very short run needs only a fair share.
    fn has_enough_quiet(&self, laps: usize, quiet: Quiet) -> bool {
        const PROCESSES: usize = 8;
        const LAPS: usize = 30;
        const SHARE: f64 = 0.05;
        const LAPS_AT_ANY_SHARE: usize = 300;
        let counts: Vec<_> = self.fresh().map(|it| it.quiet_laps as usize).collect();
        let processes = counts.iter().filter(|&&count| count > 0).count();
        let quiet_laps: usize = counts.iter().sum();
        let is_no_luck = quiet_laps as f64 >= SHARE * laps as f64
            || (quiet.knows_the_core && quiet_laps >= LAPS_AT_ANY_SHARE);
        processes >= PROCESSES.min(counts.len().div_ceil(2))
            && quiet_laps >= LAPS.min(laps / 4)
            && quiet_laps as f64 >= quiet.least_share * laps as f64
            && is_no_luck
    }

    pub(super) fn fresh(&self) -> impl Iterator<Item = &Reading> {
        self.each
            .iter()
            .filter(|reading| reading.part == Part::Whole)
    }

    /// Adds another run's, whose processes are numbered from `first_process`. Quiet laps are used
    /// if either run had enough.
    pub fn absorb(&mut self, other: &Readings, first_process: usize) {
        self.contended = other.contended && (self.contended || self.each.is_empty());
        self.each.extend(other.each.iter().map(|reading| Reading {
            process: reading.process + first_process as u32,
            ..*reading
        }));
        self.laps += other.laps;
        self.quiet_laps += other.quiet_laps;
        self.total_ns += other.total_ns;
        self.total_calls += other.total_calls;
    }

    /// The mean time of a call over all laps, with nothing taken off.
    pub fn observed_ns(&self) -> f64 {
        self.total_ns / self.total_calls
    }

    pub fn quiet_share(&self) -> f64 {
        self.quiet_laps as f64 / self.laps as f64
    }

    /// The clock that the subject ran at, in the laps behind its figures.
    pub fn ghz(&self) -> Option<f64> {
        let costs = self
            .fresh()
            .filter_map(|it| Some((it.costs(self.contended)?, it.weight(self.contended))));
        let known = costs.filter(|(costs, _)| costs.ghz > 0.0);
        let weighted = known.map(|(it, weight)| (weight * f64::from(it.ns), f64::from(it.ghz)));
        let pairs: Vec<_> = weighted.map(|(ns, ghz)| (ns * ghz, ns)).collect();
        Some(super::Estimate::ratio_of_sums(&pairs)?.value)
    }

    /// Each fresh process's value: on the core as it was if `shared`, and else on one of its own.
    pub fn replicates(&self, unit: Unit, shared: bool) -> Vec<Replicate> {
        let replicate = |reading: &Reading| {
            Some(Replicate {
                process: Some(reading.process as usize),
                value: reading.value(unit, shared)?,
                calls: reading.calls.into(),
            })
        };
        self.fresh().filter_map(replicate).collect()
    }
}

impl Reading {
    fn new(laps: &[Lap], calls: u64, process: usize, part: Part) -> Option<Reading> {
        let usual = median(&mut laps.iter().map(|lap| lap.running).collect::<Vec<_>>())?;
        let [mut all, mut ordinary, mut quiet] = [Means::default(); 3];
        let mut licences = Vec::with_capacity(laps.len());
        for lap in laps {
            all.add(lap);
            if lap.running <= BURST * usual {
                ordinary.add(lap);
                if lap.is_quiet {
                    quiet.add(lap);
                    licences.extend(lap.free_ghz.zip(lap.ghz).map(|(free, own)| free / own));
                }
            }
        }
        let waited = all.waited.get()?;
        let costs = |chosen: &Means| {
            let scaled = |of: fn(&Means) -> Mean| {
                let scale = of(chosen).get()? / of(&ordinary).get()?;
                Some(of(&all).get()? * if scale.is_finite() { scale } else { 1.0 })
            };
            let ns = (scaled(|it| it.running)? + waited) / calls as f64;
            let ghz = chosen.ghz.get().or(all.free_ghz.get());
            let counted = scaled(|it| it.cycles).map(|cycles| cycles / calls as f64);
            Some(Costs {
                ns: ns as f32,
                cycles: counted.or(ghz.map(|ghz| ns * ghz)).unwrap_or(0.0) as f32,
                ghz: ghz.unwrap_or(0.0) as f32,
            })
        };
        Some(Reading {
            process: process as u32,
            part,
            calls: calls
                .saturating_mul(laps.len() as u64)
                .try_into()
                .unwrap_or(u32::MAX),
            quiet_laps: quiet.running.count,
            alone: costs(&quiet).unwrap_or_default(),
            shared: costs(&ordinary)?,
            licence: median(&mut licences).unwrap_or(1.0) as f32,
        })
    }

    fn costs(&self, shared: bool) -> Option<Costs> {
        Some(if shared { self.shared } else { self.alone }).filter(|costs| costs.ns > 0.0)
    }

    pub fn value(&self, unit: Unit, shared: bool) -> Option<f64> {
        let costs = self.costs(shared)?;
        let value = match unit {
            Unit::Ns => costs.ns,
            Unit::Cycles => costs.cycles,
            Unit::ClockFreeTime => costs.ns * costs.ghz * self.licence,
        };
        value.is_normal().then_some(value.into())
    }

    /// A process with only a lap or two that were quiet says less than the others.
    pub fn weight(&self, shared: bool) -> f64 {
        const HALF_WEIGHT_LAPS: f64 = 4.0;
        let laps = f64::from(self.quiet_laps);
        if shared {
            1.0
        } else {
            laps / (laps + HALF_WEIGHT_LAPS)
        }
    }
}
