//! Libraries as subjects.
//!
//! [`Library::inspect`] reads the file and recognises its API without running any of it. Only
//! worker processes load it.

mod api;
mod apis;
mod elf;
mod family;
mod link;
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu")),
    path = "elsewhere.rs"
)]
mod namespace;
mod provider;
mod symbols;
mod unlinked;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::scratch::Scratch;
use super::{Call, Facts, Implementation, Looped};
use crate::ops::{Input, Op};
use crate::record::Mode;
use api::Api;
pub use api::Calling;
#[cfg(feature = "peers")]
pub use apis::boringssl::BoringSsl;
pub use apis::{FAMILIES, ROLES};
pub use elf::is_shared_library;
pub use family::Family;
use family::Foreign;
use namespace::Namespace;
pub use provider::Provider;
use symbols::Symbols;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    pub api: Api,
    pub sha256: String,
    /// Nobody named it: `--installed` found it.
    pub was_found: bool,
    /// Empty until it has been loaded once.
    pub facts: Facts,
    /// The command that compiled it, if it was given as source.
    compiled_with: Option<String>,
    /// Of the shared library that is loaded.
    path: OsString,
    /// Holds that library, if it was linked here.
    scratch: Option<Scratch>,
    /// Those that came with it, each after its own.
    dependencies: Vec<Dependency>,
    /// The file of an OpenSSL provider to load into it.
    provider: Option<OsString>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    /// What its user calls it.
    needed: String,
    path: OsString,
}

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("cannot read it")]
    Io(#[from] io::Error),
    #[error("there is no such file; give a path, as the system's folders are not searched")]
    Missing,
    #[error("it is not a file; give the path of a shared library (.so)")]
    NotAFile,
    #[error(
        "it is not a shared library (.so), static archive (.a) or object (.o) in ELF format, nor \
         named as source (.c, .S)"
    )]
    NotElf,
    #[error("it is cut off or damaged ({0})")]
    Damaged(#[from] object::Error),
    #[error("it is built for {0:?}, not for this machine")]
    OtherArchitecture(object::Architecture),
    #[error("cannot run the compiler `{0}`; install it, or name another in CC")]
    NoCompiler(String, #[source] io::Error),
    #[error("it does not {step}: {complaint}; {remedy}")]
    NotBuilt {
        step: &'static str,
        complaint: String,
        remedy: &'static str,
    },
    #[error("its X25519 and Ed25519 are called through {0}; give that file instead")]
    InNeighbour(&'static str),
    #[error(transparent)]
    Api(#[from] api::Unrecognised),
}

impl Library {
    /// `path` is a shared library, or what [`link`] can make one of.
    pub fn inspect(name: &str, path: &Path) -> Result<Library, LibraryError> {
        Library::of_files(name, &[path.to_owned()], Calling::Api(None))
    }

    /// Several files are linked into one library.
    pub fn of_files(
        name: &str,
        files: &[PathBuf],
        calling: Calling,
    ) -> Result<Library, LibraryError> {
        Library::read(name, files, calling).map_err(|error| match (error, neighbour(files)) {
            (LibraryError::Api(api::Unrecognised::Unknown), Some(it)) => {
                LibraryError::InNeighbour(it)
            }
            (error, _) => error,
        })
    }

    fn read(name: &str, files: &[PathBuf], calling: Calling) -> Result<Library, LibraryError> {
        // Given a bare file name, the loader would search its own folders and find another build.
        let canonical: Vec<_> = files
            .iter()
            .map(|it| canonical(it))
            .collect::<Result<_, _>>()?;
        let (api, path, linked) = match &canonical[..] {
            [only] if !link::needs_linking(&files[0])? => {
                let functions = elf::SharedObject::read(only)?.functions;
                (Api::of(&functions, calling)?, only.clone(), None)
            }
            _ => {
                let (api, linked) = link::link(files, calling)?;
                (api, linked.path(), Some(linked))
            }
        };
        let (compiled_with, scratch) = linked.map(|it| (it.compiled_with, it.scratch)).unzip();
        let compiled_with = compiled_with.flatten();
        // A source file doesn't tell its headers or flags, so its code is what identifies it.
        let identity = match &canonical[..] {
            [only] if compiled_with.is_none() => only,
            _ => &path,
        };
        Ok(Library {
            name: name.to_owned(),
            api,
            sha256: crate::digest::sha256(identity)?,
            was_found: false,
            facts: Facts::default(),
            compiled_with,
            dependencies: elf::dependencies(&path),
            path: path.into(),
            scratch,
            provider: None,
        })
    }

    /// Has this libcrypto take what it can from the OpenSSL provider at `path`.
    pub fn use_provider(&mut self, path: &Path) -> Result<(), LibraryError> {
        self.provider = Some(canonical(path)?.into());
        Ok(())
    }

    pub fn has(&self, op: Op) -> bool {
        match op.steps() {
            [] => self.api.function(op).is_some(),
            steps => steps.iter().all(|&step| self.has(step)),
        }
    }

    /// Its API, and how it was compiled.
    pub fn description(&self) -> String {
        match &self.compiled_with {
            Some(command) => format!("{}, compiled with {command}", self.api),
            None => self.api.to_string(),
        }
    }

    pub(super) fn load(&self) -> Result<Box<dyn Implementation>, String> {
        let (symbols, foreign) = self.open()?;
        Ok(Box::new(Loaded {
            namespace: symbols.namespace,
            foreign,
            api: self.api.clone(),
        }))
    }

    /// Loads it, to ask what its file doesn't tell.
    pub(super) fn survey(&self) -> Result<Facts, String> {
        let (symbols, foreign) = self.open()?;
        let is_there = |&op: &Op| self.api.function(op).is_some() && foreign.is_built_with(op);
        let ops: Vec<_> = Op::iter().filter(is_there).collect();
        if ops.is_empty() {
            return Err("it was built without X25519 and Ed25519, or has them disabled".to_owned());
        }
        let provider = self.is_evp().then(|| provider::in_use(&symbols)).flatten();
        let version = match ((self.api.family().version)(&symbols), &provider) {
            (Some(own), Some(provider)) => Some(format!("{own} with provider {}", provider.title)),
            (own, _) => own,
        };
        Ok(Facts {
            ops,
            version,
            provider,
            is_single_threaded: !foreign.is_thread_safe(),
            longest_message: foreign.longest_message(),
            known_fault: foreign.known_fault().map(str::to_owned),
            has_jit: false,
        })
    }

    /// The same in this process, which must be one that can be spared.
    pub fn survey_here(&mut self) -> Result<(), String> {
        let cannot = |why| super::LoadError::of(self, why).to_string();
        let facts = self.survey().map_err(cannot)?;
        self.learn(facts);
        Ok(())
    }

    pub(super) fn learn(&mut self, facts: Facts) {
        self.api.keep(&facts.ops);
        self.facts = facts;
    }

    fn open(&self) -> Result<(Symbols<'_>, Box<dyn Foreign>), String> {
        let symbols = Symbols {
            namespace: Namespace::load(&self.path, &self.dependencies)?,
            api: &self.api,
        };
        match &self.provider {
            Some(file) if self.is_evp() => provider::load(&symbols, file)?,
            Some(_) => return Err(provider::NOT_TAKEN.to_owned()),
            None => {}
        }
        let foreign = (self.api.family().load)(&symbols)?;
        Ok((symbols, foreign))
    }

    /// Through any other API, a provider that some dependency has loaded isn't what is measured.
    fn is_evp(&self) -> bool {
        self.api.family().names == apis::evp::FAMILY.names
    }
}

/// The library that was probably meant by the first of `files`.
fn neighbour(files: &[PathBuf]) -> Option<&'static str> {
    let name = files.first()?.file_name()?.to_str()?;
    let found = apis::NEIGHBOURS.iter().find(|it| name.starts_with(it.0));
    found.map(|it| it.1)
}

fn canonical(path: &Path) -> Result<PathBuf, LibraryError> {
    match path.canonicalize() {
        Ok(path) if path.is_file() => Ok(path),
        Ok(_) => Err(LibraryError::NotAFile),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(LibraryError::Missing),
        Err(error) => Err(error.into()),
    }
}

struct Loaded {
    namespace: Namespace,
    foreign: Box<dyn Foreign>,
    api: Api,
}

impl Implementation for Loaded {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        self.api.function(op)?;
        let longest = self.foreign.longest_message().unwrap_or(usize::MAX);
        if inputs.iter().any(|input| input.message.len() > longest) {
            return None;
        }
        self.namespace.adopt_thread();
        self.foreign.bind(op, inputs)
    }

    fn looped(&self, op: Op, mode: Mode) -> Option<Looped<'_>> {
        self.api.function(op)?;
        self.foreign.looped(op, mode)
    }

    fn loops_are_right(&self) -> bool {
        self.foreign.loops_are_right()
    }
}
