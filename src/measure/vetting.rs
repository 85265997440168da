//! Checks a subject before it is timed.

use num_bigint::BigUint;
use speed25519_kernels::reference::curve::{Fe, L, Point};

use super::Plan;
use crate::answers::Vector;
use crate::check::{self, Findings, Suite};
use crate::ops::{Input, Op, Source};
use crate::record;
use crate::subjects::Spec;
use crate::timing::is_long;
use crate::worker::{Supervisor, WorkerError};

/// Each subject is checked on this many generated inputs of each case.
const CHECKED_INPUTS: usize = 32;

/// The known answers, and inputs like those that will be timed.
pub fn vectors(plan: &Plan) -> Vec<Vector> {
    let mut vectors = check::builtin(|op| plan.depends_on(op));
    for case in plan.ordinary_cases().iter().filter(|it| !is_long(it)) {
        let inputs = Source::fixed().take(case.op, case.message_bytes, CHECKED_INPUTS);
        vectors.extend(check::generated(case.op, &inputs));
    }
    vectors
}

/// Notes in `subject` what the checks found, and gives any warnings. `None` when interrupted.
///
/// A library with a known fault on malformed signatures is spared those, or it could never be timed.
pub fn vet(
    spec: &mut Spec,
    subject: &mut record::Subject,
    vectors: &[Vector],
    supervisor: &Supervisor,
) -> Result<Option<Vec<String>>, WorkerError> {
    let Some(fault) = spec.facts().and_then(|it| it.known_fault.clone()) else {
        return examine(spec, subject, vectors, supervisor);
    };
    let is_fair = |it: &&Vector| it.op != Op::Ed25519Verify || is_well_formed(&it.input);
    let fair: Vec<_> = vectors.iter().filter(is_fair).cloned().collect();
    let warning = (fair.len() < vectors.len()).then(|| {
        format!(
            "{} was not checked on malformed keys and signatures, as {fault}; `check` tests this \
             build.",
            subject.name
        )
    });
    let warnings = examine(spec, subject, &fair, supervisor)?;
    Ok(warnings.map(|rest| warning.into_iter().chain(rest).collect()))
}

/// Whether S is below L, and the key is a point.
fn is_well_formed(input: &Input) -> bool {
    let mut y = BigUint::from_bytes_le(input.public());
    y.set_bit(255, false);
    BigUint::from_bytes_le(&input.signature[32..]) < *L
        && Point::from_y(Fe::new(y), false).is_some()
}

/// Any failure ends a subject's part in the run. But nobody can mend an installed library, so
/// that loses only the operations that it gets wrong.
fn examine(
    spec: &mut Spec,
    subject: &mut record::Subject,
    vectors: &[Vector],
    supervisor: &Supervisor,
) -> Result<Option<Vec<String>>, WorkerError> {
    let Some(findings) = ask(spec, vectors, |_| true, supervisor)? else {
        return Ok(None);
    };
    subject.randomised = findings.is_randomised;
    subject.failure = findings.failures.into_iter().next();
    let is_found = matches!(spec, Spec::Library(library) if library.was_found);
    if subject.failure.is_none() || !is_found {
        return Ok(Some(Vec::new()));
    }
    let (mut sound, mut warnings) = (Vec::new(), Vec::new());
    for op in Op::calls().filter(|op| op.steps().is_empty()) {
        let Some(findings) = ask(spec, vectors, |it| it == op, supervisor)? else {
            return Ok(None);
        };
        match findings.failures.first() {
            Some(failure) => {
                warnings.push(format!("{op} of {} is left out: {failure}.", subject.name))
            }
            None => sound.push(op),
        }
    }
    // With no one operation to blame, the failure stands.
    if let (Spec::Library(library), false) = (&mut *spec, warnings.is_empty()) {
        library.api.keep(&sound);
        subject.failure = None;
    }
    Ok(Some(warnings))
}

fn ask(
    spec: &Spec,
    vectors: &[Vector],
    is_wanted: impl Fn(Op) -> bool,
    supervisor: &Supervisor,
) -> Result<Option<Findings>, WorkerError> {
    let wanted = vectors.iter().filter(|it| is_wanted(it.op));
    let suite = Suite {
        vectors: wanted.cloned().collect(),
        is_thorough: false,
    };
    check::check(spec, &suite, supervisor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_with_a_known_fault_must_still_refuse_forgeries() {
        let vectors = check::builtin(|op| op == Op::Ed25519Verify);
        let is_asked = |name: &str| {
            let vector = vectors.iter().find(|it| it.name == name).unwrap();
            is_well_formed(&vector.input)
        };
        assert!(["S + 1", "A negated", "another message"].map(is_asked) == [true; 3]);
        assert!(["S + L", "S = L", "A off the curve"].map(is_asked) == [false; 3]);
    }
}
