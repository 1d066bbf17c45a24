//! Sums over the rows, weighted by each row's posterior r over the components.
//!
//! x̃ is a row with a 1 appended. A row counts as often as its response says, if it has one.

use flatrate_kernels::prelude::*;
use flatrate_kernels::{Chunk, math, project};

/// Odds below this count as 0, which keeps slow subnormals out of products.
const NEGLIGIBLE: f64 = 1e-130;
/// Just below its logarithm.
const LEAST_SCORE: f64 = -300.0;

/// The components, in the form that the passes read.
pub(super) struct Atoms {
    pub means: Vec<f64>,
    pub log_weights: Vec<f64>,
    /// 1/σ².
    pub precision: f64,
}

/// The posterior of the rows of one block: rₖ = `odds[k] / total`.
struct Posterior<S: Simd> {
    /// ‖x − μₖ‖². Expanding the square would lose digits when the components lie far apart.
    squares: Vec<Pack<S>>,
    odds: Vec<Pack<S>>,
    total: Pack<S>,
    /// The log of the factor taken out of the odds.
    largest: Pack<S>,
    /// The row's weight; 0 for padding.
    weight: Pack<S>,
}

impl<S: Simd> Posterior<S> {
    #[inline(always)]
    fn new(simd: S, atoms: &Atoms) -> Self {
        let zero = Pack::splat(simd, 0.0);
        let packs = vec![zero; atoms.log_weights.len()];
        Self { squares: packs.clone(), odds: packs, total: zero, largest: zero, weight: zero }
    }

    #[inline(always)]
    fn update(&mut self, simd: S, atoms: &Atoms, chunk: Chunk, index: usize, block: &[Strip]) {
        let zero = Pack::splat(simd, 0.0);
        let mut largest = Pack::splat(simd, f64::NEG_INFINITY);
        for (k, mean) in atoms.means.chunks_exact(chunk.dim).enumerate() {
            let mut square = zero;
            for (strip, &centre) in block.iter().zip(mean) {
                let residual = strip.pack(simd) - centre;
                square = residual.mul_add(residual, square);
            }
            let score = square.mul_add(-0.5 * atoms.precision, atoms.log_weights[k]);
            (self.squares[k], self.odds[k]) = (square, score);
            for v in 0..VECTORS {
                largest.0[v] = largest.0[v].max(score.0[v]);
            }
        }
        for odds in &mut self.odds {
            *odds = *odds - largest;
            for score in &mut odds.0 {
                *score = score.simd_lt(LEAST_SCORE).select(splat(simd, LEAST_SCORE), *score);
            }
        }
        // With a loop to itself, the long formula keeps its four vectors side by side.
        for odds in &mut self.odds {
            *odds = math::exp(*odds);
        }
        let mut total = zero;
        for odds in &mut self.odds {
            for odds in &mut odds.0 {
                *odds = odds.simd_lt(NEGLIGIBLE).select(splat(simd, 0.0), *odds);
            }
            total = total + *odds;
        }
        self.weight = block.get(chunk.dim).unwrap_or(chunk.mask(index)).pack(simd);
        (self.total, self.largest) = (total, largest);
    }

    /// The weighted sum of the log densities. Rows without weights share a logarithm.
    #[inline(always)]
    fn log_density(&self, weighted: bool) -> F64s<S> {
        if weighted {
            return sum((self.largest + math::ln(self.total)) * self.weight);
        }
        let Pack([a, b, c, d]) = (self.total - 1.0).mul_add(self.weight, 1.0);
        self.largest.dot_add(self.weight, math::ln(Pack([(a * b) * (c * d)])).0[0])
    }
}

