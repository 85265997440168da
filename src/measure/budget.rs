//! Divides a run's time among processes, and says when to stop.

use std::time::Duration;

use super::Plan;
use super::standing::Standing;
use crate::record::Case;
use crate::stats::PROCESSES_WANTED;
use crate::timing::{LAP, Life, THREADED_LAP, is_long};

/// Fewer give an interval too wide to mean anything, so a shorter `--time` is overrun.
const FEWEST_PROCESSES: u32 = 5;
/// The same where a single round of long messages can outlast a short run.
const FEWEST_LONG_PROCESSES: u32 = 2;
/// Fewer can look precise by luck.
const PROCESSES_BEFORE_STOPPING: u32 = 12;

/// Intervals come from the spread between processes, so aim for many, if each gets enough rounds.
const PROCESSES_A_PASS: std::ops::RangeInclusive<u32> = 10..=192;
const ROUNDS_WANTED: u32 = 10;
/// A longer run is paced like one of this length for each part, and only has more processes.
const LONGEST_PART: Duration = Duration::from_secs(5);

/// After each stretch this long, processes run longer again for what they report. The record then
/// grows with the logarithm of the time: to under 150 MB in the longest run.
const THINNING_STEP: Duration = Duration::from_secs(120);

/// When the first long-lived process starts, and the most that each may take, as shares of the time.
const LONG_LIFE_START: f64 = 0.1;
const LONG_LIFE_SHARE: f64 = 0.35;
/// In less time it would hardly be older than the others.
const SHORTEST_LONG_LIFE: Duration = Duration::from_millis(300);

/// The next process.
#[derive(Clone, Debug)]
pub struct Turn {
    pub cases: Vec<Case>,
    pub life: Life,
}

impl Turn {
    /// A fresh process that reports on about `time`, once the run has gone on for `spent`.
    pub fn short(cases: Vec<Case>, time: Duration, spent: Duration) -> Turn {
        let thinning = 1 + spent.div_duration_f64(THINNING_STEP) as u32;
        Turn {
            cases,
            life: Life::Short { time, thinning },
        }
    }
}

struct Pass {
    cases: Vec<Case>,
    process: Duration,
    /// Its share of the time, in parts.
    weight: u32,
    spent: Duration,
    processes: u32,
}

pub struct Budget {
    passes: Vec<Pass>,
    time: Duration,
    precision: Option<f64>,
    /// The cases that the first long-lived process is still to time.
    to_age: Vec<Case>,
    /// Set from the first long-lived process until it is known whether a second is needed.
    must_review_ageing: bool,
    processes_before_stopping: u32,
    /// The process count at which the precision is next looked at.
    next_look: u32,
    was_raised: bool,
}

impl Budget {
    /// `spent` of the plan's time has gone on checks.
    pub fn new(plan: &Plan, spent: Duration) -> Budget {
        let passes = plan.passes();
        // The first pass gets two parts, and each other pass one.
        let parts = passes.len() as u32 + 1;
        let part = (plan.time.saturating_sub(spent) / parts).min(LONGEST_PART);
        let to_age = plan.ageing_cases();
        let pass = |(index, cases): (usize, Vec<Case>)| {
            let weight = if index == 0 { 2 } else { 1 };
            let lap = if cases[0].threads.is_some() {
                THREADED_LAP
            } else {
                LAP
            };
            // A library's processes may differ, so many short ones beat a few well-filled ones.
            let rounds = if index == 0 && !to_age.is_empty() {
                1
            } else {
                ROUNDS_WANTED
            };
            let (fewest, most) = PROCESSES_A_PASS.into_inner();
            let (share, enough) = (part * weight, lap * plan.series(&cases) as u32 * rounds);
            Pass {
                process: enough.clamp(share / most, share / fewest),
                cases,
                weight,
                spent: Duration::ZERO,
                processes: 0,
            }
        };
        Budget {
            passes: passes.into_iter().enumerate().map(pass).collect(),
            time: plan.time,
            precision: plan.precision,
            processes_before_stopping: if to_age.is_empty() {
                0
            } else {
                PROCESSES_WANTED as u32
            },
            to_age,
            must_review_ageing: false,
            next_look: PROCESSES_BEFORE_STOPPING,
            was_raised: false,
        }
    }

