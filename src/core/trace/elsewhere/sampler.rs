//! Time can be sampled only on Linux, on x86-64 and Arm64.

use super::Error;

pub enum Sampler {}

impl Sampler {
    pub fn new() -> Result<Sampler, Error> {
        Err(Error::Unsupported)
    }

    pub fn sample(&mut self, _work: impl FnOnce()) -> Vec<u64> {
        match *self {}
    }
}
