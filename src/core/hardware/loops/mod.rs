//! Loops whose instructions are known exactly, because no compiler chose them.
//!
//! Each runs `iterations` times round. The chains have [`CHAIN`] dependent links an iteration,
//! between registers: newer Intel cores fold additions of constants away. A change to `reference`
//! must raise [`super::clock::REFERENCE_VERSION`].

use std::num::NonZeroU64;

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[allow(unsafe_code)]
mod isa;

pub const CHAIN: u64 = 100;

/// A chain's instructions in each iteration: its links, a decrement and a branch.
pub const CHAIN_INSTRUCTIONS: u64 = CHAIN + 2;

/// The instructions in each iteration of `no_ops`, its decrement and branch among them.
pub const NO_OPS: u64 = 120;

pub type Loop = fn(iterations: NonZeroU64);

pub struct Loops {
    /// Additions: one cycle a link on every core.
    pub add_chain: Loop,
    /// 32-bit multiplications, whose latency is in the profile.
    pub multiply_chain: Loop,
    /// Rotations: one cycle a link, to check the estimate where multiplications can't.
    pub rotate_chain: Loop,
    /// No-ops, which run as fast as the core can take instructions in.
    pub no_ops: Loop,
    /// Independent sums of 64x64-bit products, with the loads, carries and stores of a field
    /// multiplication, so that what slows the subjects slows it alike.
    pub reference: Loop,
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub const LOOPS: Option<Loops> = Some(Loops {
    add_chain: isa::add_chain,
    multiply_chain: isa::multiply_chain,
    rotate_chain: isa::rotate_chain,
    no_ops: isa::no_ops,
    reference: isa::reference,
});

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub const LOOPS: Option<Loops> = None;
