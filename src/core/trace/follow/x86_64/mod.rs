//! Following x86-64 code.

mod addresses;
mod branches;
mod context;
mod extensions;

use iced_x86::{
    Decoder, DecoderError, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory,
    Mnemonic, Register,
};

use super::Handling;
use crate::trace::Error;
use crate::trace::path::Flow;
use addresses::Address;
pub use context::Context;
pub use extensions::{extensions_of, host_extensions};

pub const THREAD_STARTERS: [libc::c_long; 4] = [
    libc::SYS_clone,
    libc::SYS_clone3,
    libc::SYS_fork,
    libc::SYS_vfork,
];

const LONGEST_INSTRUCTION: u64 = 15;
const PAGE: u64 = 4096;

pub struct Decoded {
    instruction: Instruction,
    bytes: Vec<u8>,
    addresses: Vec<Address>,
}

fn decoder(bytes: &[u8], address: u64) -> Decoder<'_> {
    Decoder::with_ip(64, bytes, address, DecoderOptions::NONE)
}

impl Decoded {
    /// # Safety
    /// There is an instruction at `address`.
    pub unsafe fn at(address: u64) -> Result<Decoded, Error> {
        let decode = |length: u64| {
            // SAFETY: the next page is read only if the instruction runs on into it.
            let bytes =
                unsafe { std::slice::from_raw_parts(address as *const u8, length as usize) };
            let mut decoder = decoder(bytes, address);
            (decoder.decode(), decoder.last_error(), bytes)
        };
        let (instruction, error, bytes) =
            match decode(LONGEST_INSTRUCTION.min(PAGE - address % PAGE)) {
                (_, DecoderError::NoMoreBytes, _) => decode(LONGEST_INSTRUCTION),
                whole => whole,
            };
        if error != DecoderError::None || !branches::can_follow(&instruction) {
            return Err(Error::Instruction(hex::encode(bytes)));
        }
        Ok(Decoded {
            bytes: bytes[..instruction.len()].to_vec(),
            addresses: addresses::of(&instruction),
            instruction,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn handling(&self) -> Handling {
        match self.instruction.flow_control() {
            _ if self.is_system_call() || self.is_repeated() => Handling::Alone,
            // What follows these need not be code.
            FlowControl::Interrupt | FlowControl::Exception => Handling::Alone,
            FlowControl::Next | FlowControl::XbeginXabortXend => Handling::Copied,
            _ => Handling::Emulated,
        }
    }

    pub fn flow(&self) -> Flow {
        match self.instruction.mnemonic() {
            Mnemonic::Call => Flow::Call,
            Mnemonic::Ret => Flow::Return,
            _ => Flow::Level,
        }
    }

    fn is_system_call(&self) -> bool {
        self.instruction.mnemonic() == Mnemonic::Syscall
    }

    fn is_repeated(&self) -> bool {
        let it = &self.instruction;
        it.is_string_instruction() && (it.has_rep_prefix() || it.has_repne_prefix())
    }

    /// The number of the system call that it is about to make, if any.
    pub fn system_call(&self, context: &Context) -> Option<u64> {
        self.is_system_call().then(|| context.value(Register::RAX))
    }

    /// A repeated instruction also has its count, before and after: a comparison can stop early.
    pub fn address_count(&self) -> Result<u8, Error> {
        Ok(self.addresses.len() as u8 + 2 * u8::from(self.is_repeated()))
    }

    pub fn addresses_before(&self, context: &Context, noted: &mut Vec<u64>) {
        noted.extend(self.addresses.iter().map(|it| it.value(context)));
        self.addresses_after(context, noted);
    }

    pub fn addresses_after(&self, context: &Context, noted: &mut Vec<u64>) {
        if self.is_repeated() {
            noted.push(context.value(Register::RCX));
        }
    }

    /// Gives the address of the next instruction.
    ///
    /// # Safety
    /// It is a branch that the call is about to execute.
    pub unsafe fn emulate(&self, context: &mut Context) -> u64 {
        // SAFETY: the caller vouches for that.
        unsafe { branches::take(&self.instruction, context) }
    }

    /// An operand that is relative to `rip` would move with the copy. So its address goes in a
    /// register that the instruction doesn't use, whose own value is put aside meanwhile.
    pub fn write_copy(&self, context: &Context, copy: &mut Vec<u8>) -> Result<(), Error> {
        if !self.instruction.is_ip_rel_memory_operand() {
            copy.extend(&self.bytes);
            return Ok(());
        }
        let mut factory = InstructionInfoFactory::new();
        let used = factory.info(&self.instruction).used_registers();
        let is_free = |register| {
            used.iter()
                .all(|it| it.register().full_register() != register)
        };
        // Register 4 in that field means that a SIB byte follows.
        let mut forms = [0, 1, 2, 3, 5, 6, 7].into_iter().map(|it| self.through(it));
        let (bytes, base) = forms
            .find(|&(_, base)| base.is_gpr64() && is_free(base))
            .ok_or_else(|| Error::Instruction(hex::encode(&self.bytes)))?;
        let address = self.instruction.ip_rel_memory_address();
        context.write_with_register(base, address, &bytes, copy);
        Ok(())
    }

    /// The instruction with `[register + 0]` for its operand, given that register's low three bits,
    /// and which register that is: a prefix may hold a fourth bit.
    fn through(&self, register: u8) -> (Vec<u8>, Register) {
        const REGISTER_PLUS_32_BITS: u8 = 0b1000_0000;
        const OTHER_OPERAND: u8 = 0b0011_1000;
        let mut original = decoder(&self.bytes, self.instruction.ip());
        let instruction = original.decode();
        let at = original
            .get_constant_offsets(&instruction)
            .displacement_offset();
        let mut bytes = self.bytes.clone();
        bytes[at - 1] = REGISTER_PLUS_32_BITS | bytes[at - 1] & OTHER_OPERAND | register;
        bytes[at..at + 4].fill(0);
        let base = decoder(&bytes, 0).decode().memory_base();
        (bytes, base)
    }
}

/// x86-64 fetches what was stored.
pub unsafe fn make_fetchable(_start: *mut u8, _length: usize) {}
