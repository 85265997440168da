//! `report --rank`, and the ranking that more than two subjects get without a pair.

use serde_json::{Value, json};

use crate::folder::{RecordFolder, assert_has, assert_near, row, rows};
use crate::simulate::{Noise, Simulation, with};

/// Given in no order. `twin` is as fast as `middle`.
fn field() -> Simulation {
    let subjects = [
        ("slow", 4.0),
        ("middle", 2.0),
        ("quick", 1.0),
        ("twin", 2.0),
    ];
    Simulation {
        noise: Noise::QUIET,
        ..Simulation::of(&subjects)
    }
}

fn with_versions(record: Value) -> Value {
    let versions = [
        ("/subjects/0/version", json!("Slow 1.0")),
        ("/subjects/2/version", json!("libquick 2.5")),
    ];
    with(record, versions)
}

/// The ranks that each subject may have in signing, such as `quick 1-1`.
fn ranks(data: &Value) -> Vec<String> {
    let signing = rows(data).iter().filter(|it| it["op"] == "ed25519-sign");
    let describe = |row: &Value| {
        let name = row["backend"].as_str().unwrap();
        format!("{name} {}-{}", row["rank_low"], row["rank_high"])
    };
    signing.map(describe).collect()
}

#[test]
fn subjects_are_sorted_and_those_within_an_interval_share_their_ranks() {
    let data = RecordFolder::with([with_versions(field().record())]).data("report 0.json");
    let mut ranks = ranks(&data);
    ranks[1..3].sort();
    assert_eq!(ranks, ["quick 1-1", "middle 2-3", "twin 2-3", "slow 4-4"]);
    let slow = row(&data, "ed25519-verify", "slow");
    assert_eq!(
        [&slow["rank"], &slow["version"]],
        [&json!(4), &json!("Slow 1.0")]
    );
    for field in ["time_over_fastest", "time_over_fastest_low"] {
        assert_near(&slow[field], 4.0, 0.03);
    }
}

#[test]
fn every_format_has_the_order_the_versions_and_the_ratios() {
    let folder = RecordFolder::with([with_versions(field().record())]);
    insta::assert_snapshot!("ranking-text", folder.text("report 0.json"));
    folder.text("report 0.json --format svg -o charts");
    let charts = ["ranking", "ranking-ed25519-sign"];
    let charts = charts.map(|name| folder.read(&format!("charts/{name}.svg")));
    let documents = ["markdown", "html"].map(|it| folder.text(&format!("report 0.json -f {it}")));
    for output in documents.iter().chain(&charts) {
        let place = |text| output.find(text).unwrap_or_else(|| panic!("no {text}"));
        assert!(place("libquick 2.5") < place("2.00x, tied"));
        assert!(place("2.00x, tied") < place("Slow 1.0"));
    }
    assert_has(
        &folder.text("report 0.json -f csv"),
        ",libquick 2.5,1,1,1,1.0,,",
    );
    let linked = folder.text("report 0.json -f markdown --link-charts img");
    assert_has(&linked, "(<img/ranking.svg>)");
}

#[test]
fn long_versions_leave_the_summary_within_a_screen() {
    let version = "cryptography 51.0.1 on CPython 3.11.7";
    let record = with(field().record(), [("/subjects/0/version", json!(version))]);
    let text = RecordFolder::with([record]).text("report 0.json");
    let (_, summary) = text.split_once("== Summary ==").unwrap();
    assert_has(summary, version);
    // The finding is one line, however long.
    let (above, _finding) = summary.trim_end().rsplit_once('\n').unwrap();
    assert!(above.lines().all(|it| it.chars().count() <= 100), "{above}");
}

