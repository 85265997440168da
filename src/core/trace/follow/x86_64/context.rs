//! A followed call's x86-64 registers, and the switch to its code and back.

use std::arch::naked_asm;
use std::arch::x86_64::{__cpuid_count, _xgetbv, _xsave64};
use std::mem::offset_of;

use iced_x86::Register;

use crate::trace::Error;

/// XSAVE's numbers for the parts of the vector registers.
const XMM: usize = 1;
const YMM_UPPER: usize = 2;
const ZMM_UPPER: usize = 6;
const ZMM_16_TO_31: usize = 7;

/// Those, the x87's state and the masks.
const SAVED_PARTS: u64 = 0b1110_0111;

/// Where XSAVE's area has the XMM registers, and the bits of the parts that are not all zero.
const XMM_OFFSET: usize = 160;
const IN_USE_OFFSET: usize = 512;

#[repr(C, align(64))]
pub struct Context {
    /// In their order of encoding. They come first, so that short offsets reach them.
    registers: [u64; 16],
    /// XSAVE's area.
    vectors: [u8; 4096],
    flags: u64,
    /// Those of [`SAVED_PARTS`] that this CPU has.
    parts: u64,
    /// The place of each part in `vectors`.
    offsets: [usize; 8],
    followers_stack: u64,
    /// The value of a register that a copy has borrowed.
    borrowed: u64,
    leave: unsafe extern "C" fn(),
}

impl Context {
    pub fn new() -> Result<Box<Context>, Error> {
        if !is_x86_feature_detected!("xsave") {
            return Err(Error::Unsupported);
        }
        let mut offsets = std::array::from_fn(|part| __cpuid_count(0xd, part as u32).ebx as usize);
        offsets[XMM] = XMM_OFFSET;
        Ok(Box::new(Context {
            registers: [0; 16],
            vectors: [0; 4096],
            flags: 0,
            // SAFETY: the CPU has XSAVE.
            parts: unsafe { _xgetbv(0) } & SAVED_PARTS,
            offsets,
            followers_stack: 0,
            borrowed: 0,
            leave,
        }))
    }

    /// Sets up the registers as a function finds them.
    ///
    /// # Safety
    /// `stack` is the aligned top of a free stack.
    pub unsafe fn begin_call(&mut self, argument: u64, stack: u64, return_to: u64) {
        (self.registers, self.flags) = ([0; 16], 0);
        *self.full(Register::RDI) = argument;
        *self.full(Register::RSP) = stack;
        // SAFETY: the area is aligned and large enough, and the stack has room. Saving gives the
        // call this thread's floating-point modes.
        unsafe {
            _xsave64(self.vectors.as_mut_ptr(), self.parts);
            self.push(return_to);
        }
    }

    /// # Safety
    /// `copy` lies between this context's opening and closing, and is sound with these registers.
    pub unsafe fn run(&mut self, copy: u64) {
        // SAFETY: the caller vouches for it, and the closing comes back.
        unsafe { enter(self, copy) }
    }

    /// Of a general-purpose register, or of a low part of one. A segment's base is given as zero.
    pub fn value(&self, register: Register) -> u64 {
        match register.is_gpr() {
            true => {
                let bits = 8 * register.size();
                self.registers[register.full_register().number()] & (u64::MAX >> (64 - bits))
            }
            false => 0,
        }
    }

    pub fn full(&mut self, register: Register) -> &mut u64 {
        &mut self.registers[register.number()]
    }

    /// The first three, as a function begins.
    pub fn arguments(&self) -> [u64; 3] {
        [Register::RDI, Register::RSI, Register::RDX].map(|it| self.value(it))
    }

    pub fn set_result(&mut self, value: u64) {
        *self.full(Register::RAX) = value;
    }

    pub fn flags(&self) -> u64 {
        self.flags
    }

    /// One lane of a vector register, whose lanes are `bytes` wide.
    pub fn lane(&self, register: Register, lane: usize, bytes: usize) -> u64 {
        let (number, at) = (register.number(), lane * bytes);
        let (part, offset) = match (number, at) {
            (16.., _) => (ZMM_16_TO_31, 64 * (number - 16) + at),
            (_, ..16) => (XMM, 16 * number + at),
            (_, ..32) => (YMM_UPPER, 16 * number + at - 16),
            _ => (ZMM_UPPER, 32 * number + at - 32),
        };
        let mut value = [0; 8];
        if self.vectors[IN_USE_OFFSET] >> part & 1 == 1 {
            value[..bytes].copy_from_slice(&self.vectors[self.offsets[part] + offset..][..bytes]);
        }
        u64::from_le_bytes(value)
    }

    /// # Safety
    /// The call's stack has room.
    pub unsafe fn push(&mut self, value: u64) {
        let top = self.full(Register::RSP);
        *top -= 8;
        // SAFETY: the caller vouches for the stack.
        unsafe { (*top as *mut u64).write_unaligned(value) };
    }

