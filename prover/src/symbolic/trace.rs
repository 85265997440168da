//! One run of a routine, for one `n` and every content of the workspace.
//!
//! The safety proof has shown that no result depends on where memory lies, so any place will do.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::{Partial, Term, Terms};
use crate::binary::{ADDRESS_LIMIT, Binary, Hint};
use crate::failure::{Failure, Result};
use crate::gather::gather;
use crate::machine::{Domain, Flow, Machine, Program, read_part, write_part};
use crate::safety::{STEP_LIMIT, endless};
use crate::semantics::{Cell, Instruction, Op, Step};
use crate::spec::Operation;

// Where this run puts them: above every address of the binary.
const WORKSPACE: u64 = ADDRESS_LIMIT << 8;
const STACK: u64 = 2 * WORKSPACE;

/// One execution of the code that a hint calls an operation, such as one inlined multiplication.
/// Each of its words is a fresh alias, so that proofs can start or stop there.
pub struct Site {
    pub operation: &'static Operation,
    pub address: u64,
    pub inputs: Vec<Vec<Term>>,
    pub output: Vec<Term>,
    pub marks: Vec<Mark>,
}

/// A point within an inversion, and the words that a hint calls its state. They are aliases of their
/// own.
pub struct Mark {
    pub kind: MarkKind,
    pub address: u64,
    /// No term made from here on is earlier.
    pub start: Term,
    pub registers: Vec<Term>,
    /// Between rounds, those of f, g, d and e.
    pub limbs: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MarkKind {
    /// Names δ's register, and where the limbs start.
    BetweenRounds,
    /// Names where the limbs start, once a round has finished updating them for the round before.
    /// They take the place of those at the last mark between rounds, but for the lowest of f and of g.
    /// A round is proved of words, whenever they were computed, so this is as harmless as any hint.
    LateLimbs,
    /// These two name the registers of the steps.
    BeforeStep,
    AfterSteps,
}

impl Mark {
    pub const LIMBS: usize = 20;
}

/// The workspace and the stack frame at one moment. Each word is a fresh alias.
#[derive(Clone)]
pub struct Snapshot {
    pub address: u64,
    pub workspace: Vec<Term>,
    /// From the stack pointer up, those that have been written.
    pub frame: BTreeMap<usize, Term>,
}

impl Snapshot {
    pub fn slot(&self, slot: usize) -> &[Term] {
        &self.workspace[4 * slot..][..4]
    }
}

pub struct Trace {
    pub terms: Terms,
    pub n: Term,
    pub sites: Vec<Site>,
    /// Taken at entry, wherever an outer loop starts or ends a pass, and on return. One is left out
    /// if nothing was stored since the one before.
    pub snapshots: Vec<Snapshot>,
}

struct Memory {
    terms: Terms,
    workspace: Vec<Term>,
    stack: BTreeMap<u64, Term>,
    /// Since the last snapshot.
    changed: bool,
}

impl Memory {
    fn known(&self, term: Term) -> Result<u64> {
        let unknown = || Failure::new("an address or a condition is not a constant");
        self.terms
            .value(term)
            .map(|value| value as u64)
            .ok_or_else(unknown)
    }

    /// The word that an address falls in.
    fn word(&mut self, address: u64, bytes: u8) -> Result<&mut Term> {
        let word = if address % 8 + u64::from(bytes) > 8 {
            None
        } else if address.abs_diff(STACK) < WORKSPACE / 2 {
            Some(
                self.stack
                    .entry(address / 8)
                    .or_insert_with(|| self.terms.input()),
            )
        } else {
            self.workspace
                .get_mut((address.wrapping_sub(WORKSPACE) / 8) as usize)
        };
        word.ok_or_else(|| Failure::new("the access is not within one aligned word"))
    }

    /// Gives the words of some operands new aliases, and returns those.
    fn rename(&mut self, operands: impl Iterator<Item = (i16, usize)>) -> Option<Vec<Vec<Term>>> {
        let range = |(offset, words): (i16, usize)| {
            let first = usize::try_from(offset).ok()? / 8;
            (first + words <= self.workspace.len()).then_some(first..first + words)
        };
        let ranges: Vec<_> = operands.map(range).collect::<Option<_>>()?;
        for word in ranges.iter().cloned().flatten() {
            self.workspace[word] = self.terms.alias(self.workspace[word]);
        }
        Some(
            ranges
                .into_iter()
                .map(|range| self.workspace[range].to_vec())
                .collect(),
        )
    }
}

impl Domain for Memory {
    type Value = Term;

    fn constant(&mut self, value: u64) -> Term {
        self.terms.constant(value.into())
    }

    fn address(&mut self, address: u64) -> Term {
        self.constant(address)
    }

    fn apply(&mut self, op: Op, arguments: [Term; 3]) -> Term {
        self.terms.apply(op, arguments)
    }

    fn check_aligned(&self, _: Term, _: u8) -> Result {
        Ok(())
    }

