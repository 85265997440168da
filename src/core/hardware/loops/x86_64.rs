use std::arch::asm;
use std::num::NonZeroU64;

macro_rules! chain {
    ($name:ident, $link:literal) => {
        pub fn $name(iterations: NonZeroU64) {
            // SAFETY: baseline instructions, on the declared registers alone.
            unsafe {
                asm!(
                    ".p2align 6",
                    "2:",
                    ".rept {links}",
                    $link,
                    ".endr",
                    "dec rdi",
                    "jnz 2b",
                    links = const super::CHAIN,
                    inout("rdi") iterations.get() => _,
                    inout("rax") 3u64 => _,
                    in("rcx") 5u64,
                    options(nomem, nostack),
                );
            }
        }
    };
}

chain!(add_chain, "add rax, rcx");
chain!(multiply_chain, "imul eax, ecx");
chain!(rotate_chain, "rol rax, 7");

pub fn no_ops(iterations: NonZeroU64) {
    // SAFETY: baseline instructions, on the declared register alone.
    unsafe {
        asm!(
            ".p2align 6",
            "2:",
            ".rept {count}",
            // Three bytes each: one-byte no-ops are too dense for the cache of decoded instructions.
            "nop dword ptr [rax]",
            ".endr",
            "dec rdi",
            "jnz 2b",
            count = const super::NO_OPS - 2,
            inout("rdi") iterations.get() => _,
            options(nomem, nostack),
        );
    }
}

pub fn reference(iterations: NonZeroU64) {
    #[repr(align(64))]
    struct Words([u64; 16]);
    let mut words = Words([0x9e37_79b9_7f4a_7c15; 16]);
    // SAFETY: baseline instructions, which read words 0 to 7 and write words 8 to 15.
    unsafe {
        asm!(
            ".p2align 6",
            "2:",
            ".irp row, 0, 8, 16, 24",
            "mov rcx, [rsi + \\row]",
            "xor r8d, r8d",
            "xor r9d, r9d",
            "xor r10d, r10d",
            ".irp column, 32, 40, 48, 56",
            "mov rax, [rsi + \\column]",
            "mul rcx",
            "add r8, rax",
            "adc r9, rdx",
            "adc r10, 0",
            ".endr",
            "add r8, r10",
            "mov [rsi + 64 + \\row], r8",
            "mov [rsi + 96 + \\row], r9",
            ".endr",
            "dec rdi",
            "jnz 2b",
            inout("rdi") iterations.get() => _,
            in("rsi") words.0.as_mut_ptr(),
            out("rax") _, out("rcx") _, out("rdx") _, out("r8") _, out("r9") _, out("r10") _,
            options(nostack),
        );
    }
}
