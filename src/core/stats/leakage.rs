//! Welch's t between two classes of single calls, as in dudect's fixed-against-random test.
//!
//! The classes are mixed at random within short blocks. Each block's median is taken off, which
//! removes the machine's drift, and the test is repeated with the slowest calls of each block left
//! out. Neither step looks at the classes, so neither can make a difference where there is none.

use serde::{Deserialize, Serialize};

/// A |t| above this is flagged. By chance one test passes it once in 150,000 times.
pub const THRESHOLD: f64 = 4.5;

/// A leak whose expected |t| is this much higher is flagged 19 times in 20.
const POWER_MARGIN: f64 = 1.645;

/// The percentiles at which the calls are cropped.
const CROPS: [usize; 5] = [100, 95, 90, 75, 50];

/// How many times during a run |t| is noted.
const CHECKPOINTS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub ns: f32,
    pub is_fixed: bool,
}

/// Calls that were timed one after another.
pub type Block = Vec<Timing>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leakage {
    pub calls: usize,
    /// A typical call's time.
    pub ns: f64,
    /// `None` where the core was not probed.
    pub quiet: Option<QuietCalls>,
    /// Of the crop where it is furthest from zero. Positive when the fixed secret is slower.
    pub t: f64,
    /// That crop's percentile.
    pub percentile: usize,
    /// The fixed class's mean less the random one's, in that crop.
    pub difference_ns: f64,
    /// The least difference between the classes that this run would flag 19 times in 20.
    pub detectable_ns: Option<f64>,
    /// The share of the calls so far, and the largest |t| then.
    pub history: Vec<(f64, f64)>,
}

/// The calls that had a core of their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuietCalls {
    pub share: f64,
    /// A typical one's time, if there were enough.
    pub ns: Option<f64>,
}

impl Leakage {
    /// A typical call's time on a core of its own, or else as it was.
    pub fn call_ns(&self) -> f64 {
        self.quiet.and_then(|quiet| quiet.ns).unwrap_or(self.ns)
    }

    pub fn is_contended(&self) -> bool {
        self.quiet.is_some_and(|quiet| quiet.ns.is_none())
    }

    /// `None` without two calls of each class.
    pub fn of(blocks: &[Block]) -> Option<Leakage> {
        let mut test = Test::default();
        let mut history = Vec::new();
        let mut medians = Vec::new();
        for stretch in blocks.chunks(blocks.len().div_ceil(CHECKPOINTS).max(1)) {
            medians.extend(stretch.iter().map(|block| test.add(block.clone())));
            let share = medians.len() as f64 / blocks.len() as f64;
            history.extend(test.strongest().map(|it| (share, it.t.abs())));
        }
        let strongest = test.strongest()?;
        let ns = super::median(&mut medians)?;
        Some(Leakage {
            calls: blocks.iter().map(Vec::len).sum(),
            ns,
            quiet: None,
            t: strongest.t,
            percentile: strongest.percentile,
            difference_ns: strongest.difference,
            detectable_ns: detectable(blocks, ns),
            history,
        })
    }

    pub fn is_flagged(&self) -> bool {
        self.t.abs() > THRESHOLD
    }
}

/// Cropping shrinks a difference as well as the noise, so no formula gives this. Instead the run's
/// own calls are dealt into new classes, and one class is delayed until the test would notice.
fn detectable(blocks: &[Block], call_ns: f64) -> Option<f64> {
    let t_with = |delay: f64| {
        let mut random = fastrand::Rng::with_seed(0);
        let mut test = Test::default();
        for block in blocks {
            let dealt = block.iter().map(|timing| {
                let is_fixed = random.bool();
                let ns = timing.ns + if is_fixed { delay as f32 } else { 0.0 };
                Timing { ns, is_fixed }
            });
            test.add(dealt.collect());
        }
        test.0
            .map(|[random, fixed]| fixed.welch(random).unwrap_or(0.0))
    };
    // What this one dealing shows by chance is not the delay's doing.
    let by_chance = t_with(0.0);
    let is_enough = |delay| {
        let mut crops = t_with(delay).into_iter().zip(by_chance);
        crops.any(|(t, by_chance)| t - by_chance >= THRESHOLD + POWER_MARGIN)
    };
    let (mut low, mut high) = (call_ns * 1e-6, call_ns);
    if !is_enough(high) {
        return None;
    }
    while high > low * 1.06 {
        let middle = (low * high).sqrt();
        *if is_enough(middle) {
            &mut high
        } else {
            &mut low
        } = middle;
    }
    Some(high)
}

