//! The Hessian of a mixture whose components overlap far from the origin.
//!
//! The loss's own multiplies out the squares of the rows, which cancel there. The gradient does
//! not, so its differences serve.

use flatrate_core::vector::{distance, norm};
use flatrate_core::{Mat, Objective};
use flatrate_models::MixtureLoss;

use super::starts::atoms;

/// Up to this many σ from the origin, the loss's own Hessian keeps six digits.
const NEAR_ORIGIN: f64 = 300.0;
/// Components more σ apart than this share no rows.
const APART: f64 = 25.0;

pub(crate) fn hessian(loss: &MixtureLoss, theta: &[f64]) -> Mat<f64> {
    let fit = loss.layout().unpack(theta);
    let means: Vec<&[f64]> = atoms(&fit).into_iter().map(|atom| atom.0).collect();
    let overlaps = |&k: &usize| (0..k).any(|l| distance(means[k], means[l]) < APART * fit.noise);
    let reaches = (0..means.len()).filter(overlaps).map(|k| norm(means[k]) / fit.noise);
    let reach = reaches.fold(0.0, f64::max);
    if reach <= NEAR_ORIGIN {
        return loss.hessian(theta);
    }
    // This balances the rounding of the gradient against the error of the difference.
    let step = (f64::EPSILON * reach).cbrt();
    let column = |j: usize| {
        let length = step * if j < fit.means.len() { fit.noise } else { 1.0 };
        let [(low, below), (high, above)] = [-length, length].map(|shift| {
            let (mut moved, mut gradient) = (theta.to_vec(), vec![0.0; theta.len()]);
            moved[j] += shift;
            loss.gradient(&moved, &mut gradient);
            (moved[j], gradient)
        });
        above.iter().zip(below).map(|(above, below)| (above - below) / (high - low)).collect()
    };
    let columns: Vec<Vec<f64>> = (0..theta.len()).map(column).collect();
    Mat::from_fn(theta.len(), theta.len(), |i, j| columns[i][j].midpoint(columns[j][i]))
}
