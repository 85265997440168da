//! Makes terms, as simple as their operands allow. Each rule is an identity on integers.

use super::{Bits, Node, Term, Terms, UNKNOWN};
use crate::semantics::{Op, map_three, ones};

impl Terms {
    pub fn apply(&mut self, op: Op, arguments: [Term; 3]) -> Term {
        if let [Some(a), Some(b), Some(c)] = map_three(arguments, |term| self.value(term)) {
            return self.constant(op.evaluate([a, b, c]));
        }
        match self.known_bits(op, arguments) {
            Some(Bits { may, must }) if may == must => self.constant(must.into()),
            bits => self
                .simpler(op, arguments)
                .unwrap_or_else(|| self.push(Node::Apply(op, arguments), bits)),
        }
    }

    fn known_bits(&self, op: Op, arguments: [Term; 3]) -> Option<Bits> {
        let [a, b, c] = map_three(arguments, |term| self.bits(term).unwrap_or(UNKNOWN));
        let monotone = |pick: fn(Bits) -> u64| {
            op.evaluate(map_three([a, b, c], |bits| pick(bits).into())) as u64
        };
        let (may, must) = match op {
            Op::Add | Op::Sub | Op::Mul | Op::Signed { .. } => return None,
            Op::Bits { from, count } if !self.is_word(arguments[0]) => {
                match self.borrow(arguments[0], from) {
                    Some(word) => (word & ones(count) as u64, word & ones(count) as u64),
                    None => (ones(count) as u64, 0),
                }
            }
            Op::Bits { .. } | Op::Join { .. } | Op::And | Op::Or => {
                (monotone(|bits| bits.may), monotone(|bits| bits.must))
            }
            Op::Xor => (
                (a.may | b.may) & !(a.must & b.must),
                (a.must & !b.may) | (b.must & !a.may),
            ),
            Op::Select => (b.may | c.may, b.must & c.must),
            Op::IsZero => ((a.must == 0).into(), 0),
        };
        Some(Bits { may, must })
    }

    /// The bits from `from` up of a difference of two words, if their known bits decide those.
    fn borrow(&self, difference: Term, from: u8) -> Option<u64> {
        let Node::Apply(Op::Sub, [a, b, _]) = self.node(difference) else {
            return None;
        };
        let (a, b) = (self.bits(a)?, self.bits(b)?);
        let [least, most] = [(a.must, b.may), (a.may, b.must)]
            .map(|(a, b)| (i128::from(a) - i128::from(b)) >> from);
        (least == most).then_some(least as u64)
    }

    /// An equal term that needs no such node.
    fn simpler(&mut self, op: Op, [a, b, c]: [Term; 3]) -> Option<Term> {
        let is = |term, value| self.value(term) == Some(value);
        let covers = |x, y| matches!((self.bits(x), self.bits(y)), (Some(x), Some(y)) if y.may & !x.must == 0);
        match op {
            Op::Bits { from, count } => self.simpler_bits(a, from, count),
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Join { .. } if is(b, 0) => Some(a),
            Op::Add | Op::Or | Op::Xor | Op::Join { at: 0 } if is(a, 0) => Some(b),
            Op::And | Op::Or if a == b => Some(a),
            Op::And if covers(b, a) => Some(a),
            Op::And if covers(a, b) => Some(b),
            Op::Select if is(a, 1) || b == c => Some(b),
            Op::Select if is(a, 0) => Some(c),
            Op::Xor if a == b => Some(self.constant(0)),
            Op::Add | Op::And | Op::Or | Op::Xor => self
                .simpler_commutative(op, a, b)
                .or_else(|| self.simpler_commutative(op, b, a)),
            Op::Join { at } => self.rejoined(a, b, at),
            _ => None,
        }
    }

    fn simpler_commutative(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let low_mask = self
            .value(b)
            .filter(|mask| mask & mask.wrapping_add(1) == 0);
        match (op, self.node(a)) {
            (Op::And, _) if low_mask.is_some() => {
                Some(self.extract(a, 0, low_mask?.count_ones() as u8))
            }
            (Op::Xor, Node::Apply(Op::Xor, [x, y, _] | [y, x, _])) if x == b => Some(y),
            (Op::Or | Op::Add, Node::Apply(Op::Join { at }, [low, high, _]))
                if self.value(low) == Some(0) && u128::from(self.bits(b)?.may) <= ones(at) =>
            {
                Some(self.join(b, high, at))
            }
            (Op::And | Op::Or | Op::Xor, Node::Apply(Op::Join { at: 32 }, [low, high, _])) => {
                let [low, high] = [(low, 0), (high, 32)].map(|(lane, from)| {
                    let other = self.extract(b, from, 32);
                    self.apply(op, [lane, other, lane])
                });
                Some(self.join(low, high, 32))
            }
            _ => None,
        }
    }

    pub fn join(&mut self, low: Term, high: Term, at: u8) -> Term {
        self.apply(Op::Join { at }, [low, high, low])
    }

    /// One run of bits, if `low` and `high` are neighbouring runs of one term.
    fn rejoined(&mut self, low: Term, high: Term, at: u8) -> Option<Term> {
        let Node::Apply(Op::Bits { from, count }, [whole, ..]) = self.node(high) else {
            return None;
        };
        let from = from.checked_sub(at).filter(|_| self.is_word(whole))?;
        (self.node(low) == Node::Apply(Op::Bits { from, count: at }, [whole; 3]))
            .then(|| self.extract(whole, from, at + count))
    }

    pub fn extract(&mut self, term: Term, from: u8, count: u8) -> Term {
        self.apply(Op::Bits { from, count }, [term; 3])
    }

    fn simpler_bits(&mut self, term: Term, from: u8, count: u8) -> Option<Term> {
        if from == 0
            && self
                .bits(term)
                .is_some_and(|bits| u128::from(bits.may) <= ones(count))
        {
            return Some(term);
        }
        match self.node(term) {
            // The word that a sum or a product leaves stays whole, so that proofs can speak of it.
            Node::Apply(
                Op::Bits {
                    from: start,
                    count: length,
                },
                [whole, ..],
            ) if self.is_word(whole) => {
                Some(self.extract(whole, start + from, count.min(length - from)))
            }
            Node::Apply(Op::Join { at }, [low, ..]) if from + count <= at => {
                Some(self.extract(low, from, count))
            }
            Node::Apply(Op::Join { at }, [_, high, _]) if from >= at => {
                Some(self.extract(high, from - at, count))
            }
            Node::Apply(Op::Join { at }, [low, high, _]) => {
                let kept = at - from;
                let (low, high) = (
                    self.extract(low, from, kept),
                    self.extract(high, 0, count - kept),
                );
                Some(self.join(low, high, kept))
            }
            _ => None,
        }
    }
}
