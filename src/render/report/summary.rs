//! The finding in a sentence, and the headline table.

use super::{capacity, overview, ranking};
use crate::analysis::Pair;
use crate::analysis::headline::{Basis, Headline, Speedup};
use crate::analysis::report::Report;
use crate::analysis::{Marks, byte_size, case_name, distinct};
use crate::ops::Op;
use crate::render::document::{Block, Medium};
use crate::render::names;
use crate::render::number::{
    amount, counted, gain, gain_cell, marked, meanings, prose_list, speed,
};
use crate::render::table::{Cell, Table};
use crate::stats::Interval;

/// The answer in a sentence, and then what goes with it. A planner's questions come first.
pub fn findings(report: &Report) -> Vec<Block> {
    let mut sentences = capacity::findings(report);
    match (&report.pair, report.headlines.first(), of_ranking(report)) {
        (.., Some(ranking)) => sentences.push(ranking),
        (Some(pair), Some(headline), _) => sentences.extend(of_headline(report, pair, headline)),
        (Some(pair), None, _) => sentences.push(of_other_rows(report, pair)),
        _ if !sentences.is_empty() => {}
        _ => sentences.push(of_one_trace(report).unwrap_or_else(|| of_no_pair(report))),
    }
    sentences.extend(crate::render::bulk::finding(report));
    let rest = sentences.split_off(1).join(" ");
    let rest = (!rest.is_empty()).then_some(Block::Paragraph(rest));
    sentences
        .into_iter()
        .map(Block::Finding)
        .chain(rest)
        .collect()
}

/// A subject that failed might have been the fastest.
fn of_ranking(report: &Report) -> Option<String> {
    let finding = ranking::finding(report)?;
    Some(match &failed(report)[..] {
        [] => finding,
        failed => format!("{finding} Left out, having failed: {}.", prose_list(failed)),
    })
}

fn failed(report: &Report) -> Vec<&String> {
    let all = report.machines.iter().flat_map(|machine| &machine.subjects);
    distinct(all.filter(|it| it.failure.is_some()).map(|it| &it.name))
}

fn of_headline(report: &Report, pair: &Pair, headline: &Headline) -> Vec<String> {
    let Pair { before, after, .. } = pair;
    let ops = headline.ops();
    let caveat = headline.basis.caveat();
    let place = match &headline.machines[..] {
        [machine] => marked(&machine.name, &machine.marks),
        machines => marked(
            &counted(machines.len(), "machine"),
            &machines
                .iter()
                .flat_map(|machine| machine.marks.clone())
                .collect(),
        ),
    };
    let sizes = headline.machines.iter().map(|it| it.unusual_message_bytes);
    let place = match distinct(sizes)[..] {
        [None] => place,
        [Some(bytes)] => format!("{place} with messages of {}", byte_size(bytes)),
        _ => format!("{place} with messages of different sizes"),
    };
    let mut claim = format!(
        "{} {before}",
        headline.mean().map(relation).unwrap_or_default()
    );
    // The two figures share a sentence only if they are means of the same things.
    let covered = |headline: &Headline| {
        let machines = headline.machines.iter();
        Vec::from_iter(machines.map(|it| (it.name.clone(), it.ops.len(), headline.basis)))
    };
    if let Some((rival, other)) = report
        .over_rival()
        .filter(|it| covered(&it.1) == covered(headline))
    {
        claim += &format!(
            " and {} {rival}",
            other.mean().map(relation).unwrap_or_default()
        );
    }
    match &ops[..] {
        [(op, _)] => vec![format!("{caveat}{after} is {claim} at {op} on {place}.")],
        _ => vec![
            format!("{caveat}{after} is {claim} on {place}."),
            format!(
                "Each ratio is the mean of those for {}. Over {before}, their geometric mean is {}.",
                prose_list(ops.iter().map(|(op, _)| names::operation(*op))),
                headline.geometric_mean().map(speed).unwrap_or_default()
            ),
        ],
    }
}

fn is_unsure(speedup: Speedup) -> bool {
    let includes_one = |it: Interval| it.low <= 1.0 && 1.0 <= it.high;
    speedup.interval.is_some_and(includes_one) || speedup.ratio == 1.0
}

/// Such as `4.6x as fast`.
pub fn as_fast(speedup: Speedup) -> String {
    match is_unsure(speedup) {
        true => format!("no sure difference: {}", gain(speedup)),
        false => format!("{} as fast", speed(speedup)),
    }
}

/// What goes between the two subjects' names.
fn relation(speedup: Speedup) -> String {
    match is_unsure(speedup) {
        true => format!("not measurably different ({}) from", gain(speedup)),
        false => format!("{} as", as_fast(speedup)),
    }
}

/// For a pair without headline operations.
fn of_other_rows(report: &Report, Pair { before, after, .. }: &Pair) -> String {
    let rows = report.rows().filter(|(_, row)| row.subject == *after);
    let gains: Vec<_> = rows
        .filter_map(|(machine, row)| Some((machine, row, report.speedup(machine, row)?)))
        .collect();
    match gains[..] {
        [] => {
            "There is no assembly for this platform: auto is portable, so there is no gain to show."
                .to_owned()
        }
        [(machine, row, speedup)] => {
            let place = marked(&machine.name, &row.marks);
            format!(
                "{after} is {} {before} at {} on {place}.",
                relation(speedup.into()),
                case_name(row.case)
            )
        }
        _ => {
            let ops = prose_list(Op::HEADLINE);
            format!(
                "The tables give the gains of {after} over {before}; a headline needs one of {ops}."
            )
        }
    }
}

