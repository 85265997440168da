//! The worker that counts and samples one operation of some subjects.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use speed25519_kernels::Backend;

use super::follow::Follower;
use super::sampler::Sampler;
use super::symbols::Symbols;
use super::tree::Tree;
use crate::answers;
use crate::hardware::scheduler;
use crate::ops::{Input, Output, Source, UNWRITTEN};
use crate::record::{Case, SubjectKind, Trace};
use crate::subjects::{Call, Spec, Subject};
use crate::worker::{Fault, Link, Task};

/// The fixed inputs whose calls are counted. Stored counts compare only while these stay the same.
const COUNTED_INPUTS: usize = 16;

/// Enough to show whether the count of a batch depends on its inputs.
const FEWEST_COUNTED_CALLS: usize = 2;

/// The fewest calls before those, on other inputs.
const WARM_UP_CALLS: usize = 8;

/// The most processes that count one subject's operation.
pub const MOST_TURNS: usize = 8;

/// The calls that a subject is sampled for before it is the next one's turn.
const BURST_CALLS: usize = 32;

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub struct Tracing {
    pub subjects: Vec<Spec>,
    pub case: Case,
    /// How many such processes came before. Each warms up for one call longer, and starts on
    /// another input, so that a count which depends on earlier calls is seen to vary.
    pub turn: usize,
    /// For sampling all the subjects.
    pub time: Duration,
    pub cpu: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Traced(Trace),
    /// A subject by its index, and why. It ends the task.
    Unfollowable(usize, String),
}

impl Task for Tracing {
    const NAME: &str = "trace";
    type Event = Event;

    /// A new thread gets a heap of its own, so its buffers are aligned alike whatever the process has
    /// allocated before. The path through the C library's string functions depends on that.
    fn perform(&'static self, link: &mut Link<Event>) -> Result<(), Fault> {
        self.cpu.map(scheduler::pin);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            // It must not exit: our C library would free what a subject's own had allocated for it.
            thread.spawn_scoped(scope, || crate::worker::end(self.trace(link)))?;
            Ok(())
        })
    }
}

/// One subject, and what has been found out about it.
struct Traced {
    subject: Subject,
    tree: Tree,
    /// The instructions of the call on each input.
    counts: Vec<u64>,
    sampled_calls: u64,
}

impl Tracing {
    fn trace(&self, link: &mut Link<Event>) -> Result<(), Fault> {
        let op = self.case.op;
        let mut source = Source::fixed();
        let mut take = |count| source.take(op, self.case.message_bytes, count);
        // A batch is as long as many single calls, so it needs fewer.
        let items = self.case.items();
        let counted = COUNTED_INPUTS.div_ceil(items).max(FEWEST_COUNTED_CALLS);
        let warm_up_calls = WARM_UP_CALLS.div_ceil(items);
        let mut inputs = take(counted * items);
        let fingerprint = fingerprint(&inputs);
        // Those that warm up are bound along with the rest, since binding leaves the heap changed.
        inputs.extend(take((warm_up_calls + MOST_TURNS) * items));
        let warm_up = counted * items..(counted + warm_up_calls + self.turn) * items;
        let mut outputs = vec![UNWRITTEN; inputs.len()];
        let is_library = |spec: &Spec| spec.kind() == SubjectKind::Library;
        let mut symbols = match self.subjects.iter().all(is_library) {
            true => Symbols::without_the_tools(),
            false => Symbols::default(),
        };
        let mut all = Vec::new();
        for (index, spec) in self.subjects.iter().enumerate() {
            link.turn(index, "its start-up code");
            let subject = spec.load()?;
            let mut tree = Tree::new(is_library(spec));
            link.turn(index, op);
            let mut call = self.bind(&subject, &inputs);
            if !self.call_on(&mut call, warm_up.clone(), &mut outputs) {
                return Err(Fault::WrongAnswer);
            }

            let (mut follower, mut counts) = (Follower::new()?, vec![0; counted]);
            for at in (0..counted).map(|at| (at + self.turn) % counted) {
                link.turn(index, op);
                let mut range = at * items..(at + 1) * items;
                outputs[range.clone()].fill(UNWRITTEN);
                let mut is_accepted = false;
                match follower.follow(|| is_accepted = call(range.clone(), &mut outputs)) {
                    Ok(path) => counts[at] = tree.add_path(path, &mut symbols),
                    Err(why) => {
                        // Dropping it would call into the subject again.
                        std::mem::forget(call);
                        link.send(Event::Unfollowable(index, why.to_string()));
                        return Ok(());
                    }
                }
                let is_right = |at| answers::is_right(spec, op, &inputs[at], &outputs[at]);
                if !is_accepted || !range.all(is_right) {
                    return Err(Fault::WrongAnswer);
                }
            }
            drop(call);
            all.push(Traced {
                subject,
                tree,
                counts,
                sampled_calls: 0,
            });
        }
        self.sample(&mut all, &mut symbols, link)?;
        link.rest();
        for (spec, traced) in self.subjects.iter().zip(all) {
            let extensions = traced.tree.extensions();
            let (functions, frames) = traced.tree.finish();
            link.send(Event::Traced(Trace {
                case: self.case,
                subject: spec.name().to_owned(),
                inputs: fingerprint.clone(),
                counts: vec![traced.counts],
                extensions,
                sampled_calls: traced.sampled_calls,
                functions,
                frames,
            }));
        }
        Ok(())
    }

    /// The subjects take turns on the same new inputs, so that a busy machine slows them alike.
    fn sample(
        &self,
        all: &mut [Traced],
        symbols: &mut Symbols,
        link: &mut Link<Event>,
    ) -> Result<(), Fault> {
        if self.time.is_zero() {
            return Ok(());
        }
        let mut sampler = Sampler::new()?;
        let mut source = Source::new(Backend::auto(), fastrand::u64(..));
        let mut order: Vec<usize> = (0..all.len()).collect();
        let burst = BURST_CALLS.next_multiple_of(self.case.items());
        let began = Instant::now();
        while began.elapsed() < self.time {
            let inputs = source.take(self.case.op, self.case.message_bytes, burst);
            fastrand::shuffle(&mut order);
            for &index in &order {
                link.turn(index, self.case.op);
                let traced = &mut all[index];
                let (mut call, mut is_accepted) = (self.bind(&traced.subject, &inputs), false);
                let mut outputs = vec![UNWRITTEN; burst];
                let samples = sampler
                    .sample(|| is_accepted = self.call_on(&mut call, 0..burst, &mut outputs));
                if !is_accepted {
                    return Err(Fault::WrongAnswer);
                }
                samples
                    .into_iter()
                    .for_each(|at| traced.tree.add_sample(at, symbols));
                traced.sampled_calls += inputs.len() as u64;
            }
        }
        Ok(())
    }

    /// Calls on a range of inputs, in batches of the case's length if it has one.
    fn call_on(&self, call: &mut Call, range: Range<usize>, outputs: &mut [Output]) -> bool {
        let length = self.case.batch.map_or(range.len(), |_| self.case.items());
        range
            .step_by(length)
            .all(|first| call(first..first + length, outputs))
    }

    fn bind<'a>(&self, subject: &'a Subject, inputs: &'a [Input]) -> Call<'a> {
        let call = subject.bind(self.case.op, inputs);
        call.expect("only subjects that have the operation are traced")
    }
}

fn fingerprint(inputs: &[Input]) -> String {
    let mut hash = Sha256::new();
    for input in inputs {
        hash.update([input.key_pair(), &input.signature, &input.message].concat());
    }
    hex::encode(&hash.finalize()[..8])
}
