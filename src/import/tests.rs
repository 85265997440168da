use super::*;
use crate::record::{Record, Samples, Series};

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("../../tests/fixtures/import/", $name))
    };
}

const BSSL: &str = fixture!("bssl.txt");
const BSSL_JSON: &str = fixture!("bssl.json");
const GOOGLE: &str = fixture!("google-benchmark.json");
const OPENSSL: &str = fixture!("openssl.txt");
const OPENSSL_MR: &str = fixture!("openssl.mr");
const ALL: [&str; 5] = [BSSL, BSSL_JSON, GOOGLE, OPENSSL, OPENSSL_MR];

fn imported(text: &str) -> Result<Record, Error> {
    Ok(record(None, vec![("s".to_owned(), parse(text)?)]))
}

/// Each series as `op=microseconds`, with one figure a sample.
fn times(text: &str) -> String {
    let describe = |series: &Series| {
        let us = |it: &Samples| format!("{}", (it.ns[0] / it.calls) as f64 / 1e3);
        let samples: Vec<_> = series.samples.iter().map(us).collect();
        let mark = if series.derived { "(derived)" } else { "" };
        format!("{}={}{mark}", series.case.op, samples.join(","))
    };
    let series: Vec<_> = imported(text)
        .unwrap()
        .series
        .iter()
        .map(describe)
        .collect();
    series.join(" ")
}

#[test]
fn every_format_gives_its_times_and_no_warning() {
    let all = "x25519-base=8 x25519-shared=32 x25519-exchange=40(derived) \
               ed25519-keygen=10 ed25519-sign=12.5 ed25519-verify=50";
    let openssl = "x25519-shared=32 ed25519-sign=12.5 ed25519-verify=50";
    for (text, expected) in ALL.into_iter().zip([all, all, all, openssl, openssl]) {
        assert_eq!(times(text), expected);
        assert_eq!(imported(text).unwrap().warnings, [""; 0]);
    }
    assert_eq!(times(&OPENSSL.replace("EdDSA", "EC")), openssl);
    assert_eq!(
        times(&OPENSSL_MR.replace("F6:0:253:Ed25519", "F4:22:253")),
        openssl
    );
}

#[test]
fn pasted_output_gives_the_same_record() {
    let decorations = [
        ("> ", ""),
        ("> > ", "  "),
        ("2026-03-01T10:00:00.1234567Z ", ""),
        ("bench\tRun speed\t2026-03-01T10:00:00.1234567Z ", ""),
        ("[10:00:01] ", ""),
        ("#12 3.456 ", ""),
        ("\x1b[1;32m", "\x1b[0m"),
        ("| `", "` |"),
        ("    # ", ""),
    ];
    for text in ALL {
        let clean = imported(text).unwrap();
        for (before, after) in decorations {
            let lines = text.lines().map(|line| format!("{before}{line}{after}\n"));
            let body: String = lines.collect();
            let pasted = format!("On X25519:\n```\n[me@host]$ speed -filter 25519\n{body}$\n```");
            assert_eq!(imported(&pasted).unwrap(), clean, "{pasted}");
        }
        let typeset = text.replace(' ', "\u{a0}").replace('_', "\\_");
        assert_eq!(imported(&typeset).unwrap(), clean);
    }
    let compact: serde_json::Value = serde_json::from_str(GOOGLE).unwrap();
    assert_eq!(times(&compact.to_string()), times(GOOGLE));
    assert_eq!(times(&BSSL.replace('\n', " ")), times(BSSL));
    assert_eq!(times(&BSSL_JSON.replace("seal", "[seal")), times(BSSL));
}

#[test]
fn repeats_are_samples_and_a_measured_exchange_is_not_derived() {
    let twice = format!("{BSSL}{}", BSSL.replace("31250 ", "25000 "));
    assert!(times(&twice).contains("x25519-shared=32,40 x25519-exchange=40,48(derived)"));
    let measured = format!("{BSSL}Did 20,000 ECDH X25519 operations in 1,000,000us [+3%]");
    assert!(times(&measured).contains("x25519-exchange=50 "));
}