/// For a lone subject that was traced: its longest operation's largest function.
fn of_one_trace(report: &Report) -> Option<String> {
    let [machine] = &report.machines[..] else {
        return None;
    };
    let rows = machine.rows.iter().filter(|_| machine.subjects.len() == 1);
    let single_calls = rows.filter(|row| row.traced().is_some() && row.case.op.steps().is_empty());
    let row = single_calls.max_by(|a, b| a.ns.value.total_cmp(&b.ns.value))?;
    let traced = row.traced()?;
    let largest = *traced.largest_first().first()?;
    Some(format!(
        "In {}, {} runs {} instructions, {:.0}% of them in {}.",
        case_name(row.case),
        row.subject,
        amount(traced.instructions.value),
        100.0 * largest.instructions / traced.instructions.value,
        largest.name
    ))
}

fn of_no_pair(report: &Report) -> String {
    let subjects = distinct(report.rows().map(|(_, row)| row.subject.as_str()));
    let machines = counted(report.machines.len(), "machine");
    let failed = failed(report);
    match subjects[..] {
        [] => "There are no samples.".to_owned(),
        _ if !failed.is_empty() => format!(
            "{} failed; these are the results of {} on {machines}.",
            prose_list(failed),
            prose_list(&subjects)
        ),
        [only] => format!("Results of {only} on {machines}; before and after need two subjects."),
        _ => format!(
            "Results of {} on {machines}; `report --before A --after B` gives a headline.",
            counted(subjects.len(), "subject")
        ),
    }
}

/// The ranking, the pair's gains, or both.
pub fn tables(report: &Report, medium: Medium) -> Vec<Block> {
    let mut blocks = ranking::table(report, medium);
    match overview::blocks(report).filter(|_| blocks.is_empty()) {
        Some(overview) => blocks = overview,
        None => blocks.extend(gains(report)),
    }
    blocks
}

/// A row for each machine, and one for the mean of each basis that has several.
fn gains(report: &Report) -> Option<Block> {
    let pair = report.pair.as_ref()?;
    let present = |op: &Op| {
        report
            .headlines
            .iter()
            .flat_map(|h| &h.machines)
            .any(|m| m.ops.contains_key(op))
    };
    let ops: Vec<Op> = Op::HEADLINE.into_iter().filter(present).collect();
    let titles = ops
        .iter()
        .map(|op| format!(">{op}"))
        .chain([">mean", ">geometric mean"].map(String::from));
    let mut table = Table::new(
        [format!("speed of {} over {}", pair.after, pair.before)]
            .into_iter()
            .chain(titles),
    )
    .squeezable();
    let cells = |name: String, gains: Vec<(Op, Speedup)>, means: [Option<Speedup>; 2]| {
        let of = |op: &Op| gains.iter().find(|gain| gain.0 == *op).map(|gain| gain.1);
        let figures = ops
            .iter()
            .map(of)
            .chain(means)
            .map(|speedup| Cell::from(speedup.map(gain_cell)));
        [name.into()]
            .into_iter()
            .chain(figures)
            .collect::<Vec<Cell>>()
    };
    for headline in &report.headlines {
        for machine in &headline.machines {
            let gains = machine
                .ops
                .iter()
                .map(|(&op, &speedup)| (op, speedup))
                .collect();
            let name = marked(&machine.name, &machine.marks);
            table.row(cells(
                match machine.unusual_message_bytes {
                    Some(bytes) => format!("{name}, {} messages", byte_size(bytes)),
                    None => name,
                },
                gains,
                [machine.mean(), machine.geometric_mean()],
            ));
        }
        if headline.machines.len() > 1 {
            let name = format!(
                "mean of {} {} machines",
                headline.machines.len(),
                headline.basis
            );
            table.footer(cells(
                name,
                headline.ops(),
                [headline.mean(), headline.geometric_mean()],
            ));
        }
    }
    Block::table(table)
}

/// How to read the figures, if any has an interval.
pub fn legend(report: &Report) -> Option<Block> {
    let has_intervals = report.rows().any(|(_, row)| row.ns.deviation().is_some());
    let gains = if report.baseline.is_some() {
        " Speed over another subject is in ops/sec: 2x is twice as fast."
    } else {
        ""
    };
    let probes = match report.rows().any(|(_, row)| row.quiet_share.is_some()) {
        true => {
            " Unless marked contended, figures are for a core of one's own: \"quiet\" is the share of the laps that had one, and \"observed\" the mean time over all laps."
        }
        false => "",
    };
    has_intervals.then(|| {
        Block::Paragraph(format!(
            "± is the 95% interval, from the spread between processes.{gains}{probes}"
        ))
    })
}

/// What bears on the headline: the marks, and the machines that it leaves out.
pub fn warnings(report: &Report) -> Option<Block> {
    let marks: Marks = report
        .machines
        .iter()
        .flat_map(|machine| machine.marks.clone())
        .collect();
    let mut warnings = meanings(&marks);
    for machine in &report.machines {
        let mut covered = report
            .headlines
            .iter()
            .filter(|h| h.basis == Basis::of(&machine.marks))
            .flat_map(|h| &h.machines);
        if !report.headlines.is_empty() && !covered.any(|covered| covered.name == machine.name) {
            let why = if machine.auto_is_portable() {
                "auto is portable there"
            } else {
                "it lacks the pair's headline operations"
            };
            warnings.push(format!("The headline leaves out {}: {why}.", machine.name));
        }
        warnings.extend(
            super::facts::failures(machine)
                .map(|failure| format!("On {}, {failure}", machine.name)),
        );
    }
    Block::warnings(warnings)
}
