//! Two short loops that show the state of the core, whatever subject runs between them.
//!
//! The TSC and Arm's generic timer tick at a fixed rate, so neither counts cycles. A chain of
//! dependent instructions does, and hardly notices a busy SMT sibling. A stream of no-ops does
//! notice: the two threads take turns at the core's front end, so it takes up to twice as long.

use std::num::NonZeroU64;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::clock;
use super::loops::{CHAIN, LOOPS, Loop, Loops, NO_OPS};
use crate::record::{CROWDING_NO_OPS, Probing};
use crate::stats::Quiet;

/// Each probe takes 2 to 4 µs. A coarser timer than this gets longer ones.
const USUAL_TIMER_STEP_NS: f64 = 20.0;
const LONGEST_SCALE: f64 = 32.0;
const CHAIN_CYCLES: f64 = 10_000.0;
const NO_OP_ITERATIONS: u64 = 300;

/// Clocks that differ by more than this have changed, or one of them was interrupted.
const STEADY: f64 = 0.01;

/// How far a core of one's own may fall short of its full width. A busy sibling costs it far more.
const WIDTH_SLACK: f64 = 1.15;

/// What the probes need to know about a CPU.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CoreFacts {
    pub lacks_smt: bool,
    pub no_ops_per_cycle: Option<f64>,
    pub multiply_latency: Option<f64>,
    pub is_emulated: bool,
}

impl CoreFacts {
    /// What a record needs to judge the probes' readings.
    pub fn probing(self) -> Probing {
        let limit = |width: f64| (WIDTH_SLACK * CROWDING_NO_OPS / width) as u16;
        Probing {
            crowded_above: self.no_ops_per_cycle.map(limit),
            least_quiet_percent: None,
        }
    }
}

pub struct Probes {
    loops: Loops,
    facts: CoreFacts,
    /// How many times their usual length the loops run.
    scale: f64,
    /// What reading the time adds.
    timer_ns: f64,
}

/// One run of both probes.
#[derive(Clone, Copy, Debug)]
pub struct Sounding {
    pub ghz: f64,
    no_op_ns: Option<f64>,
}

/// The state of the core around a piece of work.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CoreState {
    /// `None` if the clock was not steady.
    pub clock_mhz: Option<u16>,
    /// The cycles of [`CROWDING_NO_OPS`] no-ops, on the side where they were slower. `None` on a
    /// core without SMT.
    pub crowding: Option<u16>,
}

/// A chain whose latency is known, and that latency as a run would estimate it.
pub struct ChainTest {
    pub instruction: &'static str,
    pub latency: f64,
    pub ghz: f64,
    pub estimate: f64,
}

impl Probes {
    /// `None` on an ISA without the loops.
    pub fn new(facts: CoreFacts) -> Option<Probes> {
        let scale = clock::timer_step() / USUAL_TIMER_STEP_NS;
        let mut empty: Vec<_> = (0..31).map(|_| clock::ns_since(Instant::now())).collect();
        empty.sort_unstable();
        Some(Probes {
            loops: LOOPS?,
            facts,
            scale: scale.round().clamp(1.0, LONGEST_SCALE),
            timer_ns: empty[empty.len() / 2] as f64,
        })
    }

    /// Under an emulator the readings say nothing about any core.
    pub fn are_meaningful(&self) -> bool {
        !self.facts.is_emulated
    }

    /// The core clock at this moment.
    pub fn ghz(&self) -> f64 {
        match self.clock_multiply_latency() {
            Some(latency) => latency / self.ns_per_link(self.loops.multiply_chain, latency),
            None => 1.0 / self.ns_per_link(self.loops.add_chain, 1.0),
        }
    }

    /// The same, read twice: an interruption only ever lowers a reading.
    pub fn sure_ghz(&self) -> f64 {
        self.ghz().max(self.ghz())
    }

    /// A sibling delays a chain of multiplications less than one of additions, which needs a port
    /// in every cycle.
    fn clock_multiply_latency(&self) -> Option<f64> {
        self.facts
            .multiply_latency
            .filter(|_| !self.facts.lacks_smt)
    }

