//! An ordinary function of an object, an archive or a linked file, with all that it may reach.
//! **Trusted.**

use std::collections::{BTreeMap, BTreeSet};

use object::elf::STT_GNU_IFUNC;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSymbol, SymbolKind};

use super::segments::{Access, Segments};
use super::{Binary, BinaryError, Elf, Symbol, isa_of, objects};
use crate::failure::{Failure, Result};
use crate::gather::gather;
use crate::semantics::Instruction;

/// The parts of a file that never change while it runs.
#[derive(Default)]
pub struct Image {
    pub code: Vec<Symbol>,
    pub constants: Vec<Symbol>,
    pub names: Vec<Name>,
    /// The places in the code that only a real linker could fill in, and the symbols they refer to.
    pub unlinked: BTreeMap<u64, String>,
}

/// A symbol that the file defines.
pub struct Name {
    pub text: String,
    pub address: u64,
    pub is_function: bool,
    /// Whether it is code that tells the loader where the real function is.
    pub is_indirect: bool,
}

impl Name {
    pub fn new(
        symbol: &object::read::elf::ElfSymbol64<object::LittleEndian>,
        address: u64,
    ) -> Self {
        Self {
            text: symbol.name().unwrap_or_default().to_owned(),
            address,
            is_function: symbol.kind() == SymbolKind::Text,
            is_indirect: symbol.elf_symbol().st_type() == STT_GNU_IFUNC,
        }
    }
}

pub struct Function {
    pub name: String,
    pub entry: u64,
    /// All the file's code as its functions, and all its constants as its tables.
    pub binary: Binary,
    names: Vec<Name>,
    unlinked: BTreeMap<u64, String>,
}

fn numbered(pieces: Vec<Symbol>) -> BTreeMap<String, Symbol> {
    gather((0..).map(|it: usize| it.to_string()).zip(pieces))
}

fn of_linked_file(file: &Elf) -> std::result::Result<Image, BinaryError> {
    let segments = Segments::of(file, isa_of(file)?)?;
    let symbols = file.symbols().chain(file.dynamic_symbols());
    let defined = symbols.filter(|it| it.section_index().is_some());
    Ok(Image {
        code: segments.all_constant(Access::Execute),
        constants: segments.all_constant(Access::Read),
        names: defined.map(|it| Name::new(&it, it.address())).collect(),
        unlinked: BTreeMap::new(),
    })
}

impl Function {
    pub fn find(data: &[u8], name: &str) -> std::result::Result<Self, BinaryError> {
        let missing = || BinaryError::NoFunction(name.to_owned());
        let files = match ArchiveFile::parse(data) {
            // An archive may hold other things too, as Rust's do.
            Ok(archive) => (archive.members())
                .filter_map(|member| Elf::parse(member.ok()?.data(data).ok()?).ok())
                .collect(),
            Err(_) => vec![Elf::parse(data)?],
        };
        let isa = isa_of(files.first().ok_or_else(missing)?)?;
        let image = match &files[..] {
            [file] if file.kind() != ObjectKind::Relocatable => of_linked_file(file)?,
            _ => objects::link(isa, &files)?,
        };

        let named = || image.names.iter().filter(|it| it.text == name);
        let mut addresses: BTreeSet<_> = gather(named().map(|it| it.address));
        let entry = addresses.pop_first().ok_or_else(missing)?;
        if !addresses.is_empty() || named().any(|it| it.is_indirect) {
            return Err(BinaryError::AmbiguousFunction(name.to_owned()));
        }
        let function = Self {
            name: name.to_owned(),
            entry,
            binary: Binary {
                functions: numbered(image.code),
                tables: numbered(image.constants),
                ..Binary::empty(isa)
            },
            names: image.names,
            unlinked: image.unlinked,
        };
        function.code_from(entry).ok_or_else(missing)?;
        Ok(function)
    }

    /// The bytes from an address to the end of its section or segment, if that holds code.
    pub(crate) fn code_from(&self, address: u64) -> Option<&[u8]> {
        self.binary.functions.values().find_map(|piece| {
            let offset = usize::try_from(address.checked_sub(piece.address)?).ok()?;
            piece.bytes.get(offset..).filter(|rest| !rest.is_empty())
        })
    }

    pub(crate) fn decode(&self, address: u64) -> Result<Instruction> {
        let outside = || Failure::new("control leaves the file's code");
        let bytes = self.code_from(address).ok_or_else(outside)?;
        let refusal = |reason: String| Failure::new(reason).at(address);
        let instruction = self.binary.isa.decode(bytes, address).ok_or_else(|| {
            let text = self.binary.isa.disassemble(bytes, address);
            refusal(format!("the instruction `{text}` is not on the allow-list"))
        })?;
        match (self
            .unlinked
            .range(address..address + u64::from(instruction.length)))
        .next()
        {
            Some((_, symbol)) => Err(refusal(format!(
                "it needs `{symbol}`, which is not code or a constant that it can reach directly"
            ))),
            None => Ok(instruction),
        }
    }

    /// The function that an address seems to lie in, and where that starts. For messages only.
    pub(crate) fn owner(&self, address: u64) -> (&str, u64) {
        let earlier = (self.names.iter()).filter(|it| it.is_function && it.address <= address);
        match earlier.max_by_key(|it| it.address) {
            Some(it) if it.address > self.entry || address < self.entry => (&it.text, it.address),
            _ => (&self.name, self.entry.min(address)),
        }
    }
}
