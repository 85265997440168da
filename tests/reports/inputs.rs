//! Files as people really have them, and records damaged in every way.

use serde_json::{Value, json};

use crate::common::{finish, fixture};
use crate::explain::explainable;
use crate::folder::{RecordFolder, assert_has, assert_near, row, rows};
use crate::simulate::{Simulation, with};

fn record() -> Value {
    Simulation::gain("c6i", 2.0).record()
}

/// A real record from the first release. It must never be edited or made again.
#[test]
fn a_version_1_record_still_gives_its_figures() {
    let folder = RecordFolder::with([]);
    folder.put(
        "old.json",
        std::fs::read(fixture("records/version-1.json")).unwrap(),
    );
    let data = folder.data("report old.json");
    let verify = row(&data, "ed25519-verify", "auto");
    assert_eq!(
        (rows(&data).len(), &verify["marks"]),
        (12, &json!(["contended"]))
    );
    assert_near(&verify["ops_per_sec"], 32_012.0, 1.0);
    assert_near(&verify["cycles"], 96_195.0, 1.0);
    assert_near(&data["headline"]["mean_gain_percent"], 144.0, 0.05);
    assert_eq!(folder.code("compare old.json --fail-above 1%"), 0);
    assert_has(&folder.text("trend old.json"), "v0.1.0");
}

