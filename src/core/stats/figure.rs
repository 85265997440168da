//! From readings to a subject's cost, or to the ratio of two subjects' costs.
//!
//! The figure is the mean over the fresh processes, unless the long-lived ones show that a subject
//! costs something else once it has made many calls. Then it is that cost, as in a long plain loop.

use std::collections::BTreeMap;

use super::readings::{Part, Reading};
use super::{Estimate, Readings, Unit, median, scatter};
use crate::gather::gather;

/// A cost that one process in ten pays is missed by this many 1 time in 100, and a tight gate
/// passes on no fewer.
pub const PROCESSES_TO_PASS: usize = 44;
/// The same for 1 time in 1,000. A run that may stop early goes on until it has these.
pub const PROCESSES_WANTED: usize = 66;

/// A ratio in a long-lived process has changed if it is this far from the fresh ones', on a log scale.
const LEAST_AGEING: f64 = 0.02;
/// One subject's own cost must move further, as its laps there have another length.
const LEAST_OWN_AGEING: f64 = 0.04;
/// On a crowded core that cost moves by tens of percent, and falls as the core clears.
const LEAST_CONTENDED_AGEING: f64 = 0.4;

/// A ratio this far from the other processes' is no sibling's doing.
const GROSS: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub estimate: Estimate,
    /// The fresh processes in which a gross slowdown would have shown.
    pub processes: usize,
    pub ageing: Ageing,
}

/// What the long-lived processes showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ageing {
    Untested,
    Absent,
    /// The only one differed, which its memory layout may have caused. The interval allows for both.
    Suspected,
    /// Most of them differed alike, by this factor, and the figure is theirs.
    Confirmed(f64),
}

/// What one reading, or one pair of them, adds above and below the line.
#[derive(Clone, Copy)]
struct Term {
    process: u32,
    part: Part,
    /// On a core of its own, or as it was if the series is contended.
    counted: Option<(f64, f64)>,
    /// For a pair: on the core as it was, which slows like code alike.
    shared: Option<(f64, f64)>,
}

impl Readings {
    /// What a call costs.
    pub fn figure(&self, unit: Unit) -> Option<Figure> {
        let terms = |unit| -> Vec<Term> {
            let term = |reading: &Reading| {
                let weight = reading.weight(self.contended);
                let value = reading.value(unit, self.contended);
                Term::new(reading, value.map(|value| (weight * value, weight)), None)
            };
            self.each.iter().map(term).collect()
        };
        // The clock may have changed between the fresh processes and a long-lived one.
        let has_clock = unit == Unit::Ns && self.ghz().is_some();
        let aged = terms(if has_clock { Unit::ClockFreeTime } else { unit });
        let is_clear = |log: f64| {
            if self.contended {
                log > LEAST_CONTENDED_AGEING
            } else {
                log.abs() > LEAST_OWN_AGEING
            }
        };
        Figure::new(&terms(unit), &aged, is_clear)
    }

    /// This subject's cost over `other`'s, within the processes that timed both.
    pub fn over(&self, other: &Readings, unit: Unit) -> Option<Figure> {
        let contended = self.contended || other.contended;
        let key = |reading: &Reading| (reading.process, reading.part);
        let others: BTreeMap<_, _> = gather(other.each.iter().map(|it| (key(it), it)));
        let term = |a: &Reading| {
            let b = others.get(&key(a))?;
            let pair = |shared| {
                let weight = a.weight(shared).min(b.weight(shared));
                Some((
                    weight * a.value(unit, shared)?,
                    weight * b.value(unit, shared)?,
                ))
            };
            Some(Term::new(a, pair(contended), pair(true)))
        };
        let terms: Vec<Term> = self.each.iter().filter_map(term).collect();
        let paired = Figure::new(&terms, &terms, |log| log.abs() > LEAST_AGEING)?;
        if paired.ageing != Ageing::Untested {
            return Some(paired);
        }
        // Only libraries are aged, so one of the two may have been without the other.
        let (a, b) = (self.figure(unit)?, other.figure(unit)?);
        Some(match (a.ageing, b.ageing) {
            (Ageing::Untested | Ageing::Absent, Ageing::Untested | Ageing::Absent) => paired,
            (Ageing::Untested, ageing) | (ageing, _) => Figure {
                estimate: a.estimate.over(b.estimate),
                ageing,
                ..paired
            },
        })
    }
}

impl Term {
    fn new(reading: &Reading, counted: Option<(f64, f64)>, shared: Option<(f64, f64)>) -> Term {
        Term {
            process: reading.process,
            part: reading.part,
            counted,
            shared,
        }
    }
}

type View = fn(&Term) -> Option<(f64, f64)>;

/// The fresh processes' values, on a log scale.
#[derive(Clone, Copy)]
struct Usual {
    /// Their median, which a slow process among them doesn't move.
    log: f64,
    deviation: f64,
    /// Their mean over that. It has the rare costs, such as interrupts, that most of them miss.
    skew: f64,
}

