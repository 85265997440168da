//! What one call costs one subject in one case, reduced to a few values a process.

use std::borrow::Cow;
use std::sync::Arc;

use super::traced::Traced;
use crate::record::{Case, Counters, CycleSource, Process, Samples, Series};
use crate::stats::{Ageing, Estimate, Figure, Quiet, Readings, Replicate, Shown, Unit, unprobed};

/// About how many of a series' laps are kept to draw its distribution.
const KEPT_LAPS: usize = 256;

/// What two subjects are compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, clap::ValueEnum)]
#[strum(serialize_all = "kebab-case")]
pub enum Metric {
    Time,
    Cycles,
    Instructions,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cost {
    pub case: Case,
    pub subject: String,
    pub derived: bool,
    /// The times and cycles of a record with probes. Any other has `ns` and `cycles` instead.
    pub readings: Option<Readings>,
    ns: Vec<Replicate>,
    cycles: Vec<Replicate>,
    /// As a PMU or a model counted them.
    instructions: Vec<Replicate>,
    pub traced: Option<Arc<Traced>>,
    pub counters: Vec<Counters>,
    /// The time per call of an even selection of the laps.
    pub laps: Vec<f32>,
    /// Each process's individually timed calls.
    pub calls: Vec<Vec<f64>>,
}

impl Metric {
    fn unit(self) -> Option<Unit> {
        match self {
            Metric::Time => Some(Unit::Ns),
            Metric::Cycles => Some(Unit::Cycles),
            Metric::Instructions => None,
        }
    }
}

impl Cost {
    /// A start for [`absorb`](Self::absorb).
    pub fn empty(case: Case, subject: &str) -> Self {
        Self {
            case,
            subject: subject.to_owned(),
            derived: false,
            readings: None,
            ns: Vec::new(),
            cycles: Vec::new(),
            instructions: Vec::new(),
            traced: None,
            counters: Vec::new(),
            laps: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// The costs of all the subjects of one case, in a record with probes.
    pub fn probed(series: &[&Series], processes: &[Process], quiet: Quiet) -> Vec<Cost> {
        let cost = |(series, readings): (&&Series, Readings)| {
            let shown = match readings.contended || series.case.threads.is_some() {
                true => Shown::All,
                false => Shown::Undisturbed(quiet),
            };
            Cost {
                readings: Some(readings),
                ..Cost::without_times(series, shown)
            }
        };
        let readings = Readings::of_case(series, processes, quiet);
        series.iter().zip(readings).map(cost).collect()
    }

    /// The same without probes. `clocks` has each process's.
    pub fn unprobed(
        series: &[&Series],
        source: Option<CycleSource>,
        clocks: &[Option<f64>],
    ) -> Vec<Cost> {
        let times = unprobed::replicates(series, |samples| &samples.ns);
        let counted = match source {
            Some(CycleSource::Pmu | CycleSource::Modelled) => {
                unprobed::replicates(series, |samples| &samples.cycles)
            }
            _ => vec![Vec::new(); series.len()],
        };
        let estimated = |time: &Replicate| {
            let value = time.value * (*clocks.get(time.process?)?)?;
            Some(Replicate { value, ..*time })
        };
        let cost = |((series, ns), counted): ((&&Series, Vec<Replicate>), _)| {
            Cost {
                cycles: match source {
                    // The time of a row of threads is no one core's.
                    Some(CycleSource::Estimated) if series.case.threads.is_none() => {
                        ns.iter().filter_map(estimated).collect()
                    }
                    _ => counted,
                },
                ns,
                ..Cost::without_times(series, Shown::Unprobed)
            }
        };
        series.iter().zip(times).zip(counted).map(cost).collect()
    }

    fn without_times(series: &Series, shown: Shown) -> Cost {
        let samples = || series.samples.iter();
        let instructions = |samples: &Samples| {
            Some(Replicate {
                process: samples.process,
                value: samples.counters.instructions.filter(|&count| count > 0.0)?,
                calls: samples.calls,
            })
        };
        let counters = samples().map(|samples| samples.counters.clone());
        Cost {
            derived: series.derived,
            instructions: samples().filter_map(instructions).collect(),
            counters: counters.filter(|it| *it != Counters::default()).collect(),
            laps: shown.laps(series, KEPT_LAPS),
            calls: shown.calls(series),
            ..Cost::empty(series.case, &series.subject)
        }
    }

    pub fn has(&self, metric: Metric) -> bool {
        !self.of(metric).is_empty() || (metric == Metric::Instructions && self.traced.is_some())
    }

    /// The values behind the figure: one a process, or one an imported row.
    pub fn of(&self, metric: Metric) -> Cow<'_, [Replicate]> {
        self.replicates(metric, self.is_contended() == Some(true))
    }

    /// The same on the core as it was, however crowded.
    pub fn as_shared(&self, metric: Metric) -> Cow<'_, [Replicate]> {
        self.replicates(metric, true)
    }

