//! The likelihood of a mixture with free means and weights.

use std::f64::consts::{E, TAU};
use std::sync::Arc;

use flatrate_core::matrix::matrix_of;
use flatrate_core::vector::{distance, scale};
use flatrate_core::{Curvature, Mat, Objective, Route};
use flatrate_kernels::{Chunk, Rows, Source, dispatch, sum_chunks};

use super::layout::{Components, Layout};
use super::posterior::{
    Atoms, add_moment_derivatives, add_pair_moments, add_statistics, pair_moment_count,
};
use super::statistics::{Statistics, moment_derivatives};
use crate::Noise;
use crate::condensed::Condensed;

/// Up to this many pair moments give a dense Hessian in one pass; their sums take 8 MiB.
const MOST_PAIR_MOMENTS: usize = 1 << 17;
/// Up to this many for each parameter, they cost less than the few products that a method takes.
const CHEAP_PAIR_MOMENTS: usize = 16;
/// At d = 1, enough for means 8σ apart on rows that span 10σ.
const NODES: usize = 512;
/// The nodes' weights have both signs, so a smaller mean posterior would lose its digits.
const LEAST_POSTERIOR_BY_NODES: f64 = 1e-6;

/// The mean negative log-likelihood of Σ wₖ·N(μₖ, σ²I). [`Layout`] describes θ.
///
/// ```
/// use flatrate_core::{Objective, Route};
/// use flatrate_kernels::Rows;
/// use flatrate_models::{Components, MixtureLoss, Noise};
///
/// let mut rows = Rows::new(1, false);
/// [67.9, 68.0, 68.1, 71.9, 72.0, 72.1].iter().for_each(|&x| rows.push(&[x]));
/// let loss = MixtureLoss::new(rows, 2, Noise::Estimated, Route::Fastest, false);
/// let start = Components { means: vec![69.0, 71.0], weights: vec![0.5, 0.5], noise: 1.0 };
/// let mut theta = loss.layout().pack(&start);
/// for _ in 0..20 {
///     loss.em_step(&mut theta);
/// }
/// assert!((loss.layout().unpack(&theta).means[0] - 68.0).abs() < 1e-9);
/// ```
pub struct MixtureLoss {
    rows: Arc<Rows>,
    total_weight: f64,
    condensed: Option<Condensed>,
    layout: Layout,
    route: Route,
    parallel: bool,
}

impl MixtureLoss {
    /// The loss of `components` components on `rows`. Their response, if they have one, is their
    /// weight: at least 0, with a positive total.
    pub fn new(
        rows: impl Into<Arc<Rows>>,
        components: usize,
        noise: Noise,
        route: Route,
        parallel: bool,
    ) -> Self {
        assert!(components > 0, "a mixture needs a component");
        let rows = rows.into();
        let mut total = [rows.len() as f64];
        if rows.shape().response {
            sum_chunks(&*rows, parallel, &mut total, &|chunk, total| {
                total[0] += chunk.blocks().flat_map(|block| chunk.response(block).0).sum::<f64>();
            });
        }
        let layout = Layout { components, dim: rows.shape().dim, noise };
        let condensed = Condensed::new(&rows, rows.shape().response, NODES, route, parallel);
        Self { rows, total_weight: total[0], condensed, layout, route, parallel }
    }

    /// How to read θ, and to make it.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The rows.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The nodes, if they are accurate at `theta`.
    fn nodes_at(&self, theta: &[f64]) -> Option<&Rows> {
        let (Condensed { nodes, largest_range }, means) =
            (self.condensed.as_ref()?, self.layout.means(theta));
        let low = means.iter().copied().fold(f64::INFINITY, f64::min);
        let widest = largest_range * self.layout.noise.at(theta).powi(2);
        means.iter().all(|mean| mean - low <= widest).then_some(nodes)
    }

    /// The means of what `add` sums, over the `nodes` if there are any, or else over the rows.
    fn means_of(
        &self,
        nodes: Option<&Rows>,
        count: usize,
        add: &(dyn Fn(Chunk, &mut [f64]) + Sync),
    ) -> Vec<f64> {
        let mut means = vec![0.0; count];
        sum_chunks(nodes.unwrap_or(&self.rows), self.parallel, &mut means, add);
        scale(&mut means, nodes.map_or(self.total_weight, |_| NODES as f64).recip());
        means
    }

