//! Tests subjects against known answers, each in a process of its own.

mod builtin;
mod bulk;
pub mod file;
pub mod rules;

use std::collections::{BTreeMap, BTreeSet};

use crate::answers::{Checking, Latitude, Reply, Topic, Vector, Verdict};
use crate::ops::{Level, Op};
use crate::subjects::Spec;
use crate::worker::{Ending, Failure, Supervisor, WorkerError};
pub use builtin::generated;
use rules::Stance;

/// The most wrong answers of one operation and kind that are named.
const NAMED_OF_A_KIND: usize = 2;

/// After so many crashes, a subject is asked no more.
const MOST_CRASHES: usize = 200;

/// What to ask of each subject. Whatever needs an operation that a subject lacks is left out.
pub struct Suite {
    pub vectors: Vec<Vector>,
    /// Also iterate X25519 1,000 times, as RFC 7748 does, and after a crash go on with the next case.
    pub is_thorough: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub passed: usize,
    /// Wrong answers, crashes and a hang.
    pub failed: usize,
    /// Not judged: beyond its API, where libraries' rules legitimately differ, or never reached.
    pub left_out: usize,
    /// What failed, but of many of a kind only the first and their number.
    pub failures: Vec<String>,
    /// It signs one input differently each time, so its signatures were judged by verifying.
    pub is_randomised: bool,
    /// What it did with each input that has a topic. `None` if that was never reached.
    stances: Vec<(Topic, Option<Stance>)>,
    wrong_by_kind: BTreeMap<(Op, &'static str), usize>,
    crashes: usize,
    /// The operations in which it has passed a case.
    working: BTreeSet<Op>,
}

/// The few vectors that precede every measurement, of the operations that are `wanted`.
pub fn builtin(wanted: impl Fn(Op) -> bool) -> Vec<Vector> {
    bulk::with_bulk(builtin::vectors(|op| bulk::is_needed(op, &wanted)), &wanted)
}

/// Every built-in vector of the operations that are `wanted`, and the user's `own`.
pub fn thorough(wanted: impl Fn(Op) -> bool, own: Vec<Vector>) -> Vec<Vector> {
    let mut vectors = builtin::thorough(|op| bulk::is_needed(op, &wanted));
    vectors.extend(own);
    bulk::with_bulk(vectors, |op| wanted(op) || op.level() == Level::Top)
}

/// `None` when interrupted.
pub fn check(
    subject: &Spec,
    suite: &Suite,
    supervisor: &Supervisor,
) -> Result<Option<Findings>, WorkerError> {
    let is_ours = subject.backend().is_some();
    let is_worth_asking = |it: &&Vector| {
        subject.has(it.op)
            && subject.takes_message_of(it.input.message.len())
            && (is_ours || it.latitude != Latitude::Contested || it.topic.is_some())
    };
    let vectors = Vec::from_iter(suite.vectors.iter().filter(is_worth_asking));
    let mut findings = Findings {
        left_out: suite.vectors.len() - vectors.len(),
        ..Findings::default()
    };
    let mut rest = vectors.into_iter();
    loop {
        let task = Checking {
            subject: subject.clone(),
            vectors: rest.clone().cloned().collect(),
            iterate: suite.is_thorough && subject.has(Op::X25519Shared),
        };
        let failure = match supervisor.run(&task, |reply| findings.add(rest.next(), reply))? {
            Ending::Finished => break,
            Ending::Interrupted => return Ok(None),
            Ending::Failed(failure) => failure,
        };
        let may_go_on = findings.add_ending(rest.next(), &failure);
        if !(may_go_on && suite.is_thorough) {
            break;
        }
    }
    for vector in rest {
        findings.left_out += 1;
        findings.add_stance(Some(vector), None);
    }
    findings.count_the_unnamed();
    Ok(Some(findings))
}

impl Findings {
    fn add_stance(&mut self, vector: Option<&Vector>, stance: Option<Stance>) {
        let topic = vector.and_then(|it| it.topic.clone());
        self.stances.extend(topic.map(|it| (it, stance)));
    }

    /// Says whether the cases after `vector` are worth a new process. They are not if the subject
    /// hangs, which takes long, or if the operation has never worked.
    fn add_ending(&mut self, vector: Option<&Vector>, failure: &Failure) -> bool {
        self.failed += 1;
        let is_crash = failure.what.starts_with("crashed");
        self.add_stance(vector, is_crash.then_some(Stance::Crashes));
        self.crashes += usize::from(is_crash);
        if !is_crash || self.crashes <= NAMED_OF_A_KIND {
            self.failures.push(failure.to_string());
        }
        let has_worked = vector.is_some_and(|it| self.working.contains(&it.op));
        is_crash && has_worked && self.crashes < MOST_CRASHES
    }

    /// The iteration's replies have no vector.
    fn add(&mut self, vector: Option<&Vector>, reply: Reply) {
        self.add_stance(vector, Some(Stance::of(reply.accepted)));
        if matches!(reply.verdict, Verdict::Right | Verdict::Randomised) {
            self.working.extend(vector.map(|it| it.op));
        }
        match reply.verdict {
            Verdict::Right => self.passed += 1,
            Verdict::Randomised => (self.passed, self.is_randomised) = (self.passed + 1, true),
            Verdict::Unjudged => self.left_out += 1,
            Verdict::Wrong(case) => {
                self.failed += 1;
                if let Some(kind) = vector.and_then(|it| Some((it.op, it.kind?))) {
                    let count = self.wrong_by_kind.entry(kind).or_default();
                    *count += 1;
                    if *count > NAMED_OF_A_KIND {
                        return;
                    }
                }
                self.failures.push(format!("wrong answer in {case}"));
            }
        }
    }

    fn count_the_unnamed(&mut self) {
        for (&(op, kind), &count) in &self.wrong_by_kind {
            if count > NAMED_OF_A_KIND {
                let more = count - NAMED_OF_A_KIND;
                self.failures
                    .push(format!("{more} more wrong in {op}, {kind}"));
            }
        }
        if self.crashes > NAMED_OF_A_KIND {
            let more = self.crashes - NAMED_OF_A_KIND;
            self.failures.push(format!("{more} more crashed"));
        }
    }
}
