//! What the tracer found: exact instructions by call stack, and sampled time by function.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Case;

/// One subject's calls of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub case: Case,
    pub subject: String,
    /// A fingerprint of the fixed inputs. Counts compare only where it is the same.
    pub inputs: String,
    /// For each fresh process, the instructions of its call on each input, or each whole batch.
    pub counts: Vec<Vec<u64>>,
    /// The ISA extensions that the subject's own code executed.
    pub extensions: BTreeSet<String>,
    /// The calls or items, on other inputs, during which time was sampled.
    pub sampled_calls: u64,
    /// In the order in which they first ran.
    pub functions: Vec<TracedFunction>,
    /// Each comes after its caller.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedFunction {
    pub name: String,
    /// It has no symbol, and its name is a file and an offset.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unnamed: bool,
    /// It is part of the system's C library, which differs between machines.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub system: bool,
    /// How often the timer found the thread in it.
    pub samples: u64,
}

/// A function, under one stack of callers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// An index into the frames.
    pub caller: Option<usize>,
    /// An index into the functions.
    pub function: usize,
    /// Without its callees', in all the calls that were counted.
    pub instructions: u64,
}

impl Trace {
    /// Whether every process took the same count for each input.
    pub fn is_exact(&self) -> bool {
        self.counts.iter().all(|counts| *counts == self.counts[0])
    }

    /// One of the same subject and inputs, with nothing counted yet.
    pub fn emptied(&self) -> Trace {
        Trace {
            counts: Vec::new(),
            extensions: BTreeSet::new(),
            sampled_calls: 0,
            functions: Vec::new(),
            frames: Vec::new(),
            ..self.clone()
        }
    }

    pub(super) fn validate(&self) -> Result<(), &'static str> {
        let inputs = self.counts.first().map_or(0, Vec::len);
        let is_placed = |(index, frame): (usize, &Frame)| {
            frame.caller < Some(index) && frame.function < self.functions.len()
        };
        let counted: u128 = self.counts.iter().flatten().map(|&it| u128::from(it)).sum();
        let in_frames: u128 = self
            .frames
            .iter()
            .map(|it| u128::from(it.instructions))
            .sum();
        if self.case.batch == Some(0) {
            Err("has batches of nothing")
        } else if inputs == 0 || self.counts.iter().any(|counts| counts.len() != inputs) {
            Err("lacks a count for some input")
        } else if self.counts.iter().flatten().any(|&count| count == 0) {
            Err("has a call of no instructions")
        } else if !self.frames.iter().enumerate().all(is_placed) {
            Err("has a frame without its caller or function")
        } else if counted != in_frames {
            Err("has frames that don't add up to its counts")
        } else {
            Ok(())
        }
    }
}
