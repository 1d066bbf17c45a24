use flatrate_core::vector::{add_scaled, dot, norm};
use flatrate_core::{Oracle, Status, Stepper};

/// A parameter with its loss and gradient, kept so that no pass is paid for twice.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub theta: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

impl Point {
    /// One pass. Where the loss or its gradient is not finite, the value is infinite, so that no
    /// comparison prefers the point.
    pub fn at(theta: &[f64], oracle: &mut Oracle) -> Self {
        let (value, gradient) = oracle.value_gradient(theta);
        let usable = value.is_finite() && norm(gradient).is_finite();
        let value = if usable { value } else { f64::INFINITY };
        Self { theta: theta.to_vec(), value, gradient: gradient.to_vec() }
    }

    /// The point θ + length·direction. One pass.
    pub fn moved(&self, length: f64, direction: &[f64], oracle: &mut Oracle) -> Self {
        let mut theta = self.theta.clone();
        add_scaled(&mut theta, length, direction);
        Self::at(&theta, oracle)
    }

    /// The derivative along `direction`.
    pub fn slope(&self, direction: &[f64]) -> f64 {
        dot(&self.gradient, direction)
    }

    /// −factor·∇f.
    pub fn downhill(&self, factor: f64) -> Vec<f64> {
        self.gradient.iter().map(|slope| -factor * slope).collect()
    }

    /// Whether the gradient is exactly zero.
    pub fn is_stationary(&self) -> bool {
        self.gradient.iter().all(|&slope| slope == 0.0)
    }

    /// Whether a change of the loss by this much would be lost in its rounding.
    pub fn cannot_resolve(&self, change: f64) -> bool {
        change.abs() <= 4.0 * f64::EPSILON * self.value.abs()
    }

    /// How a run ends when no part of `step` lowers the loss: it has converged if the step, or its
    /// predicted decrease, is near rounding.
    pub fn status_without_descent(&self, step: &[f64]) -> Status {
        const NEAR_ROUNDING: f64 = 1e-10;
        let small_decrease = self.slope(step).abs() <= NEAR_ROUNDING * self.value.abs();
        let small_step = norm(step) <= NEAR_ROUNDING * norm(&self.theta);
        let converged = self.value.is_finite() && (small_decrease || small_step);
        if converged { Status::Converged } else { Status::Stalled }
    }
}

/// A run of a method that evaluates each iterate before it accepts it. `next` gives the point after
/// one whose gradient is not zero.
pub(crate) fn stepper<'a>(
    next: impl FnMut(&Point, &mut Oracle) -> Result<Point, Status> + 'a,
) -> Box<dyn Stepper + 'a> {
    Box::new(Evaluated { point: None, next })
}

struct Evaluated<F> {
    /// The first step evaluates the start, since that costs a pass.
    point: Option<Point>,
    next: F,
}

impl<F: FnMut(&Point, &mut Oracle) -> Result<Point, Status>> Stepper for Evaluated<F> {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let point = self.point.get_or_insert_with(|| Point::at(theta, oracle));
        if !point.is_stationary() {
            *point = (self.next)(point, oracle)?;
            theta.copy_from_slice(&point.theta);
        }
        Ok(())
    }
}
