//! Starts a subject once, in a worker, to learn what only its running code can tell.

use serde::{Deserialize, Serialize};

use super::library::Provider;
use super::{LoadError, Spec};
use crate::ops::Op;
use crate::worker::{Ending, Fault, Link, Supervisor, Task, WorkerError};

const START_UP: &str = "its start-up code";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub ops: Vec<Op>,
    pub version: Option<String>,
    /// What does the work inside an OpenSSL, if not its default provider.
    pub provider: Option<Provider>,
    /// Two threads must not call it at once.
    pub is_single_threaded: bool,
    /// In bytes, if its API has a limit.
    pub longest_message: Option<usize>,
    /// What its releases are known to do wrong with a malformed Ed25519 key or signature.
    pub known_fault: Option<String>,
    /// It compiles its code as it runs.
    pub has_jit: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Survey(Spec);

impl Task for Survey {
    const NAME: &str = "survey";
    type Event = Facts;

    fn perform(&'static self, link: &mut Link<Facts>) -> Result<(), Fault> {
        link.turn(0, START_UP);
        let facts = match &self.0 {
            Spec::Library(library) => library.survey().map_err(|it| LoadError::of(library, it))?,
            Spec::Exec(exec) => {
                // A build may take any time.
                let on_building = |is_building| match is_building {
                    true => link.rest(),
                    false => link.turn(0, START_UP),
                };
                exec.start(on_building)?.facts
            }
            Spec::Ours(_) | Spec::Peer(_) => return Ok(()),
        };
        link.send(facts);
        Ok(())
    }
}

impl Spec {
    /// A subject that crashes or hangs here is named later, by its checks.
    #[inline] // Leaves the reading of the events to the caller's crate, which compiles it sooner.
    pub fn survey(&mut self, supervisor: &Supervisor) -> Result<(), WorkerError> {
        let mut facts = None;
        let ending = supervisor.run(&Survey(self.clone()), |found| facts = Some(found))?;
        match (self, facts, ending) {
            (Spec::Library(library), Some(facts), _) => library.learn(facts),
            (Spec::Exec(exec), Some(facts), _) => exec.facts = facts,
            (Spec::Exec(exec), None, Ending::Failed(failure)) => exec.give_up(failure.what),
            _ => {}
        }
        Ok(())
    }
}
