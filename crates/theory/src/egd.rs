//! EGD: Theorem 1 and Corollary 1 on the population loss, Theorem 2 on a sample loss.

use std::ops::RangeInclusive;

use crate::Constants;
use crate::exact::egd_ratio;

impl Constants {
    /// The η that Theorem 1 admits with `beta`, for a constant C = `gap` ≥ Δ₀.
    pub fn population_etas(&self, beta: f64, gap: f64) -> Option<RangeInclusive<f64>> {
        let (alpha, q) = (self.alpha, self.q());
        let unit = gap.powf(alpha / q);
        let least = 2.0 * (1.0 - beta.powf(q / alpha)) / (self.c2 * self.c2 * beta);
        let greatest = (self.c2 / q).powf(alpha) / self.c1;
        (least <= greatest).then_some(least / unit..=greatest / unit)
    }

    /// The least β for which Theorem 1 admits some η.
    pub fn least_population_beta(&self) -> f64 {
        least_beta(|beta| self.population_etas(beta, 1.0).is_some())
    }

    /// Theorem 1: Δₜ is at most this. [`distance_bound`](Self::distance_bound) of it is Corollary 1.
    pub fn egd_gap_bound(&self, beta: f64, gap: f64, t: usize) -> f64 {
        gap * beta.powf(t as f64 * self.q() / self.alpha)
    }

    /// The η that Theorem 2 admits with `beta`, for a constant R = `start` ≥ r₀.
    pub fn sample_etas(&self, beta: f64, start: f64) -> Option<RangeInclusive<f64>> {
        let least = 4.0 * (1.0 - egd_ratio(self.alpha, beta)) / (self.mu * beta);
        let (greatest, unit) = (self.greatest_gd_eta(1.0), start.powf(self.alpha));
        (least <= greatest).then_some(least / unit..=greatest / unit)
    }

    /// The least β for which Theorem 2 admits some η.
    pub fn least_sample_beta(&self) -> f64 {
        least_beta(|beta| self.sample_etas(beta, 1.0).is_some())
    }

    /// Theorem 2: rₜ is at most this until it reaches the
    /// [`statistical_radius`](Self::statistical_radius).
    pub fn egd_distance_bound(&self, beta: f64, start: f64, t: usize) -> f64 {
        start * beta.powf(t as f64 / self.alpha)
    }

    /// Theorem 2: the step by which some iterate is within `radius`; infinite if β = 1.
    pub fn egd_steps(&self, beta: f64, start: f64, radius: f64) -> f64 {
        (self.alpha * (start / radius).ln() / beta.recip().ln()).ceil().max(0.0)
    }
}

/// Bisects for the least β in (0, 1] that is admissible. Every larger one is too.
fn least_beta(admissible: impl Fn(f64) -> bool) -> f64 {
    let (mut below, mut above) = (0.0f64, 1.0);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = below.midpoint(above);
        if admissible(middle) { above = middle } else { below = middle }
    }
    above
}
