//! `bssl speed` of AWS-LC and of earlier BoringSSL, as text or with `-json`.

use super::objects::Object;
use super::pasted::{Pattern, lines_with, names_the_curve, pattern};
use super::{Output, Row};
use crate::ops::Op;

const ROWS: [(&str, Op); 6] = [
    ("Ed25519 key generation", Op::Ed25519Keygen),
    ("Ed25519 signing", Op::Ed25519Sign),
    ("Ed25519 verify", Op::Ed25519Verify),
    ("Curve25519 base-point multiplication", Op::X25519Base),
    (
        "Curve25519 arbitrary point multiplication",
        Op::X25519Shared,
    ),
    ("ECDH X25519", Op::X25519Exchange),
];

/// Words in the names of rows that mention the curve and measure something else.
const OTHER_WORK: [&str; 7] = [
    "EVP",
    "SPAKE2",
    "Kyber",
    "MLKEM",
    "Ed25519ph",
    "PKCS",
    "HPKE",
];

// The rate in brackets is rounded and often decorated, so it is computed instead.
static TEXT_ROW: Pattern = pattern!(
    r"Did (\d+|\d{1,3}(?:,\d{3})+) (.+?) operations in (\d+|\d{1,3}(?:,\d{3})+) ?[uµμ]s\b"
);

pub fn read(text: &str, objects: &[Object]) -> Option<Output> {
    let mut output = Output::new("bssl speed", "bssl speed -filter 25519");
    let mut is_its_output = false;
    for (number, line) in lines_with(text, &["Did ", " operations in", "ops/sec)"]) {
        let mut rest = line;
        for row in TEXT_ROW.captures_iter(line) {
            is_its_output = true;
            let figure = |index: usize| row[index].replace(',', "").parse().ok();
            add(&mut output, number, &row[2], figure(1), figure(3));
            rest = &line[row.get(0).map_or(0, |whole| whole.end())..];
        }
        if names_the_curve(rest) && !is_other_work(rest) {
            is_its_output = true;
            output.add(number, line, None);
        }
    }
    for object in objects {
        if let Some(name) = object.text("description") {
            is_its_output |= object.has("numCalls") || names_the_curve(name);
            let (calls, time) = (object.number("numCalls"), object.number("microseconds"));
            add(&mut output, object.line, name, calls, time);
        } else if object.has("numCalls") {
            output.leave_out(object.line, "numCalls", "has no description");
        }
    }
    is_its_output.then_some(output)
}

fn add(output: &mut Output, line: usize, name: &str, calls: Option<f64>, us: Option<f64>) {
    match ROWS
        .iter()
        .find(|row| row.0.eq_ignore_ascii_case(name.trim()))
    {
        Some(&(_, op)) => {
            let row = (calls.zip(us)).and_then(|(calls, us)| Row::new(op, calls, us * 1e3));
            output.add(line, name, row);
        }
        None if names_the_curve(name) && !is_other_work(name) => {
            output.leave_out(line, name, "names no known operation");
        }
        None => {}
    }
}

fn is_other_work(name: &str) -> bool {
    OTHER_WORK.iter().any(|word| name.contains(word))
}
