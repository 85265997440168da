//! Whether the 95% intervals cover the truth about that often, under each kind of noise.

use serde_json::Value;

use crate::folder::{RecordFolder, rows};
use crate::simulate::{Noise, Simulation};

const SLOWDOWN: f64 = 1.02;

/// With enough processes for a gate to trim them.
fn runs(noise: Noise, count: u64) -> impl Iterator<Item = Value> {
    let run = Simulation {
        noise,
        processes: 12,
        rounds: 12,
        ..Simulation::of(&[("old", 1.0), ("new", SLOWDOWN)])
    };
    (0..count).map(move |seed| {
        Simulation {
            seed,
            machine: format!("m{seed}"),
            ..run.clone()
        }
        .record()
    })
}

pub fn covers(row: &Value, [low, high]: [&str; 2], truth: f64) -> bool {
    (row[low].as_f64().unwrap()..=row[high].as_f64().unwrap()).contains(&truth)
}

/// The bounds are three standard deviations of the count, so too wide an interval fails as well.
#[track_caller]
pub fn assert_about_95_percent(what: &str, trials: impl Iterator<Item = bool>) {
    let trials: Vec<bool> = trials.collect();
    let rate = trials.iter().filter(|&&covered| covered).count() as f64 / trials.len() as f64;
    println!("{what}: {:.1}% of {}", 100.0 * rate, trials.len());
    assert!(
        (rate - 0.95).abs() < 3.0 * (0.95 * 0.05 / trials.len() as f64).sqrt(),
        "{what}: {rate}"
    );
}

#[test]
fn gains_are_covered_under_each_kind_of_noise() {
    let steady = Noise {
        lap: 0.01,
        ..Noise::default()
    };
    let kinds = [
        (
            "drift",
            Noise {
                drift: 0.03,
                ..steady
            },
        ),
        (
            "outliers",
            Noise {
                outliers: 0.05,
                preemptions: 0.2,
                ..steady
            },
        ),
        (
            "offsets",
            Noise {
                layout: 0.02,
                ..steady
            },
        ),
        ("all at once", Noise::BUSY),
    ];
    for (kind, noise) in kinds {
        let data = RecordFolder::with(runs(noise, 200)).data("report .");
        let gains = rows(&data).iter().filter(|row| row["backend"] == "new");
        let truth = 100.0 * (1.0 / SLOWDOWN - 1.0);
        assert_about_95_percent(
            kind,
            gains.map(|row| covers(row, ["gain_percent_low", "gain_percent_high"], truth)),
        );
    }
}

#[test]
fn times_are_covered() {
    let data = RecordFolder::with(runs(Noise::BUSY, 300)).data("report .");
    let times = rows(&data)
        .iter()
        .filter(|row| row["backend"] == "old" && row["op"] == "ed25519-sign");
    assert_about_95_percent(
        "times",
        times.map(|row| covers(row, ["ns_low", "ns_high"], 20e3)),
    );
}

/// Uncorrected, three rows would all be covered only 86% of the time.
#[test]
fn a_comparisons_rows_are_covered_all_at_once() {
    const TABLES: u64 = 200;
    let folder = RecordFolder::with(runs(Noise::BUSY, TABLES));
    let table = |index| {
        let data = folder.data(&format!("compare {index}.json"));
        rows(&data)
            .iter()
            .all(|row| covers(row, ["low", "high"], 1.0 / SLOWDOWN))
    };
    assert_about_95_percent("whole tables", (0..TABLES).map(table));
}

#[test]
fn pairing_cancels_drift() {
    let noise = Noise {
        lap: 0.002,
        drift: 0.05,
        preemptions: 0.3,
        ..Noise::default()
    };
    let folder = RecordFolder::with(runs(noise, 10));
    for index in 0..10 {
        assert_eq!(
            folder.code(&format!("compare {index}.json --fail-above 1.7%")),
            1
        );
        assert_eq!(
            folder.code(&format!("compare {index}.json --fail-above 2.3%")),
            0
        );
    }
}
