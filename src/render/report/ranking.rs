//! The ranking of subjects by speed: its finding, its table and its charts.

use statrs::statistics::Statistics;

use super::charts::{Charts, Shown, marks, reading_notes, subtitle};
use super::{facts, featured};
use crate::analysis::headline::Basis;
use crate::analysis::rank::Place;
use crate::analysis::report::Report;
use crate::analysis::{MachineResults, Marks, Row, Section, case_name, distinct};
use crate::ops::Op;
use crate::render::chart::{Bar, Bars, Chart, Group, Panel};
use crate::render::document::{Block, Medium};
use crate::render::number::{amount, counted, marked, prose_list, rounded, times, with_margin};
use crate::render::table::{Cell, Table, Tone};
use crate::render::{names, sources};

pub const TITLE: &str = "Ranking";

/// A machine's subjects fill a screen, so few machines fit in one chart.
const MACHINES_PER_CHART: usize = 4;
/// A longer one would push the figures off the page, and the labels above their bars.
const LONGEST_VERSION: usize = 24;

/// A machine's ordinary rows of `op`, the fastest first. There are none in a report without ranks.
fn ranked(machine: &MachineResults, op: Op) -> Vec<(&Row, &Place)> {
    let rows = machine.section(Section::Top).filter(|it| it.case.op == op);
    rows.filter_map(|row| Some((row, row.place.as_ref()?)))
        .collect()
}

/// The operations that the finding and the table are about: of those that several subjects have,
/// the headline ones if there are any.
fn main_ops(report: &Report) -> Vec<Op> {
    let with_at_least = |subjects: usize| -> Vec<Op> {
        let has_them = |&op: &Op| {
            let mut machines = report.machines.iter();
            machines.any(|machine| ranked(machine, op).len() >= subjects)
        };
        Op::top().filter(has_them).collect()
    };
    match with_at_least(2) {
        ops if ops.is_empty() => featured(&with_at_least(1)),
        ops => featured(&ops),
    }
}

/// One operation that several subjects ran on one machine.
struct Contest<'a> {
    machine: &'a MachineResults,
    rows: Vec<(&'a Row, &'a Place)>,
}

impl Contest<'_> {
    /// The fastest, and those that are not surely slower.
    fn leaders(&self) -> Vec<&str> {
        let leading = self.rows.iter().filter(|(_, place)| place.may_be_first());
        leading.map(|(row, _)| row.subject.as_str()).collect()
    }

    /// Its operation, and a lone leader's lead.
    fn win(&self) -> String {
        let (name, (second, place)) = (case_name(self.rows[0].0.case), self.rows[1]);
        match self.leaders().len() {
            1 => format!("{name} ({} as fast as {})", ratio(place), second.subject),
            _ => name,
        }
    }
}

/// Each mode of the first operation below the top level that several subjects have.
fn lower_contests(machine: &MachineResults) -> Vec<Contest<'_>> {
    let lower = machine.rows.iter().filter(|row| row.case.mode.is_some());
    let placed: Vec<_> = lower
        .filter_map(|row| Some((row, row.place.as_ref()?)))
        .collect();
    let contest = |case| {
        let mut rows = placed.clone();
        rows.retain(|it| it.0.case == case);
        (rows.len() > 1).then_some(Contest { machine, rows })
    };
    let cases = distinct(placed.iter().map(|it| it.0.case));
    let mut contests: Vec<_> = cases.into_iter().filter_map(contest).collect();
    let first = contests.first().map(|it| it.rows[0].0.case.op);
    contests.retain(|it| Some(it.rows[0].0.case.op) == first);
    contests
}

/// `None` if no two subjects did the same work.
pub fn finding(report: &Report) -> Option<String> {
    let mut contests = Vec::new();
    for op in main_ops(report) {
        contests.extend(report.machines.iter().map(|machine| Contest {
            machine,
            rows: ranked(machine, op),
        }));
    }
    contests.retain(|contest| contest.rows.len() > 1);
    if contests.is_empty() {
        contests.extend(report.machines.iter().flat_map(lower_contests));
    }
    // As in a headline, predictions are never counted together with measurements.
    let basis_of = |contest: &Contest| Basis::of(&contest.machine.marks);
    let basis = contests.iter().map(basis_of).min()?;
    contests.retain(|contest| basis_of(contest) == basis);

    let rows = || contests.iter().flat_map(|it| &it.rows).map(|it| it.0);
    let marks: Marks = rows().flat_map(|row| row.marks.clone()).collect();
    let subjects = distinct(rows().map(|row| &row.subject)).len();
    let field = |place: &str| format!("of {subjects} subjects on {}", marked(place, &marks));
    let finding = match &distinct(contests.iter().map(|it| &it.machine.name))[..] {
        [only] => wins_by_name(&contests, &field(only)),
        several => {
            let field = field(&counted(several.len(), "machine"));
            format!("The fastest {field}: {}", wins_by_count(&contests))
        }
    };
    Some(format!("{}{finding}.", basis.caveat()))
}

