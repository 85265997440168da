//! `openssl speed`, as a table or with `-mr`. The table's times round to zero, so its rates are read.

use super::pasted::{Pattern, lines_with, pattern};
use super::{Output, Row};
use crate::ops::Op;

const AGREEMENT: &[Op] = &[Op::X25519Shared];
const SIGNATURE: &[Op] = &[Op::Ed25519Sign, Op::Ed25519Verify];

/// The calls that a rate is recorded over.
const CALLS: f64 = 1e6;

// Rates always have decimals, so one without them was cut off.
static ROWS: [(Pattern, &[Op]); 4] = [
    (
        pattern!(r"253 bits? \w+ \(X25519\) [\d.]+s (\d+\.\d+)(?: |$)"),
        AGREEMENT,
    ),
    (
        pattern!(r"253 bits? \w+ \(Ed25519\) [\d.]+s [\d.]+s (\d+\.\d+) (\d+\.\d+)(?: |$)"),
        SIGNATURE,
    ),
    (pattern!(r"\+F5:\d+:253:(\d+\.\d+):"), AGREEMENT),
    (
        pattern!(r"\+F[46]:\d+:253:(?:Ed25519:)?(\d+\.\d+):(\d+\.\d+)(?: |$)"),
        SIGNATURE,
    ),
];
static MEANT_AS_A_ROW: Pattern = pattern!(r"bits? \S+ \((?:X|Ed)25519|\+F[456]:\d*:253\b");
static ITS_OUTPUT: Pattern =
    pattern!(r"Doing .+ for \d+s|\+(?:DTP?|R\d*|F\d*):\S|sign/s verify/s|op op/s|bytes per second");
static VERSION: Pattern = pattern!(r"(?:^| )version: (\d[-+.\w]*)");

pub fn read(text: &str) -> Option<Output> {
    let mut output = Output::new("openssl speed", "openssl speed ed25519 ecdhx25519");
    // With `-multi`, each child's rows follow `Got:`, and the rows without it are their totals.
    let mut children = 0;
    for (number, line) in lines_with(text, &["25519", ":253", "Forked child", "version: "]) {
        if let Some((_, child)) = line.split_once("Forked child ") {
            children = child
                .trim()
                .parse()
                .map_or(children, |last: u16| u32::from(last) + 1);
        } else if let Some(version) = VERSION.captures(line) {
            output.version = Some(format!("OpenSSL {}", &version[1]));
        } else if !line.contains("Got: ") {
            let threads = (children > 1).then_some(children);
            add(&mut output, number, line, threads);
        }
    }
    let is_its_output = !(output.rows.is_empty() && output.warnings.is_empty())
        || lines_with(text, &["Doing ", "+", "/s", "bytes per second"])
            .any(|(_, line)| ITS_OUTPUT.is_match(line));
    is_its_output.then_some(output)
}

fn add(output: &mut Output, number: usize, line: &str, threads: Option<u32>) {
    let found = (ROWS.iter()).find_map(|(pattern, ops)| Some((pattern.captures(line)?, ops)));
    let Some((rates, ops)) = found else {
        if MEANT_AS_A_ROW.is_match(line) {
            output.add(number, line, None);
        }
        return;
    };
    for (index, &op) in ops.iter().enumerate() {
        let rate = rates[index + 1].parse::<f64>().ok();
        let mut row = rate.and_then(|rate| Row::new(op, CALLS, CALLS * 1e9 / rate));
        if let Some(row) = &mut row {
            row.case.threads = threads;
        }
        output.add(number, line, row);
    }
}
