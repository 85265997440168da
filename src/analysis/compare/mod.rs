//! Differences between two subjects or two records, and the gate on them.

mod matching;
mod objections;

use matching::Match;

use super::commits::Commits;
use super::cost::Cost;
use super::drift::{Crowding, DRIFT, QUIET_DRIFT};
use super::gate::{COUNTED_THRESHOLD, DEFAULT_THRESHOLD, Decision, Thresholds, Verdict};
use super::traced::{Causes, Traced};
use super::{Mark, Marks, Metric, Run, Section, distinct};
use crate::record::{Case, CycleSource, Origin, Record, SubjectKind};
use crate::stats::{self, Ageing, Estimate, Figure, Interval, PROCESSES_TO_PASS};

/// A gate that is tighter than this would fail a library that is half as slow again in one process
/// of ten, so it needs enough processes to have seen one.
const TIGHT_THRESHOLD: f64 = 0.05;

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error(
        "one record is modelled and the other is not, and a prediction is never compared with a measurement"
    )]
    MixesModel,
    #[error("the {0} record has no {1}; use `--metric time`")]
    LacksMetric(&'static str, Metric),
    #[error(
        "the {0} record has no instructions; count them with `speed25519 trace`, or use `--metric time`"
    )]
    LacksInstructions(&'static str),
    #[error(
        "one record's instructions are traced and the other's are from a PMU; make both with `speed25519 trace`"
    )]
    MixesCounts,
    #[error(
        "these records' instructions don't compare, since {0}; keep a baseline for each kind of CPU, or pass --force"
    )]
    OtherDispatch(String),
    #[error("no row can be compared: before has {0}, and after has {1}")]
    NothingInCommon(String, String),
    #[error("no compared operation has a threshold; add one such as `--fail-above 1%`")]
    NothingGated,
    #[error("refusing to gate across {0}; pass --force to do it anyway")]
    Refused(String),
}

/// A run, and the one subject of it that counts, if any was chosen.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub run: &'a Run,
    pub subject: Option<&'a str>,
}

#[derive(Clone)]
pub struct Options {
    pub metric: Metric,
    pub thresholds: Thresholds,
    /// Gate even across different CPUs, cycle sources or message sizes.
    pub force: bool,
}

/// How a row's speedup was arrived at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    /// From the tracer's counts, which were the same in every process.
    Exact,
    /// From the tracer's counts, which varied.
    Counted,
    /// From interleaved rounds of the same processes.
    Paired,
    /// From separate runs' quiet laps, each relative to its clock.
    #[strum(to_string = "normalised")]
    Quiet,
    /// From separate runs, each relative to its reference workload.
    Normalised,
    /// From separate runs or imports, as they are.
    Unpaired,
    /// From single imported samples or a model, which have no interval.
    Point,
}

#[derive(Debug)]
pub struct Comparison {
    pub machine: String,
    /// The two sides', without their samples.
    pub records: [Record; 2],
    pub metric: Metric,
    /// The sources of the two sides' cycles, once each.
    pub cycle_sources: Vec<CycleSource>,
    pub rows: Vec<Difference>,
    /// The confidence of each row's interval, so that the table as a whole has 95%.
    pub confidence: f64,
    /// Whether the record is from `gate`, whose intervals also allow for its repeated looks.
    pub is_sequential: bool,
    /// `None` without a gate.
    pub decision: Option<Decision>,
    pub marks: Marks,
    pub warnings: Vec<String>,
    /// From a gate that built the two sides.
    pub commits: Option<Commits>,
}

