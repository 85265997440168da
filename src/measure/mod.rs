//! Takes the samples that make a record.
//!
//! A run checks every subject, then starts one fresh, pinned process after another until its time
//! is spent. `timing` is what those do.
//!
//! `vetting`; `budget` -> `standing` -> `collect`. `traces` adds to a finished record.

mod budget;
mod collect;
mod plan;
mod standing;
mod traces;
mod vetting;

use std::collections::BTreeSet;
use std::time::{Duration, Instant, SystemTime};

use speed25519_kernels::Backend;

use crate::hardware::clock;
use crate::machine::{self, Placer};
use crate::ops::{Op, Source};
use crate::record::{self, Machine, Origin, Record, Settings};
use crate::stats::Quiet;
use crate::subjects::{self, Spec};
use crate::timing::{Event, Life, Sampling};
use crate::worker::{Ending, Supervisor, WorkerError};
use budget::Budget;
pub use budget::Turn;
use collect::Collector;
pub use plan::Plan;
use standing::Standing;
pub use traces::{TraceRequest, add_traces};

/// Operations are counted on this many inputs, or on as many as have this many bytes of messages.
const COUNTED_INPUTS: usize = 256;
const COUNTED_BYTES: usize = 1 << 18;

/// A run whose subjects have been checked.
pub struct Run<'a> {
    plan: &'a Plan,
    /// The plan's subjects, less any operations that their checks have ruled out.
    specs: Vec<Spec>,
    supervisor: &'a Supervisor,
    /// Told how much of the run's time has gone.
    progress: &'a dyn Fn(Duration),
    began: Instant,
    placer: Placer,
    collector: Collector,
    /// The subjects whose warm-up was cut short in some process.
    unsteady: BTreeSet<String>,
    /// Without the samples, which are in `collector`.
    record: Record,
}

/// What came of a turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    Finished,
    /// A subject crashed, hung or gave a wrong answer, and is out of the run.
    SubjectFailed,
    /// No subject that is left has any of the turn's cases.
    NoSubject,
    Interrupted,
}

