//! The half of `model` that runs inside the binary that is being modelled, perhaps under QEMU.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::ops::{Input, Op, Source, UNWRITTEN, USUAL_BATCH};
use crate::record::{Build, Case, Mode, Subject};
use crate::subjects::library::{Calling, Library};
use crate::subjects::{self, Spec};
use crate::trace::{self, Follower, Owner, Path, Symbols};
use crate::{answers, io, machine};

/// The first argument of a guest. The second is its [`Request`], in JSON, and the third the file
/// for its answer.
pub const FLAG: &str = "--speed25519-model-guest-2";

const MESSAGE_BYTES: u32 = 32;

/// The inputs that a typical one is chosen from.
const INPUTS: usize = 31;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Give a [`Description`] of the built-in subjects and these libraries, or the reason for none.
    Describe {
        libraries: Vec<(String, Vec<PathBuf>)>,
        /// Finding each subject's ISA extensions takes a trace of each of its operations.
        with_extensions: bool,
    },
    /// Give one of our backends' [`Work`].
    Count(Spec),
    /// Follow one call of a top or bulk operation, on the inputs from this index.
    Call {
        spec: Spec,
        op: Op,
        input: usize,
        #[serde(default)]
        batch: Option<u32>,
    },
    /// Follow a loop of a lower operation, for each number of rounds.
    Loop {
        spec: Spec,
        op: Op,
        mode: Mode,
        rounds: [u64; 2],
    },
}

/// The answer to a `Call` or a `Loop`: each path, with the number of calls in it.
pub type Traced = Result<Vec<(Path, u64)>, Untraced>;

#[derive(Serialize, Deserialize)]
pub enum Untraced {
    WrongAnswer,
    Because(String),
}

