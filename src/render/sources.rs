//! Where a chart's figures come from, so that it can stand alone in an article.

use std::collections::BTreeMap;

use super::names;
use super::number::prose_list;
use crate::analysis::{MachineResults, Row, distinct};
use crate::record::{Origin, Record, Subject, SubjectKind};

/// What a subject calls itself, or else what the record knows of its release.
pub fn version(machine: &MachineResults, name: &str) -> Option<String> {
    let has_it = |record: &&Record| record.subjects.iter().any(|it| it.name == name);
    version_of(
        machine.subject(name)?,
        machine.records.iter().rfind(has_it)?,
    )
}

fn version_of(subject: &Subject, record: &Record) -> Option<String> {
    match subject.kind {
        SubjectKind::Peer => subject.description.clone(),
        SubjectKind::Auto | SubjectKind::Backend => {
            Some(format!("speed25519 {}", record.build.as_ref()?.version))
        }
        _ => subject.version.clone(),
    }
}

/// The machine of a record, how its figures were got, and on which day.
pub fn setting(record: &Record) -> String {
    let how = match &record.origin {
        Origin::Measured => "measured".to_owned(),
        Origin::Modelled { .. } => "modelled".to_owned(),
        Origin::Imported { tool } => format!("imported from {tool}"),
    };
    let day = record.created.as_ref().and_then(|time| time.get(..10));
    let day = day.map(|day| format!(" on {day}")).unwrap_or_default();
    format!("{}: {how}{day}.", names::machine(&record.machine))
}

/// Each machine's setting.
pub fn settings<'a>(machines: impl IntoIterator<Item = &'a MachineResults>) -> Vec<String> {
    distinct(machines.into_iter().map(|it| setting(it.newest())))
}

/// The settings, and then the versions of the subjects that are shown.
pub fn notes<'a>(shown: impl IntoIterator<Item = (&'a MachineResults, &'a str)>) -> Vec<String> {
    let shown: Vec<_> = shown.into_iter().collect();
    let mut places: BTreeMap<(&str, String), Vec<&str>> = BTreeMap::new();
    for &(machine, subject) in &shown {
        if let Some(version) = version(machine, subject) {
            let machines = places.entry((subject, version)).or_default();
            machines.push(&machine.name);
        }
    }
    let mut subjects: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for ((subject, version), machines) in &places {
        let varies = places.keys().filter(|it| it.0 == *subject).count() > 1;
        let version = match varies {
            true => format!("{version} on {}", prose_list(distinct(machines))),
            false => version.clone(),
        };
        subjects.entry(version).or_default().push(subject);
    }
    let describe = |(version, subjects)| format!("{}: {version}.", prose_list(subjects));
    let versions = Vec::from_iter(subjects.into_iter().map(describe)).join(" ");
    let mut notes = settings(shown.iter().map(|it| it.0));
    notes.extend(Some(versions).filter(|it| !it.is_empty()));
    notes
}

/// The same for some rows of one machine.
pub fn of_rows<'a>(
    machine: &'a MachineResults,
    rows: impl IntoIterator<Item = &'a Row>,
) -> Vec<String> {
    notes(rows.into_iter().map(|row| (machine, row.subject.as_str())))
}

/// The same for the two sides of a comparison, each a record and a subject's name.
pub fn of_sides(sides: [(&Record, &str); 2]) -> Vec<String> {
    let version = |(record, name): (&Record, &str)| {
        let subject = record.subjects.iter().find(|it| it.name == name)?;
        Some(format!("{name}: {}.", version_of(subject, record)?))
    };
    let mut notes = distinct(sides.map(|(record, _)| setting(record)));
    let versions = distinct(sides.into_iter().filter_map(version)).join(" ");
    notes.extend(Some(versions).filter(|it| !it.is_empty()));
    notes
}
