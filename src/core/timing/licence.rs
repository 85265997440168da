//! Lets each subject run at its own clock.
//!
//! Some CPUs lower their clock while wide vector multiplications run, and keep it low for up to
//! 2 ms after the last. Left alone, the next subject would pay for that, and the subject that caused
//! it would start its lap at a clock that it can't keep. This goes only by the clock that it reads,
//! so it costs a CPU without such licences next to nothing.

use std::collections::BTreeMap;
use std::time::Duration;

/// A clock below this share of the free one has been lowered.
const LOWERED: f64 = 0.975;
/// Two lowered clocks within this of each other are the same licence.
const ALIKE: f64 = 0.015;
/// A clock that is still low after this long has changed for some other reason.
const LONGEST_RECOVERY: Duration = Duration::from_millis(3);
/// How long a core may take to grant a licence.
const LONGEST_ONSET: Duration = Duration::from_micros(700);

pub trait Core {
    fn ghz(&self) -> f64;
    /// The time since any fixed moment.
    fn now(&self) -> Duration;
}

pub struct Licences<C> {
    pub core: C,
    /// The clock that scalar code runs at.
    free: f64,
    /// The clock at the end of the last turn.
    last: f64,
    /// By runner: the clock that it lowered a free one to, and in how many such turns running.
    lowered: BTreeMap<usize, (f64, u32)>,
}

impl<C: Core> Licences<C> {
    /// Call this before any subject has run.
    pub fn new(core: C) -> Self {
        let free = core.ghz();
        Licences {
            core,
            free,
            last: free,
            lowered: BTreeMap::new(),
        }
    }

    /// Waits until no licence is in force, and gives the clock.
    pub fn recover(&mut self) -> f64 {
        let began = self.core.now();
        self.last = self.core.ghz();
        while self.is_lowered(self.last) && self.core.now() - began < LONGEST_RECOVERY {
            self.last = self.core.ghz();
        }
        self.free = self.last;
        self.free
    }

    /// Before a runner's warm-up: ends the last one's licence, unless this one needs the same.
    pub fn begin_turn(&mut self, runner: usize) {
        let own = self.lowered.get(&runner);
        let needs_it =
            own.is_some_and(|&(ghz, turns)| turns >= 2 && (ghz / self.last - 1.0).abs() < ALIKE);
        if self.is_lowered(self.last) && !needs_it {
            self.recover();
        }
    }

    /// After its warm-up: keeps a runner that has lowered the clock `working` until it has again.
    pub fn await_onset(&self, runner: usize, mut working: impl FnMut()) {
        if self.lowered.contains_key(&runner) {
            let began = self.core.now();
            while !self.is_lowered(self.core.ghz()) && self.core.now() - began < LONGEST_ONSET {
                working();
            }
        }
    }

    /// After its lap, whose closing probe read `ghz`.
    pub fn end_turn(&mut self, runner: usize, ghz: f64) {
        // The probe may only have been interrupted.
        let ghz = if self.is_lowered(ghz) {
            self.core.ghz()
        } else {
            ghz
        };
        if !self.is_lowered(ghz) {
            self.lowered.remove(&runner);
            self.free = ghz;
        } else if !self.is_lowered(self.last) {
            let turns = self.lowered.get(&runner).map_or(0, |&(_, turns)| turns);
            self.lowered.insert(runner, (ghz, turns + 1));
        }
        self.last = ghz;
    }

    fn is_lowered(&self, ghz: f64) -> bool {
        ghz < LOWERED * self.free
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Lowers its clock 300 µs into vector work, until 700 µs after it.
    #[derive(Default)]
    struct Simulated {
        micros: Cell<u64>,
        /// When the present licence was asked for, when it was last used, and its clock.
        licence: Cell<Option<(u64, u64, f64)>>,
    }

    const FREE: f64 = 2.4;

    impl Simulated {
        fn work(&self, micros: u64, ghz: f64) {
            let (start, end) = (self.micros.get(), self.micros.get() + micros);
            if ghz < FREE {
                let (asked, _, held) = self.in_force().unwrap_or((start, 0, ghz));
                self.licence.set(Some((asked, end, held.min(ghz))));
            }
            self.micros.set(end);
        }

        fn in_force(&self) -> Option<(u64, u64, f64)> {
            self.licence
                .get()
                .filter(|&(_, used, _)| self.micros.get() < used + 700)
        }
    }

    impl Core for &Simulated {
        fn ghz(&self) -> f64 {
            self.work(4, FREE);
            let granted = self
                .in_force()
                .filter(|&(asked, ..)| self.micros.get() >= asked + 300);
            granted.map_or(FREE, |(.., ghz)| ghz)
        }

        fn now(&self) -> Duration {
            Duration::from_micros(self.micros.get())
        }
    }

    /// Runs 20 rounds of subjects with these own clocks. Gives the clocks at which each one's laps
    /// opened and closed after the first round, and the time that it all took.
    fn rounds(own: &[f64]) -> (Vec<Vec<f64>>, u64) {
        let core = &Simulated::default();
        let mut licences = Licences::new(core);
        let mut seen = vec![Vec::new(); own.len()];
        let mut order: Vec<_> = (0..own.len()).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..20 {
            assert_eq!(licences.recover(), FREE);
            random.shuffle(&mut order);
            for &runner in &order {
                licences.begin_turn(runner);
                core.work(30, own[runner]);
                licences.await_onset(runner, || core.work(30, own[runner]));
                let opening = core.ghz();
                core.work(300, own[runner]);
                let closing = core.ghz();
                licences.end_turn(runner, closing);
                seen[runner].extend([opening, closing].into_iter().filter(|_| round > 0));
            }
        }
        (seen, core.micros.get())
    }

    #[test]
    fn each_subject_runs_at_its_own_clock_whoever_went_before() {
        let own = [FREE, 1.8, FREE, 2.1, 1.8];
        for (own, seen) in own.iter().zip(rounds(&own).0) {
            assert_eq!(seen, [*own; 38]);
        }
    }

    #[test]
    fn no_time_goes_on_waits_that_nobody_needs() {
        let laps = 20 * 8 * 330;
        assert!(rounds(&[FREE; 8]).1 < laps * 21 / 20);
        // Waiting between every two would take four times as long.
        assert!(rounds(&[1.8; 8]).1 < laps * 2);
    }
}
