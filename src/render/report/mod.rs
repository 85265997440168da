//! The report: before and after, or a ranking.

mod before_after;
mod capacity;
mod charts;
mod data;
mod facts;
mod overview;
mod ranking;
mod scaling;
mod subjects;
mod summary;
mod tables;

use super::chart::Chart;
use super::document::{Block, Document, Medium};
use super::number::{counted, prose_list};
use super::{Explained, View, functions, names};
use crate::analysis::report::Report;
use crate::analysis::{MachineResults, Section, distinct};
use crate::ops::Op;
use charts::Charts;
pub(super) use charts::{MACHINES_PER_CHART, mark_notes};

impl View for Report {
    fn document(&self, medium: Medium) -> Document {
        let blocks = match medium {
            Medium::Terminal => terminal(self),
            Medium::Comment => comment(self),
            Medium::Page => page(self),
        };
        Document {
            title: self.title.clone().unwrap_or_else(|| title(self)),
            blocks,
        }
    }

    fn data(&self) -> serde_json::Value {
        data::report(self)
    }

    fn charts(&self) -> Vec<Chart> {
        let charts = Charts::new(self);
        let kinds = [
            charts.ranking_overview(),
            charts.rankings(),
            charts.overview(),
            charts.before_after(),
            charts.costs(&charts.ops(|_| true)),
            charts.distributions(&charts.ops(|section| section == Section::Top)),
            Explained::new(self).charts(),
            scaling::charts(&charts),
            capacity::charts(self, &charts.palette),
        ];
        let titled = |chart: Chart| chart.retitled(self.title.as_deref());
        kinds.into_iter().flatten().map(titled).collect()
    }

    fn report(&self) -> Option<&Report> {
        Some(self)
    }
}

fn title(report: &Report) -> String {
    let place = match &report.machines[..] {
        [only] => names::machine(&only.newest().machine),
        several @ ([_, _] | [_, _, _]) => prose_list(distinct(several.iter().map(|it| &it.name))),
        many => counted(many.len(), "machine"),
    };
    format!("X25519 and Ed25519 on {place}")
}

/// The finding comes last, where a terminal leaves it in sight.
fn terminal(report: &Report) -> Vec<Block> {
    let machine = |machine: &MachineResults| {
        let mut blocks = tables::all(report, machine);
        blocks.extend(facts::picks(machine).map(Block::Paragraph));
        blocks.extend(Block::warnings(facts::warnings(machine)));
        Block::section(facts::heading(machine), blocks)
    };
    let mut blocks: Vec<Block> = report.machines.iter().filter_map(machine).collect();
    blocks.extend(summary::legend(report));
    blocks.extend(Block::section(
        functions::TITLE,
        functions::blocks(report, Medium::Terminal),
    ));
    blocks.extend(Block::section(capacity::TITLE, capacity::blocks(report)));
    blocks.extend(Block::section(
        "Summary",
        summary::tables(report, Medium::Terminal)
            .into_iter()
            .chain(summary::findings(report)),
    ));
    blocks
}

fn comment(report: &Report) -> Vec<Block> {
    let charts = Charts::new(report);
    let (overview, one_by_one): (_, fn(&Charts) -> _) = match report.is_ranked {
        true => (charts.ranking_overview(), |it| it.rankings()),
        false => (charts.overview(), |it| it.before_after()),
    };
    let overview = Some(overview).filter(|overview| !overview.is_empty());
    let mut blocks = opening(report);
    blocks.extend(
        overview
            .unwrap_or_else(|| one_by_one(&charts))
            .into_iter()
            .map(Block::Chart),
    );
    blocks.extend(Block::section(capacity::TITLE, capacity::blocks(report)));
    // Without a summary, one machine's tables are all there is to see.
    let has_summary = !summary::tables(report, Medium::Comment).is_empty();
    let fold = |block: Block| {
        if !has_summary && report.machines.len() == 1 {
            block
        } else {
            block.folded()
        }
    };
    blocks.extend(
        report
            .machines
            .iter()
            .filter_map(|machine| machine_section(report, machine))
            .map(fold),
    );
    blocks.extend(
        Block::section(
            Explained::TITLE,
            Explained::new(report).blocks(Medium::Comment),
        )
        .map(Block::folded),
    );
    blocks.extend(
        Block::section(functions::TITLE, functions::blocks(report, Medium::Comment))
            .map(Block::folded),
    );
    blocks
}

fn page(report: &Report) -> Vec<Block> {
    let charts = Charts::new(report);
    let top = charts.ops(|section| section == Section::Top);
    let pictured =
        |title, charts: Vec<Chart>| Block::section(title, charts.into_iter().map(Block::Chart));
    let priced = capacity::charts(report, &charts.palette)
        .into_iter()
        .map(Block::Chart);
    let sections = [
        Block::section(functions::TITLE, functions::blocks(report, Medium::Page)),
        pictured(ranking::TITLE, charts.rankings()),
        pictured("Before and after", charts.before_after()),
        Block::section(
            capacity::TITLE,
            capacity::blocks(report).into_iter().chain(priced),
        ),
        pictured("Every subject", charts.costs(&top)),
        pictured("Scaling", scaling::charts(&charts)),
        pictured(
            "Distribution of samples",
            charts.distributions(&featured(&top)),
        ),
    ];
    let mut blocks = opening(report);
    blocks.extend(sections.into_iter().flatten());
    blocks.extend(Block::section(
        Explained::TITLE,
        Explained::new(report).blocks(Medium::Page),
    ));
    blocks.extend(
        report
            .machines
            .iter()
            .filter_map(|machine| machine_section(report, machine)),
    );
    blocks.extend(Block::section(
        "To make this page from the records",
        [facts::page_command(report)],
    ));
    blocks
}

fn opening(report: &Report) -> Vec<Block> {
    let rest = [summary::legend(report), summary::warnings(report)];
    summary::findings(report)
        .into_iter()
        .chain(summary::tables(report, Medium::Page))
        .chain(rest.into_iter().flatten())
        .collect()
}

fn machine_section(report: &Report, machine: &MachineResults) -> Option<Block> {
    let mut blocks = tables::all(report, machine);
    blocks.extend(Block::warnings(facts::warnings(machine)));
    blocks.extend(Block::section("Machine and build", [facts::facts(machine)]));
    blocks.extend(Block::section("To reproduce", facts::commands(machine)));
    Block::section(facts::heading(machine), blocks)
}

/// The headline operations among `ops`, or all of `ops` if it has none of them.
pub(super) fn featured(ops: &[Op]) -> Vec<Op> {
    let headline: Vec<Op> = Op::HEADLINE
        .into_iter()
        .filter(|op| ops.contains(op))
        .collect();
    if headline.is_empty() {
        ops.to_vec()
    } else {
        headline
    }
}
