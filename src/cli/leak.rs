//! The `leak` command.

mod paths;

use std::time::{Duration, Instant};

use anyhow::{bail, ensure};

use super::batch::Batch;
use super::selection::{self, Selection};
use super::{Outcome, inputs, names, output, values};
use crate::analysis::leak::{LeakRow, Leaks};
use crate::leak::{Experiment, Target, secret_ops, taint};
use crate::machine::{self, Placer};
use crate::ops::Op;
use crate::record::{Origin, Record};
use crate::render::Format;
use crate::subjects::Spec;
use crate::worker::{Ending, Supervisor};

#[derive(Debug, clap::Args)]
#[command(mut_arg("format", output::formats_up_to(Format::Png)))]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// Operations that take a secret [default: the four top ones]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = names::op)]
    op: Vec<Op>,

    #[command(flatten)]
    batch: Batch,

    /// Time nothing, but compare the instructions and addresses of calls on different secrets. Exit 1
    /// if they differ, and 3 if they vary even for one secret
    #[arg(long)]
    trace: bool,

    /// The whole run's budget. Four times as long sees a leak of half the size; with --trace, it
    /// tries more random secrets
    #[arg(long, default_value = "20s", value_parser = values::duration)]
    time: Duration,

    /// Time nothing, but make the calls that scripts/check-taint watches
    #[arg(long, hide = true)]
    taint: Option<Tainted>,

    #[command(flatten)]
    output: output::Options,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Tainted {
    Subjects,
    Control,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.selection.refuse_exec("leak")?;
    let subjects = args.selection.subjects(|spec| spec.backend().is_some())?;
    let mut targets = targets(&subjects, &args.op, args.batch.of(&args.op)?)?;
    if let Some(tainted) = args.taint {
        targets.retain(|target| target.is_control == (tainted == Tainted::Control));
        taint::exercise(&targets)?;
        return Ok(Outcome::Fine);
    }
    inputs::spare(args.output.path(), args.selection.files())?;
    if args.trace {
        return paths::run(targets, &subjects, &args);
    }
    args.output.check()?;
    let Some(rows) = test(targets, &args)? else {
        return Ok(Outcome::Interrupted);
    };
    selection::announce(&subjects);
    let machine = machine::describe(machine::profile().as_ref());
    let setting = Record {
        build: Some(machine::build()),
        ..Record::new(Origin::Measured, machine)
    };
    let leaks = Leaks::new(&setting, rows);
    args.output.write(&leaks)?;
    // A leak is a finding to be weighed, and no reason to fail: this is not a gate.
    let all_ran = leaks.rows.iter().all(|row| row.leakage.is_ok());
    Ok(if all_ran {
        Outcome::Fine
    } else {
        Outcome::Failed
    })
}

/// By operation, with the control among those of the first.
fn targets(subjects: &[Spec], asked: &[Op], batch: u32) -> anyhow::Result<Vec<Target>> {
    if let Some(op) = asked.iter().find(|op| !op.takes_secret()) {
        let choices = Vec::from_iter(secret_ops().map(|op| op.to_string())).join(", ");
        bail!("{op} is not an operation that takes a secret; choose from {choices}");
    }
    let asked = Op::chosen(asked);
    let is_asked = |op: &Op| asked.iter().any(|asked| asked.includes(*op));
    let mut targets = Vec::new();
    for op in secret_ops().filter(is_asked) {
        let subjects = subjects.iter().filter(|spec| spec.has(op)).cloned();
        targets.extend(subjects.map(|subject| Target {
            subject,
            op,
            items: if op.is_batch() { batch as usize } else { 1 },
            is_control: false,
        }));
    }
    ensure!(
        !targets.is_empty(),
        "nothing to test: no subject has such an operation"
    );
    targets.push(targets[0].control());
    targets.sort_by_key(|target| target.op);
    Ok(targets)
}

fn test(targets: Vec<Target>, args: &Args) -> anyhow::Result<Option<Vec<LeakRow>>> {
    let supervisor = Supervisor::new(args.selection.timeout, Default::default());
    let time = args.time / targets.len() as u32;
    let bar = super::measuring::progress_bar(targets.len() as u64, "testing")?;
    let mut placer = Placer::new();
    let core = machine::core_facts(None);
    let mut rows = Vec::new();
    for target in targets {
        let (began, cpus) = (Instant::now(), placer.place(1));
        let subject = target.name().to_owned();
        let experiment = Experiment {
            target,
            time,
            cpu: cpus.first().copied(),
            core,
        };
        let mut leakage = Err(String::new());
        match supervisor.run(&experiment, |found| leakage = Ok(found))? {
            Ending::Finished => {}
            Ending::Interrupted => return Ok(None),
            Ending::Failed(failure) => leakage = Err(failure.to_string()),
        }
        rows.push(LeakRow {
            op: experiment.target.op,
            subject,
            leakage,
        });
        placer.used(&cpus, began.elapsed());
        bar.inc(1);
    }
    Ok(Some(rows))
}
