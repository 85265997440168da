//! Other tools' formats.

use std::process::Command;

use serde_json::Value;

use crate::folder::{RecordFolder, assert_has, assert_near};
use crate::simulate::{Noise, Simulation};

fn folder() -> RecordFolder {
    let run = |time| Simulation {
        noise: Noise::QUIET,
        processes: 8,
        ..Simulation::of(&[("my lib/v-2", time)])
    };
    RecordFolder::with([run(1.0).record(), run(1.5).record(), run(1.0).modelled()])
}

fn exported(folder: &RecordFolder, line: &str) -> Value {
    serde_json::from_str(&folder.text(line)).unwrap()
}

#[test]
fn bencher_gets_latency_with_bounds_only_where_there_are_some() {
    let data = exported(&folder(), "report 0.json 2.json --format bencher");
    let latency = &data["c6i/ed25519-sign/my lib/v-2"]["latency"];
    assert_near(&latency["value"], 20e3, 50.0);
    assert!(latency["lower_value"].as_f64() < latency["value"].as_f64());
    assert!(latency["value"].as_f64() < latency["upper_value"].as_f64());
    let modelled = data["c6i/ed25519-sign/my lib/v-2 (modelled)"]["latency"]
        .as_object()
        .unwrap();
    assert_eq!(modelled.keys().collect::<Vec<_>>(), ["value"]);
}

#[test]
fn github_benchmark_gets_times_so_that_smaller_is_better() {
    let data = exported(&folder(), "report 1.json --format github-benchmark");
    assert_eq!(
        [&data[1]["name"], &data[1]["unit"]],
        ["c6i/ed25519-sign/my lib/v-2", "ns/op"]
    );
    assert_near(&data[1]["value"], 30e3, 75.0);
    assert_has(data[1]["range"].as_str().unwrap(), "± ");
}

#[test]
fn go_gets_a_line_for_each_process() {
    let text = folder().text("report 0.json --format go");
    let name = "BenchmarkEd25519Sign/bytes=32/subject=my_lib_v_2\t4000\t";
    assert_eq!(
        text.lines()
            .filter(|line| line.starts_with(name) && line.ends_with(" ns/op"))
            .count(),
        8
    );
}

#[test]
#[ignore = "needs benchstat; .ci/run runs it"]
fn benchstat_reads_the_go_format() {
    let folder = folder();
    folder.text("report 0.json --format go -o old.txt");
    folder.text("report 1.json --format go -o new.txt");
    let mut benchstat = Command::new("benchstat");
    let output = benchstat
        .args(["-format", "csv", "old.txt", "new.txt"])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let table = String::from_utf8(output.stdout).unwrap();
    let row: Vec<&str> = table
        .lines()
        .find(|line| line.starts_with("Ed25519Verify"))
        .unwrap()
        .split(',')
        .collect();
    assert_near(&row[1].parse::<f64>().unwrap().into(), 60e-6, 0.2e-6);
    assert_near(
        &row[5].trim_end_matches('%').parse::<f64>().unwrap().into(),
        50.0,
        0.5,
    );
    assert_has(row[6], "n=8");
}
