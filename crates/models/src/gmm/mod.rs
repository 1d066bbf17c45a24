//! The symmetric Gaussian mixture ½·N(−θ*, σ²I) + ½·N(θ*, σ²I), with σ known.
//!
//! At θ* = 0 it has one component too many: the error falls as n^(−1/4), and EM needs √n steps.

mod loss;
mod quadrature;
mod series;

use flatrate_core::vector::{distance_up_to_sign, dot};
use flatrate_core::{
    Domain, Entry, Model, Objective, Route, Sample, Sampling, Seed, Setting, SettingError, Settings,
};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{Shape, Stream, Variates};

pub use loss::{loss, mean_ln_cosh};
use series::Cutoff;

use crate::glm::Design;
use crate::population::Population;
use crate::{Data, Truth, split_sample};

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
    construct: |settings| Ok(Box::new(Gmm::new(settings)?)),
};

/// The model with its settings fixed.
#[derive(Clone, Debug)]
pub struct Gmm {
    truth: Truth,
    noise: f64,
}

impl Gmm {
    /// From the settings of [`ENTRY`]; absent ones take their defaults.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let settings = ENTRY.complete(settings)?;
        Ok(Self { truth: Truth::new(&settings)?, noise: settings.number("noise")? })
    }
}

/// `rows` rows of the mixture at ±`truth`, with σ = `noise`.
pub fn stream(truth: &[f64], noise: f64, rows: usize, seed: Seed) -> Stream {
    let truth = truth.to_vec();
    Stream::new(Shape { rows, dim: truth.len(), response: false }, move |chunk, strips| {
        let mut variates = Variates::new(seed.index(chunk as u64).rng());
        variates.normal(strips);
        if noise != 1.0 || truth.iter().any(|&x| x != 0.0) {
            let mut uniforms = vec![Strip::ZERO; strips.len() / truth.len()];
            variates.uniform(&mut uniforms);
            dispatch!(simd => shift(simd, strips, &uniforms, &truth, noise));
        }
    })
}

#[inline(always)]
fn shift<S: Simd>(simd: S, strips: &mut [Strip], uniforms: &[Strip], truth: &[f64], noise: f64) {
    for (block, uniform) in strips.chunks_exact_mut(truth.len()).zip(uniforms) {
        for k in 0..VECTORS {
            let sign = splat(simd, 1.0).copysign(uniform.load(simd, k) - 0.5);
            for (strip, &centre) in block.iter_mut().zip(truth) {
                strip.store(k, strip.load(simd, k).mul_add(noise, sign * centre));
            }
        }
    }
}

impl Model for Gmm {
    fn dim(&self) -> usize {
        self.truth.dim
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.truth.draw(seed)
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        // Validation scores the training iterates, so both need the same series.
        let cutoff = Cutoff::for_rows(sampling.training, truth.len()).filter(|cutoff| {
            sampling.route == Route::Fastest && self.truth.signal <= cutoff.radius * self.noise
        });
        split_sample(sampling, |rows, seed| {
            let rows = stream(truth, self.noise, rows, seed).collect(sampling.parallel);
            loss::with_cutoff(Data::new(rows, sampling.parallel), self.noise, cutoff)
        })
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        distance_up_to_sign(theta, truth)
    }

    fn has_em(&self) -> bool {
        true
    }

    fn population(&self, truth: &[f64]) -> Option<Box<dyn Objective>> {
        let variance = self.noise * self.noise;
        let mean_square = dot(truth, truth) + truth.len() as f64 * variance;
        Some(Box::new(Population {
            design: Design::default(),
            signal: truth.to_vec(),
            partials: Box::new(move |a, c| quadrature::expected_loss(variance, a, c)),
            constant: loss::constant(truth.len(), variance, mean_square),
            em_step_size: Some(variance),
        }))
    }

    fn error_unit(&self) -> f64 {
        self.noise * self.truth.sign_inflation(self.noise)
    }

    fn separation(&self) -> Option<f64> {
        self.truth.separation()
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        Some(if self.truth.signal == 0.0 { (2.0, 1.0) } else { (0.0, 0.0) })
    }
}
