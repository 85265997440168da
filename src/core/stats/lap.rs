//! One lap's values, gathered from a process's lists, and their means over several laps.

use super::Quiet;
use crate::record::{Case, Process, Samples};

/// A long-lived process's first laps are read, before it has made more calls than a fresh process.
const EARLY_LAPS: usize = 16;
const FEWEST_EARLY_LAPS: usize = 6;

#[derive(Clone, Copy)]
pub struct Lap {
    /// Its nanoseconds on the CPU, and those that the subject gave up.
    pub running: f64,
    pub waited: f64,
    pub cycles: Option<f64>,
    pub ghz: Option<f64>,
    /// The clock of scalar code in its round.
    pub free_ghz: Option<f64>,
    pub is_quiet: bool,
}

impl Lap {
    /// The faster half of a long-lived process's first quiet laps. None, if too few were quiet.
    pub fn early(all: &[Lap]) -> Vec<Lap> {
        let first = all.iter().take(EARLY_LAPS).copied();
        let mut laps: Vec<Lap> = first.filter(|lap| lap.is_quiet).collect();
        laps.sort_by(|a, b| (a.running + a.waited).total_cmp(&(b.running + b.waited)));
        laps.truncate(if laps.len() < FEWEST_EARLY_LAPS {
            0
        } else {
            laps.len() / 2
        });
        laps
    }

    pub fn all(case: Case, samples: &Samples, process: &Process, quiet: Quiet) -> Vec<Lap> {
        // The time of a row of threads stays as observed, and is no one core's.
        let is_alone = case.threads.is_none();
        let lap = |(round, disturbance): (usize, Option<_>)| Lap {
            running: samples.ns[round] as f64,
            waited: 0.0,
            cycles: samples.cycles.get(round).map(|&cycles| cycles as f64),
            ghz: samples
                .clock_mhz
                .get(round)
                .copied()
                .flatten()
                .map(|mhz| f64::from(mhz) / 1e3),
            free_ghz: process.clock_ghz.get(round).copied().filter(|_| is_alone),
            is_quiet: disturbance.is_none() || !is_alone,
        };
        let mut laps: Vec<Lap> = quiet
            .disturbances(samples)
            .into_iter()
            .enumerate()
            .map(lap)
            .collect();
        for &(round, ns) in &samples.waited_ns {
            laps[round as usize].waited = ns as f64;
        }
        let lost = samples.lost_ns.iter().filter(|_| is_alone);
        for &(round, ns) in lost.chain(&samples.waited_ns) {
            let running = &mut laps[round as usize].running;
            *running = (*running - ns as f64).max(0.0);
        }
        laps
    }
}

/// Of each of a [`Lap`]'s values, over some laps.
#[derive(Clone, Copy, Default)]
pub struct Means {
    pub running: Mean,
    pub waited: Mean,
    pub cycles: Mean,
    pub ghz: Mean,
    pub free_ghz: Mean,
}

impl Means {
    pub fn add(&mut self, lap: &Lap) {
        self.running.add(Some(lap.running));
        self.waited.add(Some(lap.waited));
        self.cycles.add(lap.cycles);
        self.ghz.add(lap.ghz);
        self.free_ghz.add(lap.free_ghz);
    }
}

/// Over the laps that have the value.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    sum: f64,
    pub count: u32,
}

impl Mean {
    fn add(&mut self, value: Option<f64>) {
        self.sum += value.unwrap_or(0.0);
        self.count += u32::from(value.is_some());
    }

    pub fn get(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}
