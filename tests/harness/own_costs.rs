//! What a record must hold for a subject's own costs to count. `tests/reports/quiet.rs` has the sums.

use serde_json::Value;

use crate::built::{BOTH, with_fault};
use crate::{QUICK, list};

fn record(fault: &str, run: &str) -> Value {
    with_fault(fault)
        .run(&format!("{run} {BOTH} -o -"))
        .exits(0)
        .json()
}

#[test]
fn a_process_never_times_an_input_twice() {
    record(
        "if (is_timing() && is_repeated(secret)) abort()",
        "run --time 2s --latency",
    );
}

#[test]
fn a_sleep_is_the_subjects_own() {
    let record = record("usleep(300)", QUICK);
    let [good, bad] = [0, 1].map(|series| list(&record["series"][series]["samples"]));
    for samples in bad {
        assert_eq!(
            list(&samples["waited_ns"]).len(),
            list(&samples["ns"]).len()
        );
        assert!(samples["preempted"].is_null());
    }
    assert!(good.iter().any(|samples| samples["waited_ns"].is_null()));
}

#[test]
fn a_librarys_threads_are_moved_off_the_measuring_cpu() {
    let sandbox = with_fault("if (is_timing() && thread_shares_cpu()) abort()");
    let has_other_cpu = std::thread::available_parallelism().unwrap().get() > 1;
    sandbox
        .run(&format!("{QUICK} {BOTH} -o -"))
        .exits(if has_other_cpu { 0 } else { 1 });
}

#[test]
fn an_answer_that_is_wrong_once_in_a_while_is_caught() {
    let sandbox = with_fault("static int calls; if (is_timing() && ++calls == 4) out[0] ^= 1");
    let run = sandbox.run(&format!("run --time 1s {BOTH} -o -")).exits(1);
    run.says("bad was not timed: wrong answer in x25519-shared");
}

#[test]
fn libraries_get_a_long_lived_process_and_built_in_subjects_do_not() {
    let record = record("", "run --time 4s --backend auto --op x25519-shared");
    let is_long_lived = |samples: &Value| {
        record["processes"][samples["process"].as_u64().unwrap() as usize]["long_lived"] == true
    };
    let series = list(&record["series"]).iter();
    let aged: Vec<_> = series
        .map(|it| list(&it["samples"]).iter().any(is_long_lived))
        .collect();
    assert_eq!(aged, [false, true, true]);
}
