//! What a record says about where, with what and how its samples were taken.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ops::Op;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    /// What reports call it: `--machine`, or the instance type and the microarchitecture.
    pub name: String,
    /// `x86_64` or `aarch64`.
    pub arch: Option<String>,
    /// The CPU's own name for itself.
    pub cpu: Option<String>,
    /// Vendor, family and model, or the MIDR's implementer and part: equal on equal CPUs.
    pub cpu_id: Option<String>,
    /// The name of the microarchitecture's profile.
    pub profile: Option<String>,
    /// The profile's cycles between 64x64 to 128-bit products, when the multiplier is saturated.
    pub cycles_per_product: Option<f64>,
    pub instance_type: Option<String>,
    /// The CPUs that the run was allowed to use.
    pub cpus: Option<u32>,
    /// The physical cores among those CPUs: fewer where some are SMT siblings.
    pub cores: Option<u32>,
    /// The thread count of `--threads max`: those CPUs, less what a container's quota withholds.
    pub max_threads: Option<u32>,
    pub os: Option<String>,
    /// The emulator that was detected. Emulated times say nothing about hardware.
    pub emulator: Option<String>,
}

impl Machine {
    /// The cache whose misses Linux's generic event counts, which differs by the CPU's make.
    pub fn counted_cache(&self) -> &'static str {
        let vendor = self.cpu_id.as_deref().and_then(|id| id.split(' ').next());
        match (self.arch.as_deref(), vendor) {
            (Some("aarch64"), _) => "L1D",
            (_, Some("AuthenticAMD")) => "L2",
            (_, Some("GenuineIntel")) => "last-level",
            _ => "cache",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    pub version: String,
    /// SHA-256 of the executable.
    pub sha256: Option<String>,
    pub rustc: Option<String>,
    pub optimised: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The arguments that repeat this run, with stand-ins for the folders of paths.
    pub arguments: Vec<String>,
    /// The variables that were set, of those that change which code a library runs.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
    /// The whole run's budget.
    pub seconds: Option<f64>,
    /// The inputs that each top operation rotated through; `None` where no input came twice.
    pub inputs: Option<u32>,
    /// The version of the workload behind each process's `reference_ns`. Its times compare only
    /// within one version and ISA.
    pub reference: Option<u32>,
    /// Set if the core was probed around each lap. That decides how laps become figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probing: Option<Probing>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Probing {
    /// The `crowding` above which the CPU's profile says that the core is shared.
    pub crowded_above: Option<u16>,
    /// Set by `gate`, which decides sooner from all laps than from a small share of quiet ones: the
    /// share below which a case counts as contended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub least_quiet_percent: Option<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    pub name: String,
    pub kind: SubjectKind,
    /// A peer's version, a library's API, or another process's protocol.
    pub description: Option<String>,
    /// What a library or another process calls itself, such as `wolfSSL 5.5.4`, if it tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Its signatures differ from call to call, so they were judged by verifying them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub randomised: bool,
    /// SHA-256 of a library's file, or of the library that was built from source.
    pub sha256: Option<String>,
    /// SHA-256 of the OpenSSL provider that did the library's work. `version` names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_sha256: Option<String>,
    /// The backend that `auto` picked for each top operation.
    pub picks: BTreeMap<Op, String>,
    /// For `auto`, the backend whose lanes work on its batches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lanes: Option<String>,
    /// For each top operation of a backend of ours, how often it runs each lower one, on average,
    /// at the measured message size nearest 32 bytes.
    pub counts: BTreeMap<Op, BTreeMap<Op, f64>>,
    /// For each top operation of a backend of ours, its 64x64-bit multiplications, on average.
    pub products: BTreeMap<Op, f64>,
    /// Likewise its vector multiply instructions, where it has any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub vector_products: BTreeMap<Op, f64>,
    /// The operations that were asked for and that it lacks.
    pub absent: Vec<Op>,
    /// Why it has no samples: a wrong answer, a crash or a hang.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SubjectKind {
    Backend,
    Auto,
    Peer,
    Library,
    /// Another process.
    Exec,
    /// Also a kind that only a later release knows.
    #[default]
    #[serde(other)]
    Imported,
}

impl SubjectKind {
    /// Whether it is code that the user gave the tool to run, which may keep state between calls.
    pub fn is_users(self) -> bool {
        matches!(self, SubjectKind::Library | SubjectKind::Exec)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_make_counts_its_own_cache() {
        let cache = |arch: &str, cpu_id: &str| {
            let machine = Machine {
                arch: Some(arch.to_owned()),
                cpu_id: Some(cpu_id.to_owned()),
                ..Machine::default()
            };
            machine.counted_cache()
        };
        assert_eq!(cache("aarch64", "implementer 0x41 part 0xd40"), "L1D");
        assert_eq!(cache("x86_64", "AuthenticAMD family 0x19 model 0x1"), "L2");
        assert_eq!(cache("x86_64", "GenuineIntel family 0x6"), "last-level");
        assert_eq!(Machine::default().counted_cache(), "cache");
    }
}
