//! Follows a call on this CPU, and notes every instruction that it executes.
//!
//! The code is cut into *blocks* that end at a branch. Each is copied, and the copy runs with the
//! call's own registers and then comes back here. The branch itself is worked out in software, which
//! gives the next block. So all but the branches really execute, with whatever extensions the CPU
//! has, and the original code is never changed. A stop costs a fraction of a microsecond, where one
//! under a debugger costs ten, and it needs nothing of the kernel but executable memory.
//! Only this program's own `malloc` is not followed (`heap`).
#![allow(unsafe_code)]

mod heap;
#[cfg_attr(target_arch = "x86_64", path = "x86_64/mod.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
mod isa;
mod memory;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Error;
use super::path::{Instruction, Path};
use isa::{Context, Decoded};
pub use isa::{extensions_of, host_extensions};
use memory::{Copies, Stack};

/// Where the followed call returns to. No code can be there.
const END: u64 = 0;

/// Forty times the longest call of a usual library. It bounds the memory that a path takes.
const MOST_STEPS: usize = 60_000_000;

/// How an instruction is carried out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handling {
    /// By its copy.
    Copied,
    /// By its copy, in a block of its own, so that the registers are seen on both sides of it.
    Alone,
    /// In software, at the end of a block.
    Emulated,
}

struct Block {
    /// Its instructions, as places in the path's code.
    code: Range<u32>,
    /// The first of the copied ones, and where their copy is.
    copied: Option<(Decoded, u64)>,
    emulated: Option<Decoded>,
    end: u64,
}

pub struct Follower {
    /// Boxed, since the copies have its address in them.
    context: Box<Context>,
    stack: Stack,
    copies: Copies,
    blocks: FxHashMap<u64, Block>,
    /// Every instruction that uses memory then starts a block, where the registers can be seen.
    notes_addresses: bool,
    path: Path,
}

impl Follower {
    /// One that notes only the instructions.
    pub fn new() -> Result<Follower, Error> {
        Ok(Follower {
            context: Context::new()?,
            stack: Stack::new()?,
            copies: Copies::new()?,
            blocks: FxHashMap::default(),
            notes_addresses: false,
            path: Path::default(),
        })
    }

    /// One that notes their addresses too, at several times the cost.
    pub fn with_addresses() -> Result<Follower, Error> {
        Ok(Follower {
            notes_addresses: true,
            ..Follower::new()?
        })
    }

    /// Runs `work`. After an error it is left half done, perhaps holding locks, so whatever it
    /// called must not be called again.
    pub fn follow(&mut self, mut work: impl FnMut()) -> Result<&Path, Error> {
        extern "C" fn start(work: &mut &mut dyn FnMut()) {
            work();
        }
        let mut work: &mut dyn FnMut() = &mut work;
        // SAFETY: that is a function, with an argument that outlives the call.
        unsafe { self.call(start as *const () as u64, &raw mut work as u64) }
    }

    /// # Safety
    /// It must be sound to call `function` with that one argument, by the C convention.
    unsafe fn call(&mut self, function: u64, argument: u64) -> Result<&Path, Error> {
        self.path.steps.clear();
        self.path.addresses.clear();
        // SAFETY: the stack is ours.
        unsafe { self.context.begin_call(argument, self.stack.top(), END) };
        let mut address = function;
        while address != END {
            // SAFETY: that is where the call goes next.
            address = unsafe { self.run_block(address) }?;
            if self.path.steps.len() > MOST_STEPS {
                return Err(Error::TooLong(MOST_STEPS));
            }
        }
        Ok(&self.path)
    }

    /// Gives the address of the next block.
    ///
    /// # Safety
    /// The call, with the context's registers, is about to execute `address`.
    unsafe fn run_block(&mut self, address: u64) -> Result<u64, Error> {
        let Some(block) = self.blocks.get(&address) else {
            // SAFETY: the caller's promise. Those functions never get a block.
            if let Some(next) = unsafe { heap::run(address, &mut self.context) } {
                return Ok(next);
            }
            // SAFETY: the call would fetch those instructions itself.
            let block = unsafe { self.prepare(address) }?;
            self.blocks.insert(address, block);
            return Ok(address);
        };
        let (context, addresses) = (&mut *self.context, &mut self.path.addresses);
        self.path.steps.extend(block.code.clone());
        if let Some((first, copy)) = &block.copied {
            if first.system_call(context).is_some_and(starts_a_thread) {
                return Err(Error::StartsThread);
            }
            if self.notes_addresses {
                first.addresses_before(context, addresses);
            }
            // SAFETY: the copy does what the original would.
            unsafe { context.run(*copy) };
            if self.notes_addresses {
                first.addresses_after(context, addresses);
            }
        }
        let Some(last) = &block.emulated else {
            return Ok(block.end);
        };
        if self.notes_addresses {
            last.addresses_before(context, addresses);
        }
        // SAFETY: it touches only the memory that the instruction would.
        Ok(unsafe { last.emulate(context) })
    }

    /// Decodes the block at `address`, and copies it.
    ///
    /// # Safety
    /// As for [`run_block`](Self::run_block).
    unsafe fn prepare(&mut self, mut address: u64) -> Result<Block, Error> {
        let start = self.path.code.len() as u32;
        let (mut first, mut emulated, mut copy) = (None, None, Vec::new());
        self.context.write_opening(&mut copy);
        loop {
            // SAFETY: nothing so far can have left the straight line, so this is code too.
            let decoded = unsafe { Decoded::at(address) }?;
            let handling = decoded.handling();
            let addresses = match self.notes_addresses {
                true => decoded.address_count()?,
                false => 0,
            };
            let must_be_first =
                handling == Handling::Alone || (handling == Handling::Copied && addresses > 0);
            if must_be_first && first.is_some() {
                break;
            }
            self.path.code.push(Instruction {
                address,
                bytes: decoded.bytes().to_vec(),
                flow: decoded.flow(),
                addresses,
            });
            address += decoded.bytes().len() as u64;
            if handling == Handling::Emulated {
                emulated = Some(decoded);
                break;
            }
            decoded.write_copy(&self.context, &mut copy)?;
            first.get_or_insert(decoded);
            if handling == Handling::Alone {
                break;
            }
        }
        self.context.write_closing(&mut copy);
        Ok(Block {
            code: start..self.path.code.len() as u32,
            copied: match first {
                Some(first) => Some((first, self.copies.add(&copy)?)),
                None => None,
            },
            emulated,
            end: address,
        })
    }
}

/// The new thread or process would go on in the copy, and come back to a follower that isn't its own.
fn starts_a_thread(system_call: u64) -> bool {
    isa::THREAD_STARTERS.contains(&(system_call as libc::c_long))
}
