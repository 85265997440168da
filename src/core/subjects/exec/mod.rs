//! Other processes as subjects: `--exec`. `docs/adapters.md` defines what they are told and answer.

mod process;
mod protocol;
mod session;

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::scratch::Scratch;
use super::{Facts, LoadError, without_folders};
pub use session::Session;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exec {
    pub name: String,
    /// For `sh -c`.
    command: OsString,
    /// Where it runs, if not in the current folder.
    folder: Option<OsString>,
    /// Empty until it has been started once.
    pub facts: Facts,
    /// What went wrong then. It is not started again.
    failure: Option<String>,
    /// Where it may keep what it builds, from one start to the next.
    scratch: Scratch,
}

impl Exec {
    pub fn new(name: &str, command: &str, folder: Option<&Path>) -> std::io::Result<Exec> {
        Ok(Exec {
            name: name.to_owned(),
            command: command.into(),
            folder: folder.map(Into::into),
            facts: Facts::default(),
            failure: None,
            scratch: Scratch::new()?,
        })
    }

    pub fn description() -> String {
        format!("another process, protocol {}", protocol::VERSION)
    }

    /// What a record may say of a command. A long one could name anything: hosts, users, secrets.
    pub fn stand_in(command: &str) -> String {
        let is_plain = |it: char| it.is_alphanumeric() || "/._-~+".contains(it);
        match command.chars().all(is_plain) {
            true => without_folders(command),
            false => "COMMAND".to_owned(),
        }
    }

    /// See [`Session::start`].
    pub(super) fn start(&self, on_building: impl FnMut(bool)) -> Result<Session, LoadError> {
        let name = self.name.clone();
        Session::start(self, on_building).map_err(|reason| LoadError::Exec { name, reason })
    }

    /// One that could not say what it has is taken to have everything, so that it is checked and
    /// named like any subject that fails.
    pub(super) fn give_up(&mut self, failure: String) {
        self.facts.ops = crate::ops::Op::top().collect();
        self.failure = Some(failure);
    }
}
