//! A record with its laps reduced to one value a process, so that thousands fit in memory.

use std::sync::Arc;
use std::time::SystemTime;

use super::cost::{Cost, Metric};
use super::traced::Traced;
use super::{Mark, Marks};
use crate::record::{Record, Series, Subject};
use crate::stats::{self, Estimate, Quiet, Replicate, pace};

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The record without its series, traces and processes. It lists every subject that has a cost.
    pub record: Record,
    pub(super) created: Option<SystemTime>,
    pub(super) marks: Marks,
    pub(super) costs: Vec<Cost>,
    /// The reference workload's time in each process.
    pub(super) reference: Vec<Option<f64>>,
    /// Its cycles in the least crowded rounds, in a record with probes.
    pub(super) quiet_reference_cycles: Option<f64>,
    /// The core clock in each process.
    clocks: Vec<Option<f64>>,
}

impl Run {
    pub fn new(mut record: Record) -> Self {
        if record.machine.name.trim().is_empty() {
            record.machine.name = "unnamed".to_owned();
        }
        let series = std::mem::take(&mut record.series);
        let processes = std::mem::take(&mut record.processes);
        let clocks: Vec<_> = processes.iter().map(pace::clock_ghz).collect();
        let quiet = record
            .settings
            .probing
            .map(|probing| Quiet::of(probing, &series));
        let reduce = |series: Vec<&Series>| match quiet {
            Some(quiet) => Cost::probed(&series, &processes, quiet),
            None => Cost::unprobed(&series, record.cycle_source, &clocks),
        };
        let costs = stats::by_case(&series).into_values().flat_map(reduce);
        let mut costs: Vec<Cost> = costs.filter(|cost| cost.has(Metric::Time)).collect();
        for trace in std::mem::take(&mut record.traces) {
            let row = (trace.case, &trace.subject);
            let cost = costs.iter_mut().find(|it| (it.case, &it.subject) == row);
            let timed = series.iter().find(|it| (it.case, &it.subject) == row);
            if let Some((cost, timed)) = cost.zip(timed) {
                cost.traced = Traced::new(&trace, timed).map(Arc::new);
            }
        }
        for series in &series {
            if !record
                .subjects
                .iter()
                .any(|subject| subject.name == series.subject)
            {
                let name = series.subject.clone();
                record.subjects.push(Subject {
                    name,
                    ..Subject::default()
                });
            }
        }
        Self {
            created: record
                .created
                .as_ref()
                .and_then(|at| humantime::parse_rfc3339_weak(at).ok()),
            marks: Mark::of(&record),
            costs,
            reference: processes.iter().map(pace::reference_ns).collect(),
            quiet_reference_cycles: quiet.and_then(|_| pace::quiet_reference_cycles(&processes)),
            clocks,
            record,
        }
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.costs.iter().any(|cost| cost.has(metric))
    }

    pub(super) fn is_traced(&self) -> bool {
        self.costs.iter().any(|cost| cost.traced.is_some())
    }

    /// What slows a call adds no instruction to it.
    pub(super) fn marks_of_counts(&self) -> Marks {
        &self.marks - &Marks::from([Mark::Contended, Mark::Emulated])
    }

    pub(super) fn is(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    pub(super) fn subject(&self, name: &str) -> Option<&Subject> {
        self.record
            .subjects
            .iter()
            .find(|subject| subject.name == name)
    }

    pub(super) fn marks_of(&self, cost: &Cost) -> Marks {
        let mut marks = self.marks.clone();
        marks.extend(cost.derived.then_some(Mark::Derived));
        // Probes judge each case by itself.
        match cost.is_contended() {
            Some(true) => _ = marks.insert(Mark::Contended),
            Some(false) => _ = marks.remove(&Mark::Contended),
            None => {}
        }
        marks
    }

    /// The version of the reference workload, if the run timed it.
    pub(super) fn reference_version(&self) -> Option<u32> {
        self.record
            .settings
            .reference
            .filter(|_| self.reference.iter().any(Option::is_some))
    }

    /// What the reference workload cost in the process of `replicate`.
    fn reference_for(&self, replicate: &Replicate, metric: Metric) -> Option<f64> {
        let process = replicate.process?;
        let ns = (*self.reference.get(process)?)?;
        match metric {
            Metric::Time => Some(ns),
            Metric::Cycles => Some(ns * (*self.clocks.get(process)?)?),
            Metric::Instructions => None,
        }
    }

    /// The reference workload's cycles in a cost's processes, which rise as the core is shared.
    pub(super) fn reference_cycles(&self, cost: &Cost) -> Option<f64> {
        let times = cost.as_shared(Metric::Time);
        let cycles = times
            .iter()
            .filter_map(|time| self.reference_for(time, Metric::Cycles));
        Some(Estimate::mean(&cycles.collect::<Vec<_>>())?.value)
    }

    /// A cost in units of the reference workload, and that workload's cycles beside it.
    pub(super) fn normalised(
        &self,
        cost: &Cost,
        metric: Metric,
    ) -> Option<(Estimate, Option<f64>)> {
        match cost.lasting(metric).zip(self.quiet_reference_cycles) {
            Some((figure, cycles)) => {
                let relative = figure.estimate.with_value(figure.estimate.value / cycles);
                Some((relative, Some(cycles)))
            }
            None => Some((
                Estimate::mean(&self.relative(cost, metric))?,
                self.reference_cycles(cost),
            )),
        }
    }

    /// A cost in units of the reference workload, which cancels the machine's pace.
    pub(super) fn relative(&self, cost: &Cost, metric: Metric) -> Vec<f64> {
        let ageing = cost.ageing_factor();
        let relative = |it: &Replicate| Some(ageing * it.value / self.reference_for(it, metric)?);
        cost.as_shared(metric).iter().filter_map(relative).collect()
    }
}
