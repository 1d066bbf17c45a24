//! A quick descent to the nearest optimum of a mixture, to a given tolerance.
//!
//! Spare components lie in long, curved valleys. A Newton step within a trust region goes along
//! the valley, and the EM step after it returns to the floor.

use flatrate_core::quadratic::{Line, QuadraticModel};
use flatrate_core::vector::{add_scaled, norm};
use flatrate_core::{Cancellation, Objective};
use flatrate_models::{Components, MixtureLoss};

use crate::problem::descend;

/// With more parameters a dense Hessian costs more than the steps that it saves.
const LARGEST_DENSE: usize = 64;
const MOST_TRIALS: usize = 200;
/// The first and the largest trust radius. Means have about unit size, and the rest are logarithms.
const RADII: [f64; 2] = [0.5, 2.0];

/// Where a run ended.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub components: Components,
    /// The loss; infinite if it is not a number.
    pub value: f64,
}

/// Descends until a step would gain less than `tolerance`; with many parameters, only roughly.
pub(super) fn settle(
    loss: &MixtureLoss,
    start: &Components,
    tolerance: f64,
    cancellation: &Cancellation,
) -> Candidate {
    cancellation.check();
    let mut theta = loss.layout().pack(start);
    if theta.len() <= LARGEST_DENSE {
        follow_valley(loss, &mut theta, tolerance, cancellation);
    } else {
        descend_roughly(loss, &mut theta, cancellation);
    }
    let value = Some(loss.value(&theta)).filter(|value| !value.is_nan());
    Candidate { components: loss.layout().unpack(&theta), value: value.unwrap_or(f64::INFINITY) }
}

/// Rounds of EM steps, which suffice for components far apart, and of `auto`, until a round gains
/// less than one unit of log-likelihood on the rows at hand.
fn descend_roughly(loss: &MixtureLoss, theta: &mut Vec<f64>, cancellation: &Cancellation) {
    let least_gain = (loss.rows().len() as f64).recip();
    let mut value = loss.value(theta);
    for round in 0..12 {
        if round < 3 {
            for _ in 0..4 {
                cancellation.check();
                loss.em_step(theta);
            }
        } else {
            *theta = descend(loss, theta, 12, cancellation).theta;
        }
        let before = std::mem::replace(&mut value, loss.value(theta));
        if before - value < least_gain {
            return;
        }
    }
}

fn follow_valley(
    loss: &MixtureLoss,
    theta: &mut Vec<f64>,
    tolerance: f64,
    cancellation: &Cancellation,
) {
    let expand = |theta: &[f64]| {
        let mut gradient = vec![0.0; theta.len()];
        let value = loss.value_gradient(theta, &mut gradient);
        (value, QuadraticModel::new(&gradient, &loss.hessian(theta), <[f64]>::to_vec))
    };
    let (mut radius, (mut value, mut model)) = (RADII[0], expand(theta));
    for _ in 0..MOST_TRIALS {
        cancellation.check();
        let Some(here) = &model else { return };
        let length = trust_region_length(here, radius);
        let predicted: f64 = here.axes.iter().map(|axis| axis.decrease(length(axis))).sum();
        if predicted.is_nan() || predicted <= tolerance {
            return;
        }
        let (step, mut next) = (here.step(length).direction, theta.clone());
        add_scaled(&mut next, 1.0, &step);
        loss.em_step(&mut next);
        let ratio = (value - loss.value(&next)) / predicted;
        radius = match ratio {
            _ if ratio > 0.6 => (1.7 * norm(&step)).clamp(radius, RADII[1]),
            _ if ratio > 0.2 => radius,
            _ => 0.4 * norm(&step),
        };
        if ratio > 0.0 {
            *theta = next;
            (value, model) = expand(theta);
        }
    }
}

/// How far the best step within `radius` goes along an orthonormal axis: −slope/(curvature + λ),
/// for the least λ that makes every divisor positive and the step short enough.
fn trust_region_length(model: &QuadraticModel, radius: f64) -> impl Fn(&Line) -> f64 + use<> {
    let shift = (-model.lowest().curvature).max(0.0);
    let damped = |damping: f64| move |axis: &Line| -axis.slope / (axis.curvature + shift + damping);
    let most = model.axes.iter().map(|axis| axis.slope.abs()).sum::<f64>() / radius;
    let (mut too_little, mut enough) = (1e-18, most.max(1e-18));
    for _ in 0..14 {
        let middle = (too_little * enough).sqrt();
        let lengths: Vec<f64> = model.axes.iter().map(damped(middle)).collect();
        if norm(&lengths) > radius { too_little = middle } else { enough = middle }
    }
    damped(enough)
}
