//! Runs the guest: on this CPU, or under qemu-user posing as the profile's.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use object::{Architecture, Object};

use super::Error;
use super::guest::{Description, FLAG, Request, Runnable, Traced, Work};
use crate::hardware::Arch;
use crate::io;
use crate::machine::ModelSettings;
use crate::subjects::Spec;

/// A guest that takes longer than this has hung. One that follows a batch gets five times as long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Keeps the C library's own routines off AVX-512.
const WITHOUT_AVX512: &str = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD";

pub struct Host {
    /// The guest's command, up to its own arguments.
    command: Vec<PathBuf>,
    environment: Vec<(&'static str, &'static str)>,
    /// What messages call it.
    name: String,
    /// The guests' temporary folder, where a library that one links is kept for the others.
    scratch: tempfile::TempDir,
}

impl Host {
    /// `binary` has passed [`check_binary`].
    pub fn native(binary: &Path, settings: &ModelSettings) -> Result<Host, Error> {
        let lacks_avx512 = !settings.has("avx512vl");
        Ok(Host {
            command: vec![binary.to_owned()],
            environment: Vec::from_iter(lacks_avx512.then_some(("GLIBC_TUNABLES", WITHOUT_AVX512))),
            name: io::input_name(binary),
            scratch: tempfile::tempdir()?,
        })
    }

    pub fn qemu(binary: &Path, arch: Arch, settings: &ModelSettings) -> Result<Host, Error> {
        let program = format!("qemu-{arch}");
        let models = Command::new(&program).args(["-cpu", "help"]).output();
        let models = models.map_err(|error| Error::starting(&program, "qemu-user", error))?;
        let cpu = without_mops(&settings.qemu_cpu, &String::from_utf8_lossy(&models.stdout));
        let mut command = Vec::from([&program, "-cpu", &cpu].map(PathBuf::from));
        command.extend(
            sysroot(arch)?
                .into_iter()
                .flat_map(|sysroot| ["-L".into(), sysroot]),
        );
        command.push(binary.to_owned());
        Ok(Host {
            command,
            environment: Vec::new(),
            name: format!("{} under {program}", io::input_name(binary)),
            scratch: tempfile::tempdir()?,
        })
    }

    /// `libraries` are names and files.
    pub fn describe(
        &self,
        libraries: &[(String, Vec<PathBuf>)],
        with_extensions: bool,
    ) -> Result<Description, Error> {
        let answer = self.ask(&Request::Describe {
            libraries: libraries.to_vec(),
            with_extensions,
        })?;
        let answer: Result<_, String> =
            serde_json::from_slice(&answer).map_err(std::io::Error::from)?;
        answer.map_err(Error::Refused)
    }

    pub fn count(&self, runnable: &Runnable) -> Result<Work, Error> {
        // The guest's backends may be of another ISA, and unknown to this process.
        if !matches!(runnable.spec, Spec::Ours(_)) {
            return Ok(Work {
                subject: runnable.subject.clone(),
                typical_input: 0,
            });
        }
        let answer = self.ask(&Request::Count(runnable.spec.clone()))?;
        Ok(serde_json::from_slice(&answer).map_err(std::io::Error::from)?)
    }

    pub fn trace(&self, request: &Request) -> Result<Traced, Error> {
        postcard::from_bytes(&self.ask(request)?).map_err(|error| Error::Tool {
            program: self.name.clone(),
            message: format!("it gave no trace ({error})"),
        })
    }

    /// The answer comes in a file, where a library's own printing can't get into it.
    fn ask(&self, request: &Request) -> Result<Vec<u8>, Error> {
        let (answer, stderr) = (
            tempfile::NamedTempFile::new()?,
            tempfile::NamedTempFile::new()?,
        );
        let mut command = Command::new(&self.command[0]);
        // The rest of the environment could steer the guest's dispatch.
        let kept = ["PATH", "LD_LIBRARY_PATH", "CC", "CFLAGS", "LDFLAGS"]
            .map(|name| Some((name, env::var_os(name)?)));
        command
            .env_clear()
            .envs(kept.into_iter().flatten())
            .env("TMPDIR", self.scratch.path())
            .envs(self.environment.clone());
        command.args(&self.command[1..]).arg(FLAG);
        command
            .arg(serde_json::to_string(request).map_err(std::io::Error::from)?)
            .arg(answer.path());
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(stderr.reopen()?)
            .spawn()?;
        let is_batch = matches!(request, Request::Call { batch: Some(_), .. });
        match finish(child, PATIENCE * if is_batch { 5 } else { 1 })? {
            Some(status) if status.success() => Ok(fs::read(answer)?),
            Some(status) => Err(Error::failed(&self.name, status, &fs::read(stderr)?)),
            None => Err(Error::Tool {
                program: self.name.clone(),
                message: "a subject hung".to_owned(),
            }),
        }
    }
}

