//! The mixture ½·N(−θ*, σ²I) + ½·N(θ*, σ²I) with σ unknown, and profiled out.
//!
//! σ² = (mean ‖x‖² − ‖θ‖²)/d holds after every EM step and at every stationary point, so the loss
//! is the likelihood along that curve: a function of θ alone, infinite where σ² ≤ 0.
//!
//! At θ* = 0 the error falls as n^(−1/8) for d = 1 and as n^(−1/4) above (Dwivedi, Ho, Khamaru,
//! Wainwright, Jordan and Yu, arXiv 1902.00194). `egd` on this loss is the ELU algorithm of Ren, Cui,
//! Sanghavi and Ho (arXiv 2205.11078).

use std::cell::OnceCell;

use flatrate_core::vector::{dot, norm, scale};
use flatrate_core::{Entry, Model, Sample, Sampling};

use super::SymmetricLoss;
use super::statistics::Statistics;
use crate::even_pair::{EvenPair, Kind};
use crate::{gmm, split_sample};

/// A start implies at least this share of the true σ².
const LEAST_START_VARIANCE: f64 = 0.25;

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "gmm-unknown-noise",
    summary: "an even mixture of two Gaussians at ±θ*, with σ unknown and profiled out",
    settings: gmm::ENTRY.settings,
    construct: |settings| EvenPair::build(settings, Kind::UnknownNoise),
};

pub(crate) fn sample(noise: f64, truth: &[f64], sampling: &Sampling) -> Sample {
    // The training rows come first, and fix the σ that the validation rows score.
    let training_mean_square = OnceCell::new();
    split_sample(sampling, |rows, seed| {
        let rows = gmm::stream(truth, noise, rows, seed).collect(sampling.parallel);
        let statistics = Statistics::location(rows, sampling.route, sampling.parallel);
        let mean_square = *training_mean_square.get_or_init(|| statistics.mean_square);
        Box::new(SymmetricLoss::profiled(statistics, mean_square))
    })
}

/// A start that would leave σ² too little room is pulled towards 0.
pub(crate) fn leave_room(start: &mut [f64], truth: &[f64], noise: f64) {
    let room = (1.0 - LEAST_START_VARIANCE) * truth.len() as f64 * noise * noise;
    let shrink = (dot(truth, truth) + room).sqrt() / norm(start);
    scale(start, shrink.min(1.0));
}