impl<'a> Run<'a> {
    /// Checks each subject on the known answers, and on inputs like those that will be timed.
    pub fn prepare(
        plan: &'a Plan,
        machine: Machine,
        supervisor: &'a Supervisor,
        progress: &'a dyn Fn(Duration),
    ) -> Result<Run<'a>, WorkerError> {
        let mut run = Run {
            plan,
            specs: plan.subjects.clone(),
            supervisor,
            progress,
            began: Instant::now(),
            placer: Placer::new(),
            collector: Collector::default(),
            unsteady: BTreeSet::new(),
            record: empty_record(plan, machine),
        };
        let vectors = vetting::vectors(plan);
        for (spec, subject) in run.specs.iter_mut().zip(&mut run.record.subjects) {
            let Some(warnings) = vetting::vet(spec, subject, &vectors, supervisor)? else {
                break;
            };
            run.record.warnings.extend(warnings);
            progress(run.began.elapsed());
        }
        run.count_operations();
        Ok(run)
    }

    /// The subjects as the record will have them.
    pub fn subjects(&self) -> &[record::Subject] {
        &self.record.subjects
    }

    /// Notes what each of our backends executes, for `explain`.
    fn count_operations(&mut self) {
        let subjects = self.plan.subjects.iter().zip(&mut self.record.subjects);
        let sound = subjects.filter(|(_, subject)| subject.failure.is_none());
        let mut ours: Vec<_> = sound
            .filter_map(|(spec, it)| Some((spec.backend()?, it)))
            .collect();
        if ours.is_empty() {
            return;
        }
        for op in self.plan.top_ops() {
            let bytes = self.plan.counted_message_bytes(op);
            let count = COUNTED_BYTES.div_ceil(bytes.unwrap_or(0).max(1) as usize);
            let inputs = Source::new(Backend::auto(), 0).take(op, bytes, count.min(COUNTED_INPUTS));
            for (backend, subject) in &mut ours {
                subjects::count(*backend, op, &inputs, subject);
            }
        }
    }

    /// Samples until the time is spent, the precision is reached, or the user interrupts.
    pub fn sample(mut self) -> Result<Record, WorkerError> {
        let mut budget = Budget::new(self.plan, self.spent());
        while let Some(turn) = budget.next_turn(self.spent(), || self.standing()) {
            let began = Instant::now();
            match self.take(&turn)? {
                Taken::Finished => budget.charge(&turn, began.elapsed()),
                Taken::SubjectFailed => {}
                Taken::NoSubject => budget.abandon(&turn),
                Taken::Interrupted => return Ok(self.record()),
            }
        }
        let reached = self
            .plan
            .precision
            .and_then(|_| self.standing().precision());
        self.record
            .warnings
            .extend(budget.warning(self.spent(), reached));
        Ok(self.record())
    }

    /// The time that has gone, less that of processes that were lost: one subject's hang costs the
    /// others no samples.
    pub fn spent(&self) -> Duration {
        self.began.elapsed()
    }

    /// Runs one process.
    pub fn take(&mut self, turn: &Turn) -> Result<Taken, WorkerError> {
        let Some(job) = self.job(turn) else {
            return Ok(Taken::NoSubject);
        };
        let began = Instant::now();
        let mut events = Vec::new();
        let ending = self.supervisor.run(&job, |event| {
            match event {
                Event::Unsteady(subject) => {
                    let name = job.subjects[subject].name();
                    self.unsteady.insert(name.to_owned());
                }
                event => events.push(event),
            }
            (self.progress)(self.began.elapsed());
        })?;
        self.tell_placer(&job, &events, began.elapsed());
        Ok(match ending {
            Ending::Finished => {
                self.collector.add(&job, events);
                Taken::Finished
            }
            Ending::Interrupted => {
                self.collector.add(&job, events);
                self.record.partial = true;
                Taken::Interrupted
            }
            Ending::Failed(failure) => {
                let name = job.subjects[failure.subject].name();
                self.collector.forget(name);
                let subject = self.record.subjects.iter_mut().find(|it| it.name == name);
                subject
                    .into_iter()
                    .for_each(|it| it.failure = Some(failure.to_string()));
                self.began += began.elapsed();
                Taken::SubjectFailed
            }
        })
    }

    /// The record of what has been sampled so far.
    pub fn record(&self) -> Record {
        let (mut record, standing) = (self.record.clone(), self.standing());
        record.contended = standing.is_contended();
        record.warnings.extend(standing.warnings());
        record.warnings.extend(self.unsteady.iter().map(|name| {
            format!("{name} had not settled when its warm-up had to end, so it may read slow.")
        }));
        self.collector.clone().finish(&mut record);
        record
    }

    fn standing(&self) -> Standing<'_> {
        Standing::new(&self.collector, self.plan.probing())
    }

    fn tell_placer(&mut self, job: &Sampling, events: &[Event], took: Duration) {
        self.placer.used(&job.cpus, collect::cpu_time(events, took));
        let readings: Vec<u16> = collect::crowding(events).collect();
        let quiet = Quiet::new(self.plan.probing(), readings.clone());
        let crowded = readings.iter().filter(|&&it| quiet.is_crowded(it)).count();
        if let Some(&cpu) = job.cpus.first().filter(|_| 2 * crowded > readings.len()) {
            self.placer.found_crowded(cpu, took);
        }
    }

    fn job(&mut self, turn: &Turn) -> Option<Sampling> {
        let is_long_lived = matches!(turn.life, Life::Long { .. });
        let subjects = self.specs.iter().zip(&self.record.subjects);
        let mut subjects: Vec<_> = subjects
            .filter(|(spec, it)| it.failure.is_none() && (spec.may_age() || !is_long_lived))
            .filter(|(spec, _)| turn.cases.iter().any(|case| spec.can_run(case)))
            .map(|(spec, _)| spec.clone())
            .collect();
        // The order of loading decides the addresses of libraries and of their buffers.
        fastrand::shuffle(&mut subjects);
        let mut cases = turn.cases.clone();
        cases.retain(|case| subjects.iter().any(|spec| spec.can_run(case)));
        Some(Sampling {
            cpus: self.placer.place(cases.first()?.threads.unwrap_or(1)),
            subjects,
            cases,
            core: self.plan.core,
            life: turn.life,
            latency: self.plan.latency,
            counts_cycles: self.plan.other_processes().next().is_none(),
            seed: fastrand::u64(..),
        })
    }
}

fn empty_record(plan: &Plan, machine: Machine) -> Record {
    let describe = |spec: &Spec| {
        let mut absent: Vec<Op> = spec.lacks().filter(|op| plan.ops.contains(op)).collect();
        // Only backends have the lower levels, which is worth saying when it leaves a subject out.
        if !plan.ops.iter().any(|&op| spec.has(op)) {
            absent = plan.ops.clone();
        }
        record::Subject {
            absent,
            ..spec.describe()
        }
    };
    Record {
        created: Some(humantime::format_rfc3339_millis(SystemTime::now()).to_string()),
        build: Some(machine::build()),
        settings: Settings {
            arguments: Vec::new(),
            environment: machine::dispatch_variables(),
            seconds: Some(plan.time.as_secs_f64()),
            inputs: None,
            probing: Some(plan.probing()),
            reference: clock::reference_ns().map(|_| clock::REFERENCE_VERSION),
        },
        subjects: plan.subjects.iter().map(describe).collect(),
        warnings: plan.omissions(),
        ..Record::new(Origin::Measured, machine)
    }
}
