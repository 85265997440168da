//! The `doctor` command.

use std::time::{Duration, Instant};

use speed25519_kernels::TimingMode;
use strum::IntoEnumIterator;

use super::{Outcome, list};
use crate::hardware::counters::{Counter, Event};
use crate::hardware::probes::{ChainTest, CoreFacts, CoreState, Probes};
use crate::hardware::scheduler;
use crate::io;
use crate::machine::{self, Placer, Profile};
use crate::record::Machine;
use crate::stats::{self, Quiet};
use crate::subjects::Spec;

/// How long the load, and then the clock, is watched.
const WATCH: Duration = Duration::from_millis(200);

/// A thread that gets less than this share of its CPU is sharing it.
const FAIR_SHARE: f64 = 0.9;

/// A core that is quiet for less of the time than this gives a run too few laps.
const RARELY_PERCENT: usize = 5;

/// The error in estimated cycles, as a fraction, above which they should not be trusted.
const CLOCK_AIM: f64 = 0.03;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// This CPU's profile, by name or as a TOML file [default: detected]
    #[arg(long, value_name = "NAME|FILE")]
    profile: Option<String>,
}

/// Topics, and what was found out about each.
type Facts = Vec<(&'static str, String)>;

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut warnings = Vec::new();
    let profile = super::measuring::profile(args.profile.as_deref(), &mut warnings)?;
    warnings.iter().for_each(io::warn);
    let sections = [
        identity(machine::describe(profile.as_ref())),
        // This pins the thread, so it comes after the CPUs are counted.
        timing(profile.as_ref()),
        counters(),
    ];
    let text = |facts: Facts| {
        let line = |(topic, fact): (&str, String)| {
            format!("{:19}{}\n", format!("{topic}:"), io::printable(&fact))
        };
        facts.into_iter().map(line).collect::<String>()
    };
    io::print(sections.map(text).join("\n"))?;
    Ok(Outcome::Fine)
}

fn identity(machine: Machine) -> Facts {
    let cpu: Vec<_> = [machine.cpu, machine.cpu_id, machine.arch]
        .into_iter()
        .flatten()
        .collect();
    let backends: Vec<_> = Spec::builtin()
        .iter()
        .map(|spec| spec.name().to_owned())
        .collect();
    let auto = match list::picks(&Spec::Ours("auto".to_owned())) {
        picks if picks == "picks portable" => picks + ": there is no assembly for this platform",
        picks => picks,
    };
    let max_threads = machine.max_threads.unwrap_or(1);
    let cpus = match machine.cpus.zip(machine.cores) {
        Some((cpus, cores)) => {
            format!("{cpus} allowed, on {cores} cores; --threads max is {max_threads}")
        }
        None => format!("--threads max is {max_threads}"),
    };
    let emulation = match machine.emulator {
        Some(emulator) => format!("{emulator}: times here say nothing about hardware"),
        None => "none detected".to_owned(),
    };
    let mut facts = vec![
        ("machine", machine.name),
        ("cpu", cpu.join(", ")),
        ("profile", machine.profile.unwrap_or("none".to_owned())),
        ("cpus", cpus),
        ("emulation", emulation),
        ("backends", backends.join(", ")),
        ("auto", auto),
    ];
    facts.extend(constant_time(TimingMode::current()));
    if !speed25519_core::IS_OPTIMISED {
        facts.push((
            "build",
            "not optimised; rebuild with --release before measuring".to_owned(),
        ));
    }
    facts
}

/// What the kernels do about instructions whose time depends on their data, and what they can't.
fn constant_time(mode: TimingMode) -> Facts {
    let done = match mode {
        TimingMode::Dit => "calls with a secret set PSTATE.DIT",
        TimingMode::NoDit => "this core has no PSTATE.DIT to set, so Arm promises nothing of it",
        TimingMode::Mxcsr => {
            "calls with a secret set MXCSR to 0x1FBF, since vector multiplications on this core \
             may otherwise take a time that depends on their data"
        }
        TimingMode::MxcsrNotNeeded => "MXCSR is left alone, since this core reports MCDT_NO",
        _ => "the kernels know of no mode to set on this CPU",
    };
    let mut facts = vec![("constant time", done.to_owned())];
    if matches!(mode, TimingMode::Mxcsr | TimingMode::MxcsrNotNeeded) {
        let doitm = "from Ice Lake on, Intel's promise also needs DOITM, which only the operating \
                     system can read or set";
        facts.push(("  beyond us", doitm.to_owned()));
    }
    facts
}

