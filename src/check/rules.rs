//! Puts into words what a subject accepts, where sound libraries differ.

use std::collections::{BTreeMap, BTreeSet};

use speed25519_kernels::reference::cases::Question;

use super::Findings;
use crate::answers::Topic;

/// Each point's heading, and what the subject does.
pub type Rule = Vec<(&'static str, &'static str)>;

/// What a subject does with a topic's inputs.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Stance {
    Accepted,
    Some,
    Refused,
    /// On at least one.
    Crashes,
}

impl Stance {
    pub(super) fn of(is_accepted: bool) -> Stance {
        match is_accepted {
            true => Stance::Accepted,
            false => Stance::Refused,
        }
    }

    fn and(self, other: Stance) -> Stance {
        match (self, other) {
            (Stance::Crashes, _) | (_, Stance::Crashes) => Stance::Crashes,
            _ if self == other => self,
            _ => Stance::Some,
        }
    }
}

/// `None` unless it was asked them all.
fn stance(findings: &Findings, topic: Topic) -> Option<Stance> {
    let stances = findings.stances.iter().filter(|it| it.0 == topic);
    let stances: Vec<Stance> = stances.map(|it| it.1).collect::<Option<_>>()?;
    stances.into_iter().reduce(Stance::and)
}

pub fn verification(findings: &Findings) -> Option<Rule> {
    use Question::*;
    use Stance::{Accepted, Crashes, Refused};
    let on = |question| stance(findings, Topic::Verification(question));
    let non_canonical_r = match (on(NonCanonicalR)?, on(ReencodedR)?) {
        (Refused, Accepted | Stance::Some) => "re-encoded",
        (stance, _) => stance.into(),
    };
    // Most of these cases are invalid on other grounds too, so one that is accepted is enough.
    let one_accepted = (Topic::Verification(LargeS), Some(Accepted));
    let large_s = match findings.stances.contains(&one_accepted) {
        true => Accepted,
        false => on(LargeS)?,
    };
    let equation = match (on(Cofactored)?, on(UnreducedK)?, on(MixedOrder)?) {
        (Crashes, ..) | (_, Crashes, _) | (.., Crashes) => "unknown",
        (Accepted, ..) => "cofactored",
        (Stance::Some, ..) => "partly cofactored",
        // Without mixed orders the two equations accept the same.
        (Refused, _, Refused) => "either",
        (Refused, Refused, _) => "cofactorless",
        (Refused, ..) => "cofactorless, k unreduced",
    };
    Some(vec![
        ("S >= L", large_s.into()),
        ("non-canonical A", on(NonCanonicalA)?.into()),
        ("non-canonical R", non_canonical_r),
        ("small A", on(SmallA)?.into()),
        ("small R", on(SmallR)?.into()),
        ("mixed order", on(MixedOrder)?.into()),
        ("equation", equation),
    ])
}

pub fn agreement(findings: &Findings) -> Option<Rule> {
    let on = |topic| stance(findings, topic).map(Into::into);
    Some(vec![
        ("non-canonical u", on(Topic::NonCanonicalU)?),
        ("u on the twist", on(Topic::Twist)?),
        ("all-zero secret", on(Topic::ZeroSecret)?),
    ])
}

/// For each file with cases that have no verdict, the numbers of those that were accepted.
pub fn open_cases(findings: &Findings) -> Vec<(&str, String)> {
    let mut by_file: BTreeMap<&str, BTreeSet<u64>> = BTreeMap::new();
    for (topic, stance) in &findings.stances {
        if let Topic::Open { file, id } = topic {
            by_file
                .entry(file)
                .or_default()
                .extend((*stance == Some(Stance::Accepted)).then_some(id));
        }
    }
    by_file
        .into_iter()
        .map(|(file, ids)| (file, ranges(ids)))
        .collect()
}

/// Such as `0-2, 7`.
fn ranges(numbers: BTreeSet<u64>) -> String {
    let numbers = Vec::from_iter(numbers);
    let ranges = numbers.chunk_by(|a, b| b - a == 1).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    match numbers.is_empty() {
        true => "none".to_owned(),
        false => Vec::from_iter(ranges).join(", "),
    }
}
