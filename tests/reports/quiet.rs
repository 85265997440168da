//! Figures and verdicts from records with probes, whose laps the tests choose.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::coverage::{assert_about_95_percent, covers};
use crate::folder::{RecordFolder, assert_has, assert_near, row, rows};
use crate::probed::{At, CYCLES, OP, Run, SAME};
use crate::simulate::with;

#[test]
fn figures_are_those_of_a_core_of_ones_own() {
    let data = RecordFolder::with([Run {
        crowding: [1.8, 1.3],
        ..SAME
    }
    .record()])
    .data("report 0.json");
    let old = row(&data, OP, "old");
    assert_near(&old["cycles"], CYCLES, 50.0);
    assert_near(&old["ns"], 30e3, 20.0);
    assert_near(&old["ns_observed"], 30e3 * (0.4 + 0.6 * 1.8), 20.0);
    assert_near(&old["quiet_percent"], 40.0, 1e-9);
    assert_near(&old["ghz"], 3.0, 1e-6);
    assert_eq!(old["marks"], json!([]));
    assert_near(&row(&data, OP, "new")["gain_percent"], 0.0, 0.1);
}

#[test]
fn a_core_that_is_never_quiet_is_marked_and_still_gated() {
    let crowded = Run {
        is_crowded: |_| true,
        ..SAME
    };
    let data = RecordFolder::with([crowded.record()]).data("report 0.json");
    assert_eq!(row(&data, OP, "old")["marks"], json!(["contended"]));
    assert_near(&row(&data, OP, "old")["cycles"], 1.8 * CYCLES, 100.0);
    assert_eq!(
        [
            crowded,
            Run {
                new: |_| 1.02,
                ..crowded
            }
        ]
        .map(|run| run.gate().0),
        [0, 1]
    );
}

#[test]
fn a_core_without_a_profile_or_without_smt_is_not_taken_for_crowded() {
    // A narrow core, whose probe always reads what a crowded wide one's would.
    let narrow = Run {
        is_crowded: |_| true,
        ..SAME
    }
    .record();
    let unknown = with(narrow.clone(), [("/settings/probing", json!({}))]);
    let mut one_thread = narrow;
    crate::simulate::samples(&mut one_thread).for_each(|samples| samples["crowding"] = json!([]));
    for record in [unknown, one_thread] {
        let data = RecordFolder::with([record]).data("report 0.json");
        assert_eq!(row(&data, OP, "old")["marks"], json!([]));
        assert_near(&row(&data, OP, "old")["quiet_percent"], 100.0, 1e-9);
    }
}

#[test]
fn time_that_was_taken_away_is_not_the_subjects() {
    for run in [
        SAME,
        Run {
            is_crowded: |_| true,
            ..SAME
        },
    ] {
        let mut record = run.record();
        for samples in record["series"][1]["samples"].as_array_mut().unwrap() {
            samples["ns"][4] = json!(samples["ns"][4].as_u64().unwrap() + 4_000_000);
            samples["preempted"] = json!([4]);
            samples["lost_ns"] = json!([[4, 4_000_000]]);
        }
        assert_eq!(
            RecordFolder::with([record]).code("compare 0.json --fail-above 1%"),
            0
        );
    }
}

#[test]
fn every_kind_of_own_cost_counts_in_full() {
    fn late(at: At, rounds: usize) -> bool {
        at.is_long_lived && at.round >= rounds
    }
    let twice = Run {
        long_lived: 2,
        is_crowded: |at| at.round % 5 == 0,
        ..SAME
    };
    let costs = [
        (
            "small bursts",
            Run {
                new: |at| {
                    if (at.round + at.process) % 10 == 0 {
                        1.6
                    } else {
                        1.0
                    }
                },
                ..twice
            },
            1.06,
        ),
        (
            "bursts that only crowded laps have",
            Run {
                new: |at| if at.round % 20 == 5 { 4.0 } else { 1.0 },
                crowding: [1.0; 2],
                ..twice
            },
            1.15,
        ),
        (
            "sleeps",
            Run {
                waited_ns: |at| if at.round % 20 == 5 { 1_000_000 } else { 0 },
                ..twice
            },
            1.0 + 50.0 / 240.0,
        ),
        (
            "one process in ten",
            Run {
                processes: 200,
                new: |at| if at.process % 10 == 3 { 1.5 } else { 1.0 },
                ..twice
            },
            1.05,
        ),
        (
            "age",
            Run {
                new: |at| if late(at, 600) { 2.0 } else { 1.0 },
                ..twice
            },
            2.0,
        ),
        (
            "bursts too rare for a fresh process",
            Run {
                new: |at| if at.round % 100 == 99 { 8.0 } else { 1.0 },
                ..twice
            },
            1.06,
        ),
    ];
    for (kind, run, slowdown) in costs {
        println!("{kind}");
        let (code, found) = run.gate();
        assert_near(&found, slowdown, 0.01);
        assert_eq!(code, 1);
    }
}

