//! Google Benchmark's JSON, as BoringSSL's `bssl_bench` writes it.

use std::time::Duration;

use super::objects::Object;
use super::pasted::{Pattern, lines_with, names_the_curve, pattern};
use super::{Output, Row};
use crate::ops::Op;

const ROWS: [(&str, Op); 5] = [
    ("BM_SpeedEd25519", Op::Ed25519Keygen),
    ("BM_SpeedEd25519Sign", Op::Ed25519Sign),
    ("BM_SpeedEd25519Verify", Op::Ed25519Verify),
    ("BM_SpeedCurve25519BasePointMultiply", Op::X25519Base),
    ("BM_SpeedCurve25519ArbitraryPointMultiply", Op::X25519Shared),
];

static CONSOLE_ROW: Pattern = pattern!(r"BM_\S*25519\S* [\d.]+ [num]?s [\d.]+ [num]?s");
static DATE: Pattern = pattern!(r#""date" ?: ?"([-\d]{10}[T ][:\d]{8})([-+])(\d\d):?(\d\d)""#);

pub fn read(text: &str, objects: &[Object]) -> Option<Output> {
    let command = "bssl_bench --benchmark_filter=25519 --benchmark_format=json";
    let mut output = Output::new("Google Benchmark", command);
    let is_row = |object: &&Object| object.has("real_time") || object.has("iterations");
    let mut rows = objects.iter().filter(is_row).peekable();
    if rows.peek().is_none() {
        let mut lines = lines_with(text, &["BM_"]);
        let is_console_table = lines.any(|(_, line)| CONSOLE_ROW.is_match(line));
        return (is_console_table || text.contains("\"benchmarks\"")).then_some(output);
    }
    rows.for_each(|row| add(&mut output, row));
    output.created = created(text);
    Some(output)
}

fn add(output: &mut Output, object: &Object) {
    let Some(name) = object.text("name").or(object.text("run_name")) else {
        return output.leave_out(object.line, "real_time", "has no name");
    };
    // After the benchmark's own name come options such as `threads:1`, and its arguments.
    let mut parts = name.split('/');
    let benchmark = parts.next().unwrap_or(name);
    let has_arguments = parts.any(|part| !part.contains(':') && !part.ends_with("_time"));
    let is_threaded = object.number("threads").is_some_and(|count| count != 1.0)
        || (name.split('/')).any(|part| part.starts_with("threads:") && part != "threads:1");
    let is_aggregate = object.text("run_type") == Some("aggregate") || object.has("aggregate_name");
    if !names_the_curve(name) || is_threaded || is_aggregate {
        return;
    }
    match ROWS.iter().find(|row| row.0 == benchmark && !has_arguments) {
        _ if object.is_true("error_occurred") || object.is_true("skipped") => {
            output.leave_out(object.line, name, "reports an error");
        }
        Some(&(_, op)) => output.add(object.line, name, row(op, object)),
        None => output.leave_out(object.line, name, "names no known operation"),
    }
}

fn row(op: Op, object: &Object) -> Option<Row> {
    let unit = match object.text("time_unit")? {
        "ns" => 1.0,
        "us" => 1e3,
        "ms" => 1e6,
        "s" => 1e9,
        _ => return None,
    };
    let calls = object.number("iterations")?;
    Row::new(op, calls, object.number("real_time")? * unit * calls)
}

/// The context's local `date`, in UTC.
fn created(text: &str) -> Option<String> {
    let date = DATE.captures(text)?;
    let local = humantime::parse_rfc3339_weak(&date[1]).ok()?;
    let minutes = date[3].parse::<u64>().ok()? * 60 + date[4].parse::<u64>().ok()?;
    let offset = Duration::from_secs(minutes * 60);
    let utc = if &date[2] == "+" {
        local - offset
    } else {
        local + offset
    };
    let years = utc.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs() / (365 * 86_400);
    (years < 1000).then(|| humantime::format_rfc3339_seconds(utc).to_string())
}
