//! Runs a function again and again from the very same state of memory.
//!
//! Two calls in one process get different addresses from `malloc`, which would look like a leak. So
//! a process is forked that does nothing but fork, and each call is made in a child of that.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;

/// The forked process ends when this is dropped.
pub struct Clones {
    arguments: PipeWriter,
    statuses: PipeReader,
    result: File,
}

impl Clones {
    /// Only the calling thread is cloned.
    pub fn new(mut function: impl FnMut([u8; 32]) -> Vec<u8>) -> io::Result<Clones> {
        let (mut its_arguments, arguments) = io::pipe()?;
        let (statuses, mut its_statuses) = io::pipe()?;
        let result = tempfile::tempfile()?;
        if fork()? != 0 {
            return Ok(Clones {
                arguments,
                statuses,
                result,
            });
        }
        drop(arguments);
        // Nothing in this loop allocates.
        let mut argument = [0; 32];
        while its_arguments.read_exact(&mut argument).is_ok() {
            let status = match fork() {
                Ok(0) => {
                    let written = catch_unwind(AssertUnwindSafe(|| {
                        result.write_all_at(&function(argument), 0)
                    }));
                    exit(matches!(written, Ok(Ok(()))))
                }
                Ok(child) => wait_for(child),
                Err(_) => break,
            };
            if its_statuses.write_all(&status.to_ne_bytes()).is_err() {
                break;
            }
        }
        exit(true)
    }

    /// The function's result, or how its process ended without one.
    pub fn call(&mut self, argument: [u8; 32]) -> io::Result<Result<Vec<u8>, ExitStatus>> {
        self.result.set_len(0)?;
        self.arguments.write_all(&argument)?;
        let mut status = [0; 4];
        self.statuses.read_exact(&mut status)?;
        let status = ExitStatus::from_raw(i32::from_ne_bytes(status));
        let mut bytes = Vec::new();
        self.result.rewind()?;
        self.result.read_to_end(&mut bytes)?;
        Ok(if status.success() {
            Ok(bytes)
        } else {
            Err(status)
        })
    }
}

fn fork() -> io::Result<libc::pid_t> {
    // SAFETY: a worker has one thread of its own, so its child may do anything. No child returns
    // from `Clones::new`.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(pid),
    }
}

fn wait_for(child: libc::pid_t) -> i32 {
    let mut status = -1;
    // SAFETY: it writes only the status.
    unsafe { libc::waitpid(child, &mut status, 0) };
    status
}

fn exit(is_fine: bool) -> ! {
    // SAFETY: _exit has no preconditions.
    unsafe { libc::_exit(i32::from(!is_fine)) }
}
