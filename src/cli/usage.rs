//! Parses the command line, and cuts clap's errors down to one line.

use anstream::{AutoStream, ColorChoice};
use anyhow::anyhow;
use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, CommandFactory, FromArgMatches};
use strum::IntoEnumIterator;

use super::{Command, names};
use crate::io;
use crate::ops::Op;
use crate::subjects::Spec;

/// `None` when the help or the version was asked for, and has been printed.
pub(super) fn parse() -> anyhow::Result<Option<Command>> {
    let forgiving = |arg: Arg| {
        let takes_values = arg.get_action().takes_values();
        arg.ignore_case(takes_values)
    };
    let parser = Command::command().mut_subcommands(|command| command.mut_args(forgiving));
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if let Some(typed) = arguments.get_mut(1)
        && !typed.as_encoded_bytes().starts_with(b"-")
    {
        let commands = parser
            .get_subcommands()
            .map(clap::Command::get_name)
            .chain(["help"]);
        *typed = names::find("command", &typed.to_string_lossy(), commands, |it| {
            it.to_string()
        })?
        .into();
    }
    let matches = parser.try_get_matches_from(arguments);
    let error = match matches.and_then(|matches| Command::from_arg_matches(&matches)) {
        Ok(command) => return Ok(Some(command)),
        Err(error) => error,
    };
    let text = error.render();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            match AutoStream::choice(&std::io::stdout()) {
                ColorChoice::Never => io::print(text.to_string())?,
                _ => io::print(text.ansi().to_string())?,
            }
            Ok(None)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            text.to_string().lines().for_each(io::note);
            Err(anyhow!(
                "name a command; `speed25519 run` is the usual first one"
            ))
        }
        _ => Err(anyhow!(one_line(&text.to_string()))),
    }
}

/// The command line with the names that options take, which parsing leaves to [`names`].
pub(super) fn for_completion() -> clap::Command {
    let with_names = |arg: Arg| {
        let names: Vec<String> = match arg.get_long() {
            Some("op") => Op::iter().map(|op| op.to_string()).collect(),
            Some("level") => names::levels().map(|it| names::level_name(&it)).collect(),
            Some("backend") => Spec::known().iter().map(|it| it.name().into()).collect(),
            _ => return arg,
        };
        let names = names.into_iter().map(|name| &*name.leak());
        arg.value_parser(PossibleValuesParser::new(names))
    };
    Command::command().mut_subcommands(|command| command.mut_args(with_names))
}

/// Keeps the cause and the tips, without the usage.
fn one_line(error: &str) -> String {
    let paragraphs = error.trim_start_matches("error: ").split("\n\n");
    let kept = paragraphs.take_while(|it| !it.starts_with("Usage:") && !it.starts_with("For more"));
    let joined = |paragraph: &str| {
        let lines: Vec<_> = paragraph
            .lines()
            .map(|line| line.trim().trim_start_matches("tip: "))
            .collect();
        lines.join(" ")
    };
    let mut parts: Vec<_> = kept.map(joined).collect();
    if parts.len() == 1 && !parts[0].contains(';') {
        parts.push("see --help".to_owned());
    }
    parts.join("; ")
}