    /// # Safety
    /// The call's stack is not empty.
    pub unsafe fn pop(&mut self) -> u64 {
        let top = self.full(Register::RSP);
        // SAFETY: the caller vouches for the stack.
        let value = unsafe { (*top as *const u64).read_unaligned() };
        *top += 8;
        value
    }

    /// What a copy starts with. [`enter`] has loaded all but the two registers that it needed.
    pub fn write_opening(&self, copy: &mut Vec<u8>) {
        copy.extend([0x48, 0x8b, 0x77, 6 * 8]); // mov rsi, [rdi + 6*8]
        copy.extend([0x48, 0x8b, 0x7f, 7 * 8]); // mov rdi, [rdi + 7*8]
    }

    /// What a copy ends with. It changes no flag, and leaves the stack's red zone alone.
    pub fn write_closing(&self, copy: &mut Vec<u8>) {
        write_rax(STORE, &raw const self.registers[0] as u64, copy);
        write_rax(SET, &raw const *self as u64, copy);
        copy.extend([0xff, 0xa0]); // jmp [rax + 32 bits]
        copy.extend((offset_of!(Context, leave) as u32).to_le_bytes());
    }

    /// Writes `instruction` so that it finds `value` in `register`, which is then put back.
    pub fn write_with_register(
        &self,
        register: Register,
        value: u64,
        instruction: &[u8],
        copy: &mut Vec<u8>,
    ) {
        let number = register.number() as u8;
        // Only rax can be moved to and from a 64-bit address.
        let swap_with_rax = [0x48 | number >> 3, 0x90 | number & 7];
        let aside = &raw const self.borrowed as u64;
        copy.extend(swap_with_rax);
        write_rax(STORE, aside, copy);
        write_rax(SET, value, copy);
        copy.extend(swap_with_rax);
        copy.extend(instruction);
        copy.extend(swap_with_rax);
        write_rax(LOAD, aside, copy);
        copy.extend(swap_with_rax);
    }
}

/// The opcodes of `mov rax, [address]`, `mov [address], rax` and `mov rax, value`.
const LOAD: u8 = 0xa1;
const STORE: u8 = 0xa3;
const SET: u8 = 0xb8;

fn write_rax(opcode: u8, operand: u64, copy: &mut Vec<u8>) {
    copy.extend([0x48, opcode]);
    copy.extend(operand.to_le_bytes());
}

/// Loads the call's registers, and jumps to `copy`. It returns by way of [`leave`].
#[unsafe(naked)]
unsafe extern "C" fn enter(context: *mut Context, copy: u64) {
    naked_asm!(
        r".irp saved, rbx, rbp, r12, r13, r14, r15
            push \saved
        .endr
        mov [rdi + {followers_stack}], rsp
        mov eax, [rdi + {parts}]
        xor edx, edx
        xrstor64 [rdi + {vectors}]
        push qword ptr [rdi + {flags}]
        popfq
        mov rax, [rdi]
        mov rcx, [rdi + 1*8]
        mov rdx, [rdi + 2*8]
        mov rbx, [rdi + 3*8]
        mov rsp, [rdi + 4*8]
        mov rbp, [rdi + 5*8]
        .irp n, 8, 9, 10, 11, 12, 13, 14, 15
            mov r\n, [rdi + \n*8]
        .endr
        jmp rsi",
        followers_stack = const offset_of!(Context, followers_stack),
        parts = const offset_of!(Context, parts),
        vectors = const offset_of!(Context, vectors),
        flags = const offset_of!(Context, flags),
    )
}

/// Saves the call's registers, and returns from [`enter`]. The closing has saved rax, and put the
/// context there.
#[unsafe(naked)]
unsafe extern "C" fn leave() {
    naked_asm!(
        r"mov [rax + 1*8], rcx
        mov [rax + 2*8], rdx
        mov [rax + 3*8], rbx
        mov [rax + 4*8], rsp
        mov [rax + 5*8], rbp
        mov [rax + 6*8], rsi
        mov [rax + 7*8], rdi
        .irp n, 8, 9, 10, 11, 12, 13, 14, 15
            mov [rax + \n*8], r\n
        .endr
        mov rdi, rax
        mov rsp, [rdi + {followers_stack}]
        pushfq
        pop qword ptr [rdi + {flags}]
        cld
        mov eax, [rdi + {parts}]
        xor edx, edx
        xsave64 [rdi + {vectors}]
        .irp saved, r15, r14, r13, r12, rbp, rbx
            pop \saved
        .endr
        ret",
        followers_stack = const offset_of!(Context, followers_stack),
        parts = const offset_of!(Context, parts),
        vectors = const offset_of!(Context, vectors),
        flags = const offset_of!(Context, flags),
    )
}
