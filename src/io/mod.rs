//! Reading users' files, writing ours, and talking to the terminal.

mod input;
mod output;

use std::path::Path;

pub use input::read_text;
pub use output::{
    WriteError, check_folder, check_writable, fresh_folder, print, write, write_folder,
};
pub use speed25519_core::terminal::{is_dangerous, note, printable, warn};

/// Whether `path` is `-`, which stands for stdin or stdout.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call an input.
pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) {
        "stdin".to_owned()
    } else {
        printable(&path.to_string_lossy())
    }
}
