//! Gathers the workers' events into a record's processes and series.

use std::time::Duration;

use crate::record::{Counters, CycleSource, Process, Record, Samples, Series};
use crate::timing::{Event, Lap, Life, Round, Sampling, SeriesInfo};

#[derive(Clone, Default)]
pub struct Collector {
    pub processes: Vec<Process>,
    pub series: Vec<Series>,
}

/// Each lap's reading of crowding.
pub fn crowding(events: &[Event]) -> impl Iterator<Item = u16> {
    let laps = rounds(events).flat_map(|round| &round.laps);
    laps.filter_map(|lap| lap.core?.crowding)
}

fn cpu_ns(events: &[Event]) -> u64 {
    rounds(events).map(|round| round.cpu_ns).sum()
}

/// The CPU time of a process that `took` so long, judging by its share of the CPU in its rounds.
pub fn cpu_time(events: &[Event], took: Duration) -> Duration {
    let wall_ns: u64 = rounds(events).map(|round| round.wall_ns).sum();
    took.mul_f64(cpu_ns(events) as f64 / wall_ns.max(1) as f64)
}

fn rounds(events: &[Event]) -> impl Iterator<Item = &Round> + Clone {
    events.iter().filter_map(|event| match event {
        Event::Round(round) => Some(round),
        _ => None,
    })
}

impl Collector {
    /// Adds the rounds that one process finished, if any.
    pub fn add(&mut self, job: &Sampling, events: Vec<Event>) {
        let [Event::Ready { cpu, series }, Event::Round(_), ..] = &events[..] else {
            return;
        };
        let rounds = rounds(&events);
        for (index, info) in series.iter().enumerate() {
            let laps: Vec<_> = rounds.clone().map(|round| &round.laps[index]).collect();
            let mut samples = samples(self.processes.len(), info.calls, &laps);
            for event in &events {
                match event {
                    Event::BranchMisses(all) => samples.counters.branch_misses = all[index],
                    Event::CacheMisses(all) => samples.counters.cache_misses = all[index],
                    Event::Ready { .. } | Event::Round(_) | Event::Unsteady(_) => {}
                }
            }
            self.series_of(info, job.subjects[info.subject].name())
                .push(samples);
        }
        let clocks = rounds.clone().filter_map(|round| round.clock_ghz);
        self.processes.push(Process {
            cpu: *cpu,
            long_lived: matches!(job.life, Life::Long { .. }),
            wall_ns: rounds.clone().map(|round| round.wall_ns).sum(),
            cpu_ns: cpu_ns(&events),
            // Further digits would be noise, and a sixth of the record.
            clock_ghz: clocks
                .map(|ghz| ((ghz * 1e4).round() / 1e4).max(1e-4))
                .collect(),
            reference_ns: rounds.filter_map(|round| round.reference_ns).collect(),
        });
    }

    fn series_of(&mut self, info: &SeriesInfo, subject: &str) -> &mut Vec<Samples> {
        let is_it = |series: &Series| series.case == info.case && series.subject == subject;
        let index = self.series.iter().position(is_it).unwrap_or_else(|| {
            self.series.push(Series {
                case: info.case,
                subject: subject.to_owned(),
                derived: false,
                samples: Vec::new(),
            });
            self.series.len() - 1
        });
        &mut self.series[index].samples
    }

    /// Drops the samples of a subject that has turned out to be broken.
    pub fn forget(&mut self, subject: &str) {
        self.series.retain(|series| series.subject != subject);
    }

    pub fn finish(mut self, record: &mut Record) {
        let place = |name: &str| {
            record
                .subjects
                .iter()
                .position(|subject| subject.name == name)
        };
        self.series
            .sort_by_key(|series| (series.case, place(&series.subject)));
        record.cycle_source = self.cycle_source(&mut record.warnings);
        if self.processes.iter().any(|process| process.cpu.is_none()) {
            record
                .warnings
                .push("The measuring processes could not be pinned to a CPU.".to_owned());
        }
        (record.processes, record.series) = (self.processes, self.series);
    }

