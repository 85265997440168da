//! What is known about each microarchitecture: one TOML file in `profiles/`, embedded at build time.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::hardware::{Arch, CpuId};

/// The text of every file in `profiles/`, listed by `build.rs`.
const EMBEDDED: &[&str] = &include!(concat!(env!("OUT_DIR"), "/profiles.rs"));

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub arch: Arch,
    /// The nominal clock, which turns modelled cycles into time. Measuring never uses it.
    pub ghz: Option<f64>,
    /// The cycles between 64x64 to 128-bit products, when the multiplier is saturated.
    pub cycles_per_product: Option<f64>,
    /// The latency of a 32-bit multiplication, which a chain of them turns into a clock.
    pub multiply_latency: Option<f64>,
    /// `false` for a core that has only one thread, and so is never crowded.
    pub smt: Option<bool>,
    /// The no-ops that a thread runs in a cycle when it has the core to itself. Without this, a
    /// run can only judge the core against the best that it saw.
    pub no_ops_per_cycle: Option<f64>,
    pub model: Option<ModelSettings>,
    /// The CPUs that it describes. An ISA's generic profile has none.
    #[serde(default)]
    matches: Vec<Match>,
}

/// What `model` needs to pose as the CPU.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// llvm-mca's `-mcpu`.
    pub llvm_cpu: String,
    /// The QEMU `-cpu` under which dispatch picks what it would on this CPU.
    pub qemu_cpu: String,
    /// The CPU's ISA extensions, of those that the tracer tells apart. Without them, calls are
    /// traced only under QEMU.
    pub extensions: Option<Vec<String>>,
    /// Replaces the dispatch width of llvm-mca's own model.
    pub dispatch_width: Option<u32>,
    /// What llvm-mca sees in place of each mnemonic whose cost it has wrong. `{}` is the operands.
    #[serde(default)]
    pub respell: BTreeMap<String, String>,
}

impl ModelSettings {
    pub fn has(&self, extension: &str) -> bool {
        self.extensions.iter().flatten().any(|it| it == extension)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(
    untagged,
    expecting = "expected either vendor, family and models, or implementer and part"
)]
enum Match {
    X86 {
        vendor: String,
        family: u32,
        /// Inclusive ranges.
        models: Vec<[u32; 2]>,
    },
    Arm {
        implementer: u32,
        part: u32,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("`{0}` must be a number above zero")]
    NotPositive(&'static str),
    #[error("`name` is empty")]
    Unnamed,
    #[error("a profile with a `[model]` table needs `ghz`")]
    NoClock,
}

impl Profile {
    /// The profiles that are built in, by name.
    pub fn embedded() -> Vec<Profile> {
        let parse = |text: &&str| Profile::parse(text).expect("a test reads every profile");
        EMBEDDED.iter().map(parse).collect()
    }

    pub fn parse(text: &str) -> Result<Profile, ProfileError> {
        let profile: Profile = toml::from_str(text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            ProfileError::Syntax {
                line: 1 + text.bytes().take(start).filter(|&b| b == b'\n').count(),
                message: error.message().to_owned(),
            }
        })?;
        if profile.name.trim().is_empty() {
            return Err(ProfileError::Unnamed);
        }
        if profile.model.is_some() && profile.ghz.is_none() {
            return Err(ProfileError::NoClock);
        }
        let figures = [
            ("ghz", profile.ghz),
            ("cycles_per_product", profile.cycles_per_product),
            ("multiply_latency", profile.multiply_latency),
            ("no_ops_per_cycle", profile.no_ops_per_cycle),
        ];
        for (name, value) in figures {
            if value.is_some_and(|value| !(value.is_finite() && value > 0.0)) {
                return Err(ProfileError::NotPositive(name));
            }
        }
        Ok(profile)
    }

    /// The embedded profile that describes a CPU, or else its ISA's generic one.
    pub fn of(arch: Arch, id: Option<&CpuId>) -> Option<Profile> {
        let describes = |profile: &Profile| id.is_some_and(|id| profile.describes(id));
        Profile::embedded()
            .into_iter()
            .filter(|profile| profile.arch == arch && (profile.is_generic() || describes(profile)))
            .min_by_key(Profile::is_generic)
    }

    pub fn is_generic(&self) -> bool {
        self.name.starts_with("generic-")
    }

    fn describes(&self, id: &CpuId) -> bool {
        self.matches.iter().any(|rule| match (rule, id) {
            (
                Match::X86 {
                    vendor,
                    family,
                    models,
                },
                CpuId::X86 {
                    vendor: its_vendor,
                    family: its_family,
                    model,
                },
            ) => {
                (vendor, family) == (its_vendor, its_family)
                    && models
                        .iter()
                        .any(|[low, high]| (low..=high).contains(&model))
            }
            (&Match::Arm { implementer, part }, _) => *id == CpuId::Arm { implementer, part },
            _ => false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn x86(vendor: &str, family: u32, model: u32) -> String {
        let vendor = vendor.to_owned();
        let id = CpuId::X86 {
            vendor,
            family,
            model,
        };
        Profile::of(Arch::X86_64, Some(&id)).unwrap().name
    }

    fn arm(part: u32) -> String {
        let id = CpuId::Arm {
            implementer: 0x41,
            part,
        };
        Profile::of(Arch::Aarch64, Some(&id)).unwrap().name
    }

    #[test]
    fn each_cpu_gets_its_profile() {
        assert_eq!(x86("GenuineIntel", 6, 0x55), "skylake");
        assert_eq!(x86("GenuineIntel", 6, 0x6a), "icelake");
        assert_eq!(x86("GenuineIntel", 6, 0x8f), "sapphire-rapids");
        assert_eq!(x86("AuthenticAMD", 0x19, 0x01), "zen3");
        assert_eq!(x86("AuthenticAMD", 0x19, 0x11), "zen4");
        assert_eq!(x86("AuthenticAMD", 0x19, 0x21), "zen3");
        assert_eq!(x86("AuthenticAMD", 0x1a, 0x02), "zen5");
        assert_eq!(x86("AuthenticAMD", 0x1a, 0x50), "generic-x86-64");
        assert_eq!(x86("GenuineIntel", 6, 0xad), "granite-rapids");
        assert_eq!(x86("AuthenticAMD", 6, 0x6a), "generic-x86-64");
        assert_eq!(arm(0xd0c), "graviton2");
        assert_eq!(arm(0xd40), "graviton3");
        assert_eq!(arm(0xd4f), "graviton4");
        assert_eq!(arm(0xd84), "graviton5");
        assert_eq!(arm(0xd49), "neoverse-n2");
        assert_eq!(arm(0xd08), "generic-arm64");
    }

    #[test]
    fn a_bad_profile_is_refused_with_the_place() {
        let error = |text| Profile::parse(text).unwrap_err().to_string();
        assert!(error("name = 'a'\narch = 'mips'").starts_with("line 2: unknown variant `mips`"));
        assert!(error("name = 'a'\narch = 'x86_64'\ngzh = 3").starts_with("line 3: unknown field"));
        assert!(error("name = 'a'\narch = 'x86_64'\nghz = nan").contains("`ghz` must be"));
        assert!(error("").contains("missing field `name`"));
    }
}
