//! The calls that `scripts/check-taint` watches under valgrind.
//!
//! Memcheck reports every branch and address that depends on undefined memory. Told that a secret
//! is undefined, it reports those that depend on the secret, in the very binary that is shipped.

use std::collections::btree_map::{BTreeMap, Entry};
use std::hint::black_box;

use super::Target;
use crate::subjects::{LoadError, Subject};

/// Runs each operation once on a secret that is marked as such.
///
/// Each subject is loaded once. Valgrind replaces functions only in the first copy of a library, so
/// a second would not see ADX, and would run another backend.
pub fn exercise(targets: &[Target]) -> Result<(), LoadError> {
    let mut loaded = BTreeMap::new();
    for target in targets {
        let subject = match loaded.entry(target.subject.name()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(target.subject.load()?),
        };
        call_marked(target, subject);
    }
    Ok(())
}

fn call_marked(target: &Target, subject: &Subject) {
    let mut inputs = vec![target.template(); target.items];
    for input in &mut inputs {
        memcheck_mark(input.secret_mut(), true);
    }
    let mut outputs = vec![[0; 64]; target.items];
    target.bind(subject, &inputs)(0..target.items, &mut outputs);
    for output in &mut outputs {
        memcheck_mark(&mut output.as_chunks_mut().0[0], false);
    }
}

/// Does nothing, until `scripts/taint.c` replaces it.
#[allow(unsafe_code, reason = "valgrind finds it by name")]
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn memcheck_mark(bytes: &mut [u8; 32], is_secret: bool) {
    black_box((bytes, is_secret));
}
