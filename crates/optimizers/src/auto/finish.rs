//! What `auto` does once the values of the loss no longer show progress: it polishes by Newton
//! steps, which need no values, probes for an escape from a saddle, and otherwise stops.

use flatrate_core::quadratic::{Probe, backtrack};
use flatrate_core::vector::norm;
use flatrate_core::{Oracle, Status};

use super::extent::Extent;
use super::local::Local;
use crate::point::Point;
use crate::wolfe;

/// A change of the loss below this fraction of its size may be rounding.
const VALUE_NOISE: f64 = 1e-12;
/// A change above this fraction of [`Extent::loss_scale`] is not rounding, even after cancellation.
const CLEAR_CHANGE: f64 = 1e-8;
/// Polishing goes on while the Newton decrement falls by this factor a step. On ‖θ‖^q the factor is
/// below 1/e; in rounding noise it is about 1.
const CONTRACTION: f64 = 0.75;

/// The next iterate.
pub(super) struct Move {
    pub to: Point,
    /// The Newton decrement −pᵀ∇f, if this is a polishing step p: one whose decrease is too small
    /// for the values to show. After any other step the quasi-Newton steps resume.
    pub decrement: Option<f64>,
}

impl Move {
    /// To a clearly lower point.
    pub fn down(to: Point) -> Self {
        Self { to, decrement: None }
    }
}

/// The current point, and the run that led to it.
pub(super) struct Finish<'a> {
    pub point: &'a Point,
    pub extent: &'a Extent,
}

impl Finish<'_> {
    /// `last_decrement` is that of the last [`Move`].
    pub fn step(&self, last_decrement: Option<f64>, oracle: &mut Oracle) -> Result<Move, Status> {
        let Self { point, extent } = *self;
        let local = Local::at(point, extent, oracle).ok_or(Status::Stalled)?;
        let newton = local.newton_step(point, extent);
        let decrement = -point.slope(&newton);
        let escape = |oracle: &mut Oracle| {
            self.probe(&local.lowest_direction(), local.lowest_curvature(), oracle)
        };

        let mut found = if local.has_negative_curvature() { escape(oracle) } else { None };
        let negligible = extent.is_negligible(&newton, point);
        let contracts = last_decrement.is_none_or(|last| decrement < CONTRACTION * last);
        if found.is_none() && !negligible && contracts {
            found = self.try_newton(&newton, oracle);
        }
        if found.is_none() && !local.has_negative_curvature() {
            // Newton's steps also close in on an inflection, such as that of θ³.
            found = escape(oracle).or_else(|| self.probe(&newton, decrement, oracle));
        }
        let converged = negligible || decrement <= CLEAR_CHANGE * extent.loss_scale(point);
        found.ok_or(if converged { Status::Converged } else { Status::Stalled })
    }

    /// Takes Newton's step if it lowers the loss, or flattens the slope and does not clearly raise
    /// the loss. Otherwise it searches along the step.
    fn try_newton(&self, newton: &[f64], oracle: &mut Oracle) -> Option<Move> {
        let Self { point, extent } = *self;
        let next = point.moved(1.0, newton, oracle);
        let clearly_lower = point.value - VALUE_NOISE * point.value.abs();
        if next.value < clearly_lower {
            return Some(Move::down(next));
        }
        let flatter = next.slope(newton).abs() <= -CONTRACTION * point.slope(newton);
        if flatter && next.value - point.value <= CLEAR_CHANGE * extent.loss_scale(point) {
            return Some(Move { to: next, decrement: Some(-point.slope(newton)) });
        }
        wolfe::search(point, newton, wolfe::C2, oracle)
            .filter(|next| next.value < clearly_lower)
            .map(Move::down)
    }

    /// Looks both ways along `direction` for a lower point, from the distance that the run has
    /// covered inwards. It gives up once the loss rises as `curvature` predicts, or is level.
    fn probe(&self, direction: &[f64], curvature: f64, oracle: &mut Oracle) -> Option<Move> {
        let Self { point, extent } = *self;
        let size = Some(norm(direction)).filter(|size| size.is_normal())?;
        let noise = VALUE_NOISE * point.value.abs();
        // A run that has not moved has no length of its own: any will do that changes the loss.
        let mut longest = extent.distance().unwrap_or(1.0) / size;
        if extent.distance().is_none() && curvature < -CLEAR_CHANGE {
            longest = longest.max((point.value.abs() * CLEAR_CHANGE / -curvature).sqrt());
        }
        backtrack(&[longest, -longest], |length| {
            let probe = point.moved(length, direction, oracle);
            let (rise, predicted) = (probe.value - point.value, 0.5 * curvature * length * length);
            if rise < -noise {
                Probe::Lower(Move::down(probe))
            } else if rise <= noise || (rise - predicted).abs() <= 0.5 * predicted {
                Probe::Exhausted
            } else {
                Probe::TooFar
            }
        })
    }
}
