//! Comparisons, and the gate's exit codes.

use serde_json::{Value, json};

use crate::folder::{RecordFolder, assert_has, assert_near, rows};
use crate::simulate::{GHZ, Noise, Simulation, with};

fn paired(slowdown: f64) -> Simulation {
    Simulation {
        noise: Noise::QUIET,
        processes: 12,
        ..Simulation::of(&[("old", 1.0), ("new", slowdown)])
    }
}

fn alone(name: &str, time: f64) -> Simulation {
    Simulation::of(&[(name, time)])
}

fn gate(records: impl IntoIterator<Item = Value>, options: &str) -> i32 {
    let records: Vec<Value> = records.into_iter().collect();
    let files = if records.len() == 1 {
        "0.json"
    } else {
        "0.json 1.json"
    };
    RecordFolder::with(records).code(&format!("compare {files} --fail-above {options}"))
}

#[test]
fn the_gate_passes_fails_or_says_how_to_decide() {
    for (slowdown, code) in [(0.5, 0), (1.0, 0), (1.005, 0), (1.01, 3), (1.02, 1)] {
        assert_eq!(
            gate([paired(slowdown).record()], "1%"),
            code,
            "at {slowdown}"
        );
    }
    let folder = RecordFolder::with([paired(1.01).record(), paired(1.02).record()]);
    assert_has(
        &folder.run("compare 0.json --fail-above 1% -f json").stderr,
        "--precision 0.5%",
    );
    insta::assert_snapshot!(
        "compare-markdown",
        folder
            .run("compare 1.json --fail-above 1%,ed25519-verify=5% -f markdown")
            .stdout
    );
    assert_eq!(folder.code("compare 1.json"), 0);
}

#[test]
fn a_cost_that_only_some_calls_pay_is_not_trimmed_away() {
    let mut record = Simulation {
        rounds: 16,
        noise: Noise::default(),
        ..paired(1.0)
    }
    .record();
    for samples in record["series"][1]["samples"].as_array_mut().unwrap() {
        for lap in samples["ns"].as_array_mut().unwrap().iter_mut().step_by(8) {
            *lap = json!(lap.as_u64().unwrap() * 116 / 100);
        }
    }
    let data = RecordFolder::with([record]).data("compare 0.json --fail-above 1%");
    assert_near(&rows(&data)[1]["speedup"], 1.0 / 1.02, 1e-6);
    assert_eq!(data["gate"], "fail");
}

#[test]
fn rows_follow_the_contract() {
    let data = RecordFolder::with([paired(1.25).record()]).data("compare 0.json");
    let row = &rows(&data)[1];
    let names = ["machine", "op", "before", "after", "unit", "verdict"].map(|field| &row[field]);
    assert_eq!(names, ["c6i", "ed25519-sign", "old", "new", "ns", "slower"]);
    assert_near(&row["before_value"], 20e3, 50.0);
    assert_near(&row["after_value"], 25e3, 50.0);
    assert!(row["low"].as_f64().unwrap() < 0.8 && 0.8 < row["high"].as_f64().unwrap());
    assert_near(&row["speedup"], 0.8, 0.002);
}

#[test]
fn thresholds_can_be_set_per_operation() {
    let record = || [paired(1.02).record()];
    assert_eq!(gate(record(), "5% --fail-above ED25519-SIGN=1%"), 1);
    assert_eq!(gate(record(), "ed25519-sign=5%"), 0);
    for bad in ["x25519-base=1%", "1", "-1%", "nan%", "sing=1%", "1%,2%"] {
        assert_eq!(gate(record(), bad), 2, "{bad}");
    }
}

#[test]
fn missing_rows_fail_and_partial_records_never_pass() {
    let (whole, mut fewer, mut other) = (alone("a", 1.0), alone("b", 1.0), alone("b", 1.0));
    fewer.cases.pop();
    other.cases = vec![(json!({"op": "x25519-base"}), 1e4)];
    assert_eq!(gate([whole.record(), fewer.record()], "20%"), 1);
    assert_eq!(gate([fewer.record(), whole.record()], "20%"), 0);
    assert_eq!(gate([whole.record(), other.record()], "20%"), 2);
    let data = RecordFolder::with([whole.record(), fewer.record()]).data("compare 0.json 1.json");
    assert!(
        rows(&data)
            .iter()
            .any(|row| row["verdict"] == "missing" && row["after_value"].is_null())
    );
    let partial = |run: Simulation| [with(run.record(), [("/partial", json!(true))])];
    assert_eq!(gate(partial(paired(0.5)), "1%"), 3);
    assert_eq!(gate(partial(paired(2.0)), "1%"), 1);
    assert_eq!(
        gate(
            [Simulation {
                processes: 1,
                ..paired(2.0)
            }
            .record()],
            "1%"
        ),
        3
    );
}

