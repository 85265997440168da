//! The record: raw samples with the machine, the build and the settings that gave them.
//!
//! Measuring writes a record, and everything after is a pure function of records. Stored records
//! must open in every later release: add fields with `#[serde(default)]`, and never rename or
//! reinterpret one without raising [`VERSION`] and migrating. A record holds no host name, user
//! name or absolute path.

mod context;
pub mod leaks;
mod newer;
mod read;
mod series;
mod trace;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use context::{Build, Machine, Probing, Settings, Subject, SubjectKind};
pub use read::ParseError;
pub use series::{CROWDING_NO_OPS, Case, Counters, Mode, Process, Samples, Series};
pub use trace::{Frame, Trace, TracedFunction};

/// The value of a record's `format` field.
pub const FORMAT: &str = "speed25519";

/// The format version that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: String,
    pub version: u32,
    /// When measuring began, in RFC 3339 and UTC. Imports rarely know.
    pub created: Option<String>,
    pub origin: Origin,
    /// Where the cycles come from; `None` when the record has none.
    pub cycle_source: Option<CycleSource>,
    /// The run was interrupted, and holds only the rounds that had finished.
    #[serde(default)]
    pub partial: bool,
    /// Some of the run's figures are not those of a core of its own.
    #[serde(default)]
    pub contended: bool,
    /// Set by `gate`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub looks: Option<Looks>,
    /// From `run --label KEY=VALUE`.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    pub machine: Machine,
    /// The speed25519 that was measured; `None` for imports.
    pub build: Option<Build>,
    pub settings: Settings,
    pub subjects: Vec<Subject>,
    /// The fresh processes that took the samples; empty for models and imports.
    #[serde(default)]
    pub processes: Vec<Process>,
    pub series: Vec<Series>,
    /// From `trace`, and from a `gate` that failed or counted instructions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<Trace>,
    /// Beside traces: the CPU's ISA extensions, of those that libraries choose their code by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_extensions: Option<BTreeSet<String>>,
    /// What a reader should know about these figures, a sentence each.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Record {
    /// A record of this release's version with nothing in it yet.
    pub fn new(origin: Origin, machine: Machine) -> Record {
        Record {
            format: FORMAT.to_owned(),
            version: VERSION,
            created: None,
            origin,
            cycle_source: None,
            partial: false,
            contended: false,
            looks: None,
            labels: BTreeMap::new(),
            machine,
            build: None,
            settings: Settings::default(),
            subjects: Vec::new(),
            processes: Vec::new(),
            series: Vec::new(),
            traces: Vec::new(),
            host_extensions: None,
            warnings: Vec::new(),
        }
    }
}

/// How often a gate looked at its verdict. Each look was a chance to stop on luck.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Looks {
    pub all: u32,
    /// Those at which it had enough processes to pass.
    pub able_to_pass: u32,
}

/// How a record's figures came about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Origin {
    Measured,
    /// Predicted by `tool`, for example `llvm-mca 19.1.4`.
    Modelled {
        tool: String,
    },
    /// Read from the output of `tool`, for example `openssl speed`.
    Imported {
        tool: String,
    },
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CycleSource {
    /// Counted by the hardware.
    Pmu,
    /// Time multiplied by the core clock, which was timed between the laps.
    Estimated,
    /// Predicted by a pipeline model.
    Modelled,
}
