//! What the Rust in a binary assumes of its kernels. **Trusted.**
//!
//! The kernels' build script writes one table both as the Rust's dispatch and as this manifest. The
//! prover has no backends or sizes of its own: it proves the code against these.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::gather::gather;

/// That of the format and of the routines' contracts.
const VERSION: u32 = 2;

/// Contracts speak of the first eight slots, and the prover has a term for each word.
const WORKSPACE_SLOTS: RangeInclusive<usize> = 8..=4096;

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error(
        "its kernels are from before they had a manifest; use `prove` of that version of speed25519"
    )]
    Missing,
    #[error(
        "its manifest has version {0}, and this prover reads {VERSION}; use `prove` of its own version of speed25519"
    )]
    Version(u32),
    #[error("its manifest is damaged ({0}); build it again")]
    Damaged(#[from] serde_json::Error),
    #[error("its manifest is inconsistent: {0}; correct kernels/build/backends.rs")]
    Inconsistent(String),
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Manifest {
    pub sizes: Sizes,
    /// By routine, the 32-byte slots of the workspace that it is called with.
    pub slots: BTreeMap<String, usize>,
    /// By function, the routines that are called in turn on one workspace to compute it.
    pub sequences: BTreeMap<String, Vec<String>>,
    pub backends: Vec<Backend>,
}

/// How verification uses its routines.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Sizes {
    /// The slots before its two tables.
    pub scratch_slots: usize,
    /// The entries of each of those.
    pub point_multiples: usize,
    /// The stored odd multiples of B, and of `[2^base_split]B`.
    pub base_multiples: usize,
    pub base_split: usize,
    /// The largest `n` of `point_double`.
    pub most_doublings: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Backend {
    pub name: String,
    /// What the Rust makes sure that the CPU has before it runs this backend.
    pub features: BTreeSet<String>,
    pub state: State,
    /// By routine, the other backend whose code it runs.
    pub borrows: BTreeMap<String, String>,
    /// `None` unless it has the `lane_*` routines.
    pub lanes: Option<Lanes>,
    /// Whether it has `sha512_block`, which the Rust calls wherever the CPU has this one's features.
    #[serde(default)]
    pub hashes: bool,
}

/// How the `lane_*` routines keep one field element of each of several items.
#[derive(Clone, Debug, Deserialize)]
pub struct Lanes {
    /// The bytes from one such element to the next.
    pub stride: usize,
    pub groups: Vec<Group>,
}

/// Lanes whose limbs are interleaved: limb i of lane l is `cell` bytes at `offset + cell (i lanes + l)`.
#[derive(Clone, Debug, Deserialize)]
pub struct Group {
    pub offset: usize,
    pub lanes: usize,
    pub cell: usize,
    /// The most that each limb holds. Four are whole words. Five or ten share 255 bits evenly, their
    /// positions rounded up.
    pub max: Vec<u64>,
}

impl Lanes {
    pub const MOST: usize = 8;

    /// Whether the limbs lie apart within an element, and have room for any number below 2^255.
    fn is_sound(&self) -> bool {
        let mut end = 0;
        let is_sound = |group: &Group| {
            let limbs = group.max.len();
            let is_shaped = (group.is_saturated()
                || matches!((limbs, group.cell), (5, 8) | (10, 4 | 8)))
                && (1..=Self::MOST).contains(&group.lanes)
                && (end..self.stride).contains(&group.offset)
                && group.offset.is_multiple_of(group.cell);
            is_shaped && {
                end = group.offset + group.cell * group.lanes * limbs;
                let width = |i: usize| group.position(i + 1) - group.position(i);
                let fits = |(i, &max): (usize, &u64)| {
                    max >= (1 << width(i)) - 1 && max >> (8 * group.cell).min(62) == 0
                };
                group.is_saturated() || group.max.iter().enumerate().all(fits)
            }
        };
        self.stride <= 4096
            && self.stride.is_multiple_of(8)
            && self.groups.iter().all(is_sound)
            && end <= self.stride
            && (1..=Self::MOST).contains(&self.groups.iter().map(|it| it.lanes).sum())
    }
}

impl Group {
    /// Whether each lane is any 256-bit number, in four words.
    pub fn is_saturated(&self) -> bool {
        self.cell == 8 && self.max == [u64::MAX; 4]
    }

    pub fn position(&self, limb: usize) -> usize {
        (255 * limb).div_ceil(self.max.len())
    }
}

/// Which of the layouts in `layout.rs` a backend's own routines have.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Scalar,
    Avx2,
    Ifma,
    Neon,
    Woven,
}

