//! A followed call's Arm64 registers, and the switch to its code and back.
//!
//! No store can address memory without a register, so x16 and x17 cross over on the call's own
//! stack. Linux keeps nothing below the stack pointer on Arm64.

use std::arch::{is_aarch64_feature_detected, naked_asm};
use std::mem::offset_of;

use crate::trace::Error;

/// The register number that means the stack pointer in an address, and zero elsewhere.
const SP: u32 = 31;

/// The longest SVE vector that the architecture allows.
const VECTOR_BYTES: usize = 256;

#[repr(C, align(16))]
pub struct Context {
    registers: [u64; 32],
    flags: u64,
    has_sve: u64,
    followers_stack: u64,
    leave: unsafe extern "C" fn(),
    predicates: [u8; 16 * VECTOR_BYTES / 8],
    vectors: [u8; 32 * VECTOR_BYTES],
    /// The address and value of the last exclusive load.
    pub watched: Option<(u64, u64)>,
}

impl Context {
    pub fn new() -> Result<Box<Context>, Error> {
        Ok(Box::new(Context {
            registers: [0; 32],
            flags: 0,
            has_sve: is_aarch64_feature_detected!("sve").into(),
            followers_stack: 0,
            leave,
            predicates: [0; _],
            vectors: [0; _],
            watched: None,
        }))
    }

    /// Sets up the registers as a function finds them.
    ///
    /// # Safety
    /// `stack` is the aligned top of a free stack.
    pub unsafe fn begin_call(&mut self, argument: u64, stack: u64, return_to: u64) {
        self.registers = [0; 32];
        [self.registers[0], self.registers[30], self.registers[31]] = [argument, return_to, stack];
    }

    /// # Safety
    /// `copy` lies between this context's opening and closing, and is sound with these registers.
    pub unsafe fn run(&mut self, copy: u64) {
        // SAFETY: the caller vouches for it, and the closing comes back.
        unsafe { enter(self, copy) }
    }

    /// A register as an operand.
    pub fn value(&self, register: u32) -> u64 {
        if register == SP {
            0
        } else {
            self.base(register)
        }
    }

    /// A register as the base of an address.
    pub fn base(&self, register: u32) -> u64 {
        self.registers[register as usize]
    }

    pub fn set(&mut self, register: u32, value: u64) {
        if register != SP {
            self.registers[register as usize] = value;
        }
    }

    /// The first three, as a function begins.
    pub fn arguments(&self) -> [u64; 3] {
        [0, 1, 2].map(|it| self.value(it))
    }

    pub fn set_result(&mut self, value: u64) {
        self.set(0, value);
    }

    pub fn flags(&self) -> u64 {
        self.flags
    }

    /// What a copy starts with.
    pub fn write_opening(&self, copy: &mut Vec<u8>) {
        write(0xa8c1_47f0, copy); // ldp x16, x17, [sp], #16
    }

    /// What a copy ends with.
    pub fn write_closing(&self, copy: &mut Vec<u8>) {
        let leave = offset_of!(Context, leave) as u32 / 8;
        write(0xa9bf_47f0, copy); // stp x16, x17, [sp, #-16]!
        write_constant(17, &raw const *self as u64, copy);
        write(0xf940_0230 | leave << 10, copy); // ldr x16, [x17, #leave]
        write(0xd61f_0200, copy); // br x16
    }
}

fn write(instruction: u32, copy: &mut Vec<u8>) {
    copy.extend(instruction.to_le_bytes());
}

pub fn write_constant(register: u32, value: u64, copy: &mut Vec<u8>) {
    const MOVZ: u32 = 0xd280_0000;
    const MOVK: u32 = 0xf280_0000;
    for (quarter, opcode) in (0..).zip([MOVZ, MOVK, MOVK, MOVK]) {
        let bits = u32::from((value >> (16 * quarter)) as u16);
        write(opcode | quarter << 21 | bits << 5 | register, copy);
    }
}

