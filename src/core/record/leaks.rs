//! What `leak` hands to the analysis. It is not stored.

use serde::{Deserialize, Serialize};

/// The name of the subject that leaks on purpose.
pub const CONTROL: &str = "leaky control";

/// What comparing one call's paths found.
#[derive(Serialize, Deserialize)]
pub struct Finding {
    /// How many were tried.
    pub secrets: usize,
    /// What was compared, for each of them.
    pub instructions: usize,
    pub addresses: usize,
    pub verdict: PathVerdict,
}

#[derive(Serialize, Deserialize)]
pub enum PathVerdict {
    Same,
    /// With the two secrets, each as its name and its bytes in hexadecimal.
    Differs(Place, [(String, String); 2]),
    /// From here on the path varies even for one secret, as under blinding, so nothing can be said.
    Varies(Place),
}

/// The instruction at which two paths first differ.
#[derive(Serialize, Deserialize)]
pub struct Place {
    pub kind: Kind,
    pub function: String,
    pub offset: u64,
    /// The file's name, and the address that `objdump` and `addr2line` know it by.
    pub in_file: Option<(String, u64)>,
    /// The innermost first.
    pub callers: Vec<String>,
    /// How many instructions came before it.
    pub step: usize,
}

/// In the order in which one instruction shows them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Address,
    Branch,
}
