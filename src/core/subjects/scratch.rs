//! A temporary folder for what is built for a subject.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Removed once the process that made it has dropped every clone. Workers get only the path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scratch {
    path: OsString,
    #[serde(skip)]
    _folder: Option<Arc<tempfile::TempDir>>,
}

impl Scratch {
    pub fn new() -> std::io::Result<Scratch> {
        let folder = tempfile::Builder::new().prefix("speed25519-").tempdir()?;
        Ok(Scratch {
            path: folder.path().into(),
            _folder: Some(Arc::new(folder)),
        })
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }
}

impl PartialEq for Scratch {
    fn eq(&self, other: &Scratch) -> bool {
        self.path == other.path
    }
}
