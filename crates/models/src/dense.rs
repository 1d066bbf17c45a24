//! Between a symmetric matrix and its products.

use flatrate_core::matrix::multiply;
use flatrate_core::{Curvature, Mat};

/// The matrix of an operator that is symmetric up to rounding, made exactly so.
pub(crate) fn matrix_of(dim: usize, mut product: Curvature) -> Mat<f64> {
    let (mut matrix, mut axis) = (Mat::zeros(dim, dim), vec![0.0; dim]);
    for column in 0..dim {
        axis[column] = 1.0;
        product(&axis, matrix.col_as_slice_mut(column));
        axis[column] = 0.0;
        (0..column).for_each(|row| matrix[(column, row)] = matrix[(row, column)]);
    }
    matrix
}

/// A symmetric matrix as an operator.
pub(crate) fn products_of(matrix: Mat<f64>) -> Curvature<'static> {
    Box::new(move |vector, product| multiply(&matrix, vector, product))
}

/// The symmetric matrix whose entries `fill` writes.
pub(crate) fn symmetric(dim: usize, fill: impl FnOnce(&mut [f64])) -> Mat<f64> {
    let mut entries = vec![0.0; dim * dim];
    fill(&mut entries);
    Mat::from_fn(dim, dim, |i, j| entries[j * dim + i])
}
