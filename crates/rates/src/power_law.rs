//! The slope of log summary on log size.

use crate::noise::{FINEST_MARGIN, Noise, student_t};
use crate::{Bend, Estimate, IntervalKind, RateError, Series, Summary};

/// The fit of a line with slope `exponent` to ln y against ln x.
#[derive(Clone, Debug, PartialEq)]
pub struct PowerLaw {
    pub exponent: Estimate,
    /// The slopes between neighbouring sizes, which show curvature that the fit hides.
    pub local_slopes: Vec<LocalSlope>,
    /// The slope over the larger half of the sizes.
    pub upper_half: f64,
    /// The clearest change of slope, if there is one beyond the noise.
    pub bend: Option<Bend>,
}

/// The log-log slope between two neighbouring sizes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalSlope {
    pub from: f64,
    pub to: f64,
    pub slope: Estimate,
}

impl Series {
    /// Fits summary ∝ x^exponent by least squares on the logarithms.
    ///
    /// Needs two sizes, or three when the interval comes from the regression.
    pub fn power_law(&self, summary: Summary) -> Result<PowerLaw, RateError> {
        let (x, y) = self.curve(summary, 2)?;
        if let Some(zero) = y.iter().position(|&y| y == 0.0) {
            return Err(RateError::ZeroSummary { x: x[zero] });
        }
        let (axis, noise) = (LogAxis::new(&x), Noise::of(self, summary, &y, self.spacing()));
        let exponent = axis.estimate(&y, &noise).at_least_within(FINEST_MARGIN);
        // Without trials to resample, only the scatter about the line tells a summary's noise.
        let margin = match noise.kind {
            IntervalKind::Bootstrap => 0.0,
            IntervalKind::Regression => axis.margin_of_a_point(&y),
        };
        let local = |to: usize| {
            let run = (x[to] / x[to - 1]).ln();
            let slope = noise.interval(&y, |y| (y[to] / y[to - 1]).ln() / run);
            let slope = slope.at_least_within((2f64.sqrt() * margin / run).max(FINEST_MARGIN));
            LocalSlope { from: x[to - 1], to: x[to], slope }
        };
        Ok(PowerLaw {
            exponent,
            local_slopes: (1..x.len()).map(local).collect(),
            upper_half: upper_half_slope(&x, &y),
            bend: Bend::of_slope(&x, &y, &noise),
        })
    }
}

/// The centred logarithms of the sizes, against which many curves are regressed.
pub(crate) struct LogAxis {
    centred: Vec<f64>,
    pub sum_of_squares: f64,
}

impl LogAxis {
    pub fn new(x: &[f64]) -> Self {
        let centre = mean_log(x);
        let centred: Vec<f64> = x.iter().map(|x| x.ln() - centre).collect();
        Self { sum_of_squares: centred.iter().map(|u| u * u).sum(), centred }
    }

    /// Infinite or NaN if some `y` is zero or infinite.
    pub fn slope(&self, y: &[f64]) -> f64 {
        self.centred.iter().zip(y).map(|(u, y)| u * y.ln()).sum::<f64>() / self.sum_of_squares
    }

    /// What the least-squares line leaves of `values`.
    pub fn residuals(&self, values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        let pairs = || self.centred.iter().zip(values.clone());
        let level = values.clone().sum::<f64>() / self.centred.len() as f64;
        let slope = pairs().map(|(u, value)| u * value).sum::<f64>() / self.sum_of_squares;
        pairs().map(|(u, value)| value - level - slope * u).collect()
    }

    fn rss(&self, y: &[f64]) -> f64 {
        self.residuals(y.iter().map(|y| y.ln())).iter().map(|r| r * r).sum()
    }

    /// The half-width of a 95% interval for one ln y, from the residuals.
    fn margin_of_a_point(&self, y: &[f64]) -> f64 {
        let freedom = y.len() - 2;
        student_t(freedom) * (self.rss(y) / freedom as f64).sqrt()
    }

    /// The slope, with an interval that allows for the noise and for the line's misfit.
    pub fn estimate(&self, y: &[f64], noise: &Noise) -> Estimate {
        let widened = noise.with_lack_of_fit(y, self.rss(y), y.len() - 2);
        let slope = widened.as_ref().unwrap_or(noise).interval(y, |y| self.slope(y));
        match noise.kind {
            IntervalKind::Bootstrap => slope,
            IntervalKind::Regression => {
                slope.at_least_within(self.margin_of_a_point(y) / self.sum_of_squares.sqrt())
            }
        }
    }
}

/// Where the larger half of so many sizes begins. It has more than half of them.
pub(crate) fn larger_half(sizes: usize) -> usize {
    (sizes - 1) / 2
}

pub(crate) fn upper_half_slope(x: &[f64], y: &[f64]) -> f64 {
    let half = larger_half(x.len());
    LogAxis::new(&x[half..]).slope(&y[half..])
}

pub(crate) fn mean_log(values: &[f64]) -> f64 {
    values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64
}