/// Who leads in which operation. `field` says among whom, and where.
fn wins_by_name(contests: &[Contest], field: &str) -> String {
    let describe = |(index, leaders): (usize, Vec<&str>)| {
        let won = contests.iter().filter(|it| it.leaders() == leaders);
        let won = prose_list(won.map(Contest::win));
        let (who, verb) = match leaders[..] {
            [only] => (only.to_owned(), "is"),
            _ => (prose_list(leaders) + ", too close to tell apart,", "are"),
        };
        match index {
            0 => format!("{who} {verb} the fastest {field} at {won}"),
            _ => format!("{who} at {won}"),
        }
    };
    let winners = distinct(contests.iter().map(Contest::leaders));
    Vec::from_iter(winners.into_iter().enumerate().map(describe)).join("; ")
}

/// Who leads how often, where there are too many contests to name.
fn wins_by_count(contests: &[Contest]) -> String {
    let all: Vec<Vec<&str>> = contests.iter().map(Contest::leaders).collect();
    let count = |leaders: &Vec<&str>| all.iter().filter(|it| *it == leaders).count();
    let mut winners = distinct(all.iter().filter(|leaders| leaders.len() == 1));
    winners.sort_by_key(|leaders| std::cmp::Reverse(count(leaders)));
    let wins = winners
        .iter()
        .map(|it| format!("{} in {}", it[0], count(it)));
    let ties = all.iter().filter(|leaders| leaders.len() > 1).count();
    let ties = (ties > 0).then(|| format!("a tie in {ties}"));
    let ops = distinct(contests.iter().map(|it| it.rows[0].0.case.op));
    format!(
        "{} of the {} rankings of {}",
        prose_list(wins.chain(ties)),
        all.len(),
        prose_list(ops)
    )
}

/// A row for each subject of each machine, and how to read them.
pub fn table(report: &Report, medium: Medium) -> Vec<Block> {
    let ops = main_ops(report);
    // A column of versions would take the table past the edge of a screen.
    let lists_versions = medium == Medium::Terminal && report.machines.len() == 1;
    let mut listed = Vec::new();
    let titles = ["machine", "subject", "version"].map(String::from);
    let titles = titles
        .into_iter()
        .chain(ops.iter().map(|op| format!(">{op}")));
    let mut table = Table::new(titles.chain([">mean".to_owned()]));
    for machine in &report.machines {
        let place = (report.machines.len() > 1).then(|| facts::heading(machine));
        for line in Line::all(machine, &ops) {
            let mut version = sources::version(machine, line.subject);
            if let Some(version) = version.take_if(|_| lists_versions) {
                listed.push(label(line.subject, Some(version)));
            }
            let version = version.map(brief);
            let names = [place.clone().into(), line.subject.into(), version.into()];
            let figures = line
                .rows
                .iter()
                .map(|it| it.map(|it| cell(machine, it)).into());
            let mean = line.mean_cell().filter(|_| ops.len() > 1);
            table.row(
                names
                    .into_iter()
                    .chain(figures)
                    .chain::<[Cell; 1]>([mean.into()]),
            );
        }
    }
    let mean = match ops.len() {
        1 => "",
        _ => " The order is that of the geometric mean of those ratios.",
    };
    let legend = format!(
        "Each cell has ops/sec, and the time over the fastest's.{mean} {}",
        about_ties(report)
    );
    let Some(table) = Block::table(table.squeezable()) else {
        return Vec::new();
    };
    let versions = (!listed.is_empty()).then(|| format!("Versions: {}.", listed.join("; ")));
    let below = versions.into_iter().chain([legend]).map(Block::Paragraph);
    [table].into_iter().chain(below).collect()
}

fn has_intervals(report: &Report) -> bool {
    report.rows().all(|(_, row)| row.ns.deviation().is_some())
}

fn about_ties(report: &Report) -> &'static str {
    match has_intervals(report) {
        true => "Subjects are tied where the 95% interval of their ratio includes 1.",
        false => "Some figures have no interval, so a small lead may be chance.",
    }
}

/// One subject's row of the table.
struct Line<'a> {
    subject: &'a str,
    /// For each of the table's operations.
    rows: Vec<Option<(&'a Row, &'a Place)>>,
}

