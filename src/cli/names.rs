//! Looks up the names that users type: letter case doesn't matter, and a slip gets a suggestion.

use std::path::Path;

use anyhow::Context;
use strum::IntoEnumIterator;

use crate::io;
use crate::machine::Profile;
use crate::ops::{Level, Op};
use crate::subjects::Spec;

#[derive(Debug, thiserror::Error)]
#[error("unknown {what} `{name}`; {advice}")]
pub struct Unknown {
    what: &'static str,
    name: String,
    advice: String,
}

/// The choice called `name`. `what` says what kind of thing it is, for the error.
pub fn find<T>(
    what: &'static str,
    name: &str,
    choices: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> String,
) -> Result<T, Unknown> {
    let wanted = plain(name);
    let mut names = Vec::new();
    for choice in choices {
        let its_name = name_of(&choice);
        if plain(&its_name) == wanted {
            return Ok(choice);
        }
        names.push(its_name);
    }
    let advice = match nearest(name, &names) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("choose from {}", names.join(", ")),
    };
    let name = name.to_owned();
    Err(Unknown { what, name, advice })
}

/// The name that `typed` was most likely meant to be, if any is close.
pub fn nearest<'a>(typed: &str, names: &'a [String]) -> Option<&'a str> {
    let typed = plain(typed);
    let score = |name: &str| {
        let is_part = typed.len() > 2 && name.contains(&typed);
        strsim::normalized_damerau_levenshtein(&typed, name) + if is_part { 0.5 } else { 0.0 }
    };
    let scored = names.iter().rev().map(|name| (score(&plain(name)), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.5).then_some(name)
}

fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

/// A clap value parser.
pub fn op(name: &str) -> Result<Op, Unknown> {
    find("operation", name, Op::iter(), Op::to_string)
}

/// A clap value parser.
pub fn level(name: &str) -> Result<Option<Level>, Unknown> {
    find("level", name, levels(), level_name)
}

/// `None` stands for all of them.
pub fn levels() -> impl Iterator<Item = Option<Level>> {
    Level::iter().map(Some).chain([None])
}

pub fn level_name(level: &Option<Level>) -> String {
    level.map_or("all".to_owned(), |level| level.to_string())
}

/// A backend, `auto` or a peer, whether or not it can run here.
pub fn backend(name: &str) -> Result<Spec, Unknown> {
    find("backend", name, Spec::known(), |spec| {
        spec.name().to_owned()
    })
}

/// Whether two spellings would be taken for one name.
pub fn same(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
}

/// An embedded profile by its name, or a user's own by its path.
pub fn profile(name: &str) -> anyhow::Result<Profile> {
    let path = Path::new(name);
    match find("profile", name, Profile::embedded(), |it| it.name.clone()) {
        Ok(profile) => Ok(profile),
        Err(_) if path.exists() || name.contains(['/', '.']) => {
            Profile::parse(&io::read_text(path)?)
                .with_context(|| format!("{} is not a profile", io::input_name(path)))
        }
        Err(unknown) => Err(unknown.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_underscores_do_not_matter() {
        assert_eq!(op(" Ed25519_SIGN").unwrap(), Op::Ed25519Sign);
    }

    #[test]
    fn a_slip_gets_the_nearest_name() {
        let advice = |name| op(name).unwrap_err().advice;
        assert_eq!(advice("ed25519-sing"), "did you mean `ed25519-sign`?");
        assert_eq!(advice("verify"), "did you mean `ed25519-verify`?");
        assert!(advice("rsa").starts_with("choose from x25519-base, "));
    }
}
