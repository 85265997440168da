//! The parent's handle on a worker process.
#![allow(unsafe_code)]

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use super::{FLAG, Task, serve};
use crate::hardware;

/// This program, unless executing it again would not work or would escape an emulator: natively, or
/// not at all for a foreign ISA. Workers are then forked instead, and only lose the fresh layout.
static PROGRAM: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| hardware::executable().filter(|_| hardware::emulator().is_none()));

/// Killed when dropped, with any processes that it has forked.
pub struct Child {
    /// Also the id of its process group.
    pid: libc::pid_t,
    pipe: PipeReader,
    unfinished_line: Vec<u8>,
}

impl Child {
    pub fn start<T: Task>(task: &T) -> io::Result<Child> {
        let (its_input, mut input) = io::pipe()?;
        let (pipe, its_output) = io::pipe()?;
        let pid = match &*PROGRAM {
            Some(program) => execute::<T>(program, its_input, its_output)?,
            None => fork::<T>(its_input, its_output, [input.as_raw_fd(), pipe.as_raw_fd()])?,
        };
        // SAFETY: the descriptor is open.
        unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
        // A worker that dies before it has read this is reported by how it died.
        let _ = input.write_all(&task.encode());
        Ok(Child {
            pid,
            pipe,
            unfinished_line: Vec::new(),
        })
    }

    /// Sleeps until the worker ends or a signal comes, for at most `time`. Its writes wake nobody.
    pub fn sleep(&self, time: Duration) {
        let mut hang_up = libc::pollfd {
            fd: self.pipe.as_raw_fd(),
            events: 0,
            revents: 0,
        };
        // SAFETY: one entry is passed.
        let has_hung_up = unsafe { libc::poll(&mut hang_up, 1, time.as_millis() as i32) } > 0;
        if has_hung_up {
            // The pipe closes a moment before the process can be waited for.
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// The whole lines that have come since the last call.
    pub fn lines(&mut self) -> io::Result<Vec<Vec<u8>>> {
        match self.pipe.read_to_end(&mut self.unfinished_line) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
        let lines = self.unfinished_line.split(|&byte| byte == b'\n');
        let mut lines: Vec<_> = lines.map(<[u8]>::to_vec).collect();
        self.unfinished_line = lines.pop().unwrap_or_default();
        Ok(lines)
    }

    /// How it ended, if it has. It is not waited for yet, so that its id stays ours.
    pub fn exit(&self) -> Option<String> {
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        // SAFETY: all zeros is a siginfo_t, and the call writes only there.
        let (is_running, code, status) = unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let result = libc::waitid(libc::P_PID, self.pid as libc::id_t, &mut info, options);
            (
                result == 0 && info.si_pid() == 0,
                info.si_code,
                info.si_status(),
            )
        };
        (!is_running).then(|| match code {
            libc::CLD_KILLED | libc::CLD_DUMPED => crash(status),
            _ => format!("exited with status {status}"),
        })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // SAFETY: it has not been waited for, so the id is still our child's and its group's.
        unsafe {
            libc::kill(self.pid, libc::SIGKILL);
            libc::kill(-self.pid, libc::SIGKILL);
            libc::waitpid(self.pid, std::ptr::null_mut(), 0);
        }
    }
}

/// How a process that was killed by `signal` is said to have ended.
pub fn crash(signal: libc::c_int) -> String {
    let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
    format!("crashed ({name})")
}

/// Whether this process was started with `signal` ignored.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a sigaction, and given no new one the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn execute<T: Task>(
    program: &Path,
    input: PipeReader,
    output: PipeWriter,
) -> io::Result<libc::pid_t> {
    let mut command = Command::new(program);
    command.arg0("speed25519").args([FLAG, T::NAME]);
    // Moves the stack, even where addresses are not randomised.
    command.env("SPEED25519_PADDING", "-".repeat(fastrand::usize(..4096)));
    command.env("GLIBC_TUNABLES", tunables());
    Ok(command.stdin(input).stdout(output).spawn()?.id() as libc::pid_t)
}

fn fork<T: Task>(
    input: PipeReader,
    output: PipeWriter,
    parents_ends: [RawFd; 2],
) -> io::Result<libc::pid_t> {
    // SAFETY: the commands that start workers have one thread, so the child may do anything. It
    // never returns, so nothing in it uses or closes these descriptors again.
    unsafe {
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                for end in parents_ends {
                    libc::close(end);
                }
                libc::dup2(input.as_raw_fd(), libc::STDIN_FILENO);
                libc::dup2(output.as_raw_fd(), libc::STDOUT_FILENO);
                serve::<T>()
            }
            pid => Ok(pid),
        }
    }
}

/// glibc sets thread-local storage aside for only four linker namespaces unless asked.
fn tunables() -> String {
    let inherited = std::env::var("GLIBC_TUNABLES").into_iter();
    let all: Vec<_> = inherited.chain(["glibc.rtld.nns=16".to_owned()]).collect();
    all.join(":")
}