/// From QEMU 8.2, Arm64's `max` has the MOPS instructions, and no switch for them. glibc would copy
/// memory with those, which no Neoverse has. The same release added `neoverse-n2`, so where that is
/// among QEMU's `models` it does the posing. It has no SME, and so no property for it.
fn without_mops(cpu: &str, models: &str) -> String {
    const STAND_IN: &str = "neoverse-n2";
    let is_known = models.split_whitespace().any(|model| model == STAND_IN);
    let mut parts: Vec<_> = cpu.split(',').collect();
    if parts[0] == "max" && is_known {
        parts[0] = STAND_IN;
        parts.retain(|part| !part.starts_with("sme"));
    }
    parts.join(",")
}

/// `None` if it had to be killed.
fn finish(mut child: Child, patience: Duration) -> std::io::Result<Option<ExitStatus>> {
    let began = Instant::now();
    while began.elapsed() < patience {
        match child.try_wait()? {
            Some(status) => return Ok(Some(status)),
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    child.kill()?;
    child.wait().map(|_| None)
}

/// The path to run it by, if it is that of a speed25519 for this ISA.
pub fn check_binary(path: &Path, arch: Arch) -> Result<PathBuf, Error> {
    let refuse = |fault: String| Error::Binary {
        name: io::input_name(path),
        fault,
        remedy: match arch {
            Arch::Aarch64 => "scripts/cross-build makes one for Arm64",
            Arch::X86_64 => "`cargo build --release` on x86-64 makes one",
        },
    };
    let metadata = fs::metadata(path).map_err(|error| refuse(format!("can't be read: {error}")))?;
    let bytes = if metadata.is_file() {
        fs::read(path)?
    } else {
        Vec::new()
    };
    let is_guest = bytes.windows(FLAG.len()).any(|it| it == FLAG.as_bytes());
    let file = object::File::parse(&*bytes).ok().filter(|_| is_guest);
    match (file.map(|file| file.architecture()), arch) {
        (Some(Architecture::Aarch64), Arch::Aarch64)
        | (Some(Architecture::X86_64), Arch::X86_64) => Ok(Path::new(".").join(path)),
        (Some(_), _) => Err(refuse(format!("is not for {arch}, the profile's ISA"))),
        (None, _) => Err(refuse(
            "is not a speed25519 binary of this version".to_owned(),
        )),
    }
}

fn sysroot(arch: Arch) -> Result<Option<PathBuf>, Error> {
    let (loader, package) = match arch {
        Arch::Aarch64 => ("lib/ld-linux-aarch64.so.1", "libgcc-s1-arm64-cross"),
        Arch::X86_64 => ("lib64/ld-linux-x86-64.so.2", "libgcc-s1-amd64-cross"),
    };
    let cross = PathBuf::from(format!("/usr/{arch}-linux-gnu"));
    match env::var_os("QEMU_LD_PREFIX") {
        _ if arch.to_string() == env::consts::ARCH => Ok(None),
        Some(prefix) => Ok(Some(prefix.into())),
        None if cross.join(loader).exists() => Ok(Some(cross)),
        None if Path::new("/").join(loader).exists() => Ok(None),
        None => Err(Error::Missing {
            what: format!(
                "the C library for {arch}, in {} or QEMU_LD_PREFIX",
                cross.display()
            ),
            package,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qemu_with_mops_poses_as_a_core_without() {
        let old = "Available CPUs:\n  max\n  neoverse-n1\n";
        let new = format!("{old}  neoverse-n2\n");
        let posing = "max,midr=0x411fd401,sve=off,sme=off";
        assert_eq!(without_mops(posing, old), posing);
        assert_eq!(
            without_mops(posing, &new),
            "neoverse-n2,midr=0x411fd401,sve=off"
        );
        assert_eq!(without_mops("neoverse-n1", &new), "neoverse-n1");
    }
}
