//! Calls can be followed only on Linux, on x86-64 and Arm64.

use super::{Error, Instruction, Path};

pub enum Follower {}

impl Follower {
    pub fn new() -> Result<Follower, Error> {
        Err(Error::Unsupported)
    }

    pub fn with_addresses() -> Result<Follower, Error> {
        Err(Error::Unsupported)
    }

    pub fn follow(&mut self, _work: impl FnMut()) -> Result<&Path, Error> {
        match *self {}
    }
}

pub fn host_extensions() -> Vec<&'static str> {
    Vec::new()
}

pub fn extensions_of(_instruction: &Instruction) -> Vec<&'static str> {
    Vec::new()
}
