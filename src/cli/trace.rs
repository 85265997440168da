//! The `trace` command.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::ensure;

use super::batch::Batch;
use super::measuring::{self, Interrupts};
use super::selection::{self, Selection, list};
use super::{Outcome, inputs, names, run, values};
use crate::measure::Plan;
use crate::measure::TraceRequest;
use crate::ops::Op;
use crate::trace;
use crate::{io, machine};

#[derive(Debug, clap::Args)]
#[command(after_help = "Without --backend or --lib, it traces `auto`.")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// Top or bulk operations [default: the top ones]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = names::op)]
    op: Vec<Op>,

    #[command(flatten)]
    batch: Batch,

    /// The time to sample for: half for whole calls, as `run` does, and half by function. Counting
    /// takes a few seconds more
    #[arg(long, default_value = "4s", allow_hyphen_values = true, value_parser = values::duration)]
    time: Duration,

    /// What reports call this machine [default: its instance type and microarchitecture]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    machine: Option<String>,

    /// Keep a fact in the record; `trend` shows commit=...
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::pair)]
    label: Vec<(String, String)>,

    /// Save only the record, here; `-` is stdout [default: a new folder under ./reports/]
    #[arg(short, long, value_name = "RECORD")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let plan = args.plan()?;
    trace::check_allowed()?;
    let output = args.output.as_deref();
    match output {
        Some(path) => {
            inputs::spare(path, args.selection.files())?;
            io::check_writable(path)?;
        }
        None => io::check_folder(Path::new(run::REPORTS))?,
    }
    let mut machine = machine::describe(machine::profile().as_ref());
    machine.name = args.machine.clone().unwrap_or(machine.name);

    let (interrupts, timeout) = (Interrupts::install()?, args.selection.timeout);
    let mut record = measuring::measure(&plan, machine, timeout, &interrupts, |run| run.sample())?;
    let cases = plan.ordinary_cases();
    let time = plan.time / cases.len() as u32;
    let requests: Vec<_> = cases
        .into_iter()
        .map(|case| TraceRequest { case, time })
        .collect();
    let is_whole = measuring::trace(&mut record, &plan.subjects, &requests, timeout, &interrupts)?;
    record.partial |= interrupts.defer().load(Ordering::SeqCst);
    record.labels = args.label.iter().cloned().collect();
    record.settings.arguments = args.arguments();
    record
        .warnings
        .splice(..0, selection::twins(&plan.subjects));

    let outcome = run::conclude(&record, output, &interrupts)?;
    ensure!(
        is_whole || outcome != Outcome::Fine,
        "not everything could be traced; the warnings say why"
    );
    Ok(outcome)
}

impl Args {
    fn plan(&self) -> anyhow::Result<Plan> {
        self.selection.refuse_exec("trace")?;
        if let Some(op) = self.op.iter().find(|op| op.is_part()) {
            anyhow::bail!(
                "{op} is not a top operation or a bulk one; `run --op {op}` times it, and `model` counts it"
            );
        }
        let ops = Op::chosen(&self.op);
        let batch = self.batch.of(&ops)?;
        let subjects = self.selection.subjects(|spec| spec.name() == "auto")?;
        ensure!(
            subjects
                .iter()
                .any(|spec| ops.iter().any(|&op| spec.has(op))),
            "nothing to trace: no subject has {}; choose another with --op",
            ops[0]
        );
        Ok(Plan {
            batch,
            ..Plan::ordinary(subjects, ops, self.time / 2, machine::core_facts(None))
        })
    }

    fn arguments(&self) -> Vec<String> {
        [
            vec!["trace".to_owned()],
            self.selection.arguments(),
            list("--op", &self.op),
            self.batch.arguments(),
            list("--time", [values::time_text(self.time)]),
        ]
        .concat()
    }
}
