//! Proves routines, and says what came of it.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::binary::{Binary, Symbol, symbol_name};
use crate::contracts::{CONTRACTS, Contract, Routine};
use crate::failure::{Counterexample, Failure, ensure};
use crate::gather::gather;
use crate::layout::Layout;
use crate::machine::Program;
use crate::manifest::{Backend, Manifest};
use crate::operations::Proved;
use crate::signature::Signature;
use crate::{features, refute, safety, sequences};

const INVERSION: &str = "fe_invert";

/// The C library's entry points, which are Rust.
const C_FUNCTIONS: [&str; 14] = [
    "X25519",
    "X25519_public_from_private",
    "ED25519_keypair_from_seed",
    "ED25519_sign",
    "ED25519_verify",
    "X25519_batch",
    "X25519_public_from_private_batch",
    "ED25519_verify_batch",
    "verifier_new",
    "verifier_verify",
    "verifier_free",
    "signer_new",
    "signer_sign",
    "signer_free",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Property {
    /// Constant time, memory safety and the ABI.
    Safety,
    /// Each inlined field or scalar operation.
    Arithmetic,
    /// The inlined divsteps.
    Inversion,
    /// The routine's contract.
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Proved,
    Unproved,
    Failed,
}

/// What a failed proof says of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// There is a counterexample.
    #[strum(to_string = "wrong")]
    Wrong,
    /// None was found. The code may be right, or wrong for rare inputs.
    #[strum(to_string = "could not prove")]
    CouldNotProve,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub backend: String,
    pub routine: String,
    pub property: Property,
    pub verdict: Verdict,
    /// What was proved, or why not.
    pub detail: String,
    /// The instruction that a failure is about.
    pub instruction: Option<Location>,
    /// `None` unless the verdict is `Failed`.
    pub finding: Option<Finding>,
    pub counterexample: Option<Counterexample>,
}

impl Row {
    pub(crate) fn new(
        [backend, routine]: [&str; 2],
        property: Property,
        verdict: Verdict,
        detail: impl Into<String>,
    ) -> Self {
        Self {
            backend: backend.to_owned(),
            routine: routine.to_owned(),
            property,
            verdict,
            detail: detail.into(),
            instruction: None,
            finding: (verdict == Verdict::Failed).then_some(Finding::CouldNotProve),
            counterexample: None,
        }
    }

    pub(crate) fn failed(
        names: [&str; 2],
        property: Property,
        failure: Failure,
        instruction: Option<Location>,
    ) -> Self {
        let mut row = Self::new(names, property, Verdict::Failed, failure.reason);
        row.instruction = instruction;
        if let Some(counterexample) = failure.counterexample {
            (row.finding, row.counterexample) = (Some(Finding::Wrong), Some(*counterexample));
        }
        row
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub address: u64,
    /// From the start of the routine, or of the callee.
    pub offset: u64,
    /// The function that it lies in, if that is one which the routine calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
    pub text: String,
}

/// A routine and the backend whose code it is.
#[derive(Clone, Copy)]
pub struct Target {
    manifest: &'static Manifest,
    pub(crate) backend: &'static Backend,
    pub(crate) contract: &'static Contract,
}

impl Target {
    pub fn backend(self) -> &'static str {
        &self.backend.name
    }

    pub fn routine(self) -> &'static str {
        self.contract.name
    }

    /// The size of its workspace, or 0 if the manifest gives none.
    pub(crate) fn slots(self) -> usize {
        (self.manifest.slots.get(self.routine())).map_or(0, |&slots| slots)
    }

    pub(crate) fn layout(self) -> Layout {
        Layout::new(self.backend.state, self.manifest.sizes)
    }
}

/// The names of the backends that a binary's manifest lists.
pub fn backends(binary: &Binary) -> Vec<&'static str> {
    (binary.manifest.backends.iter().map(|it| &*it.name)).collect()
}

/// Every routine that these backends run, each once.
pub fn targets(binary: &Binary, names: &[&str]) -> Vec<Target> {
    let manifest = binary.manifest;
    let chosen: Vec<&Backend> = names
        .iter()
        .filter_map(|name| manifest.backend(name))
        .collect();
    let all = manifest.backends.iter().flat_map(|backend| {
        CONTRACTS.iter().map(move |contract| Target {
            manifest,
            backend,
            contract,
        })
    });
    all.filter(|target| target.backend.runs(target.routine()))
        .filter(|target| {
            chosen
                .iter()
                .any(|it| it.supplier(target.routine()) == target.backend())
        })
        .collect()
}

/// Runs `work` on threads whose stacks are deep enough for the longest chain of terms.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const MOST_THREADS: usize = 4; // each may hold a trace of a few hundred megabytes
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(256 << 20)
        .build();
    pool.expect("threads can be started").install(work)
}

