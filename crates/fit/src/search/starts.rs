//! Where the runs start.

use flatrate_core::Seed;
use flatrate_core::vector::{norm, scale};
use flatrate_kernels::{Rows, Source};

use crate::Description;
use crate::inspect::Inspected;
use crate::whiten::mean_weighted_row;

/// An endless, seeded list of values of θ, by index.
pub(crate) trait Starts: Fn(usize) -> Vec<f64> + Sync {}

impl<F: Fn(usize) -> Vec<f64> + Sync> Starts for F {}

/// A θ for rows of unit size.
pub(crate) fn random_start(dim: usize, seed: Seed, index: usize) -> Vec<f64> {
    let seed = seed.index(index as u64);
    let mut theta = seed.direction(dim);
    scale(&mut theta, 2_f64.powf(2.0 * seed.child("length").uniforms()() - 1.5));
    theta
}

/// A random θ for a regression in the user's units.
pub(crate) fn regression_start(data: &Inspected, power: usize, seed: Seed) -> Vec<f64> {
    let size = data.spread.powf(1.0 / power as f64);
    let features = seed.direction(data.parameters.len()).into_iter().zip(&data.columns);
    features.map(|(x, column)| x * size / column.size()).collect()
}

/// Random starts for `rows` of unit size, after one from the inverse link.
pub(super) fn regression_starts(
    model: &Description,
    power: usize,
    rows: &Rows,
    seed: Seed,
) -> impl Starts + use<> {
    let (first, dim) = (by_inverse_link(model, power, rows), rows.shape().dim);
    move |index| match &first {
        Some(first) if index == 0 => first.clone(),
        _ => random_start(dim, seed, index),
    }
}

/// Where the link is monotone over the rows, regressing on its inverse lands close.
fn by_inverse_link(model: &Description, power: usize, rows: &Rows) -> Option<Vec<f64>> {
    let root = |y: f64| match power {
        1 => y.abs(),
        2 => y.abs().sqrt(),
        power => y.abs().powf(1.0 / power as f64),
    };
    let mut theta =
        mean_weighted_row(rows, |y| root(y).copysign(if model.ignores_sign { 1.0 } else { y }));
    let length = Some(norm(&theta)).filter(|&length| length > 0.0)?;
    scale(&mut theta, length.max(0.5) / length);
    Some(theta)
}
