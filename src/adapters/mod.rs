//! The programs that `adapter` writes, one folder each.
//!
//! Each has a `subject` file with the five operations, which is the one to edit; a `main` file that
//! speaks the protocol; and a script that builds and starts it.

/// The script, which is the command for `--exec`.
pub const RUN: &str = "run";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Language {
    C,
    Rust,
    #[value(alias = "golang")]
    Go,
    Java,
    Python,
    #[value(alias = "nodejs", alias = "javascript")]
    Node,
}

pub struct Adapter {
    /// What it measures as it comes.
    pub library: &'static str,
    /// Names and contents. The first is the one to edit.
    pub files: &'static [(&'static str, &'static str)],
}

/// The files of one folder. A name after `as` is the one that it is written under.
macro_rules! files {
    ($folder:literal: $($file:literal $(as $name:literal)?),*) => {
        &[$(([$($name,)? $file][0], include_str!(concat!($folder, "/", $file)))),*]
    };
}

impl Language {
    pub fn adapter(self) -> Adapter {
        let (library, files): (_, &[_]) = match self {
            Language::C => (
                "libsodium, whose headers it needs",
                files!("c": "subject.c", "subject.h", "main.c", "run"),
            ),
            // `cargo package` would leave out a folder that has a Cargo.toml.
            Language::Rust => (
                "the dalek crates",
                files!("rust": "subject.rs", "main.rs", "manifest.toml" as "Cargo.toml", "run"),
            ),
            Language::Go => (
                "Go's standard library",
                files!("go": "subject.go", "main.go", "go.mod", "run"),
            ),
            Language::Java => (
                "the JDK's own providers",
                files!("java": "Subject.java", "Main.java", "run"),
            ),
            Language::Python => (
                "the cryptography package",
                files!("python": "subject.py", "main.py", "requirements.txt", "run"),
            ),
            Language::Node => (
                "Node's crypto module",
                files!("node": "subject.mjs", "main.mjs", "run"),
            ),
        };
        Adapter { library, files }
    }
}
