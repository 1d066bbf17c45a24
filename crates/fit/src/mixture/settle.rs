//! A quick descent to the nearest optimum of a mixture, to a given tolerance.
//!
//! Spare components lie in long, curved valleys. A Newton step within a trust region goes along
//! the valley, and the EM step after it returns to the floor.

use faer::Side;
use flatrate_core::vector::{add_scaled, dot, norm};
use flatrate_core::{Mat, Objective};
use flatrate_models::{Components, MixtureLoss};

use crate::search::descend;

/// With more parameters a dense Hessian costs more than the steps that it saves.
const LARGEST_DENSE: usize = 64;
const MOST_TRIALS: usize = 200;
/// The first and the largest radius of trust. Means have about unit size, and the rest are logarithms.
const RADII: [f64; 2] = [0.5, 2.0];

/// Where a run ended.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub components: Components,
    /// The loss; infinite if it is not a number.
    pub value: f64,
}

/// Descends until a step promises less than `tolerance`; with many parameters, only roughly.
pub(super) fn settle(loss: &MixtureLoss, start: &Components, tolerance: f64) -> Candidate {
    let mut theta = loss.layout().pack(start);
    if theta.len() <= LARGEST_DENSE {
        follow_valley(loss, &mut theta, tolerance);
    } else {
        descend_roughly(loss, &mut theta);
    }
    let value = Some(loss.value(&theta)).filter(|value| !value.is_nan());
    Candidate { components: loss.layout().unpack(&theta), value: value.unwrap_or(f64::INFINITY) }
}

/// Rounds of EM steps, which suffice for components far apart, and of `auto`, until a round gains
/// less than one unit of log-likelihood on the rows at hand.
fn descend_roughly(loss: &MixtureLoss, theta: &mut Vec<f64>) {
    let least_gain = (loss.rows().len() as f64).recip();
    let mut value = loss.value(theta);
    for round in 0..12 {
        if round < 3 {
            (0..4).for_each(|_| _ = loss.em_step(theta));
        } else {
            *theta = descend(loss, theta, 12).theta;
        }
        let before = std::mem::replace(&mut value, loss.value(theta));
        if before - value < least_gain {
            return;
        }
    }
}

fn follow_valley(loss: &MixtureLoss, theta: &mut Vec<f64>, tolerance: f64) {
    let (mut radius, mut local) = (RADII[0], Local::at(loss, theta));
    for _ in 0..MOST_TRIALS {
        let Some(here) = &local else { return };
        let (step, promised) = here.step(radius);
        if promised.is_nan() || promised <= tolerance {
            return;
        }
        let mut next = theta.clone();
        add_scaled(&mut next, 1.0, &step);
        loss.em_step(&mut next);
        let delivered = (here.value - loss.value(&next)) / promised;
        radius = match delivered {
            _ if delivered > 0.6 => (1.7 * norm(&step)).clamp(radius, RADII[1]),
            _ if delivered > 0.2 => radius,
            _ => 0.4 * norm(&step),
        };
        if delivered > 0.0 {
            *theta = next;
            local = Local::at(loss, theta);
        }
    }
}

/// The loss to second order, along the Hessian's eigenvectors.
struct Local {
    value: f64,
    axes: Mat<f64>,
    /// The slope and the curvature along each; the lowest curvature first.
    shape: Vec<(f64, f64)>,
}

impl Local {
    fn at(loss: &MixtureLoss, theta: &[f64]) -> Option<Self> {
        let mut gradient = vec![0.0; theta.len()];
        let value = loss.value_gradient(theta, &mut gradient);
        let hessian = Some(loss.hessian(theta)).filter(|hessian| hessian.is_all_finite())?;
        let eigen = hessian.self_adjoint_eigen(Side::Lower).ok()?;
        let axes = eigen.U().to_owned();
        let along = |j| (dot(axes.col_as_slice(j), &gradient), eigen.S()[j]);
        Some(Self { value, shape: (0..theta.len()).map(along).collect(), axes })
    }

    /// The best step of at most `radius`, and the gain that it promises.
    fn step(&self, radius: f64) -> (Vec<f64>, f64) {
        let convex = (-self.shape[0].1).max(0.0);
        let damped = |damping: f64| -> Vec<f64> {
            self.shape
                .iter()
                .map(|(slope, curvature)| -slope / (curvature + convex + damping))
                .collect()
        };
        let steepest = self.shape.iter().map(|(slope, _)| slope.abs()).sum::<f64>() / radius;
        let (mut too_little, mut enough) = (1e-18, steepest.max(1e-18));
        for _ in 0..14 {
            let middle = (too_little * enough).sqrt();
            *if norm(&damped(middle)) > radius { &mut too_little } else { &mut enough } = middle;
        }
        let (mut step, mut promised) = (vec![0.0; self.shape.len()], 0.0);
        for (j, (length, (slope, curvature))) in
            damped(enough).into_iter().zip(&self.shape).enumerate()
        {
            add_scaled(&mut step, length, self.axes.col_as_slice(j));
            promised -= length * (slope + 0.5 * curvature * length);
        }
        (step, promised)
    }
}
