//! Runs subjects in fresh processes.
//!
//! That gives each replicate a new memory layout, and keeps a library that crashes or hangs from
//! taking the results with it. The worker gets its [`Task`] on stdin, and answers with a line of
//! JSON for each event. Before every call into a subject it says whose turn it is, so the parent
//! knows whom to blame when the lines stop.

mod child;
mod descendants;
mod link;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fmt, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use child::Child;
pub use child::{crash, is_ignored};
pub use descendants::family_of;
use link::serve;
pub use link::{Link, blame, end};

/// The first argument of a worker process. The second is its task's name.
const FLAG: &str = "--worker";

/// How often the parent reads. It sleeps in between, so that it doesn't disturb the worker.
const TICK: Duration = Duration::from_millis(25);

pub trait Task: Serialize + DeserializeOwned + Sync + 'static {
    const NAME: &str;
    type Event: Serialize + DeserializeOwned;

    /// Runs in the worker, which ends as soon as this returns.
    fn perform(&'static self, link: &mut Link<Self::Event>) -> Result<(), Fault>;

    /// What the worker is sent. These two defaults are compiled into the tool's unoptimised half, so a
    /// task that can be large writes its own.
    fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        Ok(serde_json::from_slice(bytes)?)
    }
}

/// If this process was started as a worker for a `T`, performs that and exits.
pub fn serve_if_asked<T: Task>() {
    if std::env::args_os().skip(1).eq([FLAG, T::NAME]) {
        serve::<T>();
    }
}

/// Why a task could not be finished.
#[derive(Debug, Serialize, Deserialize)]
pub enum Fault {
    /// The subject whose turn it is gave a wrong answer.
    WrongAnswer,
    /// The subject whose turn it is did this, such as `printed rubbish`.
    Misconduct(String),
    /// Something that is no subject's doing, such as a library that can't be loaded.
    Environment(String),
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Fault {
        Fault::Environment(error.to_string())
    }
}

#[derive(Serialize, Deserialize)]
enum Message<E> {
    /// The subject's index, and what it is about to do.
    Turn(usize, String),
    /// It is no subject's turn.
    Rest,
    Event(E),
    End(Result<(), Fault>),
}

pub enum Ending {
    Finished,
    Interrupted,
    Failed(Failure),
}

/// A subject's crash, hang or wrong answer.
pub struct Failure {
    /// Its index among the task's subjects.
    pub subject: usize,
    pub what: String,
    during: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} in {}", self.what, self.during)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("cannot run a worker process")]
    Io(#[from] io::Error),
    #[error("a worker process {0} outside any subject's code")]
    Died(String),
    #[error("{0}")]
    Environment(String),
}

/// Starts workers and watches them.
pub struct Supervisor {
    /// A worker that is silent for this long has hung.
    timeout: Duration,
    interrupted: Arc<AtomicBool>,
}

impl Supervisor {
    /// `interrupted` is set from outside, to stop the worker at once.
    pub fn new(timeout: Duration, interrupted: Arc<AtomicBool>) -> Supervisor {
        Supervisor {
            timeout,
            interrupted,
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Performs `task` in a fresh process, and passes on its events as they come.
    pub fn run<T: Task>(
        &self,
        task: &T,
        mut on_event: impl FnMut(T::Event),
    ) -> Result<Ending, WorkerError> {
        let mut child = Child::start(task)?;
        let mut turn = None;
        // Counted in ticks, so that a suspended parent doesn't wake up to a false hang.
        let mut silence = Duration::ZERO;
        let what = 'watch: loop {
            if self.is_interrupted() {
                return Ok(Ending::Interrupted);
            }
            child.sleep(TICK);
            let exit = child.exit();
            silence += TICK;
            for line in child.lines()? {
                silence = Duration::ZERO;
                match serde_json::from_slice(&line) {
                    Ok(Message::Turn(subject, during)) => turn = Some((subject, during)),
                    Ok(Message::Rest) => turn = None,
                    Ok(Message::Event(event)) => on_event(event),
                    Ok(Message::End(Ok(()))) => return Ok(Ending::Finished),
                    Ok(Message::End(Err(Fault::WrongAnswer))) => {
                        break 'watch "wrong answer".to_owned();
                    }
                    Ok(Message::End(Err(Fault::Misconduct(what)))) => break 'watch what,
                    Ok(Message::End(Err(Fault::Environment(cause)))) => {
                        return Err(WorkerError::Environment(cause));
                    }
                    Err(_) => break 'watch "corrupted its process".to_owned(),
                }
            }
            if let Some(exit) = exit {
                break exit;
            }
            if silence > self.timeout && turn.is_some() {
                let timeout = humantime::format_duration(self.timeout);
                break format!("hung (no answer for {timeout})");
            }
        };
        match turn {
            // A service manager signals the workers along with their parent.
            _ if self.is_interrupted() => Ok(Ending::Interrupted),
            Some((subject, during)) => Ok(Ending::Failed(Failure {
                subject,
                what,
                during,
            })),
            None => Err(WorkerError::Died(what)),
        }
    }
}
