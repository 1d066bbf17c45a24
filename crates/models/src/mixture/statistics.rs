//! From the sums over the rows to the derivatives by θ.

use flatrate_core::vector::{add_scaled, dot};

use super::layout::Layout;
use super::posterior::Atoms;
use crate::Noise;

/// What one pass learns at a point. r is a row's posterior over the components.
pub(super) struct Statistics {
    pub atoms: Atoms,
    pub value: f64,
    /// The mean of Σₖ rₖ‖x − μₖ‖².
    pub scatter: f64,
    /// The means of rₖx and rₖ, for each k.
    pub moments: Vec<f64>,
}

impl Statistics {
    /// The mean of rₖ for each k.
    pub fn mean_posterior(&self, dim: usize) -> impl Iterator<Item = f64> {
        self.moments.chunks_exact(dim + 1).map(move |moments| moments[dim])
    }

    /// The gradient by each μₖ, the mean of rₖ(μₖ − x)/σ². It is linear in `moments`.
    pub fn by_means(&self, moments: &[f64], dim: usize) -> Vec<f64> {
        let components = self.atoms.means.chunks_exact(dim).zip(moments.chunks_exact(dim + 1));
        let sums = components.flat_map(|(mean, m)| (0..dim).map(move |j| m[dim] * mean[j] - m[j]));
        sums.map(|sum| sum * self.atoms.precision).collect()
    }

    /// The Hessian times `vector`. `differentiate` gives the derivative of the moments along a
    /// change of the log odds.
    pub fn hessian_times(
        &self,
        layout: Layout,
        vector: &[f64],
        product: &mut [f64],
        differentiate: &dyn Fn(&[f64]) -> Vec<f64>,
    ) {
        let (dim, precision) = (layout.dim, self.atoms.precision);
        let (shifts, logits) = (layout.means(vector), layout.logits(vector));
        let d_log_noise =
            if layout.noise == Noise::Estimated { vector[vector.len() - 1] } else { 0.0 };
        let means = self.atoms.means.chunks_exact(dim);
        let mut d_log_odds = Vec::with_capacity(self.moments.len());
        for ((mean, shift), logit) in means.clone().zip(shifts.chunks_exact(dim)).zip(&logits) {
            d_log_odds
                .extend((0..dim).map(|j| precision * (shift[j] - 2.0 * d_log_noise * mean[j])));
            d_log_odds.push(logit + precision * (d_log_noise * dot(mean, mean) - dot(mean, shift)));
        }
        let d_moments = differentiate(&d_log_odds);

        let gradient = self.by_means(&self.moments, dim);
        let mut by_means = self.by_means(&d_moments, dim);
        add_scaled(&mut by_means, -2.0 * d_log_noise, &gradient);
        let mut by_noise = 2.0 * (d_log_noise * precision * self.scatter - dot(&gradient, shifts));
        let weights: Vec<f64> = self.atoms.log_weights.iter().map(|log| log.exp()).collect();
        let mean_logit = dot(&weights, &logits);
        let mut by_logits = Vec::with_capacity(layout.components);
        for (k, (mean, posterior)) in means.zip(self.mean_posterior(dim)).enumerate() {
            let (own, change) = (k * dim..(k + 1) * dim, &d_moments[k * (dim + 1)..]);
            add_scaled(&mut by_means[own.clone()], precision * posterior, &shifts[own]);
            by_logits.push(weights[k] * (logits[k] - mean_logit) - change[dim]);
            by_noise -= precision * (change[dim] * dot(mean, mean) - 2.0 * dot(mean, change));
        }
        layout.pull_back(&by_means, &by_logits, by_noise, product);
    }
}

/// What `add_moment_derivatives` gives, from the pair moments: the posterior's covariance is the
/// sum over pairs of rₖrₗ(eₖ − eₗ)(eₖ − eₗ)ᵀ.
pub(super) fn moment_derivatives(pair_moments: &[f64], d_log_odds: &[f64], dim: usize) -> Vec<f64> {
    let width = dim + 1;
    let mut d_moments = vec![0.0; d_log_odds.len()];
    let pairs =
        (0..d_log_odds.len() / width).flat_map(|k| (0..k).map(move |l| (k * width, l * width)));
    let (mut contrast, mut term) = (vec![0.0; width], vec![0.0; width]);
    for ((k, l), mut triangle) in pairs.zip(pair_moments.chunks_exact(width * (width + 1) / 2)) {
        contrast.copy_from_slice(&d_log_odds[k..][..width]);
        add_scaled(&mut contrast, -1.0, &d_log_odds[l..]);
        // Most columns of a dense Hessian move one component alone.
        if contrast.iter().all(|&x| x == 0.0) {
            continue;
        }
        term.fill(0.0);
        for i in 0..width {
            let row;
            (row, triangle) = triangle.split_at(width - i);
            term[i] += dot(row, &contrast[i..]);
            add_scaled(&mut term[i + 1..], contrast[i], &row[1..]);
        }
        add_scaled(&mut d_moments[k..], 1.0, &term);
        add_scaled(&mut d_moments[l..], -1.0, &term);
    }
    d_moments
}
