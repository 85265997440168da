//! A running subject, and the requests that it answers.
//!
//! One that ends or answers out of turn can't be asked anything more. That ends the worker, as a
//! library's crash does, and the parent names the subject.

use std::ops::Range;
use std::sync::Mutex;

use super::Exec;
use super::process::{Ended, Process};
use super::protocol::{self, Objection};
use crate::ops::{Input, Op, Output};
use crate::subjects::{Call, Facts, Implementation};
use crate::{terminal, worker};

/// How much of a bad line is shown.
const SHOWN_CHARACTERS: usize = 120;

pub struct Session {
    name: String,
    pub facts: Facts,
    /// Of the process that was started, which may have started others.
    pub pid: u32,
    process: Mutex<Process>,
}

impl Session {
    /// `on_building` is told when a wait for a build begins, and when it is over. An error is one
    /// that is no fault of the subject's.
    pub fn start(exec: &Exec, mut on_building: impl FnMut(bool)) -> Result<Session, String> {
        if let Some(failure) = &exec.failure {
            worker::blame(failure.clone());
        }
        let mut process = Process::start(exec).map_err(|error| format!("sh: {error}"))?;
        let mut line = process.line();
        if line.as_ref().is_ok_and(|it| it == protocol::BUILDING) {
            on_building(true);
            line = process.line();
            on_building(false);
        }
        if line.as_ref().is_ok_and(|it| it == protocol::BUILT) {
            line = process.line();
        }
        if line.as_ref().is_err_and(|ended| ended.never_ran) {
            let remedy = match exec.folder {
                None => "give a program, such as the DIR/run that `adapter` writes",
                Some(_) => "if that commit lacks the adapter, have --build copy it in",
            };
            return Err(format!(
                "its command or one that it needs can't be run; {remedy}"
            ));
        }
        let line = line.unwrap_or_else(blame);
        let facts = match protocol::greeting(&line) {
            Err(Objection::OtherVersion(version)) => {
                return Err(format!(
                    "it speaks protocol {version} and this speed25519 speaks {}; upgrade the older",
                    protocol::VERSION
                ));
            }
            facts => understood(&exec.name, &line, facts),
        };
        Ok(Session {
            name: exec.name.clone(),
            facts,
            pid: process.id(),
            process: Mutex::new(process),
        })
    }

    /// Has it prepare for these inputs, in place of the last ones.
    pub fn load(&self, op: Op, inputs: &[Input]) {
        self.ask(protocol::load(op, inputs), protocol::loaded);
    }

    /// Has it call on the inputs from `from` to the end of `timed`. Gives the nanoseconds that it
    /// says the `timed` ones took.
    pub fn run(&self, from: usize, timed: Range<usize>) -> u64 {
        let Range { start, end } = timed;
        self.ask(format!("run {from} {start} {end}"), protocol::nanoseconds)
    }

    /// Fetches the first outputs of the `loaded` inputs, and says whether those were all accepted.
    pub fn show(&self, loaded: usize, outputs: &mut [Output]) -> bool {
        self.ask("show".to_owned(), |it| {
            protocol::results(it, loaded, outputs)
        })
    }

    fn ask<T>(&self, request: String, read: impl FnOnce(&str) -> Result<T, Objection>) -> T {
        let line = self.process.lock().unwrap().ask(request);
        let line = line.unwrap_or_else(blame);
        understood(&self.name, &line, read(&line))
    }
}

fn blame<T>(ended: Ended) -> T {
    worker::blame(ended.how)
}

/// The line itself stays out of the failure, and so out of the record: it could hold a path.
fn understood<T>(name: &str, line: &str, meaning: Result<T, Objection>) -> T {
    meaning.unwrap_or_else(|objection| {
        let shown: String = line.chars().take(SHOWN_CHARACTERS).collect();
        terminal::note(format!(
            "{name} printed `{shown}`; its stdout is for the protocol, and the rest goes to stderr"
        ));
        let Objection::Rubbish(due) = objection else {
            unreachable!("only a greeting has a version")
        };
        worker::blame(format!("printed rubbish (not {due})"))
    })
}

impl Implementation for Session {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        self.facts.ops.contains(&op).then_some(())?;
        Some(Box::new(move |range, outputs| {
            let count = range.len();
            self.load(op, &inputs[range.clone()]);
            self.run(0, 0..count);
            self.show(count, &mut outputs[range])
        }))
    }

    fn session(&self) -> Option<&Session> {
        Some(self)
    }
}
