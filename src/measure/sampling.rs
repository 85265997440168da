//! The worker that times rounds: one replicate of a run.

use std::time::{Duration, Instant};

use speed25519_kernels::Backend;

use super::helpers::Helpers;
use super::job::{Event, Lap, Life, Round, Sampling, SeriesInfo};
use super::meter::Meter;
use super::plan::is_long;
use super::runner::{LapShape, Runner};
use super::stint::{self, Entrants, Heat};
use super::team::Team;
use super::{shape, stack};
use crate::machine::counters::{self, Counter};
use crate::machine::{clock, scheduler};
use crate::ops::{Op, Source};
use crate::worker::{Fault, Link, Task};

/// One round in each order, and at most as many as keep a stint's inputs in the caches.
const STINT_ROUNDS: std::ops::RangeInclusive<usize> = 2..=16;

/// A long-lived process makes this many calls of each operation. If the subjects are slow it stops
/// at half as many, once it has run for `LONG_ENOUGH`.
const LONG_LIFE_CALLS: u64 = 20_000;
const LONG_ENOUGH: Duration = Duration::from_secs(3);

impl Task for Sampling {
    const NAME: &str = "sample";
    type Event = Event;

    fn perform(&'static self, link: &mut Link<Event>) -> Result<(), Fault> {
        let mut process = Process::start(self, link)?;
        while let Some(rounds) = process.next_stint() {
            process.stint(rounds, Process::timed_rounds)?;
        }
        process.meter.set_counting(false);
        let misses = [counters::Event::BranchMisses, counters::Event::CacheMisses];
        if process.team.is_none() && misses.into_iter().any(|it| Counter::open(it).is_ok()) {
            process.stint(2, Process::count_misses)?;
        }
        Ok(())
    }
}

/// Says whose code is about to run, and notes the threads that the last one's code started.
struct Turns<'a> {
    link: &'a mut Link<Event>,
    helpers: Helpers,
    /// `None` once threads of our own are started, which would be taken for a subject's.
    last: Option<usize>,
}

impl Turns<'_> {
    fn begin(&mut self, subject: usize, during: impl ToString) {
        if let Some(last) = &mut self.last {
            self.helpers.adopt(std::mem::replace(last, subject));
        }
        self.link.turn(subject, during);
    }

    fn callback(&mut self) -> impl FnMut(usize, Op) {
        |subject, op| self.begin(subject, op)
    }
}

struct Process<'a> {
    entrants: &'static Entrants,
    shapes: &'static [LapShape],
    turns: Turns<'a>,
    cpu: Option<u32>,
    source: Source,
    random: fastrand::Rng,
    meter: Meter,
    team: Option<Team>,
    began: Instant,
    /// How long it took to get to the first stint.
    set_up: Duration,
    rounds: usize,
    /// The crowding around the last lap of the round before.
    last_crowding: Option<u16>,
}

