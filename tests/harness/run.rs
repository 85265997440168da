//! What `run` measures and saves.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{Finished, Sandbox};
use crate::{QUICK, list, of_series, subject};

fn record(options: &str) -> Value {
    Sandbox::new()
        .run(&format!("{QUICK} {options} -o -"))
        .exits(0)
        .json()
}

#[test]
fn a_default_run_prints_the_table_and_saves_a_folder() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .run(QUICK)
        .exits(0)
        .prints("ed25519-verify")
        .prints("auto");
    let run = run
        .says("too short for an interval")
        .says("Saved the record");
    assert!(!(run.stdout + &run.stderr).contains(['\x1b', '\r']));

    let [folder] = &sandbox.entries("reports")[..] else {
        panic!("not one folder")
    };
    let record = sandbox.json(&format!("reports/{folder}/record.json"));
    assert_eq!(
        (&record["format"], &record["partial"]),
        (&json!("speed25519"), &json!(false))
    );
    assert_eq!(
        list(&record["series"]).len(),
        6 * list(&record["subjects"]).len()
    );
    assert_eq!(
        subject(&record, "auto")["picks"].as_object().unwrap().len(),
        6
    );
    assert!(subject(&record, "portable")["products"]["ed25519-verify"].as_f64() > Some(1000.0));
}

#[test]
fn every_subject_has_a_lap_in_every_round_of_every_process() {
    let record = record("--backend Portable,AUTO --op X25519-base");
    let processes = list(&record["processes"]);
    assert!(processes.len() >= 5);
    assert_eq!(of_series(&record, "subject"), ["portable", "auto"]);
    let samples = of_series(&record, "samples");
    for (index, process) in processes.iter().enumerate() {
        let rounds = list(&process["reference_ns"]).len();
        assert!(rounds >= 2 && list(&process["clock_ghz"]).len() == rounds);
        assert_eq!(samples[0][index]["calls"], samples[1][index]["calls"]);
        for samples in &samples {
            assert_eq!(samples[index]["process"], index);
            assert_eq!(list(&samples[index]["ns"]).len(), rounds);
            assert_eq!(list(&samples[index]["clock_mhz"]).len(), rounds);
        }
    }
}

#[test]
fn the_lower_levels_are_looped_for_latency_and_throughput() {
    let record = record("--backend portable,auto --op field-mul");
    assert_eq!(of_series(&record, "mode"), ["latency", "throughput"]);
    assert_eq!(subject(&record, "auto")["absent"], json!(["field-mul"]));
}

#[test]
fn capacity_options_add_series_of_their_own() {
    let options = "--message-bytes 0,5k --cold --threads 1,max,9999 --latency";
    let record = record(&format!("--backend auto --op ed25519-sign {options}"));
    let max = record["machine"]["max_threads"].as_u64().unwrap();
    let count = |field: &str, value: Value| {
        of_series(&record, field)
            .iter()
            .filter(|it| **it == value)
            .count()
    };
    let per_size = if max == 1 { 3 } else { 4 };
    assert_eq!(
        [0, 5120].map(|size| count("message_bytes", json!(size))),
        [per_size; 2]
    );
    assert_eq!(
        [1, max].map(|threads| count("threads", json!(threads))),
        [2; 2]
    );
    assert_eq!(count("cold", json!(true)), 2);
    for series in list(&record["series"]) {
        let samples = &series["samples"][0];
        assert_eq!(samples["call_ns"].is_array(), series["threads"].is_null());
        assert!(series["cold"].is_null() || samples["calls"] == 1);
    }
    assert!(
        record["warnings"]
            .to_string()
            .contains("--threads 9999 was lowered")
    );
}

#[test]
fn a_run_to_a_precision_ends_quiet_or_uses_all_its_time() {
    let arguments = "run --backend portable,auto --op x25519-base --precision 100% --time 60s -o -";
    let record = Sandbox::new().run(arguments).exits(0).json();
    let processes = list(&record["processes"]);
    let seconds: f64 = processes
        .iter()
        .map(|it| it["wall_ns"].as_f64().unwrap() / 1e9)
        .sum();
    // It also waits for quiet, which may take any time. Without that it has to have run to its end.
    assert!(processes.len() >= 12);
    assert!(record["contended"] == false || seconds > 20.0, "{seconds}");
    assert!(!record["warnings"].to_string().contains("ran out"));
}

#[test]
fn a_record_takes_the_users_names_and_profile_but_no_path() {
    let sandbox = Sandbox::new();
    let arch = std::env::consts::ARCH;
    sandbox.write(
        "mine.toml",
        format!("\u{feff}name = 'mine'\r\narch = '{arch}'\r\ncycles_per_product = 2\r\n"),
    );
    let (profile, output) = (sandbox.path("mine.toml"), sandbox.path("out.json"));
    let paths = format!("--profile {} -o {}", profile.display(), output.display());
    let options = "--backend auto --op x25519-base --machine bench-1 --label commit=a=b";
    sandbox
        .run(&format!("{QUICK} {options} {paths}"))
        .exits(0)
        .prints("bench-1");

    let record = sandbox.json("out.json");
    assert_eq!(record["labels"], json!({"commit": "a=b"}));
    assert_eq!(record["machine"]["profile"], "mine");
    assert_eq!(record["machine"]["cycles_per_product"], 2.0);
    assert!(
        !record
            .to_string()
            .contains(sandbox.path("").to_str().unwrap())
    );
    assert_eq!(sandbox.entries(""), ["mine.toml", "out.json"]);
}

#[test]
fn two_runs_at_once_do_not_collide() {
    let sandbox = Sandbox::new();
    let start = |_| {
        let mut command = sandbox.command(&format!("{QUICK} --backend auto --op x25519-base"));
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for run in [1, 2].map(start) {
        Finished::from(run.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(sandbox.entries("reports").len(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn the_table_survives_a_failed_write() {
    let run = Sandbox::new().run(&format!(
        "{QUICK} --backend auto --op x25519-base -o /dev/full"
    ));
    run.exits(2)
        .prints("x25519-base")
        .says("cannot write /dev/full");
}

#[test]
fn the_record_survives_a_closed_stdout() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!(
        "{QUICK} --backend auto --op x25519-base -o r.json"
    ));
    crate::common::finish(command.stdout(std::io::pipe().unwrap().1)).exits(0);
    assert_eq!(of_series(&sandbox.json("r.json"), "op"), ["x25519-base"]);
}

#[test]
fn long_messages_cost_a_short_run_only_two_rounds() {
    let record = record("--backend auto --op ed25519-sign,ed25519-verify --message-bytes 1m");
    for samples in of_series(&record, "samples") {
        let laps = list(&samples)
            .iter()
            .map(|it| (list(&it["ns"]).len(), it["calls"].clone()));
        assert_eq!(Vec::from_iter(laps), [(1, json!(1)), (1, json!(1))]);
    }
    assert!(record["warnings"].to_string().contains("long messages"));
}
