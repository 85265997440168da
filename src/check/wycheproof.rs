//! Reads test vectors in the JSON layout of Project Wycheproof.

use serde::Deserialize;

use super::vector::{Expected, Vector};
use crate::ops::Input;
use crate::ops::Op;

#[derive(Debug, Default)]
pub struct Vectors {
    pub vectors: Vec<Vector>,
    /// Cases that need not succeed, with a key or signature of a length that no API here can take.
    pub wrong_length: usize,
    /// Cases in groups for another curve or kind of test.
    pub foreign: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum VectorError {
    #[error("it is cut off")]
    CutOff,
    #[error("it is not in Wycheproof's JSON layout")]
    Layout(#[source] serde_json::Error),
    #[error("it has no case of type XdhComp on curve25519, or EddsaVerify on edwards25519")]
    NoCases,
    #[error("test {id}: {problem}")]
    Case { id: u64, problem: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    test_groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    #[serde(rename = "type")]
    kind: String,
    curve: Option<String>,
    /// Older files call it `key`. Other kinds of test have other things here.
    #[serde(rename = "publicKey", alias = "key", default)]
    key: serde_json::Value,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    #[serde(rename = "tcId")]
    id: u64,
    comment: Option<String>,
    result: Verdict,
    #[serde(flatten)]
    fields: serde_json::Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Valid,
    Invalid,
    Acceptable,
}

/// Why a case gives no vector.
enum Unusable {
    WrongLength(&'static str),
    Malformed(String),
}

/// `source` starts each vector's name.
pub fn parse(source: &str, text: &str) -> Result<Vectors, VectorError> {
    let file: File = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => VectorError::CutOff,
        false => VectorError::Layout(error),
    })?;
    let mut found = Vectors::default();
    for group in &file.test_groups {
        let Some(op) = group.op() else {
            found.foreign += group.tests.len();
            continue;
        };
        for test in &group.tests {
            let question = match op {
                Op::X25519Shared => test.agreement(),
                _ => test.verification(&group.key),
            };
            let problem = match question {
                Ok((input, expected)) => {
                    found
                        .vectors
                        .push(Vector::new(test.name(source), op, input, expected));
                    continue;
                }
                Err(Unusable::WrongLength(_)) if test.result != Verdict::Valid => {
                    found.wrong_length += 1;
                    continue;
                }
                Err(Unusable::WrongLength(field)) => format!("`{field}` has the wrong length"),
                Err(Unusable::Malformed(problem)) => problem,
            };
            return Err(VectorError::Case {
                id: test.id,
                problem,
            });
        }
    }
    if found.vectors.len() + found.wrong_length == 0 {
        return Err(VectorError::NoCases);
    }
    Ok(found)
}

impl Group {
    fn op(&self) -> Option<Op> {
        let curve = self.curve.as_deref().or(self.key["curve"].as_str());
        match self.kind.to_lowercase().as_str() {
            _ if curve.is_some_and(|curve| !curve.ends_with("25519")) => None,
            "xdhcomp" => Some(Op::X25519Shared),
            "eddsaverify" => Some(Op::Ed25519Verify),
            _ => None,
        }
    }
}

impl Test {
    fn name(&self, source: &str) -> String {
        match self.comment.as_deref() {
            None | Some("") => format!("{source} tcId {}", self.id),
            Some(comment) => format!("{source} tcId {} ({comment})", self.id),
        }
    }

    fn agreement(&self) -> Result<(Input, Expected), Unusable> {
        let input = Input::new(
            array(&self.fields, "private")?,
            array(&self.fields, "public")?,
        );
        if self.result == Verdict::Invalid {
            let is_zero = array(&self.fields, "shared").is_ok_and(|shared| shared == [0; 32]);
            return Ok((
                input,
                if is_zero {
                    Expected::ZeroSecret
                } else {
                    Expected::Refusal
                },
            ));
        }
        let shared: [u8; 32] = array(&self.fields, "shared")?;
        let expected = match self.result {
            Verdict::Acceptable => Expected::OutputOrRefusal(shared.into()),
            _ => Expected::shared(&shared),
        };
        Ok((input, expected))
    }

    fn verification(&self, key: &serde_json::Value) -> Result<(Input, Expected), Unusable> {
        let message = bytes(&self.fields, "msg")?.into();
        let input = Input::signed(array(key, "pk")?, message, array(&self.fields, "sig")?);
        let expected = match self.result {
            Verdict::Acceptable => Expected::OutputOrRefusal(Vec::new()),
            verdict => Expected::verdict(verdict == Verdict::Valid),
        };
        Ok((input, expected))
    }
}

fn bytes(object: &serde_json::Value, field: &str) -> Result<Vec<u8>, Unusable> {
    let text = object[field].as_str();
    let text = text.ok_or_else(|| Unusable::Malformed(format!("`{field}` is missing")))?;
    hex::decode(text.trim()).map_err(|_| Unusable::Malformed(format!("`{field}` is not in hex")))
}

fn array<const N: usize>(
    object: &serde_json::Value,
    field: &'static str,
) -> Result<[u8; N], Unusable> {
    bytes(object, field)?
        .try_into()
        .map_err(|_| Unusable::WrongLength(field))
}
