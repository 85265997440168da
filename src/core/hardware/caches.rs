//! Evicts this process's memory from every level of cache.
//!
//! Lines are flushed by address. Sweeping a buffer instead would need more memory than the harness
//! may use to displace a server's last-level cache, and would still leave it to chance.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;

use super::maps::{self, page_size};

const LINE: usize = 64;

/// Flushes all resident code, tables, heap and stack. No other thread may unmap memory meanwhile.
pub fn evict() -> io::Result<()> {
    // SAFETY: the kernel lists the mapping as readable.
    maps::for_each(|addresses, is_code| unsafe { flush_resident(addresses, is_code) })
}

pub fn evict_bytes(bytes: &[u8]) -> io::Result<()> {
    let Range { start, end } = bytes.as_ptr_range();
    // SAFETY: a slice is readable.
    unsafe { flush(start as usize..end as usize, false) }
}

/// # Safety
/// `addresses` is a whole, readable mapping.
unsafe fn flush_resident(addresses: Range<usize>, is_code: bool) -> io::Result<()> {
    let mut resident = [0u8; 512];
    let page = page_size();
    for start in addresses.clone().step_by(page * resident.len()) {
        let length = (addresses.end - start).min(page * resident.len());
        // SAFETY: the call writes a byte for each page, and `resident` has as many.
        if unsafe { libc::mincore(start as *mut _, length, resident.as_mut_ptr().cast()) } != 0 {
            continue;
        }
        let mut run_start = start;
        for run in resident[..length / page].chunk_by(|a, b| a & 1 == b & 1) {
            let run_end = run_start + run.len() * page;
            if run[0] & 1 == 1 {
                // SAFETY: the pages are resident, in a readable mapping.
                unsafe { flush(run_start..run_end, is_code)? };
            }
            run_start = run_end;
        }
    }
    Ok(())
}

/// # Safety
/// `addresses` is readable.
#[cfg(target_arch = "x86_64")]
unsafe fn flush(addresses: Range<usize>, _is_code: bool) -> io::Result<()> {
    use std::arch::x86_64::{__cpuid, __cpuid_count, _mm_clflush, _mm_mfence};
    use std::sync::LazyLock;

    static HAS_CLFLUSHOPT: LazyLock<bool> =
        LazyLock::new(|| __cpuid(0).eax >= 7 && __cpuid_count(7, 0).ebx >> 23 & 1 == 1);
    let lines = addresses.step_by(LINE);
    // SAFETY: flushing changes no value, the lines are readable, and CPUID vouches for CLFLUSHOPT.
    unsafe {
        if *HAS_CLFLUSHOPT {
            lines.for_each(|line| std::arch::asm!("clflushopt [{}]", in(reg) line));
        } else {
            lines.for_each(|line| _mm_clflush(line as *const u8));
        }
        _mm_mfence();
    }
    Ok(())
}

/// # Safety
/// `addresses` is readable.
#[cfg(target_arch = "aarch64")]
unsafe fn flush(addresses: Range<usize>, is_code: bool) -> io::Result<()> {
    use std::arch::asm;

    // SAFETY: cleaning and invalidating changes no value, and the lines are readable.
    unsafe {
        for line in addresses.step_by(LINE) {
            asm!("dc civac, {}", in(reg) line);
            if is_code {
                asm!("ic ivau, {}", in(reg) line);
            }
        }
        asm!("dsb sy", "isb");
    }
    Ok(())
}

/// # Safety
/// There is nothing to uphold.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
unsafe fn flush(_addresses: Range<usize>, _is_code: bool) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
