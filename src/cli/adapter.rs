//! The `adapter` command.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::Outcome;
use crate::adapters::{Language, RUN};
use crate::io;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    language: Language,

    /// The folder to write it in
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (adapter, folder) = (args.language.adapter(), &args.output);
    ensure!(
        !io::is_standard_stream(folder),
        "an adapter is several files; give -o a folder"
    );
    for (name, text) in adapter.files {
        let path = folder.join(name);
        ensure!(
            !path.exists() || fs::read(&path).is_ok_and(|it| it == text.as_bytes()),
            "{} exists, and may hold your changes; choose another folder, or remove it",
            path.display()
        );
    }
    let files = adapter.files.iter();
    let files: Vec<_> = files
        .map(|&(name, text)| (name.into(), text.into()))
        .collect();
    io::write_folder(folder, &files)?;
    let script = Path::new(".").join(folder).join(RUN);
    make_executable(&script)
        .with_context(|| format!("cannot make {} executable", script.display()))?;

    io::note(format!("Wrote an adapter for {}.", adapter.library));
    let (own, _) = adapter.files[0];
    io::note(format!(
        "To measure other code, edit {}.",
        folder.join(own).display()
    ));
    let option = format!("mine={}", script.display());
    io::note(format!(
        "Next: speed25519 run --backend auto --exec {}",
        quoted(&option)
    ));
    Ok(Outcome::Fine)
}

/// For whoever may read it.
fn make_executable(path: &Path) -> std::io::Result<()> {
    let mode = fs::metadata(path)?.permissions().mode();
    fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// As one word of a shell's.
fn quoted(text: &str) -> String {
    match text
        .chars()
        .all(|it| it.is_alphanumeric() || "=/._-".contains(it))
    {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
