//! Makes a shared library of source files, objects and static archives.
//!
//! An archive gives only the members that its API's functions need, as it would to a program.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use object::{FileKind, ReadCache};

use super::LibraryError;
use super::api::{Api, Calling};
use super::elf::SharedObject;
use super::unlinked::Unlinked;
use crate::subjects::scratch::Scratch;
use crate::subjects::without_folders;

const SOURCE_ENDINGS: [&str; 5] = ["c", "S", "s", "cc", "cpp"];

pub struct Linked {
    pub scratch: Scratch,
    /// `None` if no file was source.
    pub compiled_with: Option<String>,
}

impl Linked {
    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("linked.so")
    }
}

pub fn needs_linking(file: &Path) -> Result<bool, LibraryError> {
    let data = &ReadCache::new(fs::File::open(file)?);
    Ok(is_source(file)
        || FileKind::parse(data) == Ok(FileKind::Archive)
        || super::elf::is_object(data))
}

fn is_source(file: &Path) -> bool {
    let ending = file.extension().and_then(OsStr::to_str);
    ending.is_some_and(|it| SOURCE_ENDINGS.contains(&it))
}

/// `CC`, `CFLAGS` and `LDFLAGS` count as they do in a makefile.
pub fn link(files: &[PathBuf], calling: Calling) -> Result<(Api, Linked), LibraryError> {
    let linked = Linked {
        scratch: Scratch::new()?,
        compiled_with: files.iter().any(|it| is_source(it)).then(|| {
            let words = compiling().into_iter().map(|it| without_folders(&it));
            words.collect::<Vec<_>>().join(" ")
        }),
    };
    let (mut defined, mut is_cpp) = (BTreeSet::new(), false);
    let mut inputs: Vec<OsString> = Vec::new();
    for (index, file) in files.iter().enumerate() {
        // Never a bare name, which might start with a dash.
        let mut file = std::path::absolute(file)?;
        if !needs_linking(&file)? {
            SharedObject::read(&file)?;
            let folder = file.parent().unwrap_or(&file).into();
            inputs.extend([
                "-Xlinker".into(),
                "-rpath".into(),
                "-Xlinker".into(),
                folder,
            ]);
            inputs.push(file.into());
            continue;
        }
        let copy = linked.scratch.path().join(format!("input-{index}"));
        if is_source(&file) {
            compile(&file, &copy)?;
            file.clone_from(&copy);
        }
        let unlinked = Unlinked::read(&file)?;
        if let Some(bytes) = unlinked.unhidden {
            fs::write(&copy, bytes)?;
            file = copy;
        }
        is_cpp |= unlinked.is_cpp;
        defined.extend(unlinked.defined);
        inputs.push(file.into());
    }
    let api = Api::of(&defined, calling)?;
    let wanted = api.symbols().filter(|name| defined.contains(name));
    let mut command = command(&compiler());
    // -Bsymbolic has its functions call each other directly, as they do in a program.
    command.args([
        "-shared",
        "-pthread",
        "-Wl,-Bsymbolic,-z,defs,-z,noexecstack",
    ]);
    command.args(wanted.flat_map(|name| ["-u".to_owned(), name]));
    command.arg("-o").arg(linked.path());
    command.arg("-Wl,--start-group").args(inputs);
    command.args(words("LDFLAGS")).arg("-Wl,--end-group");
    command.args(["-Wl,--as-needed", "-lm", "-ldl"]);
    command.args(is_cpp.then_some("-lstdc++"));
    run(command, "link", |complaint| {
        match complaint.contains("-fPIC") {
            true => "build it with -fPIC, or link it into `speed25519 adapter c`",
            false => "list the files that it needs after commas, or name libraries in LDFLAGS",
        }
    })?;
    Ok((api, linked))
}

fn compile(source: &Path, object: &Path) -> Result<(), LibraryError> {
    let mut command = command(&compiling());
    command.arg("-c").arg(source).arg("-o").arg(object);
    run(
        command,
        "compile",
        |_| "any flags that it needs go in CFLAGS",
    )
}

fn compiler() -> Vec<String> {
    match words("CC") {
        words if words.is_empty() => vec!["cc".to_owned()],
        words => words,
    }
}

/// Without the last flag, the compiler would not inline one exported function into another.
fn compiling() -> Vec<String> {
    let flags = ["-O2", "-fPIC", "-fno-semantic-interposition"].map(String::from);
    [compiler(), flags.into(), words("CFLAGS")].concat()
}

fn words(variable: &str) -> Vec<String> {
    let value = env::var(variable).unwrap_or_default();
    value.split_whitespace().map(String::from).collect()
}

fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    // Its complaints are searched for English words.
    command.args(&words[1..]).env("LC_ALL", "C");
    command
}

fn run(
    mut command: Command,
    step: &'static str,
    remedy: fn(&str) -> &'static str,
) -> Result<(), LibraryError> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| LibraryError::NoCompiler(program, error))?;
    if output.status.success() {
        return Ok(());
    }
    let text = String::from_utf8_lossy(&output.stderr);
    let signs = ["rror", "undefined", "-fPIC", "multiple", "cannot"];
    let is_telling = |line: &&str| signs.iter().any(|sign| line.contains(sign));
    let complaint = text.lines().find(is_telling).or(text.lines().next());
    let complaint = complaint.map_or(output.status.to_string(), str::to_owned);
    Err(LibraryError::NotBuilt {
        step,
        remedy: remedy(&complaint),
        complaint,
    })
}
