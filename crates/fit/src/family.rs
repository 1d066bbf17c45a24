//! What the fit asks of a model. Each one answers in its own file under `models`.

use std::sync::Arc;

use flatrate_core::{Mat, Objective, Seed};
use flatrate_kernels::Rows;

use crate::inspect::Inspected;
use crate::problem::{Effort, Found, Problem};
use crate::scale::LikelihoodScale;
use crate::standardize::Standardization;
use crate::{Description, Estimate, Result, regime};

/// A search for the best optimum, with what it took from the rows before they went into the loss.
pub(crate) type Search = Box<dyn FnOnce(&Problem) -> Found>;

/// A model with its settings fixed. A `model` argument is its description in the units of `rows`.
pub(crate) trait Family: Send + Sync {
    fn description(&self) -> Description;

    fn loss(&self, rows: Rows, model: &Description) -> Arc<dyn Loss>;

    /// The loss of standardized `rows`, and how to search it.
    fn search(&self, rows: Rows, model: &Description, effort: &Effort) -> (Arc<dyn Loss>, Search);

    /// Where a named method starts, in the user's units.
    fn start(&self, data: &Inspected, seed: Seed) -> Vec<f64>;

    /// Rescales the rows in place.
    fn standardize(&self, data: &mut Inspected, effort: &Effort) -> Result<Standardization>;

    /// The names of the coordinates of θ, or of each of a mixture's means.
    fn parameters(&self, features: &[String]) -> Result<Vec<String>> {
        Ok(features.to_vec())
    }

    /// Refuses columns that the model cannot be fitted to, and notes doubtful ones.
    fn check(&self, data: &mut Inspected) -> Result<()> {
        data.check_columns()
    }

    /// The θ of the null model, in the user's units, if it is known without a search.
    fn null(&self, data: &Inspected) -> Option<Vec<f64>> {
        Some(vec![0.0; data.parameters.len()])
    }

    /// The constant xᵀθ that fits a regression best, if it is known without a search.
    fn best_constant(&self, _data: &Inspected) -> Option<f64> {
        None
    }

    /// The likelihood ratio statistic that noise of a known size rarely exceeds.
    fn threshold(&self, _rows: usize, dim: usize) -> f64 {
        regime::threshold(dim, 2)
    }

    /// Picks one of the estimates that a symmetry other than θ's sign makes fit equally.
    fn canonicalize(&self, _estimate: &mut Estimate) {}
}

/// A model's loss on some rows, and the meaning of its parameter vector.
pub(crate) trait Loss: Send + Sync {
    fn objective(&self) -> &dyn Objective;

    /// The objective's parameter vector for `estimate`.
    fn pack(&self, estimate: &Estimate) -> Vec<f64> {
        estimate.theta.clone()
    }

    /// The inverse of [`pack`](Self::pack).
    fn unpack(&self, theta: &[f64]) -> Estimate {
        Estimate { theta: theta.to_vec(), weights: Vec::new(), sigma: None }
    }

    /// The Hessian for the final check.
    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        self.objective().hessian(theta)
    }

    /// Whether the default fit gives it coordinates in which its Hessian keeps its digits.
    fn is_standardized(&self) -> bool {
        true
    }

    /// What a run has done, if it ended where no local check can tell a saddle from a minimum.
    fn degeneracy(&self, _theta: &[f64], _scale: LikelihoodScale) -> Option<&'static str> {
        None
    }

    /// A form with fewer digits that is faster over many runs.
    fn by_moments(&self) -> Option<Box<dyn Objective>> {
        None
    }

    /// The loss with each ‖x‖² shrunk to at most `most`, if its optimum is a better start.
    fn with_bounded_leverage(&self, _most: f64) -> Option<Box<dyn Objective>> {
        None
    }

    /// The loss with its constant, as it is usually defined.
    fn whole(&self, theta: &[f64]) -> f64 {
        self.objective().value(theta) + self.objective().constant()
    }
}
