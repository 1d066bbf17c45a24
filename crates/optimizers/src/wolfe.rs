//! A line search for the strong Wolfe conditions, with Moré and Thuente's choice of trials.
//!
//! With φ(t) = f(θ + t·direction), it seeks a length t of sufficient decrease,
//! φ(t) ≤ φ(0) + c₁·t·φ′(0), that also meets the curvature condition |φ′(t)| ≤ c₂·|φ′(0)|.

use flatrate_core::Oracle;

use crate::point::Point;

/// Armijo's constant c₁.
pub(crate) const C1: f64 = 1e-4;
/// The usual c₂ for a quasi-Newton step, whose length is already well guessed.
pub(crate) const C2: f64 = 0.9;
const MOST_TRIALS: usize = 60;
/// Until the minimum is bracketed, each extrapolation is between these multiples of the one before.
const LEAST_GROWTH: f64 = 1.1;
const MOST_GROWTH: f64 = 4.0;
/// A bracket that two trials have not shrunk to this fraction is halved.
const SHRINKAGE: f64 = 0.66;

/// The loss and its slope at one length along the line.
#[derive(Clone, Copy, Debug)]
struct Trial {
    length: f64,
    value: f64,
    slope: f64,
}

/// Searches from `from` along `direction`, first at length 1. If rounding ends the search, it gives
/// the lowest point found; `None` if none is lower.
pub(crate) fn search(
    from: &Point,
    direction: &[f64],
    c2: f64,
    oracle: &mut Oracle,
) -> Option<Point> {
    let first = Trial { length: 0.0, value: from.value, slope: from.slope(direction) };
    if !(first.slope < 0.0 && first.slope.is_finite()) {
        return None;
    }
    let (mut low, mut far, mut lowest) = (first, None, None);
    let (mut length, mut widths) = (1.0, [f64::INFINITY; 2]);
    for _ in 0..MOST_TRIALS {
        let point = from.moved(length, direction, oracle);
        let trial = Trial { length, value: point.value, slope: point.slope(direction) };
        let armijo = first.value + C1 * length * first.slope;
        if trial.value >= low.value || trial.value > armijo {
            length = interpolate(low, trial);
            far = Some(trial);
        } else if trial.slope.abs() <= -c2 * first.slope {
            return Some(point);
        } else {
            if (trial.slope > 0.0) == (low.slope > 0.0) {
                length = extrapolate(low, trial, far);
            } else {
                length = farther(length, cubic(low, trial), secant(low, trial));
                far = Some(low);
            }
            (low, lowest) = (trial, Some(point));
        }
        if let Some(far) = far {
            let width = (far.length - low.length).abs();
            if from.cannot_resolve(width * first.slope) {
                break;
            }
            let inside = (length - low.length) * (far.length - length) > 0.0;
            if !inside || width >= SHRINKAGE * widths[0] {
                length = low.length.midpoint(far.length);
            }
            widths = [widths[1], width];
        }
    }
    lowest
}

/// The next length after a trial that was too high.
fn interpolate(low: Trial, high: Trial) -> f64 {
    let span = high.length - low.length;
    if high.value.is_infinite() {
        return low.length + 0.1 * span;
    }
    let mean_slope = (high.value - low.value) / span;
    let parabola = low.length + 0.5 * span * low.slope / (low.slope - mean_slope);
    let cubic = cubic(low, high);
    if farther(low.length, cubic, parabola) == parabola { cubic } else { cubic.midpoint(parabola) }
}

/// The next length after a lower trial that still slopes the same way.
fn extrapolate(low: Trial, trial: Trial, far: Option<Trial>) -> f64 {
    let span = trial.length - low.length;
    let limit = far.map_or(trial.length + MOST_GROWTH * span, |far| far.length);
    if trial.slope.abs() >= low.slope.abs() {
        return far.map_or(limit, |far| cubic(trial, far));
    }
    let ahead = Some(cubic(low, trial)).filter(|length| (length - trial.length) * span > 0.0);
    let (cubic, secant) = (ahead.unwrap_or(limit), secant(low, trial));
    if far.is_none() {
        return cubic.max(secant).clamp(trial.length + LEAST_GROWTH * span, limit);
    }
    let candidates = [cubic, secant, trial.length + SHRINKAGE * (limit - trial.length)];
    let away = |length: &f64| (length - trial.length).abs();
    candidates.into_iter().min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(limit)
}

fn farther(from: f64, one: f64, other: f64) -> f64 {
    if (one - from).abs() > (other - from).abs() { one } else { other }
}

/// Where the slope vanishes if it is linear.
fn secant(a: Trial, b: Trial) -> f64 {
    a.length + (b.length - a.length) * a.slope / (a.slope - b.slope)
}

/// The local minimum of the cubic through both values and slopes; NaN if it has none.
fn cubic(a: Trial, b: Trial) -> f64 {
    let span = b.length - a.length;
    let d1 = a.slope + b.slope - 3.0 * (b.value - a.value) / span;
    // In units of the largest term, so that no square overflows.
    let unit = d1.abs().max(a.slope.abs()).max(b.slope.abs());
    let (d1, first, last) = (d1 / unit, a.slope / unit, b.slope / unit);
    let d2 = (d1 * d1 - first * last).sqrt().copysign(span);
    a.length + span * (d2 + d1 - first) / (2.0 * d2 + last - first)
}