#[test]
fn unusable_files_get_one_line_with_the_cause() {
    let folder = RecordFolder::with([
        with(
            record(),
            [
                ("/version", json!(2)),
                ("/series", json!("some other shape")),
            ],
        ),
        with(record(), [("/series/0/samples/0/calls", json!(0))]),
        with(record(), [("/series/0/samples/0/process", json!(99))]),
        with(record(), [("/series/0/subject", json!("auto"))]),
        with(record(), [("/created", json!("yesterday"))]),
        json!({"format": "other", "version": 1}),
    ]);
    folder.put("empty", " \n");
    folder.put("cut", &record().to_string()[..300]);
    folder.put("binary", b"\x7fELF\x02\x01\x00\xff");
    std::fs::File::create(folder.path("huge"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    let causes = [
        ("0.json", "version 2, newer"),
        ("1.json", "no calls"),
        ("2.json", "a process that the record lacks"),
        ("3.json", "appears twice"),
        ("4.json", "RFC 3339"),
        ("5.json", "neither a speed25519 record"),
        ("binary", "neither a speed25519 record"),
        ("empty", "is empty"),
        ("cut", "cut off"),
        ("huge", "256 MiB"),
        ("absent", "cannot read absent"),
    ];
    for (file, cause) in causes {
        for command in ["report", "compare", "trend", "explain"] {
            folder.refuses(&format!("{command} {file}"), cause);
        }
    }
    folder.refuses("compare - -", "only once");
}

#[test]
fn a_record_reads_the_same_however_it_was_saved() {
    let folder = RecordFolder::with([with(record(), [("/added_later", json!([1]))])]);
    let windows = format!("\u{feff}{:#}", record()).replace('\n', "\r\n");
    folder.put("utf8", &windows);
    folder.put(
        "utf16",
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let expected = folder.text("report 0.json");
    assert_eq!(folder.text("report utf8"), expected);
    assert_eq!(folder.text("report utf16"), expected);
    assert_eq!(folder.run_with_input("report -", &windows).stdout, expected);
}

#[test]
fn a_closed_pipe_is_silent_and_keeps_the_gates_answer() {
    let folder = RecordFolder::with([Simulation::gain("c6i", 0.5).record()]);
    for (line, code) in [("report 0.json", 0), ("compare 0.json --fail-above 1%", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            finish(folder.command(line).stdout(writer))
                .exits(code)
                .stderr,
            ""
        );
    }
}

/// Replaces one value, found by walking down from `value` at random.
fn damage(value: &mut Value, rng: &mut fastrand::Rng) {
    let child = match value {
        Value::Array(items) => rng.choice(items.iter_mut()),
        Value::Object(fields) => rng.choice(fields.values_mut()),
        _ => None,
    };
    if let Some(child) = child.filter(|_| rng.f64() < 0.9) {
        return damage(child, rng);
    }
    // Of the same type, since anything else is refused before it can do harm.
    let replacements = match value {
        Value::Number(_) => json!([0, 1, 2, u32::MAX, u64::MAX, -1, 1e-17, 1e17, 1e308]),
        Value::String(_) => json!(["", "auto", "portable", "é".repeat(300), "sha512", "pmu"]),
        Value::Array(items) => json!([
            [],
            items.first().into_iter().collect::<Vec<_>>(),
            items.iter().chain(&*items).collect::<Vec<_>>()
        ]),
        Value::Bool(truth) => json!([!*truth]),
        _ => json!([{}, null]),
    };
    *value = rng
        .choice(replacements.as_array().unwrap())
        .unwrap()
        .clone();
}

#[test]
fn no_damage_to_a_record_causes_a_panic() {
    let trials =
        std::env::var("SPEED25519_DAMAGE_TRIALS").map_or(40, |trials| trials.parse().unwrap());
    let varied = Simulation {
        subjects: Simulation::gain("", 2.0).subjects,
        processes: 3,
        ..Simulation::crowded(1, 4)
    };
    let originals = [explainable(), varied.counted()];
    let lines = [
        "report 0.json -f html",
        "report 0.json 1.json -f csv",
        "compare 1.json 0.json --force --fail-above 1%",
        "trend 0.json 1.json -f html",
    ];
    let mut accepted = 0;
    for seed in 0..trials {
        let mut rng = fastrand::Rng::with_seed(seed);
        let original = rng.choice(&originals).unwrap();
        let mut damaged = original.clone();
        for part in ["/series", "/series/0", "/subjects", "/processes", ""] {
            if let Some(value) = damaged.pointer_mut(part).filter(|_| rng.f64() < 0.4) {
                damage(value, &mut rng);
            }
        }
        let folder = RecordFolder::with([damaged, original.clone()]);
        for line in lines {
            let ran = folder.run(line);
            assert!(
                matches!(ran.code, Some(0..=3)) && !ran.stdout.contains("NaN%"),
                "seed {seed}, {line}: {}",
                ran.stderr
            );
            accepted += u64::from(ran.code != Some(2));
        }
    }
    assert!(
        accepted > trials,
        "too few damaged records got past the parser to test the rest"
    );
}

#[test]
fn operations_and_cases_of_a_later_release_are_skipped_with_a_warning() {
    let plain = Simulation::gain("m", 2.0).record();
    let mut later = plain.clone();
    let series = later["series"].as_array_mut().unwrap();
    for (field, value) in [
        ("op", json!("ed448-sign")),
        ("mode", json!("warp")),
        ("items", json!(64)),
        ("variant", json!("ph")),
    ] {
        let mut unknown = series[0].clone();
        unknown[field] = value;
        series.push(unknown);
    }
    series[1]["remark"] = json!("only a remark");
    later["subjects"][0]["counts"] = json!({"ed448-sign": {}, "ed25519-sign": {"shake": 1.0}});
    later["subjects"][0]["absent"] = json!(["ed448-verify"]);
    later["subjects"][0]["kind"] = json!("process");
    let folder = RecordFolder::with([plain, later]);
    assert_eq!(
        folder.data("report 0.json")["rows"],
        folder.data("report 1.json")["rows"]
    );
    let ran = folder
        .run("report 1.json")
        .exits(0)
        .says("Skipped ed448-sign,");
    ran.says("in mode warp")
        .says("with items 64")
        .says("with variant");
}

#[test]
fn no_command_needs_a_second_thread() {
    let folder = RecordFolder::with([Simulation::gain("m", 2.0).record()]);
    // No thread can have a stack this large.
    let run = |line| {
        finish(
            folder
                .command(line)
                .env("RUST_MIN_STACK", (1u64 << 60).to_string()),
        )
    };
    for line in [
        "compare 0.json",
        "report . -f html",
        "report 0.json -f svg -o charts",
        "trend .",
    ] {
        run(line).exits(0);
    }
    run("prove").is_refused("needs threads");
}

#[test]
#[cfg(unix)]
fn an_unreadable_subfolder_costs_only_itself() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let folder = RecordFolder::with([Simulation::gain("m", 2.0).record()]);
    folder.put("locked/1.json", "{}");
    let set_mode =
        |name, mode| fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
    set_mode("", 0o755);
    set_mode("0.json", 0o644);
    set_mode("locked", 0);
    let mut command = folder.command("report .");
    // Root can read anything, so another user runs a copy that it can reach.
    if folder.path("").metadata().unwrap().uid() == 0 {
        finish(
            folder
                .program("install", "")
                .args([crate::common::BINARY, "tool"]),
        )
        .exits(0);
        command = folder.program("./tool", "report .");
        command.uid(65534);
    }
    let ran = finish(&mut command);
    set_mode("locked", 0o755);
    ran.exits(0)
        .prints("auto is")
        .says("skipped ./locked, which cannot be read");
}
