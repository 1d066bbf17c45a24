//! One-dimensional rows, condensed into a few weighted ones.
//!
//! The mean over the rows of f's Chebyshev interpolant is a weighted sum of f at the nodes. A
//! mixture's loss is made of ln Σₖ wₖ·exp(aₖx), which is analytic for |Im x| < π/Δ, where Δ is the
//! range of the slopes aₖ. So on rows within H of their midpoint, the error with N nodes falls as
//! exp(−N·asinh(π/ΔH)).

use std::f64::consts::PI;

use flatrate_core::Route;
use flatrate_kernels::prelude::*;
use flatrate_kernels::{Chunk, Rows, Source, sum_chunks};

/// The least exponent in that bound. It leaves a factor of 10⁸ for its constant, at 10⁻⁹.
const DECAY: f64 = 40.0;
/// With fewer rows than this for each node, condensing costs more than it saves.
const ROWS_PER_NODE: usize = 8;

pub(crate) struct Condensed {
    /// The nodes, each with its weight as the response. The weights have mean 1; some are negative.
    pub nodes: Rows,
    /// The largest Δ at which the nodes may stand in for the rows.
    pub largest_range: f64,
}

impl Condensed {
    /// None if it does not apply or would not pay. With `weighted`, a row's response is its weight.
    pub fn new(
        rows: &Rows,
        weighted: bool,
        count: usize,
        route: Route,
        parallel: bool,
    ) -> Option<Self> {
        if route != Route::Fastest || rows.shape().dim > 1 || rows.len() < ROWS_PER_NODE * count {
            return None;
        }
        let (low, high) = range(rows);
        let (middle, half) = ((low + high) / 2.0, (high - low) / 2.0);
        // Far from 0, rounding would move the nodes.
        if !half.is_normal() || middle.abs() > 1e3 * half {
            return None;
        }
        let mut moments = vec![0.0; count];
        sum_chunks(rows, parallel, &mut moments, &|chunk, sums| {
            dispatch!(simd => add_moments(simd, chunk, weighted, [middle, half], sums));
        });
        let period = 4 * count;
        let cosines: Vec<f64> =
            (0..period).map(|i| (2.0 * PI * i as f64 / period as f64).cos()).collect();
        let mut nodes = Rows::new(1, true);
        for angle in (1..2 * count).step_by(2) {
            let (mut sum, mut multiple) = (0.0, 0);
            for moment in &moments[1..] {
                multiple += angle;
                multiple -= if multiple >= period { period } else { 0 };
                sum += moment * cosines[multiple];
            }
            nodes.push(&[middle + half * cosines[angle], 1.0 + 2.0 * sum / moments[0]]);
        }
        Some(Self { nodes, largest_range: PI / (half * (DECAY / count as f64).sinh()) })
    }
}

fn range(rows: &Rows) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    rows.visit(0..rows.shape().chunks(), &mut |chunk| {
        for (index, block) in chunk.blocks().enumerate() {
            let real = &block[0].0[..BLOCK.min(chunk.rows - index * BLOCK)];
            low = real.iter().copied().fold(low, f64::min);
            high = real.iter().copied().fold(high, f64::max);
        }
    });
    (low, high)
}

/// Adds the weighted sums of the Chebyshev polynomials T₀, T₁, ….
#[inline(always)]
fn add_moments<S: Simd>(
    simd: S,
    chunk: Chunk,
    weighted: bool,
    [middle, half]: [f64; 2],
    sums: &mut [f64],
) {
    let zero = splat(simd, 0.0);
    let mut lanes = vec![zero; sums.len()];
    for (index, block) in chunk.blocks().enumerate() {
        let weight = if weighted { chunk.response(block) } else { chunk.mask(index) };
        let [mut twice, mut current, mut previous] = [[zero; VECTORS]; 3];
        for k in 0..VECTORS {
            let x = (block[0].load(simd, k) - middle) / half;
            // T₋₁ = T₁.
            (twice[k], current[k]) = (x + x, weight.load(simd, k));
            previous[k] = x * current[k];
        }
        for lane in &mut lanes {
            *lane += (current[0] + current[1]) + (current[2] + current[3]);
            for k in 0..VECTORS {
                (previous[k], current[k]) = (current[k], twice[k].mul_sub(current[k], previous[k]));
            }
        }
    }
    add_lanes(sums, &lanes);
}