    fn load(&mut self, address: Term, bytes: u8) -> Result<Term> {
        let Some(address) = self
            .known(address)
            .ok()
            .filter(|&address| address >= WORKSPACE)
        else {
            return Ok(self.terms.load(address, bytes));
        };
        let word = *self.word(address, bytes)?;
        // Code loads single bytes only of a scalar. Behind the aliases, such a byte is seen to
        // depend on its own bits alone.
        let word = if bytes < 4 {
            self.terms.behind_aliases(word, &[])
        } else {
            word
        };
        Ok(read_part(self, word, (address % 8) as u8, bytes))
    }

    fn store(&mut self, address: Term, bytes: u8, value: Term) -> Result {
        let address = self.known(address)?;
        self.changed = true;
        let old = *self.word(address, bytes)?;
        *self.word(address, bytes)? = write_part(self, old, (address % 8) as u8, bytes, value);
        Ok(())
    }
}

struct Recorder<'a> {
    machine: Machine<Memory>,
    n: Term,
    /// That of the whole routine, as against those of its own calls.
    return_address: Term,
    stack_pointer: Cell,
    hints: HashMap<u64, (&'a Hint, &'static Operation)>,
    /// The operation under way, and its inputs.
    open: Option<(&'a Hint, &'static Operation, Vec<Vec<Term>>)>,
    mark_hints: HashMap<u64, (&'a Hint, MarkKind)>,
    /// Those of the operation under way.
    marks: Vec<Mark>,
    sites: Vec<Site>,
    snapshots: Vec<Snapshot>,
}

impl Trace {
    pub fn record(binary: &Binary, program: &Program, slots: usize, n: Partial) -> Result<Self> {
        let recorder = Recorder::new(binary, program, slots, &[0], n);
        Self::run(recorder, program, &outer_loops(program))
    }

    /// For a function whose arguments point to these slots. It has a snapshot only at each end.
    pub fn of_function(binary: &Binary, program: &Program, pointers: &[usize]) -> Result<Self> {
        let recorder = Recorder::new(binary, program, pointers.len(), pointers, Partial::ANY);
        Self::run(recorder, program, &HashSet::default())
    }

    fn run(mut recorder: Recorder, program: &Program, boundaries: &HashSet<u64>) -> Result<Self> {
        let mut address = program.entry;
        recorder.snapshot(address);
        for _ in 0..STEP_LIMIT {
            let instruction = program.fetch(address)?;
            recorder.close_hint(address);
            if boundaries.contains(&address) {
                recorder.snapshot(address);
            }
            recorder.open_hint(address);
            recorder.mark(address);
            recorder.machine.domain.terms.origin = address;
            address += u64::from(instruction.length);
            match recorder.machine.step(instruction)? {
                Flow::Next => {}
                Flow::Branch { condition, target } => {
                    if recorder.machine.domain.known(condition)? == 1 {
                        address = target;
                    }
                }
                Flow::Return(target) => {
                    let memory = &recorder.machine.domain;
                    let target = memory.terms.behind_aliases(target, &[]);
                    if target != recorder.return_address {
                        address = memory.known(target)?;
                        continue;
                    }
                    recorder.snapshot(instruction.address);
                    let Recorder {
                        machine,
                        n,
                        sites,
                        snapshots,
                        ..
                    } = recorder;
                    return Ok(Self {
                        terms: machine.domain.terms,
                        n,
                        sites,
                        snapshots,
                    });
                }
            }
        }
        Err(endless().at(address))
    }

    /// The snapshots before and after each pass of the first loop past an address with that many.
    pub fn find_loop(&self, passes: usize, after: u64) -> Result<Vec<Snapshot>> {
        let mut start = 0;
        for run in self.snapshots.chunk_by(|a, b| a.address == b.address) {
            if run.len() == passes && start > 0 && run[0].address > after {
                return Ok(self.snapshots[start - 1..start + passes].to_vec());
            }
            start += run.len();
        }
        Err(Failure::new(format!("it has no loop of {passes} passes")))
    }

    pub fn first(&self) -> Snapshot {
        self.snapshots[0].clone()
    }

