//! Small programs with every kind of instruction that can't simply be copied.

use std::arch::naked_asm;

use super::Follower;
use crate::trace::{Error, Path};

type Program = unsafe extern "C" fn(*mut [u64; 16]);

/// The path and the memory that a program leaves, which must be what it leaves when run directly.
fn follow(program: Program, memory: [u64; 16]) -> (Path, u64) {
    let (mut direct, mut followed) = (memory, memory);
    let (address, argument) = (program as usize as u64, &raw mut followed as u64);
    // SAFETY: the programs here use only their argument's memory, and keep the C convention.
    unsafe {
        program(&mut direct);
        let steps = Follower::new()
            .unwrap()
            .call(address, argument)
            .unwrap()
            .steps
            .len();
        assert_eq!(std::mem::replace(&mut followed, memory), direct);
        let path = Follower::with_addresses()
            .unwrap()
            .call(address, argument)
            .unwrap()
            .clone();
        assert_eq!((path.steps.len(), followed), (steps, direct));
        (path, argument)
    }
}

/// The addresses that lie in the program's memory, as offsets there.
fn offsets((path, memory): &(Path, u64)) -> Vec<u64> {
    let addresses = path.iter().flat_map(|step| step.addresses);
    let offsets = addresses.map(|address| address.wrapping_sub(*memory));
    offsets.filter(|&offset| offset < 128).collect()
}

/// Pairs whose comparison sets the flags in every way that it can.
fn compared() -> impl Iterator<Item = [u64; 16]> {
    let edges = [0, 1, 3, i64::MAX as u64, i64::MIN as u64, 1 << 32, u64::MAX];
    edges
        .into_iter()
        .flat_map(move |a| edges.map(|b| [a, b, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]))
}

