//! `--installed`: makes subjects of the system's libraries, and names them.

use std::path::Path;

use anyhow::Context;

use super::{MOST_LIBRARIES, is_builtin};
use crate::cli::names;
use crate::io;
use crate::machine::libraries;
use crate::subjects::Spec;
use crate::subjects::library::Library;
use crate::worker::Supervisor;

/// Nobody asked for any one of these, so one that can't be used is only mentioned.
pub fn add_to(subjects: &mut Vec<Spec>, supervisor: &Supervisor) -> anyhow::Result<()> {
    let files = libraries::find().context("cannot run /sbin/ldconfig, which --installed needs")?;
    if files.is_empty() {
        io::warn("No installed library has a known API; `list` shows the files that count.");
    }
    for file in files {
        match library(&file, subjects, supervisor) {
            Ok(Some(library)) => subjects.push(Spec::Library(library)),
            Ok(None) => {}
            Err(error) => io::warn(format!("{} is left out: {error:#}", file.display())),
        }
    }
    Ok(())
}

/// `None` for one that is among `others` already.
fn library(
    file: &Path,
    others: &[Spec],
    supervisor: &Supervisor,
) -> anyhow::Result<Option<Library>> {
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let library = Library::inspect(&file_name, file)?;
    let digests: Vec<_> = others
        .iter()
        .filter_map(|it| it.describe().sha256)
        .collect();
    if digests.contains(&library.sha256) {
        return Ok(None);
    }
    anyhow::ensure!(
        digests.len() < MOST_LIBRARIES,
        "one run takes at most {MOST_LIBRARIES} libraries"
    );
    let mut spec = Spec::Library(library);
    spec.survey(supervisor)?;
    let Spec::Library(mut library) = spec else {
        unreachable!("a survey keeps a subject's kind")
    };
    let is_free =
        |name: &str| !is_builtin(name) && !others.iter().any(|it| names::same(it.name(), name));
    let version = library.facts.version.as_deref();
    library.name = name(version.unwrap_or(library.api.family().names[0]), is_free);
    library.was_found = true;
    Ok(Some(library))
}

/// For `Mbed TLS 3.6.2`: `mbedtls`, or else `mbedtls-3.6.2`, `mbedtls-2` and so on.
fn name(version: &str, is_free: impl Fn(&str) -> bool) -> String {
    let version = version.to_lowercase();
    let is_number = |word: &&str| word.starts_with(|it: char| it.is_ascii_digit());
    let (numbers, words): (Vec<_>, Vec<_>) = version.split(' ').partition(is_number);
    let plain = words.concat();
    let endings = numbers.into_iter().map(String::from);
    let endings = endings.chain((2..).map(|count: u32| count.to_string()));
    let longer = endings.map(|ending| format!("{plain}-{ending}"));
    let mut names = std::iter::once(plain.clone()).chain(longer);
    names.find(|it| is_free(it)).expect("the names don't end")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_as_much_as_it_takes_to_be_unique() {
        let named = |version, taken: &[&str]| name(version, |it| !taken.contains(&it));
        assert_eq!(named("Mbed TLS 3.6.2", &[]), "mbedtls");
        assert_eq!(named("AWS-LC 1.8.0", &["aws-lc"]), "aws-lc-1.8.0");
        assert_eq!(named("lib25519", &["lib25519"]), "lib25519-2");
    }
}
