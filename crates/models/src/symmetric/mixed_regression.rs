//! Mixed linear regression y = ±xᵀθ* + σ·ε, with a fair hidden sign and σ known.
//!
//! At θ* = 0 the error falls as (d/n)^(1/4), and EM needs √(n/d) steps (Kwon, Ho and Caramanis,
//! arXiv 2006.02601).

use flatrate_core::vector::distance_up_to_sign;
use flatrate_core::{
    Domain, Entry, Model, Sample, Sampling, Seed, Setting, SettingError, Settings,
};

use super::SymmetricLoss;
use crate::glm::Glm;
use crate::{Noise, Truth, split_sample};

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "mixed-regression",
    summary: "linear regression with a hidden sign: y = ±xᵀθ* + noise",
    settings: &[
        Truth::DIM,
        Truth::SIGNAL,
        Truth::VECTOR,
        Setting::new("noise", Domain::POSITIVE, 1.0, "the standard deviation σ of the noise"),
        Setting::new("condition", Domain::AtLeast(1.0), 1.0, "as for `glm`"),
    ],
    construct: |settings| Ok(Box::new(MixedRegression::new(settings)?)),
};

/// The model with its settings fixed.
#[derive(Clone, Debug)]
pub struct MixedRegression {
    /// The likelihood is even in each y, and the noise symmetric, so no sign need be drawn.
    unsigned: Glm,
    noise: f64,
    truth: Truth,
}

impl MixedRegression {
    /// From the settings of [`ENTRY`]; absent ones take their defaults.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let settings = ENTRY.complete(settings)?;
        Ok(Self {
            noise: settings.number("noise")?,
            truth: Truth::new(&settings)?,
            unsigned: Glm::new(&settings.with("power", 1.0))?,
        })
    }
}

impl Model for MixedRegression {
    fn dim(&self) -> usize {
        self.unsigned.dim()
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.unsigned.truth(seed)
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        let Sampling { route, parallel, .. } = *sampling;
        split_sample(sampling, |rows, seed| {
            let rows = self.unsigned.stream(truth, rows, seed).collect(parallel);
            Box::new(SymmetricLoss::regression(rows, Noise::Known(self.noise), route, parallel))
        })
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        distance_up_to_sign(theta, truth)
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        let dim = self.dim() as f64;
        8.0 * (sampling.rows() as f64 * (dim + 2.0) + 4.0 * dim * dim)
    }

    fn has_em(&self) -> bool {
        true
    }

    fn error_unit(&self) -> f64 {
        self.unsigned.error_unit() * self.truth.sign_inflation(self.noise)
    }

    fn separation(&self) -> Option<f64> {
        self.truth.separation()
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        Some(if self.truth.signal == 0.0 { (2.0, 1.0) } else { (0.0, 0.0) })
    }
}