#[test]
fn every_condition_is_taken_as_the_cpu_takes_it() {
    #[unsafe(naked)]
    unsafe extern "C" fn program(_: *mut [u64; 16]) {
        #[cfg(target_arch = "x86_64")]
        naked_asm!(
            r"mov rcx, [rdi]
            xor eax, eax
            cmp rcx, [rdi + 8]
            .irp branch, jo, jno, jb, jae, je, jne, jbe, ja, js, jns, jp, jnp, jl, jge, jle, jg, jrcxz, jecxz, loop
                lea rax, [rax + rax]
                \branch 2f
                lea rax, [rax + 1]
            2:
            .endr
            mov [rdi + 16], rax
            mov [rdi + 24], rcx
            ret"
        );
        #[cfg(target_arch = "aarch64")]
        naked_asm!(
            r#"ldp x1, x2, [x0]
            mov x3, #0
            cmp x1, x2
            .irp branch, b.eq, b.ne, b.cs, b.cc, b.mi, b.pl, b.vs, b.vc, b.hi, b.ls, b.ge, b.lt, b.gt, b.le, b.al
                lsl x3, x3, #1
                \branch 2f
                add x3, x3, #1
            2:
            .endr
            .macro test_register branch:vararg
                lsl x3, x3, #1
                \branch, 2f
                add x3, x3, #1
            2:
            .endm
            test_register cbz w1
            test_register cbnz x1
            test_register tbz x1, #1
            test_register tbnz x1, #63
            .purgem test_register
            str x3, [x0, #16]
            ret"#
        );
    }
    for memory in compared() {
        follow(program, memory);
    }
}

#[test]
fn calls_constants_and_vector_registers_survive_the_stops() {
    #[unsafe(naked)]
    unsafe extern "C" fn program(_: *mut [u64; 16]) {
        #[cfg(target_arch = "x86_64")]
        naked_asm!(
            "mov qword ptr [rsp - 64], 5
            movups xmm3, [rip + 4f]
            mov eax, 7
            mul qword ptr [rip + 4f]
            cmp dword ptr [rip + 4f], 11
            lea rsi, [rip + 3f]
            mov ecx, 10
        2:  call rsi
            loop 2b
            adc rax, [rsp - 64]
            mov [rdi], rax
            movups [rdi + 16], xmm3
            ret
        3:  paddq xmm3, xmm3
            ret
        4:  .quad 10, 20"
        );
        #[cfg(target_arch = "aarch64")]
        naked_asm!(
            "mov x17, x30
            ldr q3, 4f
            ldr x16, 4f
            ldrsw x2, 4f
            adrp x4, 4f
            adr x5, 3f
            mov x1, #10
        2:  blr x5
            subs x1, x1, #1
            b.ne 2b
            stp x16, x2, [x0]
            str q3, [x0, #16]
            str x4, [x0, #32]
            ret x17
        3:  add v3.2d, v3.2d, v3.2d
            ret
        4:  .quad -10, 20"
        );
    }
    let expected = if cfg!(target_arch = "x86_64") {
        7 + 10 * 4 + 4
    } else {
        7 + 10 * 5 + 4
    };
    assert_eq!(follow(program, [0; 16]).0.steps.len(), expected);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn each_kind_of_access_gives_its_addresses() {
    #[unsafe(naked)]
    unsafe extern "C" fn program(_: *mut [u64; 16]) {
        naked_asm!(
            "mov rax, [rdi]
            add [rdi + 8*rax + 8], rax
            lea rsi, [rdi + 64]
            nop dword ptr [rdi]
            prefetcht0 [rsi + rax]
            mov ecx, 8
            repe cmpsb
            ret"
        )
    }
    let followed = follow(
        program,
        [3, 0, 0, 0, 0, 0, 0, 0, 0x0103, 0, 0, 0, 0, 0, 0, 0],
    );
    assert_eq!(offsets(&followed), [0, 32, 67, 64, 0]);
    // The comparison stopped at its second byte.
    assert_eq!(followed.0.iter().nth(6).unwrap().addresses[2..], [8, 6]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_gather_gives_the_address_of_each_lane() {
    #[unsafe(naked)]
    unsafe extern "C" fn program(_: *mut [u64; 16]) {
        naked_asm!(
            "vmovdqu ymm1, [rdi]
            vpcmpeqd ymm2, ymm2, ymm2
            vpgatherqq ymm0, [rdi + 8*ymm1], ymm2
            vmovdqu [rdi + 96], ymm0
            vzeroupper
            ret"
        )
    }
    assert!(
        is_x86_feature_detected!("avx2"),
        "this test needs a CPU with AVX2"
    );
    let followed = follow(program, [5, 1, 9, 2, 0, 55, 0, 0, 0, 99, 0, 0, 0, 0, 0, 0]);
    assert_eq!(offsets(&followed), [0, 40, 8, 72, 16, 96]);
}

#[cfg(target_arch = "aarch64")]
#[test]
fn each_kind_of_access_gives_its_addresses() {
    #[unsafe(naked)]
    unsafe extern "C" fn program(_: *mut [u64; 16]) {
        naked_asm!(
            "ldr x1, [x0], #16
            ldr x2, [x0, x1, lsl #3]
            neg w3, w1
            ldrb w2, [x0, w3, sxtw]
            ldur x2, [x0, #-7]
            ldr q0, [x0, #32]
            ldp w2, w3, [x0, #-8]!
            stp q0, q0, [x0, #64]
            ldp x2, x3, [x0], #8
            ld1 {{v0.4s}}, [x0]
            prfm pldl1keep, [x0, #24]
            ret"
        )
    }
    let followed = follow(program, [3, 0, 0, 0, 0, 0, 7, 8, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(offsets(&followed), [0, 40, 13, 9, 48, 8, 72, 8, 16, 40]);
}

#[cfg(target_arch = "aarch64")]
#[test]
fn an_exclusive_store_succeeds_at_once() {
    #[unsafe(naked)]
    unsafe extern "C" fn program(_: *mut [u64; 16]) {
        naked_asm!(
            "2: ldaxr w1, [x0]
            cbz w1, 2b
            add w1, w1, #1
            stlxr w2, w1, [x0]
            cbnz w2, 2b
            ret"
        )
    }
    assert_eq!(follow(program, [u64::MAX; 16]).0.steps.len(), 6);
}

#[test]
fn a_system_call_is_made_but_not_one_that_forks() {
    let mut follower = Follower::new().unwrap();
    let mut id = 0;
    follower.follow(|| id = std::process::id()).unwrap();
    assert_eq!(id, std::process::id());
    // SAFETY: the follower stops short of the call.
    let forking = follower
        .follow(|| unsafe { _ = libc::syscall(libc::SYS_clone, libc::SIGCHLD, 0, 0, 0, 0) });
    assert!(matches!(forking, Err(Error::StartsThread)));
}

#[test]
fn a_call_may_allocate_and_its_count_is_free_of_the_heaps_state() {
    #[repr(align(64))]
    struct Aligned(usize);
    let mut follower = Follower::with_addresses().unwrap();
    let mut follow = || {
        let mut total = 0;
        let path = follower.follow(|| {
            let mut boxes = Vec::new();
            for index in 0..200 {
                boxes.push((Box::new(Aligned(index)), vec![0u8; 8 * index]));
            }
            total = std::hint::black_box(boxes).iter().map(|it| it.0.0).sum();
        });
        (path.unwrap().steps.len(), total)
    };
    let first = follow();
    let _held = std::hint::black_box(vec![vec![1u8; 100]; 100]);
    assert_eq!([follow(), follow()], [(first.0, 199 * 100); 2]);
}
