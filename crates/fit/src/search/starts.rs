//! Where the runs start.

use flatrate_core::Seed;
use flatrate_core::vector::{norm, scale};
use flatrate_kernels::{Rows, Source};

use crate::whiten::mean_weighted_row;
use crate::{Estimate, Model};

/// An endless, seeded list of starts for rows of unit size.
pub(super) struct Starts {
    model: Model,
    dim: usize,
    first: Option<Vec<f64>>,
    seed: Seed,
}

impl Starts {
    pub fn new(model: Model, rows: &Rows, seed: Seed) -> Self {
        let first = model.is_regression().then(|| by_inverse_link(model, rows)).flatten();
        Self { model, dim: rows.shape().dim, first, seed }
    }

    pub fn get(&self, index: usize) -> Estimate {
        let random = || {
            let seed = self.seed.index(index as u64);
            let mut theta = seed.direction(self.dim);
            scale(&mut theta, 2_f64.powf(2.0 * seed.child("length").uniforms()() - 1.5));
            theta
        };
        let first = self.first.as_ref().filter(|_| index == 0);
        self.model.estimate(first.map_or_else(random, Vec::clone), 0.7)
    }
}

/// Where the link is monotone over the rows, regressing on its inverse lands close.
fn by_inverse_link(model: Model, rows: &Rows) -> Option<Vec<f64>> {
    let root = |y: f64| match model.power() {
        1 => y.abs(),
        2 => y.abs().sqrt(),
        power => y.abs().powf(1.0 / power as f64),
    };
    let mut theta =
        mean_weighted_row(rows, |y| root(y).copysign(if model.ignores_sign() { 1.0 } else { y }));
    let length = Some(norm(&theta)).filter(|&length| length > 0.0)?;
    scale(&mut theta, length.max(0.5) / length);
    Some(theta)
}