impl Backend {
    /// The backend whose code this one runs for a routine.
    pub fn supplier(&self, routine: &str) -> &str {
        self.borrows.get(routine).unwrap_or(&self.name)
    }

    /// Whether the Rust may call a routine in this backend.
    pub fn runs(&self, routine: &str) -> bool {
        match routine {
            "sha512_block" => self.hashes,
            _ => self.lanes.is_some() || !routine.starts_with("lane_"),
        }
    }
}

impl Manifest {
    pub fn empty() -> &'static Self {
        static EMPTY: LazyLock<Manifest> = LazyLock::new(Manifest::default);
        &EMPTY
    }

    /// `json` is that of the symbol `speed25519_manifest`. A file without kernels gets an empty one.
    ///
    /// The few kilobytes are never freed, so that targets and rows can name what is in them.
    pub fn read(json: Option<&[u8]>, has_kernels: bool) -> Result<&'static Self, ManifestError> {
        let manifest = match json {
            Some(json) => Self::parse(json)?,
            None if has_kernels => return Err(ManifestError::Missing),
            None => return Ok(Self::empty()),
        };
        Ok(Box::leak(Box::new(manifest)))
    }

    fn parse(json: &[u8]) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let Head { version } = serde_json::from_slice(json)?;
        if version != VERSION {
            return Err(ManifestError::Version(version));
        }
        let manifest: Self = serde_json::from_slice(json)?;
        match manifest.inconsistency() {
            Some(what) => Err(ManifestError::Inconsistent(what)),
            None => Ok(manifest),
        }
    }

    pub fn backend(&self, name: &str) -> Option<&Backend> {
        self.backends.iter().find(|backend| backend.name == name)
    }

    fn inconsistency(&self) -> Option<String> {
        let Sizes {
            scratch_slots,
            point_multiples,
            base_multiples,
            base_split,
            most_doublings,
        } = self.sizes;
        let mut numbers = vec![
            ("scratch_slots", scratch_slots, WORKSPACE_SLOTS),
            ("point_multiples", point_multiples, 1..=256),
            ("base_multiples", base_multiples, 1..=4096),
            ("base_split", base_split, 1..=256),
            ("most_doublings", most_doublings, 1..=256),
        ];
        numbers.extend(
            self.slots
                .iter()
                .map(|(routine, &slots)| (&**routine, slots, WORKSPACE_SLOTS)),
        );
        if let Some((name, size, range)) = numbers
            .iter()
            .find(|(_, size, range)| !range.contains(size))
        {
            return Some(format!(
                "the size of {name} is {size}, and not in {range:?}"
            ));
        }
        let names: BTreeSet<_> = gather(self.backends.iter().map(|it| &it.name));
        if names.len() < self.backends.len() {
            return Some("two backends have one name".to_owned());
        }
        let has_bad_lanes = |it: &&Backend| {
            let borrows_any = it.borrows.keys().any(|it| it.starts_with("lane_"));
            borrows_any || it.lanes.as_ref().is_some_and(|lanes| !lanes.is_sound())
        };
        if let Some(Backend { name, .. }) = self.backends.iter().find(has_bad_lanes) {
            return Some(format!(
                "the lanes of {name} are borrowed, overlap or lack room"
            ));
        }
        self.backends.iter().find_map(|it| self.bad_borrowing(it))
    }

    /// A routine is proved once, under its supplier's features and layout. This is what makes that
    /// proof hold for a borrower too.
    fn bad_borrowing(&self, backend: &Backend) -> Option<String> {
        let name = &backend.name;
        for (routine, lender) in &backend.borrows {
            let owner = self
                .backend(lender)
                .filter(|it| !it.borrows.contains_key(routine));
            let Some(owner) = owner else {
                return Some(format!(
                    "{name} borrows {routine} from {lender}, which has none of its own"
                ));
            };
            if let Some(feature) = owner.features.difference(&backend.features).next() {
                return Some(format!(
                    "{name} borrows from {lender} without requiring {feature}"
                ));
            }
        }
        let on_points = self.slots.keys().filter(|it| it.starts_with("point_"));
        let suppliers: BTreeSet<_> = gather(on_points.map(|it| backend.supplier(it)));
        (suppliers.len() > 1).then(|| format!("the point routines of {name} come from several backends, whose points may differ in form"))
    }
}
