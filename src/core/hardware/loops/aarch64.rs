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
                    "subs x0, x0, 1",
                    "b.ne 2b",
                    links = const super::CHAIN,
                    inout("x0") iterations.get() => _,
                    inout("x1") 3u64 => _,
                    in("x2") 5u64,
                    options(nomem, nostack),
                );
            }
        }
    };
}

chain!(add_chain, "add x1, x1, x2");
chain!(multiply_chain, "mul w1, w1, w2");
chain!(rotate_chain, "ror x1, x1, 7");

pub fn no_ops(iterations: NonZeroU64) {
    // SAFETY: baseline instructions, on the declared register alone.
    unsafe {
        asm!(
            ".p2align 6",
            "2:",
            ".rept {count}",
            "nop",
            ".endr",
            "subs x0, x0, 1",
            "b.ne 2b",
            count = const super::NO_OPS - 2,
            inout("x0") iterations.get() => _,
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
            "ldp x2, x3, [x1, 32]",
            "ldp x4, x5, [x1, 48]",
            ".irp row, 0, 8, 16, 24",
            "ldr x6, [x1, \\row]",
            "mov x7, 0",
            "mov x8, 0",
            "mov x9, 0",
            ".irp column, x2, x3, x4, x5",
            "mul x10, x6, \\column",
            "umulh x11, x6, \\column",
            "adds x7, x7, x10",
            "adcs x8, x8, x11",
            "adc x9, x9, xzr",
            ".endr",
            "add x7, x7, x9",
            "stp x7, x8, [x1, 64 + 2 * \\row]",
            ".endr",
            "subs x0, x0, 1",
            "b.ne 2b",
            inout("x0") iterations.get() => _,
            in("x1") words.0.as_mut_ptr(),
            out("x2") _, out("x3") _, out("x4") _, out("x5") _, out("x6") _,
            out("x7") _, out("x8") _, out("x9") _, out("x10") _, out("x11") _,
            options(nostack),
        );
    }
}
