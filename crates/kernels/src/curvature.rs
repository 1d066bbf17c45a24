//! The matrix mean w·xxᵀ, whole or applied to a vector.

use crate::fold::{map_in_order, spans};
use crate::pass::Pass;
use crate::prelude::*;
use crate::rows::Chunk;
use crate::weighted::{Place, Weigh, add_weighted_rows};

/// The side of the square of entries that is summed in registers.
const TILE: usize = 4;
/// Blocks that one tile covers; its own columns stay in the first-level cache.
const DEPTH: usize = 16;

/// A weight w for each row, which makes the Hessian mean w·xxᵀ.
pub struct Weights<'a> {
    pass: Pass<'a>,
    chunks: Vec<Vec<Strip>>,
}

impl<'a> Weights<'a> {
    /// Keeps what `weigh` returns for each chunk: a strip of finite weights per block.
    pub fn new(pass: Pass<'a>, weigh: &(dyn Fn(Chunk) -> Vec<Strip> + Sync)) -> Self {
        let (count, chunks_of) = spans(pass.source.shape());
        let spans = map_in_order(0..count, pass.parallel, &|span| {
            let mut weights = Vec::new();
            pass.source.visit(chunks_of(span), &mut |chunk| weights.push(weigh(chunk)));
            weights
        });
        Self { pass, chunks: spans.into_iter().flatten().collect() }
    }

    /// The Hessian times `vector`, in one pass.
    pub fn apply(&self, vector: &[f64], product: &mut [f64]) {
        self.pass.mean(product, &|chunk, sums| {
            let mut weights = Stored(&self.chunks[chunk.index]);
            dispatch!(simd => add_weighted_rows(simd, chunk, vector, sums, &mut weights));
        });
    }

    /// The d × d Hessian, which is exactly symmetric.
    pub fn matrix(&self, entries: &mut [f64]) {
        self.pass.mean(entries, &|chunk, sums| {
            add_outer_products(chunk, &self.chunks[chunk.index], sums);
        });
        mirror(entries, self.pass.source.shape().dim);
    }
}

struct Stored<'a>(&'a [Strip]);

impl<S: Simd> Weigh<S> for Stored<'_> {
    const SHORT: bool = true;

    #[inline(always)]
    fn weigh<const N: usize>(&mut self, place: Place, z: Pack<S, N>, _: Pack<S, N>) -> Pack<S, N> {
        z * self.0[place.block].part::<S, N>(z.simd(), place.vector)
    }
}

/// Adds the lower triangle of Σ w·xxᵀ to `sums`.
pub(crate) fn add_outer_products(chunk: Chunk, weights: &[Strip], sums: &mut [f64]) {
    assert_eq!(sums.len(), chunk.dim * chunk.dim);
    for (strips, weights) in chunk.strips.chunks(DEPTH * chunk.width).zip(weights.chunks(DEPTH)) {
        dispatch!(simd => add_lower_triangle(simd, Chunk { strips, ..chunk }, weights, sums));
    }
}

/// Copies the lower triangle to the upper.
pub(crate) fn mirror(entries: &mut [f64], dim: usize) {
    for i in 0..dim {
        for j in 0..i {
            entries[j * dim + i] = entries[i * dim + j];
        }
    }
}

/// The columns of a tile. One that hangs over the edge repeats the last column.
#[inline(always)]
fn tile_columns(first: usize, dim: usize) -> [usize; TILE] {
    std::array::from_fn(|offset| (first + offset).min(dim - 1))
}

#[inline(always)]
fn add_lower_triangle<S: Simd>(simd: S, chunk: Chunk, weights: &[Strip], sums: &mut [f64]) {
    let dim = chunk.dim;
    for top in (0..dim).step_by(TILE) {
        for left in (0..=top).step_by(TILE) {
            let (rows, columns) = (tile_columns(top, dim), tile_columns(left, dim));
            let tile = match left == top {
                true => sum_tile::<S, true>(simd, chunk, weights, rows, rows),
                false => sum_tile::<S, false>(simd, chunk, weights, rows, columns),
            };
            for (i, row) in (top..dim).zip(&tile) {
                for (j, entry) in (left..=i).zip(row) {
                    sums[i * dim + j] += entry;
                }
            }
        }
    }
}

#[inline(always)]
fn sum_tile<S: Simd, const DIAGONAL: bool>(
    simd: S,
    chunk: Chunk,
    weights: &[Strip],
    rows: [usize; TILE],
    columns: [usize; TILE],
) -> [[f64; TILE]; TILE] {
    let mut tile = [[splat(simd, 0.0); TILE]; TILE];
    for (block, weight) in chunk.blocks().zip(weights) {
        for k in 0..VECTORS {
            for i in 0..TILE {
                let weighted = block[rows[i]].load(simd, k) * weight.load(simd, k);
                for j in 0..if DIAGONAL { i + 1 } else { TILE } {
                    tile[i][j] = block[columns[j]].load(simd, k).mul_add(weighted, tile[i][j]);
                }
            }
        }
    }
    let mut sums = [[0.0; TILE]; TILE];
    for i in 0..TILE {
        for j in 0..if DIAGONAL { i + 1 } else { TILE } {
            sums[i][j] = tile[i][j].reduce_sum();
        }
    }
    sums
}
