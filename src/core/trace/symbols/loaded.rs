//! Asks the loader which file an address is in.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Owner;
use crate::hardware;

const SYSTEM_FILES: [&str; 8] = [
    "ld-linux",
    "ld-musl",
    "libc.so",
    "libdl.so",
    "libgcc_s.so",
    "libm.so",
    "libpthread.so",
    "linux-vdso",
];

pub struct Loaded {
    /// Where its first segment is.
    pub base: u64,
    pub name: String,
    pub path: Option<PathBuf>,
    pub owner: Owner,
}

impl Loaded {
    /// `None` for code that is in no file.
    pub fn at(address: u64) -> Option<Loaded> {
        let (base, path) = ask_loader(address)?;
        let own = ask_loader(ask_loader as *const () as u64);
        if own.is_some_and(|(own, _)| own == base) {
            return Some(Loaded {
                base,
                name: "speed25519".to_owned(),
                path: hardware::executable(),
                owner: Owner::Tool,
            });
        }
        let name = path.file_name()?.to_string_lossy().into_owned();
        let is_system = SYSTEM_FILES.iter().any(|it| name.starts_with(it));
        Some(Loaded {
            base,
            name,
            // The vDSO has a bare name, and no file.
            path: path.is_absolute().then_some(path),
            owner: if is_system {
                Owner::System
            } else {
                Owner::Library
            },
        })
    }
}

fn ask_loader(address: u64) -> Option<(u64, PathBuf)> {
    // SAFETY: dladdr only looks the address up, and gives a name that lasts while the file is loaded.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut info) == 0 || info.dli_fname.is_null() {
            return None;
        }
        let name = OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes());
        Some((info.dli_fbase as u64, Path::new(name).to_owned()))
    }
}
