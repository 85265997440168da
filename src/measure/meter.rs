//! Times, counts and probes one thread's laps.

use std::time::{Duration, Instant};

use super::helpers::Helpers;
use super::job::Lap;
use super::licence::{Core, Licences};
use super::runner::Runner;
use crate::machine::clock;
use crate::machine::counters::{Counter, Event};
use crate::machine::probes::{CoreFacts, CoreState, Probes};
use crate::machine::scheduler::{OffCpu, Usage};
use crate::worker::Fault;

/// Reading the threads' clocks one after another leaves up to this much unaccounted for.
const CLOCK_SLACK: Duration = Duration::from_micros(5);

pub struct Meter {
    cycles: Option<Counter>,
    instructions: Option<Counter>,
    /// `None` on an ISA without probes.
    licences: Option<Licences<Probed>>,
}

struct Probed(Probes, Instant);

impl Core for Probed {
    fn ghz(&self) -> f64 {
        self.0.sure_ghz()
    }

    fn now(&self) -> Duration {
        self.1.elapsed()
    }
}

impl Meter {
    /// Call this on the CPU that will be used, before any subject has run there.
    pub fn new(core: CoreFacts) -> Meter {
        Meter {
            cycles: None,
            instructions: None,
            licences: Probes::new(core).map(|probes| Licences::new(Probed(probes, Instant::now()))),
        }
    }

    /// Opens or closes the counters of cycles and instructions.
    pub fn set_counting(&mut self, is_on: bool) {
        let open = |event| is_on.then(|| Counter::open(event).ok()).flatten();
        (self.cycles, self.instructions) = (open(Event::Cycles), open(Event::Instructions));
    }

    /// The core clock, once no subject is lowering it.
    pub fn free_ghz(&mut self) -> Option<f64> {
        let licences = self.licences.as_mut()?;
        Some(match licences.core.0.are_meaningful() {
            true => licences.recover(),
            false => licences.core.ghz(),
        })
    }

    /// A runner's turn number `turn`.
    pub fn time(
        &mut self,
        runner: &mut Runner,
        turn: usize,
        helpers: &Helpers,
    ) -> Result<Lap, Fault> {
        let mut licences = self
            .licences
            .as_mut()
            .filter(|it| it.core.0.are_meaningful());
        let index = runner.index;
        licences.iter_mut().for_each(|it| it.begin_turn(index));
        runner.begin_turn(turn)?;
        if let Some(licences) = licences.as_ref().filter(|_| runner.shape.warm_up) {
            licences.await_onset(index, || runner.keep_warm());
        }
        let opening = licences.as_ref().map(|it| it.core.0.sound());
        let mut lap = lap([&mut self.instructions, &mut self.cycles], runner, helpers);
        if let Some((licences, opening)) = licences.zip(opening) {
            let closing = licences.core.0.sound();
            // How the core is found after a sleep is the subject's doing, and so no evidence.
            let evidence = if lap.off_cpu.waited_ns > 0 {
                opening
            } else {
                closing
            };
            lap.core = Some(CoreState::between(opening, evidence));
            licences.end_turn(index, closing.ghz);
        }
        lap.call_ns = match runner.case.cold {
            true => vec![lap.ns; runner.shape.single_calls as usize],
            false => (0..runner.shape.single_calls)
                .map(|_| time(runner, 1))
                .collect(),
        };
        runner.check_accepted()?;
        Ok(lap)
    }
}

/// The system calls are all outside the timing. Nothing is subtracted.
fn lap(
    [instructions, cycles]: [&mut Option<Counter>; 2],
    runner: &mut Runner,
    helpers: &Helpers,
) -> Lap {
    let mut lap = Lap::default();
    let (helped_before, before) = (helpers.cpu_time(runner.subject), Usage::now());
    clock::warm_timer();
    lap.instructions = count(instructions, || {
        lap.cycles = count(cycles, || lap.ns = time(runner, runner.shape.steps));
    });
    lap.off_cpu = Usage::now().off_cpu(before, Duration::from_nanos(lap.ns));
    if let Some(lost) = lap.off_cpu.lost_ns {
        // Time that went to the subject's own threads was not taken from it.
        let helped = helpers
            .cpu_time(runner.subject)
            .saturating_sub(helped_before);
        if helped > CLOCK_SLACK {
            let waited_ns = lost.min(helped.as_nanos() as u64);
            lap.off_cpu = OffCpu {
                lost_ns: Some(lost - waited_ns),
                waited_ns,
            };
        }
    }
    lap
}

/// A lap can't take no cycles or instructions, so zero means that they weren't counted.
fn count(counter: &mut Option<Counter>, work: impl FnOnce()) -> Option<u64> {
    let Some(counter) = counter else {
        work();
        return None;
    };
    counter.count(work).filter(|&count| count > 0)
}

fn time(runner: &mut Runner, steps: u64) -> u64 {
    let start = Instant::now();
    runner.run(steps);
    clock::ns_since(start)
}
