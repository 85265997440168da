//! Proves the machine code of speed25519's kernels correct and constant-time.
//!
//! `docs/proofs.md` says what is proved and what is trusted. From the bottom up:
//!
//! - `binary` reads the linked bytes, `semantics` lowers them, and `machine` runs the result;
//! - `manifest` says which routines there are, and what memory and `features` each may use;
//! - `safety` runs it on taint, and `symbolic` on unknown words;
//! - `algebra` turns those into polynomials and checks proofs, which the untrusted `search` finds;
//! - `inversion` does the same for the divsteps, whose numbers are signed;
//! - `spec` and `contracts` say what should come out, and `foreign` does for other code;
//! - where a proof fails, `refute` runs the code on `concrete` numbers, to show that it is wrong.

mod algebra;
mod binary;
mod concrete;
mod contracts;
mod failure;
mod features;
mod foreign;
mod fuzz;
mod gather;
mod hol;
mod inversion;
mod layout;
mod machine;
mod manifest;
mod operations;
mod refute;
mod report;
mod safety;
mod search;
mod semantics;
mod sequences;
mod signature;
mod spec;
mod symbolic;
#[cfg(test)]
mod tests;

pub use binary::{Binary, BinaryError, Function};
pub use failure::{Counterexample, Input};
pub use foreign::{Bound, Bounds, MOST_ARGUMENTS, Role};
pub use fuzz::{Fuzzed, fuzz, fuzz_function};
pub use hol::certificates;
pub use report::{Finding, Location, Property, Row, Target, Verdict, backends, prove, targets};
pub use semantics::Isa;
pub use signature::Argument;
