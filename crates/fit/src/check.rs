//! The final check of a fit, which takes no method's word for it.

use flatrate_core::matrix::JacobiScaled;
use flatrate_core::quadratic::{Line, Probe, QuadraticModel, backtrack};
use flatrate_core::vector::add_scaled;
use flatrate_core::{Objective, Status};

use crate::family::Loss;
use crate::remeasure::Site;
use crate::scale::{LikelihoodScale, SAME_OPTIMUM};

/// A gain per row below this share of the noise leaves θ within 10⁻⁶ noise units of the optimum.
pub(super) const NEGLIGIBLE_GAIN: f64 = 1e-12;
/// Eigenvalues of the Jacobi-scaled Hessian below this are rounding.
const SINGULAR: f64 = 1e-15;

/// The loss about a point, to second order.
pub(super) struct Quadratic {
    pub theta: Vec<f64>,
    pub value: f64,
    model: QuadraticModel,
    /// Whether the curvatures are accurate enough for standard errors.
    is_accurate: bool,
}

impl Quadratic {
    /// `None` if anything is not finite.
    pub fn at(loss: &dyn Loss, theta: &[f64], scale: LikelihoodScale) -> Option<Self> {
        let mut gradient = vec![0.0; theta.len()];
        let value = loss.objective().value_gradient(theta, &mut gradient);
        let scaled = JacobiScaled::new(&loss.hessian(theta), 0.0);
        let model = QuadraticModel::new(&gradient, &scaled.matrix, |v| scaled.unscale(v))?;
        if !value.is_finite() || gradient.iter().any(|x| !x.is_finite()) {
            return None;
        }
        let site = Site {
            objective: loss.objective(),
            theta,
            gradient: &gradient,
            scales: &scaled.scales,
            standard_error: scale.standard_error(value),
        };
        let remeasured = if loss.is_standardized() { None } else { site.remeasure(&model) };
        let is_accurate = loss.is_standardized() || remeasured.is_some();
        Some(Self { theta: theta.to_vec(), value, model: remeasured.unwrap_or(model), is_accurate })
    }

    /// Whether the loss has fallen along the ray from 0 and does not rise further out, as the
    /// logistic loss of separable rows does. Its infimum then lies at infinity.
    pub fn recedes(&self, objective: &dyn Objective, scale: LikelihoodScale) -> bool {
        let rise = |factor: f64| {
            let theta: Vec<f64> = self.theta.iter().map(|x| factor * x).collect();
            scale.gap(objective.value(&theta), self.value)
        };
        !self.is_accurate && rise(2.0) < SAME_OPTIMUM && rise(1e-30) > 1.0
    }

    /// A point whose loss is lower by more than `tolerance`, and what that shows this one to be.
    /// The gain must be both predicted and observed, so that rounding in either cannot fake one.
    pub fn lower_point(
        &self,
        objective: &dyn Objective,
        tolerance: f64,
    ) -> Option<(Vec<f64>, Status)> {
        let probe = |line: &Line, longest: f64| {
            backtrack(&[longest], |length| {
                if line.decrease(length) > tolerance {
                    let mut theta = self.theta.clone();
                    add_scaled(&mut theta, length, &line.direction);
                    let is_lower = objective.value(&theta) < self.value - tolerance;
                    if is_lower { Probe::Lower(theta) } else { Probe::TooFar }
                } else {
                    Probe::Exhausted
                }
            })
        };
        let newton = self.model.step(|axis| -axis.slope / axis.curvature.abs().max(SINGULAR));
        if let Some(theta) = probe(&newton, 1.0) {
            return Some((theta, Status::Stalled));
        }
        let lowest = Some(self.model.lowest()).filter(|axis| axis.curvature < 0.0)?;
        let longest = (tolerance / NEGLIGIBLE_GAIN).sqrt();
        Some((probe(lowest, longest).or_else(|| probe(lowest, -longest))?, Status::NotAMinimum))
    }

    /// The roots of the diagonal of `variance`·H⁻¹, after `map` takes directions to the user's θ.
    /// `None` if the Hessian is singular, or cannot be told from one that is.
    pub fn standard_errors(
        &self,
        variance: f64,
        map: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Option<Vec<f64>> {
        let mut errors = Vec::<f64>::new();
        for Line { direction, curvature, .. } in &self.model.axes {
            let length =
                (variance / Some(curvature).filter(|&&curvature| curvature > SINGULAR)?).sqrt();
            let outer = map(direction);
            errors.resize(outer.len(), 0.0);
            errors.iter_mut().zip(outer).for_each(|(error, x)| *error = error.hypot(length * x));
        }
        Some(errors)
            .filter(|errors| self.is_accurate && errors.iter().all(|error| error.is_finite()))
    }
}