/// Proves the targets, and tells `done` of each. A kernel symbol without a contract always fails.
pub fn prove(binary: &Binary, chosen: &[Target], done: impl Fn(&[Row]) + Sync) -> Vec<Row> {
    let proved = Proved::default();
    let each = |&target: &Target| {
        let rows = prove_routine(binary, target, &proved);
        done(&rows);
        rows
    };
    let mut rows = in_pool(|| {
        chosen
            .par_iter()
            .with_max_len(1)
            .map(each)
            .collect::<Vec<_>>()
            .concat()
    });
    rows.extend(sequences::rows(binary.manifest, &rows));
    let all = targets(binary, &backends(binary));
    let routines = all.iter().map(|it| symbol_name(it.backend(), it.routine()));
    let known: BTreeSet<String> = gather(routines.chain(C_FUNCTIONS.map(String::from)));
    rows.extend(
        binary
            .functions
            .keys()
            .filter(|&name| !known.contains(name))
            .map(|name| {
                let names = ["", &format!("speed25519_{name}")];
                let detail = "this symbol has no contract";
                Row::new(names, Property::Result, Verdict::Failed, detail)
            }),
    );
    if binary.manifest.backends.is_empty() {
        let (names, detail) = (
            ["", "speed25519_manifest"],
            "it is missing, or lists no backend",
        );
        rows.push(Row::new(names, Property::Result, Verdict::Failed, detail));
    }
    rows
}

struct Rows<'a> {
    binary: &'a Binary,
    target: Target,
    symbol: Option<&'a Symbol>,
    rows: Vec<Row>,
}

impl Rows<'_> {
    fn names(&self) -> [&'static str; 2] {
        [self.target.backend(), self.target.routine()]
    }

    fn add(&mut self, property: Property, verdict: Verdict, detail: impl Into<String>) {
        (self.rows).push(Row::new(self.names(), property, verdict, detail));
    }

    fn fail(mut self, property: Property, failure: Failure) -> Vec<Row> {
        let instruction = self.symbol.and_then(|symbol| {
            let offset = failure
                .address
                .and_then(|it| it.checked_sub(symbol.address))
                .unwrap_or(0);
            let (address, bytes) = (
                symbol.address + offset,
                symbol.bytes.get(offset as usize..)?,
            );
            Some(Location {
                address,
                offset,
                callee: None,
                text: self.binary.isa.disassemble(bytes, address),
            })
        });
        (self.rows).push(Row::failed(self.names(), property, failure, instruction));
        if property != Property::Result {
            self.add(
                Property::Result,
                Verdict::Unproved,
                "it rests on what failed",
            );
        }
        self.rows
    }
}

pub fn prove_routine(binary: &Binary, target: Target, proved: &Proved) -> Vec<Row> {
    let (
        Target {
            backend, contract, ..
        },
        slots,
    ) = (target, target.slots());
    let mut rows = Rows {
        binary,
        target,
        symbol: binary.routine(&backend.name, contract.name),
        rows: Vec::new(),
    };
    let safe = || {
        let symbol = (rows.symbol).ok_or_else(|| Failure::new("the routine is missing"))?;
        ensure!(slots > 0, "the manifest does not list the routine");
        let program = Program::decode(binary.isa, symbol)?;
        features::check(binary.isa, symbol, &backend.features)?;
        let signature = Signature::kernel(slots);
        match safety::check(binary, &program, slots) {
            Ok(()) => Ok(program),
            Err(failure) => Err(failure.shown_by(|| refute::safety(binary, &program, &signature))),
        }
    };
    let program = match safe() {
        Ok(program) => program,
        Err(failure) => return rows.fail(Property::Safety, failure),
    };
    rows.add(
        Property::Safety,
        Verdict::Proved,
        format!("{} instructions", program.instructions.len()),
    );

    let mut routine = Routine::new(binary, &program, slots, target.layout(), proved);
    routine.lanes = backend.lanes.as_ref();
    let outcome = (contract.prove)(&mut routine)
        .map_err(|failure| failure.shown_by(|| refute::result(&routine, contract.name)));
    if let (Some(operation), Err(failure)) = (routine.failed_operation, &outcome) {
        let property = match operation {
            INVERSION => Property::Inversion,
            _ => Property::Arithmetic,
        };
        return rows.fail(property, failure.clone());
    }
    let inversions = routine
        .operations
        .iter()
        .filter(|(_, name)| *name == INVERSION)
        .count();
    match routine.operations.len() - inversions {
        0 => {}
        1 => rows.add(Property::Arithmetic, Verdict::Proved, "1 inlined operation"),
        count => rows.add(
            Property::Arithmetic,
            Verdict::Proved,
            format!("{count} inlined operations"),
        ),
    }
    if inversions > 0 {
        rows.add(
            Property::Inversion,
            Verdict::Proved,
            "590 divsteps and their matrices; that 590 suffice is a published bound",
        );
    }
    match (outcome, contract.statement) {
        (Err(failure), _) => return rows.fail(Property::Result, failure),
        (Ok(()), Some(statement)) => rows.add(Property::Result, Verdict::Proved, statement),
        (Ok(()), None) => rows.add(
            Property::Result,
            Verdict::Unproved,
            "it exists to be timed, and nothing uses its result",
        ),
    }
    rows.rows
}
