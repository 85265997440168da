//! The `check` command.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Outcome;
use super::selection::{self, Selection};
use crate::answers::Vector;
use crate::check::{self, Findings, Suite, rules};
use crate::io;
use crate::render::Table;
use crate::worker::Supervisor;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// Also test the X25519 or Ed25519 cases of a JSON file: Wycheproof's, or an array of cases.
    /// Peers are then tested only if named
    #[arg(long, value_name = "FILE", num_args = 1..)]
    vectors: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let subjects = args
        .selection
        .subjects(|spec| args.vectors.is_empty() || spec.backend().is_some())?;
    let mut notes = Vec::new();
    let files = args.vectors.iter().map(|path| read(path, &mut notes));
    let files: Vec<_> = files.collect::<anyhow::Result<_>>()?;
    let is_had = |op| subjects.iter().any(|spec| spec.has(op));
    let vectors = check::thorough(is_had, files.concat());
    let suite = Suite {
        vectors,
        is_thorough: true,
    };

    let supervisor = Supervisor::new(args.selection.timeout, Default::default());
    let mut table = Table::new([
        "subject",
        ">passed",
        ">failed",
        ">left out",
        "verdict",
        "absent",
    ]);
    let mut failures = String::new();
    let mut all_findings = Vec::new();
    for spec in &subjects {
        let Some(findings) = check::check(spec, &suite, &supervisor)? else {
            return Ok(Outcome::Interrupted);
        };
        let verdict = match (findings.failures.is_empty(), findings.is_randomised) {
            (true, false) => "ok",
            (true, true) => "ok, randomised",
            (false, _) => "FAILED",
        };
        if findings.is_randomised {
            notes.push(format!(
                "{}: its signatures are randomised, so they were judged by verifying them",
                spec.name()
            ));
        }
        let absent: Vec<_> = spec.lacks().map(|op| op.to_string()).collect();
        table.row([
            spec.name().to_owned(),
            findings.passed.to_string(),
            findings.failed.to_string(),
            findings.left_out.to_string(),
            verdict.to_owned(),
            if absent.is_empty() {
                "-".to_owned()
            } else {
                absent.join(", ")
            },
        ]);
        for failure in &findings.failures {
            failures += &(io::printable(&format!("{}: {failure}", spec.name())) + "\n");
        }
        all_findings.push((spec.name(), findings));
    }
    selection::announce(&subjects);
    selection::twins(&subjects).iter().for_each(io::warn);
    notes.iter().for_each(io::note);
    io::print(table.to_text())?;
    io::print(rules_table(
        "Ed25519 verification",
        rules::verification,
        &all_findings,
    ))?;
    io::print(rules_table("X25519", rules::agreement, &all_findings))?;
    io::print(open_cases(&all_findings))?;
    if failures.is_empty() {
        return Ok(Outcome::Fine);
    }
    io::print(format!("\n{failures}"))?;
    Ok(Outcome::Failed)
}

/// Nothing if no subject has the operation.
fn rules_table(
    title: &str,
    rule_of: fn(&Findings) -> Option<rules::Rule>,
    all_findings: &[(&str, Findings)],
) -> String {
    let mut table = None;
    for (subject, findings) in all_findings {
        if let Some(rule) = rule_of(findings) {
            let (headings, answers): (Vec<_>, Vec<_>) = rule.into_iter().unzip();
            let table =
                table.get_or_insert_with(|| Table::new([&["subject"], &*headings].concat()));
            table.row([*subject].into_iter().chain(answers));
        }
    }
    table.map_or(String::new(), |it| {
        format!("\n{title}, as found:\n{}", it.to_text())
    })
}

/// What each subject accepts of the cases for which a file has no verdict.
fn open_cases(all_findings: &[(&str, Findings)]) -> String {
    let mut table = Table::new(["subject", "file", "accepted"]);
    let mut is_empty = true;
    for (subject, findings) in all_findings {
        for (file, accepted) in rules::open_cases(findings) {
            table.row([subject, file, accepted.as_str()]);
            is_empty = false;
        }
    }
    match is_empty {
        true => String::new(),
        false => format!("\nCases without a verdict:\n{}", table.to_text()),
    }
}

fn read(path: &Path, notes: &mut Vec<String>) -> anyhow::Result<Vec<Vector>> {
    let name = io::input_name(path);
    let found = check::file::parse(&name, &io::read_text(path)?)
        .with_context(|| format!("cannot take test vectors from {name}"))?;
    notes.push(format!("{name}: {found}"));
    Ok(found.vectors)
}