impl<'a> Line<'a> {
    /// The fastest first, and last those that have none of `ops`.
    fn all(machine: &'a MachineResults, ops: &[Op]) -> Vec<Line<'a>> {
        let contests: Vec<_> = ops.iter().map(|&op| ranked(machine, op)).collect();
        let line = |subject: &'a str| {
            let own =
                |rows: &Vec<(&'a Row, _)>| rows.iter().copied().find(|it| it.0.subject == subject);
            let rows = contests.iter().map(own).collect();
            Line { subject, rows }
        };
        let rows = machine
            .section(Section::Top)
            .filter(|it| it.place.is_some());
        let subjects = distinct(rows.map(|row| row.subject.as_str()));
        let mut lines: Vec<_> = subjects.into_iter().map(line).collect();
        let key = |line: &Line| line.mean().unwrap_or(f64::INFINITY);
        lines.sort_by(|a, b| key(a).total_cmp(&key(b)));
        lines
    }

    fn mean(&self) -> Option<f64> {
        let ratios: Vec<f64> = self.rows.iter().flatten().map(|it| it.1.ratio()).collect();
        (!ratios.is_empty()).then(|| ratios.geometric_mean())
    }

    fn mean_cell(&self) -> Option<Cell> {
        let (mean, own, all) = (
            self.mean()?,
            self.rows.iter().flatten().count(),
            self.rows.len(),
        );
        Some(match own == all {
            true => Cell::number(mean, times(mean)),
            false => Cell::number(mean, format!("{} ({own} of {all})", times(mean))),
        })
    }
}

fn cell(machine: &MachineResults, (row, place): (&Row, &Place)) -> Cell {
    let rate = row.ops_per_sec().value;
    let text = format!(
        "{} ({})",
        rounded(row.ops_per_sec(), amount),
        remarks(row, place, &machine.marks)
    );
    Cell::number(rate, text).toned(place.may_be_first().then_some(Tone::Good))
}

/// A row's ratio to the fastest, whether it is tied, and any marks besides those already `said`.
fn remarks(row: &Row, place: &Place, said: &Marks) -> String {
    let mut remarks = vec![ratio(place)];
    remarks.extend(place.is_tied().then(|| "tied".to_owned()));
    remarks.extend(row.marks.difference(said).map(ToString::to_string));
    remarks.join(", ")
}

/// The time over the fastest's, to the digits that its interval supports.
fn ratio(place: &Place) -> String {
    let with_digits = place.over_fastest.map(|ratio| rounded(ratio, times));
    with_digits.unwrap_or_else(|| times(1.0))
}

/// The rank, or the ranks that the intervals allow, such as `2-3`.
pub fn rank_cell(place: &Place) -> Cell {
    let text = match place.is_tied() {
        true => format!("{}-{}", place.possible.start(), place.possible.end()),
        false => place.rank.to_string(),
    };
    Cell::number(place.rank as f64, text)
}

pub fn ratio_cell(place: &Place) -> Cell {
    let with_interval = place.over_fastest.map(|ratio| with_margin(ratio, times));
    Cell::number(place.ratio(), with_interval.unwrap_or_else(|| times(1.0)))
}

impl<'a> Charts<'a> {
    /// The main operations at once, for a report of one machine.
    pub fn ranking_overview(&self) -> Vec<Chart> {
        let ops = main_ops(self.report);
        let ([machine], [_, ..]) = (&self.report.machines[..], &ops[..]) else {
            return Vec::new();
        };
        let shown: Vec<Shown> = ops.iter().flat_map(|&op| self.ranked(op)).collect();
        // Each has an axis of its own, since signing is several times as quick as the rest.
        let panel = |shown: &Shown| {
            let heading = names::operation(shown.rows[0].case.op).to_owned();
            panel(vec![self.ranking_group(shown, heading, &machine.marks)])
        };
        let panels = shown.iter().map(panel).collect();
        vec![self.ranking_chart(
            "ranking".to_owned(),
            &format!("X25519 and Ed25519 on {}", facts::heading(machine)),
            &shown,
            panels,
        )]
    }

    /// A chart of each top operation, the main ones first.
    pub fn rankings(&self) -> Vec<Chart> {
        let of_op = |op: Op| {
            Chart::paged(self.ranked(op), MACHINES_PER_CHART, |shown| {
                let group = |it: &Shown| {
                    self.ranking_group(it, it.heading(), &marks(std::slice::from_ref(it)))
                };
                let panels = vec![panel(shown.iter().map(group).collect())];
                self.ranking_chart(
                    format!("ranking-{op}"),
                    names::operation(op),
                    &shown,
                    panels,
                )
            })
        };
        let ops = distinct(main_ops(self.report).into_iter().chain(Op::top()));
        ops.into_iter().flat_map(of_op).collect()
    }