#[test]
fn a_pair_keeps_its_headline_unless_a_ranking_is_asked_for() {
    let run = Simulation::of(&[("portable", 1.0), ("auto", 0.5), ("other", 0.25)]);
    let folder = RecordFolder::with([run.record()]);
    assert_has(&folder.text("report 0.json"), "auto is 2.00x as fast");
    assert!(rows(&folder.data("report 0.json"))[0]["rank"].is_null());
    assert_has(
        &folder.text("report 0.json --rank"),
        "other is the fastest of 3 subjects on c6i at ed25519-sign (2.00x as fast as auto), ",
    );
    let data = folder.data("report 0.json --rank");
    assert_near(&data["headline"]["mean_gain_percent"], 100.0, 1e-6);
}

#[test]
fn the_finding_owns_up_to_ties_gaps_and_failures() {
    let run = Simulation::of(&[("a", 1.0), ("b", 1.0), ("c", 3.0), ("broken", 0.1)]);
    let mut record = with(run.record(), [("/subjects/3/failure", json!("crashed"))]);
    record["series"].as_array_mut().unwrap().retain(|it| {
        it["subject"] != "broken" && (it["subject"] != "b" || it["op"] == "ed25519-sign")
    });
    let text = RecordFolder::with([record]).text("report 0.json");
    for part in [
        "a and b, too close to tell apart, are the fastest of 3 subjects on c6i at ed25519-sign;",
        "; a at ed25519-verify (3.00x as fast as c)",
        "Left out, having failed: broken.",
        "1.00x (1 of 3)",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn a_contended_row_is_marked_and_never_surely_behind_a_quiet_one() {
    let quiet = Simulation::of(&[("a", 1.0), ("b", 1.2)]);
    let crowded = Simulation {
        seed: 1,
        ..Simulation::of(&[("c", 1.5)])
    };
    let crowded = with(crowded.record(), [("/contended", json!(true))]);
    let folder = RecordFolder::with([quiet.record(), crowded]);
    assert_eq!(ranks(&folder.data("report .")), ["a 1-2", "b 2-3", "c 1-3"]);
    let report = folder.run("report .").exits(0);
    report
        .prints(
            "a and c, too close to tell apart, are the fastest of 3 subjects on c6i (contended)",
        )
        .prints("ranked across separate runs");
}

#[test]
fn machines_are_ranked_apart_and_predictions_win_nothing() {
    let on = |machine: &str, times: [f64; 3]| Simulation {
        machine: machine.to_owned(),
        ..Simulation::of(&[("a", times[0]), ("b", times[1]), ("c", times[2])])
    };
    let folder = RecordFolder::with([
        on("one", [1.0, 2.0, 3.0]).record(),
        on("two", [3.0, 2.0, 2.0]).record(),
        on("three", [3.0, 2.0, 1.0]).modelled(),
    ]);
    assert_has(
        &folder.text("report ."),
        "on 2 machines: a in 3 and a tie in 3 of the 6 rankings of ed25519-sign, ",
    );
    let modelled = folder.text("report 2.json");
    assert_has(&modelled, "Modelled, not measured: c is the fastest of 3");
    assert_has(&modelled, "no interval, so a small lead may be chance");
}

#[test]
fn a_lone_subject_has_nobody_to_beat() {
    let folder = RecordFolder::with([Simulation::of(&[("a", 1.0)]).record()]);
    for format in ["text", "html"] {
        let report = folder.text(&format!("report 0.json --rank -f {format}"));
        assert_has(&report, "Results of a on 1 machine");
    }
}

#[test]
fn two_records_of_another_process_are_never_pooled() {
    let record = |seed, time| {
        let run = Simulation {
            seed,
            ..Simulation::of(&[("mine", time)])
        };
        with(run.record(), [("/subjects/0/kind", json!("exec"))])
    };
    let folder = RecordFolder::with([record(0, 1.0), record(1, 2.0)]);
    assert_near(
        &row(&folder.data("report ."), "ed25519-sign", "mine")["ns"],
        40e3,
        1e-6,
    );
    folder.run("report .").prints("only the newest counts");
}