    fn replicates(&self, metric: Metric, shared: bool) -> Cow<'_, [Replicate]> {
        match (self.readings.as_ref().zip(metric.unit()), metric) {
            (Some((readings, unit)), _) => readings.replicates(unit, shared).into(),
            (None, Metric::Time) => (&self.ns).into(),
            (None, Metric::Cycles) => (&self.cycles).into(),
            (None, Metric::Instructions) => (&self.instructions).into(),
        }
    }

    /// `None` without probes to tell.
    pub fn is_contended(&self) -> Option<bool> {
        self.readings.as_ref().map(|readings| readings.contended)
    }

    pub fn estimate(&self, metric: Metric) -> Option<Estimate> {
        if let Some((readings, unit)) = self.readings.as_ref().zip(metric.unit()) {
            return Some(readings.figure(unit)?.estimate);
        }
        let replicates = self.of(metric);
        let values: Vec<f64> = replicates.iter().map(|replicate| replicate.value).collect();
        // Our processes' values are robust already; another tool's repeats may hold outliers.
        match replicates.first()?.process {
            Some(_) => Estimate::mean(&values),
            None => Estimate::median(&values),
        }
    }

    /// The cost in a unit that holds from one run to the next, if it was taken on a quiet core.
    pub fn lasting(&self, metric: Metric) -> Option<Figure> {
        let readings = self.readings.as_ref().filter(|it| !it.contended)?;
        readings.figure(match metric.unit()? {
            Unit::Ns => Unit::ClockFreeTime,
            unit => unit,
        })
    }

    /// How much more it costs after many calls than in a fresh process.
    pub fn ageing_factor(&self) -> f64 {
        match self.readings.as_ref().and_then(|it| it.figure(Unit::Ns)) {
            Some(Figure {
                ageing: Ageing::Confirmed(factor),
                ..
            }) => factor,
            _ => 1.0,
        }
    }

    /// This cost over `other`'s, in the processes that timed both. `None` without probes.
    pub fn over(&self, other: &Cost, metric: Metric) -> Option<Figure> {
        (self.readings.as_ref()?).over(other.readings.as_ref()?, metric.unit()?)
    }

    /// The same ratio in each process, for where [`over`](Self::over) has none.
    pub fn ratios(&self, other: &Cost, metric: Metric) -> Vec<f64> {
        unprobed::paired_ratios(&self.of(metric), &other.of(metric))
    }

    /// Adds another run's replicates, whose processes are numbered from `first_process`.
    pub fn absorb(&mut self, other: &Cost, first_process: usize) {
        let renumbered = |replicate: &Replicate| Replicate {
            process: replicate.process.map(|process| process + first_process),
            ..*replicate
        };
        if let Some(readings) = &other.readings {
            self.readings
                .get_or_insert_default()
                .absorb(readings, first_process);
        }
        self.ns.extend(other.ns.iter().map(renumbered));
        self.cycles.extend(other.cycles.iter().map(renumbered));
        self.instructions
            .extend(other.instructions.iter().map(renumbered));
        self.counters.extend_from_slice(&other.counters);
        self.laps.extend_from_slice(&other.laps);
        self.calls.extend_from_slice(&other.calls);
    }
}
