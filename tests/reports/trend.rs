//! Histories.

use serde_json::{Value, json};

use crate::folder::{RecordFolder, assert_has, assert_near, row, rows};
use crate::simulate::{GHZ, Noise, Simulation, with};

/// The `day`th record, on a machine whose pace varies by a fifth from day to day.
fn on(day: u64, time: f64) -> Value {
    let pace = 1.0 + 0.1 * (day % 3) as f64;
    let run = Simulation {
        seed: day,
        pace,
        noise: Noise::QUIET,
        ..Simulation::of(&[("auto", time)])
    };
    with(
        run.record(),
        [("/labels", json!({"commit": format!("rev-{day}")}))],
    )
}

#[test]
fn twenty_small_steps_show_as_drift() {
    let folder = RecordFolder::with((0..=20).rev().map(|day| on(day, 1.003f64.powi(day as i32))));
    for series in rows(&folder.data("trend .")) {
        assert_near(&series["drift_percent"], 6.17, 0.3);
        assert!(series["drift_percent_low"].as_f64().unwrap() > 0.0);
        assert_eq!(
            (&series["steps"], &series["points"][20]["commit"]),
            (&json!([]), &json!("rev-20"))
        );
    }
}

#[test]
fn a_long_history_learns_how_a_busy_sibling_slows_its_subject() {
    // The clock stays, and this subject is slowed half as much again as the reference.
    let crowded = |day: u64| {
        let pace = 1.0 + 0.1 * (day % 3) as f64;
        let mut record = on(day, pace.sqrt() * 1.003f64.powi(day as i32));
        for process in record["processes"].as_array_mut().unwrap() {
            process["clock_ghz"] = json!([GHZ]);
            process["reference_ns"][0] = json!(40e6 as u64);
        }
        record
    };
    let data = RecordFolder::with((0..=20).map(crowded)).data("trend .");
    let series = row(&data, "ed25519-sign", "auto");
    assert_near(&series["drift_percent"], 6.17, 1.0);
    assert_eq!(series["steps"], json!([]));
}

#[test]
fn a_step_is_named_by_its_commit() {
    let folder = RecordFolder::with((0..12).map(|day| on(day, if day < 7 { 1.0 } else { 1.1 })));
    let data = folder.data("trend .");
    let steps = row(&data, "ed25519-sign", "auto")["steps"]
        .as_array()
        .unwrap();
    assert_eq!((steps.len(), &steps[0]["commit"]), (1, &json!("rev-7")));
    assert_near(&steps[0]["change_percent"], 10.0, 0.5);
    insta::assert_snapshot!("trend-text", folder.text("trend . --op ed25519-sign"));
    folder.text("trend . -o history.svg");
    assert_has(&folder.read("history.svg"), "rev-0");
    folder.refuses("trend . --op x25519-base", "no such samples");
}

#[test]
fn machines_stay_apart_and_repeats_of_a_commit_pool() {
    let folder = RecordFolder::with([
        on(0, 1.0),
        with(on(1, 1.0), [("/labels/commit", json!("rev-0"))]),
        with(on(2, 2.0), [("/machine/name", json!("c7g"))]),
        with(on(3, 3.0), [("/machine/cpu_id", json!("other"))]),
    ]);
    let data = folder.data("trend . --op ed25519-sign");
    let machines: Vec<_> = rows(&data)
        .iter()
        .map(|series| &series["machine"])
        .collect();
    assert_eq!(machines, ["c6i [other]", "c6i [simulated]", "c7g"]);
    assert!(
        rows(&data)
            .iter()
            .all(|series| series["drift_percent"].is_null())
    );
}

#[test]
fn a_folder_is_searched_and_a_damaged_file_in_it_is_named() {
    let folder = RecordFolder::with([]);
    folder.put("runs/a/record.json", on(0, 1.0).to_string());
    folder.put("runs/a/report.json", r#"{"rows": []}"#);
    folder.put("runs/b/record.json", on(1, 1.0).to_string());
    folder.put("runs/c/record.json", &on(2, 1.0).to_string()[..500]);
    let ran = folder.run("trend runs");
    assert_has(&ran.stdout, "2 records");
    assert_has(&ran.stderr, "runs/c/record.json: the record is cut off");
    assert_eq!((ran.code, ran.stderr.lines().count()), (Some(0), 1));
}

#[test]
fn short_noisy_histories_of_one_program_seldom_step() {
    let stepped = |history: &u64| {
        let day = |day| Simulation {
            seed: 4 * history + day,
            processes: 3,
            noise: Noise {
                layout: 0.05,
                ..Noise::QUIET
            },
            ..Simulation::of(&[("a", 1.0), ("b", 1.0), ("c", 1.0)])
        };
        let data = RecordFolder::with((0..4).map(|it| day(it).record())).data("trend .");
        rows(&data).iter().any(|row| row["steps"] != json!([]))
    };
    assert!((0..20).filter(stepped).count() <= 2);
}

#[test]
fn a_subject_that_failed_or_vanished_is_shown() {
    let run = |seed, subjects: &[(&str, f64)]| {
        Simulation {
            seed,
            ..Simulation::of(subjects)
        }
        .record()
    };
    let mut last = run(2, &[("kept", 1.0)]);
    let failed =
        ["broken", "never"].map(|name| json!({"name": name, "failure": "crashed (SIGILL)"}));
    last["subjects"].as_array_mut().unwrap().extend(failed);
    let all = [("kept", 1.0), ("broken", 1.0), ("gone", 1.0)];
    let folder = RecordFolder::with([run(0, &all), run(1, &all[..2]), last]);
    let data = folder.data("trend .");
    let status = all.map(|(name, _)| &row(&data, "ed25519-sign", name)["status"]);
    assert_eq!(status, ["present", "failed", "vanished"]);
    let text = folder.text("trend .");
    for shown in [
        "failed: crashed (SIGILL)",
        "not in the records",
        "never was never timed",
    ] {
        assert_has(&text, shown);
    }
}
