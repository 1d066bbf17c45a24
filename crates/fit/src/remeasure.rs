//! The Hessian of a loss whose coordinates may be badly scaled or nearly dependent.
//!
//! In such coordinates even an exact Hessian loses its low curvatures to rounding. They are
//! measured again, by differences of the gradient along axes on which the Hessian is about the
//! identity. There every curvature has the same relative error, which a second step length shows.

use flatrate_core::quadratic::{Line, QuadraticModel};
use flatrate_core::vector::norm;
use flatrate_core::{Mat, Objective, central_difference};

/// The steps to try, in standard errors. A long one serves where rounding hides a short one.
const STEPS: [f64; 3] = [1e-2, 1.0, 1e2];
/// The second step's share of the first. Under a power of two, both would round alike.
const SECOND_STEP: f64 = 0.37;
/// The most that the two may differ in any curvature, which is twice the error of a standard error.
const AGREEMENT: f64 = 1e-3;
/// A lower curvature, on axes that should give 1, may be all rounding.
const LEAST_CURVATURE: f64 = 1e-10;
/// Parameters whose effects cancel to this many parts are dependent, but for rounding.
const DEPENDENT: f64 = 1e13;
const MOST_ROUNDS: usize = 5;

/// A point of a loss, and the sizes that suit it.
pub(crate) struct Site<'a> {
    pub objective: &'a dyn Objective,
    pub theta: &'a [f64],
    pub gradient: &'a [f64],
    /// The roots of the Hessian's diagonal.
    pub scales: &'a [f64],
    /// The standard error along an axis of curvature 1.
    pub standard_error: f64,
}

impl Site<'_> {
    /// A model whose every curvature is confirmed, from a `rough` one. `None` if there is none.
    pub fn remeasure(&self, rough: &QuadraticModel) -> Option<QuadraticModel> {
        STEPS.iter().find_map(|step| self.with_step(rough, step * self.standard_error))
    }

    fn with_step(&self, rough: &QuadraticModel, step: f64) -> Option<QuadraticModel> {
        let mut basis = self.whitening(rough)?;
        for _ in 0..MOST_ROUNDS {
            let hessian = self.hessian(&basis, step);
            let direction =
                |v: &[f64]| (&basis * faer::ColRef::from_slice(v)).iter().copied().collect();
            let model = QuadraticModel::new(self.gradient, &hessian, direction)?;
            if model.axes.iter().all(|axis| (0.5..2.0).contains(&axis.curvature.abs())) {
                let error = self.hessian(&basis, SECOND_STEP * step) - &hessian;
                // Richardson's extrapolation removes the part that goes as the step's square.
                let refined = &hessian + &error / (1.0 - SECOND_STEP * SECOND_STEP);
                let refined = QuadraticModel::new(self.gradient, &refined, direction);
                return refined.filter(|_| error.norm_l2() < AGREEMENT);
            }
            basis = self.whitening(&model)?;
        }
        None
    }

    /// The axes as columns, each scaled to a curvature of ±1. `None` if one is lost in rounding.
    fn whitening(&self, model: &QuadraticModel) -> Option<Mat<f64>> {
        let dim = self.theta.len();
        let basis = Mat::from_fn(dim, dim, |i, j| {
            let Line { direction, curvature, .. } = &model.axes[j];
            direction[i] / curvature.abs().max(LEAST_CURVATURE).sqrt()
        });
        let is_resolved = |j| {
            let effects = basis.col_as_slice(j).iter().zip(self.scales).map(|(x, size)| x * size);
            norm(&effects.collect::<Vec<_>>()) < DEPENDENT
        };
        (0..dim).all(is_resolved).then_some(basis)
    }

    /// BᵀHB for the Hessian H and this `basis` B.
    fn hessian(&self, basis: &Mat<f64>, step: f64) -> Mat<f64> {
        let mut products = basis.clone();
        for j in 0..basis.ncols() {
            let product =
                central_difference(self.objective, self.theta, basis.col_as_slice(j), step);
            products.col_as_slice_mut(j).copy_from_slice(&product);
        }
        let hessian = basis.transpose() * products;
        (&hessian + hessian.transpose()) * 0.5
    }
}
