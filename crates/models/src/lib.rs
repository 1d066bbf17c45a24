//! Singular statistical models and analytic losses.
//!
//! A model whose loss is the mean of some ℓ(xᵀθ, y) needs only a [`flatrate_kernels::BlockLink`]:
//! [`RowLoss`] makes it an objective, [`Truth`] reads θ*, and [`split_sample`] draws a trial.

pub mod analytic;
mod condensed;
mod dense;
mod even_pair;
pub mod glm;
pub mod gmm;
pub mod matrix_sensing;
pub mod mixture;
mod noise;
mod population;
mod routed;
mod row_loss;
mod symmetric;
pub mod traced;
mod truth;

pub use mixture::{Components, MixtureLoss};
pub use noise::Noise;
pub use row_loss::{Data, RowLoss, split_sample};
pub use symmetric::{SymmetricLoss, gmm_unknown_noise, mixed_regression};
pub use truth::Truth;

use flatrate_core::Registry;

/// Adds every model of this crate.
pub fn register(registry: &mut Registry) {
    registry.add_model(glm::ENTRY);
    registry.add_model(gmm::ENTRY);
    registry.add_model(mixed_regression::ENTRY);
    registry.add_model(gmm_unknown_noise::ENTRY);
    registry.add_model(mixture::ENTRY);
    registry.add_model(matrix_sensing::ENTRY);
}
