//! What the commands that measure share: the profile, interrupts, progress and complaints.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::{names, selection};
use crate::measure::{Plan, Run};
use crate::record::{Machine, Record};
use crate::subjects::Spec;
use crate::worker::{self, Supervisor, WorkerError};
use crate::{io, machine, measure};

/// Ctrl-C, SIGTERM, and the SIGHUP of a dropped connection. They kill as usual until there is
/// something to save.
pub struct Interrupts {
    seen: Arc<AtomicBool>,
    kills: Arc<AtomicBool>,
}

impl Interrupts {
    pub fn install() -> std::io::Result<Interrupts> {
        let (seen, kills) = (Arc::default(), Arc::new(AtomicBool::new(true)));
        // Under `nohup` the run is meant to go on.
        let hang_up = (!worker::is_ignored(SIGHUP)).then_some(SIGHUP);
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&kills))?;
            signal_hook::flag::register(signal, Arc::clone(&seen))?;
        }
        Ok(Interrupts { seen, kills })
    }

    /// From now on they are only noted, for work that must clean up after itself.
    pub fn defer(&self) -> &AtomicBool {
        self.kills.store(false, Ordering::SeqCst);
        &self.seen
    }

    /// One whose workers these stop.
    pub fn supervisor(&self, timeout: Duration) -> Supervisor {
        Supervisor::new(timeout, Arc::clone(&self.seen))
    }

    /// Call this before saving to `path`. A pipe with no reader blocks, and Ctrl-C must get out of that.
    pub fn before_saving(&self, path: Option<&std::path::Path>) {
        let may_block = path.is_some_and(|path| path.exists() && !path.is_file());
        self.kills.store(may_block, Ordering::SeqCst);
    }
}

/// Checks the plan's subjects, and has `sample` time them.
pub fn measure(
    plan: &Plan,
    machine: Machine,
    timeout: Duration,
    interrupts: &Interrupts,
    sample: impl FnOnce(Run) -> Result<Record, WorkerError>,
) -> anyhow::Result<Record> {
    let supervisor = interrupts.supervisor(timeout);
    let bar = progress_bar(plan.time.as_millis() as u64, "checking")?;
    let progress = |spent: Duration| bar.set_position(spent.as_millis() as u64);
    let run = Run::prepare(plan, machine, &supervisor, &progress)?;
    bar.suspend(|| {
        selection::announce(&plan.subjects);
        for subject in run.subjects().iter().filter(|it| it.randomised) {
            let name = &subject.name;
            io::note(format!(
                "{name}: its signatures are randomised, so they are judged by verifying them"
            ));
        }
    });
    bar.set_message("measuring");
    interrupts.defer();
    Ok(sample(run)?)
}

/// Adds traces to a record of `subjects`, and says whether all could be traced. An interrupt ends
/// it early.
pub fn trace(
    record: &mut Record,
    subjects: &[Spec],
    requests: &[measure::TraceRequest],
    timeout: Duration,
    interrupts: &Interrupts,
) -> anyhow::Result<bool> {
    let supervisor = interrupts.supervisor(timeout);
    let bar = progress_bar(requests.len() as u64, "tracing")?;
    Ok(measure::add_traces(
        record,
        subjects,
        requests,
        &supervisor,
        || bar.inc(1),
    )?)
}

/// Names the subjects that crashed, hung or were wrong, and says whether there were any.
pub fn name_failures(record: &Record) -> bool {
    let failed = record
        .subjects
        .iter()
        .filter_map(|it| Some((&it.name, it.failure.as_ref()?)));
    let lines: Vec<_> = failed
        .map(|(name, why)| format!("error: {name} was not timed: {why}"))
        .collect();
    lines.iter().for_each(io::note);
    !lines.is_empty()
}

/// The profile that the user chose for this machine, or else its own.
pub fn profile(
    chosen: Option<&str>,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Option<machine::Profile>> {
    let own = machine::profile();
    let Some(chosen) = chosen.map(names::profile).transpose()? else {
        return Ok(own);
    };
    let name = &chosen.name;
    ensure!(
        Some(chosen.arch) == own.as_ref().map(|own| own.arch),
        "profile `{name}` is for {}; `model` predicts for a CPU that isn't at hand",
        chosen.arch
    );
    if let Some(own) = own.filter(|own| !own.is_generic() && own.name != *name) {
        warnings.push(format!(
            "The profile {name} was chosen, but this CPU is a {}.",
            own.name
        ));
    }
    Ok(Some(chosen))
}

/// On stderr, if that is a terminal, until it is dropped.
pub fn progress_bar(length: u64, doing: &'static str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg:9} [{wide_bar}] {percent:>3}%")?;
    let bar = ProgressBar::new(length).with_style(style.progress_chars("=> "));
    bar.set_message(doing);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
