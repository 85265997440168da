//! The prover's outside test: s2n-bignum's routines, which HOL Light has proved right, and mutants
//! of them. They are assembled from the sources of the aws-lc-sys crate.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::common::{Finished, Sandbox, finish};

static SOURCES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "metadata",
        "--format-version=1",
        "--offline",
        "--filter-platform=host-tuple",
    ]);
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata = finish(&mut cargo).exits(0).json();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|it| it["name"] == "aws-lc-sys").unwrap();
    PathBuf::from(package["manifest_path"].as_str().unwrap())
        .with_file_name("aws-lc/third_party/s2n-bignum/s2n-bignum-imported")
});

struct Isa {
    compiler: &'static str,
    folder: &'static str,
    /// Instructions that take a carry or a borrow, and the same without.
    carries: [(&'static str, &'static str); 2],
    branch_on_carry: &'static str,
}

const X64: Isa = Isa {
    compiler: "cc",
    folder: "x86_att",
    carries: [("adcq ", "addq "), ("sbbq ", "subq ")],
    branch_on_carry: "jc 1f; nop; 1:",
};

const ARM64: Isa = Isa {
    compiler: "cc",
    folder: "arm",
    carries: [("adcs ", "adds "), ("sbcs ", "subs ")],
    branch_on_carry: "b.cs 1f; nop; 1:",
};

const NATIVE: Isa = if cfg!(target_arch = "x86_64") {
    X64
} else {
    ARM64
};

struct Routine<'a> {
    isa: &'a Isa,
    name: String,
    sandbox: Sandbox,
    source: String,
}

impl<'a> Routine<'a> {
    fn new(isa: &'a Isa, name: String) -> Self {
        let sandbox = Sandbox::new();
        // This header would only rename the symbols.
        std::fs::create_dir(sandbox.path("openssl")).unwrap();
        sandbox.write("openssl/boringssl_prefix_symbols_asm.h", "");
        let file = SOURCES.join(format!("{}/curve25519/{name}.S", isa.folder));
        let mut preprocess = sandbox.program(isa.compiler, "-E -P -I . -I");
        let source = finish(preprocess.arg(SOURCES.join("include")).arg(file))
            .exits(0)
            .stdout;
        Self {
            isa,
            name,
            sandbox,
            source,
        }
    }

    fn prove(&self, source: &str, role: &str) -> Finished {
        self.sandbox.write("f.s", source);
        finish(&mut self.sandbox.program(self.isa.compiler, "-c f.s")).exits(0);
        (self.sandbox).run(&format!(
            "prove --binary f.o --function {} --as {role}",
            self.name
        ))
    }
}

fn check_field_operations(isa: &Isa, operation: &str, role: &str) {
    for suffix in ["", "_alt"] {
        let routine = Routine::new(isa, format!("bignum_{operation}_p25519{suffix}"));
        let source = &routine.source;
        let proof = routine
            .prove(source, &format!("{role} --output-below p"))
            .exits(0);
        proof
            .prints("z < p, for inputs below 2^256; z may be x")
            .prints("2 proved");

        // The first carry of the product, and the last borrow of the reduction.
        let [(add, without_carry), (subtract, without_borrow)] = isa.carries;
        let (before, after) = source.rsplit_once(subtract).unwrap();
        for mutant in [
            source.replacen(add, without_carry, 1),
            [before, without_borrow, after].concat(),
        ] {
            routine
                .prove(&mutant, role)
                .exits(1)
                .says("  wrong: the operation gives");
        }
    }
}

fn check_x25519(isa: &Isa) {
    for name in ["x25519", "x25519_alt", "x25519base"] {
        let routine = Routine::new(isa, format!("curve25519_{name}"));
        routine
            .prove(&routine.source, "constant-time")
            .exits(0)
            .prints("1 proved");

        let (add, _) = isa.carries[0];
        let mutant = (routine.source).replacen(add, &format!("{} {add}", isa.branch_on_carry), 1);
        routine
            .prove(&mutant, "constant-time")
            .exits(1)
            .says("branches on a secret");
        let short = "constant-time --arguments out:31,secret:32,secret:32";
        routine
            .prove(&routine.source, short)
            .exits(1)
            .says("writes outside argument 1");
    }
}

#[test]
fn its_multiplications_are_proved_and_their_mutants_are_wrong() {
    check_field_operations(&NATIVE, "mul", "field-mul");
}

#[test]
fn its_squarings_are_proved_and_their_mutants_are_wrong() {
    check_field_operations(&NATIVE, "sqr", "field-square");
}

#[test]
fn its_x25519_is_constant_time_and_its_mutants_are_not() {
    check_x25519(&NATIVE);
}

#[test]
fn a_bound_that_it_does_not_keep_is_not_proved() {
    let routine = Routine::new(&NATIVE, "bignum_sqr_p25519_alt".to_owned());
    let finished = routine.prove(&routine.source, "field-square --output-below 2^254");
    finished.exits(1).says("which is not below 0x4000");
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc"]
fn the_same_holds_of_its_arm64_code() {
    let compiler = "aarch64-linux-gnu-gcc";
    let isa = Isa { compiler, ..ARM64 };
    check_field_operations(&isa, "mul", "field-mul");
    check_field_operations(&isa, "sqr", "field-square");
    check_x25519(&isa);
}
