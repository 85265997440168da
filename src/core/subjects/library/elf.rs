//! Reads what a shared library exports and needs, without loading it.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use object::read::elf::ElfFile64;
use object::read::{ReadCache, ReadRef};
use object::{
    Architecture, Endianness, FileKind, Object, ObjectKind, ObjectSymbol, SymbolKind, elf,
};

use super::{Dependency, LibraryError};
use crate::gather::gather;

pub struct SharedObject {
    /// The functions that it defines itself, not those of its dependencies.
    pub functions: BTreeSet<String>,
    needed: Vec<String>,
    /// Its RUNPATH or RPATH.
    search_path: Vec<String>,
}

impl SharedObject {
    pub fn read(path: &Path) -> Result<SharedObject, LibraryError> {
        let data = &ReadCache::new(File::open(path)?);
        let file = parse(data)?;
        let defined = file
            .dynamic_symbols()
            .filter(|symbol| !symbol.is_undefined());
        // Functions written in assembly often have no type.
        let functions = defined.filter(|symbol| symbol.kind() != SymbolKind::Data);
        let table = file.elf_dynamic_table()?;
        let strings = |tags: &[_]| {
            let entries = table.iter().filter(|entry| tags.contains(&entry.tag));
            let texts = entries.filter_map(|entry| table.string(entry).ok());
            texts
                .map(String::from_utf8_lossy)
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let search_path = strings(&[elf::DT_RUNPATH, elf::DT_RPATH]).join(":");
        Ok(SharedObject {
            functions: gather(functions.filter_map(|it| it.name().ok()).map(String::from)),
            needed: strings(&[elf::DT_NEEDED]),
            search_path: search_path
                .split_terminator(':')
                .map(String::from)
                .collect(),
        })
    }

    /// The dependency that came with a library in `folder`: on its own search path, or beside it.
    fn own_copy(&self, needed: &str, folder: &Path) -> Option<PathBuf> {
        let origin = folder.to_string_lossy();
        let listed = self.search_path.iter().map(|entry| {
            PathBuf::from(
                entry
                    .replace("${ORIGIN}", &origin)
                    .replace("$ORIGIN", &origin),
            )
        });
        let mut folders = listed.chain([folder.to_owned()]);
        folders.find_map(|folder| {
            folder
                .join(needed)
                .canonicalize()
                .ok()
                .filter(|it| it.is_file())
        })
    }
}

/// Whether it is one that this machine could load.
pub fn is_shared_library(path: &Path) -> bool {
    SharedObject::read(path).is_ok()
}

/// An ELF file for this machine.
pub fn parse<'a, R: ReadRef<'a>>(data: R) -> Result<ElfFile64<'a, Endianness, R>, LibraryError> {
    let file = match FileKind::parse(data) {
        Ok(FileKind::Elf64) => ElfFile64::parse(data)?,
        Ok(FileKind::Elf32) => {
            let architecture = object::File::parse(data)?.architecture();
            return Err(LibraryError::OtherArchitecture(architecture));
        }
        _ => return Err(LibraryError::NotElf),
    };
    match (file.architecture(), std::env::consts::ARCH) {
        (Architecture::X86_64, "x86_64") | (Architecture::Aarch64, "aarch64") => Ok(file),
        (other, "x86_64" | "aarch64") => Err(LibraryError::OtherArchitecture(other)),
        _ => Ok(file),
    }
}

pub fn is_object<'a>(data: impl ReadRef<'a>) -> bool {
    parse(data).is_ok_and(|file| file.kind() == ObjectKind::Relocatable)
}

/// The dependencies that came with the library at `path`, each after those that it needs.
///
/// Left to itself the loader would let `LD_LIBRARY_PATH`, or an installed copy, give two builds the
/// same dependency.
pub fn dependencies(path: &Path) -> Vec<Dependency> {
    fn visit(path: &Path, seen: &mut BTreeSet<PathBuf>, found: &mut Vec<Dependency>) {
        let (Ok(shared), Some(folder)) = (SharedObject::read(path), path.parent()) else {
            return;
        };
        for needed in shared.needed.iter().filter(|name| !is_glibc(name)) {
            if let Some(copy) = shared.own_copy(needed, folder)
                && seen.insert(copy.clone())
            {
                visit(&copy, seen, found);
                found.push(Dependency {
                    needed: needed.clone(),
                    path: copy.into(),
                });
            }
        }
    }
    let mut found = Vec::new();
    visit(path, &mut gather([path.to_owned()]), &mut found);
    found
}

/// These must match the loader that is running.
fn is_glibc(name: &str) -> bool {
    let parts = [
        "ld-",
        "libc.so",
        "libm.so",
        "libdl.so",
        "libpthread.so",
        "librt.so",
    ];
    parts.iter().any(|part| name.starts_with(part))
}
