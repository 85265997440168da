//! Calling the assembly. The contract of each routine stands above it in `asm/`.

#![allow(unsafe_code)]
#![cfg_attr(not(any(assembly = "x64", assembly = "arm")), allow(unused))]

use core::ops::{Deref, DerefMut};

use super::layout::{HASH_SLOTS, LANE_SLOTS, SCRATCH_SLOTS, VERIFY_SLOTS};
#[cfg(feature = "instruments")]
use crate::tally::Primitive;
use crate::tally::Tally;
use crate::words::Words;

/// The memory of a routine: its inputs, its outputs and its temporaries.
#[repr(C, align(64))]
pub struct Workspace<const SLOTS: usize>([Words; SLOTS]);

pub type Scratch = Workspace<SCRATCH_SLOTS>;
pub type VerifySpace = Workspace<VERIFY_SLOTS>;

impl<const SLOTS: usize> Workspace<SLOTS> {
    #[inline(always)]
    pub fn new() -> Self {
        // What the prover takes a number of slots in the manifest to mean.
        const { assert!(size_of::<Self>() >= 32 * SLOTS && align_of::<Self>() >= 32) };
        // As a constant it is zeroed in place. Otherwise some builds zero another array and copy
        // that, and so take more stack than is wiped.
        const { Self([[0; 4]; SLOTS]) }
    }
}

impl Workspace<LANE_SLOTS> {
    pub fn bytes(&mut self) -> &mut [u8; 32 * LANE_SLOTS] {
        // SAFETY: the words have that many bytes, and may hold any.
        unsafe { &mut *self.0.as_mut_ptr().cast() }
    }
}

impl Workspace<HASH_SLOTS> {
    /// SHA-512's state, in slots 0 and 1, and its block, in the next four.
    #[inline(always)]
    pub fn state_and_block(&mut self) -> (&mut [u64; 8], &mut [u8; 128]) {
        let (state, rest) = self.0.split_at_mut(2);
        let block = &mut rest[..4];
        // SAFETY: each part has the size of its new type, and may hold any bytes.
        unsafe {
            (
                &mut *state.as_mut_ptr().cast(),
                &mut *block.as_mut_ptr().cast(),
            )
        }
    }
}

impl<const SLOTS: usize> Deref for Workspace<SLOTS> {
    type Target = [Words; SLOTS];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const SLOTS: usize> DerefMut for Workspace<SLOTS> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// What the assembler counted in a routine: for each primitive, then for scalar and for vector
/// products, a fixed number and a number for each unit of `n`.
#[cfg(feature = "instruments")]
pub type RoutineTally = [[u32; 2]; Primitive::ALL.len() + 2];

/// A routine that needs a workspace of `SLOTS` slots.
#[derive(Clone, Copy)]
pub struct Routine<const SLOTS: usize = SCRATCH_SLOTS> {
    /// Without the prefix `speed25519_`.
    pub symbol: &'static str,
    pub code: unsafe extern "C" fn(workspace: *mut Words, n: u64),
    #[cfg(feature = "instruments")]
    pub tally: &'static RoutineTally,
}

impl<const SLOTS: usize> Routine<SLOTS> {
    #[inline(always)]
    pub fn call<T: Tally>(&self, workspace: &mut Workspace<SLOTS>, n: u64) {
        self.call_in::<T, SLOTS>(workspace, n);
    }

    /// Calls the routine in a workspace that may be larger than it needs.
    #[inline(always)]
    pub fn call_in<T: Tally, const AVAILABLE: usize>(
        &self,
        workspace: &mut Workspace<AVAILABLE>,
        n: u64,
    ) {
        const { assert!(AVAILABLE >= SLOTS) };
        #[cfg(feature = "instruments")]
        T::update(|counts| {
            let [primitives @ .., products, vector_products] = self
                .tally
                .map(|[fixed, each]| u64::from(fixed) + u64::from(each) * n);
            Primitive::ALL
                .into_iter()
                .zip(primitives)
                .for_each(|(primitive, times)| counts.add(primitive, times));
            counts.products += products;
            counts.vector_products += vector_products;
        });
        if let Some(substitute) = T::SUBSTITUTE {
            return substitute(self.symbol, &mut workspace.0, n);
        }
        // SAFETY: whatever the workspace and `n` hold, a routine keeps the C ABI and touches only
        // its `SLOTS` slots, its stack frame and constant tables. Routines are reached only through
        // `Kernels` and `HashSpace`, which make sure that the CPU has their instructions.
        unsafe { (self.code)(workspace.0.as_mut_ptr(), n) }
    }
}

/// Links the routine `speed25519_<backend>_<name>`.
macro_rules! routine {
    ($backend:literal, $name:ident) => {{
        unsafe extern "C" {
            #[cfg(feature = "instruments")]
            #[link_name = concat!("speed25519_tally_", $backend, "_", stringify!($name))]
            safe static TALLY: $crate::assembly::routines::RoutineTally;
        }
        routine!($backend, $name, &TALLY)
    }};
    ($backend:literal, $name:ident, $tally:expr) => {{
        unsafe extern "C" {
            #[link_name = concat!("speed25519_", $backend, "_", stringify!($name))]
            fn code(workspace: *mut $crate::words::Words, n: u64);
        }
        $crate::assembly::routines::Routine {
            symbol: concat!($backend, "_", stringify!($name)),
            code,
            #[cfg(feature = "instruments")]
            tally: $tally,
        }
    }};
}

#[allow(
    clippy::single_component_path_imports,
    reason = "it gives the macro a path"
)]
pub(super) use routine;
