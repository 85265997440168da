//! A runner is one subject on one case, bound to inputs that it has not seen and ready to be timed.

use std::hint::black_box;
use std::ops::Range;
use std::time::Instant;

use crate::hardware::caches;
use crate::ops::{Input, Output, UNWRITTEN};
use crate::record::Case;
use crate::subjects::{Call, Looped};
use crate::worker::Fault;

/// The most calls that warm a runner up before a lap.
const WARM_UP_CALLS: u64 = 2;

/// With `--latency`, the most calls that are timed one by one after each lap.
const SINGLE_CALLS: u64 = 4;

/// How the laps of one case are run. All its subjects make the same calls.
#[derive(Clone, Copy, Debug)]
pub struct LapShape {
    /// For each thread. A step is one call, perhaps on a batch, or one round of a lower operation's loop.
    pub steps: u64,
    /// Off for calls so long that they dwarf what it would save them.
    pub warm_up: bool,
    pub single_calls: u64,
}

impl LapShape {
    pub fn new(steps: u64, warm_up: bool, latency: bool) -> LapShape {
        let single_calls = if latency { steps.min(SINGLE_CALLS) } else { 0 };
        LapShape {
            steps,
            warm_up,
            single_calls,
        }
    }

    /// Now and then one more, or a cost that comes every nth call could always land in them.
    pub fn warm_up_calls(self) -> u64 {
        match self.warm_up {
            false => 0,
            true if fastrand::u8(..4) == 0 => WARM_UP_CALLS,
            true => 1,
        }
    }

    /// The inputs that one turn can use.
    pub fn inputs(self, case: Case) -> usize {
        // A thread takes more than its share of a lap when others are slower.
        let spare = if case.threads.is_some() {
            self.steps / 2
        } else {
            self.single_calls
        };
        (self.steps + spare + WARM_UP_CALLS * u64::from(self.warm_up)) as usize * case.items()
    }
}

pub struct Runner<'a> {
    /// Its place among all the process's series.
    pub index: usize,
    pub case: Case,
    pub subject: usize,
    pub shape: LapShape,
    pub work: Work<'a>,
}

pub enum Work<'a> {
    Calls(Calls<'a>),
    /// The loop of a lower operation, and the calls in each of its rounds.
    Loop(Looped<'a>, u64),
}

pub struct Calls<'a> {
    call: Call<'a>,
    pub inputs: &'a [Input],
    /// In each call, if that takes a batch. Otherwise `call` loops over any range itself.
    batch: Option<usize>,
    outputs: Vec<Output>,
    is_answered: Vec<bool>,
    /// The first input of this turn, and the next one.
    first: usize,
    next: usize,
    all_accepted: bool,
}

impl<'a> Calls<'a> {
    pub fn new(call: Call<'a>, inputs: &'a [Input], case: Case) -> Calls<'a> {
        Calls {
            call,
            inputs,
            batch: case.batch.map(|_| case.items()),
            outputs: vec![UNWRITTEN; inputs.len()],
            is_answered: vec![false; inputs.len()],
            first: 0,
            next: 0,
            all_accepted: true,
        }
    }

    /// The output for an input, if the subject was given that one.
    pub fn answer(&self, index: usize) -> Option<&Output> {
        self.is_answered[index].then(|| &self.outputs[index])
    }

    /// Has `fetch` fill in outputs that came about elsewhere, and say whether all were accepted.
    pub fn store(&mut self, range: Range<usize>, fetch: impl FnOnce(&mut [Output]) -> bool) {
        self.all_accepted &= fetch(&mut self.outputs[range.clone()]);
        self.is_answered[range].fill(true);
    }

    fn run(&mut self, range: Range<usize>) {
        self.all_accepted &= (self.call)(range.clone(), black_box(&mut self.outputs));
        self.is_answered[range].fill(true);
    }

    /// Only a thread that takes far more than its share comes round to an input again.
    fn run_next(&mut self, calls: usize) {
        let mut count = calls * self.batch.unwrap_or(1);
        while count > 0 {
            let start = if self.next == self.inputs.len() {
                0
            } else {
                self.next
            };
            self.next = self.inputs.len().min(start + self.batch.unwrap_or(count));
            self.run(start..self.next);
            count -= self.next - start;
        }
    }
}

impl Runner<'_> {
    /// The steps in a lap, over all threads.
    pub fn steps(&self) -> u64 {
        self.shape.steps * u64::from(self.case.threads.unwrap_or(1))
    }

    /// The calls in those, or the items of batches.
    pub fn calls(&self) -> u64 {
        let calls_a_step = match self.work {
            Work::Calls(_) => self.case.items() as u64,
            Work::Loop(_, calls) => calls,
        };
        self.steps() * calls_a_step
    }

    /// Which of its inputs are for turn number `turn`; none below the top level.
    pub fn inputs_of(&self, turn: usize) -> Range<usize> {
        let Work::Calls(calls) = &self.work else {
            return 0..0;
        };
        let count = self.shape.inputs(self.case);
        // Each subject starts at a different turn's inputs. Those that share code would
        // otherwise replay each other's, on a branch predictor that has just learnt them.
        let first = (turn + self.subject) * count % calls.inputs.len();
        first..first + count
    }

    /// Moves on to the inputs of turn number `turn`, and brings the caches into the case's state.
    pub fn begin_turn(&mut self, turn: usize) -> Result<(), Fault> {
        let own = self.inputs_of(turn);
        if let Work::Calls(calls) = &mut self.work {
            (calls.first, calls.next) = (own.start, own.start);
            for index in own {
                let input = &calls.inputs[index];
                black_box((*input.secret(), *input.public(), input.signature));
                black_box((input.message.first().copied(), calls.outputs[index]));
            }
        }
        if self.case.cold {
            caches::evict()
                .map_err(|error| Fault::Environment(format!("cannot evict the caches: {error}")))?;
        } else if self.shape.warm_up {
            self.run(self.shape.warm_up_calls());
        }
        Ok(())
    }

    /// Repeats the warm-up's first step, if it had one.
    pub fn keep_warm(&mut self) {
        match &mut self.work {
            _ if !self.shape.warm_up => {}
            Work::Calls(calls) => calls.run(calls.first..calls.first + self.case.items()),
            Work::Loop(..) => self.run(1),
        }
    }

    /// What is timed.
    pub fn run(&mut self, steps: u64) {
        match &mut self.work {
            Work::Calls(calls) => calls.run_next(steps as usize),
            Work::Loop(looped, calls) => *calls = looped(steps) / steps,
        }
    }

    pub fn check_accepted(&self) -> Result<(), Fault> {
        match &self.work {
            Work::Calls(calls) if !calls.all_accepted => Err(Fault::WrongAnswer),
            _ => Ok(()),
        }
    }

    /// A rough cost: the best of up to `tries` timings, or the first one of at least `long` seconds.
    pub fn seconds_a_step(&mut self, tries: usize, long: f64) -> f64 {
        let steps = match self.work {
            Work::Calls(_) => 1,
            // One round of a short loop is too quick for the timer.
            Work::Loop(..) => 8,
        };
        let mut best = f64::MAX;
        for timing in 0..tries {
            let start = Instant::now();
            self.run(steps);
            best = best.min(start.elapsed().as_secs_f64() / steps as f64);
            // The very first call may have set the library up.
            if timing > 0 && best >= long {
                break;
            }
        }
        best
    }
}