    fn statistics_by(&self, nodes: Option<&Rows>, theta: &[f64], with_moments: bool) -> Statistics {
        let Layout { components, dim, noise } = self.layout;
        let atoms = Atoms {
            means: self.layout.means(theta).to_vec(),
            log_weights: self.layout.log_weights(theta),
            precision: noise.at(theta).powi(-2),
        };
        let count = if with_moments { 2 + components * (dim + 1) } else { 1 };
        let mut means = self.means_of(nodes, count, &|chunk, sums| {
            dispatch!(simd => add_statistics(simd, chunk, &atoms, sums));
        });
        means.resize(count.max(2), f64::NAN);
        let log_noise = if noise == Noise::Estimated { theta[theta.len() - 1] } else { 0.0 };
        let value = dim as f64 * (log_noise - 0.5) - means[0];
        Statistics { atoms, value, scatter: means[1], moments: means.split_off(2) }
    }

    fn statistics(&self, theta: &[f64]) -> Statistics {
        self.nodes_at(theta)
            .map(|nodes| self.statistics_by(Some(nodes), theta, true))
            .filter(|at| at.mean_posterior(1).all(|r| r >= LEAST_POSTERIOR_BY_NODES))
            .unwrap_or_else(|| self.statistics_by(None, theta, true))
    }

    /// The Hessian's products. Those that rest on the pair moments read no rows.
    fn products(&self, theta: &[f64], from_pairs: bool) -> Curvature<'_> {
        let Layout { components, dim, .. } = self.layout;
        let (at, nodes) = (self.statistics(theta), self.nodes_at(theta));
        let pairs = from_pairs.then(|| {
            self.means_of(nodes, pair_moment_count(components, dim), &|chunk, sums| {
                dispatch!(simd => add_pair_moments(simd, chunk, &at.atoms, sums));
            })
        });
        Box::new(move |vector, product| {
            at.hessian_times(self.layout, vector, product, &|change| match &pairs {
                Some(pairs) => moment_derivatives(pairs, change, dim),
                None => self.means_of(nodes, change.len(), &|chunk, sums| {
                    dispatch!(simd => add_moment_derivatives(simd, chunk, &at.atoms, change, sums));
                }),
            });
        })
    }
}

impl Objective for MixtureLoss {
    fn dim(&self) -> usize {
        self.layout.parameters()
    }

    fn constant(&self) -> f64 {
        let log_noise = if let Noise::Known(sigma) = self.layout.noise { sigma.ln() } else { 0.0 };
        self.layout.dim as f64 * (0.5 * (TAU * E).ln() + log_noise)
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.statistics_by(self.nodes_at(theta), theta, false).value
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let (at, dim) = (self.statistics(theta), self.layout.dim);
        let weights = at.atoms.log_weights.iter().map(|log| log.exp());
        let by_logits: Vec<f64> = weights.zip(at.mean_posterior(dim)).map(|(w, r)| w - r).collect();
        let by_noise = dim as f64 - at.atoms.precision * at.scatter;
        self.layout.pull_back(&at.by_means(&at.moments, dim), &by_logits, by_noise, gradient);
        at.value
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let pairs = pair_moment_count(self.layout.components, self.layout.dim);
        let cheap = pairs <= MOST_PAIR_MOMENTS.min(CHEAP_PAIR_MOMENTS * self.dim());
        self.products(theta, cheap && self.route == Route::Fastest)
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        let pairs = pair_moment_count(self.layout.components, self.layout.dim);
        matrix_of(self.dim(), self.products(theta, pairs <= MOST_PAIR_MOMENTS))
    }

    fn em_step(&self, theta: &mut [f64]) -> bool {
        self.value_em_step(theta).is_some()
    }

    fn value_em_step(&self, theta: &mut [f64]) -> Option<f64> {
        let (at, dim) = (self.statistics(theta), self.layout.dim);
        let (mut means, mut scatter) = (at.atoms.means.clone(), at.scatter);
        for (mean, moments) in means.chunks_exact_mut(dim).zip(at.moments.chunks_exact(dim + 1)) {
            // A component that no row belongs to stays where it is.
            if moments[dim] > 0.0 {
                let centre: Vec<f64> = moments[..dim].iter().map(|m| m / moments[dim]).collect();
                scatter -= moments[dim] * distance(mean, &centre).powi(2);
                mean.copy_from_slice(&centre);
            }
        }
        // From a very far start, the subtractions above leave only rounding.
        let noise = (scatter.max(f64::EPSILON * at.scatter) / dim as f64).sqrt();
        let next = Components { means, weights: at.mean_posterior(dim).collect(), noise };
        theta.copy_from_slice(&self.layout.pack(&next));
        Some(at.value)
    }
}
