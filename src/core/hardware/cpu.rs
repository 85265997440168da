//! The CPU's identity, asked of the CPU itself where that is possible: under an emulator, `/proc`
//! and `/sys` describe the host.

use std::fmt;

use serde::Deserialize;

/// An ISA, displayed as Rust and `uname` spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
pub enum Arch {
    #[serde(rename = "x86_64")]
    #[strum(serialize = "x86_64")]
    X86_64,
    #[serde(rename = "aarch64")]
    #[strum(serialize = "aarch64")]
    Aarch64,
}

/// What tells one microarchitecture from another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "each ISA makes only its own variant")]
pub enum CpuId {
    X86 {
        vendor: String,
        family: u32,
        model: u32,
    },
    Arm {
        implementer: u32,
        part: u32,
    },
}

impl fmt::Display for CpuId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            CpuId::X86 {
                vendor,
                family,
                model,
            } => {
                write!(f, "{vendor} family {family:#x} model {model:#x}")
            }
            CpuId::Arm { implementer, part } => {
                write!(f, "implementer {implementer:#x} part {part:#x}")
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cpu {
    /// `None` on an ISA without profiles.
    pub arch: Option<Arch>,
    pub id: Option<CpuId>,
    /// Its own name for itself.
    pub brand: Option<String>,
    /// The signature of the hypervisor or emulator that it runs under.
    pub hypervisor: Option<String>,
}

#[cfg(target_arch = "x86_64")]
impl Cpu {
    pub fn detect() -> Cpu {
        use std::arch::x86_64::__cpuid;

        fn text(words: impl IntoIterator<Item = u32>) -> String {
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            String::from_utf8_lossy(&bytes)
                .trim_matches(['\0', ' '])
                .to_owned()
        }

        let (vendor, features) = (__cpuid(0), __cpuid(1));
        let field = |shift: u32, bits: u32| (features.eax >> shift) & ((1 << bits) - 1);
        let id = CpuId::X86 {
            vendor: text([vendor.ebx, vendor.edx, vendor.ecx]),
            family: field(8, 4) + field(20, 8),
            model: field(16, 4) << 4 | field(4, 4),
        };
        let brand = (__cpuid(0x8000_0000).eax >= 0x8000_0004).then(|| {
            let leaves = (0x8000_0002..=0x8000_0004).map(__cpuid);
            text(leaves.flat_map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]))
        });
        let hypervisor = (features.ecx >> 31 == 1).then(|| {
            let leaf = __cpuid(0x4000_0000);
            text([leaf.ebx, leaf.ecx, leaf.edx])
        });
        Cpu {
            arch: Some(Arch::X86_64),
            id: Some(id),
            brand: brand.filter(|brand| !brand.is_empty()),
            hypervisor,
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl Cpu {
    pub fn detect() -> Cpu {
        let id = midr().map(|midr| CpuId::Arm {
            implementer: midr >> 24,
            part: (midr >> 4) & 0xfff,
        });
        // Arm cores carry no name of their own.
        let brand = match id {
            Some(CpuId::Arm {
                implementer: 0x41,
                part,
            }) => match part {
                0xd08 => Some("Cortex-A72"),
                0xd0c => Some("Neoverse N1"),
                0xd40 => Some("Neoverse V1"),
                0xd49 => Some("Neoverse N2"),
                0xd4f => Some("Neoverse V2"),
                0xd84 => Some("Neoverse V3"),
                _ => None,
            },
            _ => None,
        };
        Cpu {
            arch: Some(Arch::Aarch64),
            id,
            brand: brand.map(str::to_owned),
            hypervisor: None,
        }
    }
}

#[cfg(all(target_arch = "aarch64", target_os = "linux"))]
#[allow(unsafe_code)]
fn midr() -> Option<u32> {
    // SAFETY: getauxval has no preconditions.
    if unsafe { libc::getauxval(libc::AT_HWCAP) } & libc::HWCAP_CPUID == 0 {
        return None;
    }
    let midr: u64;
    // SAFETY: HWCAP_CPUID says that the kernel emulates this read.
    unsafe { std::arch::asm!("mrs {}, MIDR_EL1", out(reg) midr, options(nomem, nostack)) };
    Some(midr as u32)
}

#[cfg(all(target_arch = "aarch64", not(target_os = "linux")))]
fn midr() -> Option<u32> {
    None
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl Cpu {
    pub fn detect() -> Cpu {
        Cpu::default()
    }
}
