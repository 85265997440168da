//! What is known of one API, and of all the libraries that have it.

use std::collections::BTreeSet;

use super::symbols::Symbols;
use crate::ops::Op;
use crate::subjects::Implementation;

#[derive(Debug)]
pub struct Family {
    /// What `--api` calls it. The first is the usual name.
    pub names: &'static [&'static str],
    /// What messages and records call it.
    pub title: &'static str,
    /// The functions that each operation needs, without any prefix. Where an operation has several
    /// entries, the last that a library has counts.
    pub functions: &'static [(Op, &'static [&'static str])],
    /// Lists of the functions that are called if the library has them.
    pub optional: &'static [&'static [&'static str]],
    /// Whether a library that has these names might give them other arguments.
    pub is_doubtful: fn(&Exports) -> bool,
    /// How the names of installed libraries start, relative to a folder that the loader searches.
    pub files: &'static [&'static str],
    pub load: fn(&Symbols) -> Result<Box<dyn Foreign>, String>,
    /// The library's own name and version, such as `Nettle 3.8`.
    pub version: fn(&Symbols) -> Option<String>,
}

/// For an API whose names no other library is known to use.
pub fn never(_: &Exports) -> bool {
    false
}

/// A loaded library.
pub trait Foreign: Implementation {
    /// Some libraries have the same functions whether or not they were built with an algorithm.
    fn is_built_with(&self, _op: Op) -> bool {
        true
    }

    fn is_thread_safe(&self) -> bool {
        true
    }

    /// In bytes, if its API has a limit.
    fn longest_message(&self) -> Option<usize> {
        None
    }

    /// What real releases do wrong with an S of L or more, or a key that is no point. Such a
    /// library is timed without being asked about those, and this is said of it instead.
    fn known_fault(&self) -> Option<&'static str> {
        None
    }
}

/// A library's functions that start with one prefix.
#[derive(Clone, Copy)]
pub struct Exports<'a> {
    pub all: &'a BTreeSet<String>,
    pub prefix: &'a str,
}

impl Exports<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.all.contains(&format!("{}{name}", self.prefix))
    }
}