/// Most fresh processes are too short to meet an interrupt, and every long-lived one meets many.
#[test]
fn a_cost_that_fresh_processes_have_on_average_is_not_put_down_to_age() {
    fn interrupted(at: At) -> f64 {
        let is_hit = (20 * at.process + at.round) % 100 == 3;
        if is_hit { 7.0 } else { 1.0 }
    }
    let figure = |new, long_lived| {
        let run = Run {
            processes: 400,
            long_lived,
            is_crowded: |_| false,
            new,
            ..SAME
        };
        let report = RecordFolder::with([run.record()]).data("report 0.json");
        let row = row(&report, OP, "new");
        ["cycles", "cycles_high"].map(|field| json!(row[field].as_f64().unwrap() / CYCLES))
    };
    let [fresh, fresh_high] = figure(interrupted, 0).map(|it| it.as_f64().unwrap());
    assert_near(&json!(fresh), 1.06, 0.005);
    for long_lived in [1, 2] {
        let [cost, high] = figure(interrupted, long_lived);
        assert_near(&cost, fresh, 0.001);
        assert_near(&high, fresh_high, 0.001);
    }
    let aged = |at: At| interrupted(at) * if at.round >= 600 { 1.2 } else { 1.0 };
    assert_near(&figure(aged, 2)[0], 1.2 * 1.06, 0.01);
}

#[test]
fn one_long_lived_process_neither_passes_nor_fails_a_library_by_itself() {
    let aged = Run {
        new: |at| if at.round >= 600 { 1.2 } else { 1.0 },
        ..SAME
    };
    assert_eq!(aged.gate().0, 3);
    let only_the_first = Run {
        long_lived: 2,
        new: |at| {
            if at.process == 100 && at.round >= 600 {
                1.2
            } else {
                1.0
            }
        },
        ..SAME
    };
    assert_eq!(only_the_first.gate().0, 0);
    let by_layout = Run {
        long_lived: 2,
        new: |at| if at.is_long_lived { 1.2 } else { 1.0 },
        ..SAME
    };
    assert_eq!(by_layout.gate().0, 0);
}

#[test]
fn a_tight_gate_needs_enough_processes_to_have_met_a_slow_one() {
    let folder = RecordFolder::with([Run {
        processes: 20,
        ..SAME
    }
    .record()]);
    folder
        .run("compare 0.json --fail-above 1%")
        .exits(3)
        .prints("only some processes");
    assert_eq!(folder.code("compare 0.json --fail-above 5%"), 0);
    // Processes that were never quiet count, unless one of them is the slow one.
    let few_quiet = Run {
        is_crowded: |at| (30..100).contains(&at.process),
        ..SAME
    };
    assert_eq!(few_quiet.gate().0, 0);
    assert_eq!(
        Run {
            new: |at| if at.process % 10 == 0 && (30..100).contains(&at.process) {
                1.5
            } else {
                1.0
            },
            ..few_quiet
        }
        .gate()
        .0,
        3
    );
}

