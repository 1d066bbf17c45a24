//! What the even mixtures of two components at ±θ* have in common.

use flatrate_core::vector::{add_scaled, distance_up_to_sign};
use flatrate_core::{Model, Objective, Sample, Sampling, Seed, SettingError, Settings};

use crate::glm::Glm;
use crate::{Truth, gmm, gmm_unknown_noise, mixed_regression};

/// `gmm`, `gmm-unknown-noise` or `mixed-regression`, with its settings fixed.
pub(crate) struct EvenPair {
    pub truth: Truth,
    pub noise: f64,
    kind: Kind,
}

pub(crate) enum Kind {
    KnownNoise,
    UnknownNoise,
    /// The likelihood is even in each y, and the noise symmetric, so this linear model draws the
    /// rows without a sign.
    Regression(Glm),
}

impl EvenPair {
    pub fn build(settings: &Settings, kind: Kind) -> Result<Box<dyn Model>, SettingError> {
        Ok(Box::new(Self { truth: Truth::new(settings)?, noise: settings.number("noise")?, kind }))
    }
}

impl Model for EvenPair {
    fn dim(&self) -> usize {
        self.truth.dim
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.truth.draw(seed)
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        match &self.kind {
            Kind::KnownNoise => gmm::sample(self, truth, sampling),
            Kind::UnknownNoise => gmm_unknown_noise::sample(self.noise, truth, sampling),
            Kind::Regression(glm) => mixed_regression::sample(glm, self.noise, truth, sampling),
        }
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        distance_up_to_sign(theta, truth)
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        let (rows, dim) = (sampling.rows() as f64, self.dim() as f64);
        match self.kind {
            Kind::Regression(_) => 8.0 * (rows * (dim + 2.0) + 4.0 * dim * dim),
            _ => 8.0 * rows * (dim + 1.0),
        }
    }

    fn start(&self, truth: &[f64], distance: f64, seed: Seed) -> Vec<f64> {
        let mut start = truth.to_vec();
        add_scaled(&mut start, distance, &seed.direction(truth.len()));
        if let Kind::UnknownNoise = self.kind {
            gmm_unknown_noise::leave_room(&mut start, truth, self.noise);
        }
        start
    }

    fn has_em(&self) -> bool {
        true
    }

    fn population(&self, truth: &[f64]) -> Option<Box<dyn Objective>> {
        matches!(self.kind, Kind::KnownNoise).then(|| gmm::population(truth, self.noise))
    }

    /// The hidden sign inflates the error where the signal is weaker than the noise.
    fn error_unit(&self) -> f64 {
        let unit =
            if let Kind::Regression(glm) = &self.kind { glm.error_unit() } else { self.noise };
        unit * self.separation().map_or(1.0, |signal| (self.noise / signal).max(1.0))
    }

    fn separation(&self) -> Option<f64> {
        self.truth.separation()
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        Some(match self.kind {
            _ if self.truth.signal != 0.0 => (0.0, 0.0),
            // The profile absorbs the rows' second moment, so the noise enters with the fourth.
            Kind::UnknownNoise if self.truth.dim == 1 => (6.0, 3.0),
            _ => (2.0, 1.0),
        })
    }
}
