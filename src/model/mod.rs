//! Predicts cycles for a CPU that isn't at hand.
//!
//! The tracer follows one real call (`guest`), on this CPU or under QEMU (`route`, `host`). The path
//! is rewritten so that its dependencies through memory show (`arm`, `x86`), and llvm-mca runs it
//! through its model of the CPU's pipeline (`llvm`).

mod arm;
mod error;
mod guest;
mod host;
mod llvm;
mod memory;
mod predict;
mod route;
mod stretches;
mod x86;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use error::Error;
pub use guest::guest;
use guest::{Runnable, Work};
use llvm::Llvm;
use predict::{Prediction, Predictor};
pub use route::{Route, Routes};

use crate::machine::Profile;
use crate::ops::Op;
use crate::record::{
    Case, Counters, CycleSource, Machine, Origin, Record, Samples, Series, Subject,
};

/// Each prediction is recorded as a lap of this many calls, so that fractions of a cycle survive.
const CALLS: u64 = 1000;

pub struct Model<'a> {
    profile: &'a Profile,
    predictor: Predictor<'a>,
    pub routes: Routes,
}

type Predictions<'a> = BTreeMap<(&'a str, Case), Result<Prediction, Op>>;

impl<'a> Model<'a> {
    /// Finds the tools, and asks `binary` what it can run. `libraries` are names and files.
    /// llvm-mca's inputs are saved in `keep`.
    pub fn new(
        profile: &'a Profile,
        binary: &Path,
        libraries: &[(String, Vec<PathBuf>)],
        ops: &[Op],
        keep: Option<&'a Path>,
    ) -> Result<Self, Error> {
        let settings = (profile.model.as_ref()).ok_or(Error::NoModel(profile.name.clone()))?;
        Ok(Model {
            profile,
            routes: Routes::find(profile, settings, binary, libraries, ops)?,
            predictor: Predictor {
                llvm: Llvm::find(profile.arch)?,
                arch: profile.arch,
                settings,
                keep,
            },
        })
    }

    /// Predicts `ops` for each subject, calling `progress` with the number of traces after each.
    pub fn record(
        &self,
        routes: &[Route],
        ops: &[Op],
        progress: impl Fn(usize) + Sync,
    ) -> Result<Record, Error> {
        let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let work = crate::parallel::map(routes, |route| route.host.count(&route.runnable));
        let work: Vec<_> = work.into_iter().collect::<Result<_, _>>()?;
        let predictions = self.predict_all(routes, &work, ops, progress)?;
        let mut record = self.empty_record(created);
        record.warnings = doubts(routes);
        for (Route { runnable, .. }, Work { mut subject, .. }) in routes.iter().zip(work) {
            let has = |op: &Op| runnable.cases.iter().any(|case| case.op == *op);
            subject.absent = ops.iter().copied().filter(|op| !has(op)).collect();
            let series = cases(runnable, ops).map(|case| self.series(&subject, case, &predictions));
            match series.collect::<Result<Vec<_>, Op>>() {
                Ok(series) => record.series.extend(series),
                Err(op) => subject.failure = Some(Error::WrongAnswer(op).to_string()),
            }
            record.subjects.push(subject);
        }
        record.series.sort_by_key(|series| series.case);
        Ok(record)
    }

    fn predict_all<'o>(
        &self,
        routes: &'o [Route],
        work: &[Work],
        ops: &[Op],
        progress: impl Fn(usize) + Sync,
    ) -> Result<Predictions<'o>, Error> {
        let mut jobs = BTreeMap::new();
        for (route, work) in routes.iter().zip(work) {
            let traced = cases(&route.runnable, ops).flat_map(parts);
            let job = (route, work.typical_input);
            jobs.extend(traced.map(|case| ((route.runnable.spec.name(), case), job)));
        }
        let predict = |&(&key, &(route, input)): &(&(&'o str, Case), &(&Route, usize))| {
            let prediction = match self.predictor.predict(route, key.1, input) {
                Err(Error::WrongAnswer(op)) => Err(op),
                other => Ok(other?),
            };
            progress(jobs.len());
            Ok((key, prediction))
        };
        crate::parallel::map(&Vec::from_iter(&jobs), predict)
            .into_iter()
            .collect()
    }

    fn series(&self, subject: &Subject, case: Case, all: &Predictions) -> Result<Series, Op> {
        let (mut cycles, mut instructions) = (0.0, 0.0);
        for part in parts(case) {
            let prediction = all[&(subject.name.as_str(), part)]?;
            cycles += prediction.cycles * CALLS as f64;
            instructions += prediction.instructions;
        }
        let ghz = self
            .profile
            .ghz
            .expect("a profile with a model has a clock");
        let samples = Samples {
            calls: CALLS,
            ns: vec![(cycles / ghz).round().max(1.0) as u64],
            cycles: vec![cycles.round() as u64],
            counters: Counters {
                instructions: Some(instructions),
                ..Counters::default()
            },
            ..Samples::default()
        };
        Ok(Series {
            case,
            subject: subject.name.clone(),
            derived: false,
            samples: vec![samples],
        })
    }

    fn empty_record(&self, created: String) -> Record {
        let profile = self.profile;
        Record {
            created: Some(created),
            cycle_source: Some(CycleSource::Modelled),
            build: Some(self.routes.build.clone()),
            ..Record::new(
                Origin::Modelled {
                    tool: self.predictor.llvm.tool(),
                },
                Machine {
                    name: profile.name.clone(),
                    arch: Some(profile.arch.to_string()),
                    cpu: Some(profile.description.clone()).filter(|it| !it.is_empty()),
                    profile: Some(profile.name.clone()),
                    cycles_per_product: profile.cycles_per_product,
                    ..Machine::default()
                },
            )
        }
    }
}

fn doubts(routes: &[Route]) -> Vec<String> {
    let mut doubted: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for route in routes {
        if let Some(doubt) = route.doubt {
            doubted
                .entry(doubt)
                .or_default()
                .push(route.runnable.spec.name());
        }
    }
    let warnings = doubted
        .iter()
        .map(|(doubt, names)| format!("{} {}.", names.join(", "), doubt.meaning()));
    warnings.collect()
}

fn cases(runnable: &Runnable, ops: &[Op]) -> impl Iterator<Item = Case> {
    let cases = runnable.cases.iter().copied();
    cases.filter(|case| ops.contains(&case.op))
}

/// The cases that are traced for `case`: an exchange is the sum of its two calls.
fn parts(case: Case) -> Vec<Case> {
    match case.op.steps() {
        [] => vec![case],
        steps => steps.iter().map(|&op| Case { op, ..case }).collect(),
    }
}

#[cfg(test)]
mod tests;
