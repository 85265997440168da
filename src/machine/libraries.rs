//! Finds the libraries on this system whose file names are those of a known API.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::subjects::library::{FAMILIES, is_shared_library};

/// Each once, in the order of the loader's folders and then of the APIs.
pub fn find() -> io::Result<Vec<PathBuf>> {
    let listed = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = env::split_paths(&listed).chain(system_folders()?);
    let starts = || FAMILIES.iter().flat_map(|family| family.files);
    let mut seen = BTreeSet::new();
    Ok(folders
        .filter(|folder| !folder.as_os_str().is_empty())
        .flat_map(|folder| starts().flat_map(move |start| starting_with(&folder.join(start))))
        .filter(|file| file.canonicalize().is_ok_and(|it| seen.insert(it)))
        .collect())
}

/// Those of the libraries in the loader's cache.
fn system_folders() -> io::Result<Vec<PathBuf>> {
    let cache = Command::new("/sbin/ldconfig").arg("-p").output()?.stdout;
    let mut folders = Vec::new();
    for line in String::from_utf8_lossy(&cache).lines() {
        let file = line.split_once(" => ").map(|(_, file)| Path::new(file));
        let folder = file.and_then(Path::parent).map(Path::to_owned);
        folders.extend(folder.filter(|it| !folders.contains(it)));
    }
    Ok(folders)
}

/// The shared libraries whose paths start as `start` does.
fn starting_with(start: &Path) -> Vec<PathBuf> {
    let entries = start.parent().and_then(|it| fs::read_dir(it).ok());
    let paths = entries.into_iter().flatten().flatten().map(|it| it.path());
    let start = start.as_os_str().as_encoded_bytes();
    let mut found: Vec<_> = paths
        .filter(|path| path.as_os_str().as_encoded_bytes().starts_with(start))
        .filter(|path| path.is_file() && is_shared_library(path))
        .collect();
    found.sort();
    found
}
