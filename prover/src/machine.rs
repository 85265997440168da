//! Runs the steps of instructions over any kind of value. **Trusted.**

use std::collections::BTreeMap;

use crate::binary::Symbol;
use crate::failure::{Failure, Result, ensure};
use crate::semantics::{Cell, Instruction, Isa, Op, Step, map_three};

/// A kind of value, and a memory of them.
pub trait Domain {
    type Value: Copy;

    fn constant(&mut self, value: u64) -> Self::Value;
    /// Where an address of the binary lies once it is loaded.
    fn address(&mut self, address: u64) -> Self::Value;
    fn apply(&mut self, op: Op, arguments: [Self::Value; 3]) -> Self::Value;
    fn check_aligned(&self, address: Self::Value, bytes: u8) -> Result;
    fn load(&mut self, address: Self::Value, bytes: u8) -> Result<Self::Value>;
    fn store(&mut self, address: Self::Value, bytes: u8, value: Self::Value) -> Result;
    /// Is told of a value that may show in an instruction's time.
    fn reveal(&mut self, _value: Self::Value) -> Result {
        Ok(())
    }
    /// Is told of each write to a register.
    fn notice(&mut self, _cell: Cell, _value: Self::Value) -> Result {
        Ok(())
    }
}

/// What follows an instruction.
pub enum Flow<V> {
    Next,
    Branch { condition: V, target: u64 },
    Return(V),
}

#[derive(Clone)]
pub struct Machine<D: Domain> {
    pub domain: D,
    /// `None` is undefined.
    pub cells: [Option<D::Value>; Cell::COUNT],
    temps: Vec<D::Value>,
}

impl<D: Domain> Machine<D> {
    /// A machine with undefined flags, and the given values in its registers.
    pub fn new(mut domain: D, mut initial: impl FnMut(&mut D, Cell) -> D::Value) -> Self {
        let cells = std::array::from_fn(|i| {
            let cell = Cell(i as u16);
            (!Cell::FLAGS.contains(&cell)).then(|| initial(&mut domain, cell))
        });
        Self {
            domain,
            cells,
            temps: Vec::new(),
        }
    }

    pub fn get(&self, cell: Cell) -> Result<D::Value> {
        self.cells[usize::from(cell.0)].ok_or_else(|| Failure::new("it reads an undefined flag"))
    }

    pub fn step(&mut self, instruction: &Instruction) -> Result<Flow<D::Value>> {
        self.run(&instruction.steps)
            .map_err(|failure| failure.at(instruction.address))
    }

    fn run(&mut self, steps: &[Step]) -> Result<Flow<D::Value>> {
        let nothing = self.domain.constant(0);
        self.temps
            .resize(self.temps.len().max(steps.len()), nothing);
        for (position, &step) in steps.iter().enumerate() {
            let temp = |number: u16| self.temps[usize::from(number)];
            let mut result = nothing;
            match step {
                Step::Constant(value) => result = self.domain.constant(value),
                Step::Address(address) => result = self.domain.address(address),
                Step::Get(cell) => result = self.get(cell)?,
                Step::Apply(op, arguments) => {
                    result = self.domain.apply(op, map_three(arguments, temp))
                }
                Step::Load { address, bytes } => result = self.domain.load(temp(address), bytes)?,
                Step::Set(cell, value) => {
                    self.domain.notice(cell, temp(value))?;
                    self.cells[usize::from(cell.0)] = Some(temp(value));
                }
                Step::Reveal(value) => self.domain.reveal(temp(value))?,
                Step::Forget(cell) => self.cells[usize::from(cell.0)] = None,
                Step::Aligned { address, bytes } => {
                    self.domain.check_aligned(temp(address), bytes)?
                }
                Step::Store {
                    address,
                    bytes,
                    value,
                } => {
                    self.domain.store(temp(address), bytes, temp(value))?;
                }
                Step::Branch { condition, target } => {
                    return Ok(Flow::Branch {
                        condition: temp(condition),
                        target,
                    });
                }
                Step::Return(address) => return Ok(Flow::Return(temp(address))),
            }
            self.temps[position] = result;
        }
        Ok(Flow::Next)
    }
}

/// The `bytes` bytes of a word from byte `at`.
pub fn read_part<D: Domain>(domain: &mut D, word: D::Value, at: u8, bytes: u8) -> D::Value {
    domain.apply(
        Op::Bits {
            from: 8 * at,
            count: 8 * bytes,
        },
        [word; 3],
    )
}

/// A word with the `bytes` bytes from byte `at` replaced.
pub fn write_part<D: Domain>(
    domain: &mut D,
    word: D::Value,
    at: u8,
    bytes: u8,
    part: D::Value,
) -> D::Value {
    let end = at + bytes;
    let (below, above) = (
        read_part(domain, word, 0, at),
        read_part(domain, word, end, 8 - end),
    );
    let low = domain.apply(Op::Join { at: 8 * at }, [below, part, part]);
    domain.apply(Op::Join { at: 8 * end }, [low, above, above])
}

/// A routine's instructions, by address.
pub struct Program {
    pub entry: u64,
    pub instructions: BTreeMap<u64, Instruction>,
    /// Why there is no instruction at an address that control may reach.
    refused: BTreeMap<u64, Failure>,
}

impl Program {
    /// Fails unless every byte of the routine is part of an instruction on the allow-list.
    pub fn decode(isa: Isa, routine: &Symbol) -> Result<Self> {
        ensure!(
            !routine.bytes.is_empty(),
            "its code is not in a read-only, executable segment"
        );
        let (mut instructions, mut offset) = (BTreeMap::new(), 0);
        while offset < routine.bytes.len() {
            let address = routine.address + offset as u64;
            let instruction = isa
                .decode(&routine.bytes[offset..], address)
                .ok_or_else(|| {
                    Failure::new("the instruction is not on the allow-list").at(address)
                })?;
            offset += usize::from(instruction.length);
            instructions.insert(address, instruction);
        }
        Ok(Self {
            entry: routine.address,
            instructions,
            refused: BTreeMap::new(),
        })
    }

    /// Decodes all that control may reach from an entry. What `decode` refuses fails a proof only
    /// if a run gets there.
    pub fn reachable(entry: u64, decode: impl Fn(u64) -> Result<Instruction>) -> Self {
        let (mut instructions, mut refused) = (BTreeMap::new(), BTreeMap::new());
        let mut pending = vec![entry];
        while let Some(address) = pending.pop() {
            if instructions.contains_key(&address) {
                continue;
            }
            match decode(address) {
                Ok(instruction) => {
                    pending.extend(instruction.successors());
                    instructions.insert(address, instruction);
                }
                Err(failure) => drop(refused.insert(address, failure)),
            }
        }
        Self {
            entry,
            instructions,
            refused,
        }
    }

    pub fn fetch(&self, address: u64) -> Result<&Instruction> {
        let missing = || match self.refused.get(&address) {
            Some(failure) => failure.clone(),
            None => Failure::new("control leaves the routine's instructions"),
        };
        self.instructions.get(&address).ok_or_else(missing)
    }
}