/// By crop: the random class, then the fixed one.
#[derive(Default)]
struct Test([[Moments; 2]; CROPS.len()]);

struct Outcome {
    t: f64,
    percentile: usize,
    difference: f64,
}

impl Test {
    /// Gives the block's median.
    fn add(&mut self, mut block: Block) -> f64 {
        // Stable, so that equal times stay in the order of the calls, whatever their classes.
        block.sort_by(|a, b| a.ns.total_cmp(&b.ns));
        let median = block.get(block.len() / 2).map_or(0.0, |timing| timing.ns);
        for (classes, percentile) in self.0.iter_mut().zip(CROPS) {
            for timing in &block[..block.len() * percentile / 100] {
                classes[usize::from(timing.is_fixed)].add(f64::from(timing.ns - median));
            }
        }
        f64::from(median)
    }

    fn strongest(&self) -> Option<Outcome> {
        let outcomes = self
            .0
            .iter()
            .zip(CROPS)
            .filter_map(|(&[random, fixed], percentile)| {
                let difference = fixed.mean() - random.mean();
                Some(Outcome {
                    t: fixed.welch(random)?,
                    percentile,
                    difference,
                })
            });
        outcomes.max_by(|a, b| a.t.abs().total_cmp(&b.t.abs()))
    }
}

/// Of values near zero, so that plain sums keep their precision.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.squares += value * value;
    }

    fn mean(self) -> f64 {
        self.sum / self.count
    }

    fn variance_of_mean(self) -> f64 {
        (self.squares - self.sum * self.mean()) / (self.count - 1.0) / self.count
    }

    fn welch(self, other: Moments) -> Option<f64> {
        let error = (self.variance_of_mean() + other.variance_of_mean()).sqrt();
        Some((self.mean() - other.mean()) / error).filter(|t| t.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Calls of about 10 µs on a drifting machine, with skewed noise and rare interruptions.
    fn blocks(seed: u64, leak_ns: f32) -> Vec<Block> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut block = |_| {
            let pace = 10_000.0 + 4_000.0 * random.f32();
            let call = |_| {
                let is_fixed = random.bool();
                let interruption = if random.u8(..) == 0 { 3e6 } else { 0.0 };
                let noise =
                    -200.0 * ((1.0 - random.f32()) * (1.0 - random.f32())).ln() + interruption;
                Timing {
                    ns: pace + noise + if is_fixed { leak_ns } else { 0.0 },
                    is_fixed,
                }
            };
            (0..32).map(call).collect()
        };
        (0..96).map(&mut block).collect()
    }

    fn flagged_of_20(leak_ns: f64) -> usize {
        let is_flagged = |&seed: &u64| {
            let mut test = Test::default();
            blocks(seed, leak_ns as f32)
                .into_iter()
                .for_each(|block| _ = test.add(block));
            test.strongest().unwrap().t.abs() > THRESHOLD
        };
        (1..=20).filter(is_flagged).count()
    }

    #[test]
    fn welchs_t_matches_a_worked_example() {
        let moments = |values: &[f64]| {
            let mut moments = Moments::default();
            values.iter().for_each(|&value| moments.add(value));
            moments
        };
        // Means 4 and 2, variances 4 and 2: t = 2 / sqrt(4/3 + 2/2).
        let t = moments(&[2.0, 4.0, 6.0])
            .welch(moments(&[1.0, 3.0]))
            .unwrap();
        assert!((t - 2.0 / (7.0f64 / 3.0).sqrt()).abs() < 1e-12);
        assert_eq!(Leakage::of(&[]), None);
    }

    #[test]
    fn drift_and_interruptions_are_not_taken_for_a_leak() {
        assert_eq!(flagged_of_20(0.0), 0);
    }

    #[test]
    fn a_leak_of_the_stated_size_is_flagged_and_a_third_of_it_rarely() {
        let detectable = Leakage::of(&blocks(0, 0.0)).unwrap().detectable_ns.unwrap();
        assert!(flagged_of_20(detectable) >= 17, "{detectable}");
        assert!(flagged_of_20(detectable / 3.0) <= 2, "{detectable}");
    }
}
