//! The worker that puts a suite's questions to one subject.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use speed25519_kernels::reference::rfc::X25519_ITERATED;

use super::signing::{OtherSignature, may_randomise};
use super::vector::{BASE_POINT, Expected, Latitude, Vector};
use crate::ops::{Input, Op, Output};
use crate::subjects::{Spec, Subject};
use crate::worker::{Fault, Link, Task};

/// The lengths of batch that are asked in turn: part of a set of lanes, whole sets, and both.
const LENGTHS: [usize; 14] = [1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 64, 65, 130];

#[derive(Serialize, Deserialize)]
pub struct Checking {
    pub subject: Spec,
    pub vectors: Vec<Vector>,
    /// Whether RFC 7748's iteration follows them.
    pub iterate: bool,
}

/// One for each vector in turn, and then those of the iteration.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub accepted: bool,
    pub verdict: Verdict,
}

#[derive(Serialize, Deserialize)]
pub enum Verdict {
    Right,
    /// Right, though not the RFC's signature.
    Randomised,
    /// Any answer would have done.
    Unjudged,
    Wrong(String),
}

impl Task for Checking {
    const NAME: &str = "check";
    type Event = Reply;

    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }

    fn decode(bytes: &[u8]) -> Result<Checking, Fault> {
        Ok(postcard::from_bytes(bytes)?)
    }

    fn perform(&'static self, link: &mut Link<Reply>) -> Result<(), Fault> {
        link.turn(0, "its start-up code");
        let mut examiner = Examiner {
            spec: &self.subject,
            subject: self.subject.load()?,
            is_ours: self.subject.backend().is_some(),
            accepted_premise: false,
            random_signatures: BTreeMap::new(),
            link,
        };
        if self.subject.is_field_function() {
            examiner.link.turn(0, "its field arithmetic");
            if !examiner.subject.loops_are_right() {
                return Err(Fault::WrongAnswer);
            }
        }
        for vectors in calls(&self.vectors) {
            examiner.ask(vectors);
        }
        if self.iterate {
            examiner.iterate();
        }
        Ok(())
    }
}

struct Examiner<'a> {
    spec: &'a Spec,
    subject: Subject,
    is_ours: bool,
    accepted_premise: bool,
    /// The S that came with each R.
    random_signatures: BTreeMap<Vec<u8>, Vec<u8>>,
    link: &'a mut Link<Reply>,
}

impl Examiner<'_> {
    /// Makes one call, which takes several vectors only if it is a batch.
    fn ask(&mut self, vectors: &[Vector]) {
        let (op, count) = (vectors[0].op, vectors.len());
        let case = |index: usize| match &vectors[index].name {
            name if op.is_batch() => format!("{op}, item {} of {count}, {name}", index + 1),
            name => format!("{op}, {name}"),
        };
        match count {
            1 => self.link.turn(0, case(0)),
            _ => self.link.turn(0, format!("{op} of {count} items")),
        }
        let inputs = Vec::from_iter(vectors.iter().map(|it| it.input.clone()));
        for (index, answer) in self.subject.answers(op, &inputs).into_iter().enumerate() {
            self.reply(&vectors[index], &case(index), answer);
        }
    }

    fn reply(&mut self, vector: &Vector, case: &str, answer: Option<Output>) {
        let accepted = answer.is_some();
        if vector.latitude == Latitude::Premise {
            self.accepted_premise = accepted;
        }
        let verdict = match self.judge(vector, answer) {
            Verdict::Wrong(objection) => Verdict::Wrong(format!("{case}: {objection}")),
            verdict => verdict,
        };
        self.link.send(Reply { accepted, verdict });
    }

    fn judge(&mut self, vector: &Vector, answer: Option<Output>) -> Verdict {
        match vector.latitude {
            _ if self.is_ours => {}
            Latitude::MayRefuse if answer.is_none() => return Verdict::Right,
            Latitude::Contested | Latitude::Premise => return Verdict::Unjudged,
            Latitude::FollowsFromPremise if !self.accepted_premise => return Verdict::Unjudged,
            Latitude::None | Latitude::MayRefuse | Latitude::FollowsFromPremise => {}
        }
        let Some(objection) = vector.expected.objection(answer.as_ref(), self.is_ours) else {
            return Verdict::Right;
        };
        let Some(signature) = answer.filter(|_| may_randomise(self.spec, vector.op)) else {
            return Verdict::Wrong(objection);
        };
        let cause = match OtherSignature::judge(&self.subject, &vector.input, &signature) {
            OtherSignature::Randomised if self.has_fresh_nonce(&signature) => {
                return Verdict::Randomised;
            }
            OtherSignature::Randomised => "its random nonce has come before, which gives keys away",
            OtherSignature::Deterministic => {
                "its signature is valid and the same each time, but its nonce is not RFC 8032's"
            }
            OtherSignature::Invalid => "its signature is invalid",
        };
        Verdict::Wrong(format!("{cause}: {objection}"))
    }

    fn has_fresh_nonce(&mut self, signature: &Output) -> bool {
        let (r, s) = signature.split_at(32);
        let earlier = self.random_signatures.insert(r.into(), s.into());
        earlier.is_none_or(|earlier| earlier == s)
    }

    /// Each result becomes the next scalar, and each scalar the next point.
    fn iterate(&mut self) {
        let mut input = Input::new(BASE_POINT, BASE_POINT);
        let mut done = 1;
        for (iterations, result) in X25519_ITERATED.into_iter().filter(|it| it.0 <= 1000) {
            let name = format!("RFC 7748's iteration {iterations}");
            for _ in done..iterations {
                self.link.turn(0, Op::X25519Shared);
                let output = self
                    .subject
                    .answer(Op::X25519Shared, &input)
                    .unwrap_or([0; 64]);
                input = Input::new(output.as_chunks().0[0], *input.secret());
            }
            done = iterations;
            let expected = Expected::Output(hex::decode(result).expect("the RFC's are in hex"));
            self.ask(&[Vector::new(name, Op::X25519Shared, input.clone(), expected)]);
        }
    }
}

/// Divides vectors into calls: one each, or several of a batch operation.
fn calls(mut rest: &[Vector]) -> impl Iterator<Item = &[Vector]> {
    let mut lengths = LENGTHS.into_iter().cycle();
    std::iter::from_fn(move || {
        let op = rest.first()?.op;
        let most = if op.is_batch() { lengths.next()? } else { 1 };
        let length = rest.iter().take(most).take_while(|it| it.op == op).count();
        rest.split_off(..length)
    })
}
