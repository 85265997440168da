//! Constant time, memory safety and the ABI, for every content of the workspace and every `n`.
//! **Trusted.**
//!
//! The workspace and the caller's registers count as secrets. Only `n` and constants are public.
//! For a function that is not a kernel, its [`Signature`] says which arguments are which.
//!
//! A branch, and the mask of a masked load, must be public, and an address must be a region's plus
//! a public value. The allow-list has no instruction whose time depends on its other operands. A
//! branch on an unknown public value is followed both ways, until it is reached in a state that has
//! been seen. Calls are followed like any other jump.

mod memory;
mod taint;

use memory::{Memory, StackWord};
pub use taint::{Region, Span, Taint};

use crate::binary::Binary;
use crate::failure::{Result, ensure, fail};
use crate::gather::gather;
use crate::machine::{Flow, Machine, Program};
use crate::semantics::{Abi, Cell};
use crate::signature::{Argument, Signature};

/// More instructions than any routine executes, so that a loop without end fails.
pub const STEP_LIMIT: usize = 3_000_000;

/// Checks a kernel whose workspace has this many slots.
pub fn check(binary: &Binary, program: &Program, slots: usize) -> Result {
    check_function(binary, program, &Signature::kernel(slots))
}

pub fn check_function(binary: &Binary, program: &Program, signature: &Signature) -> Result {
    let abi = binary.isa.abi();
    // Before the call, which may push a return address, the stack pointer is 0 or 16 mod 32.
    let entries =
        [0, 16].map(|before| at_entry(binary, &abi, signature, before - abi.pushed() as i64));
    let mut pending = Vec::from(entries.map(|machine| (program.entry, machine)));
    let mut seen = Vec::new();
    let mut budget = STEP_LIMIT;
    while let Some((mut address, mut machine)) = pending.pop() {
        let mut previous = address;
        loop {
            let instruction = program
                .fetch(address)
                .map_err(|failure| failure.at(previous))?;
            let blame = |failure: crate::failure::Failure| failure.at(instruction.address);
            budget = budget.checked_sub(1).ok_or_else(|| blame(endless()))?;
            (previous, address) = (address, address + u64::from(instruction.length));
            match machine.step(instruction)? {
                Flow::Next
                | Flow::Branch {
                    condition: Taint::Known(0),
                    ..
                } => {}
                Flow::Branch {
                    condition: Taint::Known(_),
                    target,
                } => address = target,
                Flow::Branch { condition, target } => {
                    public(condition)
                        .and(program.fetch(target))
                        .map_err(blame)?;
                    let state = (
                        address,
                        machine.cells,
                        machine.domain.stack.clone(),
                        machine.domain.stack_at_entry,
                        machine.domain.lowest_written,
                    );
                    if seen.contains(&state) {
                        break;
                    }
                    budget = budget.saturating_sub(seen.len());
                    seen.push(state);
                    pending.push((target, machine.clone()));
                }
                // From a function that this one called.
                Flow::Return(Taint::Pointer {
                    region: Region::Image,
                    offset,
                    spread: Span { max: 0, .. },
                }) => address = offset,
                Flow::Return(target) => break at_return(&machine, &abi, target).map_err(blame)?,
            }
        }
    }
    Ok(())
}

pub fn endless() -> crate::failure::Failure {
    crate::failure::Failure::new("the routine does not seem to end")
}

fn public(condition: Taint) -> Result {
    match condition {
        Taint::Public(_) => Ok(()),
        Taint::Secret => fail!("it branches on a secret"),
        _ => fail!("it branches on an address"),
    }
}

/// The state in which a routine starts, with the stack pointer at the offset `top`.
pub fn at_entry<'a>(
    binary: &'a Binary,
    abi: &'a Abi,
    signature: &'a Signature,
    top: i64,
) -> Machine<Memory<'a>> {
    let stack = Region::Stack { family: None };
    let pushed = StackWord {
        through: stack,
        written: u8::MAX,
        value: Taint::ReturnAddress,
    };
    let return_address = abi.link.is_none().then_some((top, pushed));
    let memory = Memory {
        binary,
        abi,
        signature,
        stack: gather(return_address),
        stack_at_entry: top,
        stack_pointer: top,
        lowest_written: top,
    };
    Machine::new(memory, |_, cell| {
        let position = abi.arguments.iter().position(|&it| it == cell);
        match position.and_then(|it| Some((it, signature.arguments.get(it)?))) {
            Some((position, Argument::Pointer(_))) => {
                Taint::pointer(Region::Buffer(position as u8), 0)
            }
            Some((_, Argument::Public)) => Taint::Public(Span::WORD),
            Some((_, Argument::Secret)) => Taint::Secret,
            Some((_, &Argument::Constant(value))) => Taint::Known(value.into()),
            None if cell == abi.stack_pointer => Taint::pointer(stack, top as u64),
            None if Some(cell) == abi.link => Taint::ReturnAddress,
            None => Taint::Caller(cell),
        }
    })
}

fn at_return(machine: &Machine<Memory>, abi: &Abi, target: Taint) -> Result {
    ensure!(
        target == Taint::ReturnAddress,
        "it does not return to its caller"
    );
    let Memory {
        stack_pointer,
        stack_at_entry,
        ..
    } = machine.domain;
    ensure!(
        stack_pointer == stack_at_entry + abi.pushed() as i64,
        "it does not restore the stack pointer"
    );
    for &cell @ Cell(number) in &abi.preserved {
        ensure!(
            machine.get(cell)? == Taint::Caller(cell),
            "it does not restore the caller's register {number}"
        );
    }
    Ok(())
}
