//! The machine as a record describes it, its CPU's profile, its libraries, and which CPUs to measure on.

pub mod libraries;
mod profile;
mod topology;

use std::collections::BTreeMap;
use std::path::Path;

use speed25519_core::{IS_OPTIMISED, digest};

use crate::hardware::probes::CoreFacts;
use crate::hardware::{Cpu, emulator, executable, host};
use crate::record;
pub use profile::{ModelSettings, Profile};
pub use topology::{Placer, Topology};

/// The embedded profile of the CPU that this runs on.
pub fn profile() -> Option<Profile> {
    let cpu = Cpu::detect();
    Profile::of(cpu.arch?, cpu.id.as_ref())
}

/// What the probes need to know of this CPU. `chosen` counts only where the CPU has no profile of
/// its own, since a wrong one would take every lap for crowded.
pub fn core_facts(chosen: Option<&Profile>) -> CoreFacts {
    let own = profile().filter(|own| !own.is_generic());
    let profile = own.as_ref().or(chosen);
    CoreFacts {
        lacks_smt: profile.is_some_and(|it| it.smt == Some(false)),
        no_ops_per_cycle: profile.and_then(|it| it.no_ops_per_cycle),
        multiply_latency: own.as_ref().and_then(|it| it.multiply_latency),
        is_emulated: emulator().is_some(),
    }
}

/// What a record says about this machine.
pub fn describe(profile: Option<&Profile>) -> record::Machine {
    let cpu = Cpu::detect();
    let topology = Topology::detect();
    let instance_type = host::instance_type(Path::new("/sys/class/dmi/id"));
    let known = profile.filter(|profile| !profile.is_generic());
    let microarchitecture = known
        .map(|profile| profile.name.clone())
        .or(cpu.brand.clone())
        .unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    record::Machine {
        name: name(instance_type.as_deref(), microarchitecture),
        arch: Some(std::env::consts::ARCH.to_owned()),
        cpu: cpu.brand,
        cpu_id: cpu.id.map(|id| id.to_string()),
        profile: profile.map(|profile| profile.name.clone()),
        cycles_per_product: profile.and_then(|profile| profile.cycles_per_product),
        instance_type,
        cpus: topology.cpus(),
        cores: topology.cores(),
        max_threads: Some(Topology::max_threads()),
        os: Some(host::os()),
        emulator: emulator(),
    }
}

/// What a record says about this program.
pub fn build() -> record::Build {
    record::Build {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        sha256: executable().and_then(|path| digest::sha256(&path).ok()),
        rustc: Some(env!("SPEED25519_RUSTC").to_owned()),
        optimised: IS_OPTIMISED,
    }
}

/// The variables that are set, of those that make a library run other code than this CPU's own.
pub fn dispatch_variables() -> BTreeMap<String, String> {
    let names = ["OPENSSL_armcap", "OPENSSL_ia32cap", "SPEED25519_BACKEND"];
    let set = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
    names.into_iter().filter_map(set).collect()
}

fn name(instance_type: Option<&str>, microarchitecture: String) -> String {
    match instance_type {
        Some(instance_type) => format!("{instance_type} ({microarchitecture})"),
        None => microarchitecture,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn an_ec2_machine_is_named_by_instance_type_and_microarchitecture() {
        let dmi = tempfile::tempdir().unwrap();
        let named = |vendor: &str| {
            fs::write(dmi.path().join("sys_vendor"), vendor).unwrap();
            fs::write(dmi.path().join("product_name"), "c7g.large\n").unwrap();
            let instance_type = host::instance_type(dmi.path());
            name(instance_type.as_deref(), "graviton3".to_owned())
        };
        assert_eq!(named("Amazon EC2\n"), "c7g.large (graviton3)");
        assert_eq!(named("LENOVO\n"), "graviton3");
    }
}
