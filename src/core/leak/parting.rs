//! Finds where two paths first differ.

use crate::record::leaks::{Kind, Place};
use crate::trace::{CallStack, Owner, Path, Symbols};

/// The last step that two paths share, and how they differ there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parting {
    pub step: usize,
    pub kind: Kind,
}

impl Parting {
    /// Both paths are of one function, so they start alike, and neither ends while they agree.
    pub fn of(a: &Path, b: &Path) -> Option<Parting> {
        a.iter()
            .zip(b.iter())
            .enumerate()
            .find_map(|(step, (a, b))| {
                if a.instruction.address != b.instruction.address {
                    let (step, kind) = (step.saturating_sub(1), Kind::Branch);
                    return Some(Parting { step, kind });
                }
                let kind = Kind::Address;
                (a.addresses != b.addresses).then_some(Parting { step, kind })
            })
    }

    /// For a library, the callers stop where this program called it.
    pub fn place(self, path: &Path, is_library: bool) -> Place {
        let mut symbols = Symbols::default();
        symbols.note_calls(path);
        let (mut stack, mut address) = (CallStack::default(), 0);
        for (number, step) in path.iter().enumerate().take(self.step + 1) {
            address = step.instruction.address;
            stack.arrive(step.instruction);
            if number < self.step {
                stack.leave(step.instruction, address);
            }
        }
        let location = symbols.locate(address);
        let callers = stack.kept().rev().map(|call| symbols.locate(call).function);
        let callers = callers.take_while(|it| !(is_library && it.owner == Owner::Tool));
        Place {
            kind: self.kind,
            function: location.function.name,
            offset: location.offset,
            in_file: location.in_file,
            callers: callers.map(|it| it.name).collect(),
            step: self.step,
        }
    }
}