#[derive(Debug)]
pub struct Difference {
    pub case: Case,
    pub section: Section,
    pub before: String,
    pub after: String,
    pub before_value: f64,
    /// `None` when the row is missing.
    pub change: Option<Change>,
    pub verdict: Verdict,
    /// The threshold and the gate's answer, where the row is gated.
    pub gate: Option<(f64, Decision)>,
    /// Where both sides were traced.
    pub causes: Option<Causes>,
    pub marks: Marks,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Before's cost over after's.
    pub speedup: f64,
    pub interval: Option<Interval>,
    pub method: Method,
    /// For a library in a record with probes: the processes that would have shown a gross slowdown.
    pub processes: Option<usize>,
    /// For the same: what the long-lived processes showed.
    pub ageing: Option<Ageing>,
    /// For a record without probes: `report`'s speedup, if that is surely a slowdown. It counts the
    /// processes that the interval trims away.
    untrimmed: Option<f64>,
}

impl Difference {
    /// After's cost, at the pace that the machine had before.
    pub fn after_value(&self) -> Option<f64> {
        self.change.map(|change| self.before_value / change.speedup)
    }
}

impl Change {
    /// Between a subject and itself.
    pub const NONE: Change = Change {
        speedup: 1.0,
        interval: Some(Interval {
            low: 1.0,
            high: 1.0,
        }),
        method: Method::Exact,
        processes: None,
        ageing: None,
        untrimmed: None,
    };

    /// What the speedup is taken to lie in. One process of a real run bounds nothing.
    fn bounds(self) -> Interval {
        let (low, high) = match (self.interval, self.method) {
            (Some(interval), _) => (interval.low, interval.high),
            (None, Method::Point) => (self.speedup, self.speedup),
            (None, _) => (0.0, f64::INFINITY),
        };
        let low = self.untrimmed.map_or(low, |untrimmed| untrimmed.min(low));
        Interval { low, high }
    }

    /// Whether a gate at `threshold` needs more processes than this rests on, before it can pass.
    pub fn lacks_processes(self, threshold: f64) -> bool {
        threshold < TIGHT_THRESHOLD && self.processes.is_some_and(|it| it < PROCESSES_TO_PASS)
    }

    fn decision(self, threshold: f64) -> Decision {
        match Decision::of(self.bounds(), threshold) {
            Decision::Pass if self.lacks_processes(threshold) => Decision::Undecided,
            decision => decision,
        }
    }
}

impl Comparison {
    pub fn new(old: Side, new: Side, options: &Options) -> Result<Self, CompareError> {
        objections::check_comparable(old.run, new.run, options.metric)?;
        let (left_out, matches): (Vec<_>, Vec<_>) = matching::rows(old, new, options.metric)?
            .into_iter()
            .partition(|found| found.is_inapplicable(new));
        let is_traced = objections::are_traced(&matches, options.metric)?;
        let obstacles = match is_traced {
            true => Vec::from_iter(objections::other_dispatch(old.run, new.run, &matches)),
            false => objections::obstacles(old.run, new.run, &matches),
        };
        if !options.force && !obstacles.is_empty() {
            if is_traced {
                return Err(CompareError::OtherDispatch(obstacles.concat()));
            } else if options.thresholds.is_gate() {
                return Err(CompareError::Refused(obstacles.join(" and ")));
            }
        }
        let compared = matches.iter().filter(|found| found.after.is_some()).count();
        let looks = old
            .run
            .record
            .looks
            .filter(|_| std::ptr::eq(old.run, new.run) && !is_traced);
        let judge = Judge {
            old: old.run,
            new: new.run,
            options,
            is_traced,
            confidence: looks.map_or(stats::confidence_per_row(compared), |looks| {
                stats::confidence_to_fail(compared, looks.all)
            }),
            passing_confidence: looks.map(|looks| stats::confidence_to_pass(looks.able_to_pass)),
        };
        let mut rows: Vec<_> = matches
            .iter()
            .filter_map(|found| judge.row(found))
            .collect();
        rows.sort_by_key(|row| row.section);
        let marks: Marks = rows.iter().flat_map(|row| row.marks.clone()).collect();
        let mut decision = rows.iter().filter_map(|row| Some(row.gate?.1)).max();
        if options.thresholds.is_gate() && decision.is_none() {
            return Err(CompareError::NothingGated);
        }
        if marks.contains(&Mark::Partial) {
            decision = decision.map(|decision| decision.max(Decision::Undecided));
        }
        let records = [&old.run.record, &new.run.record];
        let of_the_times = distinct(records.iter().flat_map(|record| record.warnings.clone()));
        let across = obstacles.iter().map(|obstacle| match is_traced {
            true => format!("This compares them although {obstacle}."),
            false => format!("This compares across {obstacle}."),
        });
        Ok(Self {
            machine: distinct(records.map(|record| record.machine.name.as_str())).join(" to "),
            records: records.map(Record::clone),
            metric: options.metric,
            cycle_sources: distinct(records.iter().filter_map(|record| record.cycle_source)),
            warnings: across
                .chain(objections::doubts(old.run, new.run, &matches))
                .chain(of_the_times.into_iter().filter(|_| !is_traced))
                .chain(objections::omissions(
                    &left_out,
                    &matches,
                    &options.thresholds,
                ))
                .collect(),
            confidence: judge.confidence,
            is_sequential: looks.is_some(),
            rows,
            decision,
            marks,
            commits: None,
        })
    }
}

