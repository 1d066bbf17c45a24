//! Whether one exponent serves the smaller sizes and the larger ones.

use crate::IntervalKind;
use crate::bootstrap::TAIL;
use crate::box_cox::BoxCox;
use crate::noise::{Noise, student_quantile};
use crate::power_law::{LogAxis, larger_half};

/// In a longer sweep, this many evenly spread sizes are tried as the place of a bend.
const MOST_PLACES: usize = 16;

/// A change of exponent that noise does not explain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    /// The size at which the larger stretch begins.
    pub x: f64,
    /// The exponent over the smaller sizes.
    pub before: f64,
    /// The exponent over the larger sizes.
    pub after: f64,
    /// The least size of the change that the noise allows; above 0.
    pub least_change: f64,
}

impl Bend {
    /// Fits ln y by two lines that meet at a size, and takes the place that fits best among those
    /// whose change of slope is significant, with Bonferroni's correction for the places tried.
    pub(crate) fn of_slope(x: &[f64], y: &[f64], noise: &Noise) -> Option<Self> {
        let axis = LogAxis::new(x);
        let residuals = axis.residuals(y.iter().map(|y| y.ln()));
        let variances = noise.variances(y);
        let places = (1..x.len() - 1).step_by(x.len().div_ceil(MOST_PLACES));
        let tail = TAIL / places.len() as f64;
        let bend_at = |place: usize| {
            let hinge = axis.residuals(x.iter().map(|size| (size / x[place]).ln().max(0.0)));
            let length = dot(&hinge, &hinge);
            let change = dot(&hinge, &residuals) / length;
            let gain = change * change * length;
            let spread: f64 = hinge.iter().zip(&variances).map(|(h, v)| h * h * v).sum();
            let mut margin = student_quantile(usize::MAX, tail) * spread.sqrt() / length;
            if noise.kind == IntervalKind::Regression {
                let freedom = Some(x.len() - 3).filter(|&freedom| freedom > 0)?;
                let variance = (dot(&residuals, &residuals) - gain).max(0.0) / freedom as f64;
                margin = margin.max(student_quantile(freedom, tail) * (variance / length).sqrt());
            }
            let least_change = Some(change.abs() - margin).filter(|&least| least > 0.0)?;
            Some((gain, place, least_change))
        };
        let (_, place, least_change) =
            places.filter_map(bend_at).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self {
            x: x[place],
            before: LogAxis::new(&x[..=place]).slope(&y[..=place]),
            after: LogAxis::new(&x[place..]).slope(&y[place..]),
            least_change,
        })
    }

    /// Fits the growth to each half of four sizes or more. The halves overlap, to have three each.
    pub(crate) fn of_growth(x: &[f64], counts: &[f64], noise: &Noise) -> Option<Self> {
        let place = larger_half(x.len());
        let half = x.len() - place;
        let (smaller, larger) = (BoxCox::new(&x[..half]), BoxCox::new(&x[place..]));
        let before = |counts: &[f64]| smaller.best(&counts[..half]).growth();
        let after = |counts: &[f64]| larger.best(&counts[place..]).growth();
        let change = noise.interval(counts, |counts| after(counts) - before(counts));
        let least_change = Some(change.low.max(-change.high)).filter(|&least| least > 0.0)?;
        Some(Self { x: x[place], before: before(counts), after: after(counts), least_change })
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
