//! Samples two libraries until the verdict on them is sure.
//!
//! It looks at the verdict after ever longer stretches, and gives the next stretch to the rows that
//! are still open. One row that is surely too slow ends it. A pass takes more: enough processes to
//! have met a rare slow one, and a long-lived one to show that the cost doesn't grow.

use std::collections::BTreeMap;
use std::time::Duration;

use super::verdict;
use crate::analysis::compare::{Comparison, Difference, Options};
use crate::analysis::gate::Decision;
use crate::measure::{self, Plan, Taken, Turn};
use crate::record::{Case, Looks, Record};
use crate::stats::{Ageing, PROCESSES_WANTED};
use crate::timing::Life;
use crate::worker::WorkerError;

/// With a smaller share of quiet laps, all the laps together give narrower intervals.
pub const LEAST_QUIET_PERCENT: u8 = 40;

/// The processes before the first look, and the fewest that a `--time` too short is overrun for.
const FIRST_LOOK: usize = 8;
const FEWEST_PROCESSES: usize = 5;

/// A fresh process runs for the first of these, and the second for each case.
const PROCESS: Duration = Duration::from_millis(12);
const PROCESS_A_CASE: Duration = Duration::from_millis(6);

/// A row stops waiting for a long-lived process after this many that showed nothing either way.
const MOST_UNTELLING_LIVES: u32 = 2;

/// Stops at a verdict, at the end of the plan's time, at an interrupt or at a library's failure.
pub fn sample(
    mut run: measure::Run,
    plan: &Plan,
    options: &Options,
) -> Result<Record, WorkerError> {
    let mut schedule = Schedule::new(plan.ordinary_cases());
    let mut stretch = Stretch::Fresh(FIRST_LOOK);
    let mut looks = Looks::default();
    loop {
        let is_over = !schedule.run(stretch, &mut run, plan.time)?;
        looks.all += 1;
        looks.able_to_pass += u32::from(is_over || schedule.is_able_to_pass());
        let record = Record {
            looks: Some(looks),
            ..run.record()
        };
        let next = verdict(&record, options)
            .ok()
            .and_then(|it| schedule.next(&it));
        match next.filter(|_| !is_over) {
            Some(next) => stretch = next,
            None => return Ok(record),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stretch {
    /// This many fresh processes.
    Fresh(usize),
    LongLived,
}

struct Schedule {
    /// The cases of the next stretch.
    open: Vec<Case>,
    fresh: usize,
    long_lives: BTreeMap<Case, u32>,
    was_long_lived: bool,
}

impl Schedule {
    fn new(open: Vec<Case>) -> Schedule {
        Schedule {
            open,
            fresh: 0,
            long_lives: BTreeMap::new(),
            was_long_lived: false,
        }
    }

    /// Says whether the run may go on.
    fn run(
        &mut self,
        stretch: Stretch,
        run: &mut measure::Run,
        time: Duration,
    ) -> Result<bool, WorkerError> {
        let processes = match stretch {
            Stretch::Fresh(count) => count,
            Stretch::LongLived => 1,
        };
        for _ in 0..processes {
            let (cases, spent) = (self.open.clone(), run.spent());
            let turn = match stretch {
                Stretch::Fresh(_) => Turn::short(
                    cases,
                    PROCESS + PROCESS_A_CASE * self.open.len() as u32,
                    spent,
                ),
                // Half, to leave time for a second one that confirms it.
                Stretch::LongLived => Turn {
                    cases,
                    life: Life::Long {
                        limit: time.saturating_sub(spent) / 2,
                    },
                },
            };
            if run.take(&turn)? != Taken::Finished {
                return Ok(false);
            }
            self.count(stretch);
            if run.spent() >= time && self.fresh >= FEWEST_PROCESSES {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the least that a pass needs has been run.
    fn is_able_to_pass(&self) -> bool {
        self.fresh > PROCESSES_WANTED || !self.long_lives.is_empty()
    }

    /// Notes one process of `stretch`.
    fn count(&mut self, stretch: Stretch) {
        self.was_long_lived = stretch == Stretch::LongLived;
        match stretch {
            Stretch::Fresh(_) => self.fresh += 1,
            Stretch::LongLived => self
                .open
                .iter()
                .for_each(|&case| *self.long_lives.entry(case).or_default() += 1),
        }
    }

    /// What to run next, if the verdict is not yet sure.
    fn next(&mut self, comparison: &Comparison) -> Option<Stretch> {
        if comparison.decision == Some(Decision::Fail) {
            return None;
        }
        let cases = |is_open: &dyn Fn(&Difference) -> bool| -> Vec<Case> {
            let gated = comparison.rows.iter().filter(|row| row.gate.is_some());
            gated
                .filter(|row| is_open(row))
                .map(|row| row.case)
                .collect()
        };
        let unsure = cases(&|row| self.needs_fresh(row));
        let unaged = cases(&|row| self.needs_long_life(row));
        // Most regressions show in the first processes. After those, the two kinds take turns.
        let is_long_due = self.fresh >= PROCESSES_WANTED && !self.was_long_lived;
        let stretch;
        (self.open, stretch) = if !unaged.is_empty() && (is_long_due || unsure.is_empty()) {
            (unaged, Stretch::LongLived)
        } else if self.fresh < PROCESSES_WANTED {
            (
                unsure,
                Stretch::Fresh((self.fresh / 2).min(PROCESSES_WANTED - self.fresh)),
            )
        } else {
            (unsure, Stretch::Fresh(self.fresh / 4))
        };
        (!self.open.is_empty()).then_some(stretch)
    }

    fn needs_fresh(&self, row: &Difference) -> bool {
        let processes = row.change.and_then(|change| change.processes);
        is_undecided(row) || processes.unwrap_or(self.fresh) < PROCESSES_WANTED
    }

    fn needs_long_life(&self, row: &Difference) -> bool {
        match row.change.and_then(|change| change.ageing) {
            None | Some(Ageing::Absent) => false,
            Some(Ageing::Untested) => self.long_lives.get(&row.case) < Some(&MOST_UNTELLING_LIVES),
            Some(Ageing::Suspected) => true,
            Some(Ageing::Confirmed(_)) => is_undecided(row),
        }
    }
}

fn is_undecided(row: &Difference) -> bool {
    row.gate
        .is_some_and(|(_, decision)| decision == Decision::Undecided)
}
