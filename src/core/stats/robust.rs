//! Summaries that outliers don't move. Most reorder their input, and give `None` for no values.

/// The mean of the middle half. It ignores up to a quarter of outliers on each side and, unlike
/// the median, doesn't jump between two clusters or stick to the timer's ticks.
pub fn midmean(values: &mut [f64]) -> Option<f64> {
    let count = values.len();
    if count < 2 {
        return values.first().copied();
    }
    let cut = count / 4;
    values.sort_unstable_by(f64::total_cmp);
    let (lowest, highest) = (values[cut], values[count - cut - 1]);
    let inner = &values[cut + 1..count - cut - 1];
    // The values on the quartiles count only as far as they lie between them.
    let edge_weight = 1.0 - (count % 4) as f64 / 4.0;
    let sum = inner.iter().sum::<f64>() + edge_weight * (lowest + highest);
    Some(sum / (count as f64 / 2.0))
}

pub fn median(values: &mut [f64]) -> Option<f64> {
    quantiles(values, [0.5]).map(|[median]| median)
}

/// The standard deviation around `centre`, from the median distance to it; zero for no values.
pub fn scatter(values: &[f64], centre: f64) -> f64 {
    // Half of normal values lie within this many deviations of their mean.
    const QUARTILE: f64 = 0.6745;
    let mut distances: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
    median(&mut distances).unwrap_or(0.0) / QUARTILE
}

/// The values below which the given fractions lie, interpolating between neighbours.
pub fn quantiles<const N: usize>(values: &mut [f64], fractions: [f64; N]) -> Option<[f64; N]> {
    let last = values.len().checked_sub(1)?;
    values.sort_unstable_by(f64::total_cmp);
    Some(fractions.map(|fraction| {
        let rank = fraction * last as f64;
        let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
        below + (above - below) * rank.fract()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn midmean_is_the_mean_of_the_middle_half() {
        assert_eq!(midmean(&mut []), None);
        assert_eq!(midmean(&mut [3.0]), Some(3.0));
        assert_eq!(midmean(&mut [3.0, 1.0]), Some(2.0));
        assert_eq!(midmean(&mut [900.0, 2.0, 4.0, 0.0]), Some(3.0));
        let mut nine = [17.0, 1.0, 15.0, 3.0, 13.0, 5.0, 11.0, 7.0, 9.0];
        assert_eq!(midmean(&mut nine), Some(9.0));
    }

    #[test]
    fn quantiles_interpolate() {
        let found = quantiles(&mut [40.0, 10.0, 20.0, 30.0], [0.0, 0.5, 1.0]);
        assert_eq!(found, Some([10.0, 25.0, 40.0]));
        assert_eq!(median(&mut []), None);
    }
}
