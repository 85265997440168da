//! One question for a subject, and the answers that are right.

use serde::{Deserialize, Serialize};

use crate::ops::Op;
use crate::ops::{Input, Output};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    pub name: String,
    pub op: Op,
    pub input: Input,
    pub expected: Expected,
    /// Other libraries' rules legitimately differ, so only our backends are asked.
    pub contested: bool,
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
            contested: false,
        }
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
