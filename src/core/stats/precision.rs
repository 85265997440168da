//! How narrow a run's intervals are so far.

use super::{Figure, Readings, Unit, confidence_per_row};

/// The figures that one case's `subjects` are judged by: the ratio of every two, or the time of
/// one that is alone.
pub fn figures(subjects: &[Readings]) -> Vec<Option<Figure>> {
    if let [alone] = subjects {
        return vec![alone.figure(Unit::Ns)];
    }
    let with_later = |first: usize| {
        let later = subjects[first + 1..].iter();
        later.map(move |second| subjects[first].over(second, Unit::Ns))
    };
    (0..subjects.len()).flat_map(with_later).collect()
}

/// The widest margin, as a fraction, that `compare` would give for any of those figures. `None`
/// until every one has an interval.
pub fn precision(cases: &[&[Readings]]) -> Option<f64> {
    let confidence = confidence_per_row(cases.len());
    let mut widest = None;
    for figure in cases.iter().flat_map(|subjects| figures(subjects)) {
        let margin = figure?.estimate.interval(confidence)?.margin();
        widest = Some(margin.max(widest.unwrap_or(0.0)));
    }
    widest
}