fn timing(profile: Option<&Profile>) -> Facts {
    let mut placer = Placer::new();
    std::thread::sleep(WATCH);
    let pinning = match placer.place(1).pop().filter(|&cpu| scheduler::pin(cpu)) {
        Some(cpu) => format!("works; the idlest is CPU {cpu}"),
        None => "not possible here, so expect wider intervals".to_owned(),
    };
    let core = machine::core_facts(profile);
    let probes = Probes::new(core);
    let mut tests = Vec::new();
    let (began, cpu_began) = (Instant::now(), scheduler::cpu_time());
    while began.elapsed() < WATCH {
        tests.extend(probes.as_ref().map(|it| it.around(|| it.test_chain())));
    }
    let share = (scheduler::cpu_time() - cpu_began).div_duration_f64(began.elapsed());
    let load = match share < FAIR_SHARE {
        true => "contended, so fewer laps will count; stop other work, or use taskset",
        false => "good",
    };
    let mut facts = vec![
        ("pinning", pinning),
        (
            "share of that cpu",
            format!("{:.0}%: {load}", 100.0 * share.min(1.0)),
        ),
    ];
    match probes {
        Some(probes) => facts.extend(core_facts(core, probes.are_meaningful(), &tests)),
        None => facts.push(("core clock", "can't be estimated on this ISA".to_owned())),
    }
    facts
}

/// From tests of the clock, each with the state of the core around it.
fn core_facts(core: CoreFacts, is_real: bool, tests: &[(ChainTest, CoreState)]) -> Facts {
    let readings: Vec<u16> = tests
        .iter()
        .filter_map(|(_, state)| state.crowding)
        .collect();
    let has_smt = !readings.is_empty();
    let quiet = Quiet::new(core.probing(), readings);
    let mut counted: Vec<&ChainTest> = tests
        .iter()
        .filter(|it| it.1.is_quiet(quiet))
        .map(|it| &it.0)
        .collect();
    let share = 100 * counted.len() / tests.len().max(1);
    let alone = match (is_real, has_smt, quiet.knows_the_core) {
        (false, ..) => "can't be told under an emulator".to_owned(),
        (_, false, _) => "always: this core has one thread".to_owned(),
        (.., false) => format!(
            "{share}% of the time, judged by its best moments, as no profile gives its width"
        ),
        _ if share < RARELY_PERCENT => format!(
            "{share}% of the time: its other thread is busy, so a run now would be contended"
        ),
        _ => format!("{share}% of the time"),
    };
    if counted.is_empty() {
        counted = tests.iter().map(|(test, _)| test).collect();
    }
    let median = |of: fn(&ChainTest) -> f64| {
        stats::median(&mut counted.iter().map(|it| of(it)).collect::<Vec<_>>())
    };
    let mut facts = vec![("core to itself", alone)];
    if let Some((ghz, estimate)) = median(|it| it.ghz).zip(median(|it| it.estimate)) {
        facts.push((
            "core clock",
            format!("{ghz:.2} GHz, estimated from a chain of dependent instructions"),
        ));
        facts.push(("estimate's error", clock_error(counted[0], estimate)));
    }
    facts
}

fn clock_error(chain: &ChainTest, estimate: f64) -> String {
    let error = estimate / chain.latency - 1.0;
    let verdict = match error.abs() <= CLOCK_AIM {
        true => format!("within the aim of {:.0}%", 100.0 * CLOCK_AIM),
        false => "too far off, so go by times and not by estimated cycles".to_owned(),
    };
    let (percent, instruction, latency) = (100.0 * error, chain.instruction, chain.latency);
    format!("{percent:+.2}% (a {instruction} of latency {latency} reads {estimate:.3}): {verdict}")
}

fn counters() -> Facts {
    let mut facts = Facts::new();
    let (mut counted, mut missing) = (Vec::new(), Vec::<(_, Vec<_>)>::new());
    for event in Event::iter() {
        match Counter::open(event) {
            Ok(_) => counted.push(event),
            Err(cause) => match missing.iter_mut().find(|(other, _)| *other == cause) {
                Some((_, events)) => events.push(event),
                None => missing.push((cause, vec![event])),
            },
        }
    }
    let source = if counted.contains(&Event::Cycles) {
        "pmu"
    } else {
        "estimated"
    };
    facts.push(("cycle source", source.to_owned()));
    let listed = |events: &[Event]| {
        events
            .iter()
            .map(Event::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    if !counted.is_empty() {
        facts.push(("counters", listed(&counted)));
    }
    let instructions = Counter::open(Event::Instructions).ok();
    if let Some((counted, expected)) = instructions.and_then(|mut it| it.count_known_loop()) {
        facts.push((
            "instruction count",
            format!("{counted} counted, {expected} expected"),
        ));
    }
    for (cause, events) in missing {
        facts.push(("missing counters", listed(&events)));
        facts.push(("  cause", cause.to_string()));
        facts.push(("  remedy", cause.remedy().to_owned()));
    }
    facts
}
