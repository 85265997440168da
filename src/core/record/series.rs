//! The raw samples.

use serde::{Deserialize, Serialize};

use crate::ops::Op;

/// How many no-ops a lap's `crowding` is the cycles of.
pub const CROWDING_NO_OPS: f64 = 10_000.0;

/// What was timed. Only series of the same case are ever pooled or compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Case {
    pub op: Op,
    /// Set below the top level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// Set for operations that take a message, where its length is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_bytes: Option<u32>,
    /// Set for a batch operation: the items in each call. All its figures are for one item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<u32>,
    /// Set for `--threads` rows, whose time per call is the inverse of all threads' throughput.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads: Option<u32>,
    /// The caches were evicted before each call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cold: bool,
}

impl Case {
    /// One thread and warm caches. `batch` counts only for a batch operation.
    pub fn ordinary(op: Op, message_bytes: u32, batch: u32) -> Case {
        Case {
            op,
            mode: None,
            message_bytes: op.takes_message().then_some(message_bytes),
            batch: op.is_batch().then_some(batch),
            threads: None,
            cold: false,
        }
    }

    /// The inputs that one call takes.
    pub fn items(self) -> usize {
        self.batch.unwrap_or(1) as usize
    }
}

/// How a lower-level operation is looped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Each call takes the result of the one before.
    Latency,
    /// The calls are independent.
    Throughput,
}

/// One subject's samples of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)] // One may be part of a newer kind of case; see `newer.rs`.
pub struct Series {
    #[serde(flatten)]
    pub case: Case,
    pub subject: String,
    /// An import's sum of other rows, not a measurement.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub derived: bool,
    /// Independent replicates: one a process, one an imported row, or a model's only prediction.
    pub samples: Vec<Samples>,
}

/// The laps that one process timed, one a round.
///
/// Entry `i` belongs to the same round as entry `i` of every other subject of the same case and
/// process, which is what makes comparisons paired.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Samples {
    /// An index into the record's `processes`.
    pub process: Option<usize>,
    /// The calls in each lap; for a batch operation, the items.
    pub calls: u64,
    /// Each lap's wall time.
    pub ns: Vec<u64>,
    /// Each lap's cycles, where they were counted or modelled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cycles: Vec<u64>,
    /// The rounds in which this lap was preempted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preempted: Vec<u32>,
    /// For such rounds, the time that the lap lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost_ns: Vec<(u32, u64)>,
    /// The rounds in which the subject slept or waited, and for how long.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waited_ns: Vec<(u32, u64)>,
    /// Each lap's core clock; null where the probes on its two sides disagreed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clock_mhz: Vec<Option<u16>>,
    /// The cycles of [`CROWDING_NO_OPS`] no-ops, in the slowest of the probes around each lap and
    /// its two neighbours. Empty on a core without SMT.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub crowding: Vec<u16>,
    /// From `run --latency`: the wall times of single calls, equally many after each lap.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_ns: Vec<u64>,
    #[serde(skip_serializing_if = "Counters::is_empty")]
    pub counters: Counters,
}

/// Events per call. What wasn't counted is `None`, never zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counters {
    pub instructions: Option<f64>,
    pub branch_misses: Option<f64>,
    pub cache_misses: Option<f64>,
}

impl Counters {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One fresh, pinned process.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Process {
    /// The CPU that it was pinned to.
    pub cpu: Option<u32>,
    /// It ran for long, to show what the subjects cost once they have made many calls.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub long_lived: bool,
    pub wall_ns: u64,
    /// The thread's CPU time, which falls behind `wall_ns` on a contended core.
    pub cpu_ns: u64,
    /// The core clock in each round, while no subject was lowering it.
    pub clock_ghz: Vec<f64>,
    /// The time of the fixed reference workload in each round.
    pub reference_ns: Vec<u64>,
}
