//! Moves this process's code to physical pages of its own.
//!
//! A file's code stays in the same pages of the page cache for every process that maps it, and some
//! placements are slow: on Zen 5, one of two identical libraries took 7 to 10% longer in each process.
//! No number of processes averages that out, and no interval shows it. With new pages each time, it
//! becomes part of the spread between processes.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use super::maps::{self, page_size};

/// Bits of an entry of `/proc/self/pagemap`.
const IS_PRESENT: u64 = 1 << 63;
const IS_OF_A_FILE: u64 = 1 << 61;

/// Does `work`, and then moves the code that it ran. Where a sandbox forbids that, the code stays.
pub fn scatter_code_of<T>(random: &mut fastrand::Rng, work: impl FnOnce() -> T) -> T {
    // Copying all that start-up has touched would take as long as a process's rounds.
    let unmapped = unmap_shared_code();
    let result = work();
    let _ = unmapped.and_then(|()| copy_shared_code(random));
    result
}

/// The kernel maps a page again when it is next used.
fn unmap_shared_code() -> io::Result<()> {
    let page = page_size();
    for run in shared_code()?.chunk_by(|a, b| a + page == *b) {
        // SAFETY: nothing has written to these pages, so the file has all that is in them.
        unsafe { libc::madvise(run[0] as *mut _, run.len() * page, libc::MADV_DONTNEED) };
    }
    Ok(())
}

fn copy_shared_code(random: &mut fastrand::Rng) -> io::Result<()> {
    // As for a debugger's breakpoint, a write here copies the page and keeps its protection.
    let mut options = File::options();
    let memory = options.read(true).write(true).open("/proc/self/mem")?;
    let mut pages = shared_code()?;
    // The kernel tends to hand out the pages that the last process freed, in the same order.
    random.shuffle(&mut pages);
    for address in pages {
        let mut byte = [0];
        memory.read_exact_at(&mut byte, address as u64)?;
        memory.write_all_at(&byte, address as u64)?;
    }
    Ok(())
}

/// The pages of code that are mapped from the page cache.
fn shared_code() -> io::Result<Vec<usize>> {
    let pagemap = File::open("/proc/self/pagemap")?;
    let (page, mut pages) = (page_size(), Vec::new());
    maps::for_each(|addresses, is_code| {
        if !is_code {
            return Ok(());
        }
        let mut entries = vec![[0; 8]; addresses.len() / page];
        let offset = addresses.start / page * size_of::<u64>();
        pagemap.read_exact_at(entries.as_flattened_mut(), offset as u64)?;
        for (address, entry) in addresses.step_by(page).zip(entries) {
            let entry = u64::from_ne_bytes(entry);
            if entry & IS_PRESENT != 0 && entry & IS_OF_A_FILE != 0 {
                pages.push(address);
            }
        }
        Ok(())
    })?;
    Ok(pages)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn code_that_has_run_leaves_the_page_cache_and_still_runs() {
        let function = std::hint::black_box(libc::ntohl as extern "C" fn(u32) -> u32);
        let own_page = function as usize / page_size() * page_size();
        let is_shared = || shared_code().unwrap().contains(&own_page);
        let work = || (function(0x0102_0304), is_shared());
        let (before, was_shared) = scatter_code_of(&mut fastrand::Rng::with_seed(1), work);
        assert!(was_shared);
        assert_eq!(work(), (before, false));
    }
}
