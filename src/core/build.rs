//! Notes how far this crate is optimised, and builds AWS-LC as its makers release it.

use std::env;
use std::error::Error;
#[cfg(feature = "peers")]
use std::{fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let level = env::var("OPT_LEVEL")?;
    println!("cargo::rustc-env=SPEED25519_OPT_LEVEL={level}");
    #[cfg(feature = "peers")]
    build_aws_lc_without_assertions()?;
    Ok(())
}

/// aws-lc-sys compiles AWS-LC without `NDEBUG`, so its C checks the bounds of every field element,
/// which takes over half as long again. Only an environment variable changes that, and
/// `cargo install` can't set one. So what is measured is compiled again here, with the flags of
/// AWS-LC's release build: the curve and hash code of `bcm.c`, and `mem.c`, which wipes and
/// compares. They define the same symbols as the crate's own copies, so the linker either leaves
/// those in their archive or fails. Nothing measured runs the rest, which stays unoptimised.
#[cfg(feature = "peers")]
fn build_aws_lc_without_assertions() -> Result<(), Box<dyn Error>> {
    let bindings = env::var("DEP_AWS_LC_0_48_0_BINDINGS")?;
    let package = Path::new(&bindings).with_file_name("..");
    let module = package.join("aws-lc/crypto/fipsmodule");
    if !module.exists() {
        let remedy = "set AWS_LC_SYS_USE_SYSTEM=0, or build with --no-default-features";
        Err(format!(
            "aws-lc-sys did not use its own sources, which the peers need; {remedy}"
        ))?;
    }
    let source = Path::new(&env::var("OUT_DIR")?).join("bcm.c");
    let whole = fs::read_to_string(module.join("bcm.c"))?;
    fs::write(&source, measured_part(&whole))?;
    let includes = [
        "generated-include",
        "include",
        "aws-lc/include",
        "aws-lc/third_party/s2n-bignum/s2n-bignum-imported/include",
    ];
    cc::Build::new()
        .file(source)
        .file(package.join("aws-lc/crypto/mem.c"))
        .includes(includes.map(|folder| package.join(folder)))
        // GCC holds back its inlining in a unit as small as this, and not in the whole of `bcm.c`.
        .flag_if_supported("--param=large-unit-insns=1000000")
        .flag("-iquote")
        .flag(module)
        .define("NDEBUG", None)
        .define("BORINGSSL_RELEASE_BUILD", None)
        .define("BORINGSSL_IMPLEMENTATION", None)
        .define("BORINGSSL_PREFIX", "aws_lc_0_48_0")
        .define("_XOPEN_SOURCE", "700")
        .std("gnu11")
        .flag("-fvisibility=hidden")
        .flag(format!("-ffile-prefix-map={}=", package.display()))
        .opt_level(if env::var("OPT_LEVEL")? == "0" { 1 } else { 3 })
        .warnings(false)
        // `subjects/peers/aws_lc.rs` names the library, so that only the tool links it.
        .cargo_metadata(false)
        .try_compile("aws_lc_release")?;
    println!("cargo::rustc-link-search=native={}", env::var("OUT_DIR")?);
    // For the test that tells the two copies apart.
    let original = env::var("DEP_AWS_LC_0_48_0_LIBCRYPTO_PATH")?;
    println!("cargo::rustc-env=SPEED25519_AWS_LC_WITH_ASSERTIONS={original}");
    Ok(())
}

/// `bcm.c` includes a hundred C files, from AES to ML-DSA. This keeps those that we call.
#[cfg(feature = "peers")]
fn measured_part(bcm: &str) -> String {
    const KEPT: [&str; 3] = ["\"cpucap/", "\"curve25519/", "\"sha/sha512.c"];
    // Only making a random key calls it. Left undefined, it would bring in the crate's `bcm.c`.
    const NO_RANDOMNESS: &str = "int RAND_bytes(uint8_t *out, size_t length) { abort(); }\n";

    let is_c_file = |line: &str| line.starts_with("#include") && line.ends_with(".c\"");
    let is_wanted = |line: &&str| !is_c_file(line) || KEPT.iter().any(|it| line.contains(it));
    let kept = Vec::from_iter(bcm.lines().filter(is_wanted)).join("\n");
    // Arm64's `cpucap` relies on a header that one of the other files brought in.
    let first = "#include \"cpucap/internal.h\"";
    kept.replace(first, &format!("#include \"delocate.h\"\n{first}")) + "\n" + NO_RANDOMNESS
}