#[test]
fn separate_records_are_normalised_by_the_reference_workload() {
    let on_a_slow_day = |time| {
        Simulation {
            pace: 1.3,
            seed: 1,
            ..alone("b", time)
        }
        .record()
    };
    assert_eq!(
        gate([alone("a", 1.0).record(), on_a_slow_day(1.0)], "10%"),
        0
    );
    assert_eq!(
        gate([on_a_slow_day(1.0), alone("a", 1.2).record()], "10%"),
        1
    );
    // Identical samples still leave the drift between runs unknown.
    assert_eq!(
        gate([alone("a", 1.0).record(), on_a_slow_day(1.0)], "0.1%"),
        3
    );
    let other_workload = with(on_a_slow_day(1.0), [("/settings/reference", json!(2))]);
    let data = RecordFolder::with([alone("a", 1.0).record(), other_workload])
        .data("compare 0.json 1.json");
    assert_eq!(rows(&data)[0]["method"], "unpaired");
}

#[test]
fn a_busy_sibling_thread_is_not_taken_for_a_regression() {
    // The clock stays; the reference takes 30% longer, and this subject twice as much more.
    let mut crowded = Simulation {
        pace: 1.3,
        seed: 1,
        ..alone("a", 1.3)
    }
    .record();
    for process in crowded["processes"].as_array_mut().unwrap() {
        process["clock_ghz"] = json!([GHZ]);
    }
    let folder = RecordFolder::with([alone("a", 1.0).record(), crowded]);
    assert_eq!(folder.code("compare 0.json 1.json --fail-above 1%"), 3);
    assert_has(&folder.text("trend ."), "No step changes");
}

