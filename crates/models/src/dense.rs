//! Between a symmetric matrix and its products.

use flatrate_core::matrix::multiply;
use flatrate_core::{Curvature, Mat};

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
