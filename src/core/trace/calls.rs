//! Follows a subject's call for another crate. A closure written there would put its unoptimised
//! code in the path.

use std::ops::Range;

use speed25519_kernels::probe::Probe;

use super::{Error, Follower, Path};
use crate::ops::Output;
use crate::subjects::Call;

impl Follower {
    /// The path of `call` on that range of its inputs, and whether it accepted them all.
    pub fn follow_call(
        &mut self,
        call: &mut Call,
        range: Range<usize>,
        outputs: &mut [Output],
    ) -> Result<(Path, bool), Error> {
        let mut is_accepted = false;
        let path = self.follow(|| is_accepted = call(range.clone(), outputs))?;
        Ok((path.clone(), is_accepted))
    }

    /// The path of so many rounds of a backend's loop, and the calls in it.
    pub fn follow_rounds(&mut self, probe: &mut Probe, rounds: u64) -> Result<(Path, u64), Error> {
        let mut calls = 0;
        let path = self.follow(|| calls = probe.run(rounds))?;
        Ok((path.clone(), calls))
    }
}
