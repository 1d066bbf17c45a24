//! Bounds the leverage of a regression's rows, by shrinking those with a large ‖x‖.
//!
//! A row with features far out pins |xᵀθ| but not its sign, and so splits the optimum in two; a few
//! of them leave many optima. Dividing x by c and y by cᵖ keeps the row true to the same θ, and
//! lowers its weight.

use std::ops::Range;

use flatrate_kernels::prelude::*;
use flatrate_kernels::{Chunk, Rows, Shape, Source};
use flatrate_models::Data;

/// ‖x‖² for the rows of a block.
#[inline(always)]
fn square_lengths(features: &[Strip]) -> [f64; BLOCK] {
    let mut squares = [0.0; BLOCK];
    for strip in features {
        squares.iter_mut().zip(&strip.0).for_each(|(square, x)| *square += x * x);
    }
    squares
}

/// Shows `visit` the ‖x‖² of each row.
pub(super) fn for_each_square_length(rows: &Rows, mut visit: impl FnMut(f64)) {
    rows.visit(0..rows.shape().chunks(), &mut |chunk| {
        let squares = chunk.blocks().flat_map(|block| square_lengths(&block[..chunk.dim]));
        squares.take(chunk.rows).for_each(&mut visit);
    });
}

/// The rows of `data`, with no ‖x‖² above `most`. They are shrunk as they are read.
pub(crate) struct BoundedLeverage {
    pub data: Data,
    pub power: usize,
    pub most: f64,
}

impl BoundedLeverage {
    #[inline(always)]
    fn shrink(&self, block: &mut [Strip]) {
        let [features @ .., response] = block else { return };
        let mut factors = square_lengths(features);
        factors.iter_mut().for_each(|factor| *factor = shrinkage(*factor, self.most));
        let apply = |strip: &mut Strip| {
            strip.0.iter_mut().zip(&factors).for_each(|(x, factor)| *x *= factor);
        };
        features.iter_mut().for_each(apply);
        (0..self.power).for_each(|_| apply(response));
    }
}

/// The 1/c that brings a ‖x‖² of `square` down to `most`.
#[inline(always)]
pub(super) fn shrinkage(square: f64, most: f64) -> f64 {
    (most / square.max(most)).sqrt()
}

impl Source for BoundedLeverage {
    fn shape(&self) -> Shape {
        self.data.source.shape()
    }

    fn visit(&self, chunks: Range<usize>, visitor: &mut dyn FnMut(Chunk)) {
        let mut strips = Vec::new();
        self.data.source.visit(chunks, &mut |chunk| {
            strips.clear();
            dispatch!(_simd => for block in chunk.blocks() {
                let first = strips.len();
                strips.extend_from_slice(block);
                self.shrink(&mut strips[first..]);
            });
            visitor(Chunk { strips: &strips, ..chunk });
        });
    }
}
