//! The functions that account for a comparison's changes.

use serde_json::{Value, json};

use crate::analysis::compare::{Comparison, Difference};
use crate::analysis::gate::{Decision, Verdict};
use crate::analysis::traced::{Cause, Causes};
use crate::analysis::{Metric, case_name, distinct};
use crate::render::chart::palette::{CHEAPER, DEARER, UNCHANGED, shade};
use crate::render::chart::{Chart, Flame, FlameFrame, Key, Panel};
use crate::render::document::{Block, Medium};
use crate::render::fields::unit_name;
use crate::render::functions::name_cell;
use crate::render::number::{amount, count, counted, duration, prose_list, signed};
use crate::render::table::{Cell, Table};
use crate::render::{names, sources};

/// The functions that are listed for a row. The JSON has them all.
const LISTED: usize = 5;

/// A function is named in the finding if it has this share of a row's change.
const NOTABLE: f64 = 0.2;

/// The rows whose change is worth explaining.
fn explained(comparison: &Comparison) -> impl Iterator<Item = (&Difference, &Causes)> {
    let has_changed = |row: &&Difference| {
        matches!(row.verdict, Verdict::Slower | Verdict::Faster) || is_failed(row)
    };
    let rows = comparison.rows.iter().filter(has_changed);
    rows.filter_map(|row| Some((row, row.causes.as_ref()?)))
        .filter(|it| !it.1.functions.is_empty())
}

fn is_failed(row: &Difference) -> bool {
    row.gate.is_some_and(|gate| gate.1 == Decision::Fail)
}

/// Names the functions behind a failed gate.
pub fn finding(comparison: &Comparison) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let failed: Vec<&Causes> = explained(comparison)
        .filter(|it| is_failed(it.0))
        .map(|it| it.1)
        .collect();
    let is_sure = failed.iter().any(|causes| causes.is_sure);
    let telling = || failed.iter().filter(|causes| causes.is_sure == is_sure);
    let notable = telling().flat_map(|causes| {
        let grown = causes
            .functions
            .iter()
            .filter(|it| it.change() > 0.0)
            .enumerate();
        let whole = causes.total[1] - causes.total[0];
        grown.filter(move |(rank, it)| *rank == 0 || it.change() >= NOTABLE * whole)
    });
    let mut names = distinct(notable.map(|(_, cause)| cause.name.clone()));
    if names.len() > MOST_NAMED {
        let others = names.split_off(MOST_NAMED);
        names.push(counted(others.len(), "other function"));
    }
    let is_counted = telling().all(|causes| causes.unit == Metric::Instructions);
    let is_latency = telling()
        .all(|causes| causes.functions[0].instructions[1] <= causes.functions[0].instructions[0]);
    let is_waiting = telling().all(|causes| causes.functions[0].is_waiting());
    let names = Some(prose_list(names)).filter(|names| !names.is_empty())?;
    Some(match (is_sure, is_counted, is_latency) {
        (false, ..) => format!(
            "No function stands out from the noise of sampling; the time grew most in {names}."
        ),
        _ if is_waiting => {
            "The added time is spent off the CPU: look for a sleep, a lock or a blocking call."
                .to_owned()
        }
        (_, true, _) => format!("The added instructions are in {names}."),
        (.., true) => format!(
            "The added time is in {names}, with no more instructions: look for a longer dependency chain or a cache miss."
        ),
        _ => format!("The added time is in {names}."),
    })
}

pub fn section(comparison: &Comparison, medium: Medium) -> Option<Block> {
    let mut blocks = Vec::from_iter(Block::table(table(comparison, medium)));
    let mut listed = explained(comparison).flat_map(|it| it.1.functions.iter().take(LISTED));
    if listed.any(|cause| !cause.is_named) {
        let hint = "Code without a symbol is named by its file and offset, and matched between the builds by its count and its order. Build with symbols to be sure.";
        blocks.push(Block::Paragraph(hint.to_owned()));
    }
    if medium == Medium::Page {
        blocks.extend(
            explained(comparison).map(|(row, causes)| Block::Chart(chart(comparison, row, causes))),
        );
    }
    Block::section("Functions that changed, each without its callees", blocks)
}

