//! The timing test of the secret operations.

use serde_json::{Value, json};

use super::View;
use super::chart::palette::{INK, Palette};
use super::chart::{Chart, Key, Line, Lines, Panel, Point, Scale};
use super::document::{Block, Document, Medium};
use super::fields::mark_names;
use super::number::{amount, amount_cell, duration, marked, meanings, prose_list};
use super::table::{Cell, Table, Tone};
use crate::analysis::leak::{LeakRow, Leaks};
use crate::record::leaks::CONTROL;
use crate::stats::leakage::THRESHOLD;

/// Where the chart's logarithmic axis ends.
const LEAST_T: f64 = 0.1;

impl View for Leaks {
    fn document(&self, medium: Medium) -> Document {
        let mut blocks = vec![Block::Finding(finding(self)), Block::Table(table(self))];
        blocks.extend(Block::warnings(meanings(&self.marks)));
        blocks.push(Block::Paragraph(format!(
            "t is Welch's, between calls with a fixed secret and with random ones, at the crop \
             where it is largest; beyond ±{THRESHOLD} is flagged. \"Could see\" is the least \
             difference that this run would flag 19 times in 20; a longer --time lowers it. \
             Finding no leak does not prove that there is none."
        )));
        if medium == Medium::Page {
            blocks.extend(self.charts().into_iter().map(Block::Chart));
        }
        let title = format!("Timing leaks on {}", marked(&self.machine, &self.marks));
        Document { title, blocks }
    }

    fn data(&self) -> Value {
        let row = |row: &LeakRow| {
            let leakage = row.leakage.as_ref().ok();
            json!({
                "machine": self.machine,
                "op": row.op,
                "backend": row.subject,
                "control": row.subject == CONTROL,
                "flagged": leakage.map(|it| it.is_flagged()),
                "t": leakage.map(|it| it.t),
                "percentile": leakage.map(|it| it.percentile),
                "calls": leakage.map(|it| it.calls),
                "ns": leakage.map(|it| it.call_ns()),
                "ns_observed": leakage.map(|it| it.ns),
                "quiet_percent": leakage.and_then(|it| it.quiet).map(|it| 100.0 * it.share),
                "difference_ns": leakage.map(|it| it.difference_ns),
                "detectable_ns": leakage.and_then(|it| it.detectable_ns),
                "failure": row.leakage.as_ref().err(),
                "marks": mark_names(&self.marks_of(row)),
            })
        };
        json!({
            "rows": self.rows.iter().map(row).collect::<Value>(),
            "threshold": THRESHOLD,
            "control_flagged": self.control_is_flagged(),
            "summary": finding(self),
        })
    }

    fn charts(&self) -> Vec<Chart> {
        let subjects = || self.rows.iter().map(|row| row.subject.as_str());
        let palette = Palette::new(subjects());
        let ops = self.rows.chunk_by(|a, b| a.op == b.op);
        vec![Chart {
            name: "leak".to_owned(),
            title: format!("Timing leaks on {}", marked(&self.machine, &self.marks)),
            subtitle: finding(self),
            legend: [palette.legend(subjects()), vec![threshold().key]].concat(),
            panels: ops.map(|rows| panel(rows, &palette)).collect(),
            notes: [
                super::sources::setting(&self.setting),
                "A leak's |t| keeps growing as calls are added; noise stays below the threshold."
                    .to_owned(),
            ]
            .into_iter()
            .chain(meanings(&self.marks))
            .collect(),
        }]
    }
}

fn finding(leaks: &Leaks) -> String {
    let name = |row: &LeakRow| format!("{} in {}", row.subject, row.op);
    let flagged: Vec<_> = leaks
        .tested()
        .filter(|row| row.is_flagged())
        .map(name)
        .collect();
    let measured = leaks.tested().filter_map(|row| row.leakage.as_ref().ok());
    let sizes: Option<Vec<_>> = measured.map(|it| it.detectable_ns).collect();
    let worst = sizes.and_then(|sizes| sizes.into_iter().reduce(f64::max));
    match worst {
        _ if !flagged.is_empty() => format!(
            "The time depends on the secret for {}.",
            prose_list(flagged)
        ),
        _ if leaks.tested().any(|row| row.leakage.is_err()) => {
            "Not every subject could be tested.".to_owned()
        }
        Some(ns) if leaks.control_is_flagged() => format!(
            "No leak was seen. The control was flagged, and every row could have seen a leak of {} a call.",
            duration(ns)
        ),
        _ => "This run was too short or noisy to see a leak, so it says nothing; raise --time."
            .to_owned(),
    }
}

fn table(leaks: &Leaks) -> Table {
    let titles = [
        "operation",
        "subject",
        ">calls",
        ">time",
        ">t",
        ">difference",
        ">could see",
        "verdict",
    ];
    let mut table = Table::new(titles);
    for row in &leaks.rows {
        let mut cells: Vec<Cell> = vec![row.op.to_string().into(), row.subject.as_str().into()];
        if let Ok(it) = &row.leakage {
            let could_see = |ns: f64| {
                Cell::number(
                    ns,
                    format!("{} ({}%)", duration(ns), amount(100.0 * ns / it.call_ns())),
                )
            };
            let difference = Cell::number(it.difference_ns, format!("{:+.1} ns", it.difference_ns));
            cells.extend([
                amount_cell(it.calls as f64),
                Cell::number(it.call_ns(), duration(it.call_ns())),
                Cell::number(it.t, format!("{:+.1}", it.t)),
                it.is_flagged().then_some(difference).into(),
                it.detectable_ns.map(could_see).into(),
            ]);
        }
        cells.resize(titles.len() - 1, Cell::default());
        let (verdict, tone) = match (&row.leakage, row.is_flagged(), row.subject == CONTROL) {
            (Err(failure), ..) => (failure.as_str(), Tone::Bad),
            (_, true, false) => ("LEAKS", Tone::Bad),
            (_, false, false) => ("none seen", Tone::Good),
            (_, true, true) => ("flagged, as it should be", Tone::Good),
            (_, false, true) => ("MISSED", Tone::Doubtful),
        };
        cells.push(Cell::from(verdict).toned(Some(tone)));
        table.row(cells);
    }
    table
}

fn panel(rows: &[LeakRow], palette: &Palette) -> Panel {
    let line = |row: &LeakRow| {
        let history = row.leakage.as_ref().ok()?.history.iter();
        let points = history
            .map(|&(share, t)| point(share, t.max(LEAST_T)))
            .collect();
        Some(Line {
            key: palette.key(&row.subject),
            points,
        })
    };
    Panel::Lines(Lines {
        heading: rows[0].op.to_string(),
        x_axis: "share of each subject's calls".to_owned(),
        x_ticks: (0..=4)
            .map(|n| (f64::from(n) / 4.0, format!("{}%", 25 * n)))
            .collect(),
        y_axis: "largest |t| over the crops".to_owned(),
        y_scale: Scale::Logarithmic,
        lines: rows.iter().filter_map(line).chain([threshold()]).collect(),
    })
}

fn threshold() -> Line {
    Line {
        key: Key {
            label: format!("threshold, {THRESHOLD}"),
            colour: INK,
            marker: Some(0),
        },
        points: vec![point(0.0, THRESHOLD), point(1.0, THRESHOLD)],
    }
}

fn point(x: f64, y: f64) -> Point {
    Point {
        x,
        y,
        interval: None,
        ringed: false,
    }
}
