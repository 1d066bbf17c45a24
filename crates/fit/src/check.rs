//! The final check of a fit, which takes no method's word for it.

use faer::Side;
use flatrate_core::vector::{add_scaled, dot};
use flatrate_core::{Mat, Objective, Status};

use super::loss::Loss;

/// A gain per row below this share of the noise leaves θ within 10⁻⁶ noise units of the optimum.
pub(super) const NEGLIGIBLE_GAIN: f64 = 1e-12;
/// Curvatures below this, on a unit diagonal, are rounding.
const FLAT: f64 = 1e-15;
/// Each probe along a direction is a quarter as long as the one before.
const MOST_PROBES: i32 = 40;

/// The loss about a point, to second order.
pub(super) struct Quadratic {
    pub theta: Vec<f64>,
    pub value: f64,
    gradient: Vec<f64>,
    /// Directions that are conjugate under the Hessian, each with its curvature; the lowest first.
    axes: Vec<(Vec<f64>, f64)>,
}

impl Quadratic {
    /// `None` if anything is not finite.
    pub fn at(loss: &Loss, theta: &[f64]) -> Option<Self> {
        let (dim, objective, hessian) = (theta.len(), loss.objective(), loss.hessian(theta));
        let mut gradient = vec![0.0; dim];
        let value = objective.value_gradient(theta, &mut gradient);
        // On a unit diagonal, what is flat does not depend on the parameters' units.
        let unit = |i| Some(hessian[(i, i)].abs().sqrt()).filter(|&unit: &f64| unit > 0.0);
        let units: Vec<f64> = (0..dim).map(|i| unit(i).unwrap_or(1.0)).collect();
        let scaled = Mat::from_fn(dim, dim, |i, j| hessian[(i, j)] / units[i] / units[j]);
        if !(scaled.is_all_finite() && value.is_finite() && gradient.iter().all(|x| x.is_finite()))
        {
            return None;
        }
        let eigen = scaled.self_adjoint_eigen(Side::Lower).ok()?;
        let axis = |j| ((0..dim).map(|i| eigen.U()[(i, j)] / units[i]).collect(), eigen.S()[j]);
        Some(Self { theta: theta.to_vec(), value, gradient, axes: (0..dim).map(axis).collect() })
    }

    /// A point whose loss is lower by more than `tolerance`, and what that shows this one to be.
    /// The gain must be both predicted and observed, so that rounding in either cannot fake one.
    pub fn lower_point(
        &self,
        objective: &dyn Objective,
        tolerance: f64,
    ) -> Option<(Vec<f64>, Status)> {
        let (mut newton, mut bend) = (vec![0.0; self.theta.len()], 0.0);
        for (axis, curvature) in &self.axes {
            let length = -dot(&self.gradient, axis) / curvature.abs().max(FLAT);
            add_scaled(&mut newton, length, axis);
            bend += curvature * length * length;
        }
        let probe = |direction: &[f64], bend: f64, longest: f64| {
            let slope = dot(&self.gradient, direction);
            let promises = |&length: &f64| -length * (slope + 0.5 * length * bend) > tolerance;
            let lengths = (0..MOST_PROBES).map(|probe| longest * 0.25_f64.powi(probe));
            lengths.take_while(promises).find_map(|length| {
                let mut theta = self.theta.clone();
                add_scaled(&mut theta, length, direction);
                (objective.value(&theta) < self.value - tolerance).then_some(theta)
            })
        };
        let (lowest, curvature) = &self.axes[0];
        let reach = (tolerance / NEGLIGIBLE_GAIN).sqrt();
        let down_the_saddle = || {
            let sides = [reach, -reach].into_iter().filter(|_| *curvature < 0.0);
            sides.filter_map(|longest| probe(lowest, *curvature, longest)).next()
        };
        (probe(&newton, bend, 1.0).map(|theta| (theta, Status::Stalled)))
            .or_else(|| down_the_saddle().map(|theta| (theta, Status::NotAMinimum)))
    }

    /// The roots of the diagonal of `variance`·H⁻¹, after `map` takes directions to the user's θ.
    /// `None` if the Hessian is singular.
    pub fn standard_errors(
        &self,
        variance: f64,
        map: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Option<Vec<f64>> {
        let mut errors = Vec::<f64>::new();
        for (axis, curvature) in &self.axes {
            let length =
                (variance / Some(curvature).filter(|&&curvature| curvature > FLAT)?).sqrt();
            let outer = map(axis);
            errors.resize(outer.len(), 0.0);
            errors.iter_mut().zip(outer).for_each(|(error, x)| *error = error.hypot(length * x));
        }
        Some(errors).filter(|errors| errors.iter().all(|error| error.is_finite()))
    }
}
