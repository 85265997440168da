use std::collections::BTreeMap;
use std::process::Command;

use regex_lite::Regex;

use super::llvm::Llvm;
use super::predict::listing;
use crate::hardware::Arch;
use crate::machine::Profile;
use crate::trace::{Flow, Instruction, Path};

/// A path that runs each of `program`'s instructions once, with every register at 4096, and the
/// instructions' texts.
pub fn straight_line(program: &str, mut bytes: impl FnMut(&str) -> Vec<u8>) -> (Vec<String>, Path) {
    let operand = Regex::new(r"\[\w+(?:, #| )?([-+]? ?\d+)?\]").unwrap();
    let texts: Vec<_> = program.split_terminator("; ").map(str::to_owned).collect();
    let mut path = Path::default();
    for text in &texts {
        let offset = |found: regex_lite::Captures| {
            found
                .get(1)
                .map_or(0, |it| it.as_str().replace(' ', "").parse().unwrap())
        };
        let offset = operand
            .captures(text)
            .map(offset)
            .or(text.starts_with("push").then_some(-8));
        path.steps.push(path.code.len() as u32);
        path.addresses
            .extend(offset.map(|offset| 4096u64.wrapping_add_signed(offset)));
        path.code.push(Instruction {
            address: 0,
            bytes: bytes(text),
            flow: Flow::Level,
            addresses: offset.is_some().into(),
        });
    }
    (texts, path)
}

/// Only x86-64's bytes are looked at.
fn assemble(text: &str) -> Vec<u8> {
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, text).unwrap();
    let options = ["-triple=x86_64", "-x86-asm-syntax=intel", "-show-encoding"];
    let output = Command::new("llvm-mc-19")
        .args(options)
        .arg(source.path())
        .output();
    let output = String::from_utf8(output.unwrap().stdout).unwrap();
    let encoding = output.split_once("encoding: [").unwrap().1;
    hex::decode(encoding.replace("0x", "").replace([',', ']', '\n'], "")).unwrap()
}

/// The predicted cycles of one copy of `body`, among many.
fn cycles(profile: &Profile, body: &str) -> f64 {
    const COPIES: usize = 200;
    let settings = profile.model.as_ref().unwrap();
    let mut known = BTreeMap::new();
    let bytes = |text: &str| match profile.arch {
        Arch::X86_64 => known
            .entry(text.to_owned())
            .or_insert_with(|| assemble(text))
            .clone(),
        Arch::Aarch64 => Vec::new(),
    };
    let (texts, path) = straight_line(&format!("{body}; ").repeat(COPIES), bytes);
    let listing = listing(profile.arch, settings, &texts, &path);
    let total = Llvm::find(profile.arch)
        .unwrap()
        .simulate(settings, &listing);
    total.unwrap() as f64 / COPIES as f64
}

fn profiles(arch: Arch) -> impl Iterator<Item = Profile> {
    let all = Profile::embedded().into_iter();
    all.filter(move |profile| profile.arch == arch && profile.model.is_some())
}

/// Each chain is a link of a dependent chain, then ways of passing its result on through memory.
fn assert_spills_cost(arch: Arch, chains: &[(&str, &[&str])]) {
    for profile in profiles(arch) {
        for (link, spills) in chains {
            let unspilled = cycles(&profile, link);
            for spill in *spills {
                let spilled = cycles(&profile, &format!("{link}; {spill}"));
                let name = &profile.name;
                assert!(
                    spilled > unspilled,
                    "{name}: {spill}: {spilled} <= {unspilled}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs llvm-19; .ci/run runs it"]
fn spilling_an_arm_chain_never_lowers_the_prediction() {
    let crowd: String = (1..29).map(|n| format!("mov x{n}, #{n}; ")).collect();
    let crowded = format!("str x0, [sp]; mov x0, #0; {crowd}ldr x0, [sp]");
    let scalar = [
        "str x0, [sp, #8]; ldr x0, [sp, #8]",
        "stp x1, x0, [sp]; mov x0, #0; ldp x2, x0, [x5]",
        "str x0, [sp, #8]; ldr w0, [sp, #12]",
        "str x0, [sp]; ldr q0, [sp]; fmov x0, d0",
        &crowded,
    ];
    let vector = [
        "stur q0, [sp, #-8]; ldur q0, [sp, #-8]",
        "st1 { v0.4s, v1.4s }, [x1]; ldp q0, q1, [x2]",
    ];
    let chains: [(_, &[_]); 2] = [
        ("mul x0, x0, x0; mul x0, x0, x0; mul x0, x0, x0", &scalar),
        ("mul v0.4s, v0.4s, v0.4s; mul v0.4s, v0.4s, v0.4s", &vector),
    ];
    assert_spills_cost(Arch::Aarch64, &chains);
}

#[test]
#[ignore = "needs llvm-19; .ci/run runs it"]
fn spilling_an_x86_chain_never_lowers_the_prediction() {
    let scalar = [
        "mov qword ptr [rsp + 8], rax; mov rax, qword ptr [rdi + 8]",
        "push rax; xor eax, eax; add rax, qword ptr [rsp - 8]",
        "mov rbx, rax; xor eax, eax; mov qword ptr [rsp], rbx; mov rax, qword ptr [rsp]",
        "add qword ptr [rsp], rax; mov eax, dword ptr [rsp + 4]",
    ];
    let vector = ["vmovdqa ymmword ptr [rsp], ymm0; vmovdqa ymm0, ymmword ptr [rsp]"];
    let chains: [(_, &[_]); 2] = [
        ("imul rax, rax; imul rax, rax", &scalar),
        (
            "vpmuludq ymm0, ymm0, ymm0; vpmuludq ymm0, ymm0, ymm0",
            &vector,
        ),
    ];
    assert_spills_cost(Arch::X86_64, &chains);
}

#[test]
#[ignore = "needs llvm-19; .ci/run runs it"]
fn a_load_does_not_wait_for_a_store_to_another_place() {
    for profile in profiles(Arch::Aarch64) {
        let body = |offset| format!("ldr x0, [sp, #{offset}]; mul x0, x0, x0; str x0, [sp]");
        assert!(cycles(&profile, &body(8)) < 0.6 * cycles(&profile, &body(0)));
    }
}

#[test]
#[ignore = "needs llvm-19; .ci/run runs it"]
fn a_saturated_arm_multiplier_takes_the_cycles_that_the_profile_states() {
    let stating = |profile: Profile| Some((profile.cycles_per_product?, profile));
    let stated = Vec::from_iter(profiles(Arch::Aarch64).filter_map(stating));
    assert!(stated.len() >= 3);
    for (stated, profile) in stated {
        let predicted = cycles(&profile, "mul x0, x1, x2; umulh x3, x1, x2");
        assert!(
            (predicted - stated).abs() < 0.1,
            "{}: {predicted}",
            profile.name
        );
    }
}
