//! The scales that a run has met. They replace tolerances in the user's units.

use flatrate_core::vector::norm;

use crate::point::Point;

/// A step is drift if it is this many times longer than the whole run,
const DRIFT_LENGTH: f64 = 4.0;
/// and lowers the loss by less than this fraction of the run's total decrease.
const DRIFT_DECREASE: f64 = 1e-6;

/// How far a run has moved, and how far its loss has fallen.
pub(super) struct Extent {
    start: Vec<f64>,
    first_value: f64,
    /// How far each coordinate has been from the start.
    ranges: Vec<f64>,
}

impl Extent {
    pub fn new(start: &[f64], first_value: f64) -> Self {
        Self { start: start.to_vec(), first_value, ranges: vec![0.0; start.len()] }
    }

    pub fn record(&mut self, theta: &[f64]) {
        for ((range, now), start) in self.ranges.iter_mut().zip(theta).zip(&self.start) {
            *range = range.max((now - start).abs());
        }
    }

    /// The length of the run, unless it has yet to move.
    pub fn distance(&self) -> Option<f64> {
        Some(norm(&self.ranges)).filter(|distance| *distance > 0.0)
    }

    /// |f| + |f − f(start)|, to which the rounding error of f is taken to be proportional.
    pub fn loss_scale(&self, point: &Point) -> f64 {
        point.value.abs() + (self.first_value - point.value).abs()
    }

    /// Whether `step` is lost in the rounding of θ. The term in the range ends a run whose minimum
    /// is exactly at 0, where rounding never would.
    pub fn is_negligible(&self, step: &[f64], point: &Point) -> bool {
        let sizes =
            point.theta.iter().zip(&self.ranges).map(|(x, range)| 2.0 * x.abs() + 1e-4 * range);
        step.iter().zip(sizes).all(|(change, size)| change.abs() <= f64::EPSILON * size)
    }

    /// Whether a step from `point` goes a long way for next to nothing. Parameters that no longer
    /// matter, such as the mean of an empty component, would drift to infinity on such steps.
    pub fn is_drift(&self, point: &Point, length: f64, decrease: f64) -> bool {
        // The second term spares the polishing of a run that began at its answer.
        let long = DRIFT_LENGTH * norm(&self.ranges) + 1e-6 * norm(&point.theta);
        let total = (self.first_value - point.value).min(point.value.abs());
        length > long && decrease.abs() < DRIFT_DECREASE * total
    }
}
