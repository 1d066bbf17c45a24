//! The mixture ½·N(−θ*, σ²I) + ½·N(θ*, σ²I) with σ unknown, and profiled out.
//!
//! σ² = (mean ‖x‖² − ‖θ‖²)/d holds after every EM step and at every stationary point, so the loss
//! is the likelihood along that curve: a function of θ alone, infinite where σ² ≤ 0.
//!
//! At θ* = 0 the error falls as n^(−1/8) for d = 1 and as n^(−1/4) above (Dwivedi, Ho, Khamaru,
//! Wainwright, Jordan and Yu, arXiv 1902.00194). `egd` on this loss is the ELU algorithm of Ren, Cui,
//! Sanghavi and Ho (arXiv 2205.11078).

use std::cell::OnceCell;

use flatrate_core::vector::{add_scaled, distance_up_to_sign, dot, norm, scale};
use flatrate_core::{Entry, Model, Sample, Sampling, Seed, SettingError, Settings};

use super::SymmetricLoss;
use super::statistics::Statistics;
use crate::{Truth, gmm, split_sample};

/// A start implies at least this share of the true σ².
const LEAST_START_VARIANCE: f64 = 0.25;

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "gmm-unknown-noise",
    summary: "an even mixture of two Gaussians at ±θ*, with σ unknown and profiled out",
    settings: gmm::ENTRY.settings,
    construct: |settings| Ok(Box::new(GmmUnknownNoise::new(settings)?)),
};

/// The model with its settings fixed.
#[derive(Clone, Debug)]
pub struct GmmUnknownNoise {
    truth: Truth,
    noise: f64,
}

impl GmmUnknownNoise {
    /// From the settings of [`ENTRY`]; absent ones take their defaults.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let settings = ENTRY.complete(settings)?;
        Ok(Self { truth: Truth::new(&settings)?, noise: settings.number("noise")? })
    }
}

impl Model for GmmUnknownNoise {
    fn dim(&self) -> usize {
        self.truth.dim
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.truth.draw(seed)
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        // The training rows come first, and fix the σ that the validation rows score.
        let training_mean_square = OnceCell::new();
        split_sample(sampling, |rows, seed| {
            let rows = gmm::stream(truth, self.noise, rows, seed).collect(sampling.parallel);
            let statistics = Statistics::location(rows, sampling.route, sampling.parallel);
            let mean_square = *training_mean_square.get_or_init(|| statistics.mean_square);
            Box::new(SymmetricLoss::profiled(statistics, mean_square))
        })
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        distance_up_to_sign(theta, truth)
    }

    /// A start that would leave σ² too little room is pulled towards 0.
    fn start(&self, truth: &[f64], distance: f64, seed: Seed) -> Vec<f64> {
        let mut start = truth.to_vec();
        add_scaled(&mut start, distance, &seed.direction(truth.len()));
        let room = (1.0 - LEAST_START_VARIANCE) * truth.len() as f64 * self.noise * self.noise;
        let shrink = (dot(truth, truth) + room).sqrt() / norm(&start);
        scale(&mut start, shrink.min(1.0));
        start
    }

    fn has_em(&self) -> bool {
        true
    }

    fn error_unit(&self) -> f64 {
        self.noise * self.truth.sign_inflation(self.noise)
    }

    fn separation(&self) -> Option<f64> {
        self.truth.separation()
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        Some(match (self.truth.signal == 0.0, self.truth.dim) {
            // The profile absorbs the rows' second moment, so the noise enters with the fourth.
            (true, 1) => (6.0, 3.0),
            (true, _) => (2.0, 1.0),
            (false, _) => (0.0, 0.0),
        })
    }
}