impl Usual {
    fn of<'a>(terms: impl Iterator<Item = &'a Term>, view: View) -> Option<Usual> {
        let fresh = terms.filter(|term| term.part == Part::Whole);
        let fresh: Vec<_> = fresh.filter_map(view).collect();
        let mut logs: Vec<f64> = fresh.iter().map(|(a, b)| (a / b).ln()).collect();
        let log = median(&mut logs)?;
        Some(Usual {
            log,
            deviation: scatter(&logs, log),
            skew: Estimate::ratio_of_sums(&fresh)?.value.ln() - log,
        })
    }

    /// How far a value, given over the median, is beyond both the median and the mean. Without any
    /// ageing, a long-lived process has the mean of costs that come to every process now and then,
    /// and the median of those that only some processes have.
    fn beyond(self, log: f64) -> f64 {
        log - log.clamp(self.skew.min(0.0), self.skew.max(0.0))
    }
}

/// How one long-lived process differs from the fresh ones.
struct Shift {
    /// Of each late part, with the fresh processes' median divided out.
    parts: Vec<(f64, f64)>,
    /// How far all of them together are [beyond](Usual::beyond) the fresh processes.
    log: f64,
    usual: Usual,
    /// It was mostly that way from its first calls, so its memory layout is the cause and not its age.
    was_born_so: bool,
}

impl Shift {
    /// `own` are the process's terms, and `all` include the fresh ones.
    fn new(own: &[Term], all: &[Term], view: View) -> Option<Shift> {
        let usual = Usual::of(all.iter(), view)?;
        let relative = |(above, below): (f64, f64)| (above, below * usual.log.exp());
        let (early, late): (Vec<&Term>, Vec<&Term>) =
            own.iter().partition(|it| it.part == Part::Early);
        let parts: Vec<_> = late
            .iter()
            .copied()
            .filter_map(view)
            .map(relative)
            .collect();
        let log = usual.beyond(Estimate::ratio_of_sums(&parts)?.value.ln());
        let early = early.into_iter().find_map(view).map(relative);
        (2 * parts.len() > late.len()).then_some(Shift {
            was_born_so: early.is_some_and(|(above, below)| (above / below).ln() / log > 0.5),
            parts,
            log,
            usual,
        })
    }
}

impl Figure {
    /// Ageing is judged by `aged`, which has the same readings as `terms`.
    fn new(terms: &[Term], aged: &[Term], is_clear: impl Fn(f64) -> bool) -> Option<Figure> {
        let fresh = terms.iter().filter(|term| term.part == Part::Whole);
        let counted: Vec<_> = fresh.filter_map(|term| term.counted).collect();
        let young = Estimate::ratio_of_sums(&counted)?;
        let long_lived: Vec<Term> = aged
            .iter()
            .copied()
            .filter(|it| it.part != Part::Whole)
            .collect();
        let shift = |own| {
            Shift::new(own, aged, |it| it.counted).or_else(|| Shift::new(own, aged, |it| it.shared))
        };
        let shifts: Vec<Shift> = long_lived
            .chunk_by(|a, b| a.process == b.process)
            .filter_map(shift)
            .collect();
        let changed = shifts
            .iter()
            .filter(|it| is_clear(it.log) && !it.was_born_so);
        let (slower, faster): (Vec<_>, Vec<_>) = changed.partition(|it| it.log > 0.0);
        let majority = [slower, faster]
            .into_iter()
            .find(|alike| 2 * alike.len() > shifts.len());
        let (estimate, ageing) = match majority.as_deref() {
            None if shifts.is_empty() => (young, Ageing::Untested),
            None => (young, Ageing::Absent),
            // Half the shift is a deviation that puts the late cost at the edge of a 95% interval.
            Some([only]) => (young.allowing(only.log.abs() / 2.0), Ageing::Suspected),
            Some(alike) => {
                let parts: Vec<_> = alike.iter().flat_map(|it| it.parts.clone()).collect();
                let layout = alike[0].usual.deviation / (alike.len() as f64).sqrt();
                let factor = Estimate::ratio_of_sums(&parts)?.allowing(layout);
                let usual = Usual::of(terms.iter(), |term| term.counted)?.log.exp();
                (
                    factor.with_value(usual * factor.value),
                    Ageing::Confirmed(alike[0].usual.beyond(factor.value.ln()).exp()),
                )
            }
        };
        Some(Figure {
            estimate,
            processes: counted.len() + crowded_witnesses(terms),
            ageing,
        })
    }
}

/// The processes that were never quiet add nothing to a ratio. But if all of them gave about the
/// same one, they too show that no process was grossly slow.
fn crowded_witnesses(terms: &[Term]) -> usize {
    let crowded = || {
        terms
            .iter()
            .filter(|term| term.part == Part::Whole && term.counted.is_none())
    };
    let Some(usual) = Usual::of(terms.iter(), |term| term.shared) else {
        return 0;
    };
    let logs: Vec<f64> = crowded()
        .filter_map(|term| term.shared)
        .map(|(a, b)| (a / b).ln())
        .collect();
    let all_agree = logs.iter().all(|log| (log - usual.log).abs() < GROSS);
    if all_agree { logs.len() } else { 0 }
}