impl<E: std::error::Error> From<E> for Untraced {
    fn from(error: E) -> Untraced {
        Untraced::Because(error.to_string())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Description {
    pub build: Build,
    /// Every subject, in order.
    pub names: Vec<String>,
    /// What can run on this CPU.
    pub subjects: Vec<Runnable>,
    /// Why each of the other subjects can't.
    pub refusals: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Runnable {
    pub spec: Spec,
    pub subject: Subject,
    pub cases: Vec<Case>,
    /// The ISA extensions that its own code uses on this CPU, if they were asked for.
    pub extensions: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Work {
    /// With the operations and multiplications of each call, where they can be counted.
    pub subject: Subject,
    /// The input whose verification takes the median number of multiplications, or else the first.
    pub typical_input: usize,
}

/// Serves the request, if this process is a guest.
pub fn guest() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == FLAG)?;
    let (request, file) = arguments.next().zip(arguments.next())?;
    let Ok(request) = serde_json::from_slice(request.as_encoded_bytes()) else {
        io::note("error: it is another version of speed25519; rebuild it");
        return Some(ExitCode::from(2));
    };
    let traced = |traced: Traced| postcard::to_stdvec(&traced).expect("a path is plain data");
    let answer = match request {
        Request::Describe {
            libraries,
            with_extensions,
        } => serde_json::to_vec(&describe(&libraries, with_extensions)).expect("so is this"),
        Request::Count(spec) => serde_json::to_vec(&count(&spec)).expect("and this"),
        Request::Call {
            spec,
            op,
            input,
            batch,
        } => traced(follow_call(&spec, op, input, batch.unwrap_or(1) as usize)),
        Request::Loop {
            spec,
            op,
            mode,
            rounds,
        } => traced(follow_loops(&spec, op, mode, rounds)),
    };
    Some(std::fs::write(file, answer).map_or(ExitCode::from(2), |()| ExitCode::SUCCESS))
}

fn inputs(op: Op, count: usize) -> Vec<Input> {
    Source::fixed().take(op, Some(MESSAGE_BYTES), count)
}

fn follow_call(spec: &Spec, op: Op, input: usize, items: usize) -> Traced {
    let inputs = inputs(op, input + 2 * items);
    let path = follow(
        &spec.load()?,
        op,
        &inputs[input..],
        Follower::with_addresses()?,
        spec,
    )?;
    Ok(vec![(path, items as u64)])
}

/// The call on the first half of the inputs, after one on the second for whatever is done only once.
fn follow(
    subject: &subjects::Subject,
    op: Op,
    inputs: &[Input],
    mut follower: Follower,
    spec: &Spec,
) -> Result<Path, Untraced> {
    // It is never dropped, since that would call into a subject that may be half way through.
    let call = subject.bind(op, inputs).ok_or(Untraced::WrongAnswer)?;
    let call = Box::leak(Box::new(call));
    let (mut outputs, items) = (vec![UNWRITTEN; inputs.len()], inputs.len() / 2);
    let is_warm = call(items..2 * items, &mut outputs);
    let (path, is_accepted) = follower.follow_call(call, 0..items, &mut outputs)?;
    let is_right = |at: usize| answers::is_right(spec, op, &inputs[at], &outputs[at]);
    match is_warm && is_accepted && (0..items).all(is_right) {
        true => Ok(path),
        false => Err(Untraced::WrongAnswer),
    }
}

fn follow_loops(spec: &Spec, op: Op, mode: Mode, rounds: [u64; 2]) -> Traced {
    let mut probe = spec.probe(op, mode).ok_or(Untraced::WrongAnswer)?;
    let mut follower = Follower::with_addresses()?;
    probe.run(1);
    let follow = |rounds| Ok(follower.follow_rounds(&mut probe, rounds)?);
    rounds.into_iter().map(follow).collect()
}

fn describe(
    libraries: &[(String, Vec<PathBuf>)],
    with_extensions: bool,
) -> Result<Description, String> {
    trace::check_allowed().map_err(|why| why.to_string())?;
    let mut specs = Spec::known();
    for (name, files) in libraries {
        let mut library = Library::of_files(name, files, Calling::Api(None))
            .map_err(|why| format!("cannot use library `{name}`: {why}"))?;
        library.survey_here()?;
        // What was linked for it must outlast this process. The host removes it.
        std::mem::forget(library.clone());
        specs.push(Spec::Library(library));
    }
    let mut description = Description {
        build: machine::build(),
        names: specs.iter().map(|spec| spec.name().to_owned()).collect(),
        subjects: Vec::new(),
        refusals: BTreeMap::new(),
    };
    let mut symbols = Symbols::default();
    for spec in specs {
        match spec.load() {
            Ok(loaded) => description.subjects.push(Runnable {
                subject: spec.describe(),
                cases: Op::iter()
                    .filter(|&op| spec.has(op))
                    .flat_map(|op| cases(&spec, op))
                    .collect(),
                extensions: match with_extensions {
                    true => extensions(&spec, &loaded, &mut symbols),
                    false => BTreeSet::new(),
                },
                spec,
            }),
            Err(why) => drop(
                description
                    .refusals
                    .insert(spec.name().into(), why.to_string()),
            ),
        }
    }
    Ok(description)
}

/// A call that fails here is left for the prediction to report.
fn extensions(spec: &Spec, subject: &subjects::Subject, symbols: &mut Symbols) -> BTreeSet<String> {
    let single_calls = Op::top().filter(|&op| op.steps().is_empty() && spec.has(op));
    let paths = single_calls
        .map_while(|op| follow(subject, op, &inputs(op, 2), Follower::new().ok()?, spec).ok());
    let code = paths.flat_map(|path| path.code);
    let own = code.filter(|it| {
        // The kernels run this function only because this CPU has such registers.
        let is_incidental = |name: String| name.ends_with("wipe_avx512_registers");
        symbols.owner(it.address) != Owner::System
            && !is_incidental(symbols.locate(it.address).function.name)
    });
    own.flat_map(|it| trace::extensions_of(&it))
        .map(String::from)
        .collect()
}

fn count(spec: &Spec) -> Work {
    let backend = spec.backend().expect("only backends are counted");
    let inputs: BTreeMap<_, _> = Op::top().map(|op| (op, inputs(op, INPUTS))).collect();
    let mut subject = spec.describe();
    for (&op, inputs) in &inputs {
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
    Work {
        subject,
        typical_input: by_work[by_work.len() / 2],
    }
}

fn cases(spec: &Spec, op: Op) -> Vec<Case> {
    let case = |mode| Case {
        mode,
        ..Case::ordinary(op, MESSAGE_BYTES, USUAL_BATCH)
    };
    if !op.is_part() {
        return vec![case(None)];
    }
    let modes = [Mode::Latency, Mode::Throughput].into_iter();
    let looped = modes.filter(|&mode| spec.probe(op, mode).is_some());
    looped.map(Some).map(case).collect()
}
