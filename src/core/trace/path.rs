//! The path that one call took: every instruction that it executed, and the addresses of each.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// What `steps` refers to. It may hold more than this call executed.
    pub code: Vec<Instruction>,
    /// An index into `code` for each instruction that was executed.
    pub steps: Vec<u32>,
    /// The steps' addresses, end to end.
    pub addresses: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub address: u64,
    pub bytes: Vec<u8>,
    pub flow: Flow,
    /// How many of the path's addresses each execution has: none unless they were asked for, and
    /// none for one that is fixed in the code. A string instruction's length counts as one.
    pub addresses: u8,
}

/// What an instruction does to the call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flow {
    /// Nothing, though it may jump.
    Level,
    Call,
    Return,
}

/// One execution of an instruction.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The instruction's place in the path's code.
    pub index: usize,
    pub instruction: &'a Instruction,
    pub addresses: &'a [u64],
}

impl Path {
    pub fn iter(&self) -> impl Iterator<Item = Step<'_>> {
        let mut rest = &self.addresses[..];
        self.steps.iter().map(move |&index| {
            let instruction = &self.code[index as usize];
            let addresses;
            (addresses, rest) = rest.split_at(instruction.addresses.into());
            Step {
                index: index as usize,
                instruction,
                addresses,
            }
        })
    }
}

impl Instruction {
    /// The address of the one after it.
    pub fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
}
