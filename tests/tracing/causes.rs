//! The functions that a failed gate names.

use serde_json::Value;

use crate::common::{BINARY, Sandbox, finish};
use crate::{list, planted, program};

const GATE: &str = "gate --old old.so --new new.so --fail-above 20%";

/// The first function of a gate that fails, and what it says on stderr.
fn blamed(sandbox: &Sandbox, options: &str) -> (Value, String) {
    let gate = sandbox
        .run(&format!("{GATE} -f json -o r.json {options}").replace("  ", " "))
        .exits(1);
    (gate.json()["rows"][0]["functions"][0].take(), gate.stderr)
}

#[test]
fn added_instructions_are_named_in_every_format() {
    let sandbox = planted(&[("old", "spin(10)"), ("new", "spin(40000)")]);
    let (function, _) = blamed(&sandbox, "");
    assert_eq!(
        (&function["name"], &function["unit"]),
        (&"spin".into(), &"instructions".into())
    );
    assert!(function["before"].as_f64() < Some(50.0) && function["after"].as_f64() > Some(1e5));
    for (format, more) in [
        ("text", "spin  "),
        ("markdown", "| spin |"),
        ("html", "What changed in X25519 key generation"),
        ("html", ": measured on 2"),
    ] {
        let compare = sandbox
            .run(&format!("compare r.json --fail-above 20% -f {format}"))
            .exits(1);
        compare
            .prints("The added instructions are in spin.")
            .prints(more);
    }
}

#[test]
fn added_latency_is_named_by_its_time() {
    let sandbox = planted(&[("old", "chase(0)"), ("new", "chase(-1)")]);
    let (function, said) = blamed(&sandbox, "");
    assert_eq!(
        (&function["name"], &function["unit"]),
        (&"chase".into(), &"ns".into())
    );
    assert!(
        said.contains("The added time is in chase, with no more instructions"),
        "{said}"
    );
    let counted = sandbox.run("compare r.json --metric instructions --fail-above 0%");
    counted.exits(0).prints("+0.00%");
}

#[test]
fn a_sleep_is_not_blamed_on_the_code_around_it() {
    let sandbox = planted(&[("old", ""), ("new", "usleep(300)")]);
    let (function, said) = blamed(&sandbox, "");
    assert_eq!(function["name"], "(sleeping or waiting)");
    assert!(said.contains("spent off the CPU"), "{said}");
}

#[test]
fn stripped_builds_are_matched_although_their_offsets_differ() {
    let sandbox = planted(&[
        ("old", "chase(0); spin(10)"),
        ("new", "chase(0); spin(40000)"),
    ]);
    finish(&mut sandbox.program("strip", "old.so new.so")).exits(0);
    let gate = sandbox
        .run(&format!("{GATE} --metric instructions -f json"))
        .exits(1)
        .json();
    let [function] = list(&gate["rows"][0]["functions"]) else {
        panic!("{gate}")
    };
    assert!(
        function["name"].as_str().unwrap().starts_with("new.so+0x")
            && function["before"].as_f64() > Some(0.0)
    );
}

#[test]
fn a_gate_on_instructions_needs_no_pmu_and_has_no_doubt() {
    let sandbox = planted(&[("old", "spin(10)"), ("new", "spin(11)")]);
    let gate = |options| {
        sandbox.run(&format!(
            "gate --metric instructions --fail-above 0% {options}"
        ))
    };
    gate("--old old.so --new new.so")
        .exits(1)
        .prints("more instructions");
    gate("--old new.so --new old.so").exits(0);
}

#[test]
fn the_verdict_stands_where_tracing_is_forbidden() {
    let sandbox = planted(&[("old", ""), ("new", "spin(40000)")]);
    let mut forbidden = sandbox.program(&program(&sandbox, "no_new_code"), "");
    let gate = finish(forbidden.arg(BINARY).args(GATE.split(' ')));
    gate.exits(1)
        .prints("Gate failed")
        .prints("The functions are not named: this system forbids");
}
