//! Finds the file that a stripped library's symbols were moved to, in the places that GDB looks.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use memmap2::Mmap;
use object::Object;

const DEBUG_FOLDER: &str = "/usr/lib/debug";

#[allow(unsafe_code)]
pub fn map(path: &Path) -> Option<Mmap> {
    // A pipe of that name must not hold us up.
    let mut options = File::options();
    let options = options.read(true).custom_flags(libc::O_NONBLOCK);
    let file = options.open(path).ok()?;
    // SAFETY: if the file changed meanwhile, so would the code that is running from it.
    unsafe { Mmap::map(&file) }.ok()
}

/// A file from another build would give wrong names, so each is known by its id or its checksum.
pub fn find(path: &Path, file: &object::File) -> Option<Mmap> {
    by_build_id(file).or_else(|| by_link(path, file))
}

fn by_build_id(file: &object::File) -> Option<Mmap> {
    let (first, rest) = file.build_id().ok()??.split_first()?;
    let name = format!(".build-id/{first:02x}/{}.debug", hex::encode(rest));
    map(&Path::new(DEBUG_FOLDER).join(name))
}

fn by_link(path: &Path, file: &object::File) -> Option<Mmap> {
    let (name, checksum) = file.gnu_debuglink().ok()??;
    let path = path.canonicalize().ok()?;
    let folder = path.parent()?;
    let mirror = Path::new(DEBUG_FOLDER).join(folder.strip_prefix("/").ok()?);
    [folder.to_owned(), folder.join(".debug"), mirror]
        .iter()
        .filter_map(|folder| map(&folder.join(OsStr::from_bytes(name))))
        .find(|bytes| crc32fast::hash(bytes) == checksum)
}
