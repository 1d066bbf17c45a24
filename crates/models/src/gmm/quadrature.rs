//! The population loss, by the trapezoid rule, whose error falls exponentially with its step.

use std::f64::consts::{LN_2, TAU};

use super::series::TANH;
use crate::population::Partials;

/// Standard deviations beyond which a Gaussian has no mass that a sum could notice.
const TAIL: f64 = 10.0;
/// Beyond this, ln cosh is linear to the last bit.
const LINEAR: f64 = 20.0;

/// v/2 − E ln cosh z for z ~ N(m, v), where v = a/σ² and m = c/σ².
pub(super) fn expected_loss(variance: f64, a: f64, c: f64) -> Partials {
    let (mean, sd) = (c / variance, (a / variance).sqrt());
    // Near 0 the two terms cancel, so there we average z²/2 − ln cosh z, which is of order z⁴.
    let near_zero = mean.abs() + sd < 1.0;
    let mut sums = [0.0; 5];
    for (z, weight) in nodes(mean, sd) {
        let (tanh, ln_cosh) = (z.tanh(), z.abs() + (-2.0 * z.abs()).exp().ln_1p() - LN_2);
        let sech_square = 1.0 - tanh * tanh;
        let [value, slope, curvature] = match near_zero {
            true if z.abs() < 0.25 => [z_minus_tanh(z, 1), z_minus_tanh(z, 0), tanh * tanh],
            true => [z * z / 2.0 - z.cosh().ln(), z - tanh, tanh * tanh],
            false => [-ln_cosh, -tanh, -sech_square],
        };
        let higher = [2.0 * tanh, 2.0 - 6.0 * tanh * tanh].map(|x| x * sech_square);
        let derivatives = [value, slope, curvature, higher[0], higher[1]];
        sums.iter_mut().zip(derivatives).for_each(|(sum, x)| *sum += weight * x);
    }
    let [value, by_v, by_m, by_mm] = match near_zero {
        true => [-mean * mean / 2.0, 0.0, -mean, -1.0],
        false => [sd * sd / 2.0, 0.5, 0.0, 0.0],
    };
    // A Gaussian mean obeys the heat equation: ∂/∂v = ½·∂²/∂m².
    Partials {
        value: value + sums[0],
        a: (by_v + sums[2] / 2.0) / variance,
        c: (by_m + sums[1]) / variance,
        aa: sums[4] / 4.0 / variance / variance,
        ac: sums[3] / 2.0 / variance / variance,
        cc: (by_mm + sums[2]) / variance / variance,
    }
}

/// z − tanh z for small z, integrated 0 or 1 times.
fn z_minus_tanh(z: f64, integrals: i32) -> f64 {
    let term = |(k, coefficient): (usize, &f64)| {
        let power = 2 * k as i32 + 1 + integrals;
        -coefficient * z.powi(power) / f64::from(power).powi(integrals)
    };
    TANH.iter().enumerate().skip(1).map(term).sum()
}

/// Points and weights for N(mean, sd²) that also resolve the curvature of ln cosh near 0.
fn nodes(mean: f64, sd: f64) -> Vec<(f64, f64)> {
    let density = |u: f64| (-u * u / 2.0).exp() / TAU.sqrt();
    let grid = |end: f64, step: f64| {
        let count = (end / step).ceil() as i32;
        (-count..=count).map(move |i| f64::from(i) * step)
    };
    let end = mean.abs() + TAIL * sd;
    let far_from_zero = mean.abs() - TAIL * sd > LINEAR;
    if sd < 2.0 || far_from_zero || !end.is_finite() {
        let step = 0.2 / sd.clamp(0.5, 2.0);
        return grid(TAIL, step).map(|u| (mean + sd * u, step * density(u))).collect();
    }
    // With z = sinh t the points are dense near 0, yet few however wide the Gaussian.
    let step = 0.02;
    let node = |t: f64| (t.sinh(), step * t.cosh() * density((t.sinh() - mean) / sd) / sd);
    grid(end.asinh(), step).map(node).collect()
}
