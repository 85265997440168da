//! What can be measured: our backends, `auto`, the peer crates and loaded libraries.
//!
//! Every subject is reached the same way: [`Subject::bind`] gives a boxed closure, bytes in and
//! bytes out. Checking and timing both call that closure, so what is timed is what was checked, and
//! no subject pays for an indirection that another doesn't.

pub mod library;
mod ours;
mod peers;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use speed25519_kernels::{Backend, BackendError};

use crate::ops::{Input, Level, Op, Output, UNWRITTEN};
use crate::record::{self, Mode, SubjectKind};
use library::Library;
pub use ours::count;
pub use peers::Peer;

/// Runs an operation on this range of its inputs, and says whether the subject accepted them all.
/// Each input has the output of the same index.
pub type Call<'a> = Box<dyn FnMut(Range<usize>, &mut [Output]) -> bool + 'a>;

trait Implementation: Sync {
    /// Any top operation but the exchange, which is composed of two.
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>>;
}

/// The call of an API that takes one item at a time: an input, or what was prepared from it.
fn each<'a, T>(
    items: impl AsRef<[T]> + 'a,
    mut call: impl FnMut(&T, &mut Output) -> bool + 'a,
) -> Option<Call<'a>> {
    Some(Box::new(move |range, outputs| {
        let pairs = items.as_ref()[range.clone()]
            .iter()
            .zip(&mut outputs[range]);
        pairs.fold(true, |all, (item, output)| call(item, output) & all)
    }))
}

/// Stores a key, a shared secret or a signature, as an operation that succeeded.
fn put(output: &mut Output, value: &[u8]) -> bool {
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
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Backend(#[from] BackendError),
    #[error("`{0}` is not in this build; rebuild with the `peers` feature")]
    NoPeers(Peer),
    #[error("cannot load library `{name}`: {reason}")]
    Library { name: String, reason: String },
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
        }
    }

    pub fn kind(&self) -> SubjectKind {
        match self {
            Spec::Ours(name) if name == "auto" => SubjectKind::Auto,
            Spec::Ours(_) => SubjectKind::Backend,
            Spec::Peer(_) => SubjectKind::Peer,
            Spec::Library(_) => SubjectKind::Library,
        }
    }

    /// Whether it may keep state, and so cost more once it has made many calls.
    pub fn may_age(&self) -> bool {
        matches!(self, Spec::Library(_))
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
            _ if op.level() != Level::Top => {
                let modes = [Mode::Latency, Mode::Throughput];
                modes.into_iter().any(|mode| self.probe(op, mode).is_some())
            }
            Spec::Library(library) => library.has(op),
            Spec::Ours(_) | Spec::Peer(_) => true,
        }
    }

    /// The top operations that it does not have.
    pub fn lacks(&self) -> impl Iterator<Item = Op> {
        Op::top().filter(|&op| !self.has(op))
    }

    /// The loop of an operation below the top level, which only our backends have.
    pub fn probe(&self, op: Op, mode: Mode) -> Option<speed25519_kernels::probe::Probe> {
        ours::probe(self.backend()?, op, mode)
    }

    /// What a record says about it before anything is measured.
    pub fn describe(&self) -> record::Subject {
        let mut subject = record::Subject {
            name: self.name().to_owned(),
            kind: self.kind(),
            ..Default::default()
        };
        match self {
            Spec::Ours(_) if subject.kind == SubjectKind::Auto => subject.picks = ours::picks(),
            Spec::Ours(_) => {}
            Spec::Peer(peer) => subject.description = Some(peer.description().to_owned()),
            Spec::Library(library) => {
                subject.description = Some(library.api.to_string());
                subject.sha256 = Some(library.sha256.clone());
            }
        }
        subject
    }

    /// Loading a library runs its code, so leave that to a worker process.
    pub fn load(&self) -> Result<Subject, LoadError> {
        Ok(Subject(match self {
            Spec::Ours(name) => Box::new(Backend::named(name)?),
            Spec::Peer(peer) => peer.load().ok_or(LoadError::NoPeers(*peer))?,
            Spec::Library(library) => library.load().map_err(|reason| LoadError::Library {
                name: library.name.clone(),
                reason,
            })?,
        }))
    }
}

pub struct Subject(Box<dyn Implementation>);

impl Subject {
    /// Readies a top operation, on the thread that will call it. `None` if the subject lacks it.
    pub fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        if op != Op::X25519Exchange {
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

    /// One call. `None` if the subject refuses the input, or lacks the operation.
    pub fn answer(&self, op: Op, input: &Input) -> Option<Output> {
        let mut outputs = [UNWRITTEN];
        self.bind(op, std::slice::from_ref(input))?(0..1, &mut outputs).then_some(outputs[0])
    }
}
