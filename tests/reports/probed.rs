//! Simulates a run with probes, lap by lap.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::folder::{RecordFolder, assert_near, row};
use crate::simulate::{Simulation, with};

pub const OP: &str = "x25519-shared";
const CALLS: f64 = 8.0;
/// A call on a core of one's own.
pub const CYCLES: f64 = 90e3;
/// The probe's readings.
const ALONE: u32 = 2600;
const CROWDED: u32 = 4500;

/// Where a lap is.
#[derive(Clone, Copy)]
pub struct At {
    pub process: usize,
    pub round: usize,
    pub is_long_lived: bool,
}

/// A run of two libraries, `old` and `new`.
#[derive(Clone, Copy)]
pub struct Run {
    pub processes: usize,
    pub long_lived: usize,
    pub is_crowded: fn(At) -> bool,
    /// New's cycles over old's.
    pub new: fn(At) -> f64,
    /// What new sleeps in a lap.
    pub waited_ns: fn(At) -> u64,
    /// How much longer each takes on a crowded core, and its own clock.
    pub crowding: [f64; 2],
    pub ghz: [f64; 2],
    pub seed: u64,
}

pub const SAME: Run = Run {
    processes: 100,
    long_lived: 1,
    is_crowded: |at| at.round % 5 < 3,
    new: |_| 1.0,
    waited_ns: |_| 0,
    crowding: [1.8; 2],
    ghz: [3.0; 2],
    seed: 0,
};

impl Run {
    pub fn record(self) -> Value {
        let mut random = Rng::with_seed(self.seed);
        let laps = |process| {
            let is_long_lived = process >= self.processes;
            let rounds = 0..if is_long_lived { 1200 } else { 20 };
            rounds.map(move |round| At {
                process,
                round,
                is_long_lived,
            })
        };
        let all = || 0..self.processes + self.long_lived;
        let series = [0, 1].map(|subject| {
            let samples = all().map(|process| self.samples(subject, laps(process).collect(), &mut random));
            json!({"op": OP, "subject": (["old", "new"][subject]), "samples": samples.collect::<Value>()})
        });
        let process = |process| {
            let reference =
                |at| (6e4 / self.ghz[0] * if (self.is_crowded)(at) { 1.4 } else { 1.0 }) as u64;
            json!({
                "long_lived": process >= self.processes,
                "clock_ghz": laps(process).map(|_| self.ghz[0]).collect::<Value>(),
                "reference_ns": laps(process).map(reference).collect::<Value>(),
            })
        };
        let shell = Simulation {
            seed: self.seed,
            ..Simulation::of(&[])
        };
        with(
            shell.record(),
            [
                ("/settings/probing", json!({"crowded_above": 2875})),
                (
                    "/subjects",
                    json!([{"name": "old", "kind": "library"}, {"name": "new", "kind": "library"}]),
                ),
                ("/processes", all().map(process).collect()),
                ("/series", series.into()),
            ],
        )
    }

    fn samples(self, subject: usize, laps: Vec<At>, random: &mut Rng) -> Value {
        let waited = |at| {
            if subject == 1 {
                (self.waited_ns)(at)
            } else {
                0
            }
        };
        let ns = |&at: &At| {
            let own = if subject == 1 { (self.new)(at) } else { 1.0 };
            let crowding = if (self.is_crowded)(at) {
                self.crowding[subject]
            } else {
                1.0
            };
            let noise = 1.0 + 0.01 * (random.f64() - 0.5);
            (CALLS * CYCLES / self.ghz[subject] * own * crowding * noise) as u64 + waited(at)
        };
        let each = |value: &dyn Fn(At) -> u32| laps.iter().map(|&at| value(at)).collect::<Value>();
        let waits = laps.iter().filter(|&&at| waited(at) > 0);
        json!({
            "process": laps[0].process,
            "calls": CALLS as u64,
            "ns": laps.iter().map(ns).collect::<Value>(),
            "waited_ns": waits.map(|&at| json!([at.round, waited(at)])).collect::<Value>(),
            "clock_mhz": each(&|_| (self.ghz[subject] * 1e3) as u32),
            "crowding": each(&|at| if (self.is_crowded)(at) { CROWDED } else { ALONE }),
        })
    }

    /// The exit code of a 1% gate, and new's time over old's, on which `report` must agree.
    pub fn gate(self) -> (i32, Value) {
        let folder = RecordFolder::with([self.record()]);
        let ran = folder.run("compare 0.json --fail-above 1% -f json");
        let speedup = ran.json()["rows"][0]["speedup"].as_f64().unwrap();
        let gain = &row(&folder.data("report 0.json"), OP, "new")["gain_percent"].clone();
        assert_near(gain, 100.0 * (speedup - 1.0), 1e-9);
        (ran.code.unwrap(), json!(1.0 / speedup))
    }
}
