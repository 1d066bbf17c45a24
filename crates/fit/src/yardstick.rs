//! How much of a change in the loss matters.

use super::check::NEGLIGIBLE_GAIN;
use super::{Estimate, Model};

/// Optima whose log-likelihoods are closer than this are the same for any purpose.
pub(super) const SAME_OPTIMUM: f64 = 0.01;
/// An estimated σ below this share of the data's spread is lost in the rounding of the rows.
const LEAST_SIGMA: f64 = 1e-14;
/// A few roundings.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(super) struct Yardstick {
    pub model: Model,
    pub rows: usize,
    /// The size of the response or of the points.
    pub spread: f64,
}

impl Yardstick {
    /// The most log-likelihood that so many `parameters` gain on the truth: a high quantile of χ²/2.
    pub fn chance(parameters: usize) -> f64 {
        let parameters = parameters as f64;
        (parameters + 3.0 * (2.0 * parameters).sqrt() + 6.0) / 2.0
    }

    /// The variance of least-squares residuals, down to where rounding takes over.
    fn variance(self, loss: f64) -> f64 {
        2.0 * loss + (1e-8 * self.spread).powi(2)
    }

    /// The total log-likelihood by which the loss `worse` falls short of `better`.
    pub fn gap(self, worse: f64, better: f64) -> f64 {
        let per_row = match self.model.is_likelihood() {
            true => worse - better,
            false => 0.5 * (self.variance(worse) / self.variance(better)).ln(),
        };
        self.rows as f64 * per_row
    }

    /// The gain in the loss that a fit may leave.
    pub fn tolerance(self, loss: f64, estimate: &Estimate) -> f64 {
        match estimate.sigma {
            // θ itself is rounded, and so is the loss.
            Some(sigma) => {
                NEGLIGIBLE_GAIN + (ROUNDING * self.spread / sigma).powi(2) + ROUNDING * loss.abs()
            }
            None => NEGLIGIBLE_GAIN * self.variance(loss),
        }
    }

    /// Whether the likelihood is climbing without bound as σ goes to 0.
    pub fn has_collapsed(self, estimate: &Estimate) -> bool {
        let is_tiny = |sigma: f64| sigma.is_nan() || sigma < LEAST_SIGMA * self.spread;
        self.model.estimates_sigma() && estimate.sigma.is_some_and(is_tiny)
    }
}
