//! Where the functions of one ELF file begin and end.
//!
//! A symbol with a size settles it. Stripped code has only its unwinding entries, and stripped
//! assembly may have nothing but the addresses that were seen to be called.

use std::ops::Range;
use std::path::Path;

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::debug_file;

/// The lists are in order of address.
#[derive(Default)]
pub struct Functions {
    /// The file's own address of its first segment.
    first_address: u64,
    /// The best symbol at each address.
    symbols: FxHashMap<u64, (Rank, String)>,
    /// The start and end of each symbol that has a size.
    sized: Vec<(u64, u64)>,
    /// The same of each unwinding entry.
    unwound: Vec<(u64, u64)>,
    /// Every address at which a function is known to begin or end.
    bounds: Vec<u64>,
    stubs: Vec<Range<u64>>,
}

/// Of several names for one address, the one that a programmer would have written ranks lowest.
type Rank = (bool, bool, usize, usize);

/// In the file's own addresses.
pub struct Found<'a> {
    pub address: u64,
    pub start: u64,
    pub symbol: Option<&'a str>,
    pub is_stub: bool,
}

impl Functions {
    pub fn read(path: &Path) -> Option<Functions> {
        let bytes = debug_file::map(path)?;
        let file = object::File::parse(&*bytes).ok()?;
        let mut functions = Functions {
            first_address: file.segments().map(|it| it.address()).min()? & !(super::PAGE - 1),
            ..Functions::default()
        };
        functions.add_symbols(&file);
        if let Some(bytes) = debug_file::find(path, &file)
            && let Ok(debug) = object::File::parse(&*bytes)
        {
            functions.add_symbols(&debug);
        }
        functions.add_unwinding(&file);
        for section in file.sections() {
            let start = section.address();
            functions.bounds.push(start);
            if section
                .name()
                .is_ok_and(|it| it.starts_with(".plt") || it == ".iplt")
            {
                functions.stubs.push(start..start + section.size());
            }
        }
        functions.sized.sort_unstable();
        functions.unwound.sort_unstable();
        functions.bounds.sort_unstable();
        Some(functions)
    }

    fn add_symbols(&mut self, file: &object::File) {
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let (start, name) = (symbol.address(), symbol.name().unwrap_or_default());
            let is_function = symbol.kind() == SymbolKind::Text;
            let is_label = matches!(symbol.kind(), SymbolKind::Unknown | SymbolKind::Label);
            // Arm's `$x` and `$d` only tell code from data.
            if symbol.section_index().is_none()
                || !(is_function || is_label)
                || name.is_empty()
                || name.starts_with('$')
            {
                continue;
            }
            if symbol.size() > 0 {
                let end = start.saturating_add(symbol.size());
                self.sized.push((start, end));
                self.bounds.push(end);
            }
            // A local label may be a loop's, so it names a function only if it is called.
            if is_function || symbol.is_global() {
                self.bounds.push(start);
            }
            let underscores = name.len() - name.trim_start_matches('_').len();
            let rank = (!is_function, symbol.is_local(), underscores, name.len());
            if self.symbols.get(&start).is_none_or(|best| rank < best.0) {
                self.symbols.insert(start, (rank, name.to_owned()));
            }
        }
    }

    fn add_unwinding(&mut self, file: &object::File) {
        let Some(section) = file.section_by_name(".eh_frame") else {
            return;
        };
        let frames = EhFrame::new(section.data().unwrap_or_default(), LittleEndian);
        let bases = BaseAddresses::default().set_eh_frame(section.address());
        let mut entries = frames.entries(&bases);
        while let Ok(Some(entry)) = entries.next() {
            if let CieOrFde::Fde(partial) = entry
                && let Ok(entry) = partial.parse(EhFrame::cie_from_offset)
            {
                self.unwound
                    .push((entry.initial_address(), entry.end_address()));
                self.bounds
                    .extend([entry.initial_address(), entry.end_address()]);
            }
        }
    }

    /// `offset` is from the file's first segment, here and below.
    pub fn note_call(&mut self, offset: u64) {
        let address = self.first_address + offset;
        if around(&self.unwound, address).is_none()
            && let Err(place) = self.bounds.binary_search(&address)
        {
            self.bounds.insert(place, address);
        }
    }

    pub fn at(&self, offset: u64) -> Found<'_> {
        let address = self.first_address + offset;
        let last_bound = || {
            self.bounds[..self.bounds.partition_point(|&it| it <= address)]
                .last()
                .copied()
        };
        let start = around(&self.sized, address)
            .or_else(last_bound)
            .unwrap_or(0);
        Found {
            address,
            start,
            symbol: self.symbols.get(&start).map(|(_, name)| name.as_str()),
            is_stub: self.stubs.iter().any(|stubs| stubs.contains(&address)),
        }
    }
}

/// The start of the range that holds `address`.
fn around(ranges: &[(u64, u64)], address: u64) -> Option<u64> {
    let &(start, end) = ranges[..ranges.partition_point(|it| it.0 <= address)].last()?;
    (address < end).then_some(start)
}
