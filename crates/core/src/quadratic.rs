//! The loss about a point to second order, and the search for a lower point that it suggests.

use faer::{Mat, Side};

use crate::vector::{add_scaled, dot};

/// The loss along a line: f(θ + t·direction) ≈ f(θ) + t·slope + t²·curvature/2.
#[derive(Clone, Debug)]
pub struct Line {
    /// The direction v, of any length.
    pub direction: Vec<f64>,
    /// vᵀ∇f.
    pub slope: f64,
    /// vᵀ∇²f v.
    pub curvature: f64,
}

impl Line {
    /// The decrease of the loss that is predicted at t = `length`.
    pub fn decrease(&self, length: f64) -> f64 {
        -length * (self.slope + 0.5 * length * self.curvature)
    }
}

/// The second-order Taylor expansion of a loss, along directions that are conjugate under its
/// Hessian, so that it is a sum of one parabola for each.
pub struct QuadraticModel {
    /// From the lowest curvature to the highest.
    pub axes: Vec<Line>,
}

impl QuadraticModel {
    /// From the eigenvectors of `hessian`, which is BᵀHB for the loss's Hessian H and some basis B;
    /// `direction` multiplies by B. `None` if `hessian` is not finite.
    pub fn new(
        gradient: &[f64],
        hessian: &Mat<f64>,
        direction: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Option<Self> {
        let eigen =
            hessian.is_all_finite().then(|| hessian.self_adjoint_eigen(Side::Lower))?.ok()?;
        let eigenvectors = eigen.U().to_owned();
        let axis = |j| {
            let direction = direction(eigenvectors.col_as_slice(j));
            Line { slope: dot(gradient, &direction), curvature: eigen.S()[j], direction }
        };
        Some(Self { axes: (0..hessian.nrows()).map(axis).collect() })
    }

    /// The axis of the lowest curvature.
    pub fn lowest(&self) -> &Line {
        &self.axes[0]
    }

    /// The step that goes `length(axis)` along each axis. Newton's has −slope/curvature.
    pub fn step(&self, length: impl Fn(&Line) -> f64) -> Line {
        let direction = vec![0.0; self.lowest().direction.len()];
        let mut step = Line { direction, slope: 0.0, curvature: 0.0 };
        for axis in &self.axes {
            let length = length(axis);
            add_scaled(&mut step.direction, length, &axis.direction);
            step.slope += axis.slope * length;
            step.curvature += axis.curvature * length * length;
        }
        step
    }
}

/// What one point of a line shows.
pub enum Probe<T> {
    /// The loss is lower there.
    Lower(T),
    /// It is not, but may be nearer in.
    TooFar,
    /// No nearer point on this side can be expected to be lower.
    Exhausted,
}

/// Backtracks along a line for a lower point, as to escape from a saddle. `visit` gets each of the
/// signed `lengths`, then a quarter of each, and so on until all are exhausted at once.
pub fn backtrack<T>(lengths: &[f64], mut visit: impl FnMut(f64) -> Probe<T>) -> Option<T> {
    const MOST_ROUNDS: i32 = 50;
    for round in 0..MOST_ROUNDS {
        let mut exhausted = true;
        for length in lengths {
            match visit(length * 0.25_f64.powi(round)) {
                Probe::Lower(point) => return Some(point),
                Probe::TooFar => exhausted = false,
                Probe::Exhausted => {}
            }
        }
        if exhausted {
            break;
        }
    }
    None
}
