//! Extreme eigenvalues of symmetric operators.

use faer::{Mat, Side};

use crate::Seed;
use crate::matrix::{combination, orthogonalise};
use crate::vector::{add_scaled, dot, norm, scale};

/// The smallest and the largest eigenvalue of a symmetric matrix; NaN if it is not finite.
pub fn extremes(matrix: &Mat<f64>) -> (f64, f64) {
    const UNKNOWN: (f64, f64) = (f64::NAN, f64::NAN);
    if !matrix.is_all_finite() {
        return UNKNOWN;
    }
    let size = matrix.norm_max();
    if size == 0.0 {
        return (0.0, 0.0);
    }
    // A flat loss has Hessians whose squares underflow.
    let scaled = Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] / size);
    scaled
        .self_adjoint_eigenvalues(Side::Lower)
        .map_or(UNKNOWN, |values| (values[0] * size, values[values.len() - 1] * size))
}

/// Lanczos iterations for the largest eigenvalue, warm-started from the last call.
///
/// faer's own seeks the largest in size, which differs at a saddle.
#[derive(Default)]
pub struct Lanczos {
    eigenvector: Vec<f64>,
}

impl Lanczos {
    /// The residual to reach, relative to the operator's size. The eigenvalue's error is about
    /// its square over the relative gap to the next one.
    pub const TOLERANCE: f64 = 1e-6;
    /// The size of a fixed vector that is added to each start. It is far above the tolerance, so
    /// that a start that is an eigenvector, but no longer the top one, cannot pass for converged.
    const PERTURBATION: f64 = 1e-2;
    const LARGEST_BASIS: usize = 64;
    const MOST_RESTARTS: usize = 50;

    /// The largest eigenvalue of the operator `product` on `dim` coordinates; NaN if a product is
    /// not finite.
    pub fn top_eigenvalue(
        &mut self,
        dim: usize,
        mut product: impl FnMut(&[f64], &mut [f64]),
    ) -> f64 {
        self.eigenvector.resize(dim, 0.0);
        let fresh = Seed::new(0).child("lanczos").direction(dim);
        add_scaled(&mut self.eigenvector, Self::PERTURBATION, &fresh);
        let mut estimate = f64::NAN;
        for _ in 0..Self::MOST_RESTARTS {
            let Some((top, converged)) = self.refine(&mut product) else {
                self.eigenvector.clear();
                return f64::NAN;
            };
            estimate = top;
            if converged {
                break;
            }
        }
        estimate
    }

    /// The unit eigenvector that the last call found.
    pub fn eigenvector(&self) -> &[f64] {
        &self.eigenvector
    }

    /// Improves the eigenvector within one Krylov space. Returns its eigenvalue, and whether that
    /// has converged.
    fn refine(&mut self, product: &mut impl FnMut(&[f64], &mut [f64])) -> Option<(f64, bool)> {
        let dim = self.eigenvector.len();
        let mut next = self.eigenvector.clone();
        let mut length = norm(&next);
        let mut basis: Vec<Vec<f64>> = Vec::new();
        let (mut diagonal, mut off_diagonal) = (Vec::new(), Vec::new());
        loop {
            scale(&mut next, length.recip());
            let mut image = vec![0.0; dim];
            product(&next, &mut image);
            diagonal.push(dot(&next, &image));
            basis.push(next);
            orthogonalise(&mut image, basis.iter().rev().chain(&basis));
            length = Some(norm(&image)).filter(|length| length.is_finite())?;
            let (top, size, weights) = top_of_tridiagonal(&diagonal, &off_diagonal)?;
            let residual = length * weights[basis.len() - 1].abs();
            let converged = residual <= Self::TOLERANCE * size || basis.len() == dim;
            if converged || basis.len() == Self::LARGEST_BASIS {
                self.eigenvector = combination(&weights, &basis);
                return Some((top, converged));
            }
            off_diagonal.push(length);
            next = image;
        }
    }
}

/// The top eigenvalue, the largest entry in size, and the top eigenvector.
fn top_of_tridiagonal(diagonal: &[f64], off_diagonal: &[f64]) -> Option<(f64, f64, Vec<f64>)> {
    let order = diagonal.len();
    let size =
        diagonal.iter().chain(off_diagonal).fold(f64::MIN_POSITIVE, |size, x| size.max(x.abs()));
    let matrix = Mat::from_fn(order, order, |i, j| match i.abs_diff(j) {
        0 => diagonal[i] / size,
        1 => off_diagonal[i.min(j)] / size,
        _ => 0.0,
    });
    let eigen = matrix.self_adjoint_eigen(Side::Lower).ok()?;
    Some((eigen.S()[order - 1] * size, size, eigen.U().col(order - 1).iter().copied().collect()))
}