#[test]
fn a_row_that_cannot_be_read_is_named() {
    let damages = [
        (BSSL, "in 2000000us", "in 20000", "line 3 can't be read"),
        (BSSL, "160000", "0", "line 3 can't be read"),
        (BSSL, "160000", "160.000", "line 3 can't be read"),
        (
            BSSL,
            "Ed25519 verify",
            "Ed25519 lap",
            "line 4 names no known operation",
        ),
        (BSSL_JSON, "160000", "-1", "line 4 can't be read"),
        (BSSL_JSON, "160000", "160,000", "line 4 can't be read"),
        (GOOGLE, "12500.0", "NaN", "can't be read"),
        (
            GOOGLE,
            "\"ns\"",
            "\"ns\", \"error_occurred\": true",
            "reports an error",
        ),
        (OPENSSL, "  20000.0\n", "  200\n", "line 9 can't be read"),
        (OPENSSL, "31250.0", "0.0", "line 7 can't be read"),
        (OPENSSL_MR, "80000.000000", "inf", "line 5 can't be read"),
    ];
    for (text, good, bad, expected) in damages {
        let warnings = imported(&text.replace(good, bad)).unwrap().warnings;
        assert!(
            matches!(&warnings[..], [only] if only.contains(expected)),
            "{bad}: {warnings:?}"
        );
    }
}

#[test]
fn a_file_without_a_usable_row_is_refused_with_the_cause() {
    let error = |text: &str| imported(text).unwrap_err().to_string();
    assert_eq!(imported("X25519 is fast."), Err(Error::Foreign));
    assert_eq!(imported(&GOOGLE[..GOOGLE.len() / 2]), Err(Error::CutOff));
    assert_eq!(imported(&BSSL_JSON.replace(']', "")), Err(Error::CutOff));
    assert!(error(BSSL.lines().next().unwrap()).ends_with("run `bssl speed -filter 25519`"));
    assert!(error("Did 5 Ed25519 verify operations in").contains("line 1 can't be read"));
    assert!(error(OPENSSL.split("version").next().unwrap()).contains("run `openssl speed"));
    assert!(error("BM_SpeedEd25519/threads:1  10 us  10 us  500").contains("format=json"));
    assert!(error(&[BSSL, OPENSSL].concat()).contains("mixes"));
}

#[test]
fn a_before_and_an_after_in_one_file_are_pointed_out() {
    let warnings = imported(&format!("Before:\n{BSSL}\nAfter:\n{BSSL}"))
        .unwrap()
        .warnings;
    assert!(warnings[0].contains("a before and an after"));
}

#[test]
fn the_totals_of_several_processes_are_kept_apart() {
    let text = "Forked child 0\nForked child 1\nGot: +F5:22:253:20000.0:0.00005 from 0\n\
                Got: +F5:22:253:20000.0:0.00005 from 1\n+F5:22:253:40000.0:0.000025";
    assert_eq!(times(text), "x25519-shared=25");
    assert_eq!(imported(text).unwrap().series[0].case.threads, Some(2));
}

#[test]
fn the_date_and_version_are_kept() {
    let created = imported(GOOGLE).unwrap().created;
    assert_eq!(created.unwrap(), "2026-02-28T23:30:00Z");
    let subject = imported(OPENSSL).unwrap().subjects.remove(0);
    assert_eq!(subject.description.unwrap(), "OpenSSL 3.0.19");
}

/// Damages the fixtures at random. `FUZZ_ROUNDS` and `FUZZ_SEED` make a longer run.
#[test]
fn damaged_output_gives_an_error_or_a_valid_record() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(setting("FUZZ_SEED", 25519));
    let (mut records, mut errors) = (0, 0);
    for _ in 0..setting("FUZZ_ROUNDS", 2000) {
        let mut bytes = rng.choice(ALL).unwrap().as_bytes().to_vec();
        (0..rng.usize(1..6)).for_each(|_| damage(&mut bytes, &mut rng));
        let text = String::from_utf8_lossy(&bytes);
        match imported(&text) {
            Ok(record) => {
                assert!(!record.series.is_empty());
                assert_eq!(
                    Record::from_json(&record.to_json()).unwrap(),
                    record,
                    "{text}"
                );
                records += 1;
            }
            Err(error) => {
                assert_eq!(error.to_string().lines().count(), 1, "{text}");
                errors += 1;
            }
        }
    }
    assert!(records > 0 && errors > 0);
}

fn damage(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    const PIECES: [&str; 14] = [
        "0",
        "-",
        "1e999",
        "99999999999999999999999",
        "NaN",
        "{",
        "}",
        "\"",
        "\\",
        "\n",
        "\x1b[",
        "é",
        "25519",
        "Forked child 65535\n",
    ];
    let start = rng.usize(..=bytes.len());
    let end = bytes.len().min(start + rng.usize(..12));
    let other = rng.choice(ALL).unwrap().as_bytes();
    match rng.u8(..5) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(start..end)),
        2 => bytes[start..end].fill_with(|| rng.u8(..)),
        3 => drop(bytes.splice(start..end, rng.choice(PIECES).unwrap().bytes())),
        _ => drop(bytes.splice(
            start..end,
            other[rng.usize(..other.len())..].iter().copied(),
        )),
    }
}
