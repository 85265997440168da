//! Small libraries that the tests build.

use crate::common::{Sandbox, finish, fixture, kernels_library};

/// Compiles one of the fixtures, on top of our C library.
pub fn build(sandbox: &Sandbox, output: &str, source: &str, flags: &[&str]) {
    let kernels = kernels_library();
    std::fs::create_dir_all(sandbox.path(output).parent().unwrap()).unwrap();
    let mut cc = sandbox.program("cc", &format!("-shared -fPIC -pthread -o {output}"));
    cc.arg(concat!(
        "-I",
        env!("CARGO_MANIFEST_DIR"),
        "/kernels/include"
    ));
    cc.arg(fixture(&format!("libraries/{source}"))).args(flags);
    cc.arg("-L")
        .arg(kernels.parent().unwrap())
        .arg("-lspeed25519_kernels");
    finish(
        cc.args(["-Xlinker", "-rpath", "-Xlinker"])
            .arg(kernels.parent().unwrap()),
    )
    .exits(0);
}

/// `good.so`, and `bad.so` with this fault.
pub fn with_fault(fault: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    build(&sandbox, "good.so", "faulty.c", &["-DFAULT="]);
    build(
        &sandbox,
        "bad.so",
        "faulty.c",
        &[&format!("-DFAULT={fault}")],
    );
    sandbox
}

pub const BOTH: &str = "--lib good=good.so --lib bad=bad.so";
