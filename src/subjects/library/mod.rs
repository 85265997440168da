//! Shared libraries as subjects.
//!
//! [`Library::inspect`] reads the file and recognises its API without running any of it. Only
//! worker processes load it.

mod api;
mod archive;
mod boringssl;
mod elf;
mod evp;
mod lib25519;
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu")),
    path = "elsewhere.rs"
)]
mod namespace;
mod sodium;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Implementation;
use crate::ops::Op;
use api::{Api, Family};
pub use boringssl::BoringSsl;
use namespace::Namespace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    pub api: Api,
    pub sha256: String,
    path: OsString,
    /// Those that came with it, each after its own.
    dependencies: Vec<Dependency>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Dependency {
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
    #[error("it is not a shared library (.so) in ELF format")]
    NotElf,
    #[error("it is cut off or damaged ({0})")]
    Damaged(#[from] object::Error),
    #[error("it is built for {0:?}, not for this machine")]
    OtherArchitecture(object::Architecture),
    #[error("it is {what}; build it with -fPIC and make a shared library: {commands}")]
    NotLinked {
        what: &'static str,
        commands: String,
    },
    #[error(
        "it exports no X25519 or Ed25519 function of AWS-LC, BoringSSL, OpenSSL's EVP, libsodium \
         or lib25519"
    )]
    UnknownApi,
}

impl Library {
    pub fn inspect(name: &str, path: &Path) -> Result<Library, LibraryError> {
        // Given a bare file name, the loader would search its own folders and find another build.
        let canonical = path.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => LibraryError::Missing,
            _ => error.into(),
        })?;
        let shared = elf::SharedObject::read(path)?;
        let api = Api::recognise(&shared.functions).ok_or(LibraryError::UnknownApi)?;
        Ok(Library {
            name: name.to_owned(),
            api,
            sha256: crate::digest::sha256(&canonical)?,
            dependencies: elf::dependencies(&canonical),
            path: canonical.into(),
        })
    }

    pub fn has(&self, op: Op) -> bool {
        match op.steps() {
            [] => self.api.function(op).is_some(),
            steps => steps.iter().all(|&step| self.has(step)),
        }
    }

    pub(super) fn load(&self) -> Result<Box<dyn Implementation>, String> {
        let symbols = Symbols {
            namespace: Namespace::load(&self.path, &self.dependencies)?,
            api: &self.api,
        };
        let implementation: Box<dyn Implementation> = match self.api.family {
            Family::BoringSsl => Box::new(BoringSsl::load(&symbols)?),
            Family::Evp => Box::new(evp::Evp::load(&symbols)?),
            Family::Sodium => Box::new(sodium::Sodium::load(&symbols)?),
            Family::Lib25519 => Box::new(lib25519::Lib25519::load(&symbols)?),
        };
        Ok(Box::new(Loaded(symbols.namespace, implementation)))
    }
}

struct Loaded(Namespace, Box<dyn Implementation>);

impl Implementation for Loaded {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [crate::ops::Input]) -> Option<super::Call<'a>> {
        self.0.adopt_thread();
        self.1.bind(op, inputs)
    }
}

/// Finds a loaded library's functions.
struct Symbols<'a> {
    namespace: Namespace,
    api: &'a Api,
}

#[allow(unsafe_code)]
impl Symbols<'_> {
    /// The function called `name`, after the library's prefix.
    ///
    /// # Safety
    /// `F` is that function's type.
    unsafe fn named<F: Copy>(&self, name: &str) -> Result<F, String> {
        let name = format!("{}{name}", self.api.prefix);
        // SAFETY: the caller vouches for the type.
        unsafe { self.namespace.function(&name) }.ok_or_else(|| format!("it has no {name}"))
    }

    /// The function for an operation, unless the library lacks that.
    ///
    /// # Safety
    /// `F` is that function's type.
    unsafe fn of<F: Copy>(&self, op: Op) -> Result<Option<F>, String> {
        // SAFETY: the caller vouches for the type.
        self.api
            .function(op)
            .map(|name| unsafe { self.named(name) })
            .transpose()
    }
}
