//! The search among the many optima of a mixture with free means and weights.
//!
//! Components are added one at a time, on a coreset: a few weighted rows that stand for all. Each
//! number of components tries k-means++ starts, and a new component beside the best fits with one
//! fewer. The best runs are refined on all rows, the best of those tries the other runs' components
//! in place of its own, and `auto` finishes.

mod axis_split;
mod coreset;
mod hessian;
mod refine;
mod search;
mod settle;
mod starts;

use std::sync::Arc;

use flatrate_core::Route;
use flatrate_kernels::Rows;
use flatrate_models::{MixtureLoss, Noise};
pub(crate) use hessian::hessian;
pub(crate) use search::search;
pub(crate) use starts::Points;

pub(crate) fn loss_on(rows: &Arc<Rows>, components: usize, noise: Noise) -> MixtureLoss {
    MixtureLoss::new(rows.clone(), components, noise, Route::Fastest, true)
}
