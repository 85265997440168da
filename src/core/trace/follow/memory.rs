//! The memory that a followed call needs: a stack, and room for the copies of its code.

use std::io;

use crate::trace::Error;

/// Pages that are never touched cost nothing.
const STACK_BYTES: usize = 8 << 20;
const COPY_BYTES: usize = 256 << 20;

/// At least a page, on any system.
const GUARD_BYTES: usize = 64 << 10;

/// Its top is aligned alike in every process, since the path through `memcpy` depends on that.
pub struct Stack(Mapping);

impl Stack {
    pub fn new() -> Result<Stack, Error> {
        let mapping = Mapping::new(STACK_BYTES, libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: those pages are ours, and unused.
        unsafe { libc::mprotect(mapping.start.cast(), GUARD_BYTES, libc::PROT_NONE) };
        Ok(Stack(mapping))
    }

    pub fn top(&self) -> u64 {
        self.0.start as u64 + self.0.length as u64
    }
}

pub struct Copies {
    mapping: Mapping,
    used: usize,
}

impl Copies {
    pub fn new() -> Result<Copies, Error> {
        let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        let mapping = Mapping::new(COPY_BYTES, access).map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => Error::Forbidden,
            _ => error.into(),
        })?;
        Ok(Copies { mapping, used: 0 })
    }

    /// Gives the address at which `code` can now be run.
    pub fn add(&mut self, code: &[u8]) -> Result<u64, Error> {
        if self.used + code.len() > self.mapping.length {
            return Err(io::Error::from(io::ErrorKind::OutOfMemory).into());
        }
        // SAFETY: there is room, as was just checked.
        let start = unsafe {
            let start = self.mapping.start.add(self.used);
            start.copy_from(code.as_ptr(), code.len());
            super::isa::make_fetchable(start, code.len());
            start
        };
        self.used += code.len();
        Ok(start as u64)
    }
}

struct Mapping {
    start: *mut u8,
    length: usize,
}

impl Mapping {
    fn new(length: usize, access: libc::c_int) -> io::Result<Mapping> {
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping, at an address of the kernel's choosing, disturbs nothing.
        match unsafe { libc::mmap(std::ptr::null_mut(), length, access, kind, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Mapping {
                start: start.cast(),
                length,
            }),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it is ours, and nothing runs in it any more.
        unsafe { libc::munmap(self.start.cast(), self.length) };
    }
}
