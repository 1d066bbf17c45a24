//! Where the runs on a mixture start.

use std::sync::Arc;

use flatrate_core::vector::{add_scaled, distance};
use flatrate_core::{Cancellation, Objective, Seed};
use flatrate_kernels::{Rows, Source};
use flatrate_models::{Components, MixtureLoss};

use super::loss_on;

/// The rows among which means are drawn.
pub(super) const MOST_POINTS: usize = 2048;
/// A component splits off between these distances, in units of σ.
const SPLITS: [f64; 2] = [0.3, 3.3];

/// All rows if they are few, and otherwise a uniform sample.
pub(crate) struct Points(pub Vec<Vec<f64>>);

impl Points {
    pub fn of(rows: &Rows, seed: Seed) -> Self {
        Self::at_most(MOST_POINTS, rows, seed)
    }

    pub fn at_most(most: usize, rows: &Rows, seed: Seed) -> Self {
        let (count, mut uniform) = (rows.len(), seed.uniforms());
        let pick = |index| if count <= most { index } else { (uniform() * count as f64) as usize };
        let picks = (0..count.min(most)).map(pick);
        Self(picks.map(|row| rows.row(row).take(rows.shape().dim).collect()).collect())
    }

    /// Even components at points drawn by their squared distance from those before (k-means++).
    pub fn kmeans_plus_plus(&self, count: usize, seed: Seed) -> Components {
        let (mut uniform, mut means) = (seed.uniforms(), Vec::new());
        let mut gaps = vec![1.0_f64; self.0.len()];
        for _ in 0..count {
            let mean = &self.0[draw(&gaps, uniform())];
            for (gap, point) in gaps.iter_mut().zip(&self.0) {
                let new = squared_distance(point, mean);
                *gap = if means.is_empty() { new } else { gap.min(new) };
            }
            means.extend_from_slice(mean);
        }
        let variance = gaps.iter().sum::<f64>() / (gaps.len() * self.0[0].len()) as f64;
        Components {
            means,
            weights: vec![1.0 / count as f64; count],
            noise: variance.sqrt().max(1e-12),
        }
    }
}

/// The index that a `uniform` number picks, with chances in proportion to `odds`.
fn draw(odds: &[f64], uniform: f64) -> usize {
    let mut left = uniform * odds.iter().sum::<f64>();
    let passes = |odds: &f64| {
        left -= odds;
        left < 0.0
    };
    odds.iter().position(passes).unwrap_or(0)
}

/// The squared distance from `point` to the nearest of `means`, which lie end to end.
pub(super) fn squared_distance(point: &[f64], means: &[f64]) -> f64 {
    let gap = |mean: &[f64]| point.iter().zip(mean).map(|(a, b)| (a - b) * (a - b)).sum();
    means.chunks_exact(point.len()).map(gap).fold(f64::INFINITY, f64::min)
}

/// The mean and the weight of each component.
pub(super) fn atoms(fit: &Components) -> Vec<(&[f64], f64)> {
    let means = fit.means.chunks_exact(fit.means.len() / fit.weights.len());
    means.zip(fit.weights.iter().copied()).collect()
}

/// The component of `fit` that best explains `point`.
pub(super) fn most_responsible(point: &[f64], fit: &Components) -> usize {
    let claim = |(mean, weight): (&[f64], f64)| {
        weight.ln() - 0.5 * (distance(mean, point) / fit.noise).powi(2)
    };
    let claims = atoms(fit).into_iter().map(claim).enumerate();
    claims.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(host, _)| host)
}

/// `parent` with a new component, whose weight comes from the one that best explains its mean.
pub(super) fn with_atom(parent: &Components, mean: &[f64], weight: f64) -> Components {
    let host = most_responsible(mean, parent);
    let (mut child, share) = (parent.clone(), (weight / parent.weights[host]).min(0.5));
    // The host steps back, so that the two keep its mean.
    for (own, new) in child.means[host * mean.len()..].iter_mut().zip(mean) {
        *own = (*own - share * new) / (1.0 - share);
    }
    child.means.extend(mean);
    child.weights.push(share * parent.weights[host]);
    child.weights[host] *= 1.0 - share;
    child
}

/// `parent` with a new component at a random place beside one of its own.
pub(super) fn random_split(parent: &Components, rows: f64, seed: Seed) -> Components {
    let mut uniform = seed.child("size").uniforms();
    let odds: Vec<f64> = parent.weights.iter().map(|weight| weight.sqrt()).collect();
    let (host, weight) = atoms(parent)[draw(&odds, uniform())];
    let reach = SPLITS[0] + (SPLITS[1] - SPLITS[0]) * uniform();
    let mut mean = host.to_vec();
    add_scaled(&mut mean, reach * parent.noise, &seed.direction(host.len()));
    // Two standard errors of a weight this far out: what noise alone might support.
    let information = (reach * reach).exp_m1() - reach * reach;
    with_atom(parent, &mean, 2.0 * (weight / (rows * information)).sqrt())
}

/// `fit` with a pair of its components merged, for each pair, from the least loss of variance up.
pub(super) fn merged(fit: &Components) -> impl Iterator<Item = Components> {
    let atoms = atoms(fit);
    let cost = |&(i, j): &(usize, usize)| {
        distance(atoms[i].0, atoms[j].0).powi(2) / (atoms[i].1.recip() + atoms[j].1.recip())
    };
    let mut pairs: Vec<_> = (0..atoms.len()).flat_map(|j| (0..j).map(move |i| (i, j))).collect();
    pairs.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    pairs.into_iter().map(move |(kept, gone)| {
        let (mut fewer, (mean, weight)) = (fit.clone(), atoms[gone]);
        fewer.weights[kept] += weight;
        for (own, other) in fewer.means[kept * mean.len()..].iter_mut().zip(mean) {
            *own += (other - *own) * weight / fewer.weights[kept].max(f64::MIN_POSITIVE);
        }
        fewer.weights.remove(gone);
        fewer.means.drain(gone * mean.len()..(gone + 1) * mean.len());
        fewer
    })
}

/// A rough fit to the points.
pub(super) fn pilot(
    points: &Points,
    like: &MixtureLoss,
    seed: Seed,
    cancellation: &Cancellation,
) -> Components {
    let layout = like.layout();
    let mut rows = Rows::new(layout.dim, false);
    points.0.iter().for_each(|point| rows.push(point));
    let loss = loss_on(&Arc::new(rows), layout.components, layout.noise);
    let value = |fit: &Components| loss.value(&layout.pack(fit));
    let fits = (1..4)
        .inspect(|_| cancellation.check())
        .map(|index| kmeans_start(points, &loss, seed.index(index)));
    fits.fold(kmeans_start(points, &loss, seed), |best, fit| {
        if value(&fit) < value(&best) { fit } else { best }
    })
}

/// Means far apart among the points, after a few EM steps.
pub(super) fn kmeans_start(points: &Points, loss: &MixtureLoss, seed: Seed) -> Components {
    let layout = loss.layout();
    let mut theta = layout.pack(&points.kmeans_plus_plus(layout.components, seed));
    for _ in 0..5 {
        loss.em_step(&mut theta);
    }
    layout.unpack(&theta)
}