struct Judge<'a> {
    old: &'a Run,
    new: &'a Run,
    options: &'a Options,
    /// The metric is instructions, and they are the tracer's.
    is_traced: bool,
    confidence: f64,
    /// For the slow end of a gate's intervals.
    passing_confidence: Option<f64>,
}

impl Judge<'_> {
    fn row(&self, found: &Match) -> Option<Difference> {
        let Match { before, after, .. } = *found;
        let change = after.and_then(|after| self.change(before, after));
        let threshold = self.options.thresholds.of(before.case.op);
        let same_within = if self.is_traced {
            COUNTED_THRESHOLD
        } else {
            DEFAULT_THRESHOLD
        };
        let verdict =
            |change: Change| Verdict::of(change.bounds(), threshold.unwrap_or(same_within));
        let decision = |threshold| change.map_or(Decision::Fail, |it| it.decision(threshold));
        let before_value = match self.counts(before) {
            Some(traced) => traced.instructions.value,
            None => before.estimate(self.options.metric)?.value,
        };
        Some(Difference {
            case: before.case,
            section: Section::of(before.case, self.old.costs.iter().map(|cost| cost.case)),
            before: before.subject.clone(),
            after: found.after_subject.to_owned(),
            before_value,
            change,
            verdict: change.map_or(Verdict::Missing, verdict),
            gate: threshold.map(|threshold| (threshold, decision(threshold))),
            causes: change
                .and_then(|it| self.causes(found, [before_value, before_value / it.speedup])),
            marks: self.marks(found),
        })
    }

    fn marks(&self, found: &Match) -> Marks {
        if self.is_traced {
            return &self.old.marks_of_counts() | &self.new.marks_of_counts();
        }
        let after = found.after.map(|after| self.new.marks_of(after));
        &self.old.marks_of(found.before) | after.as_ref().unwrap_or(&self.new.marks)
    }

    fn causes(&self, found: &Match, values: [f64; 2]) -> Option<Causes> {
        let sides = [
            found.before.traced.as_deref()?,
            found.after?.traced.as_deref()?,
        ];
        let in_one_run = std::ptr::eq(self.old, self.new);
        Some(Causes::new(sides, self.options.metric, values, in_one_run))
    }

    /// The trace that a cost is compared by, if any.
    fn counts<'c>(&self, cost: &'c Cost) -> Option<&'c Traced> {
        cost.traced.as_deref().filter(|_| self.is_traced)
    }

    fn counted(&self, before: &Traced, after: &Traced) -> Change {
        let change = self.judged(
            before.instructions.over(after.instructions),
            Method::Counted,
        );
        if !before.is_exact() || !after.is_exact() {
            return change;
        }
        let (low, high) = (change.speedup, change.speedup);
        Change {
            interval: Some(Interval { low, high }),
            method: Method::Exact,
            ..change
        }
    }

    fn change(&self, before: &Cost, after: &Cost) -> Option<Change> {
        if let Some((before, after)) = self.counts(before).zip(self.counts(after)) {
            return Some(self.counted(before, after));
        }
        let in_one_run = std::ptr::eq(self.old, self.new);
        let plain = |(speedup, method)| self.judged(speedup, method);
        (in_one_run.then(|| self.paired(before, after)).flatten())
            .or_else(|| self.quiet(before, after))
            .or_else(|| Some(self.judged(self.normalised(before, after)?, Method::Normalised)))
            .or_else(|| self.unpaired(before, after).map(plain))
    }

    fn judged(&self, speedup: Estimate, method: Method) -> Change {
        let slow_end = speedup.interval(self.passing_confidence.unwrap_or(self.confidence));
        let ends = slow_end.zip(speedup.interval(self.confidence));
        Change {
            speedup: speedup.value,
            interval: ends.map(|(slow, fast)| Interval {
                low: slow.low,
                high: fast.high,
            }),
            method,
            processes: None,
            ageing: None,
            untrimmed: None,
        }
    }

    /// `after` is the new side's cost.
    fn probed(&self, figure: Figure, method: Method, after: &Cost) -> Change {
        let subject = self.new.subject(&after.subject);
        let is_library = subject.is_some_and(|it| it.kind == SubjectKind::Library);
        Change {
            processes: is_library.then_some(figure.processes),
            ageing: is_library.then_some(figure.ageing),
            ..self.judged(figure.estimate, method)
        }
    }

    fn paired(&self, before: &Cost, after: &Cost) -> Option<Change> {
        if let Some(figure) = before.over(after, self.options.metric) {
            return Some(self.probed(figure, Method::Paired, after));
        }
        let ratios = before.ratios(after, self.options.metric);
        let is_slower = |it: &Estimate| {
            it.interval(stats::CONFIDENCE)
                .is_some_and(|it| it.high < 1.0)
        };
        let untrimmed = Estimate::mean(&ratios).filter(is_slower);
        Some(Change {
            untrimmed: untrimmed.map(|it| it.value),
            ..self.judged(Estimate::trimmed_mean(&ratios)?, Method::Paired)
        })
    }

    /// Between two kinds of CPU, normalising would cancel a real difference.
    fn is_same_cpu(&self) -> bool {
        self.old.record.machine.cpu_id == self.new.record.machine.cpu_id
    }

    fn quiet(&self, before: &Cost, after: &Cost) -> Option<Change> {
        let metric = self.options.metric;
        let (old, new) = (before.lasting(metric)?, after.lasting(metric)?);
        let estimate = old.estimate.over(new.estimate).allowing(QUIET_DRIFT);
        let figure = Figure { estimate, ..new };
        self.is_same_cpu()
            .then(|| self.probed(figure, Method::Quiet, after))
    }

    fn normalised(&self, before: &Cost, after: &Cost) -> Option<Estimate> {
        if !self.is_same_cpu() || self.old.reference_version()? != self.new.reference_version()? {
            return None;
        }
        let (before, old_cycles) = self.old.normalised(before, self.options.metric)?;
        let (after, new_cycles) = self.new.normalised(after, self.options.metric)?;
        let crowding = Crowding::UNKNOWN.allowance(old_cycles, new_cycles);
        Some(before.over(after).allowing(DRIFT).allowing(crowding))
    }

    fn unpaired(&self, before: &Cost, after: &Cost) -> Option<(Estimate, Method)> {
        let metric = self.options.metric;
        let speedup = before.estimate(metric)?.over(after.estimate(metric)?);
        let measured = |run: &Run| run.record.origin == Origin::Measured;
        let is_point = |run, cost: &Cost| !measured(run) && cost.of(metric).len() == 1;
        let on_points = is_point(self.old, before) || is_point(self.new, after);
        Some((
            speedup,
            if on_points {
                Method::Point
            } else {
                Method::Unpaired
            },
        ))
    }
}
