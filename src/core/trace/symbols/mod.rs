//! Names the code of this process.

mod debug_file;
mod functions;
mod loaded;
mod names;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::path::{Flow, Path};
use functions::Functions;
use loaded::Loaded;

const PAGE: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Demangled; or for code without a symbol, its file and where it starts there.
    pub name: String,
    pub is_named: bool,
    /// An entry of a procedure linkage table, which only jumps to the real function.
    pub is_stub: bool,
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Owner {
    /// This program, with the subjects that are built into it.
    Tool,
    /// The C library, its loader, or the kernel's vDSO.
    System,
    Library,
}

pub struct Location {
    pub function: Function,
    /// From the function's start.
    pub offset: u64,
    /// The file's name, and the address that `objdump` and `addr2line` know it by.
    pub in_file: Option<(String, u64)>,
}

#[derive(Default)]
pub struct Symbols {
    files: Vec<(Loaded, Functions)>,
    /// The file of each page that was asked about; `None` for code that was made in memory.
    pages: FxHashMap<u64, Option<usize>>,
    skips_tool: bool,
}

impl Symbols {
    /// For subjects that are all libraries. This program's own names take long to read.
    pub fn without_the_tools() -> Symbols {
        Symbols {
            skips_tool: true,
            ..Symbols::default()
        }
    }

    /// Whatever is called is a function, which is all there is to go by in stripped assembly.
    pub fn note_calls(&mut self, path: &Path) {
        let instruction = |index: u32| &path.code[index as usize];
        for pair in path.steps.windows(2) {
            if instruction(pair[0]).flow == Flow::Call {
                let target = instruction(pair[1]).address;
                if let Some((loaded, functions)) = self.file_of(target) {
                    functions.note_call(target - loaded.base);
                }
            }
        }
    }

    pub fn locate(&mut self, address: u64) -> Location {
        let Some((loaded, functions)) = self.file_of(address) else {
            let function = Function {
                name: "(code made at run time)".to_owned(),
                is_named: true,
                is_stub: false,
                owner: Owner::Library,
            };
            return Location {
                function,
                offset: 0,
                in_file: None,
            };
        };
        let found = functions.at(address - loaded.base);
        let function = Function {
            is_named: found.symbol.is_some() || found.is_stub,
            name: match found.symbol {
                _ if found.is_stub => "(linker stubs)".to_owned(),
                Some(symbol) => names::readable(symbol),
                None => format!("{}+{:#x}", loaded.name, found.start),
            },
            is_stub: found.is_stub,
            owner: loaded.owner,
        };
        Location {
            function,
            offset: found.address - found.start,
            in_file: Some((loaded.name.clone(), found.address)),
        }
    }

    pub fn owner(&mut self, address: u64) -> Owner {
        self.file_of(address)
            .map_or(Owner::Library, |(loaded, _)| loaded.owner)
    }

    fn file_of(&mut self, address: u64) -> Option<&mut (Loaded, Functions)> {
        let (files, skips_tool) = (&mut self.files, self.skips_tool);
        let index = self.pages.entry(address / PAGE).or_insert_with(|| {
            let loaded = Loaded::at(address)?;
            let known = files.iter().position(|(it, _)| it.base == loaded.base);
            Some(known.unwrap_or_else(|| {
                let is_wanted = !(skips_tool && loaded.owner == Owner::Tool);
                let path = loaded.path.as_deref().filter(|_| is_wanted);
                let functions = path.and_then(Functions::read);
                files.push((loaded, functions.unwrap_or_default()));
                files.len() - 1
            }))
        });
        files.get_mut((*index)?)
    }
}
