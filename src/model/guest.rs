//! The half of `model` that runs under QEMU, inside the binary that is being modelled.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::Range;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::log::{MARKER, RESULT, hex_number};
use crate::ops::{Input, Source};
use crate::ops::{Level, Op};
use crate::record::{Build, Case, Mode, Subject};
use crate::subjects::{self, Spec};
use crate::{io, machine};

/// The first argument of a guest. The second is its [`Request`], in JSON.
pub const FLAG: &str = "--speed25519-model-guest-1";

pub const MESSAGE_BYTES: u32 = 32;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Print a [`Description`].
    Describe,
    /// Run a top operation once, as one region. Its result is the output, if the call succeeded.
    Call {
        spec: Spec,
        op: Op,
        /// The secret, the public key, the signature and the message.
        #[serde(with = "hex")]
        input: Vec<u8>,
    },
    /// Loop a lower operation, in a region for each number of rounds. Each result is a count of calls.
    Loop {
        spec: Spec,
        op: Op,
        mode: Mode,
        rounds: [u64; 2],
    },
}

#[derive(Serialize, Deserialize)]
pub struct Description {
    pub build: Build,
    /// What can run on the emulated CPU.
    pub subjects: Vec<Runnable>,
    /// Why each of the other subjects can't.
    pub refusals: BTreeMap<String, String>,
    /// Where the dynamic loader is.
    pub loader: Option<Range<u64>>,
}

/// A subject that can run on the emulated CPU.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Runnable {
    pub spec: Spec,
    pub subject: Subject,
    pub cases: Vec<Case>,
    /// The input whose verification takes the median amount of work, where work can be counted.
    pub typical_input: usize,
}

/// The inputs that a model chooses from.
pub fn inputs(op: Op) -> Vec<Input> {
    Source::fixed().take(op, Some(MESSAGE_BYTES), 31)
}

pub fn pack(input: &Input) -> Vec<u8> {
    [input.key_pair(), &input.signature, &input.message].concat()
}

fn unpack(bytes: &[u8]) -> Option<Input> {
    let (secret, rest) = bytes.split_first_chunk()?;
    let (public, rest) = rest.split_first_chunk()?;
    let (signature, message) = rest.split_first_chunk()?;
    let mut input = Input::new(*secret, *public);
    (input.signature, input.message) = (*signature, message.into());
    Some(input)
}

/// Serves the request, if this process is a guest. It comes before the command line is parsed,
/// because every instruction up to the first region is traced too.
pub fn guest() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == FLAG)?;
    let request = arguments.next().unwrap_or_default();
    let served = serde_json::from_slice(request.as_encoded_bytes()).map(serve);
    if !matches!(served, Ok(Some(()))) {
        io::note("error: it is another version of speed25519; rebuild it");
        return Some(ExitCode::from(2));
    }
    Some(ExitCode::SUCCESS)
}

fn serve(request: Request) -> Option<()> {
    match request {
        Request::Describe => io::print(serde_json::to_string(&describe()).ok()?).ok(),
        Request::Call { spec, op, input } => {
            let (subject, inputs) = (spec.load().ok()?, [unpack(&input)?]);
            let mut call = subject.bind(op, &inputs)?;
            let mut outputs = [[0; 64]];
            let accepted = region(|| call(0..1, &mut outputs))?;
            result(hex::encode(if accepted { &outputs[0][..] } else { &[] }))
        }
        Request::Loop {
            spec,
            op,
            mode,
            rounds,
        } => {
            let mut probe = spec.probe(op, mode)?;
            (rounds.into_iter()).try_for_each(|rounds| result(region(|| probe.run(rounds))?))
        }
    }
}

fn region<T>(work: impl FnOnce() -> T) -> Option<T> {
    let mark: fn() = black_box(mark);
    io::print(format!("{MARKER}{:x}\n", mark as usize)).ok()?;
    mark();
    let value = black_box(work());
    mark();
    Some(value)
}

/// The constant keeps the linker from merging this with another function.
#[inline(never)]
fn mark() {
    black_box(0x2551_9000_u32);
}

fn result(value: impl ToString) -> Option<()> {
    io::print(format!("{RESULT}{}\n", value.to_string())).ok()
}

fn describe() -> Description {
    let inputs = Op::top().map(|op| (op, inputs(op))).collect();
    let mut description = Description {
        build: machine::build(),
        subjects: Vec::new(),
        refusals: BTreeMap::new(),
        loader: loader(),
    };
    for spec in Spec::known() {
        match spec.load() {
            Ok(_) => description.subjects.push(runnable(spec, &inputs)),
            Err(why) => drop(
                description
                    .refusals
                    .insert(spec.name().into(), why.to_string()),
            ),
        }
    }
    description
}

fn loader() -> Option<Range<u64>> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let its_own = maps.lines().filter(|line| line.contains("/ld-linux"));
    let bounds = its_own.flat_map(|line| line.split([' ', '-']).take(2));
    let bounds: Vec<_> = bounds.filter_map(hex_number).collect();
    Some(*bounds.first()?..*bounds.last()?)
}

fn runnable(spec: Spec, inputs: &BTreeMap<Op, Vec<Input>>) -> Runnable {
    let mut subject = spec.describe();
    let mut typical_input = 0;
    if let Some(backend) = spec.backend() {
        for (&op, inputs) in inputs {
            subjects::count(backend, op, inputs, &mut subject);
        }
        let signed = &inputs[&Op::Ed25519Verify];
        let work = |&index: &usize| {
            let mut one = Subject::default();
            subjects::count(backend, Op::Ed25519Verify, &signed[index..=index], &mut one);
            (one.products.values().chain(one.vector_products.values())).sum::<f64>() as u64
        };
        let mut by_work: Vec<_> = (0..signed.len()).collect();
        by_work.sort_by_cached_key(work);
        typical_input = by_work[by_work.len() / 2];
    }
    Runnable {
        cases: Op::iter().flat_map(|op| cases(&spec, op)).collect(),
        spec,
        subject,
        typical_input,
    }
}

fn cases(spec: &Spec, op: Op) -> Vec<Case> {
    let case = |mode| Case {
        op,
        mode,
        message_bytes: op.takes_message().then_some(MESSAGE_BYTES),
        threads: None,
        cold: false,
    };
    if op.level() == Level::Top {
        return vec![case(None)];
    }
    let modes = [Mode::Latency, Mode::Throughput].into_iter();
    let looped = modes.filter(|&mode| spec.probe(op, mode).is_some());
    looped.map(Some).map(case).collect()
}