fn written(unit: Metric) -> fn(f64) -> String {
    match unit {
        Metric::Time => duration,
        Metric::Cycles => amount,
        Metric::Instructions => count,
    }
}

fn with_sign(change: f64, write: fn(f64) -> String) -> String {
    format!(
        "{}{}",
        if change < 0.0 { '-' } else { '+' },
        write(change.abs())
    )
}

fn table(comparison: &Comparison, medium: Medium) -> Table {
    let several = distinct(comparison.rows.iter().map(|row| &row.after)).len() > 1;
    let mut table = Table::new([
        "operation",
        "subject",
        "function",
        "by",
        ">before",
        ">after",
        ">change",
        ">of a call",
        ">in instructions",
    ]);
    for (row, causes) in explained(comparison) {
        let write = written(causes.unit);
        let by = match (causes.unit, causes.is_sure) {
            (Metric::Instructions, _) => "instructions".to_owned(),
            (unit, true) => format!("sampled {unit}"),
            (unit, false) => format!("sampled {unit}, within noise"),
        };
        for cause in causes.functions.iter().take(LISTED) {
            let of_call = 100.0 * cause.change() / causes.total[0];
            let added = cause.instructions[1] - cause.instructions[0];
            table.row([
                case_name(row.case).into(),
                several.then_some(row.after.as_str()).into(),
                name_cell(&cause.name, medium),
                by.as_str().into(),
                Cell::number(cause.cost[0], write(cause.cost[0])),
                Cell::number(cause.cost[1], write(cause.cost[1])),
                Cell::number(cause.change(), with_sign(cause.change(), write)),
                Cell::number(of_call, signed(of_call, 2)),
                (causes.unit != Metric::Instructions)
                    .then(|| Cell::number(added, with_sign(added, count)))
                    .into(),
            ]);
        }
    }
    table
}

fn chart(comparison: &Comparison, row: &Difference, causes: &Causes) -> Chart {
    let [old, new] = &comparison.records;
    let write = written(causes.unit);
    let change = |cost: [f64; 2]| cost[1] - cost[0];
    let changed = causes.frames.iter().filter(|frame| frame.has_changed);
    let largest = changed.fold(f64::MIN_POSITIVE, |most, it| {
        most.max(change(it.cost).abs())
    });
    let frames = causes.frames.iter().map(|frame| {
        let change = Some(change(frame.cost)).filter(|&it| frame.has_changed && it != 0.0);
        let colour = |change: f64| {
            shade(
                if change > 0.0 { DEARER } else { CHEAPER },
                change.abs() / largest,
            )
        };
        FlameFrame {
            caller: frame.caller,
            cost: frame.cost[1],
            name: frame.name.clone(),
            remark: change.map(|it| with_sign(it, write)).unwrap_or_default(),
            colour: change.map_or(UNCHANGED, colour),
        }
    });
    let key = |label: &str, colour| Key {
        label: label.to_owned(),
        colour,
        marker: None,
    };
    let width = match causes.unit {
        Metric::Instructions => "counted instructions".to_owned(),
        unit => format!("sampled {unit}, shared among a function's callers by its instructions"),
    };
    Chart {
        name: String::new(),
        title: format!("What changed in {}", names::operation(row.case.op)),
        subtitle: format!(
            "Width is {}'s {width}. Each function stands on its caller.",
            row.after
        ),
        legend: vec![
            key("costs more", DEARER[1]),
            key("costs less", CHEAPER[1]),
            key("no change seen", UNCHANGED),
        ],
        panels: vec![Panel::Flame(Flame {
            heading: format!("{}: {} to {}", case_name(row.case), row.before, row.after),
            remark: format!("{} to {}", write(causes.total[0]), write(causes.total[1])),
            frames: frames.collect(),
        })],
        notes: sources::of_sides([(old, &row.before), (new, &row.after)]),
    }
}

pub fn data(causes: &Causes) -> Value {
    let function = |cause: &Cause| json!({"name": cause.name, "before": cause.cost[0], "after": cause.cost[1], "unit": unit_name(causes.unit)});
    causes.functions.iter().map(function).collect()
}
