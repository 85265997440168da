//! End-to-end tests of the commands that run subjects. None asserts anything about a time.

#[path = "../common/mod.rs"]
mod common;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod built;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod bulk;
mod check;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod emulation;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod exec;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod functions;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod gate;
mod leak;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod libraries;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod linking;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod own_costs;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod recognition;
mod run;
mod usage;

use serde_json::Value;

/// The shortest run there is: `--time` is raised to what an interval needs.
const QUICK: &str = "run --time 1ms";

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// One field of each series of a record.
fn of_series(record: &Value, field: &str) -> Vec<Value> {
    list(&record["series"])
        .iter()
        .map(|series| series[field].clone())
        .collect()
}

fn subject<'a>(record: &'a Value, name: &str) -> &'a Value {
    list(&record["subjects"])
        .iter()
        .find(|it| it["name"] == name)
        .unwrap()
}
