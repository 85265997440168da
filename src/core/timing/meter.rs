//! Times, counts and probes one thread's laps.

use std::time::{Duration, Instant};

use super::helpers::Helpers;
use super::job::Lap;
use super::licence::{Core, Licences};
use super::runner::Runner;
use crate::hardware::clock;
use crate::hardware::counters::{Counter, Event};
use crate::hardware::probes::{CoreFacts, CoreState, Probes};
use crate::hardware::scheduler::{OffCpu, Usage};
use crate::worker::Fault;

/// Reading the threads' clocks one after another leaves up to this much unaccounted for.
const CLOCK_SLACK: Duration = Duration::from_micros(5);

/// The steps of one runner's turn, which depend on the process that its subject is in.
pub trait Laps {
    fn begin(&mut self, runner: &mut Runner, turn: usize) -> Result<(), Fault>;
    /// Makes one more untimed call.
    fn keep_warm(&mut self, runner: &mut Runner);
    fn lap(&mut self, runner: &mut Runner, counters: &mut Counters) -> Result<Lap, Fault>;
    /// The nanoseconds of one more call.
    fn single_call(&mut self, runner: &mut Runner) -> Result<u64, Fault>;
    /// Leaves the turn's answers in the runner.
    fn end(&mut self, _runner: &mut Runner) {}
}

/// A turn of a subject in this process.
pub struct LocalLaps<'a>(pub &'a Helpers);

impl Laps for LocalLaps<'_> {
    fn begin(&mut self, runner: &mut Runner, turn: usize) -> Result<(), Fault> {
        runner.begin_turn(turn)
    }

    fn keep_warm(&mut self, runner: &mut Runner) {
        runner.keep_warm();
    }

    fn lap(&mut self, runner: &mut Runner, counters: &mut Counters) -> Result<Lap, Fault> {
        Ok(lap(counters, runner, self.0))
    }

    fn single_call(&mut self, runner: &mut Runner) -> Result<u64, Fault> {
        Ok(time(runner, 1))
    }
}

/// This thread's.
#[derive(Default)]
pub struct Counters {
    cycles: Option<Counter>,
    instructions: Option<Counter>,
}

pub struct Meter {
    counters: Counters,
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
            counters: Counters::default(),
            licences: Probes::new(core).map(|probes| Licences::new(Probed(probes, Instant::now()))),
        }
    }

    /// Opens those of the counters of cycles and instructions that are `wanted`, and no other.
    pub fn set_counting(&mut self, wanted: impl Fn(Event) -> bool) {
        let open = |event| wanted(event).then(|| Counter::open(event).ok()).flatten();
        self.counters = Counters {
            cycles: open(Event::Cycles),
            instructions: open(Event::Instructions),
        };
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
        mut laps: impl Laps,
    ) -> Result<Lap, Fault> {
        let mut licences = self
            .licences
            .as_mut()
            .filter(|it| it.core.0.are_meaningful());
        let index = runner.index;
        licences.iter_mut().for_each(|it| it.begin_turn(index));
        laps.begin(runner, turn)?;
        if let Some(licences) = licences.as_ref().filter(|_| runner.shape.warm_up) {
            licences.await_onset(index, || laps.keep_warm(runner));
        }
        let opening = licences.as_ref().map(|it| it.core.0.sound());
        let mut lap = laps.lap(runner, &mut self.counters)?;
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
                .map(|_| laps.single_call(runner))
                .collect::<Result<_, _>>()?,
        };
        let items = runner.case.items() as u64;
        lap.call_ns.iter_mut().for_each(|ns| *ns /= items);
        laps.end(runner);
        runner.check_accepted()?;
        Ok(lap)
    }
}

/// The system calls are all outside the timing. Nothing is subtracted.
fn lap(
    Counters {
        cycles,
        instructions,
    }: &mut Counters,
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
