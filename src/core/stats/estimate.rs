//! A positive quantity and how well it is known.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::statistics::Statistics;

use super::median;

/// The confidence of every interval, or of a whole table of them in a gate.
pub const CONFIDENCE: f64 = 0.95;

/// The confidence that each of `rows` intervals needs for all to hold at once (Bonferroni).
pub fn confidence_per_row(rows: usize) -> f64 {
    1.0 - (1.0 - CONFIDENCE) / rows.max(1) as f64
}

/// Each of a gate's looks is a chance to stop on luck, so each gets a share of the risk. The shares
/// of looks 1, 2, 3... add up to 1, and the first `early` of them get half.
fn share_of_risk(look: u32, early: f64) -> f64 {
    let place = f64::from(look.max(1)) + early;
    early / (place * (place - 1.0))
}

/// The confidence at which a gate may fail any of `rows` rows, at its look number `look`. Over all
/// looks, it fails a change that is within the threshold with a chance of at most 2.5%.
pub fn confidence_to_fail(rows: usize, look: u32) -> f64 {
    1.0 - (1.0 - confidence_per_row(rows)) * share_of_risk(look, 10.0)
}

/// The confidence at which it may pass a row, counting only the looks at which it could have. Over
/// all of them, it passes a change that is just beyond the threshold with a chance of about 5%.
///
/// To pass wrongly it must be wrong about that very row, so more rows are no more chances. And
/// looks a quarter apart mostly see the same data, so their risks overlap by about half.
pub fn confidence_to_pass(look: u32) -> f64 {
    const RISK: f64 = 0.05;
    const OVERLAP: f64 = 2.0;
    // An interval has two ends, and only one can pass a row.
    1.0 - 2.0 * RISK * OVERLAP * share_of_risk(look, 4.0)
}

/// The deviation of a sum of two independent errors. `f64::hypot` would need glibc 2.35.
pub fn combined(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt()
}

/// A value with its relative error. Errors are kept on a log scale, where a time and its inverse
/// have the same one and a ratio's is the sum of its parts'.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// `None` for a single sample, whose error is unknown.
    error: Option<StandardError>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct StandardError {
    variance: f64,
    freedom: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// The geometric mean of independent, positive values.
    pub fn mean(values: &[f64]) -> Option<Self> {
        let logs = || values.iter().map(|value| value.ln());
        let count = values.len() as f64;
        match values {
            [] => None,
            &[value] => Some(Self { value, error: None }),
            _ => Some(Self {
                value: logs().mean().exp(),
                error: Some(StandardError {
                    variance: logs().variance() / count,
                    freedom: count - 1.0,
                }),
            }),
        }
    }

    /// The sum of the first values over the sum of the second, for independent pairs of positive
    /// values. With weights for the second, that is a weighted mean. Nothing is trimmed, and a cost
    /// that only some pairs have counts in full, as it would in a total.
    pub fn ratio_of_sums(pairs: &[(f64, f64)]) -> Option<Self> {
        let (above, below) = pairs
            .iter()
            .copied()
            .reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        let squares: f64 = pairs
            .iter()
            .map(|(a, b)| (a / above - b / below).powi(2))
            .sum();
        let count = pairs.len() as f64;
        Some(Self {
            value: above / below,
            error: (count > 1.0).then(|| StandardError {
                variance: squares * count / (count - 1.0),
                freedom: count - 1.0,
            }),
        })
    }

    /// The geometric mean of the middle three fifths, with Yuen's error, or of all of a few values.
    /// Only records without probes are compared by this.
    pub fn trimmed_mean(values: &[f64]) -> Option<Self> {
        const FEWEST: usize = 10;
        if values.len() < FEWEST {
            return Self::mean(values);
        }
        let mut logs: Vec<f64> = values.iter().map(|value| value.ln()).collect();
        logs.sort_unstable_by(f64::total_cmp);
        let cut = logs.len() / 5;
        let kept = &logs[cut..logs.len() - cut];
        let winsorised = logs
            .iter()
            .map(|log| log.max(kept[0]).min(kept[kept.len() - 1]));
        let (all, middle) = (logs.len() as f64, kept.len() as f64);
        Some(Self {
            value: kept.mean().exp(),
            error: Some(StandardError {
                variance: winsorised.variance() * (all - 1.0) / (middle * (middle - 1.0)),
                freedom: middle - 1.0,
            }),
        })
    }

    /// The median of independent, positive values that nothing has yet rid of outliers.
    pub fn median(values: &[f64]) -> Option<Self> {
        let error = Self::mean(values)?.error.map(|error| StandardError {
            variance: error.variance * std::f64::consts::FRAC_PI_2,
            ..error
        });
        let value = median(&mut values.to_vec())?;
        Some(Self { value, error })
    }

    /// The ratio to an independent estimate.
    pub fn over(self, other: Self) -> Self {
        Self {
            value: self.value / other.value,
            error: self.error.zip(other.error).map(|(a, b)| a.plus(b)),
        }
    }

    /// The sum of two costs from the same processes. Their errors are taken to move together, which
    /// errs on the wide side.
    pub fn plus(self, other: Self) -> Self {
        let value = self.value + other.value;
        let sum = |(a, b): (StandardError, StandardError)| {
            let deviation = a.variance.sqrt() * self.value + b.variance.sqrt() * other.value;
            StandardError {
                variance: (deviation / value).powi(2),
                freedom: a.freedom.min(b.freedom),
            }
        };
        let error = self.error.zip(other.error).map(sum);
        Self { value, error }
    }

    /// Adds a known relative standard deviation that the samples could not show.
    pub fn allowing(self, deviation: f64) -> Self {
        let allowance = StandardError {
            variance: deviation * deviation,
            freedom: f64::INFINITY,
        };
        let error = self.error.map(|error| error.plus(allowance));
        Self { error, ..self }
    }

    /// The same relative error around another value.
    pub fn with_value(self, value: f64) -> Self {
        Self { value, ..self }
    }

    /// The relative standard error.
    pub fn deviation(self) -> Option<f64> {
        self.error.map(|error| error.variance.sqrt())
    }

    /// The deviation of a normal error with the same interval: more, for few samples.
    pub fn normal_deviation(self) -> Option<f64> {
        let z = Normal::standard().inverse_cdf(0.5 + CONFIDENCE / 2.0);
        Some(self.interval(CONFIDENCE)?.margin().ln_1p() / z)
    }

    /// Student's t interval.
    pub fn interval(self, confidence: f64) -> Option<Interval> {
        let StandardError { variance, freedom } = self.error?;
        let t = StudentsT::new(0.0, 1.0, freedom)
            .ok()?
            .inverse_cdf(0.5 + confidence / 2.0);
        // Two far-apart samples can give a factor too large for a float.
        let factor = (t * variance.sqrt()).exp().min(1e9);
        Some(Interval {
            low: self.value / factor,
            high: self.value * factor,
        })
    }
}

