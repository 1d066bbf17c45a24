use std::sync::Arc;

use crate::{Mat, Objective, Seed};

/// How to fit a model to a user's own rows. [`Model::fitting`](crate::Model::fitting) offers it.
///
/// `rows` has a row for each observation, all finite: the features, then any response.
pub trait Fittable: Send + Sync {
    /// What the loss is. The standard errors and the test for a signal depend on it.
    fn criterion(&self) -> Criterion;

    /// The mean loss of `rows`.
    fn loss(&self, rows: Arc<Mat<f64>>) -> Box<dyn Objective>;

    /// A random θ of the size that `rows` suggest. Each restart has its own `seed`.
    fn random_start(&self, rows: &Mat<f64>, seed: Seed) -> Vec<f64>;

    /// The θ that fits `rows` best if there is no signal. Without one, a fit reports no regime.
    fn null(&self, _rows: &Mat<f64>) -> Option<Vec<f64>> {
        None
    }

    /// Whether the rows end in a response.
    fn has_response(&self) -> bool {
        self.criterion() == Criterion::LeastSquares
    }

    /// A name for each coordinate of θ, or why these `features` do not suit the model. By default
    /// θ has one coordinate for each feature.
    fn parameters(&self, features: &[String]) -> Result<Vec<String>, String> {
        Ok(features.to_vec())
    }

    /// Where a symmetry makes several θ fit equally, replaces `theta` by the one to report.
    fn canonicalize(&self, _theta: &mut [f64]) {}
}

/// What a loss is, once its [`constant`](Objective::constant) is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// The mean negative log-likelihood.
    Likelihood,
    /// Half the mean squared residual of the response. The residuals estimate the noise.
    LeastSquares,
    /// Any other loss. A fit minimises it, and gives no standard errors and no test for a signal.
    Other,
}
