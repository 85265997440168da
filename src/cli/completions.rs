//! The `completions` command.

use clap_complete::Shell;

use super::{Outcome, usage};
use crate::io;

#[derive(Debug, clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut usage::for_completion(),
        "speed25519",
        &mut script,
    );
    io::print(String::from_utf8(script)?)?;
    Ok(Outcome::Fine)
}
