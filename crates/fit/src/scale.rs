//! Turns differences in the loss into differences in log-likelihood.

use crate::check::NEGLIGIBLE_GAIN;
use crate::family::Loss;
use crate::{Description, Estimate};

/// Optima whose log-likelihoods are closer than this are the same for any purpose.
pub(crate) const SAME_OPTIMUM: f64 = 0.01;
/// An estimated σ below this share of the data's spread is lost in the rounding of the rows.
const LEAST_SIGMA: f64 = 1e-14;
/// A few roundings.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(crate) struct LikelihoodScale {
    pub rows: usize,
    /// The size of the response or of the points.
    spread: f64,
    /// What the values of the loss leave out.
    constant: f64,
    is_likelihood: bool,
    estimates_sigma: bool,
}

impl LikelihoodScale {
    pub fn new(model: &Description, loss: &dyn Loss, rows: usize, spread: f64) -> Self {
        let (is_likelihood, estimates_sigma) = (model.is_likelihood(), model.estimates_sigma());
        Self { rows, spread, constant: loss.objective().constant(), is_likelihood, estimates_sigma }
    }

    /// The most log-likelihood that so many `parameters` gain on the truth: a high quantile of χ²/2.
    pub fn chance_gain(parameters: usize) -> f64 {
        let parameters = parameters as f64;
        (parameters + 3.0 * (2.0 * parameters).sqrt() + 6.0) / 2.0
    }

    /// The total log-likelihood by which the value `worse` falls short of `better`.
    pub fn gap(self, worse: f64, better: f64) -> f64 {
        let per_row = match self.is_likelihood {
            true => worse - better,
            false => 0.5 * (self.variance(worse) / self.variance(better)).ln(),
        };
        self.rows as f64 * per_row
    }

    /// The same for losses that have their constant.
    pub fn whole_gap(self, worse: f64, better: f64) -> f64 {
        Self { constant: 0.0, ..self }.gap(worse, better)
    }

    /// The gain that a fit may leave, where the loss has this `value`.
    pub fn tolerance(self, value: f64, estimate: &Estimate) -> f64 {
        if !self.is_likelihood {
            return NEGLIGIBLE_GAIN * self.variance(value) + ROUNDING * self.constant.abs();
        }
        // θ itself is rounded, and so is the loss.
        let of_theta = estimate.sigma.map_or(0.0, |sigma| (ROUNDING * self.spread / sigma).powi(2));
        NEGLIGIBLE_GAIN + of_theta + ROUNDING * value.abs()
    }

    /// What multiplies the inverse Hessian at an optimum of `dim` coefficients to give their covariance.
    pub fn dispersion(self, value: f64, dim: usize) -> f64 {
        match self.is_likelihood {
            true => 1.0 / self.rows as f64,
            false => self.mean_square(value) / (self.rows as f64 - dim as f64),
        }
    }

    /// About the standard error along a direction of curvature 1, and never 0.
    pub fn standard_error(self, value: f64) -> f64 {
        let variance = if self.is_likelihood { 1.0 } else { self.variance(value) };
        (variance / self.rows as f64).sqrt()
    }

    /// Whether the likelihood is climbing without bound as σ goes to 0.
    pub fn has_collapsed(self, estimate: &Estimate) -> bool {
        let is_tiny = |sigma: f64| sigma.is_nan() || sigma < LEAST_SIGMA * self.spread;
        self.estimates_sigma && estimate.sigma.is_some_and(is_tiny)
    }

    /// Of least-squares residuals. Adding the constant can round an exact fit to below 0.
    fn mean_square(self, value: f64) -> f64 {
        2.0 * (value + self.constant).abs()
    }

    /// The same, down to where rounding takes over.
    fn variance(self, value: f64) -> f64 {
        self.mean_square(value) + (1e-8 * self.spread).powi(2)
    }
}
