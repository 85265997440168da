//! Rebuilds the call stack along a path.

use super::path::{Flow, Instruction};

/// The calls that are under way, outermost first, each with what its caller wanted kept.
pub struct CallStack<T> {
    /// Each call's return address.
    calls: Vec<(u64, T)>,
    is_returning: bool,
}

impl<T> Default for CallStack<T> {
    fn default() -> CallStack<T> {
        CallStack {
            calls: Vec::new(),
            is_returning: false,
        }
    }
}

impl<T: Copy> CallStack<T> {
    /// Call this before each step. After a return it gives what was kept for that call.
    ///
    /// A return goes back to the call whose address it names, which may end several at once, as
    /// after `longjmp`. One that names no call is a jump in disguise, as in a retpoline.
    pub fn arrive(&mut self, instruction: &Instruction) -> Option<T> {
        if !std::mem::take(&mut self.is_returning) {
            return None;
        }
        let named = self
            .calls
            .iter()
            .rposition(|call| call.0 == instruction.address);
        self.calls
            .truncate(named.map_or(self.calls.len(), |at| at + 1));
        Some(self.calls.pop()?.1)
    }

    /// Call this after each step.
    pub fn leave(&mut self, instruction: &Instruction, kept: T) {
        match instruction.flow {
            Flow::Level => {}
            Flow::Call => self.calls.push((instruction.end(), kept)),
            Flow::Return => self.is_returning = true,
        }
    }

    pub fn kept(&self) -> impl DoubleEndedIterator<Item = T> {
        self.calls.iter().map(|call| call.1)
    }
}
