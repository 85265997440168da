//! Exact linear programming by the dual simplex method, with each monomial as an unknown.
//!
//! Every unknown is bounded on both sides, so any basis gives a valid bound, and pivots improve it.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::algebra::{Combination, Interval, Monomial, Poly, Problem, Variable};
use crate::gather::gather;

const MOST_PIVOTS: usize = 3000;

pub enum Bound {
    Found(BigInt, Combination),
    /// The facts contradict each other.
    Absurd(Combination),
}

/// `scale · subject = Σ coefficient · unknown`, over unknowns outside the basis.
#[derive(Clone)]
struct Row {
    scale: BigInt,
    coefficients: Vec<BigInt>,
}

pub struct Simplex {
    /// The unknowns are the facts' polynomials, and after them these monomials.
    monomials: BTreeMap<Monomial, usize>,
    ranges: Vec<Interval>,
    /// When each unknown came to be in the computation.
    ages: Vec<(Variable, usize)>,
    at_high: Vec<bool>,
    /// Each row, and the unknown that is its subject.
    basis: Vec<(usize, Row)>,
}

impl Row {
    fn nonzero(&self) -> impl Iterator<Item = (usize, &BigInt)> {
        self.coefficients
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_zero())
    }

    /// Replaces an unknown by the row that it is the subject of.
    fn eliminate(&mut self, unknown: usize, row: &Row) {
        let factor = std::mem::take(&mut self.coefficients[unknown]);
        if factor.is_zero() {
            return;
        }
        let common = gcd(&factor, &row.scale);
        let (factor, scale) = (factor / &common, &row.scale / &common);
        if !scale.is_one() {
            self.numbers().for_each(|number| *number *= &scale);
        }
        for (unknown, coefficient) in row.nonzero() {
            self.coefficients[unknown] += coefficient * &factor;
        }
        self.reduce();
    }

    fn numbers(&mut self) -> impl Iterator<Item = &mut BigInt> {
        std::iter::once(&mut self.scale)
            .chain(&mut self.coefficients)
            .filter(|it| !it.is_zero())
    }

    fn reduce(&mut self) {
        let zeros = self
            .numbers()
            .filter_map(|it| it.trailing_zeros())
            .min()
            .unwrap_or(0);
        let odd_part = &self.scale >> self.scale.trailing_zeros().unwrap_or(0);
        let odd = self.numbers().fold(
            odd_part,
            |odd, it| if odd.is_one() { odd } else { gcd(it, &odd) },
        );
        if zeros > 0 || !odd.is_one() {
            self.numbers().for_each(|it| {
                *it = if odd.is_one() {
                    &*it >> zeros
                } else {
                    (&*it >> zeros) / &odd
                }
            });
        }
    }
}

/// Euclid's, which is quick on these numbers: mostly powers of two times something small.
fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let [m, n] = [a, b].map(|it| it.trailing_zeros().unwrap_or(0));
    let (mut a, mut b) = ((a >> m).abs(), (b >> n).abs());
    while !b.is_zero() {
        (b, a) = (&a % &b, b);
    }
    a << m.min(n)
}

impl Simplex {
    pub fn new(problem: &Problem) -> Self {
        let polys = problem.facts.iter().map(|fact| &fact.poly);
        let all = polys
            .clone()
            .chain(&problem.goals)
            .chain([&problem.multiple]);
        let mut used: BTreeSet<_> = gather([Monomial::new()]);
        for poly in all {
            used.extend(poly.terms().map(|(monomial, _)| monomial.clone()));
            used.extend(poly.variables().map(|variable| vec![variable]));
        }
        let single = |monomial: &Monomial| Poly::from_iter([(monomial.clone(), 1.into())]);
        let ranges: Vec<Interval> = (problem.facts.iter().map(|fact| fact.range.clone()))
            .chain(
                used.iter()
                    .map(|monomial| single(monomial).range(&problem.ranges)),
            )
            .collect();
        let youngest = |poly: &Poly| poly.variables().max().unwrap_or(0);
        let ages = polys
            .clone()
            .map(youngest)
            .chain(used.iter().map(|it| youngest(&single(it))));
        let mut simplex = Self {
            ages: ages.zip((0..ranges.len()).rev()).collect(),
            monomials: gather(used.into_iter().zip(problem.facts.len()..)),
            at_high: vec![false; ranges.len()],
            ranges,
            basis: Vec::new(),
        };
        simplex.basis = polys.map(|poly| simplex.row(poly)).enumerate().collect();
        simplex
    }

    fn row(&self, poly: &Poly) -> Row {
        let mut coefficients = vec![BigInt::ZERO; self.ranges.len()];
        for (monomial, coefficient) in poly.terms() {
            coefficients[self.monomials[monomial]] = coefficient.clone();
        }
        Row {
            scale: 1.into(),
            coefficients,
        }
    }

