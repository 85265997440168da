//! Times several pinned threads that share one lap.
//!
//! The threads take the lap's calls in small lots until none is left. So all stay busy to the
//! end even where some are slower, as SMT siblings and efficiency cores are, and the wall time is
//! that of their total throughput.

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI64, AtomicU64, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use speed25519_kernels::Backend;

use super::job::Lap;
use super::runner::{LapShape, Runner};
use super::stint::{self, Entrants, OnTurn};
use crate::hardware::clock;
use crate::hardware::scheduler::{self, OffCpu, Usage};
use crate::ops::{Op, Source};
use crate::worker::Fault;

/// A thread's share is taken in about this many lots.
const LOTS: u64 = 64;

/// The leader's handle. The other threads live until the process ends.
pub struct Team(&'static Shared);

/// What the leader tells the others to do next.
#[derive(Clone, Copy, Default)]
enum Order {
    /// Make inputs for this many rounds.
    BeginStint(usize),
    Lap {
        runner: usize,
        turn: usize,
    },
    #[default]
    EndStint,
}

#[derive(Default)]
struct Shared {
    threads: usize,
    arrivals: AtomicUsize,
    order: Mutex<Order>,
    steps_left: AtomicI64,
    /// A subject that went wrong on another thread, and in what.
    wrong: Mutex<Option<(usize, Op)>>,
    lost_ns: AtomicU64,
    followers_cpu_ns: AtomicU64,
    /// One thread binds at a time, so that a crash in a library's set-up isn't a race of our making.
    binding: Mutex<()>,
}

impl Team {
    /// This thread leads, on the first of the job's CPUs.
    pub fn start(
        entrants: &'static Entrants,
        shapes: &'static [LapShape],
        threads: u32,
    ) -> Result<Team, Fault> {
        let threads = threads as usize;
        let shared: &Shared = Box::leak(Box::new(Shared {
            threads,
            ..Default::default()
        }));
        for follower in 1..threads {
            let job = entrants.job;
            let source = Source::new(Backend::auto(), job.seed.wrapping_add(follower as u64));
            thread::Builder::new().spawn(move || {
                job.cpus.get(follower).copied().map(scheduler::pin);
                shared.follow(entrants, shapes, source)
            })?;
        }
        Ok(Team(shared))
    }

    /// Call this once the leader has its own runners.
    pub fn begin_stint(&self, rounds: usize) {
        self.0.give(Order::BeginStint(rounds));
        self.0.meet();
    }

    /// Call this before the leader drops its own runners.
    pub fn end_stint(&self, on_turn: OnTurn) -> Result<(), Fault> {
        self.0.give(Order::EndStint);
        self.0.meet();
        match *self.0.wrong.lock().unwrap() {
            Some((subject, op)) => {
                on_turn(subject, op);
                Err(Fault::WrongAnswer)
            }
            None => Ok(()),
        }
    }

    pub fn time(&self, runner: &mut Runner, turn: usize) -> Result<Lap, Fault> {
        let shared = self.0;
        shared.steps_left.store(runner.steps() as i64, SeqCst);
        shared.give(Order::Lap {
            runner: runner.index,
            turn,
        });
        let ns = shared.work(runner, turn);
        runner.check_accepted()?;
        let lost_ns = (shared.lost_ns.swap(0, SeqCst) / shared.threads as u64).min(ns);
        let off_cpu = OffCpu {
            lost_ns: (lost_ns > 0).then_some(lost_ns),
            waited_ns: 0,
        };
        Ok(Lap {
            ns,
            off_cpu,
            ..Lap::default()
        })
    }

    /// The threads' mean.
    pub fn cpu_time(&self) -> Duration {
        let followers = Duration::from_nanos(self.0.followers_cpu_ns.load(SeqCst));
        (scheduler::cpu_time() + followers) / self.0.threads as u32
    }
}

impl Shared {
    fn give(&self, order: Order) {
        *self.order.lock().unwrap() = order;
        self.meet();
    }

    fn next_order(&self) -> Order {
        self.meet();
        *self.order.lock().unwrap()
    }

    fn follow(&self, entrants: &Entrants, shapes: &[LapShape], mut source: Source) {
        while let Order::BeginStint(rounds) = self.next_order() {
            let inputs = entrants.inputs(&mut source, shapes, rounds);
            let binding = self.binding.lock();
            let mut heats = entrants.heats(&inputs, shapes, &mut |_, _| {});
            drop(binding);
            let mut runners: Vec<_> = heats.iter_mut().flat_map(|it| &mut it.runners).collect();
            let mut reported = scheduler::cpu_time();
            self.meet();
            while let Order::Lap { runner, turn } = self.next_order() {
                self.work(runners[runner], turn);
                let now = scheduler::cpu_time();
                self.followers_cpu_ns
                    .fetch_add((now - reported).as_nanos() as u64, SeqCst);
                reported = now;
            }
            let mut last_turn = None;
            if stint::finish(heats, &mut |subject, op| last_turn = Some((subject, op))).is_err() {
                *self.wrong.lock().unwrap() = last_turn;
            }
            self.meet();
        }
    }

    /// One thread's part in a lap. Gives the time from before any started to after all ended.
    fn work(&self, runner: &mut Runner, turn: usize) -> u64 {
        let lot = runner.shape.steps.div_ceil(LOTS) as i64;
        runner
            .begin_turn(turn)
            .expect("only a cold turn can fail to begin");
        self.meet();
        let (before, start) = (Usage::now(), Instant::now());
        self.meet();
        while let left @ 1.. = self.steps_left.fetch_sub(lot, SeqCst) {
            runner.run(left.min(lot) as u64);
        }
        self.meet();
        let ns = clock::ns_since(start);
        let lost = Usage::now()
            .off_cpu(before, Duration::from_nanos(ns))
            .lost_ns;
        self.lost_ns.fetch_add(lost.unwrap_or(0), SeqCst);
        self.meet();
        ns
    }

    /// A barrier that spins, since waking a sleeping thread would take part of the lap.
    fn meet(&self) {
        let all = (self.arrivals.fetch_add(1, SeqCst) + 1).next_multiple_of(self.threads);
        while self.arrivals.load(SeqCst) < all {
            std::hint::spin_loop();
        }
    }
}
