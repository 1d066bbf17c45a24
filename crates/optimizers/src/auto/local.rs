//! The quadratic model at a point where the values of the loss no longer show progress.

use flatrate_core::matrix::{JacobiScaled, combination, orthogonalise};
use flatrate_core::quadratic::{Line, QuadraticModel};
use flatrate_core::vector::{dot, norm, scale};
use flatrate_core::{Mat, Oracle, Seed};

use super::extent::Extent;
use crate::point::Point;

/// The most directions examined, so that a step costs a bounded number of passes in any dimension.
const LARGEST_SUBSPACE: usize = 64;
/// Eigenvalues below this fraction of the largest are rounding.
const SINGULAR: f64 = 1e-14;
/// The least relative change of the loss that a run can detect.
const DETECTABLE: f64 = 1e-13;
/// Eigenvalues closer than this fraction of the largest count as equal.
const DISTINCT: f64 = 1e-9;

/// The model along the eigenvectors of the Jacobi-scaled Hessian.
pub(super) struct Local {
    model: QuadraticModel,
    spectral_radius: f64,
}

impl Local {
    /// `None` if the Hessian is not finite.
    pub fn at(point: &Point, extent: &Extent, oracle: &mut Oracle) -> Option<Self> {
        // A curvature too small to change the loss over the whole run must not be scaled up to 1.
        let detectable = |distance: f64| (DETECTABLE * point.value.abs()).sqrt() / distance;
        let least = extent.distance().map_or(0.0, detectable);
        let model = if point.theta.len() <= LARGEST_SUBSPACE {
            let scaled = JacobiScaled::new(&oracle.hessian(&point.theta), least);
            QuadraticModel::new(&point.gradient, &scaled.matrix, |v| scaled.unscale(v))?
        } else {
            let Subspace { basis, hessian } = krylov(point, oracle);
            let scaled = JacobiScaled::new(&hessian, least);
            let direction = |v: &[f64]| combination(&scaled.unscale(v), &basis);
            QuadraticModel::new(&point.gradient, &scaled.matrix, direction)?
        };
        let spectral_radius = model.axes.last()?.curvature.max(-model.lowest().curvature);
        Some(Self { model, spectral_radius })
    }

    pub fn has_negative_curvature(&self) -> bool {
        self.lowest_curvature() < -DISTINCT * self.spectral_radius
    }

    pub fn lowest_curvature(&self) -> f64 {
        self.model.lowest().curvature
    }

    /// The saddle-free Newton step −Σ (vᵀ∇f/|λ|)·v, over the axes v with curvatures λ. It leaves
    /// out those that are singular, or along which it would drift.
    pub fn newton_step(&self, point: &Point, extent: &Extent) -> Vec<f64> {
        let length = |Line { direction, slope, curvature }: &Line| {
            let length = -slope / curvature.abs();
            let drifts = extent.is_drift(point, length.abs() * norm(direction), length * slope);
            if curvature.abs() > SINGULAR * self.spectral_radius && !drifts { length } else { 0.0 }
        };
        self.model.step(length).direction
    }

    /// A direction of the lowest curvature. Where several axes share it, this is a pseudo-random
    /// combination of them, since a symmetry of the loss may keep it level along each one alone.
    pub fn lowest_direction(&self) -> Vec<f64> {
        let (lowest, tolerance) = (self.lowest_curvature(), DISTINCT * self.spectral_radius);
        let tied = self.model.axes.iter().take_while(|axis| axis.curvature - lowest <= tolerance);
        let directions: Vec<_> = tied.map(|axis| &axis.direction).collect();
        combination(&random_direction(directions.len()), &directions)
    }
}

fn random_direction(dim: usize) -> Vec<f64> {
    Seed::new(0).child("auto").direction(dim)
}

/// An orthonormal basis B, and Bᵀ∇²f B.
struct Subspace {
    basis: Vec<Vec<f64>>,
    hessian: Mat<f64>,
}

/// The Krylov spaces of the gradient and of a pseudo-random vector. The first holds Newton's step,
/// the second any negative curvature.
fn krylov(point: &Point, oracle: &mut Oracle) -> Subspace {
    let dim = point.theta.len();
    let mut hessian_times = oracle.curvature(&point.theta);
    let mut basis: Vec<Vec<f64>> = Vec::new();
    // The two starting vectors, then the Hessian times each basis vector.
    let mut candidates = vec![random_direction(dim), point.gradient.clone()];
    let mut next = 0;
    while next < candidates.len() && basis.len() < LARGEST_SUBSPACE {
        let mut vector = candidates[next].clone();
        orthogonalise(&mut vector, basis.iter().chain(&basis));
        let length = norm(&vector);
        if length > DISTINCT * norm(&candidates[next]) && length.is_normal() {
            scale(&mut vector, length.recip());
            let mut product = vec![0.0; dim];
            hessian_times(&vector, &mut product);
            basis.push(vector);
            candidates.push(product);
        }
        next += 1;
    }
    let products = &candidates[2..];
    let hessian = Mat::from_fn(basis.len(), basis.len(), |i, j| dot(&basis[i], &products[j]));
    Subspace { basis, hessian }
}
