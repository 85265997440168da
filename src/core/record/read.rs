//! Turns text into a record that later code can rely on, and back.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{FORMAT, Record, Samples, Series, VERSION};

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    /// The text may still be another tool's output.
    #[error("not a speed25519 record")]
    Foreign,
    #[error("the record is cut off at line {0}; copy it or measure it again")]
    CutOff(usize),
    #[error(
        "the record has format version {0}, newer than this speed25519 reads ({VERSION}); upgrade speed25519"
    )]
    Newer(u64),
    #[error("the record is damaged: {0}")]
    Damaged(String),
}

/// The fields that every version of the format has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl Record {
    /// Parses and validates a record.
    pub fn from_json(text: &str) -> Result<Self, ParseError> {
        let record: Record = match serde_json::from_str(text) {
            Ok(record) => record,
            Err(error) => super::newer::read(text).ok_or_else(|| diagnose(text, &error))?,
        };
        check_header(&record.format, record.version.into())?;
        record.validate().map_err(ParseError::Damaged)?;
        Ok(record)
    }

    /// The record as a file holds it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record's maps have string keys") + "\n"
    }

    fn validate(&self) -> Result<(), String> {
        if let Some(created) = &self.created {
            humantime::parse_rfc3339_weak(created)
                .map_err(|_| format!("`created` is {created:?}, not a UTC time in RFC 3339"))?;
        }
        let mut clocks = self.processes.iter().flat_map(|process| &process.clock_ghz);
        if let Some(clock) = clocks.find(|&&ghz| !is_amount(ghz)) {
            return Err(format!("a process has a clock of {clock} GHz"));
        }
        let counts = self
            .subjects
            .iter()
            .flat_map(|subject| subject.counts.values());
        let products = self
            .subjects
            .iter()
            .flat_map(|subject| [&subject.products, &subject.vector_products]);
        if !self.machine.cycles_per_product.is_none_or(is_amount) {
            return Err("`cycles_per_product` is out of range".to_owned());
        }
        if !counts
            .chain(products)
            .flat_map(|of_op| of_op.values())
            .copied()
            .all(is_amount)
        {
            return Err("an operation count is out of range".to_owned());
        }
        let mut seen = BTreeSet::new();
        for series in &self.series {
            let checked = if seen.insert((series.case, &series.subject)) {
                self.validate_series(series)
            } else {
                Err("appears twice")
            };
            checked.map_err(|fault| format!("{} of {} {fault}", series.case.op, series.subject))?;
        }
        for trace in &self.traces {
            let (op, subject) = (trace.case.op, &trace.subject);
            (trace.validate())
                .map_err(|fault| format!("the trace of {op} of {subject} {fault}"))?;
        }
        Ok(())
    }

    fn validate_series(&self, series: &Series) -> Result<(), &'static str> {
        if series.case.threads == Some(0) {
            return Err("ran on no threads");
        }
        if series.case.batch == Some(0) || series.case.batch.is_some() != series.case.op.is_batch()
        {
            return Err("has a `batch` that doesn't suit its operation");
        }
        let mut seen = BTreeSet::new();
        for process in series.samples.iter().filter_map(|samples| samples.process) {
            if process >= self.processes.len() {
                return Err("names a process that the record lacks");
            }
            if !seen.insert(process) {
                return Err("has two sets of samples from one process");
            }
        }
        series.samples.iter().try_for_each(validate_samples)
    }
}

fn validate_samples(samples: &Samples) -> Result<(), &'static str> {
    let rounds = samples.ns.len();
    let counters = &samples.counters;
    let counts = [
        counters.instructions,
        counters.branch_misses,
        counters.cache_misses,
    ];
    let probed = [samples.clock_mhz.len(), samples.crowding.len()];
    let mut off_cpu = samples.lost_ns.iter().chain(&samples.waited_ns);
    if rounds > 0 && samples.calls == 0 {
        Err("has laps of no calls")
    } else if rounds > 0 && samples.ns.iter().all(|&ns| ns == 0) {
        Err("took no time")
    } else if !samples.cycles.is_empty() && samples.cycles.len() != rounds {
        Err("has different numbers of times and cycle counts")
    } else if probed
        .into_iter()
        .any(|count| count != 0 && count != rounds)
    {
        Err("has different numbers of times and probes")
    } else if samples.clock_mhz.contains(&Some(0)) {
        Err("has a clock of 0 MHz")
    } else if samples
        .preempted
        .iter()
        .any(|&round| round as usize >= rounds)
    {
        Err("was preempted in a round that it lacks")
    } else if off_cpu.any(|&(round, ns)| samples.ns.get(round as usize) < Some(&ns)) {
        Err("was off its CPU for longer than it ran")
    } else if !counts.into_iter().flatten().all(is_amount) {
        Err("has a counter out of range")
    } else {
        Ok(())
    }
}

/// Whether a number is a plausible amount of something, which also keeps later products finite.
fn is_amount(value: f64) -> bool {
    value == 0.0 || (1e-18..=1e18).contains(&value)
}

fn check_header(format: &str, version: u64) -> Result<(), ParseError> {
    if format != FORMAT {
        Err(ParseError::Foreign)
    } else if version > VERSION.into() {
        Err(ParseError::Newer(version))
    } else if version == 0 {
        Err(ParseError::Damaged("there is no version 0".to_owned()))
    } else {
        Ok(())
    }
}

/// Says why `text` didn't parse. A newer record may fail anywhere, so its header is read alone.
fn diagnose(text: &str, error: &serde_json::Error) -> ParseError {
    let damaged = || ParseError::Damaged(error.to_string());
    match serde_json::from_str::<Header>(text) {
        Ok(header) => check_header(&header.format, header.version)
            .err()
            .unwrap_or_else(damaged),
        Err(_) if !claims_to_be_a_record(text) => ParseError::Foreign,
        Err(cut) if cut.is_eof() => ParseError::CutOff(cut.line()),
        Err(_) => damaged(),
    }
}

fn claims_to_be_a_record(text: &str) -> bool {
    text.split("\"format\"").skip(1).any(|rest| {
        let value = rest.trim_start().strip_prefix(':').map(str::trim_start);
        value.is_some_and(|value| value.starts_with(&format!("\"{FORMAT}\"")))
    })
}
