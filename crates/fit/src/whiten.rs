//! Makes nearly collinear features orthonormal, without losing their digits.
//!
//! Each stage multiplies the rows by a triangular matrix from the Cholesky factor of their Gram
//! matrix, in twice the working precision. The factor may be rough, since the estimate is mapped
//! back through the very same matrix; a further stage removes what it left.

use faer::Side;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use flatrate_core::vector::{add_scaled, dot};
use flatrate_core::{Cancellation, Mat, eigen};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{Pass, Rows, Source, Weights, sum_chunks};

/// Features whose Gram matrix has a lower condition number are left as they are.
const WELL_CONDITIONED: f64 = 100.0;
/// Added to the Gram matrix's diagonal, relative to its size, so that it has a factor.
const SHIFT: f64 = 1e-13;
/// A column that the earlier ones explain to this many parts is their combination, but for rounding.
const DEPENDENT: f64 = 1e13;
const MOST_STAGES: usize = 5;
/// Up to this much work, a linear model always has the stage that gives it its last digits.
const CHEAP_STAGE: usize = 100_000_000;

/// The change of variables θ = `matrix`·φ + `offset`.
pub(super) struct Stage {
    /// Upper triangular.
    matrix: Mat<f64>,
    offset: Vec<f64>,
}

impl Stage {
    /// θ for `inner` = φ; without the offset if it is a `direction`.
    pub fn outward(&self, inner: &[f64], direction: bool) -> Vec<f64> {
        let mut outer = vec![0.0; inner.len()];
        for (j, &factor) in inner.iter().enumerate() {
            add_scaled(&mut outer, factor, &self.matrix.col_as_slice(j)[..=j]);
        }
        add_scaled(&mut outer, f64::from(!direction), &self.offset);
        outer
    }

    /// φ for `outer` = θ.
    pub fn inward(&self, outer: &[f64]) -> Vec<f64> {
        let mut inner = Mat::from_fn(outer.len(), 1, |i, _| outer[i] - self.offset[i]);
        solve_upper_triangular_in_place(self.matrix.as_ref(), inner.as_mut(), faer::Par::Seq);
        inner.col_as_slice(0).to_vec()
    }

    fn new(rows: &Rows, mut gram: Mat<f64>, is_linear: bool) -> Option<Self> {
        let dim = gram.nrows();
        (0..dim).for_each(|j| gram[(j, j)] *= 1.0 + SHIFT * dim as f64);
        let (factor, mut matrix) = (gram.llt(Side::Lower).ok()?, Mat::identity(dim, dim));
        solve_upper_triangular_in_place(factor.L().transpose(), matrix.as_mut(), faer::Par::Seq);
        let mut stage = Self { matrix, offset: vec![0.0; dim] };
        if is_linear {
            // The response becomes the residual of the normal equations: iterative refinement.
            let pull = mean_weighted_row(rows, |y| y);
            let inner: Vec<f64> =
                (0..dim).map(|j| dot(stage.matrix.col_as_slice(j), &pull)).collect();
            stage.offset = stage.outward(&inner, true);
        }
        Some(stage)
    }

    #[inline(always)]
    fn apply(&self, row: &mut [f64]) {
        let dim = self.offset.len();
        row[dim] = -exact_dot(-row[dim], &row[..dim], &self.offset);
        for j in (0..dim).rev() {
            row[j] = exact_dot(0.0, &row[..=j], self.matrix.col_as_slice(j));
        }
    }
}

/// Whitens features of about unit size in place, and returns the stages from the outermost in.
/// The error is the first feature that depends on those before it.
pub(super) fn whiten(
    rows: &mut Rows,
    is_linear: bool,
    cancellation: &Cancellation,
) -> Result<Vec<Stage>, usize> {
    let dim = rows.shape().dim;
    let (mut stages, mut growth) = (Vec::new(), vec![1.0; dim]);
    let refines = is_linear && rows.len().saturating_mul(dim * dim) <= CHEAP_STAGE;
    while stages.len() < MOST_STAGES {
        cancellation.check();
        let gram = gram(rows);
        if let Some(j) = (0..dim).find(|&j| growth[j] > DEPENDENT * gram[(j, j)].sqrt()) {
            return Err(j);
        }
        let (lowest, highest) = eigen::extremes(&gram);
        if highest < WELL_CONDITIONED * lowest && !(refines && stages.is_empty()) {
            break;
        }
        let Some(stage) = Stage::new(rows, gram, is_linear) else { break };
        // Dispatching makes `mul_add` an instruction.
        rows.edit(|row| {
            cancellation.check();
            dispatch!(_simd => stage.apply(row));
        });
        growth.iter_mut().enumerate().for_each(|(j, growth)| *growth *= stage.matrix[(j, j)]);
        stages.push(stage);
    }
    Ok(stages)
}

/// The mean of xxᵀ.
fn gram(rows: &Rows) -> Mat<f64> {
    let (dim, pass) = (rows.shape().dim, Pass { source: rows, parallel: true });
    let mut entries = vec![0.0; dim * dim];
    Weights::new(pass, &|chunk| vec![Strip::ONE; chunk.blocks().len()]).matrix(&mut entries);
    Mat::from_fn(dim, dim, |i, j| entries[j * dim + i])
}

/// The mean of `weight(y)`·x.
pub(super) fn mean_weighted_row(rows: &Rows, weight: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
    let mut means = vec![0.0; rows.shape().dim];
    sum_chunks(rows, true, &mut means, &|chunk, sums| {
        for block in chunk.blocks() {
            let weights = chunk.response(block).0.map(&weight);
            sums.iter_mut().zip(block).for_each(|(sum, strip)| *sum += dot(&strip.0, &weights));
        }
    });
    means.iter().map(|sum| sum / rows.len() as f64).collect()
}

/// `start` + the inner product, as if in twice the precision: it carries along the exact rounding
/// error of each product and of each sum.
#[inline(always)]
fn exact_dot(start: f64, left: &[f64], right: &[f64]) -> f64 {
    let (mut sum, mut error) = (start, 0.0);
    for (a, b) in left.iter().zip(right) {
        let product = a * b;
        let next = sum + product;
        let taken = next - sum;
        error += a.mul_add(*b, -product) + ((sum - (next - taken)) + (product - taken));
        sum = next;
    }
    sum + error
}
