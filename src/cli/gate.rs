//! The `gate` command.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::compare::{announce, parse_threshold, thresholds};
use super::measuring::{self, Interrupts};
use super::selection::{self, Selection, list};
use super::{Outcome, inputs, names, output, values};
use crate::analysis::Metric;
use crate::analysis::compare::Options;
use crate::analysis::gate::Thresholds;
use crate::gate::{self, NEW, OLD};
use crate::machine::counters::{Counter, Event};
use crate::machine::probes::CoreFacts;
use crate::measure::Plan;
use crate::ops::{Level, Op};
use crate::render::Format;
use crate::subjects::Spec;
use crate::{io, machine};

#[derive(Debug, clap::Args)]
#[command(mut_arg("format", output::formats_up_to(Format::Html)))]
#[command(
    after_help = "The exit code is 0 if every operation is surely within its threshold; 1 if one is \
    surely beyond it or is missing, or a library is wrong; and 3 if the time ran out first."
)]
pub struct Args {
    /// The shared library as it was
    #[arg(long, value_name = "PATH")]
    old: String,
    /// The shared library as it is to be
    #[arg(long, value_name = "PATH")]
    new: String,
    /// The slowdown that is allowed, or ed25519-verify=3% for one operation; may be repeated
    #[arg(long, value_name = "[OP=]PERCENT", value_delimiter = ',', default_value = "1%", value_parser = parse_threshold)]
    fail_above: Vec<(Option<Op>, f64)>,
    /// Top operations [default: all that the old library has]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = names::op)]
    op: Vec<Op>,
    /// The most time to sample for
    #[arg(long, default_value = "60s", allow_hyphen_values = true, value_parser = values::duration)]
    time: Duration,
    /// What to compare
    #[arg(long, value_enum, ignore_case = true, default_value_t = Metric::Time)]
    metric: Metric,
    /// Give up on a library that does not answer for this long
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = values::duration)]
    timeout: Duration,
    /// Keep a fact in the record
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::pair)]
    label: Vec<(String, String)>,
    /// The format of the verdict, which goes to stdout
    #[arg(long, short, ignore_case = true, value_name = "FORMAT", default_value_t = Format::Text)]
    format: Format,
    /// Save the record here; `compare` gives the same verdict on it
    #[arg(short, long, value_name = "RECORD")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let paths = [(OLD, &args.old), (NEW, &args.new)];
    let paths = paths.map(|(name, path)| (name.to_owned(), path.clone()));
    let libraries = Selection::of_libraries(paths.into(), args.timeout);
    let options = Options {
        metric: args.metric,
        thresholds: thresholds(&args.fail_above)?,
        force: false,
    };
    let plan = args.plan(libraries.subjects(|_| false)?, &options.thresholds)?;
    if args.metric == Metric::Instructions {
        let counter =
            Counter::open(Event::Instructions).map_err(|cause| anyhow::anyhow!("{cause}"));
        counter.context("this machine can't count instructions, so use `--metric time`")?;
    }
    if let Some(path) = &args.output {
        ensure!(
            !super::run::is_stdout(path),
            "the verdict goes to stdout; name a file for the record with -o"
        );
        inputs::spare(path, libraries.files())?;
        io::check_writable(path)?;
    }

    let interrupts = Interrupts::install()?;
    let machine = machine::describe(machine::profile().as_ref());
    let mut record = measuring::measure(&plan, machine, args.timeout, &interrupts, |run| {
        gate::sample(run, &plan, &options)
    })?;
    record.labels = args.label.iter().cloned().collect();
    record.settings.arguments = args.arguments();
    record
        .warnings
        .splice(..0, selection::twins(&plan.subjects));

    // The verdict comes first, so that a failed write doesn't lose it.
    let outcome = if measuring::name_failures(&record) {
        Ok(Outcome::Failed)
    } else if record.series.is_empty() {
        Ok(Outcome::Interrupted)
    } else {
        let verdict = gate::verdict(&record, &options).map_err(Into::into);
        verdict.and_then(|it| announce(&it, &output::Options::on_stdout(args.format)))
    };
    if let Some(path) = args.output.as_deref().filter(|_| !record.series.is_empty()) {
        interrupts.before_saving(Some(path));
        io::write(path, record.to_json().as_bytes())?;
    }
    Ok(match outcome? {
        Outcome::Undecided if record.partial => Outcome::Interrupted,
        outcome => outcome,
    })
}

impl Args {
    /// Only the operations that can decide anything are timed.
    fn plan(&self, subjects: Vec<Spec>, thresholds: &Thresholds) -> anyhow::Result<Plan> {
        for op in &self.op {
            ensure!(
                op.level() == Level::Top,
                "{op} is a {} operation, which libraries don't have",
                op.level()
            );
        }
        let asked = Op::top().filter(|op| self.op.is_empty() || self.op.contains(op));
        let gated: Vec<Op> = asked.filter(|&op| thresholds.of(op).is_some()).collect();
        ensure!(
            !gated.is_empty(),
            "no operation has a threshold; add one such as `--fail-above 1%`"
        );
        let is_in = |spec: &Spec| gated.iter().any(|&op| spec.has(op));
        if let Some(lacking) = subjects.iter().find(|spec| !is_in(spec)) {
            anyhow::bail!(
                "nothing to gate: the {} library has no {}; choose another with --op",
                lacking.name(),
                gated[0]
            );
        }
        Ok(Plan {
            subjects,
            ops: gated,
            message_bytes: vec![Plan::MESSAGE_BYTES],
            threads: Vec::new(),
            cold: false,
            latency: false,
            time: self.time,
            precision: None,
            core: CoreFacts::detect(None),
            least_quiet_percent: Some(gate::LEAST_QUIET_PERCENT),
        })
    }

    /// The options that decide what is measured, spelled one way and without paths.
    fn arguments(&self) -> Vec<String> {
        let threshold = |&(op, threshold): &(Option<Op>, f64)| {
            let op = op.map(|op| format!("{op}=")).unwrap_or_default();
            op + &values::percent_text(threshold)
        };
        [
            vec!["gate".to_owned()],
            list("--old", [selection::stand_in(OLD, &self.old)]),
            list("--new", [selection::stand_in(NEW, &self.new)]),
            list("--fail-above", self.fail_above.iter().map(threshold)),
            list("--op", &self.op),
            list("--time", [values::time_text(self.time)]),
            list(
                "--metric",
                (self.metric != Metric::Time).then_some(self.metric),
            ),
        ]
        .concat()
    }
}
