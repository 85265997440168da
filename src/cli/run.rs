//! The `run` command.

mod args;

use std::io::IsTerminal;
use std::path::Path;

use super::measuring::{self, Interrupts};
use super::{Outcome, inputs, report, selection};
use crate::record::Record;
use crate::{io, machine};
pub use args::Args;

pub(super) const REPORTS: &str = "reports";

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut warnings = Vec::new();
    let profile = measuring::profile(args.profile.as_deref(), &mut warnings)?;
    let mut machine = machine::describe(profile.as_ref());
    machine.name = args.machine.clone().unwrap_or(machine.name);
    let plan = args.plan(machine::core_facts(profile.as_ref()), &mut warnings)?;
    warnings.extend(selection::twins(&plan.subjects));
    match &args.output {
        Some(path) => {
            let profile = args.profile.iter().map(Into::into);
            inputs::spare(path, args.selection.files().chain(profile))?;
            io::check_writable(path)?;
        }
        None => io::check_folder(Path::new(REPORTS))?,
    }

    let interrupts = Interrupts::install()?;
    let timeout = args.selection.timeout;
    let mut record = measuring::measure(&plan, machine, timeout, &interrupts, |run| run.sample())?;
    record.labels = args.label.iter().cloned().collect();
    record.settings.arguments = args.arguments();
    record.warnings.splice(..0, warnings);

    conclude(&record, args.output.as_deref(), &interrupts)
}

/// Reports on a record and saves it.
pub(super) fn conclude(
    record: &Record,
    output: Option<&Path>,
    interrupts: &Interrupts,
) -> anyhow::Result<Outcome> {
    warn(record, output);
    let any_failed = measuring::name_failures(record);
    if record.series.is_empty() {
        io::note("Nothing was measured, so nothing is saved.");
    } else {
        interrupts.before_saving(output);
        deliver(record, output)?;
    }
    Ok(match (any_failed, record.partial) {
        (true, _) => Outcome::Failed,
        (false, true) => Outcome::Interrupted,
        (false, false) => Outcome::Fine,
    })
}

/// Puts on stderr what went wrong. The table says it too, for whoever reads only that.
fn warn(record: &Record, output: Option<&Path>) {
    let on_one_screen = std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
    let table_shows_here = on_one_screen || output.is_some_and(is_stdout);
    if record.series.is_empty() || !table_shows_here {
        record.warnings.iter().for_each(io::warn);
    }
}

/// Prints the table first, so that a failed write doesn't lose the figures, and saves whether or
/// not the printing worked.
pub(super) fn deliver(record: &Record, output: Option<&Path>) -> anyhow::Result<()> {
    let table = report::table(record);
    let mut printed = Ok(());
    if output.is_some_and(is_stdout) {
        table.lines().for_each(io::note);
    } else {
        printed = io::print(table);
    }
    match output {
        Some(path) => io::write(path, record.to_json().as_bytes())?,
        None => {
            let folder = report::save(record, Path::new(REPORTS))?;
            io::note(format!(
                "Saved the record and its report in {}",
                folder.display()
            ));
        }
    }
    Ok(printed?)
}

pub(super) fn is_stdout(path: &Path) -> bool {
    let names = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
    io::is_standard_stream(path) || names.iter().any(|name| path == Path::new(name))
}
