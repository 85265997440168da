//! Runs a whole function on plain numbers, in the least forgiving surroundings that the ABI allows.
//!
//! No proof rests on this. It finds counterexamples, and it is what the prover is fuzzed against.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::binary::Binary;
use crate::failure::{Failure, Result, ensure, fail};
use crate::gather::gather;
use crate::machine::{Domain, Flow, Machine, Program};
use crate::safety::{STEP_LIMIT, endless};
use crate::semantics::{Abi, Cell, Instruction, Op};
use crate::signature::{Argument, Signature};

/// The binary, the stack and each buffer lie near different multiples of this.
const AREA: u64 = 1 << 50;
const RETURN_ADDRESS: u64 = 15 * AREA;

/// Where things lie in one run.
#[derive(Clone, Copy)]
pub struct Placement {
    pub image: u64,
    /// The stack pointer before the call.
    pub stack: u64,
    buffers: u64,
}

impl Placement {
    /// The stack is 0 mod 32 for an even seed, and 16 for an odd one.
    pub fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut near = |area, alignment| area * AREA + rng.u64(..1 << 30) * alignment;
        Self {
            image: near(1, 4096),
            stack: near(2, 32) + seed % 2 * 16,
            buffers: near(3, 32),
        }
    }

    /// The address of the buffer that the argument at this position points to.
    pub fn buffer(&self, position: usize) -> u64 {
        self.buffers + position as u64 * AREA
    }
}

pub struct Memory<'a> {
    binary: &'a Binary,
    signature: &'a Signature,
    abi: Abi,
    placement: Placement,
    /// For each argument, the contents of its buffer or the 8 bytes of its value.
    pub arguments: Vec<Vec<u8>>,
    /// The bytes that have been written, and that no signal handler can have overwritten since.
    stack: BTreeMap<u64, u8>,
    stack_pointer: u64,
    /// The source of the caller's registers, and of every other byte of the stack.
    noise: Rng,
    /// The address of the instruction under way.
    instruction: u64,
    /// What timing can show: by instruction, each branch's way, each address and each mask.
    pub observed: Vec<(u64, u64)>,
    /// Whether the run stopped at an access just outside a buffer, or at a store to an input.
    pub has_strayed: bool,
}

impl Memory<'_> {
    fn observe(&mut self, value: u128) {
        self.observed.push((self.instruction, value as u64));
    }

    /// The bytes of a buffer at an address, or `None` if no buffer is anywhere near.
    fn in_buffer(&mut self, address: u64, bytes: u8, writes: bool) -> Result<Option<&mut [u8]>> {
        for (position, argument) in self.signature.arguments.iter().enumerate() {
            let offset = address.wrapping_sub(self.placement.buffer(position));
            if let Argument::Pointer(buffer) = argument
                && (offset as i64).unsigned_abs() < AREA / 4
            {
                let is_inside = offset.saturating_add(bytes.into()) <= buffer.bytes;
                self.has_strayed = !is_inside || (writes && !buffer.is_writable);
                let name = || self.signature.name(position);
                let verb = if writes { "writes" } else { "reads" };
                ensure!(
                    !self.has_strayed,
                    "it {verb} at offset {} of {}",
                    offset as i64,
                    name()
                );
                let rest = &mut self.arguments[position][offset as usize..];
                return Ok(Some(&mut rest[..bytes.into()]));
            }
        }
        Ok(None)
    }

    fn lowest_kept(&self) -> u64 {
        self.stack_pointer.wrapping_sub(self.abi.red_zone)
    }
}

fn from_bytes(bytes: &[u8]) -> u128 {
    (bytes.iter()).rfold(0, |value, &byte| value << 8 | u128::from(byte))
}

