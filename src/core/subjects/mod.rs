//! What can be measured: our backends, `auto`, the peer crates, loaded libraries and other
//! processes.
//!
//! Every subject is reached the same way: [`Subject::bind`] gives a boxed closure, bytes in and
//! bytes out. Checking and timing both call that closure, so what is timed is what was checked, and
//! no subject pays for an indirection that another doesn't. Only another process times itself,
//! through the [`Session`] that its closure uses too.

mod bulk;
mod exec;
pub mod library;
mod ours;
mod peers;
mod scratch;
mod survey;

use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};
use speed25519_kernels::{Backend, BackendError};

use crate::ops::{Input, Op, Output, REFUSED, UNWRITTEN};
use crate::record::{self, Case, Mode, SubjectKind};
pub use exec::{Exec, Session};
use library::Library;
pub use ours::count;
pub use peers::Peer;
use survey::Facts;
pub use survey::Survey;

/// Runs an operation on this range of its inputs, and says whether the subject accepted them all.
/// Each input has the output of the same index. A batch operation takes the range as one batch, and
/// marks the items that it refuses with [`REFUSED`].
pub type Call<'a> = Box<dyn FnMut(Range<usize>, &mut [Output]) -> bool + 'a>;

/// Runs so many rounds of an operation below the top level, and gives how many operations that was.
pub type Looped<'a> = Box<dyn FnMut(u64) -> u64 + 'a>;

pub trait Implementation: Sync {
    /// Any top or bulk operation. In this process the exchange is left out, and composed of two others.
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>>;

    fn looped(&self, _op: Op, _mode: Mode) -> Option<Looped<'_>> {
        None
    }

    /// Whether what it loops gives right results. Our backends' loops are proved instead.
    fn loops_are_right(&self) -> bool {
        true
    }

    fn session(&self) -> Option<&Session> {
        None
    }
}

/// The call of an API that takes one item at a time: an input, or what was prepared from it.
fn each<'a, T>(
    items: impl AsRef<[T]> + 'a,
    mut call: impl FnMut(&T, &mut Output) -> bool + 'a,
) -> Option<Call<'a>> {
    Some(Box::new(move |range, outputs| {
        let (items, outputs) = (&items.as_ref()[range.clone()], &mut outputs[range]);
        // Not `zip`, which a release build would call out of line.
        (0..items.len()).fold(true, |all, at| call(&items[at], &mut outputs[at]) & all)
    }))
}

/// The call of an API that needs objects made beforehand for each input. An input for which they
/// can't be made is refused.
fn each_prepared<'a, A: 'a, T: 'a>(
    api: impl Deref<Target = A> + 'a,
    inputs: &'a [Input],
    prepare: impl Fn(&A, &Input) -> Option<T>,
    call: impl Fn(&A, &T, &Input, &mut Output) -> bool + 'a,
) -> Option<Call<'a>> {
    let prepared: Vec<_> = inputs.iter().map(|it| (it, prepare(&api, it))).collect();
    each(prepared, move |(input, objects), out| {
        let objects = objects.as_ref();
        objects.is_some_and(|objects| call(&api, objects, input, out))
    })
}

/// A word of a command with a stand-in for its folders, which a record doesn't hold.
fn without_folders(word: &str) -> String {
    let Some((folders, file)) = word.rsplit_once('/') else {
        return word.to_owned();
    };
    let option = match folders.split_once('=') {
        Some((name, _)) if !name.contains('/') => &word[..=name.len()],
        _ if word.starts_with('-') => word.get(..2).unwrap_or_default(),
        _ => "",
    };
    format!("{option}path/to/{file}")
}

/// Stores a key, a shared secret or a signature, as an operation that succeeded.
#[inline]
fn put<const N: usize>(output: &mut Output, value: &[u8; N]) -> bool {
    *output.first_chunk_mut().expect("no answer is longer") = *value;
    true
}

/// The same for bytes whose number the API decides.
fn put_slice(output: &mut Output, value: &[u8]) -> bool {
    output[..value.len()].copy_from_slice(value);
    true
}

