//! One question for a subject, and the answers that are right.

use serde::{Deserialize, Serialize};
use speed25519_kernels::reference::cases::{Question, SignCase, VerifyCase, X25519Case};

use crate::ops::{Input, Op, Output};

pub const BASE_POINT: [u8; 32] = {
    let mut u = [0; 32];
    u[0] = 9;
    u
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    pub name: String,
    pub op: Op,
    pub input: Input,
    pub expected: Expected,
    pub latitude: Latitude,
    /// What it has in common with many others, of whose failures only the first few are named.
    #[serde(skip)]
    pub kind: Option<&'static str>,
    #[serde(skip)]
    pub topic: Option<Topic>,
}

/// How far a subject that is not ours may depart from the expected answer. Sound libraries differ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Latitude {
    None,
    /// No honest peer sends this input, so it may be refused; but not answered wrongly.
    MayRefuse,
    /// Either verdict is right.
    Contested,
    /// Contested, and the verdict decides whether the cases that follow from it are judged.
    Premise,
    /// Judged only if the subject accepted the last premise.
    FollowsFromPremise,
}

/// What is learnt about a subject from whether it accepts an input.
#[derive(Clone, Debug, PartialEq)]
pub enum Topic {
    Verification(Question),
    Twist,
    NonCanonicalU,
    ZeroSecret,
    /// A file has this case, and no verdict for it.
    Open {
        file: String,
        id: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expected {
    /// Success, with an output that starts so. Verification has no output.
    Output(#[serde(with = "hex")] Vec<u8>),
    /// That, or a refusal.
    OutputOrRefusal(#[serde(with = "hex")] Vec<u8>),
    Refusal,
    /// The shared secret is zero. Our backends must refuse; other APIs may have no way to.
    ZeroSecret,
}

impl Vector {
    pub fn new(name: impl ToString, op: Op, input: Input, expected: Expected) -> Vector {
        Vector {
            name: name.to_string(),
            op,
            input,
            expected,
            latitude: Latitude::None,
            kind: None,
            topic: None,
        }
    }

    /// The shared secret, and before it the public key if the case has the base point.
    pub fn agreeing(case: X25519Case) -> Vec<Vector> {
        let input = Input::new(case.secret, case.public);
        let expected = Expected::shared(&case.shared);
        let vector = |op| Vector::new(&case.name, op, input.clone(), expected.clone());
        let topics = [
            (case.shared == [0; 32], Topic::ZeroSecret),
            (case.is_non_canonical(), Topic::NonCanonicalU),
            (case.is_on_twist(), Topic::Twist),
        ];
        let mut topics = Vec::from_iter(topics.into_iter().filter(|it| it.0).map(|it| it.1));
        let mut shared = vector(Op::X25519Shared);
        if !topics.is_empty() {
            shared.latitude = Latitude::MayRefuse;
        }
        // With two grounds for a refusal, it would tell about neither.
        shared.topic = topics.pop().filter(|_| topics.is_empty());
        let base = (case.public == BASE_POINT).then(|| vector(Op::X25519Base));
        base.into_iter().chain([shared]).collect()
    }

    /// The public key, and the signature.
    pub fn signing(case: SignCase) -> Vec<Vector> {
        let key = Input::new(case.seed, case.public);
        let mut signed = key.clone();
        signed.message = case.message.into();
        let vector = |op, input, output: &[u8]| {
            Vector::new(&case.name, op, input, Expected::Output(output.into()))
        };
        vec![
            vector(Op::Ed25519Keygen, key, &case.public),
            vector(Op::Ed25519Sign, signed, &case.signature),
        ]
    }

    pub fn verifying(case: VerifyCase) -> Vector {
        let input = Input::signed(case.public, case.message.into(), case.signature);
        let expected = Expected::verdict(case.valid);
        let mut vector = Vector::new(case.name, Op::Ed25519Verify, input, expected);
        if case.contested {
            vector.latitude = Latitude::Contested;
        }
        vector
    }
}

impl Expected {
    pub fn shared(secret: &[u8]) -> Expected {
        match secret == [0; 32] {
            true => Expected::ZeroSecret,
            false => Expected::Output(secret.to_vec()),
        }
    }

    pub fn verdict(valid: bool) -> Expected {
        match valid {
            true => Expected::Output(Vec::new()),
            false => Expected::Refusal,
        }
    }

    /// What is wrong with an answer, if anything. `None` for an answer is a refusal.
    pub fn objection(&self, answer: Option<&Output>, is_ours: bool) -> Option<String> {
        use Expected::*;
        let (right, output) = match (self, answer) {
            (Output(_), None) => return Some("refused a valid input".to_owned()),
            (_, None) => return None,
            (Refusal, Some(_)) => return Some("accepted an invalid input".to_owned()),
            (ZeroSecret, Some(_)) if is_ours => {
                return Some("did not report the all-zero shared secret".to_owned());
            }
            (ZeroSecret, Some(output)) => (&[0; 32][..], output),
            (Output(right) | OutputOrRefusal(right), Some(output)) => (&right[..], output),
        };
        let given = &output[..right.len()];
        (given != right).then(|| format!("gave {}, not {}", hex::encode(given), hex::encode(right)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_backends_must_refuse_a_zero_secret() {
        let zero = Expected::shared(&[0; 32]);
        assert_eq!(zero.objection(None, true), None);
        assert_eq!(zero.objection(Some(&[0; 64]), false), None);
        assert!(zero.objection(Some(&[0; 64]), true).is_some());
        assert!(zero.objection(Some(&[1; 64]), false).is_some());
    }

    #[test]
    fn an_acceptable_case_may_be_refused_but_not_answered_wrongly() {
        let acceptable = Expected::OutputOrRefusal(vec![7; 32]);
        assert_eq!(acceptable.objection(None, true), None);
        assert_eq!(acceptable.objection(Some(&[7; 64]), true), None);
        assert!(acceptable.objection(Some(&[8; 64]), true).is_some());
    }
}
