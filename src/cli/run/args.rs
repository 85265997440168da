//! The options of `run`, and the plan that they make.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use strum::IntoEnumIterator;

use crate::cli::batch::Batch;
use crate::cli::selection::{Functions, Selection, distinct, list};
use crate::cli::values::Threads;
use crate::cli::{names, values};
use crate::hardware::probes::CoreFacts;
use crate::machine::Topology;
use crate::measure::Plan;
use crate::ops::{Level, Op};
use crate::record::SubjectKind;

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const TIME_FOR_EACH_FURTHER_PASS: Duration = Duration::from_secs(5);
/// Every fresh process has to start these again, and warm them up.
const TIME_FOR_EACH_COMMAND: Duration = Duration::from_secs(5);
const TIME_FOR_EACH_JIT: Duration = Duration::from_secs(60);
const TIME_FOR_PRECISION: Duration = Duration::from_secs(60);

/// One level, or `None` for all. An alias, so that clap doesn't take it for an optional value.
type Levels = Option<Level>;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub selection: Selection,

    #[command(flatten)]
    functions: Functions,

    /// Operations, of any level (see `list`)
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = names::op)]
    op: Vec<Op>,

    /// Every operation of a level: top, bulk (with the single calls that it is held against), group,
    /// field or all [default: top]
    #[arg(long, value_parser = names::level)]
    level: Option<Levels>,

    #[command(flatten)]
    batch: Batch,

    /// The whole run's budget [default: 10s, or 60s with --precision; more for --cold, --threads,
    /// long messages and --exec]
    #[arg(long, allow_hyphen_values = true, value_parser = values::duration)]
    time: Option<Duration>,

    /// Stop once every interval is this narrow on each side, for example 0.5%
    #[arg(long, value_name = "PERCENT", value_parser = values::precision)]
    precision: Option<f64>,

    /// The message sizes to sign and verify, for example 0,32,1k,1m [default: 32]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::message_bytes)]
    message_bytes: Vec<u32>,

    /// Also measure total throughput with these thread counts, for example 1,2,max
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::threads)]
    threads: Vec<Threads>,

    /// Also measure with the caches evicted before each call
    #[arg(long)]
    cold: bool,

    /// Also time single calls, for latency percentiles (p50, p99)
    #[arg(long, alias = "percentiles")]
    latency: bool,

    /// What reports call this machine [default: its instance type and microarchitecture]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub machine: Option<String>,

    /// This CPU's profile, by name or as a TOML file [default: detected]
    #[arg(long, value_name = "NAME|FILE")]
    pub profile: Option<String>,

    /// Keep a fact in the record; `trend` shows commit=...
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::pair)]
    pub label: Vec<(String, String)>,

    /// Save only the record, here; `-` is stdout [default: a new folder under ./reports/]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Args {
    pub fn plan(&self, core: CoreFacts, warnings: &mut Vec<String>) -> anyhow::Result<Plan> {
        let ops = self.ops()?;
        let subjects = match self.functions.subjects(&self.selection)? {
            Some(subjects) => subjects,
            None => (self.selection).subjects(|spec| ops.iter().any(|&op| spec.has(op)))?,
        };
        if !subjects
            .iter()
            .any(|spec| ops.iter().any(|&op| spec.has(op)))
        {
            let subjects: Vec<_> = subjects.iter().map(|spec| spec.name()).collect();
            let advice = match ops[0].level() {
                Level::Top | Level::Bulk => "choose another with --op",
                _ => "only named backends have the lower levels; `list` shows which `auto` picks",
            };
            bail!(
                "nothing to measure: {} is absent from {}; {advice}",
                ops[0],
                subjects.join(" and ")
            );
        }
        let mut plan = Plan {
            subjects,
            batch: self.batch.of(&ops)?,
            ops,
            message_bytes: match self.message_bytes[..] {
                [] => vec![Plan::MESSAGE_BYTES],
                _ => distinct(self.message_bytes.iter().copied()),
            },
            threads: self.thread_counts(warnings),
            cold: self.cold,
            latency: self.latency,
            time: DEFAULT_TIME,
            precision: self.precision,
            core,
            least_quiet_percent: None,
        };
        let for_commands = plan.other_processes().map(|exec| match exec.facts.has_jit {
            true => TIME_FOR_EACH_JIT,
            false => TIME_FOR_EACH_COMMAND,
        });
        let for_commands: Duration = for_commands.sum();
        plan.time = match (self.time, self.precision) {
            (Some(time), _) => time,
            (None, Some(_)) => TIME_FOR_PRECISION + for_commands,
            (None, None) => {
                DEFAULT_TIME
                    + for_commands
                    + TIME_FOR_EACH_FURTHER_PASS * (plan.passes().len() as u32 - 1)
            }
        };
        ensure!(
            plan.ops.iter().any(|op| !op.is_part())
                || (self.threads.is_empty() && !self.cold && !self.latency),
            "--threads, --cold and --latency apply to top operations and bulk ones; add one with --op or --level all"
        );
        if !self.message_bytes.is_empty() && !plan.ops.iter().any(|op| op.takes_message()) {
            warnings
                .push("--message-bytes had no effect: no operation takes a message.".to_owned());
        }
        warnings.extend(unmeasured_picks(&plan));
        Ok(plan)
    }

    fn ops(&self) -> anyhow::Result<Vec<Op>> {
        if let Some(op) = self.functions.op() {
            return Ok(vec![op]);
        }
        let is_in = |level: Levels, op: &Op| level.is_none_or(|level| op.level() == level);
        if self.op.is_empty() {
            let level = self.level.unwrap_or(Some(Level::Top));
            let ops = Op::iter().filter(|op| is_in(level, op));
            let with_singles = ops.flat_map(|op| [Some(op), op.single()]).flatten();
            return Ok(Op::chosen(&Vec::from_iter(with_singles)));
        }
        if let Some(op) = self.op.iter().find(|op| !is_in(self.level.flatten(), op)) {
            bail!(
                "{op} is a {} operation; drop --level, or make it `all`",
                op.level()
            );
        }
        Ok(Op::chosen(&self.op))
    }

    fn thread_counts(&self, warnings: &mut Vec<String>) -> Vec<u32> {
        let max = Topology::max_threads();
        distinct(self.threads.iter().map(|threads| match *threads {
            Threads::Count(count) if count <= max => count,
            Threads::Count(count) => {
                warnings.push(format!(
                    "--threads {count} was lowered to {max}, the most that can run at once here."
                ));
                max
            }
            Threads::Max => max,
        }))
    }

    /// The options that decide what is measured, spelled one way and without paths.
    pub fn arguments(&self) -> Vec<String> {
        let switches = [("--cold", self.cold), ("--latency", self.latency)];
        let switches = switches.iter().filter(|it| it.1).map(|it| it.0.to_owned());
        [
            vec!["run".to_owned()],
            self.selection.arguments(),
            self.functions.arguments(),
            list("--op", &self.op),
            list("--level", self.level.as_ref().map(names::level_name)),
            list("--message-bytes", &self.message_bytes),
            self.batch.arguments(),
            list("--threads", &self.threads),
            switches.collect(),
            list("--machine", &self.machine),
            list("--time", self.time.map(values::time_text)),
            list("--precision", self.precision.map(values::percent_text)),
        ]
        .concat()
    }
}

/// `auto` has no lower levels of its own, so `explain` needs those of the backends that it picks.
fn unmeasured_picks(plan: &Plan) -> Option<String> {
    let auto = plan
        .subjects
        .iter()
        .find(|it| it.kind() == SubjectKind::Auto)?;
    let picks = auto.backend()?.picks();
    let mut missing = distinct([picks.base, picks.shared, picks.verify]);
    missing.retain(|&pick| plan.subjects.iter().all(|spec| spec.name() != pick));
    let has_lower_levels = plan.ops.iter().any(|op| op.is_part());
    (has_lower_levels && !missing.is_empty()).then(|| {
        let missing = missing.join(",");
        format!("auto has no lower levels of its own; to explain it, add {missing} to --backend.")
    })
}