#[test]
fn two_records_match_by_subject_unless_one_is_chosen() {
    let folder = RecordFolder::with([paired(1.0).record(), paired(2.0).record()]);
    let pairs = |options: &str| {
        let data = folder.data(&format!("compare 0.json 1.json{options}"));
        let sign = rows(&data).iter().filter(|row| row["op"] == "ed25519-sign");
        sign.map(|row| {
            format!(
                "{} {} {:.1}",
                row["before"],
                row["after"],
                row["speedup"].as_f64().unwrap()
            )
        })
        .collect::<Vec<_>>()
    };
    assert_eq!(pairs(""), [r#""old" "old" 1.0"#, r#""new" "new" 0.5"#]);
    assert_eq!(pairs(" --after new"), [r#""new" "new" 0.5"#]);
    assert_eq!(pairs(" --before new --after old"), [r#""new" "old" 1.0"#]);
}

#[test]
fn a_gate_across_unlike_records_is_refused_unless_forced() {
    let mut longer = alone("a", 1.0);
    longer.cases[0].0["message_bytes"] = json!(64);
    let unlike = [
        (
            with(
                alone("a", 1.0).record(),
                [("/machine/cpu_id", json!("other"))],
            ),
            "different CPUs",
        ),
        (
            alone("a", 1.0).counted(),
            "different cycle sources (estimated and pmu)",
        ),
        (
            with(
                alone("a", 1.0).record(),
                [("/settings/reference", json!(2))],
            ),
            "different reference workloads",
        ),
        (longer.record(), "different message sizes (32 and 64 bytes)"),
    ];
    for (record, reason) in unlike {
        let folder = RecordFolder::with([alone("a", 1.0).record(), record]);
        folder.refuses("compare 0.json 1.json --fail-above 50%", reason);
        assert_has(
            &folder.text("compare 0.json 1.json --fail-above 50% --force"),
            reason,
        );
        assert_has(&folder.text("compare 0.json 1.json"), reason);
    }
}

#[test]
fn threads_sizes_and_cold_rows_meet_only_their_own_kind() {
    let old = Simulation {
        subjects: alone("a", 1.0).subjects,
        noise: Noise::default(),
        ..Simulation::crowded(0, 4)
    };
    let mut new = old.clone();
    new.cases[5].1 *= 2.0;
    new.cases.remove(2);
    let data = RecordFolder::with([old.record(), new.record()])
        .data("compare 0.json 1.json --fail-above 10%");
    let verdicts: Vec<_> = rows(&data).iter().map(|row| &row["verdict"]).collect();
    assert_eq!(
        verdicts,
        ["same", "same", "missing", "same", "same", "slower"]
    );
}

#[test]
fn other_metrics_work_where_the_record_has_them() {
    let folder = RecordFolder::with([paired(1.25).counted(), paired(1.25).record()]);
    for (metric, per_ns) in [("cycles", 3.0), ("instructions", 6.0)] {
        let data = folder.data(&format!("compare 0.json --metric {metric}"));
        assert_eq!(rows(&data)[0]["unit"], metric);
        assert_near(&rows(&data)[1]["before_value"], 20e3 * per_ns, 300.0);
    }
    assert_has(
        &folder.text("compare 1.json --metric cycles"),
        "cycles (estimated)",
    );
    folder.refuses("compare 1.json --metric instructions", "no instructions");
}

#[test]
fn single_imported_samples_gate_on_their_point_values() {
    let folder = RecordFolder::with([alone("a", 1.0).record()]);
    let output = |us| format!("Did 1000 Ed25519 signing operations in {us}us (1.0 ops/sec)\n");
    folder.put("old/speed.txt", output(20_000));
    folder.put("new/speed.txt", output(20_300));
    let line = "compare old/speed.txt new/speed.txt --fail-above";
    let ran = folder.run(&format!("{line} 1%"));
    assert_eq!((ran.code, folder.code(&format!("{line} 2%"))), (Some(1), 0));
    assert_has(&ran.stdout, "point values");
    assert_has(&ran.stderr, "CPU of an import is unknown");
    let row = &folder.data(&format!("{line} 1%"))["rows"][0];
    assert_eq!(
        [&row["before"], &row["low"], &row["high"]],
        [&json!("old/speed"), &Value::Null, &Value::Null]
    );
    folder
        .run_with_input("compare - 0.json --fail-above 1%", &output(20_000))
        .exits(0);
}

#[test]
fn lower_levels_are_missing_only_from_a_backend() {
    let mut run = paired(1.0);
    run.cases
        .push((json!({"op": "field-mul", "mode": "latency"}), 10.0));
    let mut record = run.record();
    record["series"].as_array_mut().unwrap().pop();
    for (kind, code) in [("auto", 0), ("peer", 0), ("library", 0), ("backend", 1)] {
        let folder =
            RecordFolder::with([with(record.clone(), [("/subjects/1/kind", json!(kind))])]);
        let ran = folder.run("compare 0.json --fail-above 1%").exits(code);
        assert_eq!(ran.stderr.contains("new has only top"), code == 0);
    }
}

#[test]
fn a_threshold_that_gates_nothing_is_pointed_out() {
    let ran = RecordFolder::with([paired(1.0).record()])
        .run("compare 0.json --fail-above 1%,x25519-base=2%,ed25519-sign=2%");
    assert_has(&ran.stderr, "threshold for x25519-base gates nothing");
    assert!(!ran.stderr.contains("ed25519-sign"));
}

#[test]
fn a_side_without_samples_says_what_it_lacks() {
    let mut record = alone("old", 1.0).record();
    let lacking = json!({"name": "new", "absent": ["ed25519-sign"]});
    record["subjects"].as_array_mut().unwrap().push(lacking);
    RecordFolder::with([record]).refuses(
        "compare 0.json --before old --after new",
        "new lacks ed25519-sign",
    );
}

#[test]
fn the_gate_takes_the_pair_that_was_meant_or_refuses() {
    let record = |subjects: &[(&str, f64)]| {
        let mut record = Simulation::of(subjects).record();
        for subject in record["subjects"].as_array_mut().unwrap() {
            let is_ours = ["portable", "auto"].contains(&subject["name"].as_str().unwrap());
            subject["kind"] = json!(if is_ours { "backend" } else { "library" });
        }
        record
    };
    let [portable, auto] = [("portable", 3.0), ("auto", 1.0)];
    let folder = RecordFolder::with([
        record(&[portable, auto, ("old", 1.0), ("new", 1.2)]),
        record(&[("new", 1.2), ("old", 1.0)]),
        record(&[portable, auto, ("v1", 1.0), ("v2", 1.2)]),
        record(&[portable, auto, ("mine", 1.0)]),
    ]);
    for index in 0..3 {
        assert_eq!(
            folder.code(&format!("compare {index}.json --fail-above 1%")),
            1
        );
    }
    assert_eq!(folder.data("report 1.json")["headline"]["after"], "new");
    folder.refuses("compare 3.json --fail-above 1%", "--before and --after");
    assert_eq!(folder.code("compare 3.json"), 0);
}

#[test]
fn an_old_record_never_passes_where_its_report_says_slower() {
    let mut record = Simulation {
        processes: 50,
        ..paired(1.0)
    }
    .record();
    for samples in record["series"][1]["samples"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .step_by(10)
    {
        for lap in samples["ns"].as_array_mut().unwrap() {
            *lap = json!(lap.as_u64().unwrap() * 3 / 2);
        }
    }
    let data = RecordFolder::with([record]).data("compare 0.json --fail-above 1%");
    assert_near(&rows(&data)[1]["speedup"], 1.0, 0.002);
    assert_eq!(
        [&rows(&data)[1]["verdict"], &data["gate"]],
        ["inconclusive", "undecided"]
    );
}