impl<'a> Process<'a> {
    fn start(job: &'static Sampling, link: &'a mut Link<Event>) -> Result<Process<'a>, Fault> {
        let began = Instant::now();
        let helpers = Helpers::new(&job.cpus);
        let mut turns = Turns {
            link,
            helpers,
            last: Some(0),
        };
        let cpu = job.cpus.first().copied().filter(|&cpu| scheduler::pin(cpu));
        let mut meter = Meter::new(job.core);
        let mut subjects = Vec::new();
        for (index, spec) in job.subjects.iter().enumerate() {
            turns.begin(index, "its start-up code");
            subjects.push(spec.load()?);
        }
        let entrants: &Entrants = Box::leak(Box::new(Entrants { job, subjects }));
        let mut source = Source::new(Backend::auto(), job.seed);
        let shapes = &*shape::calibrate(entrants, &mut source, &mut turns.callback())?.leak();
        stack::touch();
        let threads = job.cases[0].threads;
        turns.last = turns.last.filter(|_| threads.is_none());
        meter.set_counting(threads.is_none());
        Ok(Process {
            team: threads
                .map(|it| Team::start(entrants, shapes, it))
                .transpose()?,
            random: fastrand::Rng::with_seed(!job.seed),
            set_up: began.elapsed(),
            rounds: 0,
            last_crowding: None,
            entrants,
            shapes,
            turns,
            cpu,
            source,
            meter,
            began,
        })
    }

    /// How many rounds to time next, if any.
    fn next_stint(&self) -> Option<usize> {
        let (job, (fewest, most)) = (self.entrants.job, STINT_ROUNDS.into_inner());
        // Their inputs are large, and their rounds long.
        let fewest = if job.cases.iter().all(is_long) {
            1
        } else {
            fewest
        };
        let most = if fewest == 1 || self.team.is_some() {
            fewest
        } else {
            most
        };
        if self.rounds == 0 {
            return Some(fewest);
        }
        let age = self.began.elapsed();
        let end = match job.life {
            Life::Short { time, thinning } => time * thinning,
            Life::Long { limit } => {
                let calls = self.rounds as u64 * (self.shapes[0].steps + 1);
                let is_slow = age >= LONG_ENOUGH;
                if calls >= LONG_LIFE_CALLS / if is_slow { 2 } else { 1 } {
                    return None;
                }
                limit
            }
        };
        let round = (age - self.set_up) / self.rounds as u32;
        let rounds_left = end.saturating_sub(age).div_duration_f64(round);
        let rounds = (rounds_left / fewest as f64).round() as usize * fewest;
        (rounds > 0).then(|| rounds.min(most))
    }

    /// Gives `work` runners with new inputs for `rounds` rounds.
    fn stint(
        &mut self,
        rounds: usize,
        work: fn(&mut Self, &mut [Heat], usize) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let inputs = self.entrants.inputs(&mut self.source, self.shapes, rounds);
        let mut heats = self
            .entrants
            .heats(&inputs, self.shapes, &mut self.turns.callback());
        if self.rounds == 0 {
            let runners = heats.iter().flat_map(|heat| &heat.runners);
            let describe = |it: &Runner| SeriesInfo {
                case: it.case,
                subject: it.subject,
                calls: it.calls(),
            };
            let (cpu, series) = (self.cpu, runners.map(describe).collect());
            self.turns.link.send(Event::Ready { cpu, series });
        }
        self.team.iter().for_each(|team| team.begin_stint(rounds));
        work(self, &mut heats, rounds)?;
        if let Some(team) = &self.team {
            team.end_stint(&mut self.turns.callback())?;
        }
        stint::finish(heats, &mut self.turns.callback())
    }

    fn timed_rounds(&mut self, heats: &mut [Heat], rounds: usize) -> Result<(), Fault> {
        let thinning = match self.entrants.job.life {
            Life::Short { thinning, .. } => thinning as usize,
            Life::Long { .. } => 1,
        };
        for turn in 0..rounds {
            for heat in &mut *heats {
                // Every second round reverses the one before, so that no subject is earlier on average.
                match turn % 2 {
                    0 => self.random.shuffle(&mut heat.runners),
                    _ => heat.runners.reverse(),
                }
            }
            let round = stack::at_random_depth(|| self.round(heats, turn))?;
            // By pairs, which have both orders.
            if ((self.rounds + turn) / 2).is_multiple_of(thinning) {
                self.turns.link.send(Event::Round(round));
            }
        }
        self.rounds += rounds;
        Ok(())
    }

    fn round(&mut self, heats: &mut [Heat], turn: usize) -> Result<Round, Fault> {
        let (began, cpu_began) = (Instant::now(), self.cpu_time());
        let clock_ghz = self.meter.free_ghz();
        let reference_ns = clock::reference_ns();
        let mut laps = self.each_runner(heats, |process, runner| match &process.team {
            Some(team) => team.time(runner, turn),
            None => process.meter.time(runner, turn, &process.turns.helpers),
        })?;
        self.spread_crowding(&mut laps);
        Ok(Round {
            laps: in_series_order(laps),
            clock_ghz,
            reference_ns,
            cpu_ns: self.cpu_time().saturating_sub(cpu_began).as_nanos() as u64,
            wall_ns: clock::ns_since(began),
        })
    }

    /// Gives each lap the worst crowding of its neighbours in time. A sibling that comes and goes
    /// can slip between one lap's two probes, but seldom between six.
    fn spread_crowding(&mut self, laps: &mut [(usize, Lap)]) {
        let own: Vec<_> = laps.iter().map(|(_, lap)| lap.core?.crowding).collect();
        for (index, (_, lap)) in laps.iter_mut().enumerate() {
            let before = std::mem::replace(&mut self.last_crowding, own[index]);
            let after = own.get(index + 1).copied().flatten();
            if let Some(core) = &mut lap.core {
                core.crowding = core.crowding.max(before).max(after);
            }
        }
    }

    fn cpu_time(&self) -> Duration {
        self.team
            .as_ref()
            .map_or_else(scheduler::cpu_time, Team::cpu_time)
    }

    /// Small PMUs have two counters, so each further event gets an untimed round of its own.
    fn count_misses(&mut self, heats: &mut [Heat], _rounds: usize) -> Result<(), Fault> {
        let events = [
            (
                counters::Event::BranchMisses,
                Event::BranchMisses as fn(_) -> _,
            ),
            (counters::Event::CacheMisses, Event::CacheMisses),
        ];
        for (turn, (event, message)) in events.into_iter().enumerate() {
            if let Ok(mut counter) = Counter::open(event) {
                let per_call = self.each_runner(heats, |_, runner| {
                    runner.begin_turn(turn)?;
                    let count = counter.count(|| runner.run(runner.shape.steps));
                    Ok(count.map(|count| count as f64 / runner.calls() as f64))
                })?;
                self.turns.link.send(message(in_series_order(per_call)));
            }
        }
        Ok(())
    }

    /// Gives every runner its turn, in its heat's present order. Each result has the runner's index.
    fn each_runner<T>(
        &mut self,
        heats: &mut [Heat],
        mut visit: impl FnMut(&mut Self, &mut Runner) -> Result<T, Fault>,
    ) -> Result<Vec<(usize, T)>, Fault> {
        let mut results = Vec::new();
        for runner in heats.iter_mut().flat_map(|heat| &mut heat.runners) {
            self.turns.begin(runner.subject, runner.case.op);
            results.push((runner.index, visit(self, runner)?));
        }
        Ok(results)
    }
}

fn in_series_order<T>(mut results: Vec<(usize, T)>) -> Vec<T> {
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
