//! The symmetric Gaussian mixture ½·N(−θ*, σ²I) + ½·N(θ*, σ²I), with σ known.
//!
//! At θ* = 0 it has one component too many: the error falls as n^(−1/4), and EM needs √n steps.

mod loss;
mod quadrature;
mod series;

use flatrate_core::vector::dot;
use flatrate_core::{Domain, Entry, Model, Objective, Route, Sample, Sampling, Seed, Setting};
use flatrate_kernels::Stream;

pub use loss::{loss, mean_ln_cosh};
use series::Cutoff;

use crate::even_pair::{EvenPair, Kind};
use crate::glm::Design;
use crate::population::Population;
use crate::{Components, Data, Truth, mixture, split_sample};

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "gmm",
    summary: "an even mixture of two Gaussians at ±θ*, with σ known",
    settings: &[
        Truth::DIM,
        Truth::SIGNAL,
        Truth::VECTOR,
        Setting::new("noise", Domain::POSITIVE, 1.0, "the standard deviation σ of a component"),
    ],
    construct: |settings| EvenPair::build(settings, Kind::KnownNoise),
};

/// `rows` rows of the mixture at ±`truth`, with σ = `noise`.
pub fn stream(truth: &[f64], noise: f64, rows: usize, seed: Seed) -> Stream {
    let means = truth.iter().map(|x| -x).chain(truth.iter().copied()).collect();
    mixture::stream(&Components { means, weights: vec![0.5; 2], noise }, rows, seed)
}

pub(crate) fn sample(model: &EvenPair, truth: &[f64], sampling: &Sampling) -> Sample {
    // Validation scores the training iterates, so both need the same series.
    let cutoff = Cutoff::for_rows(sampling.training, truth.len()).filter(|cutoff| {
        sampling.route == Route::Fastest && model.truth.signal <= cutoff.radius * model.noise
    });
    split_sample(sampling, |rows, seed| {
        let rows = stream(truth, model.noise, rows, seed).collect(sampling.parallel);
        loss::with_cutoff(Data::new(rows, sampling.parallel), model.noise, cutoff)
    })
}

pub(crate) fn population(truth: &[f64], noise: f64) -> Box<dyn Objective> {
    let variance = noise * noise;
    let mean_square = dot(truth, truth) + truth.len() as f64 * variance;
    Box::new(Population {
        design: Design::default(),
        signal: truth.to_vec(),
        partials: Box::new(move |a, c| quadrature::expected_loss(variance, a, c)),
        constant: loss::constant(truth.len(), variance, mean_square),
        em_step_size: Some(variance),
    })
}
