//! What surrounds the CPU: the cloud instance, the operating system, an emulator.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Cpu, CpuId, setting};

/// The EC2 instance type, from the firmware's tables in the folder `dmi`.
pub fn instance_type(dmi: &Path) -> Option<String> {
    let is_ec2 = setting(dmi.join("sys_vendor"))? == "Amazon EC2";
    setting(dmi.join("product_name")).filter(|_| is_ec2)
}

pub fn os() -> String {
    // The rest of a release string is free text, where people put host and user names.
    let release = setting("/proc/sys/kernel/osrelease").unwrap_or_default();
    let mut version = release.split(|c: char| !c.is_ascii_digit() && c != '.');
    let os = format!("{} {}", std::env::consts::OS, version.next().unwrap_or(""));
    os.trim().to_owned()
}

/// This program's file: on Linux the one that is running, even if a build has since replaced it.
pub fn executable() -> Option<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    link.exists()
        .then_some(link)
        .or(std::env::current_exe().ok())
}

/// The emulator that this runs under, where it gives itself away.
pub fn emulator() -> Option<String> {
    let cpu = Cpu::detect();
    let is_qemu = is_qemus_cpu(&cpu) || has_qemu_timer();
    let is_rosetta = cpu.brand.is_some_and(|it| it.starts_with("VirtualApple"));
    user_mode_emulator()
        .or(is_qemu.then(|| "qemu".to_owned()))
        .or(is_rosetta.then(|| "rosetta".to_owned()))
}

/// On Arm64, `-cpu max` names software as its implementer, and the letter Q as its part.
fn is_qemus_cpu(cpu: &Cpu) -> bool {
    let max = CpuId::Arm {
        implementer: 0,
        part: b'Q'.into(),
    };
    cpu.hypervisor.as_deref() == Some("TCGTCGTCGTCG") || cpu.id == Some(max)
}

/// User-mode emulators answer for `/proc/self/exe` themselves, and leave the same link under
/// `thread-self` to the kernel, which names the emulator.
fn user_mode_emulator() -> Option<String> {
    let claimed = fs::read_link("/proc/self/exe").ok()?;
    let real = fs::read_link("/proc/thread-self/exe").ok()?;
    let name = real.file_name()?;
    (claimed.file_name()? != name).then(|| name.to_string_lossy().into_owned())
}

/// QEMU's emulated Arm timer ticks at 62.5 MHz; under KVM a guest sees the hardware's rate. From
/// QEMU 9.1, that of `-cpu max` ticks at 1 GHz, as real ones do.
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
fn has_qemu_timer() -> bool {
    let hertz: u64;
    // SAFETY: every Arm64 operating system lets programs read the timer's frequency.
    unsafe { std::arch::asm!("mrs {}, CNTFRQ_EL0", out(reg) hertz, options(nomem, nostack)) };
    hertz == 62_500_000
}

#[cfg(not(target_arch = "aarch64"))]
fn has_qemu_timer() -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn qemus_own_arm_cpu_is_known_whatever_its_timer() {
        let arm = |implementer, part| Cpu {
            id: Some(CpuId::Arm { implementer, part }),
            ..Cpu::default()
        };
        assert!(is_qemus_cpu(&arm(0, 0x51)));
        assert!(!is_qemus_cpu(&arm(0x41, 0xd40)));
    }
}
