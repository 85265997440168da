//! Reads a record of this format version that a later release wrote.
//!
//! That release may know more operations, and more ways to run them. Their series are skipped, with
//! a warning in the record. Reading one as a case that we know would give a wrong figure.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Case, Record};
use crate::gather::gather;
use crate::ops::Op;

const CASE_FIELDS: [&str; 6] = ["op", "mode", "message_bytes", "batch", "threads", "cold"];
const OTHER_FIELDS: [&str; 3] = ["subject", "derived", "samples"];

/// `None` if the text is no record, even without what this release doesn't know.
pub(super) fn read(text: &str) -> Option<Record> {
    let mut json: Value = serde_json::from_str(text).ok()?;
    let skipped = skip_series(json.get_mut("series")?.as_array_mut()?);
    for subject in json.get_mut("subjects")?.as_array_mut()? {
        forget_operations(subject.as_object_mut()?);
    }
    if let Some(traces) = json.get_mut("traces").and_then(Value::as_array_mut) {
        traces.retain(|trace| trace["case"]["op"].as_str().is_none_or(is_known));
    }
    // By way of text, or the whole reader would be compiled a second time.
    let mut record: Record = serde_json::from_str(&json.to_string()).ok()?;
    record.warnings.extend(skipped.iter().map(|case| {
        format!("Skipped {case}, which this speed25519 doesn't know; upgrade it to see that.")
    }));
    Some(record)
}

/// Gives the names of the cases that it took out.
fn skip_series(all: &mut Vec<Value>) -> BTreeSet<String> {
    let identity = |series: &Value| {
        Some((
            Case::deserialize(series).ok()?,
            series["subject"].to_string(),
        ))
    };
    let plain = all
        .iter()
        .filter(|series| unknown_fields(series).is_empty());
    let mut taken: BTreeSet<_> = gather(plain.filter_map(identity));
    let mut skipped = BTreeSet::new();
    all.retain_mut(|series| {
        let Some(op) = series["op"].as_str() else {
            return true;
        };
        let unknown = unknown_fields(series);
        // A number or a flag is taken to say what was timed. Anything else is only a remark,
        // unless it is all that tells two series apart.
        let has_parameter = unknown.iter().any(|(_, it)| it.is_number() || *it == true);
        let is_twin = !unknown.is_empty() && identity(series).is_some_and(|it| !taken.insert(it));
        let mode = series["mode"]
            .as_str()
            .filter(|_| Case::deserialize(&*series).is_err());
        if !is_known(op) || mode.is_some() || has_parameter || is_twin {
            let details = unknown
                .iter()
                .map(|(name, value)| format!(" with {name} {value}"));
            let mode = mode.map(|mode| format!(" in mode {mode}"));
            skipped.insert(op.to_owned() + &mode.into_iter().chain(details).collect::<String>());
            return false;
        }
        if let Some(fields) = series.as_object_mut() {
            fields.retain(|name, _| is_known_field(name));
        }
        true
    });
    skipped
}

fn is_known_field(name: &str) -> bool {
    CASE_FIELDS.contains(&name) || OTHER_FIELDS.contains(&name)
}

fn unknown_fields(series: &Value) -> Vec<(String, Value)> {
    let fields = series.as_object().into_iter().flatten();
    let unknown = fields.filter(|(name, _)| !is_known_field(name));
    unknown
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

fn is_known(op: &str) -> bool {
    Op::deserialize(Value::from(op)).is_ok()
}

/// Takes the unknown operations out of what is said about a subject.
fn forget_operations(subject: &mut Map<String, Value>) {
    fn keep_known(by_op: &mut Value) {
        match by_op {
            Value::Object(map) => {
                map.retain(|op, _| is_known(op));
                map.values_mut().for_each(keep_known);
            }
            Value::Array(list) => list.retain(|op| op.as_str().is_none_or(is_known)),
            _ => {}
        }
    }
    for field in ["picks", "counts", "products", "vector_products", "absent"] {
        subject.get_mut(field).map(keep_known);
    }
}