    pub fn last(&self) -> Snapshot {
        self.snapshots[self.snapshots.len() - 1].clone()
    }
}

/// The first and the last instruction of each loop that is inside no other.
fn outer_loops(program: &Program) -> HashSet<u64> {
    let span = |instruction: &Instruction| match instruction.steps.last()? {
        Step::Branch { target, .. } => Some([*target, instruction.address]),
        _ => None,
    };
    let loops: Vec<[u64; 2]> = program.instructions.values().filter_map(span).collect();
    let is_outer = |inner: &&[u64; 2]| {
        !loops
            .iter()
            .any(|outer| outer[0] <= inner[0] && inner[1] < outer[1])
    };
    loops.iter().filter(is_outer).flatten().copied().collect()
}

impl<'a> Recorder<'a> {
    /// The first arguments point to the slots that `pointers` numbers, and the next is `n`.
    fn new(
        binary: &'a Binary,
        program: &Program,
        slots: usize,
        pointers: &[usize],
        n: Partial,
    ) -> Self {
        let (abi, mut terms) = (binary.isa.abi(), Terms::default());
        terms.tables = binary.tables.values().cloned().collect();
        let n = terms.partial(n);
        let workspace = (0..4 * slots).map(|_| terms.input()).collect();
        let return_address = terms.input();
        let pushed = abi
            .link
            .is_none()
            .then_some((STACK / 8 - 1, return_address));
        let memory = Memory {
            terms,
            workspace,
            stack: gather(pushed),
            changed: true,
        };
        let machine = Machine::new(memory, |memory, cell| {
            match abi.arguments.iter().position(|&it| it == cell) {
                Some(i) if i < pointers.len() => {
                    memory.constant(WORKSPACE + 32 * pointers[i] as u64)
                }
                Some(i) if i == pointers.len() => n,
                _ if cell == abi.stack_pointer => memory.constant(STACK - abi.pushed()),
                _ if Some(cell) == abi.link => return_address,
                _ => memory.terms.input(),
            }
        });
        let own =
            (binary.hints.iter()).filter(|hint| program.instructions.contains_key(&hint.start));
        let hints = (own.clone())
            .filter_map(|hint| Some((hint.start, (hint, Operation::named(&hint.name)?))))
            .collect();
        let mark_hints = own
            .filter_map(|hint| Some((hint.start, (hint, hint.name.parse().ok()?))))
            .collect();
        Self {
            machine,
            n,
            return_address,
            stack_pointer: abi.stack_pointer,
            hints,
            open: None,
            mark_hints,
            marks: Vec::new(),
            sites: Vec::new(),
            snapshots: Vec::new(),
        }
    }

    fn open_hint(&mut self, address: u64) {
        if let Some(&(hint, operation)) = self.hints.get(&address) {
            let sizes = operation.inputs.iter().map(|range| range.words());
            let inputs = self
                .machine
                .domain
                .rename(hint.operands[1..].iter().copied().zip(sizes));
            self.open = inputs.map(|inputs| (hint, operation, inputs));
            self.marks.clear();
        }
    }

    fn mark(&mut self, address: u64) {
        let Some(&(hint, kind)) = self.mark_hints.get(&address) else {
            return;
        };
        if kind == MarkKind::LateLimbs {
            self.take_late_limbs(hint.operands[0]);
            return;
        }
        let Machine { domain, cells, .. } = &mut self.machine;
        let start = domain.terms.input();
        let (numbers, limbs) = match kind {
            MarkKind::BetweenRounds => (
                &hint.operands[..1],
                domain.rename([(hint.operands[1], Mark::LIMBS)].into_iter()),
            ),
            _ => (&hint.operands[..], None),
        };
        let rename = |&number: &i16| {
            let word = cells[..32]
                .get_mut(usize::try_from(number).ok()?)?
                .as_mut()?;
            *word = domain.terms.alias(*word);
            Some(*word)
        };
        self.marks.push(Mark {
            kind,
            address,
            start,
            registers: numbers.iter().map_while(rename).collect(),
            limbs: limbs.unwrap_or_default().concat(),
        });
    }

    fn take_late_limbs(&mut self, offset: i16) -> Option<()> {
        let mark = (self.marks.iter_mut()).rfind(|it| it.kind == MarkKind::BetweenRounds)?;
        for (i, limb) in (0..).zip(&mut mark.limbs) {
            if ![0, Mark::LIMBS as i16 / 4].contains(&i) {
                let word = (offset.checked_add(8 * i)?, 1);
                *limb = self.machine.domain.rename([word].into_iter())?[0][0];
            }
        }
        Some(())
    }

    fn close_hint(&mut self, address: u64) {
        if let Some((hint, operation, inputs)) = self.open.take_if(|(hint, ..)| hint.end == address)
        {
            let result = [(hint.operands[0], operation.output.words())];
            if let Some(output) = self.machine.domain.rename(result.into_iter()) {
                self.sites.push(Site {
                    operation,
                    address: hint.start,
                    inputs,
                    output: output.concat(),
                    marks: std::mem::take(&mut self.marks),
                });
            }
        }
    }

    fn snapshot(&mut self, address: u64) {
        let Machine {
            domain: memory,
            cells,
            ..
        } = &mut self.machine;
        if !std::mem::take(&mut memory.changed) {
            return;
        }
        for word in memory.workspace.iter_mut().chain(memory.stack.values_mut()) {
            *word = memory.terms.alias(*word);
        }
        let top = cells[usize::from(self.stack_pointer.0)]
            .and_then(|top| memory.known(top).ok())
            .unwrap_or(STACK)
            / 8;
        let frame = memory
            .stack
            .range(top..)
            .map(|(&word, &term)| ((word - top) as usize, term));
        self.snapshots.push(Snapshot {
            address,
            workspace: memory.workspace.clone(),
            frame: gather(frame),
        });
    }
}