    /// Fixes a variable, unless it is part of a product.
    pub fn assign(&mut self, variable: Variable, value: &BigInt) -> bool {
        self.ranges[self.monomials[&vec![variable]]] = Interval::point(value.clone());
        !self
            .monomials
            .keys()
            .any(|monomial| monomial.len() > 1 && monomial.contains(&variable))
    }

    /// The scale times the subject, with every unknown outside the basis at one of its ends.
    fn value(&self, row: &Row) -> BigInt {
        let end = |unknown: usize| match self.at_high[unknown] {
            true => &self.ranges[unknown].high,
            false => &self.ranges[unknown].low,
        };
        row.nonzero()
            .map(|(unknown, coefficient)| coefficient * end(unknown))
            .sum()
    }

    fn combination(&self, row: &Row) -> Combination {
        let facts = row
            .nonzero()
            .take_while(|&(unknown, _)| unknown < self.basis.len());
        Combination {
            scale: row.scale.clone(),
            multipliers: facts.map(|(fact, it)| (fact, it.clone())).collect(),
        }
    }

    pub fn minimise(&mut self, target: &Poly, enough: &BigInt) -> Bound {
        let mut cost = self.row(target);
        for (subject, row) in &self.basis {
            cost.eliminate(*subject, row);
        }
        for pivots in 0.. {
            for (unknown, coefficient) in cost.nonzero() {
                self.at_high[unknown] = coefficient.is_negative();
            }
            let bound = self.value(&cost).div_ceil(&cost.scale);
            let violated = (bound < *enough && pivots < MOST_PIVOTS)
                .then(|| self.violated())
                .flatten();
            let Some((position, too_high)) = violated else {
                return Bound::Found(bound, self.combination(&cost));
            };
            let Some(entering) = self.entering(&cost, position, too_high) else {
                return Bound::Absurd(self.contradiction(position, too_high));
            };
            self.at_high[self.basis[position].0] = too_high;
            self.pivot(position, entering);
            cost.eliminate(entering, &self.basis[position].1);
        }
        unreachable!("the pivots are limited")
    }

    /// The oldest subject outside its range, and whether it is above it. Starting with the youngest
    /// spends thousands of pivots on facts that come after the carry in question.
    fn violated(&self) -> Option<(usize, bool)> {
        let mut positions: Vec<usize> = (0..self.basis.len()).collect();
        positions.sort_by_key(|&position| self.ages[self.basis[position].0]);
        positions.into_iter().find_map(|position| {
            let (subject, row) = &self.basis[position];
            let (value, range) = (self.value(row), self.ranges[*subject].scaled(&row.scale));
            (value < range.low || value > range.high).then(|| (position, value > range.high))
        })
    }

    /// The unknown that moves the subject towards its range at the least cost.
    fn entering(&self, cost: &Row, position: usize, too_high: bool) -> Option<usize> {
        let helps = |&(unknown, coefficient): &(usize, &BigInt)| {
            self.ranges[unknown].single().is_none()
                && (coefficient.is_positive() == self.at_high[unknown]) == too_high
        };
        let cheapest = self.basis[position]
            .1
            .nonzero()
            .filter(helps)
            .min_by(|&(i, a), &(j, b)| {
                let price = |unknown: usize, other: &BigInt| {
                    cost.coefficients[unknown].magnitude() * other.magnitude()
                };
                price(i, b)
                    .cmp(&price(j, a))
                    .then(self.ages[j].cmp(&self.ages[i]))
            });
        cheapest.map(|(unknown, _)| unknown)
    }

    /// The row, moved to one side: a sum that is 0 and whose least value is positive.
    fn contradiction(&self, position: usize, too_high: bool) -> Combination {
        let (subject, mut row) = self.basis[position].clone();
        row.coefficients[subject] = -std::mem::replace(&mut row.scale, 1.into());
        if !too_high {
            row.coefficients.iter_mut().for_each(|it| *it = -&*it);
        }
        self.combination(&row)
    }

    fn pivot(&mut self, position: usize, entering: usize) {
        let (leaving, mut row) = self.basis[position].clone();
        let coefficient = std::mem::take(&mut row.coefficients[entering]);
        row.coefficients[leaving] = -std::mem::replace(&mut row.scale, coefficient.abs());
        if coefficient.is_positive() {
            row.coefficients
                .iter_mut()
                .for_each(|it| *it = -std::mem::take(it));
        }
        for (_, other) in &mut self.basis {
            other.eliminate(entering, &row);
        }
        self.basis[position] = (entering, row);
    }
}
