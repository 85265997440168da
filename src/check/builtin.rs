//! The RFCs' vectors, and the edge cases that the kernels' big-integer model generates.

use speed25519_kernels::reference::cases::{self, Kinds, Question, SignCase};
use speed25519_kernels::reference::curve::L;

use crate::answers::{Expected, Latitude, Topic, Vector};
use crate::ops::{self, Input, Op, Source};

/// Each operation is tried on this many ordinary inputs, with a message of each length below it.
/// That goes twice round SHA-512's block.
const ORDINARY_INPUTS: u32 = 256;

/// The few vectors that precede every measurement. The model is slow, so it makes only those of
/// the operations that are `wanted`.
pub fn vectors(wanted: impl Fn(Op) -> bool) -> Vec<Vector> {
    let mut vectors = Vec::new();
    if wanted(Op::X25519Base) || wanted(Op::X25519Shared) {
        vectors.extend(cases::x25519().into_iter().flat_map(Vector::agreeing));
    }
    if wanted(Op::Ed25519Keygen) || wanted(Op::Ed25519Sign) {
        vectors.extend(cases::signing().into_iter().flat_map(Vector::signing));
    }
    if wanted(Op::Ed25519Verify) {
        vectors.extend(cases::verifying().into_iter().map(Vector::verifying));
    }
    vectors.retain(|vector| wanted(vector.op));
    vectors
}

/// Those, then cases of every kind of known bug, and those that tell the subject's rules.
pub fn thorough(wanted: impl Fn(Op) -> bool) -> Vec<Vector> {
    let mut vectors = vectors(&wanted);
    if wanted(Op::X25519Base) || wanted(Op::X25519Shared) {
        vectors.extend(of_kinds(cases::x25519_kinds(), Vector::agreeing));
    }
    vectors.extend(of_kinds(cases::signing_kinds(), |case: SignCase| {
        let verified = Vector::verifying(case.clone().into());
        Vector::signing(case).into_iter().chain([verified])
    }));
    if wanted(Op::Ed25519Verify) {
        vectors.extend(of_kinds(cases::verifying_kinds(), |it| {
            [Vector::verifying(it)]
        }));
        // A range check can let through just a few values, so every such case counts for the rule.
        for vector in vectors.iter_mut().filter(|it| has_large_s(it)) {
            vector.topic = Some(Topic::Verification(Question::LargeS));
        }
        vectors.extend(under_the_identity());
        let probes = cases::rule_probes().into_iter();
        vectors.extend(probes.map(|(question, case)| Vector {
            topic: Some(Topic::Verification(question)),
            ..Vector::verifying(case)
        }));
    }
    vectors.extend(Op::top().filter(|&op| wanted(op)).flat_map(ordinary));
    vectors.retain(|vector| wanted(vector.op));
    vectors
}

fn has_large_s(vector: &Vector) -> bool {
    let s = &vector.input.signature[32..];
    s.iter().rev().ge(&L.to_bytes_be())
}

fn of_kinds<Case, Vectors: IntoIterator<Item = Vector>>(
    kinds: Kinds<Case>,
    vectors_of: impl Fn(Case) -> Vectors,
) -> Vec<Vector> {
    let of_kind = |(kind, cases): (_, Vec<Case>)| {
        let vectors = cases.into_iter().flat_map(&vectors_of);
        vectors.map(move |vector| Vector {
            name: format!("{kind}: {}", vector.name),
            kind: Some(kind),
            ..vector
        })
    };
    kinds.into_iter().flat_map(of_kind).collect()
}

fn under_the_identity() -> Vec<Vector> {
    let kinds = vec![(
        "S at an edge, under the identity",
        cases::under_the_identity(),
    )];
    let mut vectors = of_kinds(kinds, |case| [Vector::verifying(case)]);
    for vector in &mut vectors {
        vector.latitude = Latitude::FollowsFromPremise;
    }
    vectors[0].latitude = Latitude::Premise;
    vectors
}

/// For slips in a limb's bound, which come on no special value, but once in so many inputs.
fn ordinary(op: Op) -> Vec<Vector> {
    let mut source = Source::new(ops::reference(), op as u64 + 1);
    let inputs = (0..ORDINARY_INPUTS).flat_map(|length| source.take(op, Some(length), 1));
    let vectors = generated(op, &Vec::from_iter(inputs)).collect();
    of_kinds(vec![("an ordinary input", vectors)], |vector| [vector])
}

/// Questions on inputs of the kind that a run times, with the reference backend's answers.
pub fn generated(op: Op, inputs: &[Input]) -> impl Iterator<Item = Vector> {
    inputs.iter().enumerate().map(move |(index, input)| {
        let expected = Expected::Output(op.answer(ops::reference(), input));
        Vector::new(
            format!("generated input {index}"),
            op,
            input.clone(),
            expected,
        )
    })
}

#[cfg(all(test, feature = "peers"))]
mod tests {
    use super::*;
    use crate::subjects::{Peer, Spec};

    fn answers(spec: &Spec, vectors: &[Vector]) -> Vec<Option<[u8; 64]>> {
        let subject = spec.load().unwrap();
        let answer = |vector: &Vector| subject.answer(vector.op, &vector.input);
        vectors.iter().map(answer).collect()
    }

    #[test]
    fn every_backend_agrees_with_aws_lc_on_every_case_contested_or_not() {
        let vectors = thorough(|_| true);
        assert!(
            vectors
                .iter()
                .any(|vector| vector.latitude == Latitude::Contested)
        );
        let theirs = answers(&Spec::Peer(Peer::AwsLc), &vectors);
        for spec in Spec::builtin()
            .iter()
            .filter(|spec| spec.backend().is_some())
        {
            for ((vector, ours), theirs) in vectors.iter().zip(answers(spec, &vectors)).zip(&theirs)
            {
                assert_eq!(
                    ours,
                    *theirs,
                    "{} in {}: {}",
                    spec.name(),
                    vector.op,
                    vector.name
                );
            }
        }
    }
}
