//! Reads test vectors from JSON: Project Wycheproof's layouts, old and new, and arrays of cases.

mod case;

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::answers::Vector;
use case::{Case, Unusable};

/// Where an object keeps its groups or its cases.
const LISTS: [&str; 6] = [
    "testGroups",
    "tests",
    "testCases",
    "cases",
    "vectors",
    "testVectors",
];

/// Wycheproof's types of group whose cases are raw bytes, in every spelling that it has had.
const RAW_TYPES: [&str; 6] = [
    "xdhcomp",
    "ecdhcomp",
    "echdcomp",
    "eddsaverify",
    "eddsaver",
    "eddsa",
];

#[derive(Debug, Default)]
pub struct Vectors {
    pub vectors: Vec<Vector>,
    cases: usize,
    /// Those of the cases that came without a result.
    open: usize,
    /// Cases that need not succeed, with a key or signature of a length that no API here can take.
    wrong_length: usize,
    /// Cases for another curve or kind of test, and what those are called.
    foreign: usize,
    foreign_names: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum VectorError {
    #[error("it is cut off")]
    CutOff,
    #[error("it is not JSON")]
    Syntax(#[source] serde_json::Error),
    #[error(
        "it is not in Wycheproof's JSON layout, which has `testGroups` with `tests`, nor an array of cases"
    )]
    Layout,
    #[error("it has no case of type XdhComp on curve25519, or EddsaVerify on edwards25519{0}")]
    NoCases(String),
    #[error("test {id}: {problem}")]
    Case { id: u64, problem: String },
}

/// `source` starts each vector's name.
pub fn parse(source: &str, text: &str) -> Result<Vectors, VectorError> {
    // A stream of values, since some tools write a case a line.
    let values = serde_json::Deserializer::from_str(text).into_iter();
    let values: Vec<Value> = values
        .collect::<Result<_, _>>()
        .map_err(|it| match it.is_eof() {
            true => VectorError::CutOff,
            false => VectorError::Syntax(it),
        })?;
    let mut found = Vectors::default();
    for value in &values {
        if !value.is_array() && list_in(value).is_none() && !Case::alone(value).has_inputs() {
            return Err(VectorError::Layout);
        }
        found.read(source, value, &mut Vec::new())?;
    }
    if found.cases + found.wrong_length == 0 {
        let others = match found.foreign {
            0 => String::new(),
            count => format!("; its {count} cases are for {}", found.foreign_list()),
        };
        return Err(VectorError::NoCases(others));
    }
    Ok(found)
}

fn list_in(object: &Value) -> Option<&Value> {
    LISTS
        .iter()
        .map(|key| &object[key])
        .find(|it| it.is_array())
}

impl Vectors {
    /// `around` is the objects that hold `value`, the outermost first.
    fn read<'a>(
        &mut self,
        source: &str,
        value: &'a Value,
        around: &mut Vec<&'a Value>,
    ) -> Result<(), VectorError> {
        if let Some(items) = value.as_array() {
            return items
                .iter()
                .try_for_each(|it| self.read(source, it, around));
        }
        around.push(value);
        match list_in(value) {
            Some(list) => self.read(source, list, around)?,
            None => self.add(source, &Case::new(around))?,
        }
        around.pop();
        Ok(())
    }

    fn add(&mut self, source: &str, case: &Case) -> Result<(), VectorError> {
        if let Some(name) = foreign_name(case) {
            self.foreign += 1;
            self.foreign_names.insert(name.to_owned());
            return Ok(());
        }
        let position = self.cases + self.wrong_length + self.foreign;
        let id = case.id().unwrap_or(position as u64);
        match case.vectors(source, id) {
            Ok(vectors) => {
                self.vectors.extend(vectors);
                self.cases += 1;
                self.open += usize::from(!case.has_result());
            }
            Err(Unusable::WrongLength) => self.wrong_length += 1,
            Err(Unusable::Malformed(problem)) => return Err(VectorError::Case { id, problem }),
        }
        Ok(())
    }

    fn foreign_list(&self) -> String {
        Vec::from_iter(self.foreign_names.iter().take(5).map(String::as_str)).join(", ")
    }
}

/// The other curve, kind of test or algorithm that a case is for.
fn foreign_name<'a>(case: &Case<'a>) -> Option<&'a str> {
    let (curve, group_type) = (case.curve(), case.group_type());
    let is_raw = |name: &str| RAW_TYPES.contains(&name.to_lowercase().as_str());
    let is_ours = |name: &str| {
        name.ends_with("25519") || ["xdh", "eddsa"].contains(&name.to_lowercase().as_str())
    };
    let algorithm = case
        .algorithm()
        .filter(|_| curve.is_none() && group_type.is_none());
    (curve.or(algorithm).filter(|it| !is_ours(it))).or(group_type.filter(|it| !is_raw(it)))
}

/// What became of the file's cases.
impl fmt::Display for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} cases to test", self.cases)?;
        let others = format!(
            "skipped as for another curve or kind of test ({})",
            self.foreign_list()
        );
        let counts = [
            (
                self.open,
                "of them without a result, which the model supplies",
            ),
            (
                self.wrong_length,
                "refused for the length of a key or signature",
            ),
            (self.foreign, &others),
        ];
        let mut counts = counts.into_iter().filter(|it| it.0 > 0);
        counts.try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}