impl StandardError {
    /// Beyond this many degrees of freedom, t is as good as normal.
    const AMPLE_FREEDOM: f64 = 1000.0;

    /// The error of a sum of independent terms (Welch and Satterthwaite).
    fn plus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let share = |part: Self| part.variance.powi(2) / part.freedom;
        let freedom = variance.powi(2) / (share(self) + share(other));
        Self {
            variance,
            freedom: freedom.min(Self::AMPLE_FREEDOM),
        }
    }
}

impl Interval {
    /// Half the width, as a fraction of the value.
    pub fn margin(self) -> f64 {
        (self.high / self.low).sqrt() - 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // The logs have mean 0 and standard error 0.01, and t(0.975, 1) is 12.706.
        let estimate = Estimate::mean(&[0.01f64.exp(), (-0.01f64).exp()]).unwrap();
        let interval = estimate.interval(0.95).unwrap();
        assert!((interval.high.ln() - 0.12706).abs() < 1e-5);
        assert!((interval.low.ln() + 0.12706).abs() < 1e-5);
    }

    #[test]
    fn a_trimmed_mean_ignores_one_wild_process() {
        // Winsorised, the logs are 2 2 2 3 4 5 6 7 7 7 thousandths: squares of 42.5 about their mean.
        let logs = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 500.0];
        let estimate = Estimate::trimmed_mean(&logs.map(|log: f64| (log / 1e3).exp())).unwrap();
        assert!((estimate.value.ln() - 4.5e-3).abs() < 1e-12);
        assert!((estimate.deviation().unwrap() - (42.5f64 / 30.0).sqrt() / 1e3).abs() < 1e-12);
    }

    #[test]
    fn a_ratio_of_sums_counts_one_wild_process_in_full() {
        let mut pairs = [(1.0, 1.0); 10];
        pairs[0].0 = 1.5;
        // Their mean is 1.05, with a standard error of 0.05.
        let estimate = Estimate::ratio_of_sums(&pairs).unwrap();
        assert!((estimate.value - 1.05).abs() < 1e-12);
        assert!((estimate.deviation().unwrap() - 0.05 / 1.05).abs() < 1e-12);
    }

    #[test]
    fn any_number_of_looks_shares_one_risk() {
        let risk: f64 = (1..100_000)
            .map(|look| 1.0 - confidence_to_fail(6, look))
            .sum();
        assert!((0.0499..0.05).contains(&(6.0 * risk)), "{risk}");
    }

    #[test]
    fn a_change_at_the_threshold_passes_one_time_in_twenty_however_long_the_gate_looks() {
        const TRIALS: usize = 20_000;
        let bound = |look| Normal::standard().inverse_cdf(0.5 + confidence_to_pass(look) / 2.0);
        let bounds: Vec<f64> = (1..=30).map(bound).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let passes = |_: &usize| {
            let (mut sum, mut processes) = (0.0, 0.0_f64);
            bounds.iter().any(|bound| {
                let more = if processes == 0.0 {
                    66.0
                } else {
                    processes / 4.0
                };
                let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
                (sum, processes) = (sum + normal * more.sqrt(), processes + more);
                sum / processes.sqrt() > *bound
            })
        };
        let rate = (0..TRIALS).filter(passes).count() as f64 / TRIALS as f64;
        assert!((0.04..0.06).contains(&rate), "{rate}");
    }

    #[test]
    fn a_single_sample_never_gains_an_interval() {
        let single = Estimate::mean(&[5.0]).unwrap();
        let several = Estimate::mean(&[1.0, 1.1, 1.2]).unwrap();
        assert_eq!(single.over(several).allowing(0.01).interval(0.95), None);
    }

    #[test]
    fn an_allowance_alone_gives_the_normal_interval() {
        let exact = Estimate::mean(&[1.0, 1.0]).unwrap();
        assert_eq!(exact.over(exact).interval(0.95).unwrap().margin(), 0.0);
        let high = exact.allowing(0.01).interval(0.95).unwrap().high;
        assert!((high.ln() - 0.0196).abs() < 1e-4);
    }
}
