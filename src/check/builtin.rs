//! The RFCs' vectors, and the edge cases that the kernels' big-integer model generates.

use speed25519_kernels::reference::cases;

use super::vector::{Expected, Vector};
use crate::ops::{self, Input, Op};

pub const BASE_POINT: [u8; 32] = {
    let mut u = [0; 32];
    u[0] = 9;
    u
};

/// The vectors of the operations that are `wanted`. The model is slow, so no others are made.
pub fn vectors(wanted: impl Fn(Op) -> bool) -> Vec<Vector> {
    let mut vectors = Vec::new();
    if wanted(Op::X25519Base) || wanted(Op::X25519Shared) {
        vectors.extend(cases::x25519().into_iter().flat_map(agreeing));
    }
    if wanted(Op::Ed25519Keygen) || wanted(Op::Ed25519Sign) {
        vectors.extend(cases::signing().into_iter().flat_map(signing));
    }
    if wanted(Op::Ed25519Verify) {
        vectors.extend(cases::verifying().into_iter().map(verifying));
    }
    vectors.retain(|vector| wanted(vector.op));
    vectors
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

fn agreeing(case: cases::X25519Case) -> Vec<Vector> {
    let (input, expected) = (
        Input::new(case.secret, case.public),
        Expected::shared(&case.shared),
    );
    let base = (case.public == BASE_POINT).then_some(Op::X25519Base);
    let vector = |op| Vector::new(&case.name, op, input.clone(), expected.clone());
    base.into_iter()
        .chain([Op::X25519Shared])
        .map(vector)
        .collect()
}

fn signing(case: cases::SignCase) -> [Vector; 2] {
    let key = Input::new(case.seed, case.public);
    let mut signed = key.clone();
    signed.message = case.message.into();
    [
        Vector::new(
            &case.name,
            Op::Ed25519Keygen,
            key,
            Expected::Output(case.public.into()),
        ),
        Vector::new(
            &case.name,
            Op::Ed25519Sign,
            signed,
            Expected::Output(case.signature.into()),
        ),
    ]
}

fn verifying(case: cases::VerifyCase) -> Vector {
    let input = Input::signed(case.public, case.message.into(), case.signature);
    let vector = Vector::new(
        case.name,
        Op::Ed25519Verify,
        input,
        Expected::verdict(case.valid),
    );
    Vector {
        contested: case.contested,
        ..vector
    }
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
        let vectors = vectors(|_| true);
        assert!(vectors.iter().any(|vector| vector.contested));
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