    /// A record has one source of cycles, so those that were counted only in part are dropped.
    fn cycle_source(&mut self, warnings: &mut Vec<String>) -> Option<CycleSource> {
        let countable = self
            .series
            .iter_mut()
            .filter(|series| series.case.threads.is_none());
        let mut samples: Vec<_> = countable.flat_map(|series| &mut series.samples).collect();
        if samples.iter().any(|samples| !samples.cycles.is_empty()) {
            if samples.iter().all(|samples| !samples.cycles.is_empty()) {
                return Some(CycleSource::Pmu);
            }
            samples
                .iter_mut()
                .for_each(|samples| samples.cycles.clear());
            warnings.push(
                "The cycle counter was shared with another program, so cycles are estimated."
                    .to_owned(),
            );
        }
        let has_clock = self
            .processes
            .iter()
            .any(|process| !process.clock_ghz.is_empty());
        has_clock.then_some(CycleSource::Estimated)
    }
}

fn samples(process: usize, calls: u64, laps: &[&Lap]) -> Samples {
    let cycles: Option<_> = laps.iter().map(|lap| lap.cycles).collect();
    let instructions: Vec<_> = laps.iter().filter_map(|lap| lap.instructions).collect();
    let per_call =
        instructions.iter().sum::<u64>() as f64 / (calls * instructions.len() as u64) as f64;
    let by_round = |ns: fn(&Lap) -> Option<u64>| {
        (0..)
            .zip(laps)
            .filter_map(move |(round, lap)| Some((round, ns(lap)?)))
    };
    let cores = || laps.iter().filter_map(|lap| lap.core);
    Samples {
        process: Some(process),
        calls,
        ns: laps.iter().map(|lap| lap.ns).collect(),
        cycles: cycles.unwrap_or_default(),
        preempted: by_round(|lap| lap.off_cpu.lost_ns)
            .map(|(round, _)| round)
            .collect(),
        lost_ns: by_round(|lap| lap.off_cpu.lost_ns)
            .filter(|it| it.1 > 0)
            .collect(),
        waited_ns: by_round(|lap| Some(lap.off_cpu.waited_ns))
            .filter(|it| it.1 > 0)
            .collect(),
        clock_mhz: cores().map(|core| core.clock_mhz).collect(),
        crowding: cores().filter_map(|core| core.crowding).collect(),
        call_ns: laps.iter().flat_map(|lap| lap.call_ns.clone()).collect(),
        counters: Counters {
            instructions: (!instructions.is_empty()).then(|| (per_call * 1e3).round() / 1e3),
            ..Default::default()
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Op;
    use crate::record::Case;

    fn lap(cycles: Option<u64>, instructions: Option<u64>) -> Lap {
        Lap {
            ns: 100,
            cycles,
            instructions,
            ..Default::default()
        }
    }

    fn collector(processes: &[[Lap; 2]]) -> Collector {
        let op = Op::X25519Base;
        let case = Case {
            op,
            mode: None,
            message_bytes: None,
            threads: None,
            batch: None,
            cold: false,
        };
        let mut collector = Collector::default();
        for (process, laps) in processes.iter().enumerate() {
            let info = SeriesInfo {
                case,
                subject: 0,
                calls: 10,
            };
            collector
                .series_of(&info, "a")
                .push(samples(process, 10, &laps.each_ref()));
            collector.processes.push(Process {
                clock_ghz: vec![3.0; 2],
                ..Default::default()
            });
        }
        collector
    }

    #[test]
    fn an_event_that_was_not_counted_costs_no_other() {
        let only_instructions = samples(0, 10, &[&lap(None, Some(900)), &lap(None, None)]);
        assert_eq!(only_instructions.counters.instructions, Some(90.0));
        assert!(only_instructions.cycles.is_empty());
        let only_cycles = samples(0, 10, &[&lap(Some(300), None)]);
        assert_eq!(
            (only_cycles.cycles, only_cycles.counters.instructions),
            (vec![300], None)
        );
    }

    #[test]
    fn cycles_are_the_pmus_only_if_it_counted_them_all() {
        let counted = || lap(Some(300), None);
        let mut warnings = Vec::new();
        let mut whole = collector(&[[counted(), counted()]]);
        assert_eq!(whole.cycle_source(&mut warnings), Some(CycleSource::Pmu));
        assert!(warnings.is_empty());

        let mut shared = collector(&[[counted(), counted()], [counted(), lap(None, None)]]);
        assert_eq!(
            shared.cycle_source(&mut warnings),
            Some(CycleSource::Estimated)
        );
        assert!(shared.series[0].samples[0].cycles.is_empty());
        assert_eq!(warnings.len(), 1);
    }
}
