//! The `model` command.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use indicatif::ProgressBar;

use super::{Outcome, inputs, names, report, run, selection};
use crate::io;
use crate::model::{Description, Model, Runnable};
use crate::ops::Op;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The CPU: a profile's name, or a file with your own
    #[arg(long, value_name = "NAME")]
    profile: String,
    /// A speed25519 built for that CPU's ISA [default: this one]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The subjects [default: all that the CPU can run]
    #[arg(long = "backend", value_name = "A,B", value_delimiter = ',')]
    backends: Vec<String>,
    /// The operations, of any level [default: the top ones]
    #[arg(long = "op", value_name = "A,B", value_delimiter = ',', value_parser = names::op)]
    ops: Vec<Op>,
    /// Save what llvm-mca reads in this folder, to study with its other views
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Where to save the record; `-` is stdout [default: only print the table]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let profile = names::profile(&args.profile)?;
    if let Some(output) = &args.output {
        inputs::spare(
            output,
            args.binary.iter().chain([&PathBuf::from(&args.profile)]),
        )?;
        io::check_writable(output)?;
    }
    let binary = match &args.binary {
        Some(binary) => binary.clone(),
        None => std::env::current_exe().context("cannot find this program; give --binary")?,
    };
    let model = Model::new(&profile, &binary, args.keep.as_deref())?;
    let runnables = choose(&model.guest, &args.backends, &profile.name)?;
    let mut ops = args.ops.clone();
    if ops.is_empty() {
        ops.extend(Op::top());
    }
    ops.sort();
    ops.dedup();
    if !(runnables.iter().flat_map(|runnable| &runnable.cases)).any(|case| ops.contains(&case.op)) {
        bail!("these subjects have only the top operations; name a backend, such as portable");
    }
    if let Some(folder) = &args.keep {
        let made = std::fs::create_dir_all(folder);
        made.with_context(|| format!("cannot make {}", io::input_name(folder)))?;
    }

    let bar = ProgressBar::no_length();
    let record = model.record(&runnables, &ops, |traces| {
        bar.set_length(traces as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    let mut record = record?;
    record.settings.arguments = arguments(&args);
    match &args.output {
        Some(path) => run::deliver(&record, Some(path))?,
        None => io::print(report::table(&record))?,
    }
    let is_wrong = record.subjects.iter().any(|it| it.failure.is_some());
    Ok(if is_wrong {
        Outcome::Failed
    } else {
        Outcome::Fine
    })
}

/// The arguments that repeat this prediction, with paths cut to file names.
fn arguments(args: &Args) -> Vec<String> {
    let file_name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
    let options = [
        selection::list("--profile", file_name(args.profile.as_ref())),
        selection::list("--binary", args.binary.as_deref().and_then(file_name)),
        selection::list("--backend", &args.backends),
        selection::list("--op", &args.ops),
    ];
    [vec!["model".to_owned()], options.concat()].concat()
}

fn choose(guest: &Description, typed: &[String], profile: &str) -> anyhow::Result<Vec<Runnable>> {
    if typed.is_empty() || typed.iter().any(|name| names::same(name, "all")) {
        return Ok(guest.subjects.clone());
    }
    let runnable = guest.subjects.iter().map(|it| (it.spec.name(), Ok(it)));
    let refused = (guest.refusals.iter()).map(|(name, why)| (name.as_str(), Err(why)));
    let known: Vec<_> = runnable.chain(refused).collect();
    let mut chosen = Vec::new();
    for name in typed {
        match names::find("backend", name, &known, |it| it.0.to_owned())?.1 {
            Ok(runnable) => chosen.push(runnable.clone()),
            Err(why) => bail!("on {profile}, {why}"),
        }
    }
    Ok(selection::distinct(chosen))
}