/// Names a subject without running any of its code, so that another process can load it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spec {
    /// A backend of ours, or `auto`.
    Ours(String),
    Peer(Peer),
    Library(Library),
    Exec(Exec),
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Backend(#[from] BackendError),
    #[error("`{0}` is not in this build; rebuild with the `peers` feature")]
    NoPeers(Peer),
    #[error("cannot load library `{name}`: {reason}")]
    Library { name: String, reason: String },
    #[error("cannot start `{name}`: {reason}")]
    Exec { name: String, reason: String },
}

impl LoadError {
    fn of(library: &Library, reason: String) -> LoadError {
        let name = library.name.clone();
        LoadError::Library { name, reason }
    }
}

impl Spec {
    /// Every subject that has a name of its own, whether or not it can run here.
    pub fn known() -> Vec<Spec> {
        let ours = Backend::NAMES.iter().chain(&["auto"]);
        let ours = ours.map(|&name| Spec::Ours(name.to_owned()));
        ours.chain(Peer::ALL.map(Spec::Peer)).collect()
    }

    /// The known subjects that can run here.
    pub fn builtin() -> Vec<Spec> {
        let mut specs = Spec::known();
        specs.retain(|spec| spec.load().is_ok());
        specs
    }

    pub fn name(&self) -> &str {
        match self {
            Spec::Ours(name) => name,
            Spec::Peer(peer) => peer.into(),
            Spec::Library(library) => &library.name,
            Spec::Exec(exec) => &exec.name,
        }
    }

    pub fn kind(&self) -> SubjectKind {
        match self {
            Spec::Ours(name) if name == "auto" => SubjectKind::Auto,
            Spec::Ours(_) => SubjectKind::Backend,
            Spec::Peer(_) => SubjectKind::Peer,
            Spec::Library(_) => SubjectKind::Library,
            Spec::Exec(_) => SubjectKind::Exec,
        }
    }

    /// Whether it may keep state, and so cost more once it has made many calls.
    pub fn may_age(&self) -> bool {
        self.kind().is_users()
    }

    /// The backend behind one of ours that can run here.
    pub fn backend(&self) -> Option<Backend> {
        match self {
            Spec::Ours(name) => Backend::named(name).ok(),
            _ => None,
        }
    }

    pub fn has(&self, op: Op) -> bool {
        match self {
            _ if op.is_part() => {
                let modes = [Mode::Latency, Mode::Throughput];
                modes.into_iter().any(|mode| self.has_loop(op, mode))
            }
            Spec::Library(library) => library.has(op),
            Spec::Exec(exec) => exec.facts.ops.contains(&op),
            Spec::Peer(peer) => peer.has(op),
            Spec::Ours(_) => true,
        }
    }

    /// What a survey has learnt, for a subject that is not built in.
    pub fn facts(&self) -> Option<&Facts> {
        match self {
            Spec::Library(library) => Some(&library.facts),
            Spec::Exec(exec) => Some(&exec.facts),
            Spec::Ours(_) | Spec::Peer(_) => None,
        }
    }

    /// Whether its API can be given a message of this many bytes.
    pub fn takes_message_of(&self, bytes: usize) -> bool {
        let longest = self.facts().and_then(|facts| facts.longest_message);
        longest.is_none_or(|longest| bytes <= longest)
    }

