//! Passes over the rows for the mean of ℓ(xᵀθ, y).

use crate::curvature::{Weights, add_outer_products, mirror};
use crate::prelude::*;
use crate::rows::{Chunk, Source};
use crate::weighted::{Place, Weigh, add_weighted_rows};

/// Strips that fit the first-level cache with room to spare.
const CACHED_STRIPS: usize = 96;

/// One row's loss ℓ as a function of z = xᵀθ and y (0 if there is none), for many rows at once.
///
/// Mark each method `#[inline(always)]`. All three must be finite at z = y = 0, the padding.
pub trait BlockLink: Sync {
    /// Whether the slope takes only a few operations. It chooses between two loops, for speed.
    const SHORT: bool = false;

    /// ℓ.
    fn value<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N>;
    /// ∂ℓ/∂z.
    fn slope<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N>;
    /// ∂²ℓ/∂z².
    fn curvature<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N>;
}

/// The mean of a [`BlockLink`] over some rows. Each method reads the rows from memory once.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// The rows.
    pub source: &'a dyn Source,
    /// Whether rayon's threads share the pass. It never changes the result.
    pub parallel: bool,
}

impl<'a> Pass<'a> {
    /// The mean of ℓ.
    pub fn value(self, link: &impl BlockLink, theta: &[f64]) -> f64 {
        let mut value = [0.0];
        self.values(link, theta, &mut value);
        value[0]
    }

    /// The mean of ℓ at each of `points`, which lie end to end. Each equals [`Self::value`].
    pub fn values(self, link: &impl BlockLink, points: &[f64], values: &mut [f64]) {
        assert_eq!(points.len(), values.len() * self.source.shape().dim);
        self.mean(values, &|chunk, sums| {
            dispatch!(simd => add_values(simd, chunk, link, points, sums));
        });
    }

    /// The mean of x·∂ℓ/∂z.
    pub fn gradient(self, link: &impl BlockLink, theta: &[f64], gradient: &mut [f64]) {
        self.mean(gradient, &|chunk, sums| {
            dispatch!(simd => add_weighted_rows(simd, chunk, theta, sums, &mut Slope(link)));
        });
    }

    /// Writes the gradient and returns the value.
    pub fn value_and_gradient(
        self,
        link: &impl BlockLink,
        theta: &[f64],
        gradient: &mut [f64],
    ) -> f64 {
        let mut means = vec![0.0; theta.len() + 1];
        self.mean(&mut means, &|chunk, sums| {
            dispatch!(simd => {
                let mut both = SlopeAndValue { link, chunk, value: Pack::splat(simd, 0.0) };
                add_weighted_rows(simd, chunk, theta, &mut sums[1..], &mut both);
                sums[0] += both.value.total();
            });
        });
        gradient.copy_from_slice(&means[1..]);
        means[0]
    }

    /// The d × d Hessian, the mean of xxᵀ·∂²ℓ/∂z².
    pub fn hessian(self, link: &impl BlockLink, theta: &[f64], entries: &mut [f64]) {
        self.mean(entries, &|chunk, sums| {
            add_outer_products(chunk, &curvatures(chunk, link, theta), sums);
        });
        mirror(entries, theta.len());
    }

    /// Each row's ∂²ℓ/∂z², kept for Hessian-vector products.
    pub fn curvature(self, link: &impl BlockLink, theta: &[f64]) -> Weights<'a> {
        Weights::new(self, &|chunk| curvatures(chunk, link, theta))
    }
}

/// z = xᵀθ for the rows of a block. Columns past θ's length are left out.
#[inline(always)]
pub fn project<S: Simd>(simd: S, block: &[Strip], theta: &[f64]) -> Pack<S> {
    let mut z = Pack::splat(simd, 0.0);
    for (strip, &coordinate) in block.iter().zip(theta) {
        z = strip.pack(simd).mul_add(coordinate, z);
    }
    z
}

struct Slope<'a, L>(&'a L);

impl<S: Simd, L: BlockLink> Weigh<S> for Slope<'_, L> {
    const SHORT: bool = L::SHORT;

    #[inline(always)]
    fn weigh<const N: usize>(&mut self, _: Place, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        self.0.slope(z, y)
    }
}

/// Adds up the value on the way.
struct SlopeAndValue<'a, S: Simd, L> {
    link: &'a L,
    chunk: Chunk<'a>,
    value: Pack<S>,
}

impl<S: Simd, L: BlockLink> Weigh<S> for SlopeAndValue<'_, S, L> {
    const SHORT: bool = L::SHORT;
    const UNROLLED: bool = L::SHORT;

    #[inline(always)]
    fn weigh<const N: usize>(&mut self, place: Place, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        let slope = self.link.slope(z, y);
        let (loss, mask) = (self.link.value(z, y), self.chunk.mask(place.block));
        for k in 0..N {
            let sum = &mut self.value.0[place.vector + k];
            *sum = loss.0[k].mul_add(mask.load(z.simd(), place.vector + k), *sum);
        }
        slope
    }
}

#[inline(always)]
fn add_values<S: Simd>(
    simd: S,
    chunk: Chunk,
    link: &impl BlockLink,
    points: &[f64],
    sums: &mut [f64],
) {
    const BATCH: usize = 16;
    let group = (CACHED_STRIPS / chunk.width).max(1);
    for (points, sums) in points.chunks(BATCH * chunk.dim).zip(sums.chunks_mut(BATCH)) {
        let mut values = [Pack::splat(simd, 0.0); BATCH];
        for (g, strips) in chunk.strips.chunks(group * chunk.width).enumerate() {
            for (theta, saved) in points.chunks_exact(chunk.dim).zip(&mut values) {
                let mut value = *saved;
                for (index, block) in strips.chunks_exact(chunk.width).enumerate() {
                    let loss =
                        link.value(project(simd, block, theta), chunk.response(block).pack(simd));
                    value = loss.mul_add(chunk.mask(g * group + index).pack(simd), value);
                }
                *saved = value;
            }
        }
        for (sum, value) in sums.iter_mut().zip(&values) {
            *sum += value.total();
        }
    }
}

fn curvatures(chunk: Chunk, link: &impl BlockLink, theta: &[f64]) -> Vec<Strip> {
    let mut weights = vec![Strip::ZERO; chunk.blocks().len()];
    dispatch!(simd => {
        for (block, weight) in chunk.blocks().zip(&mut weights) {
            let (z, y) = (project(simd, block, theta), chunk.response(block).pack(simd));
            weight.set(link.curvature(z, y));
        }
    });
    weights
}
