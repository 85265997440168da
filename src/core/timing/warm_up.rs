//! Runs a subject in another process until its speed is steady, and checks its clock meanwhile.
//!
//! A *sweep* times a batch of each case. Sweeps go on until no case is getting quicker. A JIT can
//! stay at a slow speed for long, so there they go on for a good while more, and while it compiles.
//!
//! A JIT never quite stops compiling. Its other threads are therefore moved to the spare CPUs, as a
//! library's are, where they take no time from any lap.

use std::time::{Duration, Instant};

use super::accounts::{Account, Request};
use super::remote::{self, Remote, TOO_LITTLE_TIME};
use crate::ops::{Op, Source, UNWRITTEN};
use crate::record::Case;
use crate::worker::Fault;

/// How long a batch runs, which dwarfs the passing of its request.
const BATCH_NS: u64 = 2_000_000;
const MOST_CALLS: u64 = 4096;

/// Of the time that it spends on a batch, an honest subject reports at least this share.
const LEAST_REPORTED: f64 = 0.9;
/// One that falls short in so many batches, and in none reports nearly all, is not believed.
const MOST_SHORTFALLS: u32 = 6;
/// One that does neither in so many, as on a busy machine, has the benefit of the doubt.
const MOST_AUDITS: u32 = 24;

/// A case has gained once its best time is below this share of what it was at its last gain.
const GAIN: f64 = 0.97;
/// A JIT is steady after this long without a gain, or after this share of the whole warm-up.
const JIT_PATIENCE: Duration = Duration::from_secs(1);
const JIT_PATIENCE_SHARE: f64 = 0.25;
/// But not if in that time its other threads ran for over this share of the calls' CPU time.
const COMPILING: f64 = 0.5;
/// So many empty requests show which thread answers.
const EMPTY_REQUESTS: usize = 64;
const LONGEST_WARM_UP: Duration = Duration::from_secs(30);

pub struct Warmed {
    /// For each case that was given, the seconds that a call takes.
    pub paces: Vec<(Case, f64)>,
    pub is_steady: bool,
}

struct Trial {
    case: Case,
    calls: u64,
    /// The lowest time a call so far, in seconds.
    best: f64,
    best_at_last_gain: f64,
    audit: Audit,
}

/// `spare` are the CPUs that nothing is timed on. `on_turn` is told of each operation before it runs.
pub fn warm_up(
    remote: &mut Remote,
    cases: impl Iterator<Item = Case>,
    spare: &[u32],
    source: &mut Source,
    mut on_turn: impl FnMut(Op),
) -> Result<Warmed, Fault> {
    let mut trials: Vec<_> = cases.map(Trial::new).collect();
    let has_jit = remote.session.facts.has_jit;
    if let Some(first) = trials.first() {
        on_turn(first.case.op);
        first.run(remote, source)?;
        let session = remote.session;
        let spare = if has_jit { spare } else { &[] };
        remote.accounts.find_foreground(spare, || {
            (0..EMPTY_REQUESTS).for_each(|_| _ = session.run(0, 0..0));
        });
    }
    let (began, mut calm) = (Instant::now(), Calm::new());
    loop {
        remote.accounts.find_threads();
        let mut has_gained = false;
        for trial in &mut trials {
            on_turn(trial.case.op);
            let request = trial.run(remote, source)?;
            if trial.is_full(&request) && !trial.audit.is_passed() {
                trial.audit.add(&request, &remote.run(0, 0..0))?;
            }
            has_gained |= trial.has_gained(&request) || !trial.audit.is_passed();
            calm.add(request.subject);
        }
        let patience = JIT_PATIENCE.max(began.elapsed().mul_f64(JIT_PATIENCE_SHARE));
        let is_due = !has_jit || calm.since.elapsed() >= patience;
        let is_steady = is_due && !has_gained && !(has_jit && calm.was_compiling());
        if is_steady || began.elapsed() > LONGEST_WARM_UP {
            let paces = trials.iter().map(|it| (it.case, it.best)).collect();
            return Ok(Warmed { paces, is_steady });
        }
        if has_gained || is_due {
            calm = Calm::new();
        }
    }
}

/// A stretch of sweeps without a gain.
struct Calm {
    since: Instant,
    foreground_ns: u64,
    background_ns: u64,
}

impl Calm {
    fn new() -> Calm {
        Calm {
            since: Instant::now(),
            foreground_ns: 0,
            background_ns: 0,
        }
    }

    fn add(&mut self, account: Account) {
        self.foreground_ns += account.foreground_ns;
        self.background_ns += account.background_ns;
    }

    fn was_compiling(&self) -> bool {
        self.background_ns as f64 > COMPILING * self.foreground_ns as f64
    }
}

impl Trial {
    fn new(case: Case) -> Trial {
        Trial {
            case,
            calls: 1,
            best: f64::INFINITY,
            best_at_last_gain: f64::INFINITY,
            audit: Audit::default(),
        }
    }

    fn run(&self, remote: &mut Remote, source: &mut Source) -> Result<Request, Fault> {
        let calls = self.calls as usize;
        let inputs = source.take(self.case.op, self.case.message_bytes, calls);
        remote.session.load(self.case.op, &inputs);
        let request = remote.run(0, 0..calls);
        if !remote.session.show(calls, &mut vec![UNWRITTEN; calls]) {
            return Err(Fault::WrongAnswer);
        }
        remote::check_time(&request, calls).map(|()| request)
    }

    /// Whether the batch was about as long as they are meant to be.
    fn is_full(&self, request: &Request) -> bool {
        2 * work_ns(request) >= BATCH_NS || self.calls == MOST_CALLS
    }

    /// Also sizes the next batch.
    fn has_gained(&mut self, request: &Request) -> bool {
        let pace = request.reported_ns as f64 / self.calls as f64 / 1e9;
        let next = (BATCH_NS * self.calls).div_ceil(work_ns(request));
        self.calls = next.min(MOST_CALLS);
        self.best = self.best.min(pace);
        let has_gained = pace < GAIN * self.best_at_last_gain;
        if has_gained {
            self.best_at_last_gain = pace;
        }
        has_gained
    }
}

/// How long a batch took, even if the subject says less.
fn work_ns(request: &Request) -> u64 {
    request.reported_ns.max(request.subject.foreground_ns)
}

/// Holds the times that a subject reports against those that were seen from outside.
#[derive(Default)]
struct Audit {
    batches: u32,
    shortfalls: u32,
    has_reported_all: bool,
}

impl Audit {
    /// `empty` is a request for no calls, which shows what passing one costs.
    fn add(&mut self, batch: &Request, empty: &Request) -> Result<(), Fault> {
        // The empty request may itself have been held up.
        let covers = |time: fn(&Request) -> u64| {
            let spent = time(batch) - time(empty).min(time(batch) / 4);
            batch.reported_ns as f64 >= LEAST_REPORTED * spent as f64
        };
        self.batches += 1;
        // Other work on the CPU can explain time that passed, but not the subject's own CPU time.
        match covers(|it| it.subject.foreground_ns) {
            true => self.has_reported_all |= covers(|it| it.wall_ns),
            false => self.shortfalls += 1,
        }
        match self.shortfalls >= MOST_SHORTFALLS {
            true => Err(Fault::Misconduct(TOO_LITTLE_TIME.to_owned())),
            false => Ok(()),
        }
    }

    fn is_passed(&self) -> bool {
        self.has_reported_all || self.batches >= MOST_AUDITS
    }
}
