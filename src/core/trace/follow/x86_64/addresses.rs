//! The values that decide which memory an x86-64 instruction touches.

use iced_x86::{
    CodeSize, Instruction, InstructionInfoFactory, MemorySize, Mnemonic, OpAccess, OpKind,
    Register, UsedMemory,
};

use super::Context;

pub enum Address {
    /// An operand, and for a gather or a scatter one of its lanes.
    Memory(UsedMemory, usize),
    /// The bit number of a bit test, which reaches beyond its operand.
    Bit(Register),
}

/// Without those that are fixed in the code.
pub fn of(instruction: &Instruction) -> Vec<Address> {
    let mut factory = InstructionInfoFactory::new();
    let mut operands = factory.info(instruction).used_memory().to_vec();
    let has_operand = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    // A prefetch reads nothing, but the cache shows where it was aimed.
    if operands.is_empty()
        && has_operand
        && !matches!(instruction.mnemonic(), Mnemonic::Lea | Mnemonic::Nop)
    {
        operands.push(hinted(instruction));
    }
    let is_variable = |it: &UsedMemory| it.base().is_gpr() || it.index() != Register::None;
    let mut addresses = Vec::new();
    for operand in operands.into_iter().filter(is_variable) {
        let lanes = match operand.vsib_size() {
            0 => 1,
            bytes => operand.index().size() / bytes as usize,
        };
        addresses.extend((0..lanes).map(|lane| Address::Memory(operand, lane)));
    }
    let tests = [Mnemonic::Bt, Mnemonic::Btc, Mnemonic::Btr, Mnemonic::Bts];
    if has_operand
        && tests.contains(&instruction.mnemonic())
        && instruction.op1_kind() == OpKind::Register
    {
        addresses.push(Address::Bit(instruction.op1_register()));
    }
    addresses
}

fn hinted(instruction: &Instruction) -> UsedMemory {
    UsedMemory::new2(
        instruction.memory_segment(),
        instruction.memory_base(),
        instruction.memory_index(),
        instruction.memory_index_scale(),
        instruction.memory_displacement64(),
        MemorySize::Unknown,
        OpAccess::NoMemAccess,
        CodeSize::Code64,
        instruction
            .vsib()
            .map_or(0, |is_wide| if is_wide { 8 } else { 4 }),
    )
}

impl Address {
    /// One in thread-local storage is given as its offset there.
    pub fn value(&self, context: &Context) -> u64 {
        match *self {
            Address::Memory(operand, lane) => {
                let read = |register: Register, lane, bytes| match register.is_vector_register() {
                    true => Some(context.lane(register, lane, bytes)),
                    false => Some(context.value(register)),
                };
                (operand.virtual_address(lane, read)).expect("every register has a value")
            }
            Address::Bit(register) => context.value(register) / (8 * register.size() as u64),
        }
    }
}
