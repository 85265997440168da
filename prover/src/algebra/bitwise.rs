//! A normal form for words that are built by shifts, logic and addition mod 2^64, as in a hash.
//!
//! Each bit of a word is a polynomial over GF(2) in the bits of unknown words and of sums. A sum is a
//! set of words, each with a multiplier, so the order of its additions doesn't show. Equal forms are
//! equal functions. The converse fails, which can only make a proof fail.

use std::array::from_fn;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap as HashMap;

use crate::gather::gather;

/// 64 times the number of an unknown word or a sum, plus the position of one of its bits.
type Variable = usize;

/// An exclusive OR of products of variables. Both lists are sorted and free of repeats.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Bit(Vec<Vec<Variable>>);

impl Bit {
    /// Equal products cancel in pairs.
    fn of(mut products: Vec<Vec<Variable>>) -> Self {
        products.sort_unstable();
        let odd = products
            .chunk_by(|a, b| a == b)
            .filter(|it| it.len() % 2 == 1);
        Self(odd.map(|it| it[0].clone()).collect())
    }

    fn and(&self, other: &Self) -> Self {
        let product = |a: &[Variable], b: &[Variable]| {
            let mut factors = [a, b].concat();
            factors.sort_unstable();
            factors.dedup();
            factors
        };
        let products = (self.0.iter()).flat_map(|a| other.0.iter().map(move |b| product(a, b)));
        Self::of(products.collect())
    }
}

/// Its bits, lowest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Word(Box<[Bit; 64]>);

impl Word {
    fn from_fn(bit: impl FnMut(usize) -> Bit) -> Self {
        Self(Box::new(from_fn(bit)))
    }

    pub fn constant(value: u64) -> Self {
        Self::from_fn(|i| Bit(vec![Vec::new(); (value >> i & 1) as usize]))
    }

    fn numbered(number: usize) -> Self {
        Self::from_fn(|i| Bit(vec![vec![64 * number + i]]))
    }

    fn as_constant(&self) -> Option<u64> {
        self.0.iter().try_rfold(0, |value, bit| {
            let is_constant = bit.0.iter().all(Vec::is_empty);
            is_constant.then_some(value << 1 | bit.0.len() as u64)
        })
    }

    /// The most products that one of its bits has.
    pub fn size(&self) -> usize {
        self.0.iter().map(|bit| bit.0.len()).max().unwrap_or(0)
    }

    pub fn xor(&self, other: &Self) -> Self {
        Self::from_fn(|i| Bit::of([&self.0[i].0[..], &other.0[i].0[..]].concat()))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::from_fn(|i| self.0[i].and(&other.0[i]))
    }

    /// `count` bits from position `from`, which must not run past the word's end.
    pub fn field(&self, from: usize, count: usize) -> Self {
        Self::from_fn(|i| match i < count {
            true => self.0[from + i].clone(),
            false => Bit::default(),
        })
    }

    /// The bits below `at`, and above them the low bits of `high`.
    pub fn joined(&self, at: usize, high: &Self) -> Self {
        Self::from_fn(|i| if i < at { &self.0[i] } else { &high.0[i - at] }.clone())
    }

    pub fn rotated_right(&self, count: usize) -> Self {
        Self::from_fn(|i| self.0[(i + count) % 64].clone())
    }

    pub fn bytes_reversed(&self) -> Self {
        Self::from_fn(|i| self.0[i ^ 56].clone())
    }
}

/// By the number of a word that is no sum, its multiplier mod 2^64. Number 0 is the constant 1.
type Sum = BTreeMap<usize, u64>;

/// Gives unknown words, summands and sums their numbers.
#[derive(Default)]
pub struct Sums {
    last_number: usize,
    /// Every word that has been added or has come of an addition, as a sum.
    expansions: HashMap<Word, Sum>,
    words: HashMap<Sum, Word>,
}

impl Sums {
    fn next_number(&mut self) -> usize {
        self.last_number += 1;
        self.last_number
    }

    pub fn unknown(&mut self) -> Word {
        Word::numbered(self.next_number())
    }

    fn expansion(&mut self, word: &Word) -> Sum {
        if let Some(value) = word.as_constant() {
            return gather([(0, value)]);
        }
        if !self.expansions.contains_key(word) {
            let alone: Sum = gather([(self.next_number(), 1)]);
            self.name(alone, word.clone());
        }
        self.expansions[word].clone()
    }

    fn name(&mut self, sum: Sum, word: Word) {
        self.expansions.insert(word.clone(), sum.clone());
        self.words.insert(sum, word);
    }

    pub fn add(&mut self, words: &[&Word]) -> Word {
        let mut sum = Sum::new();
        for (number, multiplier) in words.iter().flat_map(|word| self.expansion(word)) {
            let total = sum.entry(number).or_default();
            *total = total.wrapping_add(multiplier);
        }
        sum.retain(|_, multiplier| *multiplier != 0);
        if sum.keys().all(|&number| number == 0) {
            return Word::constant(sum.values().sum());
        }
        if !self.words.contains_key(&sum) {
            let word = self.unknown();
            self.name(sum.clone(), word);
        }
        self.words[&sum].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_equal_functions_have_one_form() {
        let sums = &mut Sums::default();
        let [x, y, z] = from_fn(|_| sums.unknown());
        let (xy, zx) = (sums.add(&[&x, &y]), sums.add(&[&z, &x]));
        assert!(sums.add(&[&xy, &z]) == sums.add(&[&y, &zx]));
        assert!(x.xor(&y).and(&x) == x.and(&y).xor(&x));
        assert!(sums.add(&[&x, &Word::constant(0)]) == x);
        assert!(xy != zx && xy != x.xor(&y) && sums.add(&[&xy, &x]) != xy);
        assert!(xy.rotated_right(1) != sums.add(&[&x.rotated_right(1), &y.rotated_right(1)]));
    }
}
