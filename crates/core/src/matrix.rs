//! Arithmetic on dense symmetric matrices, and on orthonormal bases.

use faer::Mat;

use crate::Curvature;
use crate::vector::{add_scaled, dot};

/// Overwrites `product` with a symmetric `matrix` times `vector`.
#[inline]
pub fn multiply(matrix: &Mat<f64>, vector: &[f64], product: &mut [f64]) {
    for (j, entry) in product.iter_mut().enumerate() {
        *entry = dot(matrix.col_as_slice(j), vector);
    }
}

/// A symmetric `matrix` times `vector`.
#[inline]
pub fn times(matrix: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; vector.len()];
    multiply(matrix, vector, &mut product);
    product
}

/// The matrix of an operator that is symmetric up to rounding, made exactly so.
pub fn matrix_of(dim: usize, mut product: Curvature) -> Mat<f64> {
    let (mut matrix, mut axis) = (Mat::zeros(dim, dim), vec![0.0; dim]);
    for column in 0..dim {
        axis[column] = 1.0;
        product(&axis, matrix.col_as_slice_mut(column));
        axis[column] = 0.0;
        (0..column).for_each(|row| matrix[(column, row)] = matrix[(row, column)]);
    }
    matrix
}

/// Σ weightᵢ·vectorᵢ, for at least one vector.
pub fn combination<V: AsRef<[f64]>>(weights: &[f64], vectors: &[V]) -> Vec<f64> {
    let mut sum = vec![0.0; vectors[0].as_ref().len()];
    for (weight, vector) in weights.iter().zip(vectors) {
        add_scaled(&mut sum, *weight, vector.as_ref());
    }
    sum
}

/// Modified Gram-Schmidt: removes from `vector` its part along each unit vector of `basis` in turn.
/// A vector that lies almost in their span needs two rounds.
pub fn orthogonalise(vector: &mut [f64], basis: impl IntoIterator<Item = impl AsRef<[f64]>>) {
    for unit in basis {
        add_scaled(vector, -dot(unit.as_ref(), vector), unit.as_ref());
    }
}

/// A Hessian H after Jacobi scaling: D⁻¹HD⁻¹, where D is the diagonal matrix of √|Hᵢᵢ|.
///
/// Its diagonal is ±1, so what counts as singular does not depend on the parameters' units.
pub struct JacobiScaled {
    /// D⁻¹HD⁻¹.
    pub matrix: Mat<f64>,
    /// The diagonal of D.
    pub scales: Vec<f64>,
}

impl JacobiScaled {
    /// Scales below `least` are raised to it. One that is still 0 becomes 1.
    pub fn new(hessian: &Mat<f64>, least: f64) -> Self {
        let dim = hessian.nrows();
        let scale = |i| Some(hessian[(i, i)].abs().sqrt().max(least)).filter(|scale| *scale > 0.0);
        let scales: Vec<f64> = (0..dim).map(|i| scale(i).unwrap_or(1.0)).collect();
        let matrix = Mat::from_fn(dim, dim, |i, j| hessian[(i, j)] / scales[i] / scales[j]);
        Self { matrix, scales }
    }

    /// D⁻¹ times `vector`: a direction of the scaled matrix, in the parameters' own units.
    pub fn unscale(&self, vector: &[f64]) -> Vec<f64> {
        vector.iter().zip(&self.scales).map(|(x, scale)| x / scale).collect()
    }
}
