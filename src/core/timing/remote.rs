//! Laps of a subject in another process, which times its own calls.
//!
//! That process shares this one's CPU, and the two take turns. So the probes around a lap still
//! tell of the core that it ran on.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::accounts::{Accounts, Request};
use super::job::Lap;
use super::meter::{Counters, Laps};
use super::runner::{Calls, Runner, Work};
use crate::hardware::{clock, scheduler};
use crate::subjects::Session;
use crate::worker::Fault;

/// The quickest operation of the quickest implementation takes ten times as long.
const LEAST_NS_A_CALL: u64 = 300;
pub const TOO_LITTLE_TIME: &str = "reported less time than is possible";

pub struct Remote<'a> {
    pub session: &'a Session,
    pub accounts: Accounts,
    /// Its CPU time in all the requests that were watched.
    pub cpu_time: Duration,
}

impl<'a> Remote<'a> {
    pub fn new(session: &'a Session) -> Remote<'a> {
        Remote {
            accounts: Accounts::new(session.pid),
            cpu_time: Duration::ZERO,
            session,
        }
    }

    /// [`Session::run`], watched.
    pub fn run(&mut self, from: usize, timed: Range<usize>) -> Request {
        let untimed = self.accounts.take();
        let (own, start) = (scheduler::cpu_time(), Instant::now());
        let reported_ns = self.session.run(from, timed.clone());
        let (wall_ns, own) = (clock::ns_since(start), scheduler::cpu_time() - own);
        let subject = self.accounts.take();
        self.cpu_time += Duration::from_nanos(untimed.ran_ns + subject.ran_ns);
        Request {
            reported_ns,
            timed_share: timed.len() as f64 / (timed.end - from).max(1) as f64,
            wall_ns,
            own_ns: own.as_nanos() as u64,
            subject,
        }
    }
}

/// Holds the time that was reported for `calls` calls against what is possible.
pub fn check_time(request: &Request, calls: usize) -> Result<(), Fault> {
    // Two clocks may differ a little in their rates and their steps.
    let longest = request.wall_ns + request.wall_ns / 100 + 1000;
    let complaint = match request.reported_ns {
        ns if ns < LEAST_NS_A_CALL * calls as u64 => TOO_LITTLE_TIME,
        ns if ns > longest => "reported more time than had passed",
        _ => return Ok(()),
    };
    Err(Fault::Misconduct(complaint.to_owned()))
}

/// One turn of one runner.
pub struct RemoteLaps<'a, 'b> {
    remote: &'a mut Remote<'b>,
    /// The runner's inputs that the subject has been given.
    loaded: Range<usize>,
    /// How many of those it has been asked to run.
    used: usize,
}

impl<'a, 'b> RemoteLaps<'a, 'b> {
    pub fn new(remote: &'a mut Remote<'b>) -> Self {
        RemoteLaps {
            remote,
            loaded: 0..0,
            used: 0,
        }
    }

    /// Times the next `count` inputs, after `warm_up` more.
    fn time(&mut self, warm_up: usize, count: usize) -> Result<Request, Fault> {
        let (from, start) = (self.used, self.used + warm_up);
        self.used = start + count;
        let request = self.remote.run(from, start..self.used);
        check_time(&request, count).map(|()| request)
    }
}

fn calls<'r, 'a>(runner: &'r mut Runner<'a>) -> &'r mut Calls<'a> {
    match &mut runner.work {
        Work::Calls(calls) => calls,
        Work::Loop(..) => unreachable!("another process has no lower levels"),
    }
}

impl Laps for RemoteLaps<'_, '_> {
    fn begin(&mut self, runner: &mut Runner, turn: usize) -> Result<(), Fault> {
        let op = runner.case.op;
        self.loaded = runner.inputs_of(turn);
        let inputs = &calls(runner).inputs[self.loaded.clone()];
        self.remote.session.load(op, inputs);
        Ok(())
    }

    fn keep_warm(&mut self, _: &mut Runner) {
        self.remote.session.run(0, 1..1);
    }

    /// The warm-up is part of the request, so that no switch of processes comes after it.
    fn lap(&mut self, runner: &mut Runner, _: &mut Counters) -> Result<Lap, Fault> {
        let shape = runner.shape;
        let request = self.time(shape.warm_up_calls() as usize, shape.steps as usize)?;
        Ok(Lap {
            ns: request.reported_ns,
            off_cpu: request.off_cpu(),
            ..Lap::default()
        })
    }

    fn single_call(&mut self, _: &mut Runner) -> Result<u64, Fault> {
        Ok(self.time(0, 1)?.reported_ns)
    }

    fn end(&mut self, runner: &mut Runner) {
        let (session, Range { start, end }) = (self.remote.session, self.loaded.clone());
        calls(runner).store(start..start + self.used, |outputs| {
            session.show(end - start, outputs)
        });
    }
}
