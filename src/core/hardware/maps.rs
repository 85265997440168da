//! This process's memory, as the kernel lists it.
#![allow(unsafe_code)]

use std::ops::Range;
use std::{fs, io};

/// Visits each private, readable mapping, with its addresses and whether it is executable. This
/// frees nothing until the last visit is over, so it makes no mapping go away.
pub fn for_each(mut visit: impl FnMut(Range<usize>, bool) -> io::Result<()>) -> io::Result<()> {
    let maps = fs::read("/proc/self/maps")?;
    let maps = String::from_utf8_lossy(&maps);
    let mut mappings = maps.lines().filter_map(readable_mapping);
    mappings.try_for_each(|(addresses, is_code)| visit(addresses, is_code))
}

pub fn page_size() -> usize {
    // SAFETY: sysconf has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

fn readable_mapping(line: &str) -> Option<(Range<usize>, bool)> {
    let (addresses, rest) = line.split_once(' ')?;
    let (start, end) = addresses.split_once('-')?;
    let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).ok());
    // The kernel's own pages ([vvar], [vdso]...) and shared ones are not all safe to touch.
    let is_ordinary = rest.starts_with('r') && rest.get(3..4) == Some("p") && !rest.contains(" [v");
    is_ordinary.then_some((start?..end?, rest.get(2..3) == Some("x")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_private_readable_mappings_are_taken() {
        let mapping = |rest| readable_mapping(&format!("1000-3000 {rest}"));
        assert_eq!(
            mapping("r-xp 0 fe:00 7 /lib/a.so"),
            Some((0x1000..0x3000, true))
        );
        assert_eq!(
            mapping("rw-p 0 00:00 0 [heap]"),
            Some((0x1000..0x3000, false))
        );
        assert_eq!(mapping("---p 0 00:00 0"), None);
        assert_eq!(mapping("rw-s 0 00:05 9 /dev/accelerator"), None);
        assert_eq!(mapping("r--p 0 00:00 0 [vvar]"), None);
    }
}
