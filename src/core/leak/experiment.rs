//! The worker that times single calls with a fixed secret and with random ones.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Target;
use crate::hardware::probes::{CoreFacts, CoreState, Probes};
use crate::hardware::{clock, scheduler};
use crate::ops::Input;
use crate::stats::leakage::{Block, Leakage, QuietCalls, Timing};
use crate::stats::{self, Quiet};
use crate::subjects::Subject;
use crate::worker::{Fault, Link, Task};

/// As far from a random secret as any: after clamping, one bit is set.
const FIXED_SECRET: [u8; 32] = [0; 32];

/// Short enough that the machine's pace hardly changes within a block.
const BLOCK_CALLS: usize = 32;

/// At least enough for the statistics, and at most 32 MB of timings.
const BLOCKS: std::ops::Range<usize> = 32..131_072;

/// With fewer quiet blocks than this, a call's time is given as it was observed.
const LEAST_QUIET_SHARE: f64 = 0.05;

#[derive(Serialize, Deserialize)]
pub struct Experiment {
    pub target: Target,
    pub time: Duration,
    pub cpu: Option<u32>,
    pub core: CoreFacts,
}

impl Task for Experiment {
    const NAME: &str = "leak";
    type Event = Leakage;

    fn perform(&'static self, link: &mut Link<Leakage>) -> Result<(), Fault> {
        let began = Instant::now();
        self.cpu.map(scheduler::pin);
        link.turn(0, "its start-up code");
        let subject = self.target.subject.load()?;
        let mut inputs = vec![self.target.template(); BLOCK_CALLS * self.target.items];
        let mut random = fastrand::Rng::new();
        let probes = Probes::new(self.core).filter(Probes::are_meaningful);
        let (mut blocks, mut states) = (Vec::new(), Vec::new());
        while blocks.len() < BLOCKS.start
            || (blocks.len() < BLOCKS.end && began.elapsed() < self.time)
        {
            link.turn(0, self.target.op);
            let (block, state) = self.block(&subject, &mut inputs, &mut random, probes.as_ref())?;
            blocks.push(block);
            states.extend(state);
        }
        link.rest();
        let quiet = self.quiet_calls(&blocks, &states);
        // Among tied times any delay, however small, would decide which calls are cropped, and the
        // test would claim to see it. Noise of one timer step, blind to the classes, breaks the ties.
        let step = clock::timer_step() as f32;
        blocks
            .iter_mut()
            .flatten()
            .for_each(|timing| timing.ns += step * (random.f32() - 0.5));
        let mut leakage = Leakage::of(&blocks).ok_or(Fault::Environment(
            "the timer is too coarse to time single calls".to_owned(),
        ))?;
        leakage.quiet = quiet;
        link.send(leakage);
        Ok(())
    }
}

impl Experiment {
    /// The test itself takes every block, since crowding slows both classes alike.
    fn quiet_calls(&self, blocks: &[Block], states: &[CoreState]) -> Option<QuietCalls> {
        let readings = states.iter().filter_map(|state| state.crowding).collect();
        let quiet = Quiet::new(self.core.probing(), readings);
        let alone = blocks
            .iter()
            .zip(states)
            .filter(|(_, state)| state.is_quiet(quiet));
        let mut times: Vec<f64> = alone
            .flat_map(|(block, _)| block)
            .map(|it| it.ns.into())
            .collect();
        let share = times.len() as f64 / (blocks.len() * BLOCK_CALLS) as f64;
        let ns = stats::median(&mut times).filter(|_| share >= LEAST_QUIET_SHARE);
        (!states.is_empty()).then_some(QuietCalls { share, ns })
    }

    /// Every input is made before any is timed, each in a place of its own, and the classes are
    /// not looked at again until all have been.
    fn block(
        &self,
        subject: &Subject,
        inputs: &mut [Input],
        random: &mut fastrand::Rng,
        probes: Option<&Probes>,
    ) -> Result<(Block, Option<CoreState>), Fault> {
        // All the items of a batch are of one class.
        let items = self.target.items;
        for batch in inputs.chunks_mut(items) {
            let is_fixed = random.bool();
            for input in batch {
                random.fill(input.secret_mut());
                if is_fixed {
                    *input.secret_mut() = FIXED_SECRET;
                }
            }
        }
        let range = |index| index * items..(index + 1) * items;
        let mut call = self.target.bind(subject, inputs);
        let mut outputs = vec![[0; 64]; inputs.len()];
        let mut all_accepted = call(range(BLOCK_CALLS - 1), &mut outputs);
        let mut times = [0; BLOCK_CALLS];
        let opening = probes.map(Probes::sound);
        for (index, ns) in times.iter_mut().enumerate() {
            let start = Instant::now();
            all_accepted &= call(range(index), black_box(&mut outputs));
            *ns = clock::ns_since(start);
        }
        let state = probes
            .zip(opening)
            .map(|(it, opening)| CoreState::between(opening, it.sound()));
        let timing = |(ns, input): (u64, &Input)| Timing {
            ns: ns as f32,
            is_fixed: *input.secret() == FIXED_SECRET,
        };
        let firsts = inputs.iter().step_by(items);
        let block = times.into_iter().zip(firsts).map(timing).collect();
        all_accepted
            .then_some((block, state))
            .ok_or(Fault::WrongAnswer)
    }
}
