//! Expressions over unknown words, as a graph that folds constants and knows some bits.

mod simplify;

use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use crate::binary::Symbol;
use crate::semantics::{Op, map_three};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The low and the high word of an integer mod 2^128.
    Constant([u64; 2]),
    /// Any word.
    Input,
    /// The same word under a new name. The simplifier never looks behind it, so a proof can cut the
    /// graph here, and treat the word as an unknown.
    Alias(Term),
    Apply(Op, [Term; 3]),
    /// What a table holds at an address that is not known yet.
    Load {
        address: Term,
        bytes: u8,
    },
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        match self {
            Self::Constant(_) | Self::Input => &[],
            Self::Alias(term) | Self::Load { address: term, .. } => std::slice::from_ref(term),
            Self::Apply(op, arguments) => &arguments[..op.arity()],
        }
    }

    fn map(self, mut f: impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Constant(_) | Self::Input => self,
            Self::Alias(word) => Self::Alias(f(word)),
            Self::Apply(op, arguments) => Self::Apply(op, map_three(arguments, f)),
            Self::Load { address, bytes } => Self::Load {
                address: f(address),
                bytes,
            },
        }
    }
}

/// The bits of a word that may be 1, and those that must be.
#[derive(Clone, Copy)]
struct Bits {
    may: u64,
    must: u64,
}

/// Any word whose bits under `mask` are those of `value`.
#[derive(Clone, Copy, Default)]
pub struct Partial {
    pub mask: u64,
    pub value: u64,
}

impl Partial {
    pub const ANY: Self = Self { mask: 0, value: 0 };
}

impl From<u64> for Partial {
    fn from(value: u64) -> Self {
        Self {
            mask: u64::MAX,
            value,
        }
    }
}

const UNKNOWN: Bits = Bits {
    may: u64::MAX,
    must: 0,
};

struct Entry {
    node: Node,
    /// `None` unless the value is a word.
    bits: Option<Bits>,
    origin: u64,
}

#[derive(Default)]
pub struct Terms {
    entries: Vec<Entry>,
    constants: HashMap<u128, Term>,
    pub tables: Vec<Symbol>,
    /// The address of the instruction that new terms come from.
    pub origin: u64,
}

impl Terms {
    #[inline(always)]
    fn push(&mut self, node: Node, bits: Option<Bits>) -> Term {
        self.entries.push(Entry {
            node,
            bits,
            origin: self.origin,
        });
        Term(self.entries.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn node(&self, term: Term) -> Node {
        self.entries[term.0 as usize].node
    }

    pub fn origin_of(&self, term: Term) -> u64 {
        self.entries[term.0 as usize].origin
    }

    fn bits(&self, term: Term) -> Option<Bits> {
        self.entries[term.0 as usize].bits
    }

    pub fn is_word(&self, term: Term) -> bool {
        self.bits(term).is_some()
    }

    #[inline(always)]
    pub fn value(&self, term: Term) -> Option<u128> {
        match self.node(term) {
            Node::Constant([low, high]) => Some(u128::from(low) | u128::from(high) << 64),
            _ => None,
        }
    }

    pub fn constant(&mut self, value: u128) -> Term {
        if let Some(&term) = self.constants.get(&value) {
            return term;
        }
        let bits = u64::try_from(value).ok().map(|word| Bits {
            may: word,
            must: word,
        });
        let term = self.push(Node::Constant([value as u64, (value >> 64) as u64]), bits);
        self.constants.insert(value, term);
        term
    }

    pub fn input(&mut self) -> Term {
        self.push(Node::Input, Some(UNKNOWN))
    }

    pub fn alias(&mut self, word: Term) -> Term {
        self.push(Node::Alias(word), Some(UNKNOWN))
    }

    pub fn partial(&mut self, Partial { mask, value }: Partial) -> Term {
        match mask {
            u64::MAX => self.constant(value.into()),
            _ => self.push(
                Node::Input,
                Some(Bits {
                    may: value | !mask,
                    must: value & mask,
                }),
            ),
        }
    }

    /// Any word, unless the address is known to be in a table.
    pub fn load(&mut self, address: Term, bytes: u8) -> Term {
        let read = |table: &Symbol| table.read(self.value(address)?.try_into().ok()?, bytes);
        match self.tables.iter().find_map(read) {
            Some(value) => self.constant(value.into()),
            None => self.push(Node::Load { address, bytes }, Some(UNKNOWN)),
        }
    }

    /// Rebuilds `term` with the given replacements, dropping other aliases and simplifying again.
    /// Each term that it visits is added to the replacements, so later calls share the work.
    pub fn rewrite(&mut self, term: Term, replacements: &mut HashMap<Term, Term>) -> Term {
        if let Some(&replacement) = replacements.get(&term) {
            return replacement;
        }
        let node = self
            .node(term)
            .map(|operand| self.rewrite(operand, replacements));
        self.origin = self.origin_of(term);
        let result = match node {
            Node::Alias(word) => word,
            Node::Apply(op, arguments) if node != self.node(term) => self.apply(op, arguments),
            Node::Load { address, bytes } => self.load(address, bytes),
            _ => term,
        };
        replacements.insert(term, result);
        result
    }

    /// The word that an alias is another name for, or the first of `stops` on the way there.
    pub fn behind_aliases(&self, term: Term, stops: &[Term]) -> Term {
        match self.node(term) {
            Node::Alias(word) if !stops.contains(&term) => self.behind_aliases(word, stops),
            _ => term,
        }
    }

    /// The terms that `roots` depend on, operands first, without looking behind `leaves`.
    pub fn cone(&self, roots: &[Term], leaves: &[Term]) -> Vec<Term> {
        let mut seen: HashSet<Term> = leaves.iter().copied().collect();
        let (mut found, mut pending) = (Vec::new(), roots.to_vec());
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                found.push(term);
                pending.extend(self.node(term).operands());
            }
        }
        found.sort_unstable();
        found
    }

    /// How `roots` follow from `leaves`, with terms renumbered: equal shapes are equal functions.
    pub fn shape(&self, roots: &[Term], leaves: &[Term]) -> Vec<Node> {
        let mut numbers: HashMap<Term, Term> =
            leaves.iter().copied().zip((0..).map(Term)).collect();
        let mut shape = vec![Node::Input; leaves.len()];
        for &term in leaves.iter().chain(roots) {
            let number = self.number(term, &mut numbers, &mut shape);
            shape.push(Node::Alias(number));
        }
        shape
    }

    fn number(&self, term: Term, numbers: &mut HashMap<Term, Term>, shape: &mut Vec<Node>) -> Term {
        if let Some(&number) = numbers.get(&term) {
            return number;
        }
        let node = match self.node(term) {
            Node::Alias(word) => return self.number(word, numbers, shape),
            node => node.map(|operand| self.number(operand, numbers, shape)),
        };
        let number = Term(shape.len() as u32);
        shape.push(node);
        numbers.insert(term, number);
        number
    }
}
