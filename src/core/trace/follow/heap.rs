//! This program's `malloc` and its kin, which a followed call runs at one go.
//!
//! The follower allocates between blocks, on the call's own thread. If it stopped inside one of
//! these, it would find the heap half changed. A loaded library has a C library of its own, whose
//! functions are followed like any others.

use std::arch::naked_asm;
use std::ffi::c_void;

use super::isa::Context;

/// If `address` is one of those functions, runs it, and gives where the call goes on.
///
/// # Safety
/// The call, with the context's registers, is about to execute `address`.
pub unsafe fn run(address: u64, context: &mut Context) -> Option<u64> {
    let is = |function: *const ()| address == function as u64;
    let [a, b, c] = context.arguments().map(|it| it as usize);
    // SAFETY: it is the very call that was about to be made.
    let result = unsafe {
        if is(libc::malloc as _) {
            libc::malloc(a) as u64
        } else if is(libc::calloc as _) {
            libc::calloc(a, b) as u64
        } else if is(libc::realloc as _) {
            libc::realloc(a as *mut c_void, b) as u64
        } else if is(libc::posix_memalign as _) {
            libc::posix_memalign(a as *mut *mut c_void, b, c) as u64
        } else if is(libc::free as _) {
            libc::free(a as *mut c_void);
            0
        } else {
            return None;
        }
    };
    context.set_result(result);
    Some(allocator as *const () as u64)
}

/// What the path has in place of such a function.
#[unsafe(naked)]
extern "C" fn allocator() {
    naked_asm!("ret")
}