/// Adds Σ ln Σₖ wₖ·exp(−‖x − μₖ‖²/2σ²) to `sums[0]`. If `sums` goes on, adds Σ Σₖ rₖ‖x − μₖ‖² to
/// the next, and then Σ rₖx̃ for each k.
#[inline(always)]
pub(super) fn add_statistics<S: Simd>(simd: S, chunk: Chunk, atoms: &Atoms, sums: &mut [f64]) {
    let mut posterior = Posterior::new(simd, atoms);
    let mut lanes = vec![splat(simd, 0.0); sums.len()];
    for (index, block) in chunk.blocks().enumerate() {
        posterior.update(simd, atoms, chunk, index, block);
        lanes[0] += posterior.log_density(chunk.width > chunk.dim);
        let [_, scatter, moments @ ..] = &mut lanes[..] else { continue };
        let scale = posterior.weight / posterior.total;
        for (k, moments) in moments.chunks_exact_mut(chunk.dim + 1).enumerate() {
            let factor = posterior.odds[k] * scale;
            *scatter = factor.dot_add(posterior.squares[k], *scatter);
            add_moments(moments, block, factor);
        }
    }
    add_lanes(sums, &lanes);
}

/// Adds the derivative of Σ rₖx̃ for each k, when the log odds of k change by x̃ᵀ`tilts[k]`.
#[inline(always)]
pub(super) fn add_moment_derivatives<S: Simd>(
    simd: S,
    chunk: Chunk,
    atoms: &Atoms,
    d_log_odds: &[f64],
    sums: &mut [f64],
) {
    let mut posterior = Posterior::new(simd, atoms);
    let mut changes = posterior.odds.clone();
    let mut lanes = vec![splat(simd, 0.0); sums.len()];
    for (index, block) in chunk.blocks().enumerate() {
        posterior.update(simd, atoms, chunk, index, block);
        let mut mean_change = Pack::splat(simd, 0.0);
        for (k, d_log_odds) in d_log_odds.chunks_exact(chunk.dim + 1).enumerate() {
            changes[k] = project(simd, block, &d_log_odds[..chunk.dim]) + d_log_odds[chunk.dim];
            mean_change = changes[k].mul_add(posterior.odds[k], mean_change);
        }
        let scale = posterior.weight / (posterior.total * posterior.total);
        for (k, moments) in lanes.chunks_exact_mut(chunk.dim + 1).enumerate() {
            let factor =
                posterior.odds[k] * scale * changes[k].mul_sub(posterior.total, mean_change);
            add_moments(moments, block, factor);
        }
    }
    add_lanes(sums, &lanes);
}

/// The numbers that [`add_pair_moments`] sums.
pub(super) fn pair_moment_count(components: usize, dim: usize) -> usize {
    components * (components - 1) / 2 * ((dim + 1) * (dim + 2) / 2)
}

/// Adds Σ rₖrₗ·x̃x̃ᵀ for each pair l < k. Row i of a triangle holds columns i to d.
#[inline(always)]
pub(super) fn add_pair_moments<S: Simd>(simd: S, chunk: Chunk, atoms: &Atoms, sums: &mut [f64]) {
    let mut posterior = Posterior::new(simd, atoms);
    let mut lanes = vec![splat(simd, 0.0); sums.len()];
    for (index, block) in chunk.blocks().enumerate() {
        posterior.update(simd, atoms, chunk, index, block);
        let scale = posterior.weight / (posterior.total * posterior.total);
        let mut rest = lanes.as_mut_slice();
        for (k, odds) in posterior.odds.iter().enumerate() {
            for other in &posterior.odds[..k] {
                let factor = *odds * scale * *other;
                for i in 0..chunk.dim {
                    let row;
                    (row, rest) = rest.split_at_mut(chunk.dim + 1 - i);
                    add_moments(row, &block[i..], factor * block[i].pack(simd));
                }
                rest[0] += sum(factor);
                rest = &mut rest[1..];
            }
        }
    }
    add_lanes(sums, &lanes);
}

/// Adds Σ `factor`·x̃, where x has one column fewer than there are `lanes`.
#[inline(always)]
fn add_moments<S: Simd>(lanes: &mut [F64s<S>], columns: &[Strip], factor: Pack<S>) {
    let [features @ .., one] = lanes else { return };
    for (lane, strip) in features.iter_mut().zip(columns) {
        *lane = strip.pack(factor.simd()).dot_add(factor, *lane);
    }
    *one += sum(factor);
}

#[inline(always)]
fn sum<S: Simd>(Pack([a, b, c, d]): Pack<S>) -> F64s<S> {
    (a + b) + (c + d)
}
