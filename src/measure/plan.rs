//! What a run is asked to measure.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::hardware::probes::CoreFacts;
use crate::ops::{self, Level, Op};
use crate::record::{Case, Mode, Probing};
use crate::subjects::{Exec, Spec};
use crate::timing::is_long;

#[derive(Clone, Debug)]
pub struct Plan {
    pub subjects: Vec<Spec>,
    pub ops: Vec<Op>,
    pub message_bytes: Vec<u32>,
    /// The items in each call of a batch operation.
    pub batch: u32,
    /// Also measure total throughput with each of these thread counts.
    pub threads: Vec<u32>,
    /// Also measure with the caches evicted before each call.
    pub cold: bool,
    /// Also time single calls.
    pub latency: bool,
    /// The whole run's budget.
    pub time: Duration,
    /// Stop early once every interval's margin is at most this fraction.
    pub precision: Option<f64>,
    pub core: CoreFacts,
    /// See [`Probing::least_quiet_percent`].
    pub least_quiet_percent: Option<u8>,
}

impl Plan {
    pub const MESSAGE_BYTES: u32 = 32;

    /// One thread, warm caches and the usual message size.
    pub fn ordinary(subjects: Vec<Spec>, ops: Vec<Op>, time: Duration, core: CoreFacts) -> Plan {
        Plan {
            subjects,
            ops,
            message_bytes: vec![Plan::MESSAGE_BYTES],
            batch: ops::USUAL_BATCH,
            threads: Vec::new(),
            cold: false,
            latency: false,
            time,
            precision: None,
            core,
            least_quiet_percent: None,
        }
    }

    pub(super) fn probing(&self) -> Probing {
        Probing {
            least_quiet_percent: self.least_quiet_percent,
            ..self.core.probing()
        }
    }

    /// The sets of cases that are timed in separate processes, as each would disturb the others:
    /// the ordinary ones, those with long messages, the cold ones, and those of each thread count.
    pub fn passes(&self) -> Vec<Vec<Case>> {
        let ordinary = self.ordinary_cases();
        let variant = |threads, cold| {
            let calls = ordinary.iter().filter(|case| !case.op.is_part());
            calls
                .map(|&case| Case {
                    threads,
                    cold,
                    ..case
                })
                .collect()
        };
        let (long, short): (_, Vec<_>) = ordinary.iter().copied().partition(is_long);
        // A batch outlasts many laps, which would leave the many cases of the lower levels few rounds.
        let has_parts = self.ops.iter().any(|op| op.is_part());
        let (batches, short) = short
            .into_iter()
            .partition(|it| has_parts && it.batch.is_some());
        let mut passes: Vec<Vec<Case>> = vec![short, batches, long];
        passes.extend(self.cold.then(|| variant(None, true)));
        passes.extend(
            self.threads
                .iter()
                .map(|&count| variant(Some(count), false)),
        );
        passes.retain(|cases| !cases.is_empty());
        passes
    }

    pub fn ordinary_cases(&self) -> Vec<Case> {
        let cases_of = |&op: &Op| -> Vec<Case> {
            let plain = Case::ordinary(op, Plan::MESSAGE_BYTES, self.batch);
            if op.is_part() {
                let modes = [Mode::Latency, Mode::Throughput].map(Some);
                modes.map(|mode| Case { mode, ..plain }).into()
            } else if op.takes_message() {
                let sizes = self.message_bytes.iter().copied().map(Some);
                sizes
                    .map(|message_bytes| Case {
                        message_bytes,
                        ..plain
                    })
                    .collect()
            } else {
                vec![plain]
            }
        };
        self.ops.iter().flat_map(cases_of).collect()
    }

    /// How many subjects' series `cases` make.
    pub(super) fn series(&self, cases: &[Case]) -> usize {
        let has = |spec: &Spec, case: &Case| match case.mode {
            Some(mode) => spec.has_loop(case.op, mode),
            None => spec.can_run(case),
        };
        let series_of = |spec| cases.iter().filter(|case| has(spec, case)).count();
        self.subjects.iter().map(series_of).sum()
    }

    /// A warning for each subject that is left out of some kind of case.
    pub(super) fn omissions(&self) -> Vec<String> {
        let cases = self.passes().concat();
        let mut warnings = BTreeSet::new();
        for spec in &self.subjects {
            let objections = cases.iter().filter_map(|case| spec.objection_to(case));
            warnings.extend(objections.map(|it| format!("{} is not timed {it}.", spec.name())));
        }
        warnings.into_iter().collect()
    }

    pub fn other_processes(&self) -> impl Iterator<Item = &Exec> {
        self.subjects.iter().filter_map(|spec| match spec {
            Spec::Exec(exec) => Some(exec),
            _ => None,
        })
    }

    pub fn top_ops(&self) -> impl Iterator<Item = Op> {
        self.ops
            .iter()
            .copied()
            .filter(|op| op.level() == Level::Top)
    }

    /// The cases that a long-lived process times. Only the user's subjects need one: the code that
    /// is built in keeps nothing from one call to the next.
    pub fn ageing_cases(&self) -> Vec<Case> {
        let libraries = || self.subjects.iter().filter(|spec| spec.may_age());
        let mut cases = self.ordinary_cases();
        cases.retain(|case| case.op.level() == Level::Top);
        cases.retain(|case| !is_long(case) && libraries().any(|spec| spec.can_run(case)));
        cases
    }

    /// The size at which an operation's steps are counted: the nearest to the usual one.
    pub(super) fn counted_message_bytes(&self, op: Op) -> Option<u32> {
        let sizes = self
            .message_bytes
            .iter()
            .copied()
            .filter(|_| op.takes_message());
        sizes.min_by_key(|&size| (size.abs_diff(Plan::MESSAGE_BYTES), size))
    }

    /// Whether a wrong answer in the call `op` would discredit what is timed.
    pub(super) fn depends_on(&self, op: Op) -> bool {
        self.ops
            .iter()
            .any(|timed| timed.includes(op) || (timed.is_part() && op.level() == Level::Top))
    }
}
