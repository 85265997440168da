//! Chooses where each subject's calls are traced: on this CPU, or under QEMU.
//!
//! What matters is that the same code runs as would on the profile's CPU. QEMU can pose as that CPU,
//! but has no AVX-512. This CPU has what it has, and can't pose.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Error;
use super::guest::{Description, Runnable};
use super::host::{Host, check_binary};
use crate::hardware::{self, Arch};
use crate::machine::{self, ModelSettings, Profile};
use crate::ops::Op;
use crate::record::{Build, SubjectKind};
use crate::subjects::Spec;
use crate::trace;

/// A subject, and where it is traced.
#[derive(Clone)]
pub struct Route {
    pub runnable: Runnable,
    pub host: Arc<Host>,
    /// Why it may not take the code that the profile's CPU would.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    PickedHere,
    PickedWithoutAvx512,
}

pub struct Routes {
    pub build: Build,
    pub open: Vec<Route>,
    /// Why each of the other subjects can't be traced.
    pub closed: BTreeMap<String, String>,
}

impl Doubt {
    /// What follows the subjects' names in a warning.
    pub fn meaning(self) -> &'static str {
        match self {
            Doubt::PickedHere => {
                "dispatched as on the CPU that ran the model, which may not be as on the profile's"
            }
            Doubt::PickedWithoutAvx512 => {
                "dispatched under QEMU, which hides AVX-512; model on a CPU that has it"
            }
        }
    }
}

impl Routes {
    pub fn find(
        profile: &Profile,
        settings: &ModelSettings,
        binary: &Path,
        libraries: &[(String, Vec<PathBuf>)],
        ops: &[Op],
    ) -> Result<Routes, Error> {
        let binary = check_binary(binary, profile.arch)?;
        let here = Here::new(profile, settings, ops);
        let start = |host: Host, with_extensions| {
            Ok::<_, Error>((host.describe(libraries, with_extensions)?, Arc::new(host)))
        };
        // Extensions only decide whether a subject stays on this CPU.
        let pose = |host| start(host, false);
        let native = here
            .can_run
            .then(|| start(Host::native(&binary, settings)?, !here.is_the_profile))
            .transpose()?;
        let posed = match (here.is_the_profile, &native) {
            (true, Some(_)) => None,
            (_, Some(_)) => Host::qemu(&binary, profile.arch, settings)
                .ok()
                .map(pose)
                .transpose()?,
            (_, None) => Some(pose(Host::qemu(&binary, profile.arch, settings)?)?),
        };
        let (any, _): &(Description, _) = posed
            .as_ref()
            .or(native.as_ref())
            .expect("one of them was started");
        let mut routes = Routes {
            build: any.build.clone(),
            open: Vec::new(),
            closed: BTreeMap::new(),
        };
        for name in &any.names {
            let on = |host: &Option<(Description, Arc<Host>)>| {
                let (description, host) = host.as_ref()?;
                let runnable = description
                    .subjects
                    .iter()
                    .find(|it| it.spec.name() == name)?;
                Some(Route {
                    runnable: runnable.clone(),
                    host: Arc::clone(host),
                    doubt: None,
                })
            };
            match here.choose(on(&native), on(&posed)) {
                Ok(route) => routes.open.push(route),
                Err(lacking) => {
                    let why = any
                        .refusals
                        .get(name)
                        .cloned()
                        .unwrap_or_else(|| lacking_reason(name, &lacking));
                    routes.closed.insert(name.clone(), why);
                }
            }
        }
        Ok(routes)
    }
}

fn lacking_reason(name: &str, lacking: &[String]) -> String {
    format!(
        "{name} uses {} here, which that CPU lacks; qemu-user could pose as it",
        lacking.join(", ")
    )
}

/// This CPU, beside the profile's.
struct Here<'a> {
    settings: &'a ModelSettings,
    arch: Arch,
    /// It has the profile's ISA, and the profile says which code would be too new for it.
    can_run: bool,
    is_the_profile: bool,
    /// Under QEMU a subject may pass over AVX-512 code that it would run on the profile's CPU.
    misses_avx512: bool,
}

impl<'a> Here<'a> {
    fn new(profile: &Profile, settings: &'a ModelSettings, ops: &[Op]) -> Here<'a> {
        let own = machine::profile()
            .filter(|it| it.arch == profile.arch && hardware::emulator().is_none());
        let has = |name: &str| trace::host_extensions().contains(&name);
        let extensions = settings.extensions.as_ref();
        let has_all = extensions.is_some_and(|all| all.iter().all(|name| has(name)));
        Here {
            settings,
            arch: profile.arch,
            can_run: own.is_some() && extensions.is_some(),
            is_the_profile: has_all && own.is_some_and(|own| own.name == profile.name),
            // Single calls use AVX-512 only with IFMA, but batches use any.
            misses_avx512: (settings.has("avx512ifma") && !has("avx512ifma"))
                || (settings.has("avx512f") && ops.iter().any(|op| op.is_batch())),
        }
    }

    /// The error has the extensions that kept a subject off this CPU.
    fn choose(&self, native: Option<Route>, posed: Option<Route>) -> Result<Route, Vec<String>> {
        let used = native.iter().flat_map(|it| &it.runnable.extensions);
        let lacking: Vec<String> = used
            .filter(|name| !self.settings.has(name))
            .cloned()
            .collect();
        let doubting = |route: Route, doubt: Doubt, applies: bool| Route {
            doubt: (applies && self.dispatches(&route.runnable.spec)).then_some(doubt),
            ..route
        };
        match (
            native.filter(|_| lacking.is_empty() || self.is_the_profile),
            posed,
        ) {
            (Some(native), posed) if posed.is_none() || !self.needs_posing(&native.runnable) => {
                // `auto` picks IFMA wherever there is any.
                let is_certain = self.is_the_profile
                    || native
                        .runnable
                        .subject
                        .picks
                        .values()
                        .any(|it| it == "x64-ifma");
                Ok(doubting(native, Doubt::PickedHere, !is_certain))
            }
            (_, Some(posed)) => Ok(doubting(
                posed,
                Doubt::PickedWithoutAvx512,
                self.misses_avx512,
            )),
            (_, None) => Err(lacking),
        }
    }

    /// Whether its code depends on the CPU. Our Arm64 backends' hashing does.
    fn dispatches(&self, spec: &Spec) -> bool {
        spec.kind() != SubjectKind::Backend || self.arch == Arch::Aarch64
    }

    /// Posing gets the CPU's make right, unless it would hide what the subject's own code uses.
    fn needs_posing(&self, native: &Runnable) -> bool {
        self.dispatches(&native.spec)
            && !native.extensions.iter().any(|it| it.starts_with("avx512"))
    }
}
