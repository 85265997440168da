//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{is_standard_stream, printable};
use speed25519_core::terminal::without_ci_commands;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {name}")]
pub struct WriteError {
    name: String,
    source: io::Error,
}

fn at<T>(path: &Path, result: io::Result<T>) -> Result<T, WriteError> {
    result.map_err(|source| WriteError {
        name: printable(&path.to_string_lossy()),
        source,
    })
}

/// Finds out whether [`write`] would work, and changes nothing.
pub fn check_writable(path: &Path) -> Result<(), WriteError> {
    // Opening a named pipe just to close it would end its reader's input.
    if is_standard_stream(path) || is_stream(path) {
        return Ok(());
    }
    at(path, Staged::new(path, &[]).map(drop))
}

/// Replaces a file atomically. Devices, pipes and `-` (stdout) are written directly.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    if is_standard_stream(path) {
        return print(String::from_utf8_lossy(bytes));
    }
    let written = if is_stream(path) {
        let stream = File::options().append(true).open(path);
        unless_pipe_closed(stream.and_then(|mut stream| stream.write_all(bytes)))
    } else {
        Staged::new(path, bytes).and_then(Staged::commit)
    };
    at(path, written)
}

/// Finds out whether files could be made in `folder`, which need not exist yet.
pub fn check_folder(folder: &Path) -> Result<(), WriteError> {
    let existing = folder
        .ancestors()
        .find(|path| path.symlink_metadata().is_ok());
    at(
        folder,
        temporary_in(existing.unwrap_or(Path::new("."))).map(drop),
    )
}

/// Makes a folder in `parent` that nobody else has: `name`, or else `name-2`, `name-3`...
pub fn fresh_folder(parent: &Path, name: &str) -> Result<PathBuf, WriteError> {
    at(parent, fs::create_dir_all(parent))?;
    let name = file_stem(name);
    let mut folder = parent.join(&name);
    for attempt in 2.. {
        match fs::create_dir(&folder) {
            Ok(()) => break,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                folder = parent.join(format!("{name}-{attempt}"));
            }
            Err(error) => return at(&folder, Err(error)),
        }
    }
    Ok(folder)
}

/// Writes `(name, contents)` pairs into `folder`, making it if need be. None appears until all
/// are on disk.
pub fn write_folder(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), WriteError> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|p| !p.exists()).collect();
    let written = fs::create_dir_all(folder).and_then(|()| {
        let staged = files
            .iter()
            .map(|(name, bytes)| Staged::new(&folder.join(name), bytes));
        let staged: Vec<Staged> = staged.collect::<io::Result<_>>()?;
        staged.into_iter().try_for_each(Staged::commit)
    });
    if written.is_err() {
        for made in missing {
            // The write's own error is the one to report.
            let _ = fs::remove_dir(made);
        }
    }
    at(folder, written)
}

/// Reduces a name to a short run of letters, digits and dashes.
fn file_stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let mut stem = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    stem.truncate(80);
    if stem.is_empty() {
        "run".to_owned()
    } else {
        stem
    }
}

/// Whether `path` is something that renaming a file over would destroy rather than fill.
fn is_stream(path: &Path) -> bool {
    // These look like regular files when the shell has redirected them to one.
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    fs::metadata(path).is_ok_and(|found| {
        !found.is_dir() && (!found.is_file() || descriptors.iter().any(|d| path.starts_with(d)))
    })
}

/// A file's new contents, on disk beside it. Dropping it removes them.
struct Staged {
    contents: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let spelling = path.as_os_str().to_string_lossy();
        if path.file_name().is_none() || spelling.ends_with(std::path::is_separator) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let target = follow_links(path);
        // A rename would replace even a file that the user has protected.
        let existing = match File::options().write(true).open(&target) {
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let mut contents = temporary_in(target.parent().unwrap_or(Path::new(".")))?;
        let file = contents.as_file_mut();
        if let Some(permissions) = existing {
            file.set_permissions(permissions)?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(Self { contents, target })
    }

    fn commit(self) -> io::Result<()> {
        self.contents.persist(self.target)?;
        Ok(())
    }
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MOST_LINKS).last().unwrap_or_default()
}

fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Exceeding `ulimit -f` must fail the write, not kill the process before it has tidied up.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    tempfile::Builder::new()
        .prefix(".speed25519-")
        .make_in(folder, |path| File::create_new(path))
}

/// Writes to stdout. A reader that has gone away, such as `head`, is not an error.
pub fn print(output: impl AsRef<str>) -> Result<(), WriteError> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(without_ci_commands(output.as_ref()).as_bytes());
    unless_pipe_closed(written.and_then(|()| stdout.flush())).map_err(|source| WriteError {
        name: "stdout".to_owned(),
        source,
    })
}

fn unless_pipe_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[test]
    fn checks_and_failed_writes_leave_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        check_writable(&folder.join("record.json")).unwrap();
        check_folder(&folder.join("reports/new")).unwrap();
        for unwritable in [
            folder.to_owned(),
            folder.join("no/such"),
            folder.join("new/"),
        ] {
            assert!(check_writable(&unwritable).is_err());
            assert!(write(&unwritable, b"x").is_err());
        }
        let files = [("a".to_owned(), vec![1]), ("no/b".to_owned(), vec![2])];
        assert!(write_folder(&folder.join("new/charts"), &files).is_err());
        assert_eq!(entries(folder), 0);
    }

    #[test]
    fn fresh_folders_neither_collide_nor_escape() {
        let parent = tempfile::tempdir().unwrap();
        for expected in ["c7g-large", "c7g-large-2", "c7g-large-3"] {
            let folder = fresh_folder(parent.path(), "../c7g.large\n").unwrap();
            assert_eq!(folder, parent.path().join(expected));
        }
    }

    #[cfg(unix)]
    #[test]
    fn links_and_devices_are_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("latest");
        std::os::unix::fs::symlink("record", &link).unwrap();
        write(&link, b"first").unwrap();
        write(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(folder.path().join("record")).unwrap(), b"second");
        assert_eq!(entries(folder.path()), 2);
        assert!(is_stream(Path::new("/dev/null")));
    }
}
