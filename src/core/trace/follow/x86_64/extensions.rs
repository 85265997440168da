//! The x86-64 extensions that libraries choose their code by.

use iced_x86::CpuidFeature;

use crate::trace::path::Instruction;

/// Each with its name, and whether this CPU has it.
macro_rules! extensions {
    ($($feature:ident $name:tt),*) => {
        [$((CpuidFeature::$feature, $name, is_x86_feature_detected!($name))),*]
    };
}

fn all() -> impl Iterator<Item = (CpuidFeature, &'static str, bool)> {
    let all = extensions![
        SSSE3 "ssse3", SSE4_1 "sse4.1", AVX "avx", AVX2 "avx2", BMI1 "bmi1", BMI2 "bmi2", ADX "adx",
        SHA "sha", SHA512 "sha512", AVX_IFMA "avxifma", AVX512F "avx512f", AVX512VL "avx512vl",
        AVX512BW "avx512bw", AVX512DQ "avx512dq", AVX512_IFMA "avx512ifma", AVX512_VBMI "avx512vbmi",
        AVX512_VBMI2 "avx512vbmi2"
    ];
    all.into_iter()
}

pub fn host_extensions() -> Vec<&'static str> {
    all().filter(|it| it.2).map(|it| it.1).collect()
}

/// Those that an instruction needs.
pub fn extensions_of(instruction: &Instruction) -> Vec<&'static str> {
    let needed = super::decoder(&instruction.bytes, 0)
        .decode()
        .cpuid_features();
    let needed = all().filter(|it| needed.contains(&it.0));
    needed.map(|it| it.1).collect()
}
