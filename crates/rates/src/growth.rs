//! How a step count grows: T = a + b·(xˢ − 1)/s, in which s = 0 is log x.
//!
//! A log-log slope cannot tell a logarithm from a small power; this family holds both.

use crate::box_cox::{BoxCox, scale};
use crate::noise::{FINEST_MARGIN, Noise};
use crate::power_law::{LogAxis, larger_half, upper_half_slope};
use crate::{Bend, Estimate, IntervalKind, RateError, Series, Summary};

/// A count that rises by fewer steps than this shows no shape of its own.
pub(crate) const LEAST_RISE: f64 = 3.0;
/// Over a smaller ratio of sizes, a logarithm with a burn-in passes for a power.
pub(crate) const LEAST_RATIO: f64 = 15.0;
/// A count is level if its log-log slope may be 0, and is within this: 15% in three decades.
const LEVEL_SLOPE: f64 = 0.02;
/// The same for a count that moves by less than a step, of which rounding blurs the slope.
const ROUNDED_SLOPE: f64 = 0.08;

/// The growth of a step count with the size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Growth {
    /// For a rising count s, where 0 is log x and a negative s levels off. Any s fits a count that
    /// does not rise, so then it is the log-log slope.
    pub exponent: Estimate,
    pub trend: Trend,
    /// The greatest summary less the least.
    pub span: f64,
    /// The log-log slope over the larger half of the sizes. It tends to s if s is positive.
    pub final_slope: f64,
    /// The exponent over the larger half of the sizes.
    pub upper_half: f64,
    /// A change of s beyond the noise, if there is one.
    pub bend: Option<Bend>,
}

/// Which way a count goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// It rises, or is too noisy to be called level.
    Rising,
    Level,
    Falling,
}

impl Series {
    /// Fits T = a + b·(xˢ − 1)/s to counts of steps or passes, weighting by relative error.
    ///
    /// Needs three sizes, or four when the interval comes from the regression.
    pub fn growth(&self, summary: Summary) -> Result<Growth, RateError> {
        let (x, counts) = self.curve(summary, 3)?;
        let spacing = self.spacing().max(if self.is_whole() { 1.0 } else { 0.0 });
        let noise = Noise::of(self, summary, &counts, spacing);
        let scales: Vec<f64> = counts.iter().copied().map(scale).collect();
        let slope = LogAxis::new(&x).estimate(&scales, &noise.clone().map(scale));
        let least = counts.iter().copied().fold(f64::INFINITY, f64::min);
        let span = counts.iter().map(|count| count - least).fold(0.0, f64::max);
        let trend = Trend::of(slope, span);
        let (exponent, bend) = match trend {
            Trend::Rising => shape(&x, &counts, &noise)?,
            _ => (slope, None),
        };
        let (final_slope, half) = (upper_half_slope(&x, &scales), larger_half(x.len()));
        let upper_half = match trend {
            Trend::Rising if x.len() > 3 => BoxCox::new(&x[half..]).best(&counts[half..]).growth(),
            _ => final_slope,
        };
        Ok(Growth {
            exponent: exponent.at_least_within(FINEST_MARGIN),
            trend,
            span,
            final_slope,
            upper_half,
            bend,
        })
    }
}

impl Trend {
    /// Its word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rising => "rising",
            Self::Level => "level",
            Self::Falling => "falling",
        }
    }

    fn of(slope: Estimate, span: f64) -> Self {
        let limit = if span < 1.0 { ROUNDED_SLOPE } else { LEVEL_SLOPE };
        match () {
            () if slope.high < -FINEST_MARGIN => Self::Falling,
            () if slope.low <= FINEST_MARGIN && slope.high <= limit => Self::Level,
            () => Self::Rising,
        }
    }
}

/// s, with an interval that allows for the noise and for the curve's misfit.
fn shape(x: &[f64], counts: &[f64], noise: &Noise) -> Result<(Estimate, Option<Bend>), RateError> {
    let curves = BoxCox::new(x);
    let best = curves.best(counts);
    if !best.growth().is_finite() {
        return Err(RateError::NoShape);
    }
    let widened = noise.with_lack_of_fit(counts, best.rss, x.len() - 3);
    let growth = |counts: &[f64]| curves.best(counts).growth();
    let exponent = widened.as_ref().unwrap_or(noise).interval(counts, growth);
    Ok(match noise.kind {
        // Only a curve that does not fit can bend.
        IntervalKind::Bootstrap => {
            (exponent, widened.and_then(|_| Bend::of_growth(x, counts, noise)))
        }
        IntervalKind::Regression => (exponent.including(curves.profile(counts, best)), None),
    })
}
