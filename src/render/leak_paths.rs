//! The comparison of the secret operations' paths.

use serde_json::{Value, json};

use super::View;
use super::chart::Chart;
use super::document::{Block, Document, Medium};
use super::functions::name_cell;
use super::number::{count, prose_list};
use super::table::{Cell, Table, Tone};
use crate::analysis::leak_paths::{PathLeaks, PathRow};
use crate::record::leaks::{CONTROL, Kind, PathVerdict, Place};

const METHOD: &str = "Every instruction that was executed, and every address that it used, was compared between edge and random secrets. That can't see an instruction whose own time depends on its operands, or a path that none of these secrets takes.";

impl View for PathLeaks {
    fn document(&self, medium: Medium) -> Document {
        let mut blocks = vec![Block::Table(table(self, medium).without_empty_columns())];
        blocks.extend(self.tested().filter_map(details));
        blocks.push(Block::Paragraph(METHOD.to_owned()));
        // A terminal leaves its last lines in sight, and a page its first.
        let at = if medium == Medium::Terminal {
            blocks.len()
        } else {
            0
        };
        blocks.insert(at, Block::Finding(finding(self)));
        let title = format!("Secret-dependent paths on {}", self.machine);
        Document { title, blocks }
    }

    fn data(&self) -> Value {
        let row = |row: &PathRow| {
            let (finding, place) = (row.finding.as_ref().ok(), row.place());
            let in_file = place.and_then(|it| it.in_file.as_ref());
            json!({
                "machine": self.machine,
                "op": row.op,
                "backend": row.subject,
                "control": row.subject == CONTROL,
                "flagged": finding.map(|_| row.differs()),
                "verdict": row.verdict().map(|verdict| match verdict {
                    PathVerdict::Same => "same",
                    PathVerdict::Differs(..) => "differs",
                    PathVerdict::Varies(_) => "varies",
                }),
                "secrets": finding.map(|it| it.secrets),
                "instructions": finding.map(|it| it.instructions),
                "addresses": finding.map(|it| it.addresses),
                "kind": place.map(|it| it.kind.to_string()),
                "function": place.map(|it| &it.function),
                "offset": place.map(|it| it.offset),
                "file": in_file.map(|it| &it.0),
                "file_address": in_file.map(|it| it.1),
                "callers": place.map(|it| &it.callers),
                "differing_secrets": secrets(row).map(|[a, b]| [&a.1, &b.1]),
                "failure": row.finding.as_ref().err(),
            })
        };
        json!({
            "rows": self.rows.iter().map(row).collect::<Value>(),
            "control_flagged": self.control_is_flagged(),
            "summary": finding(self),
        })
    }

    fn charts(&self) -> Vec<Chart> {
        Vec::new()
    }
}

fn secrets(row: &PathRow) -> Option<&[(String, String); 2]> {
    match row.verdict()? {
        PathVerdict::Differs(_, secrets) => Some(secrets),
        _ => None,
    }
}

fn located(place: &Place) -> String {
    format!("{}+{:#x}", place.function, place.offset)
}

fn finding(leaks: &PathLeaks) -> String {
    let named = |is_wanted: fn(&PathRow) -> bool| {
        let rows = leaks.tested().filter(|row| is_wanted(row));
        let names = prose_list(rows.map(|row| format!("{} in {}", row.subject, row.op)));
        Some(names).filter(|names| !names.is_empty())
    };
    if let Some(names) = named(PathRow::differs) {
        format!("The path depends on the secret for {names}.")
    } else if let Some(names) = named(|row| row.finding.is_err()) {
        format!("Not every subject could be followed: {names}.")
    } else if let Some(names) = named(PathRow::varies) {
        format!(
            "Undecided: the path varies even for one secret, as under blinding, for {names}. `leak` without --trace can still test the time."
        )
    } else if leaks.control_is_flagged() {
        "Every secret took the same instructions and the same addresses. The control was flagged."
            .to_owned()
    } else {
        "The control was not flagged, so this run says nothing.".to_owned()
    }
}

fn table(leaks: &PathLeaks, medium: Medium) -> Table {
    let mut table = Table::new([
        "operation",
        "subject",
        ">secrets",
        ">instructions",
        ">addresses",
        "verdict",
        "first at",
    ]);
    for row in &leaks.rows {
        let finding = row.finding.as_ref();
        let sizes = finding
            .ok()
            .map(|it| [it.secrets, it.instructions, it.addresses]);
        let size = |at: usize| {
            Cell::from(sizes.map(|it| Cell::number(it[at] as f64, count(it[at] as f64))))
        };
        let (verdict, tone) = match (finding.map(|it| &it.verdict), row.subject == CONTROL) {
            (Err(failure), _) => (failure.as_str(), Tone::Bad),
            (Ok(PathVerdict::Differs(..)), true) => ("flagged, as it should be", Tone::Good),
            (Ok(_), true) => ("MISSED", Tone::Doubtful),
            (Ok(PathVerdict::Same), _) => ("same", Tone::Good),
            (Ok(PathVerdict::Varies(_)), _) => ("varies by itself", Tone::Doubtful),
            (Ok(PathVerdict::Differs(place, _)), _) => match place.kind {
                Kind::Branch => ("SECRET BRANCH", Tone::Bad),
                Kind::Address => ("SECRET ADDRESS", Tone::Bad),
            },
        };
        table.row([
            row.op.to_string().into(),
            row.subject.as_str().into(),
            size(0),
            size(1),
            size(2),
            Cell::from(verdict).toned(Some(tone)),
            row.place()
                .map(|place| name_cell(&located(place), medium))
                .into(),
        ]);
    }
    table
}

fn details(row: &PathRow) -> Option<Block> {
    let place = row.place()?;
    let first = format!(
        "the {} at {}, after {} instructions",
        place.kind,
        located(place),
        count(place.step as f64)
    );
    let mut facts = vec![("First difference".to_owned(), first)];
    facts.extend(
        place
            .in_file
            .iter()
            .map(|(file, address)| ("In the file".to_owned(), format!("{file} at {address:#x}"))),
    );
    facts.extend(
        (!place.callers.is_empty())
            .then(|| ("Called from".to_owned(), place.callers.join(", from "))),
    );
    let pair = ["One secret", "The other"]
        .into_iter()
        .zip(secrets(row).into_iter().flatten());
    facts
        .extend(pair.map(|(which, (name, bytes))| (which.to_owned(), format!("{bytes} ({name})"))));
    Block::section(
        format!("{} of {}", row.op, row.subject),
        [Block::Facts(facts)],
    )
}