impl Domain for Memory<'_> {
    type Value = u128;

    fn constant(&mut self, value: u64) -> u128 {
        value.into()
    }

    fn address(&mut self, address: u64) -> u128 {
        self.placement.image.wrapping_add(address).into()
    }

    fn apply(&mut self, op: Op, arguments: [u128; 3]) -> u128 {
        op.evaluate(arguments)
    }

    fn check_aligned(&self, address: u128, bytes: u8) -> Result {
        ensure!(address.is_multiple_of(bytes.into()), "it is misaligned");
        Ok(())
    }

    fn load(&mut self, address: u128, bytes: u8) -> Result<u128> {
        self.observe(address);
        let address = address as u64;
        if let Some(found) = self.in_buffer(address, bytes, false)? {
            return Ok(from_bytes(found));
        }
        if address.abs_diff(self.placement.stack) < AREA / 4 {
            let byte = |at| self.stack.get(&at).copied().unwrap_or(self.noise.u8(..));
            let found = Vec::from_iter((address..).take(bytes.into()).map(byte));
            return Ok(from_bytes(&found));
        }
        let offset = address.wrapping_sub(self.placement.image);
        let found = (self.binary.tables.values()).find_map(|table| table.read(offset, bytes));
        let missing = || Failure::new("it reads outside the tables");
        found.map(u128::from).ok_or_else(missing)
    }

    fn store(&mut self, address: u128, bytes: u8, value: u128) -> Result {
        self.observe(address);
        let (address, value) = (address as u64, &value.to_le_bytes()[..bytes.into()]);
        let frame =
            self.lowest_kept()..=self.placement.stack - self.abi.pushed() - u64::from(bytes);
        if let Some(place) = self.in_buffer(address, bytes, true)? {
            place.copy_from_slice(value);
        } else if frame.contains(&address) {
            self.stack.extend((address..).zip(value.iter().copied()));
        } else {
            fail!("it writes outside its buffers and its stack frame");
        }
        Ok(())
    }

    fn reveal(&mut self, value: u128) -> Result {
        self.observe(value);
        Ok(())
    }

    fn notice(&mut self, cell: Cell, value: u128) -> Result {
        if cell == self.abi.stack_pointer {
            self.stack_pointer = value as u64;
            self.stack = self.stack.split_off(&self.lowest_kept());
        }
        Ok(())
    }
}

/// One call of a function.
pub struct Call<'a> {
    pub machine: Machine<Memory<'a>>,
}

impl<'a> Call<'a> {
    /// `noise` decides what the caller left in its registers and on the stack.
    pub fn new(
        binary: &'a Binary,
        signature: &'a Signature,
        arguments: Vec<Vec<u8>>,
        placement: Placement,
        noise: u64,
    ) -> Self {
        let abi = binary.isa.abi();
        let top = placement.stack - abi.pushed();
        let memory = Memory {
            binary,
            signature,
            placement,
            arguments,
            stack: gather((top..placement.stack).zip(RETURN_ADDRESS.to_le_bytes())),
            stack_pointer: top,
            noise: Rng::with_seed(noise),
            instruction: 0,
            observed: Vec::new(),
            has_strayed: false,
            abi,
        };
        let machine = Machine::new(memory, |memory, cell| {
            let position = memory.abi.arguments.iter().position(|&it| it == cell);
            match position.and_then(|it| Some((it, signature.arguments.get(it)?))) {
                Some((position, Argument::Pointer(_))) => placement.buffer(position).into(),
                Some((position, _)) => from_bytes(&memory.arguments[position]),
                None if cell == memory.abi.stack_pointer => top.into(),
                None if Some(cell) == memory.abi.link => RETURN_ADDRESS.into(),
                None => memory.noise.u64(..).into(),
            }
        });
        Self { machine }
    }

    /// Runs until the function returns, and shows `watch` the machine after each instruction.
    pub fn run(
        &mut self,
        program: &Program,
        mut watch: impl FnMut(&Instruction, &Machine<Memory<'a>>) -> Result,
    ) -> Result {
        let mut address = program.entry;
        for _ in 0..STEP_LIMIT {
            let instruction = program.fetch(address)?;
            self.machine.domain.instruction = address;
            let flow = self.machine.step(instruction)?;
            watch(instruction, &self.machine)?;
            address += u64::from(instruction.length);
            match flow {
                Flow::Next => {}
                Flow::Branch { condition, target } => {
                    self.machine.domain.observe(condition);
                    if condition == 1 {
                        address = target;
                    }
                }
                Flow::Return(target) if target == u128::from(RETURN_ADDRESS) => return Ok(()),
                Flow::Return(target) => {
                    address = (target as u64).wrapping_sub(self.machine.domain.placement.image);
                }
            }
        }
        Err(endless())
    }
}
