//! The worker that times rounds: one replicate of a run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use speed25519_kernels::Backend;

use super::helpers::Helpers;
use super::job::is_long;
use super::job::{Event, Lap, Life, Round, Sampling, SeriesInfo};
use super::meter::{LocalLaps, Meter};
use super::remote::{Remote, RemoteLaps};
use super::runner::{LapShape, Runner};
use super::stint::{self, Entrants, Heat};
use super::team::Team;
use super::warm_up::warm_up;
use super::{shape, stack};
use crate::hardware::counters::{self, Counter};
use crate::hardware::{clock, placement, scheduler};
use crate::ops::{Op, Source};
use crate::record::Case;
use crate::worker::{Fault, Link, Task};

/// One round in each order, and at most as many as keep a stint's inputs in the caches.
const STINT_ROUNDS: std::ops::RangeInclusive<usize> = 2..=16;

/// A long-lived process makes this many calls of each operation. If the subjects are slow it stops
/// at half as many, once it has run for `LONG_ENOUGH`.
const LONG_LIFE_CALLS: u64 = 20_000;
const LONG_ENOUGH: Duration = Duration::from_secs(3);

/// Where other processes had to be started, rounds go on for at least this share of the time that
/// that took.
const LAUNCH_SHARE: f64 = 0.25;

impl Task for Sampling {
    const NAME: &str = "sample";
    type Event = Event;

    fn perform(&'static self, link: &mut Link<Event>) -> Result<(), Fault> {
        let mut process = Process::start(self, link)?;
        while let Some(rounds) = process.next_stint() {
            process.stint(rounds, Process::timed_rounds)?;
        }
        process.meter.set_counting(|_| false);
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
    /// The subjects that are in other processes.
    remotes: BTreeMap<usize, Remote<'static>>,
    /// How long it took to start those and warm them up, which `began` comes after.
    launch: Duration,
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
        let (remotes, paces) = warm_up_remotes(entrants, &mut source, &mut turns)?;
        let launch = match remotes.is_empty() {
            true => Duration::ZERO,
            false => began.elapsed(),
        };
        let began = began + launch;
        let mut random = fastrand::Rng::with_seed(!job.seed);
        let calibrate = || shape::calibrate(entrants, &paces, &mut source, &mut turns.callback());
        let shapes = &*placement::scatter_code_of(&mut random, calibrate)?.leak();
        stack::touch();
        let threads = job.cases[0].threads;
        turns.last = turns.last.filter(|_| threads.is_none());
        meter.set_counting(|event| {
            threads.is_none() && (job.counts_cycles || event != counters::Event::Cycles)
        });
        Ok(Process {
            team: threads
                .map(|it| Team::start(entrants, shapes, it))
                .transpose()?,
            random,
            set_up: began.elapsed(),
            rounds: 0,
            last_crowding: None,
            entrants,
            remotes,
            launch,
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
            Life::Short { time, thinning } => {
                time.max(self.launch.mul_f64(LAUNCH_SHARE)) * thinning
            }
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
        let remotes = self.remotes.values_mut();
        remotes.for_each(|remote| remote.accounts.find_threads());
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
        let mut laps = self.each_runner(heats, |process, runner| process.time(runner, turn))?;
        self.spread_crowding(&mut laps);
        Ok(Round {
            laps: in_series_order(laps),
            clock_ghz,
            reference_ns,
            cpu_ns: self.cpu_time().saturating_sub(cpu_began).as_nanos() as u64,
            wall_ns: clock::ns_since(began),
        })
    }

    fn time(&mut self, runner: &mut Runner, turn: usize) -> Result<Lap, Fault> {
        match (&self.team, self.remotes.get_mut(&runner.subject)) {
            (Some(team), _) => team.time(runner, turn),
            (None, Some(remote)) => self.meter.time(runner, turn, RemoteLaps::new(remote)),
            (None, None) => self
                .meter
                .time(runner, turn, LocalLaps(&self.turns.helpers)),
        }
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
        let own = self
            .team
            .as_ref()
            .map_or_else(scheduler::cpu_time, Team::cpu_time);
        own + self.remotes.values().map(|it| it.cpu_time).sum()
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
                let per_call = self.each_runner(heats, |process, runner| {
                    if process.remotes.contains_key(&runner.subject) {
                        return Ok(None);
                    }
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

/// The subjects in other processes, and the seconds that each takes for a call of each case.
type Remotes = (
    BTreeMap<usize, Remote<'static>>,
    BTreeMap<(usize, Case), f64>,
);

fn warm_up_remotes(
    entrants: &'static Entrants,
    source: &mut Source,
    turns: &mut Turns,
) -> Result<Remotes, Fault> {
    let (job, mut all) = (entrants.job, Remotes::default());
    let spare = turns.helpers.spare.clone();
    for (index, subject) in entrants.subjects.iter().enumerate() {
        let Some(mut remote) = subject.session().map(Remote::new) else {
            continue;
        };
        let cases = job.cases.iter().filter(|it| job.subjects[index].has(it.op));
        let warmed = warm_up(&mut remote, cases.copied(), &spare, source, |op| {
            turns.begin(index, op)
        })?;
        if !warmed.is_steady {
            turns.link.send(Event::Unsteady(index));
        }
        let paces = warmed.paces.into_iter();
        all.1
            .extend(paces.map(|(case, pace)| ((index, case), pace)));
        all.0.insert(index, remote);
    }
    Ok(all)
}

fn in_series_order<T>(mut results: Vec<(usize, T)>) -> Vec<T> {
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
