//! Starts a subject's process, and passes lines to and from it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use super::Exec;
use crate::worker;

/// Far more than the results of the largest batch.
const LONGEST_LINE: u64 = 1 << 20;

/// It lives until the worker ends, which kills all that it has started.
pub struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

/// Why no line came.
pub struct Ended {
    pub how: String,
    /// The shell's way of saying that the command is missing, or is no program.
    pub never_ran: bool,
}

impl Process {
    /// It inherits this thread's CPU.
    pub fn start(exec: &Exec) -> io::Result<Process> {
        take_turns();
        let mut command = Command::new("sh");
        let folder = Path::new(exec.folder.as_deref().unwrap_or(".".as_ref()));
        command.current_dir(folder);
        // A path needs no quotes, whatever its name.
        let is_path = exec.command.as_encoded_bytes().contains(&b'/');
        match is_path && folder.join(&exec.command).is_file() {
            true => command.args(["-c", r#"exec "$0""#]),
            false => command.args(["-c", "--"]),
        };
        command.arg(&exec.command);
        command.env("SPEED25519_SCRATCH", exec.scratch.path());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        Ok(Process {
            input: child.stdin.take().expect("it was piped"),
            output: BufReader::new(child.stdout.take().expect("it was piped")),
            child,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn ask(&mut self, mut request: String) -> Result<String, Ended> {
        request.push('\n');
        // If it has gone, reading tells how.
        let _ = self.input.write_all(request.as_bytes());
        self.line()
    }

    pub fn line(&mut self) -> Result<String, Ended> {
        let mut line = Vec::new();
        match (&mut self.output)
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
        {
            Ok(1..) => Ok(String::from_utf8_lossy(&line).trim().to_owned()),
            Ok(0) | Err(_) => Err(self.ending()),
        }
    }

    fn ending(&mut self) -> Ended {
        // Its output closes a moment before it can be waited for.
        let status = (0..200).find_map(|_| {
            std::thread::sleep(Duration::from_millis(5));
            self.child.try_wait().ok()?
        });
        let code = status.and_then(|it| it.code());
        Ended {
            how: match (code, status.and_then(|it| it.signal())) {
                (Some(code), _) => format!("exited with status {code}"),
                (_, Some(signal)) => worker::crash(signal),
                (None, None) => "closed its output".to_owned(),
            },
            never_ran: matches!(code, Some(126 | 127)),
        }
    }
}

/// Two processes share the CPU, and each wakes the other just before it sleeps. Under the usual
/// policy the woken one would preempt the other, which would then finish in the middle of a lap.
/// Under `SCHED_BATCH`, which the subject inherits, it waits.
#[allow(unsafe_code)]
fn take_turns() {
    #[cfg(target_os = "linux")]
    // SAFETY: all zeros is a sched_param, and the calls change only this thread's policy.
    unsafe {
        if libc::sched_getscheduler(0) == libc::SCHED_OTHER {
            libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        }
    }
}
