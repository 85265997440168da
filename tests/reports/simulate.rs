//! Simulates runs on a machine whose true costs and noise are chosen by the test.

use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use serde_json::{Value, json};

const CALLS: f64 = 1000.0;
pub const GHZ: f64 = 3.0;

#[derive(Clone)]
pub struct Simulation {
    pub machine: String,
    /// Names, and times relative to the cases'.
    pub subjects: Vec<(String, f64)>,
    /// A case's fields, and its nanoseconds per call.
    pub cases: Vec<(Value, f64)>,
    pub processes: usize,
    pub rounds: usize,
    pub noise: Noise,
    /// How much longer everything takes, the reference workload included.
    pub pace: f64,
    /// Also the record's time, in hours.
    pub seed: u64,
}

/// Relative standard deviations, and rates per lap.
#[derive(Clone, Copy, Default)]
pub struct Noise {
    pub lap: f64,
    /// Of one subject in one process, as from its memory layout.
    pub layout: f64,
    /// Of each step of the machine's wandering pace.
    pub drift: f64,
    /// Slow laps that the record doesn't flag.
    pub outliers: f64,
    pub preemptions: f64,
}

impl Noise {
    pub const QUIET: Self = Self {
        lap: 0.002,
        layout: 0.001,
        drift: 0.0,
        outliers: 0.0,
        preemptions: 0.0,
    };
    pub const BUSY: Self = Self {
        lap: 0.01,
        layout: 0.004,
        drift: 0.02,
        outliers: 0.04,
        preemptions: 0.1,
    };
}

pub fn case(op: &str) -> Value {
    match op {
        "ed25519-sign" | "ed25519-verify" => json!({"op": op, "message_bytes": 32}),
        _ => json!({"op": op}),
    }
}

impl Simulation {
    /// The headline operations at 20, 60 and 80 µs, without noise.
    pub fn of(subjects: &[(&str, f64)]) -> Self {
        let headline = [
            ("ed25519-sign", 20e3),
            ("ed25519-verify", 60e3),
            ("x25519-exchange", 80e3),
        ];
        Self {
            machine: "c6i".to_owned(),
            subjects: subjects
                .iter()
                .map(|&(name, time)| (name.to_owned(), time))
                .collect(),
            cases: headline.map(|(op, ns)| (case(op), ns)).into(),
            processes: 6,
            rounds: 4,
            noise: Noise::default(),
            pace: 1.0,
            seed: 0,
        }
    }

    /// `auto` at `speedup` times the rate of `portable`.
    pub fn gain(machine: &str, speedup: f64) -> Self {
        Self {
            machine: machine.to_owned(),
            ..Self::of(&[("portable", 1.0), ("auto", 1.0 / speedup)])
        }
    }

    /// Every kind of row, for 12 subjects. Each name is `length` characters long.
    pub fn crowded(machine: usize, length: usize) -> Self {
        let name = |kind: &str, number: usize| format!("{:W<length$}", format!("{kind}{number}-"));
        let mut run = Self {
            machine: name("m", machine),
            noise: Noise::BUSY,
            seed: machine as u64,
            ..Self::of(&[])
        };
        run.subjects = (0..12)
            .map(|number| (name("s", number), 1.0 / (1.0 + 0.3 * number as f64)))
            .collect();
        run.cases = vec![
            (case("ed25519-sign"), 20e3),
            (json!({"op": "ed25519-sign", "message_bytes": 0}), 19.9e3),
            (json!({"op": "ed25519-sign", "message_bytes": 1 << 20}), 4e6),
            (
                json!({"op": "ed25519-sign", "message_bytes": 32, "threads": 1}),
                20e3,
            ),
            (
                json!({"op": "ed25519-sign", "message_bytes": 32, "threads": 4}),
                8e3,
            ),
            (
                json!({"op": "ed25519-sign", "message_bytes": 32, "cold": true}),
                50e3,
            ),
        ];
        run
    }