    /// Why it can't be timed in the way that `case` asks, although it may have the operation.
    pub fn objection_to(&self, case: &Case) -> Option<&'static str> {
        if self.kind() == SubjectKind::Exec && (case.threads.is_some() || case.cold) {
            Some("with --threads or --cold, which don't reach into another process")
        } else if self.facts()?.is_single_threaded && case.threads > Some(1) {
            Some("with several threads: this build of it is not thread-safe")
        } else if !self.takes_message_of(case.message_bytes.unwrap_or(0) as usize) {
            Some("on the longer messages: its API can't take them")
        } else {
            None
        }
    }

    pub fn can_run(&self, case: &Case) -> bool {
        self.has(case.op) && self.objection_to(case).is_none()
    }

    /// The top operations that it does not have.
    pub fn lacks(&self) -> impl Iterator<Item = Op> {
        Op::top().filter(|&op| !self.has(op))
    }

    /// Whether it is one function of the user's, from `--function`.
    pub fn is_field_function(&self) -> bool {
        matches!(self, Spec::Library(library) if library.api.is_one_function())
    }

    /// Whether it has an operation below the top level, in that mode.
    pub fn has_loop(&self, op: Op, mode: Mode) -> bool {
        match self {
            Spec::Library(library) => library.has(op),
            _ => self.probe(op, mode).is_some(),
        }
    }

    /// One of our backends' loops.
    pub fn probe(&self, op: Op, mode: Mode) -> Option<speed25519_kernels::probe::Probe> {
        ours::probe(self.backend()?, op, mode)
    }

    /// What a record says about it before anything is measured.
    pub fn describe(&self) -> record::Subject {
        let mut subject = record::Subject {
            name: self.name().to_owned(),
            kind: self.kind(),
            version: self.facts().and_then(|facts| facts.version.clone()),
            ..Default::default()
        };
        match self {
            Spec::Ours(_) if subject.kind == SubjectKind::Auto => {
                subject.picks = ours::picks();
                subject.lanes = Backend::auto().lanes().map(|(name, _)| name.to_owned());
            }
            Spec::Ours(_) => {}
            Spec::Peer(peer) => subject.description = Some(peer.description().to_owned()),
            Spec::Library(library) => {
                subject.description = Some(library.description());
                subject.sha256 = Some(library.sha256.clone());
                subject.provider_sha256 = library.facts.provider.clone().and_then(|it| it.sha256);
            }
            Spec::Exec(_) => subject.description = Some(Exec::description()),
        }
        subject
    }

    /// Loading a library or a command runs its code, so leave that to a worker process.
    pub fn load(&self) -> Result<Subject, LoadError> {
        Ok(Subject(match self {
            Spec::Ours(name) => Box::new(Backend::named(name)?),
            Spec::Peer(peer) => peer.load().ok_or(LoadError::NoPeers(*peer))?,
            Spec::Library(library) => library.load().map_err(|it| LoadError::of(library, it))?,
            Spec::Exec(exec) => Box::new(exec.start(|_| {})?),
        }))
    }
}

pub struct Subject(Box<dyn Implementation>);

impl Subject {
    /// Readies a top or bulk operation, on the thread that will call it. `None` if the subject lacks it.
    pub fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        if op != Op::X25519Exchange || self.session().is_some() {
            return self.0.bind(op, inputs);
        }
        let mut base = self.0.bind(Op::X25519Base, inputs)?;
        let mut shared = self.0.bind(Op::X25519Shared, inputs)?;
        Some(Box::new(move |range, outputs| {
            range.fold(true, |all, index| {
                let has_public_key = base(index..index + 1, outputs);
                outputs[index].copy_within(..32, 32);
                shared(index..index + 1, outputs) & has_public_key & all
            })
        }))
    }

    /// Readies an operation below the top level. `None` if the subject lacks it.
    pub fn looped(&self, op: Op, mode: Mode) -> Option<Looped<'_>> {
        self.0.looped(op, mode)
    }

    pub fn loops_are_right(&self) -> bool {
        self.0.loops_are_right()
    }

    /// The way to a subject that is in another process.
    pub fn session(&self) -> Option<&Session> {
        self.0.session()
    }

    /// One call. `None` if the subject refuses the input, or lacks the operation.
    pub fn answer(&self, op: Op, input: &Input) -> Option<Output> {
        let mut outputs = [UNWRITTEN];
        self.bind(op, std::slice::from_ref(input))?(0..1, &mut outputs).then_some(outputs[0])
    }

    /// The same for each of `inputs`, which is one call only for a batch operation.
    pub fn answers(&self, op: Op, inputs: &[Input]) -> Vec<Option<Output>> {
        if !op.is_batch() {
            return inputs.iter().map(|input| self.answer(op, input)).collect();
        }
        let mut outputs = vec![UNWRITTEN; inputs.len()];
        let Some(mut call) = self.bind(op, inputs) else {
            return vec![None; inputs.len()];
        };
        call(0..inputs.len(), &mut outputs);
        let answer = |output| (output != REFUSED).then_some(output);
        outputs.into_iter().map(answer).collect()
    }
}
