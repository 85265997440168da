//! Reads what a static archive or an object file defines.

use std::collections::BTreeSet;
use std::mem::offset_of;
use std::path::Path;

use object::elf::{self, Sym64};
use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, FileKind};

use super::LibraryError;

pub struct Unlinked {
    /// Its global symbols.
    pub defined: BTreeSet<String>,
    /// Whether it needs the C++ runtime.
    pub is_cpp: bool,
    /// The file with its hidden functions made visible, if it has any. Static builds often hide
    /// their whole API, and no option of the linker exports a hidden function.
    pub unhidden: Option<Vec<u8>>,
}

impl Unlinked {
    pub fn read(path: &Path) -> Result<Unlinked, LibraryError> {
        let mut bytes = std::fs::read(path)?;
        let (mut defined, mut hidden) = (BTreeSet::new(), Vec::new());
        let mut objects = vec![&bytes[..]];
        if FileKind::parse(&bytes[..]) == Ok(FileKind::Archive) {
            let archive = ArchiveFile::parse(&bytes[..])?;
            // Only the index tells of a thin archive's members, and of those kept for link-time
            // optimisation.
            for symbol in archive.symbols()?.into_iter().flatten() {
                defined.insert(String::from_utf8_lossy(symbol?.name()).into_owned());
            }
            let members = archive.members().map(|member| member?.data(&bytes[..]));
            objects = members.collect::<Result<_, _>>()?;
            objects.retain(|it| it.starts_with(&elf::ELFMAG));
        }
        let mut is_cpp = false;
        for object in objects {
            let file: ElfFile64<Endianness> = super::elf::parse(object)?;
            let table = file.elf_symbol_table();
            for symbol in table.iter().filter(|it| !it.is_local()) {
                let name = table.symbol_name(file.endian(), symbol)?;
                is_cpp |= name.starts_with(b"_Z");
                if !symbol.is_undefined(file.endian()) {
                    defined.insert(String::from_utf8_lossy(name).into_owned());
                }
                // References count too, as one hidden reference hides the definition.
                let may_be_api = [elf::STT_FUNC, elf::STT_NOTYPE].contains(&symbol.st_type())
                    && !name.starts_with(b"_");
                if may_be_api && symbol.st_visibility() == elf::STV_HIDDEN {
                    let start = std::ptr::from_ref(symbol).addr() - bytes.as_ptr().addr();
                    hidden.push(start + offset_of!(Sym64<Endianness>, st_other));
                }
            }
        }
        const VISIBILITY_BITS: u8 = 3;
        hidden.iter().for_each(|&at| bytes[at] &= !VISIBILITY_BITS);
        Ok(Unlinked {
            defined,
            is_cpp,
            unhidden: (!hidden.is_empty()).then_some(bytes),
        })
    }
}
