//! How large the numbers in the rows are.

use crate::pass::Pass;
use crate::prelude::*;
use crate::rows::Chunk;

impl Pass<'_> {
    /// The mean square of each column: the features, then the response.
    pub fn mean_squares(self) -> Vec<f64> {
        let mut means = vec![0.0; self.source.shape().width()];
        self.mean(&mut means, &|chunk, sums| {
            let mut lanes = vec![Strip::ZERO; chunk.width];
            for block in chunk.blocks() {
                for (lane, strip) in lanes.iter_mut().zip(block) {
                    lane.0.iter_mut().zip(&strip.0).for_each(|(sum, x)| *sum += x * x);
                }
            }
            sums.iter_mut().zip(lanes).for_each(|(sum, lane)| *sum += lane.0.iter().sum::<f64>());
        });
        means
    }

    /// The largest ‖x‖² among the rows.
    pub fn largest_square_norm(self) -> f64 {
        let mut largest = 0f64;
        self.source.visit(0..self.source.shape().chunks(), &mut |chunk| {
            largest = largest.max(dispatch!(simd => largest_in(simd, chunk)));
        });
        largest
    }
}

#[inline(always)]
fn largest_in<S: Simd>(simd: S, chunk: Chunk) -> f64 {
    let mut largest = splat(simd, 0.0);
    for block in chunk.blocks() {
        for k in 0..VECTORS {
            let mut square = splat(simd, 0.0);
            for strip in &block[..chunk.dim] {
                square = strip.load(simd, k).mul_add(strip.load(simd, k), square);
            }
            largest = largest.max(square);
        }
    }
    largest.reduce_max()
}
