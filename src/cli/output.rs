//! The `--format` and `-o` options of the commands that read records.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::analysis::distinct;
use crate::io;
use crate::render::{self, Format, Output, View};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The format [default: by -o's extension, or else text]
    #[arg(long, short, ignore_case = true, value_name = "FORMAT")]
    format: Option<Format>,
    /// Write to this file instead of stdout; for svg and png, into this folder
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
}

/// Narrows `--format` to the formats up to `last`, for `#[command(mut_arg("format", ...))]`.
pub fn formats_up_to(last: Format) -> impl FnOnce(clap::Arg) -> clap::Arg {
    let formats = Format::value_variants()
        .iter()
        .filter(move |&&format| format <= last);
    let names = PossibleValuesParser::new(formats.filter_map(Format::to_possible_value));
    |arg| arg.value_parser(names.try_map(|name| Format::from_str(&name, true)))
}

impl Options {
    /// For a command whose `-o` names something else.
    pub fn on_stdout(format: Format) -> Options {
        Options {
            format: Some(format),
            output: None,
        }
    }

    pub fn format(&self) -> Format {
        self.format
            .or_else(|| self.implied_format())
            .unwrap_or(Format::Text)
    }

    fn implied_format(&self) -> Option<Format> {
        Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok()
    }

    pub fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }

    /// Whether the results go to stdout as text, which says all that there is to say.
    pub fn is_text_on_stdout(&self) -> bool {
        self.format() == Format::Text && io::is_standard_stream(self.path())
    }

    /// Repeats the results' warnings on stderr, unless a terminal is about to show them anyway.
    pub fn warn<'a>(&self, warnings: impl IntoIterator<Item = &'a String>) {
        if !(self.is_text_on_stdout() && std::io::stdout().is_terminal()) {
            distinct(warnings).into_iter().for_each(io::warn);
        }
    }

    /// Finds out before long work whether its results could be written.
    pub fn check(&self) -> anyhow::Result<()> {
        let (format, path) = (self.format(), self.path());
        let is_one_file = self.implied_format() == Some(format) && !path.is_dir();
        if !matches!(format, Format::Svg | Format::Png) || is_one_file {
            return Ok(io::check_writable(path)?);
        }
        anyhow::ensure!(
            !io::is_standard_stream(path),
            "--format {format} writes files; name a folder for them with -o"
        );
        Ok(io::check_folder(path)?)
    }

    pub fn write(&self, view: &dyn View) -> anyhow::Result<()> {
        match render::render(view, self.format())? {
            Output::File(text) => self.write_text(&text),
            Output::Folder(files) => self.write_pictures(&files),
        }
    }

    pub fn write_text(&self, text: &str) -> anyhow::Result<()> {
        Ok(io::write(self.path(), text.as_bytes())?)
    }

    fn write_pictures(&self, files: &[(String, Vec<u8>)]) -> anyhow::Result<()> {
        let format = self.format();
        let folder = self
            .output
            .as_ref()
            .filter(|path| !io::is_standard_stream(path));
        let folder = folder.with_context(|| {
            format!("--format {format} writes several files; name a folder for them with -o")
        })?;
        let looks_like_a_file = self.implied_format() == Some(format) && !folder.is_dir();
        match files {
            [(_, only)] if looks_like_a_file => io::write(folder, only)?,
            _ if looks_like_a_file => bail!(
                "there are {} charts; name a folder for them with -o",
                files.len()
            ),
            _ => io::write_folder(folder, files)?,
        }
        Ok(())
    }
}
