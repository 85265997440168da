//! What a measuring process is asked to do, and what it answers.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::hardware::probes::{CoreFacts, CoreState};
use crate::hardware::scheduler::OffCpu;
use crate::record::Case;
use crate::subjects::Spec;

/// One call on a longer message outlasts a lap, and would leave the other cases few rounds.
const LONG_MESSAGE: u32 = 64 << 10;

pub fn is_long(case: &Case) -> bool {
    case.message_bytes > Some(LONG_MESSAGE)
}

/// The task of one process: one replicate of a run.
#[derive(Serialize, Deserialize)]
pub struct Sampling {
    pub subjects: Vec<Spec>,
    /// All ordinary, all with long messages, all cold, or all with one thread count.
    pub cases: Vec<Case>,
    /// One for each thread, where threads can be pinned.
    pub cpus: Vec<u32>,
    pub core: CoreFacts,
    pub life: Life,
    pub latency: bool,
    /// Off where the run has a subject in another process: a record has one source of cycles, and
    /// a counter can't be read from outside just around that subject's loop.
    pub counts_cycles: bool,
    pub seed: u64,
}

/// How long a process runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Life {
    /// For about `time`, of which it reports one part in `thinning`.
    Short { time: Duration, thinning: u32 },
    /// Until its subjects have made many calls, but for at most `limit`.
    Long { limit: Duration },
}

/// Lists in later events are in the order of the series in `Ready`.
#[derive(Serialize, Deserialize)]
pub enum Event {
    Ready {
        cpu: Option<u32>,
        series: Vec<SeriesInfo>,
    },
    Round(Round),
    /// This subject was still getting quicker when its warm-up had to end.
    Unsteady(usize),
    BranchMisses(Vec<Option<f64>>),
    CacheMisses(Vec<Option<f64>>),
}

#[derive(Serialize, Deserialize)]
pub struct SeriesInfo {
    pub case: Case,
    pub subject: usize,
    /// In each lap.
    pub calls: u64,
}

/// A lap of every subject on every case.
#[derive(Serialize, Deserialize)]
pub struct Round {
    pub laps: Vec<Lap>,
    pub clock_ghz: Option<f64>,
    pub reference_ns: Option<u64>,
    pub wall_ns: u64,
    /// The mean over the threads.
    pub cpu_ns: u64,
}

/// One timing of a few calls.
#[derive(Default, Serialize, Deserialize)]
pub struct Lap {
    pub ns: u64,
    pub cycles: Option<u64>,
    pub instructions: Option<u64>,
    pub off_cpu: OffCpu,
    /// `None` where the core was not probed.
    pub core: Option<CoreState>,
    pub call_ns: Vec<u64>,
}