#[test]
fn a_lower_clock_is_charged_to_its_cause_and_pointed_out() {
    let licensed = Run {
        new: |_| 0.9,
        ghz: [2.4, 1.8],
        ..SAME
    };
    let folder = RecordFolder::with([
        licensed.record(),
        Run {
            ghz: [3.0; 2],
            seed: 1,
            ..SAME
        }
        .record(),
    ]);
    assert_has(
        &folder.text("report 0.json"),
        "new takes fewer cycles than old but more time: it ran at 1.80 GHz",
    );
    assert!(!folder.text("report 1.json").contains("fewer cycles"));
    assert_near(&licensed.gate().1, 1.2, 0.002);
    let between = folder.data("compare 1.json 0.json --after new");
    assert_near(&rows(&between)[0]["speedup"], 1.0 / 1.2, 0.002);
}

#[test]
fn quiet_records_decide_one_percent_whatever_the_clock_and_the_crowding() {
    let later = Run {
        ghz: [2.5; 2],
        is_crowded: |at| at.round % 5 > 0,
        crowding: [1.3; 2],
        seed: 1,
        ..SAME
    };
    let never_quiet = Run {
        is_crowded: |_| true,
        ..later
    };
    let runs = [
        SAME,
        later,
        Run {
            new: |_| 1.02,
            seed: 2,
            ..later
        },
        never_quiet,
    ];
    let folder = RecordFolder::with(runs.map(Run::record));
    let gate = |new| folder.code(&format!("compare 0.json {new}.json --fail-above 1%"));
    assert_eq!([1, 2, 3].map(gate), [0, 1, 3]);
    let trend = folder.data("trend 0.json 1.json 2.json");
    let new = row(&trend, OP, "new");
    assert_near(&new["drift_percent"], 2.0, 0.1);
    assert_near(&new["drift_percent_low"], 1.6, 0.1);
    assert_near(&new["steps"][0]["change_percent"], 2.0, 0.1);
}

#[test]
fn a_gates_intervals_widen_with_its_looks() {
    let ends = |looks: Value| {
        let folder = RecordFolder::with([with(SAME.record(), [("/looks", looks)])]);
        let data = folder.data("compare 0.json");
        ["low", "high"].map(|end| rows(&data)[0][end].as_f64().unwrap())
    };
    let [once, few, many] = [
        json!(null),
        json!({"all": 8, "able_to_pass": 1}),
        json!({"all": 30, "able_to_pass": 20}),
    ]
    .map(ends);
    assert!(many[0] < few[0] && few[0] < once[0] && once[1] < few[1] && few[1] < many[1]);
}

#[test]
fn damaged_probes_are_refused() {
    for (field, value, cause) in [
        (
            "crowding",
            json!([1]),
            "different numbers of times and probes",
        ),
        ("clock_mhz", json!(vec![0; 20]), "0 MHz"),
        ("lost_ns", json!([[20, 1]]), "off its CPU for longer"),
        (
            "waited_ns",
            json!([[0, u64::MAX]]),
            "off its CPU for longer",
        ),
    ] {
        let record = with(
            SAME.record(),
            [(&format!("/series/0/samples/0/{field}"), value)],
        );
        RecordFolder::with([record]).refuses("report 0.json", cause);
    }
}

#[test]
fn intervals_cover_the_truth_19_times_in_20() {
    const RUNS: u64 = 400;
    let run = |seed| {
        let (processes, long_lived) = (16, 0);
        let mut record = Run {
            processes,
            long_lived,
            new: |_| 1.02,
            seed,
            ..SAME
        }
        .record();
        let mut random = Rng::with_seed(!seed);
        for samples in crate::simulate::samples(&mut record) {
            let layout = 1.0 + 0.06 * (random.f64() - 0.5);
            for lap in samples["ns"].as_array_mut().unwrap() {
                *lap = json!((lap.as_f64().unwrap() * layout) as u64);
            }
        }
        with(record, [("/machine/name", json!(format!("m{seed}")))])
    };
    let data = RecordFolder::with((0..RUNS).map(run)).data("report .");
    for (figure, truth) in [("gain_percent", 100.0 * (1.0 / 1.02 - 1.0)), ("ns", 30.6e3)] {
        let new = rows(&data).iter().filter(|row| row["backend"] == "new");
        let ends = ["low", "high"].map(|end| format!("{figure}_{end}"));
        assert_about_95_percent(
            figure,
            new.map(|row| covers(row, [&ends[0], &ends[1]], truth)),
        );
    }
}
