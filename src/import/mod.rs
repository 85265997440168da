//! Turns other tools' output into records.
//!
//! The format is recognised by content. People paste output with prompts, timestamps and quoting
//! around it, so each reader looks for its rows wherever they stand.

mod assemble;
mod bssl;
mod google_benchmark;
mod objects;
mod openssl;
mod pasted;

pub use assemble::record;

use crate::ops::Op;
use crate::record::Case;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("not the output of `bssl speed`, `openssl speed` or Google Benchmark")]
    Foreign,
    #[error("the JSON is cut off; copy all of it")]
    CutOff,
    #[error("it mixes the output of {0} and {1}; give each a file of its own")]
    Mixed(&'static str, &'static str),
    #[error("this output of {tool} has no usable X25519 or Ed25519 row; {advice}")]
    NoRows { tool: &'static str, advice: String },
}

/// What one tool's output holds.
#[derive(Debug, Default, PartialEq)]
pub struct Output {
    tool: &'static str,
    /// The command that gives usable rows.
    command: &'static str,
    version: Option<String>,
    /// In RFC 3339 and UTC.
    created: Option<String>,
    rows: Vec<Row>,
    /// A sentence for each 25519 row that was left out without being known as other work.
    warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row {
    case: Case,
    calls: u64,
    ns: u64,
}

impl Row {
    /// `None` unless the figures could be a measurement.
    fn new(op: Op, calls: f64, ns: f64) -> Option<Row> {
        let case = Case {
            op,
            mode: None,
            // The tools sign a few bytes, which cost the same as this tool's 32.
            message_bytes: None,
            threads: None,
            cold: false,
        };
        let is_plausible = (1.0..1e15).contains(&calls)
            && calls.fract() == 0.0
            && (1.0..1e12).contains(&(ns / calls))
            && ns < 1e18;
        is_plausible.then_some(Row {
            case,
            calls: calls as u64,
            ns: ns.round() as u64,
        })
    }

    fn ns_per_call(self) -> f64 {
        self.ns as f64 / self.calls as f64
    }
}

impl Output {
    fn new(tool: &'static str, command: &'static str) -> Output {
        Output {
            tool,
            command,
            ..Output::default()
        }
    }

    /// Takes the row that was read from `text` on a line, or notes that it couldn't be read.
    fn add(&mut self, line: usize, text: &str, row: Option<Row>) {
        match row {
            Some(row) => self.rows.push(row),
            None => self.leave_out(line, text, "can't be read"),
        }
    }

    fn leave_out(&mut self, line: usize, text: &str, reason: &str) {
        let quote: String = text.trim().chars().take(100).collect();
        let warning = format!("line {line} {reason} and was left out: `{quote}`");
        self.warnings.push(warning);
    }
}

/// Reads one tool's output.
pub fn parse(text: &str) -> Result<Output, Error> {
    let text = pasted::undecorate(text);
    let objects = objects::find(&text)?;
    let outputs = [
        bssl::read(&text, &objects),
        google_benchmark::read(&text, &objects),
        openssl::read(&text),
    ];
    let (mut usable, mut unusable): (Vec<_>, Vec<_>) =
        (outputs.into_iter().flatten()).partition(|output| !output.rows.is_empty());
    if let [first, second, ..] = &usable[..] {
        return Err(Error::Mixed(first.tool, second.tool));
    }
    let Some(mut output) = usable.pop() else {
        unusable.sort_by_key(|output| output.warnings.is_empty());
        return Err(unusable.first().map_or(Error::Foreign, no_rows));
    };
    let others = unusable.into_iter().flat_map(|other| other.warnings);
    output.warnings.extend(others);
    if pasted::has_before_and_after(&text) && repeats_a_row(&output) {
        let warning = "it seems to hold a before and an after, and their rows were pooled as \
                       repeats; give each a file of its own";
        output.warnings.push(warning.to_owned());
    }
    Ok(output)
}

fn no_rows(output: &Output) -> Error {
    let remedy = format!("run `{}`", output.command);
    Error::NoRows {
        tool: output.tool,
        advice: output.warnings.first().cloned().unwrap_or(remedy),
    }
}

fn repeats_a_row(output: &Output) -> bool {
    let first = output.rows[0].case;
    output.rows[1..].iter().any(|row| row.case == first)
}

#[cfg(test)]
mod tests;
