//! Fingerprints the files whose code is measured.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

/// A file's SHA-256, in hexadecimal.
pub fn sha256(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hash = Sha256::new();
    while let read @ [_, ..] = file.fill_buf()? {
        hash.update(read);
        let length = read.len();
        file.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}
