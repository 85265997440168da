//! Splits a before/after gain among its causes.

use super::{Breakdown, Category, Part};
use crate::analysis::MachineResults;
use crate::analysis::Pair;
use crate::record::Case;

/// The cycles that `after` saves in one operation. The four causes sum to `before - after`.
#[derive(Debug)]
pub struct Attribution {
    pub case: Case,
    pub before: f64,
    pub after: f64,
    /// After's field and group operations cost less each.
    pub multiplication: f64,
    pub inversion: f64,
    /// After runs fewer field and group operations, valued at before's costs.
    pub fewer_operations: f64,
    /// Table lookups, hashing and what the parts leave unexplained.
    pub rest: f64,
}

impl Attribution {
    pub(super) fn all(
        machine: &MachineResults,
        breakdowns: &[Breakdown],
        pair: &Pair,
    ) -> Vec<Self> {
        let with_before = |after: &Breakdown| {
            let before = breakdowns
                .iter()
                .find(|b| b.case == after.case && b.subject == pair.before)?;
            (before.backend != after.backend).then(|| Self::new(machine, before, after))
        };
        breakdowns
            .iter()
            .filter(|b| b.subject == pair.after)
            .filter_map(with_before)
            .collect()
    }

    /// The step between the two is after's recipe at before's prices, which also works where one
    /// counts single multiplications and the other whole steps.
    fn new(machine: &MachineResults, before: &Breakdown, after: &Breakdown) -> Self {
        const ARITHMETIC: [Category; 2] = [Category::Multiplication, Category::Roots];
        let arithmetic = |of: &Breakdown| {
            ARITHMETIC
                .map(|category| of.cycles_in(category))
                .iter()
                .sum::<f64>()
        };
        let recipe = after
            .parts
            .iter()
            .filter(|part| ARITHMETIC.contains(&part.category()));
        let repriced = recipe.map(|&part| {
            Part::priced(machine, &before.backend, part.op, part.count).unwrap_or(part)
        });
        let between: f64 = repriced.map(Part::cycles).sum();
        let multiplication = between - arithmetic(after);
        let fewer_operations = arithmetic(before) - between;
        let inversion =
            before.cycles_in(Category::Inversion) - after.cycles_in(Category::Inversion);
        Self {
            case: after.case,
            before: before.total,
            after: after.total,
            multiplication,
            inversion,
            fewer_operations,
            rest: before.total - after.total - multiplication - inversion - fewer_operations,
        }
    }
}