    fn ranked(&self, op: Op) -> Vec<Shown<'a>> {
        let of_machine = |machine: &'a MachineResults| {
            let rows: Vec<&Row> = ranked(machine, op).iter().map(|it| it.0).collect();
            (!rows.is_empty()).then_some(Shown { machine, rows })
        };
        self.report.machines.iter().filter_map(of_machine).collect()
    }

    /// `said` are the marks that the chart gives elsewhere.
    fn ranking_group(&self, shown: &Shown, heading: String, said: &Marks) -> Group {
        let bar = |row: &&Row| {
            let bar = self.bar(row, row.ops_per_sec(), amount);
            let version = sources::version(shown.machine, &row.subject).map(brief);
            Some(Bar {
                label: label(&row.subject, version),
                value: format!(
                    "{} ({})",
                    bar.value,
                    remarks(row, row.place.as_ref()?, said)
                ),
                ..bar
            })
        };
        Group {
            heading,
            remark: String::new(),
            bars: shown.rows.iter().filter_map(bar).collect(),
        }
    }

    fn ranking_chart(&self, name: String, of: &str, shown: &[Shown], panels: Vec<Panel>) -> Chart {
        let advice = "Higher is better, with the time over the fastest's in brackets";
        // The labels have the versions.
        let mut notes = sources::settings(shown.iter().map(|it| it.machine));
        notes.extend(reading_notes(shown));
        let mut places = shown
            .iter()
            .flat_map(|it| &it.rows)
            .flat_map(|it| &it.place);
        if places.any(Place::is_tied) || !has_intervals(self.report) {
            notes.push(about_ties(self.report).to_owned());
        }
        Chart {
            name,
            title: format!("{of}, in order of speed"),
            subtitle: subtitle(advice, shown),
            legend: Vec::new(),
            panels,
            notes,
        }
    }
}

fn panel(groups: Vec<Group>) -> Panel {
    let axis = "operations per second, one thread".to_owned();
    Panel::Bars(Bars { axis, groups })
}

/// Of a long version, the first number and the name before it. The machine's facts have the whole.
fn brief(version: String) -> String {
    let words: Vec<_> = version.split([' ', '(', ')']).collect();
    let is_numbered = |pair: &&[&str]| pair[1].starts_with(|it: char| it.is_ascii_digit());
    match words.windows(2).find(is_numbered) {
        Some(pair) if version.len() > LONGEST_VERSION => pair.join(" "),
        _ => version,
    }
}

/// The version alone where it starts with the subject's name, as `Mbed TLS 3.6` does with `mbedtls`
/// and `OpenSSL 3.0` with `openssl-3`.
fn label(subject: &str, version: Option<String>) -> String {
    let plain = |text: &str| text.to_lowercase().replace([' ', '-'], "");
    let is_named = |version: &str| {
        let name = version.split(|it: char| it.is_ascii_digit()).next();
        let (name, subject) = (plain(name.unwrap_or_default()), plain(subject));
        subject.starts_with(&name) && plain(version).starts_with(&subject)
    };
    match version {
        Some(version) if is_named(&version) => version,
        Some(version) => format!("{subject}: {version}"),
        None => subject.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::{brief, label};

    #[test]
    fn a_long_version_keeps_its_first_name_and_number() {
        for (version, expected) in [
            ("AWS-LC's assembly (aws-lc-sys 0.48)", "aws-lc-sys 0.48"),
            ("Node 20.20.2 on OpenSSL 3.0.19", "Node 20.20.2"),
            ("Mbed TLS 3.6.2", "Mbed TLS 3.6.2"),
        ] {
            assert_eq!(brief(version.to_owned()), expected);
        }
    }

    #[test]
    fn a_label_drops_the_name_only_where_the_version_has_it_all() {
        for (subject, version, expected) in [
            ("mbedtls", "Mbed TLS 3.6", "Mbed TLS 3.6"),
            ("openssl-3", "OpenSSL 3.0", "OpenSSL 3.0"),
            ("openssl-old", "OpenSSL 3.0", "openssl-old: OpenSSL 3.0"),
            ("o", "OpenSSL 3.0", "o: OpenSSL 3.0"),
        ] {
            assert_eq!(label(subject, Some(version.to_owned())), expected);
        }
    }
}
