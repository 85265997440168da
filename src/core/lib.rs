//! The half of the speed25519 tool that runs subjects, and the records that it writes.
//!
//! It is a crate of its own so that it can be optimised, and the rest need not be. It has no stable
//! interface: use the `speed25519` command, or the `speed25519-kernels` library.

pub mod answers;
pub mod digest;
mod gather;
pub mod hardware;
pub mod leak;
pub mod ops;
pub mod pixels;
pub mod record;
pub mod stats;
pub mod subjects;
pub mod terminal;
pub mod timing;
pub mod trace;
pub mod worker;

/// Whether the code around every timed call was compiled with optimisation.
pub const IS_OPTIMISED: bool = !matches!(env!("SPEED25519_OPT_LEVEL").as_bytes(), b"0");
