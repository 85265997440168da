//! Single laps and calls, for the charts that show their spread and for percentiles.

use super::{Quiet, unprobed};
use crate::record::{Samples, Series};

/// Which of a series' laps are worth showing.
#[derive(Clone, Copy)]
pub enum Shown {
    All,
    Undisturbed(Quiet),
    /// Those that count in a record with no probes.
    Unprobed,
}

impl Shown {
    /// The time per call of an even selection of them, which has no more than `most`.
    pub fn laps(self, series: &Series, most: usize) -> Vec<f32> {
        let total: usize = series.samples.iter().map(|it| it.ns.len()).sum();
        let times = (series.samples.iter()).flat_map(|samples| self.per_call(series, samples));
        let chosen = times.step_by(total.div_ceil(most).max(1));
        chosen.map(|ns| ns as f32).collect()
    }

    /// The individually timed calls that followed them, for each process that has any.
    pub fn calls(self, series: &Series) -> Vec<Vec<f64>> {
        let of_process = |samples: &Samples| -> Vec<f64> {
            let kept = self.kept(samples);
            let a_lap = samples.call_ns.len().div_ceil(kept.len().max(1));
            let parts = samples.call_ns.chunks(a_lap).zip(kept);
            let calls = parts.filter(|it| it.1).flat_map(|it| it.0);
            calls.map(|&ns| ns.max(1) as f64).collect()
        };
        let timed = series.samples.iter().filter(|it| !it.call_ns.is_empty());
        timed.map(of_process).filter(|it| !it.is_empty()).collect()
    }

    fn per_call(self, series: &Series, samples: &Samples) -> Vec<f64> {
        if let Shown::Unprobed = self {
            let laps = unprobed::per_call(series, samples, &samples.ns);
            return laps.into_iter().flatten().collect();
        }
        let laps = samples.ns.iter().zip(self.kept(samples)).filter(|it| it.1);
        laps.map(|(&ns, _)| ns as f64 / samples.calls as f64)
            .collect()
    }

    /// Splits a process into equal parts, and says of each whether it counts.
    fn kept(self, samples: &Samples) -> Vec<bool> {
        match self {
            Shown::All => vec![true; samples.ns.len()],
            Shown::Undisturbed(quiet) => quiet
                .disturbances(samples)
                .iter()
                .map(Option::is_none)
                .collect(),
            Shown::Unprobed => vec![true],
        }
    }
}
