//! A method without settings; `docs/auto.md` sets it out.
//!
//! [`root`] fits f = c + Q^(q/2), with Q quadratic, to the last points. [`descent`] takes L-BFGS
//! steps on (f − c)^(2/q) until the values of f no longer show progress. Then [`finish`] polishes
//! the answer by Newton steps, and checks that it is a minimum.

mod descent;
mod extent;
mod finish;
mod local;
mod root;

use flatrate_core::vector::{distance, norm, scale};
use flatrate_core::{Entry, Optimizer, Oracle, Status, Stepper};

use crate::point::Point;
use crate::wolfe;
use descent::{Descent, Proposal};
use extent::Extent;
use finish::{Finish, Move};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "auto",
    summary: "L-BFGS on a root of the loss, fitted as it runs; no settings, and stops by itself",
    settings: &[],
    construct: |_| Ok(Box::new(Auto)),
};

/// A step that ends where the loss is not finite is shortened by this factor.
const BACKTRACK: f64 = 0.3;

/// A method without settings, for singular and regular losses alike.
///
/// It ends with [`Status::Converged`] at a minimum, flat or not, to the precision of the gradient;
/// and with [`Status::Stalled`] where the gradient predicts a decrease that no step achieves.
#[derive(Clone, Copy, Debug)]
pub struct Auto;

impl Optimizer for Auto {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::<State>::default()
    }
}

#[derive(Default)]
struct State {
    /// The start and its loss, while the first iterate is that of an EM step.
    before_em: Option<Extent>,
    run: Option<Run>,
}

struct Run {
    point: Point,
    descent: Descent,
    extent: Extent,
    /// That of the last [`Move`].
    decrement: Option<f64>,
}

impl Stepper for State {
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        if t == 0 {
            self.before_em = first_em_step(theta, oracle);
            if self.before_em.is_some() {
                return Ok(());
            }
        }
        let run = self.run.get_or_insert_with(|| {
            let point = Point::at(theta, oracle);
            let extent = self.before_em.take().unwrap_or_else(|| Extent::new(theta, point.value));
            Run { point, descent: Descent::default(), extent, decrement: None }
        });
        run.step(oracle)?;
        theta.copy_from_slice(&run.point.theta);
        Ok(())
    }
}

/// Takes the loss's own EM step, if it has one that moves. It needs no length and no check, and
/// far from the minimum no other single pass lowers the loss as much.
fn first_em_step(theta: &mut [f64], oracle: &mut Oracle) -> Option<Extent> {
    let mut next = theta.to_vec();
    let value = oracle.value_em_step(&mut next).ok()?;
    (next != theta && norm(&next).is_finite() && value.is_finite()).then(|| {
        let mut extent = Extent::new(theta, value);
        extent.record(&next);
        theta.copy_from_slice(&next);
        extent
    })
}

impl Run {
    fn step(&mut self, oracle: &mut Oracle) -> Result<(), Status> {
        if self.point.value.is_infinite() {
            return Err(Status::Stalled);
        }
        let mut lower = self.descend(oracle);
        let Self { point, extent, descent, decrement } = self;
        let drifts = |next: &mut Point| {
            extent.is_drift(point, distance(&next.theta, &point.theta), point.value - next.value)
        };
        if lower.take_if(drifts).is_some() {
            // The remembered pairs would propose the same step again.
            *descent = Descent::default();
        }
        let next = match lower {
            Some(lower) => Move::down(lower),
            None => Finish { point, extent }.step(*decrement, oracle)?,
        };
        descent.record(point, &next.to);
        extent.record(&next.to.theta);
        (*point, *decrement) = (next.to, next.decrement);
        Ok(())
    }

    /// A lower point, if values can still show one. Most steps cost one pass.
    fn descend(&mut self, oracle: &mut Oracle) -> Option<Point> {
        if self.decrement.is_some() || self.point.is_stationary() {
            return None;
        }
        let Proposal { mut step, is_scaled } = self.propose(oracle)?;
        if is_scaled {
            let trial = self.point.moved(1.0, &step, oracle);
            if trial.value < self.point.value {
                return Some(trial);
            } else if trial.value.is_finite() {
                self.descent.record(&self.point, &trial);
                step = self.propose(oracle)?.step;
            } else {
                scale(&mut step, BACKTRACK);
            }
        }
        wolfe::search(&self.point, &step, wolfe::C2, oracle)
    }

    /// The next step, unless it or its predicted decrease would be lost in rounding.
    fn propose(&mut self, oracle: &mut Oracle) -> Option<Proposal> {
        let proposal = self.descent.propose(&self.point, oracle);
        let predicted = -self.point.slope(&proposal.step);
        let visible = predicted > 0.0 && !self.point.cannot_resolve(predicted / 16.0);
        (visible && !self.extent.is_negligible(&proposal.step, &self.point)).then_some(proposal)
    }
}
