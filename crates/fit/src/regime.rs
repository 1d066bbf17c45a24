//! Whether the data shows a signal, by a likelihood ratio against the null model.

use crate::Description;

/// How many standard deviations above its usual size the root of the ratio must lie.
const MARGIN: f64 = 3.0;
/// A signal is strong from this statistic per row: it explains about 5% of the noise.
const STRONG: f64 = 0.05;

/// How much of a signal the data shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The null model fits as well: θ = 0 but for any intercept, or for `mixture` one component fewer.
    None,
    /// More than chance, but small beside the noise.
    Weak,
    /// Far from the null model.
    Strong,
}

impl Signal {
    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "no-signal",
            Self::Weak => "weak-signal",
            Self::Strong => "strong-signal",
        }
    }
}

/// The outcome of the test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regime {
    /// The finding.
    pub signal: Signal,
    /// Twice the log-likelihood that the fit gains on the null model.
    pub statistic: f64,
    /// What noise alone rarely exceeds.
    pub threshold: f64,
}

impl Regime {
    /// `gain` is the log-likelihood that the fit gains on the null model, and `threshold` holds for
    /// noise of a known size. `None` if no row is left to measure the noise.
    pub(crate) fn judge(
        model: &Description,
        gain: f64,
        threshold: f64,
        rows: usize,
        dim: usize,
    ) -> Option<Self> {
        let residual_rows = rows.saturating_sub(model.interpolated_rows(dim));
        // Where the noise is estimated, the statistic's tail is that of χ², stretched by this.
        let stretch = match model.estimates_sigma() || !model.is_likelihood() {
            false => 1.0,
            true if residual_rows == 0 => return None,
            true => rows as f64 / residual_rows as f64,
        };
        let threshold = stretch * threshold;
        let statistic = 2.0 * gain.max(0.0);
        let signal = match statistic {
            _ if statistic <= threshold => Signal::None,
            _ if statistic < STRONG * rows as f64 => Signal::Weak,
            _ => Signal::Strong,
        };
        Some(Self { signal, statistic, threshold })
    }
}

/// The threshold for a θ of length `dim` that enters the model as a polynomial of this `degree`.
///
/// Without signal the statistic's root is the maximum of a unit Gaussian field over the directions
/// of θ. That grows as the root of their dimension, and with the field's degree.
pub(crate) fn threshold(dim: usize, degree: usize) -> f64 {
    (((dim as f64 - 1.0) * (1.0 + 2.0 * (degree as f64).ln())).sqrt() + MARGIN).powi(2)
}
