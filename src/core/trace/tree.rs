//! Sums one subject's paths by call stack, and its samples by function.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::follow::extensions_of;
use super::path::Path;
use super::stack::CallStack;
use super::symbols::{Function, Owner, Symbols};
use crate::gather::gather;
use crate::record::{Frame, TracedFunction};

/// A frame by its place, or `None` outside the subject.
type Place = Option<usize>;

#[derive(Default)]
pub struct Tree {
    /// In the order in which they were met.
    functions: Vec<Function>,
    samples: Vec<u64>,
    frames: Vec<Frame>,
    /// The frame that control is in once it has gone from a place to a function.
    moves: FxHashMap<(Place, usize), Place>,
    /// The function of each instruction of the follower's code.
    function_of: Vec<usize>,
    extensions: BTreeSet<&'static str>,
    /// A library begins where this program's code ends. A built-in subject may be inlined into it.
    is_library: bool,
}

impl Tree {
    pub fn new(is_library: bool) -> Tree {
        Tree {
            is_library,
            ..Tree::default()
        }
    }

    /// Gives the subject's instructions in `path`. All paths must be from one follower.
    pub fn add_path(&mut self, path: &Path, symbols: &mut Symbols) -> u64 {
        self.learn_code(path, symbols);
        let (mut stack, mut place, mut total) = (CallStack::default(), None, 0);
        let mut current = None;
        for step in path.iter() {
            if let Some(caller) = stack.arrive(step.instruction) {
                (place, current) = (caller, None);
            }
            let function = self.function_of[step.index];
            if current.replace(function) != Some(function) {
                place = self.enter(place, function);
            }
            if let Some(frame) = place {
                self.frames[frame].instructions += 1;
                total += 1;
            }
            stack.leave(step.instruction, place);
        }
        total
    }

    pub fn add_sample(&mut self, address: u64, symbols: &mut Symbols) {
        let function = symbols.locate(address).function;
        let is_harness = function.owner == Owner::Tool
            && (self.is_library || !self.functions.contains(&function));
        if !is_harness {
            let index = self.index_of(function);
            self.samples[index] += 1;
        }
    }

    fn learn_code(&mut self, path: &Path, symbols: &mut Symbols) {
        if self.function_of.len() < path.code.len() {
            symbols.note_calls(path);
        }
        for instruction in &path.code[self.function_of.len()..] {
            let function = symbols.locate(instruction.address).function;
            if self.begins_subject(&function) {
                self.extensions.extend(extensions_of(instruction));
            }
            let index = self.index_of(function);
            self.function_of.push(index);
        }
    }

    fn index_of(&mut self, function: Function) -> usize {
        let known = self.functions.iter().rposition(|it| *it == function);
        known.unwrap_or_else(|| {
            self.functions.push(function);
            self.samples.push(0);
            self.functions.len() - 1
        })
    }

    /// The system's functions count only where the subject calls them.
    fn begins_subject(&self, function: &Function) -> bool {
        match function.owner {
            Owner::Library => true,
            Owner::Tool => !self.is_library,
            Owner::System => false,
        }
    }

    /// A jump to another function shows as a call. Recursion shows as the frame that began it.
    fn enter(&mut self, from: Place, function: usize) -> Place {
        if let Some(&known) = self.moves.get(&(from, function)) {
            return known;
        }
        let is_stub = |&frame: &usize| self.functions[self.frames[frame].function].is_stub;
        let mut callers = std::iter::successors(from, |&frame| self.frames[frame].caller);
        let place = match callers.find(|&frame| self.frames[frame].function == function) {
            Some(frame) => Some(frame),
            // A stub only passes the call on.
            None if from.as_ref().is_some_and(is_stub) => {
                self.enter(from.and_then(|stub| self.frames[stub].caller), function)
            }
            None if from.is_none() && !self.begins_subject(&self.functions[function]) => None,
            None => {
                self.frames.push(Frame {
                    caller: from,
                    function,
                    instructions: 0,
                });
                Some(self.frames.len() - 1)
            }
        };
        self.moves.insert((from, function), place);
        place
    }

    pub fn extensions(&self) -> BTreeSet<String> {
        gather(self.extensions.iter().map(|&name| name.to_owned()))
    }

    /// The frames refer to the functions by their places. Some of those have no part in the subject.
    pub fn finish(self) -> (Vec<TracedFunction>, Vec<Frame>) {
        let describe = |(function, samples): (Function, u64)| TracedFunction {
            name: function.name,
            unnamed: !function.is_named,
            system: function.owner == Owner::System,
            samples,
        };
        let functions = self.functions.into_iter().zip(self.samples).map(describe);
        (functions.collect(), self.frames)
    }
}
