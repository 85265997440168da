//! The worker's side.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read, Write};
use std::marker::PhantomData;
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use serde::Serialize;

use super::{Fault, Message, Task, descendants};

/// To the parent.
static PIPE: OnceLock<File> = OnceLock::new();

/// The way back to the parent.
pub struct Link<E>(PhantomData<E>);

impl<E: Serialize> Link<E> {
    /// Says that what runs next, until the next turn, is this subject's code.
    pub fn turn(&mut self, subject: usize, during: impl ToString) {
        self.write(&Message::Turn(subject, during.to_string()));
    }

    /// Says that what runs next is no subject's code, and may take as long as it needs.
    pub fn rest(&mut self) {
        self.write(&Message::Rest);
    }

    pub fn send(&mut self, event: E) {
        self.write(&Message::Event(event));
    }

    fn write(&mut self, message: &Message<E>) {
        let mut line = serde_json::to_vec(message).expect("events are plain data");
        line.push(b'\n');
        let mut pipe = PIPE.get().expect("only a worker has a link");
        if pipe.write_all(&line).is_err() {
            exit(1);
        }
    }
}

/// The whole of a worker process: reads its task from stdin and answers on stdout.
pub fn serve<T: Task>() -> ! {
    let Ok(pipe) = io::stdout().as_fd().try_clone_to_owned() else {
        exit(1)
    };
    PIPE.get_or_init(|| pipe.into());
    isolate();
    let work = AssertUnwindSafe(|| read_task::<T>()?.perform(&mut Link(PhantomData)));
    // A forked worker must not unwind into its parent's code.
    let Ok(result) = catch_unwind(work) else {
        exit(101)
    };
    end(result)
}

/// Ends this worker because of `what` the subject whose turn it is did. This is for the middle of
/// a call, which has no way to return a [`Fault`].
pub fn blame(what: String) -> ! {
    end(Err(Fault::Misconduct(what)))
}

/// Ends this worker, from any of its threads.
pub fn end(result: Result<(), Fault>) -> ! {
    descendants::kill_all();
    Link::<()>(PhantomData).write(&Message::End(result));
    exit(0)
}

fn read_task<T: Task>() -> Result<&'static T, Fault> {
    // Not through `Stdin`, whose buffer a forked worker shares with what its parent has read.
    let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut bytes = Vec::new();
    stdin.read_to_end(&mut bytes)?;
    Ok(Box::leak(Box::new(T::decode(&bytes)?)))
}

/// Sends what libraries print to stderr, keeps a crash from leaving a core file, and makes sure
/// that neither a hung worker nor what it forks outlives its parent.
fn isolate() {
    // SAFETY: these calls take plain values, and change only this process's settings.
    unsafe {
        libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
        libc::setrlimit(
            libc::RLIMIT_CORE,
            &libc::rlimit {
                rlim_cur: 0,
                rlim_max: 0,
            },
        );
        // Signals that are meant for the whole run are the parent's to act on.
        libc::signal(libc::SIGINT, libc::SIG_IGN);
    }
    descendants::contain();
}

/// Skips the libraries' exit handlers, which could still crash or hang.
fn exit(code: i32) -> ! {
    // SAFETY: _exit has no preconditions.
    unsafe { libc::_exit(code) }
}
