//! Makes a record of what was read.

use std::collections::BTreeMap;

use super::{Output, Row};
use crate::ops::Op;
use crate::record::{Case, Machine, Origin, Record, Samples, Series, Subject};

/// The most warnings that one output adds to a record.
const MOST_WARNINGS: usize = 20;

/// A record of outputs, each with its subject's name. Outputs of one subject pool as repeats.
pub fn record(machine: Option<&str>, outputs: Vec<(String, Output)>) -> Record {
    let mut tools: Vec<_> = outputs.iter().map(|(_, output)| output.tool).collect();
    tools.sort_unstable();
    tools.dedup();
    let mut subjects: Vec<Subject> = Vec::new();
    for (name, output) in &outputs {
        if subjects.iter().all(|subject| subject.name != *name) {
            subjects.push(Subject {
                name: name.clone(),
                description: output.version.clone(),
                ..Subject::default()
            });
        }
    }
    let series_of = |subject: &Subject| {
        let its_own = outputs.iter().filter(|(name, _)| *name == subject.name);
        series(&subject.name, its_own.flat_map(|(_, output)| &output.rows))
    };
    let tool = tools.join(" and ");
    let machine = Machine {
        name: machine.unwrap_or("imported").to_owned(),
        ..Machine::default()
    };
    Record {
        created: outputs.iter().filter_map(|it| it.1.created.clone()).min(),
        series: subjects.iter().flat_map(series_of).collect(),
        subjects,
        warnings: outputs.iter().flat_map(warnings).collect(),
        ..Record::new(Origin::Imported { tool }, machine)
    }
}

fn warnings((subject, output): &(String, Output)) -> Vec<String> {
    let (shown, rest) = output
        .warnings
        .split_at(MOST_WARNINGS.min(output.warnings.len()));
    let more = (!rest.is_empty()).then(|| format!("{} more rows were left out", rest.len()));
    let sentences = shown.iter().chain(&more);
    sentences.map(|it| format!("{subject}: {it}")).collect()
}

fn series<'a>(subject: &str, rows: impl Iterator<Item = &'a Row>) -> Vec<Series> {
    let mut by_case: BTreeMap<Case, Vec<Row>> = BTreeMap::new();
    for row in rows {
        by_case.entry(row.case).or_default().push(*row);
    }
    let exchanges = exchanges(&by_case);
    let derived = (exchanges.first().map(|row| row.case)).filter(|it| !by_case.contains_key(it));
    by_case.extend(derived.map(|case| (case, exchanges)));

    let samples = |row: Row| Samples {
        calls: row.calls,
        ns: vec![row.ns],
        ..Samples::default()
    };
    let series = by_case.into_iter().map(|(case, rows)| Series {
        case,
        subject: subject.to_owned(),
        derived: derived == Some(case),
        samples: rows.into_iter().map(samples).collect(),
    });
    series.collect()
}

/// The sum of each base-point row and the variable-point row of the same repeat.
fn exchanges(by_case: &BTreeMap<Case, Vec<Row>>) -> Vec<Row> {
    const CALLS: f64 = 1e6;
    let rows = |op| {
        let mut cases = by_case.iter();
        let found = cases.find(|(case, _)| case.op == op && case.threads.is_none());
        found.into_iter().flat_map(|(_, rows)| rows)
    };
    let sum = |(base, shared): (&Row, &Row)| {
        let ns = base.ns_per_call() + shared.ns_per_call();
        Row::new(Op::X25519Exchange, CALLS, CALLS * ns)
    };
    let pairs = rows(Op::X25519Base).zip(rows(Op::X25519Shared));
    pairs.filter_map(sum).collect()
}