/// Writes `instruction` so that it finds `value` in `register`, which is then put back.
pub fn write_with_register(register: u32, value: u64, instruction: u32, copy: &mut Vec<u8>) {
    write(0xf81f_0fe0 | register, copy); // str xN, [sp, #-16]!
    write_constant(register, value, copy);
    write(instruction, copy);
    write(0xf841_07e0 | register, copy); // ldr xN, [sp], #16
}

/// Loads or stores the vector registers of the context in x17, with x0 and x1 for scratch.
macro_rules! move_vectors {
    ($instruction:literal) => {
        concat!(
            r"add x0, x17, #{vectors}
            ldr x1, [x17, #{has_sve}]
            cbz x1, 2f
            add x1, x17, #{predicates}
            .arch_extension sve
            .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
            ", $instruction, r" p\n, [x1, #\n, mul vl]
            .endr
            .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
            ", $instruction, r" z\n, [x0, #\n, mul vl]
            .endr
            b 3f
        2:
            .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
            ", $instruction, r" q\n, [x0, #16*\n]
            .endr
        3:"
        )
    };
}

/// The same for the general-purpose registers but x16, x17 and the stack pointer.
macro_rules! move_registers {
    ($instruction:literal) => {
        concat!(
            r".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,18,19,20,21,22,23,24,25,26,27,28,29,30
            ",
            $instruction,
            r" x\n, [x17, #8*\n]
            .endr"
        )
    };
}

/// The same for the registers that a function must keep, in 160 bytes of the follower's stack.
macro_rules! move_followers {
    ($instruction:literal) => {
        concat!(
            r".irp n, 8,9,10,11,12,13,14,15
            ",
            $instruction,
            r" d\n, [sp, #8*(\n - 8)]
            .endr
            .irp n, 19,20,21,22,23,24,25,26,27,28,29,30
            ",
            $instruction,
            r" x\n, [sp, #8*(\n - 11)]
            .endr"
        )
    };
}

/// Loads the call's registers, and jumps to `copy`. It returns by way of [`leave`].
#[unsafe(naked)]
unsafe extern "C" fn enter(context: *mut Context, copy: u64) {
    naked_asm!(
        "sub sp, sp, #160",
        move_followers!("str"),
        "mov x17, x0
        mov x16, x1
        mov x0, sp
        str x0, [x17, #{followers_stack}]",
        move_vectors!("ldr"),
        "ldr x0, [x17, #{flags}]
        msr nzcv, x0
        ldr x0, [x17, #8*31]
        mov sp, x0
        ldp x0, x1, [x17, #8*16]
        stp x0, x1, [sp, #-16]!",
        move_registers!("ldr"),
        "br x16",
        followers_stack = const offset_of!(Context, followers_stack),
        flags = const offset_of!(Context, flags),
        has_sve = const offset_of!(Context, has_sve),
        predicates = const offset_of!(Context, predicates),
        vectors = const offset_of!(Context, vectors),
    )
}

/// Saves the call's registers, and returns from [`enter`]. The closing has put the context in x17.
#[unsafe(naked)]
unsafe extern "C" fn leave() {
    naked_asm!(
        "hint #34 // bti c",
        move_registers!("str"),
        "ldp x0, x1, [sp], #16
        stp x0, x1, [x17, #8*16]
        mov x0, sp
        str x0, [x17, #8*31]
        mrs x0, nzcv
        str x0, [x17, #{flags}]",
        move_vectors!("str"),
        "ldr x0, [x17, #{followers_stack}]
        mov sp, x0",
        move_followers!("ldr"),
        "add sp, sp, #160
        ret",
        followers_stack = const offset_of!(Context, followers_stack),
        flags = const offset_of!(Context, flags),
        has_sve = const offset_of!(Context, has_sve),
        predicates = const offset_of!(Context, predicates),
        vectors = const offset_of!(Context, vectors),
    )
}