    pub fn sound(&self) -> Sounding {
        let no_op_ns = || {
            let (ns, iterations) = self.time(self.loops.no_ops, NO_OP_ITERATIONS as f64);
            ns / (iterations * NO_OPS as f64)
        };
        Sounding {
            no_op_ns: (!self.facts.lacks_smt).then(no_op_ns),
            ghz: self.ghz(),
        }
    }

    /// Does `work` between two soundings.
    pub fn around<T>(&self, work: impl FnOnce() -> T) -> (T, CoreState) {
        let opening = self.sound();
        let result = work();
        (result, CoreState::between(opening, self.sound()))
    }

    /// Checks [`ghz`](Self::ghz) against a chain that it doesn't use.
    pub fn test_chain(&self) -> ChainTest {
        let unused = self.facts.multiply_latency.filter(|_| self.facts.lacks_smt);
        let (instruction, latency, chain) = match unused {
            Some(latency) => ("multiplication", latency, self.loops.multiply_chain),
            None => ("rotation", 1.0, self.loops.rotate_chain),
        };
        let ghz = self.ghz();
        let estimate = ghz * self.ns_per_link(chain, latency);
        ChainTest {
            instruction,
            latency,
            ghz,
            estimate,
        }
    }

    fn ns_per_link(&self, chain: Loop, latency: f64) -> f64 {
        let (ns, iterations) = self.time(chain, CHAIN_CYCLES / (latency * CHAIN as f64));
        ns / (iterations * CHAIN as f64)
    }

    /// The time of about `usual` iterations, scaled to the timer, and how many those were.
    fn time(&self, work: Loop, usual: f64) -> (f64, f64) {
        let iterations = NonZeroU64::new((usual * self.scale) as u64).unwrap_or(NonZeroU64::MIN);
        let ns = clock::time(work, iterations) as f64 - self.timer_ns;
        (ns.max(1.0), iterations.get() as f64)
    }
}

impl CoreState {
    pub fn is_quiet(self, quiet: Quiet) -> bool {
        self.clock_mhz.is_some() && !self.crowding.is_some_and(|it| quiet.is_crowded(it))
    }

    pub fn between(opening: Sounding, closing: Sounding) -> CoreState {
        let is_steady = (opening.ghz / closing.ghz - 1.0).abs() <= STEADY;
        let mhz = 500.0 * (opening.ghz + closing.ghz);
        // The higher clock, so that an interrupted chain can't make a crowded core look quiet.
        let ghz = opening.ghz.max(closing.ghz);
        let cycles = |(a, b): (f64, f64)| (a.max(b) * ghz * CROWDING_NO_OPS).round() as u16;
        CoreState {
            clock_mhz: is_steady.then_some((mhz.round() as u16).max(1)),
            crowding: opening.no_op_ns.zip(closing.no_op_ns).map(cycles),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sounding(ghz: f64, cycles_a_no_op: f64) -> Sounding {
        let no_op_ns = Some(cycles_a_no_op / ghz);
        Sounding { ghz, no_op_ns }
    }

    #[test]
    fn the_worse_side_counts_and_a_changed_clock_is_unknown() {
        let state = CoreState::between(sounding(3.0, 0.25), sounding(3.0, 0.5));
        assert_eq!((state.clock_mhz, state.crowding), (Some(3000), Some(5000)));
        let state = CoreState::between(sounding(2.4, 0.25), sounding(1.8, 0.25));
        assert_eq!(state.clock_mhz, None);
    }

    #[test]
    fn a_core_without_smt_is_not_probed_for_crowding() {
        let facts = CoreFacts {
            lacks_smt: true,
            ..CoreFacts::default()
        };
        let sound = |facts| Probes::new(facts).map(|probes| probes.sound().no_op_ns.is_some());
        assert_ne!(sound(facts), Some(true));
        assert_ne!(sound(CoreFacts::default()), Some(false));
    }
}
