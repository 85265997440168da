//! Measures libraries and commands in the way that the gate's options ask for.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};

use super::{Args, Side};
use crate::analysis::Metric;
use crate::analysis::compare::Options;
use crate::cli::compare::thresholds;
use crate::cli::measuring::{self, Interrupts};
use crate::cli::selection;
use crate::hardware::counters::{Counter, Event};
use crate::measure::TraceRequest;
use crate::measure::{Plan, Run};
use crate::ops::Op;
use crate::record::{Record, SubjectKind};
use crate::subjects::Spec;
use crate::trace;
use crate::worker::WorkerError;
use crate::{gate, machine};

#[derive(Clone)]
pub struct Gauge<'a> {
    pub options: Options,
    /// Only those that can decide anything are measured.
    pub ops: Vec<Op>,
    pub time: Duration,
    pub interrupts: &'a Interrupts,
    batch: u32,
    timeout: Duration,
    /// The metric is instructions, and the tracer counts them.
    counts: bool,
}

impl<'a> Gauge<'a> {
    pub fn new(args: &Args, interrupts: &'a Interrupts) -> anyhow::Result<Gauge<'a>> {
        let thresholds = thresholds(&args.fail_above)?;
        if let Some(op) = args.op.iter().find(|op| op.is_part()) {
            bail!(
                "{op} is a {} operation, which libraries don't have",
                op.level()
            );
        }
        let asked = Op::chosen(&args.op).into_iter();
        let ops: Vec<Op> = asked.filter(|&op| thresholds.of(op).is_some()).collect();
        ensure!(
            !ops.is_empty(),
            "no operation has a threshold; add one such as `--fail-above 1%`"
        );
        ensure!(!args.timeout.is_zero(), "--timeout must be above zero");
        ensure!(
            args.metric != Metric::Instructions || args.exec.is_empty(),
            "instructions can't be counted in another process, which --exec starts; use `--metric \
             time`, or build the code as a library"
        );
        let counts = args.metric == Metric::Instructions
            && match trace::check_allowed() {
                Ok(()) => true,
                // A PMU's counts will do, though they are not exact.
                Err(_) if Counter::open(Event::Instructions).is_ok() => false,
                Err(why) => return Err(anyhow!(why)).context("cannot count instructions here"),
            };
        Ok(Gauge {
            options: Options {
                metric: args.metric,
                thresholds,
                force: false,
            },
            batch: args.batch.of(&args.op)?,
            ops,
            time: args.time,
            interrupts,
            timeout: args.timeout,
            counts,
        })
    }

    /// Starts each named side once, which for a command may mean a build. `None` if that is
    /// interrupted.
    pub fn subjects(&self, sides: &[(&str, Side)]) -> anyhow::Result<Option<Vec<Spec>>> {
        let specs = sides.iter().map(|(name, side)| side.spec(name));
        let mut subjects = specs.collect::<anyhow::Result<Vec<_>>>()?;
        let supervisor = self.interrupts.supervisor(self.timeout);
        for spec in &mut subjects {
            spec.survey(&supervisor)?;
        }
        if supervisor.is_interrupted() {
            return Ok(None);
        }
        if let Some(lacking) = subjects
            .iter()
            .find(|spec| !self.ops.iter().any(|&op| spec.has(op)))
        {
            bail!(
                "nothing to gate: the {} side has no {}; choose another with --op",
                lacking.name(),
                self.ops[0]
            );
        }
        Ok(Some(subjects))
    }

    /// Measures the old library and the new one until the verdict is sure.
    pub fn decide(&self, subjects: &[Spec]) -> anyhow::Result<Record> {
        self.measure(subjects, |run, plan| gate::sample(run, plan, &self.options))
    }

    /// Measures any libraries for the whole time.
    pub fn survey(&self, subjects: &[Spec]) -> anyhow::Result<Record> {
        self.measure(subjects, |run, _| run.sample())
    }

    /// Traces the rows that the gate found too slow. The verdict stands whatever comes of that.
    pub fn find_causes(&self, record: &mut Record, subjects: &[Spec]) {
        let verdict = gate::verdict(record, &self.options);
        let wanted = verdict
            .map(|it| gate::causes_wanted(&it))
            .unwrap_or_default();
        if self.counts || wanted.is_empty() {
            return;
        }
        if subjects.iter().any(|it| it.kind() == SubjectKind::Exec) {
            let line = "The functions are not named: another process can't be traced.";
            return record.warnings.push(line.to_owned());
        }
        let traced = (trace::check_allowed().map_err(Into::into)).and_then(|()| {
            measuring::trace(record, subjects, &wanted, self.timeout, self.interrupts)
        });
        if let Err(why) = traced {
            record
                .warnings
                .push(format!("The functions are not named: {why:#}."));
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupts.defer().load(Ordering::SeqCst)
    }

    fn measure(
        &self,
        subjects: &[Spec],
        sample: impl FnOnce(Run, &Plan) -> Result<Record, WorkerError>,
    ) -> anyhow::Result<Record> {
        // Counts need only the shortest run, which checks the libraries and gives the record its rows.
        let time = if self.counts {
            Duration::from_millis(1)
        } else {
            self.time
        };
        let plan = Plan {
            least_quiet_percent: Some(gate::LEAST_QUIET_PERCENT),
            batch: self.batch,
            ..Plan::ordinary(
                subjects.to_vec(),
                self.ops.clone(),
                time,
                machine::core_facts(None),
            )
        };
        let machine = machine::describe(machine::profile().as_ref());
        let sample = |run: Run| {
            if self.counts {
                run.sample()
            } else {
                sample(run, &plan)
            }
        };
        let mut record = measuring::measure(&plan, machine, self.timeout, self.interrupts, sample)?;
        if self.counts {
            self.count(&mut record, &plan)?;
        }
        record.warnings.splice(..0, selection::twins(subjects));
        Ok(record)
    }

    fn count(&self, record: &mut Record, plan: &Plan) -> anyhow::Result<()> {
        // Those so far are about the times, which nothing here goes by.
        record.warnings.clear();
        let time = Duration::ZERO;
        let requests: Vec<_> = plan
            .ordinary_cases()
            .into_iter()
            .map(|case| TraceRequest { case, time })
            .collect();
        let is_whole = measuring::trace(
            record,
            &plan.subjects,
            &requests,
            self.timeout,
            self.interrupts,
        )?;
        ensure!(is_whole, "{} Use `--metric time`.", record.warnings[0]);
        if self.is_interrupted() {
            // Rows without their counts would seem to be missing.
            record.series.clear();
        }
        Ok(())
    }
}