    pub fn next_turn<'a>(
        &mut self,
        spent: Duration,
        standing: impl Fn() -> Standing<'a>,
    ) -> Option<Turn> {
        let left = self.time.saturating_sub(spent);
        if let Some(turn) = self.long_turn(spent, || standing().suspected_of_ageing()) {
            return Some(turn);
        }
        if self.is_time_to_look() {
            let standing = standing();
            let is_precise = standing
                .precision()
                .is_some_and(|it| Some(it) <= self.precision);
            if is_precise && !standing.lacks_quiet() {
                return None;
            }
        }
        self.short_turn(spent, left)
    }

    fn short_turn(&mut self, spent: Duration, left: Duration) -> Option<Turn> {
        let fits = |pass: &Pass| left > pass.spent / pass.processes.max(1);
        let owed = |pass: &Pass| {
            let is_long = pass.cases.iter().all(is_long);
            let fewest = if is_long {
                FEWEST_LONG_PROCESSES
            } else {
                FEWEST_PROCESSES
            };
            fewest.saturating_sub(pass.processes)
        };
        let open = self
            .passes
            .iter()
            .filter(|pass| fits(pass) || owed(pass) > 0);
        // First what every pass must have; then the passes share the rest by weight.
        let pass =
            open.min_by_key(|pass| (std::cmp::Reverse(owed(pass)), pass.spent / pass.weight))?;
        self.was_raised |= !fits(pass);
        let mut turn = Turn::short(pass.cases.clone(), pass.process, spent);
        if let Life::Short { time, thinning } = &mut turn.life {
            *thinning = (*thinning).min(1 + left.div_duration_f64(*time) as u32);
        }
        Some(turn)
    }

    /// One long-lived process, once there are fresh ones to compare it with; and a second for the
    /// cases in which it differed from them.
    fn long_turn(&mut self, spent: Duration, suspects: impl Fn() -> Vec<Case>) -> Option<Turn> {
        let limit = self
            .time
            .mul_f64(LONG_LIFE_SHARE)
            .min(self.time.saturating_sub(spent));
        let first = self.passes.first()?;
        let is_due = first.processes >= self.processes_before_stopping
            || (first.processes >= PROCESSES_BEFORE_STOPPING
                && spent >= self.time.mul_f64(LONG_LIFE_START));
        if limit < SHORTEST_LONG_LIFE {
            self.to_age.clear();
            return None;
        }
        let cases = if std::mem::take(&mut self.must_review_ageing) {
            suspects()
        } else if is_due {
            self.must_review_ageing = !self.to_age.is_empty();
            std::mem::take(&mut self.to_age)
        } else {
            Vec::new()
        };
        (!cases.is_empty()).then_some(Turn {
            cases,
            life: Life::Long { limit },
        })
    }

    /// Less and less often: each look costs time, and is a chance to stop on luck.
    fn is_time_to_look(&mut self) -> bool {
        let counts = || self.passes.iter().map(|pass| pass.processes);
        let processes = counts().min().unwrap_or(0);
        let has_enough = counts().next() >= Some(self.processes_before_stopping);
        let is_time = self.precision.is_some() && has_enough && processes >= self.next_look;
        if is_time {
            self.next_look = processes + processes / 4;
        }
        is_time
    }

    pub fn charge(&mut self, turn: &Turn, took: Duration) {
        let pass = self.passes.iter_mut().find(|pass| pass.cases == turn.cases);
        if let (Some(pass), Life::Short { .. }) = (pass, turn.life) {
            pass.spent += took;
            pass.processes += 1;
        }
    }

    /// Drops a pass that no subject is left for.
    pub fn abandon(&mut self, turn: &Turn) {
        if let Life::Short { .. } = turn.life {
            self.passes.retain(|pass| pass.cases != turn.cases);
        }
    }

    /// Where the run did not go as it was asked to.
    pub fn warning(&self, spent: Duration, reached: Option<f64>) -> Option<String> {
        let time = humantime::format_duration(self.time);
        if self.was_raised {
            let costliest = self.passes.iter().max_by_key(|pass| pass.spent)?;
            let purpose = match costliest.cases.iter().all(is_long) {
                true => "to hash such long messages twice with every subject",
                false => "for an interval",
            };
            let spent = spent.as_secs_f64();
            return Some(format!(
                "--time {time} is too short {purpose}, and was raised to {spent:.1}s."
            ));
        }
        let (wanted, reached) = (100.0 * self.precision?, 100.0 * reached?);
        (reached > wanted).then(|| {
            // Rounded up, so that it never reads as if it had been enough.
            let (reached, wanted) = ((reached * 1e3).ceil() / 1e3, wanted as f32);
            format!("--time {time} ran out at a precision of {reached}%, short of {wanted}%.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::collect::Collector;
    use crate::ops::Op;
    use crate::record::{Probing, Process, Samples, Series};
    use crate::subjects::Spec;

    fn plan(seconds: u64, precision: Option<f64>) -> Plan {
        Plan {
            subjects: vec![Spec::Ours("portable".to_owned())],
            ops: vec![Op::Ed25519Sign],
            message_bytes: vec![32],
            threads: Vec::new(),
            cold: true,
            batch: 1,
            latency: false,
            time: Duration::from_secs(seconds),
            precision,
            core: Default::default(),
            least_quiet_percent: None,
        }
    }

    /// The length and the thinning of each process, in a run that goes to its end.
    fn lives(budget: &mut Budget) -> Vec<(Duration, u32)> {
        let (mut spent, mut lives) = (Duration::ZERO, Vec::new());
        while let Some(turn) = budget.short_turn(spent, budget.time.saturating_sub(spent)) {
            let Life::Short { time, thinning } = turn.life else {
                unreachable!()
            };
            budget.charge(&turn, time * thinning);
            spent += time * thinning;
            lives.push((time, thinning));
        }
        lives
    }

    #[test]
    fn a_time_too_short_still_gives_every_pass_an_interval_and_says_what_needed_it() {
        for (bytes, processes, cause) in [(32, 10, "an interval"), (16 << 20, 4, "long messages")] {
            let plan = Plan {
                message_bytes: vec![bytes],
                ..plan(0, None)
            };
            let mut budget = Budget::new(&plan, Duration::ZERO);
            assert_eq!(lives(&mut budget).len(), processes);
            assert!(
                budget
                    .warning(Duration::ZERO, None)
                    .unwrap()
                    .contains(cause)
            );
        }
    }

    #[test]
    fn more_time_only_adds_to_what_a_shorter_run_would_have_sampled() {
        let start = |seconds| {
            lives(&mut Budget::new(
                &plan(seconds, Some(0.005)),
                Duration::ZERO,
            ))[..500]
                .to_vec()
        };
        assert_eq!(start(60), start(3600));
    }

    #[test]
    fn a_day_reports_no_more_than_a_quarter_of_an_hour() {
        let lives = lives(&mut Budget::new(&plan(24 * 3600, None), Duration::ZERO));
        let reported: Duration = lives.iter().map(|&(time, _)| time).sum();
        assert!(reported < Duration::from_secs(900), "{reported:?}");
    }

    #[test]
    fn precision_stops_a_run_once_it_is_quiet_and_not_before() {
        let plan = Plan {
            cold: false,
            ..plan(3600, Some(0.005))
        };
        let probing = Probing {
            crowded_above: Some(2875),
            ..Probing::default()
        };
        let (mut budget, mut collector) =
            (Budget::new(&plan, Duration::ZERO), Collector::default());
        let (case, subject) = (plan.ordinary_cases()[0], "portable".to_owned());
        collector.series.push(Series {
            case,
            subject,
            derived: false,
            samples: Vec::new(),
        });
        while let Some(turn) =
            budget.next_turn(Duration::ZERO, || Standing::new(&collector, probing))
        {
            let process = collector.processes.len();
            assert!(process < 100);
            budget.charge(&turn, Duration::ZERO);
            collector.processes.push(Process::default());
            collector.series[0].samples.push(Samples {
                process: Some(process),
                calls: 1,
                ns: vec![1000; 10],
                crowding: vec![if process < 40 { 4500 } else { 2600 }; 10],
                ..Samples::default()
            });
        }
        assert_eq!(collector.processes.len(), 51);
    }

    #[test]
    fn precision_is_not_looked_at_on_the_first_few_processes_and_then_ever_less_often() {
        let mut budget = Budget::new(&plan(3600, Some(0.005)), Duration::ZERO);
        let is_look = |&count: &u32| {
            budget
                .passes
                .iter_mut()
                .for_each(|pass| pass.processes = count);
            budget.is_time_to_look()
        };
        assert_eq!(
            Vec::from_iter((0..40).filter(is_look)),
            [12, 15, 18, 22, 27, 33]
        );
    }
}
