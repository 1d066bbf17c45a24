//! The four models' losses, behind one interface.

use std::sync::Arc;

use flatrate_core::{Mat, Objective, Route};
use flatrate_kernels::Rows;
use flatrate_models::{Components, Data, MixtureLoss, SymmetricLoss, glm};

use super::{Estimate, Model, mixture};

/// A model's loss on some rows, and the meaning of its parameter vector.
pub(super) enum Loss {
    Squares(Data, usize, Box<dyn Objective>),
    Symmetric(Box<SymmetricLoss>),
    Mixture(Arc<Rows>, MixtureLoss),
}

impl Loss {
    pub fn new(model: Model, rows: Rows) -> Self {
        let (noise, route) = (model.noise(), Route::Fastest);
        match model {
            Model::Glm { power } => {
                let data = Data::new(rows, true);
                Self::Squares(data.clone(), power, glm::residual_loss(data, power))
            }
            Model::Gmm { .. } => {
                let loss = SymmetricLoss::location(rows, noise, route, true);
                Self::Symmetric(loss.keeping_digits().into())
            }
            Model::MixedRegression { .. } => {
                let loss = SymmetricLoss::regression(rows, noise, route, true);
                Self::Symmetric(loss.keeping_digits().into())
            }
            Model::Mixture { components, .. } => {
                let rows = Arc::new(rows);
                Self::Mixture(rows.clone(), MixtureLoss::new(rows, components, noise, route, true))
            }
        }
    }

    pub fn objective(&self) -> &dyn Objective {
        match self {
            Self::Squares(.., loss) => &**loss,
            Self::Symmetric(loss) => &**loss,
            Self::Mixture(_, loss) => loss,
        }
    }

    /// The loss as it is usually defined.
    pub fn whole(&self, theta: &[f64]) -> f64 {
        self.objective().value(theta) + self.objective().constant()
    }

    pub fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        match self {
            Self::Mixture(_, loss) => mixture::hessian(loss, theta),
            _ => self.objective().hessian(theta),
        }
    }

    /// The value at θ = 0, with the σ that suits rows of unit size.
    pub fn at_origin(&self, model: Model, dim: usize) -> f64 {
        self.objective().value(&self.pack(&model.estimate(vec![0.0; dim], 1.0)))
    }

    pub fn pack(&self, estimate: &Estimate) -> Vec<f64> {
        let (theta, noise) = (&estimate.theta, estimate.sigma.unwrap_or(1.0));
        match self {
            Self::Squares(..) => theta.clone(),
            Self::Symmetric(loss) => loss.pack(theta, noise),
            Self::Mixture(_, loss) => {
                let (means, weights) = (theta.clone(), estimate.weights.clone());
                loss.layout().pack(&Components { means, weights, noise })
            }
        }
    }

    pub fn unpack(&self, theta: &[f64]) -> Estimate {
        match self {
            Self::Squares(..) => {
                Estimate { theta: theta.to_vec(), weights: Vec::new(), sigma: None }
            }
            Self::Symmetric(loss) => {
                let (theta, sigma) = loss.unpack(theta);
                Estimate { theta: theta.to_vec(), weights: Vec::new(), sigma: Some(sigma) }
            }
            Self::Mixture(_, loss) => {
                let Components { means, weights, noise } = loss.layout().unpack(theta);
                Estimate { theta: means, weights, sigma: Some(noise) }
            }
        }
    }
}
