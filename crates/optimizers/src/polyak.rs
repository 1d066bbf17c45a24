use flatrate_core::vector::{add_scaled, norm};
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

use crate::point::Point;

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "polyak",
    summary: "the Polyak step θ − factor·(f − f*)∇f/‖∇f‖², with the least loss f* estimated",
    settings: &[
        crate::FIRST,
        Setting::new("factor", Domain::POSITIVE, 1.0, "multiplies the step; q is best for ‖θ‖^q"),
    ],
    construct: |settings| {
        Ok(Box::new(Polyak {
            first: settings.number("first")?,
            factor: settings.number("factor")?,
        }))
    },
};

/// With the true f*, the plain step lowers ‖θ‖^q, q ≥ 2, by at most 3/4 of what its slope predicts.
/// A decrease above this fraction shows that the estimate of f* is too high.
const TOO_SHORT: f64 = 0.8;

/// The Polyak step towards an estimate of the least value: θ ← θ − factor·(f − f*)∇f/‖∇f‖².
///
/// The estimate starts where the first step has the length `first`. After a step that fails, the
/// method returns to the best point and cuts the gap f − f* to a quarter. After one that was too
/// short, or that passes the estimate, it lowers the estimate. It ends on the best point.
#[derive(Clone, Copy, Debug)]
pub struct Polyak {
    /// The length of the first step.
    pub first: f64,
    /// A multiple of the step. With the true f*, q lands on the minimum of ‖θ‖^q.
    pub factor: f64,
}

impl Optimizer for Polyak {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(State { settings: *self, best: None, gap: 0.0 })
    }
}

struct State {
    settings: Polyak,
    /// The lowest point so far.
    best: Option<Point>,
    /// f − f* there.
    gap: f64,
}

impl Stepper for State {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let Polyak { first, factor } = self.settings;
        let point = Point::at(theta, oracle);
        let tried = point.theta.clone();
        let gap = self.gap;
        let (best, gap) = match self.best.take() {
            None => {
                let gap = first * norm(&point.gradient) / factor;
                (point, gap)
            }
            Some(best) => match best.value - point.value {
                decrease if decrease > TOO_SHORT * factor * gap => (point, 2.0 * gap),
                decrease if decrease >= gap => (point, gap / 4.0),
                decrease if decrease > 0.0 => (point, gap - decrease),
                _ => (best, gap / 4.0),
            },
        };
        theta.copy_from_slice(&best.theta);
        if !best.is_stationary() {
            let gradient_norm = norm(&best.gradient);
            add_scaled(theta, -factor * gap / gradient_norm / gradient_norm, &best.gradient);
            if theta == best.theta || best.cannot_resolve(gap) {
                match best.value.is_finite() {
                    // The last iterate is the answer, so it must not be a step that failed.
                    true if tried != best.theta => theta.copy_from_slice(&best.theta),
                    true => return Err(Status::Converged),
                    false => return Err(Status::Stalled),
                }
            }
        }
        (self.best, self.gap) = (Some(best), gap);
        Ok(())
    }
}
