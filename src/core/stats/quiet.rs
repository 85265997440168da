//! Tells the laps that had a core of their own from those that didn't.
//!
//! It goes by the probes and the scheduler, and never by a lap's own length: that would also leave
//! out the costs that a subject pays only now and then.

use crate::record::{Probing, Samples, Series};

/// The lowest reading that counts as the core's own is the one that this many reach, or one in a
/// hundred of fewer readings. A few lower ones may be the timer's doing.
const READINGS_AT_FLOOR: usize = 20;

/// A core of one's own repeats its reading to within about 1%.
const TOLERANCE: f64 = 1.04;

/// Why a lap was not quiet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Disturbance {
    #[strum(to_string = "another process or the hypervisor took the CPU")]
    Preempted,
    #[strum(to_string = "something else ran on the core's other thread")]
    Crowded,
    #[strum(to_string = "the clock changed")]
    Unsteady,
}

#[derive(Clone, Copy, Debug)]
pub struct Quiet {
    crowded_above: f64,
    /// Whether a core that is never quiet would be noticed.
    pub knows_the_core: bool,
    /// The share of quiet laps that the record asks for, beyond what an interval needs.
    pub least_share: f64,
}

impl Quiet {
    /// From all of a run's readings of crowding.
    pub fn new(probing: Probing, mut readings: Vec<u16>) -> Quiet {
        let rank = READINGS_AT_FLOOR.min(readings.len() / 100);
        let floor = (!readings.is_empty()).then(|| *readings.select_nth_unstable(rank).1);
        let limits = [
            floor.map(|floor| TOLERANCE * f64::from(floor)),
            probing.crowded_above.map(f64::from),
        ];
        Quiet {
            crowded_above: limits.into_iter().flatten().fold(f64::MAX, f64::min),
            knows_the_core: probing.crowded_above.is_some(),
            least_share: f64::from(probing.least_quiet_percent.unwrap_or(0)) / 100.0,
        }
    }

    pub fn of(probing: Probing, series: &[Series]) -> Quiet {
        let samples = series.iter().flat_map(|series| &series.samples);
        Quiet::new(
            probing,
            samples.flat_map(|it| it.crowding.iter().copied()).collect(),
        )
    }

    pub fn is_crowded(self, crowding: u16) -> bool {
        f64::from(crowding) > self.crowded_above
    }

    /// What disturbed each lap, if anything. A probe that is missing objects to nothing.
    pub fn disturbances(self, samples: &Samples) -> Vec<Option<Disturbance>> {
        let probed = |round: usize| {
            if samples
                .crowding
                .get(round)
                .is_some_and(|&it| self.is_crowded(it))
            {
                Some(Disturbance::Crowded)
            } else {
                (samples.clock_mhz.get(round) == Some(&None)).then_some(Disturbance::Unsteady)
            }
        };
        let mut found: Vec<_> = (0..samples.ns.len()).map(probed).collect();
        for &round in &samples.preempted {
            found[round as usize] = Some(Disturbance::Preempted);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(crowded_above: Option<u16>, readings: &[(u16, usize)]) -> Quiet {
        let all = readings
            .iter()
            .flat_map(|&(reading, times)| vec![reading; times]);
        Quiet::new(
            Probing {
                crowded_above,
                ..Probing::default()
            },
            all.collect(),
        )
    }

    #[test]
    fn the_floor_is_found_under_any_amount_of_crowding_and_a_few_false_lows() {
        let quiet = judge(
            Some(2875),
            &[(2000, 3), (2620, 50), (2800, 500), (4500, 9000)],
        );
        assert_eq!([2640, 2800].map(|it| quiet.is_crowded(it)), [false, true]);
    }

    #[test]
    fn only_a_profile_can_say_that_a_core_was_never_quiet() {
        assert!(judge(Some(2875), &[(4500, 1000)]).is_crowded(4500));
        assert!(!judge(None, &[(4500, 1000)]).is_crowded(4500));
    }
}