    pub fn record(&self) -> Value {
        let mut rng = Rng::with_seed(self.seed);
        let paces: Vec<Vec<f64>> = (0..self.processes).map(|_| self.paces(&mut rng)).collect();
        let mut series = Vec::new();
        for (case, ns) in &self.cases {
            for (subject, time) in &self.subjects {
                let samples = paces
                    .iter()
                    .enumerate()
                    .map(|(process, paces)| self.samples(&mut rng, ns * time, process, paces));
                let mut fields = case.clone();
                fields["subject"] = json!(subject);
                fields["samples"] = samples.collect();
                series.push(fields);
            }
        }
        let process = |paces: &Vec<f64>| {
            let clock: Vec<f64> = paces.iter().map(|pace| GHZ / pace).collect();
            json!({"clock_ghz": clock, "reference_ns": paces.iter().map(|pace| (1e6 * pace) as u64).collect::<Value>()})
        };
        let created = UNIX_EPOCH + Duration::from_secs(1_800_000_000 + 3600 * self.seed);
        json!({
            "format": "speed25519",
            "version": 1,
            "created": humantime::format_rfc3339(created).to_string(),
            "origin": {"kind": "measured"},
            "cycle_source": "estimated",
            "machine": {"name": self.machine, "cpu": "Simulated", "cpu_id": "simulated", "max_threads": 4},
            "build": {"version": "0.1.0", "sha256": "00", "optimised": true},
            "settings": {"arguments": ["run", "--time", "5s"], "seconds": 5.0, "reference": 1},
            "subjects": self.subjects.iter().map(|(name, _)| json!({"name": name})).collect::<Value>(),
            "processes": paces.iter().map(process).collect::<Value>(),
            "series": series,
        })
    }

    /// The same costs, as a model would predict them.
    pub fn modelled(&self) -> Value {
        let mut record = Self {
            processes: 1,
            rounds: 1,
            ..self.clone()
        }
        .record();
        record["origin"] = json!({"kind": "modelled", "tool": "a test"});
        record["cycle_source"] = json!("modelled");
        record["processes"] = json!([]);
        for samples in samples(&mut record) {
            samples["process"] = Value::Null;
            count(samples);
        }
        record
    }

    /// The same run with a PMU, which counts two instructions a cycle and no cache misses.
    pub fn counted(&self) -> Value {
        let mut record = self.record();
        record["cycle_source"] = json!("pmu");
        samples(&mut record).for_each(count);
        record
    }

    fn paces(&self, rng: &mut Rng) -> Vec<f64> {
        let mut pace = self.pace * factor(rng, 3.0 * self.noise.drift);
        let wander = |_| {
            pace *= factor(rng, self.noise.drift);
            pace
        };
        (0..self.rounds).map(wander).collect()
    }

    fn samples(&self, rng: &mut Rng, ns: f64, process: usize, paces: &[f64]) -> Value {
        let ns = ns * CALLS * factor(rng, self.noise.layout);
        let preempted: Vec<usize> = (0..self.rounds)
            .filter(|_| rng.f64() < self.noise.preemptions)
            .collect();
        let lap = |(round, pace): (usize, &f64)| {
            let outlier = if rng.f64() < self.noise.outliers {
                1.0 + rng.f64()
            } else {
                1.0
            };
            let wait = if preempted.contains(&round) {
                40.0
            } else {
                1.0
            };
            (ns * pace * factor(rng, self.noise.lap) * outlier * wait).round() as u64
        };
        let laps: Value = paces.iter().enumerate().map(lap).collect();
        json!({"process": process, "calls": CALLS as u64, "ns": laps, "preempted": preempted})
    }
}

/// Every process's samples of every series.
pub fn samples(record: &mut Value) -> impl Iterator<Item = &mut Value> {
    let series = record["series"].as_array_mut().unwrap();
    series
        .iter_mut()
        .flat_map(|series| series["samples"].as_array_mut().unwrap())
}

fn count(samples: &mut Value) {
    let cycles = |ns: &Value| ns.as_f64().unwrap() * GHZ;
    samples["cycles"] = samples["ns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|ns| cycles(ns) as u64)
        .collect();
    samples["counters"] =
        json!({"instructions": 2.0 * cycles(&samples["ns"][0]) / CALLS, "branch_misses": 7.0});
}

/// `record` with the value at each JSON pointer set.
pub fn with<const N: usize>(mut record: Value, changes: [(&str, Value); N]) -> Value {
    for (pointer, value) in changes {
        let (parent, field) = pointer.rsplit_once('/').unwrap();
        record.pointer_mut(parent).unwrap()[field] = value;
    }
    record
}

/// Log-normal, by Box and Muller.
fn factor(rng: &mut Rng, deviation: f64) -> f64 {
    let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos();
    (deviation * normal).exp()
}
