//! The generalised linear model y = (xᵀθ*)ᵖ + σ·ε, with Gaussian features.
//!
//! For p ≥ 2 and θ* = 0 its loss is flat at the truth, and the error falls as n^(−1/2p).

mod design;
mod loss;

use flatrate_core::vector::{distance, distance_up_to_sign, dot};
use flatrate_core::{
    Domain, Entry, Model, Objective, Route, Sample, Sampling, Seed, Setting, SettingError, Settings,
};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{Shape, Stream, Variates, project};

pub(crate) use design::Design;
pub use loss::{loss, residual_loss};

use crate::population::{Partials, Population};
use crate::{Data, Truth, split_sample};

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "glm",
    summary: "regression on normal features x: y = (xᵀθ*)^p + noise",
    settings: &[
        Setting::new("power", Domain::Whole(1, 64), 2.0, "the power p"),
        Truth::DIM,
        Truth::SIGNAL,
        Truth::VECTOR,
        Setting::new("noise", Domain::AtLeast(0.0), 1.0, "the scale σ of the noise"),
        Setting::new(
            "condition",
            Domain::AtLeast(1.0),
            1.0,
            "the condition number κ of the features' covariance",
        ),
        Setting::optional(
            "tails",
            Domain::AtLeast(1.0),
            "degrees of freedom: the noise is σ times Student's t, not normal",
        ),
    ],
    construct: |settings| Ok(Box::new(Glm::new(settings)?)),
};

/// The model with its settings fixed.
#[derive(Clone, Debug)]
pub struct Glm {
    power: usize,
    truth: Truth,
    noise: f64,
    condition: f64,
    design: Design,
    tails: Option<f64>,
}

impl Glm {
    /// From the settings of [`ENTRY`]; absent ones take their defaults.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let settings = ENTRY.complete(settings)?;
        let (truth, condition) = (Truth::new(&settings)?, settings.number("condition")?);
        if truth.dim == 1 && condition != 1.0 {
            return Err(SettingError::new("condition", "`condition` must be 1 when `dim` is 1"));
        }
        Ok(Self {
            power: settings.whole("power")?,
            noise: settings.number("noise")?,
            design: Design::new(truth.dim, condition),
            tails: settings.number("tails").ok(),
            truth,
            condition,
        })
    }

    /// `rows` rows of the model at `truth`.
    pub fn stream(&self, truth: &[f64], rows: usize, seed: Seed) -> Stream {
        let (model, truth) = (self.clone(), truth.to_vec());
        Stream::new(self.shape(rows), move |chunk, strips| {
            let mut variates = Variates::new(seed.index(chunk as u64).rng());
            variates.normal(strips);
            if let Some(freedom) = model.tails {
                for block in strips.chunks_exact_mut(truth.len() + 1) {
                    variates.student(freedom, &mut block[truth.len()..]);
                }
            }
            dispatch!(simd => model.respond(simd, &truth, strips));
        })
    }

    /// Turns standardised features and noise into rows.
    #[inline(always)]
    fn respond<S: Simd>(&self, simd: S, truth: &[f64], strips: &mut [Strip]) {
        for block in strips.chunks_exact_mut(truth.len() + 1) {
            self.design.correlate(simd, block);
            let mean = loss::raise(project(simd, block, truth), self.power);
            let y = &mut block[truth.len()];
            y.set(y.pack(simd).mul_add(self.noise, mean));
        }
    }

    fn shape(&self, rows: usize) -> Shape {
        Shape { rows, dim: self.truth.dim, response: true }
    }

    /// Whether rounding ½y² could hide the gaps of about σ²/n by which iterates are compared.
    fn needs_residuals(&self, sampling: &Sampling) -> bool {
        let square = odd_factorial(self.power) * self.truth.signal.powi(2 * self.power as i32);
        square * f64::EPSILON * sampling.rows() as f64 > 1e-3 * self.noise * self.noise
    }

    /// Whether moments will serve at every θ, so that the rows need not be kept.
    fn streams(&self, rows: usize, sampling: &Sampling) -> bool {
        let cancellation = (self.truth.dim as f64 * self.condition).powi(self.power as i32);
        sampling.route == Route::Fastest
            && !self.needs_residuals(sampling)
            && loss::moments_pay(self.shape(rows), self.power)
            && 2.0 * cancellation <= loss::LARGEST_CANCELLATION
    }

    fn noise_variance(&self) -> Option<f64> {
        let unit = self.tails.map_or(Some(1.0), |nu| (nu > 2.0).then(|| nu / (nu - 2.0)))?;
        Some(unit * self.noise * self.noise)
    }
}

impl Model for Glm {
    fn dim(&self) -> usize {
        self.truth.dim
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.truth.draw(seed)
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        split_sample(sampling, |rows, seed| {
            let stream = self.stream(truth, rows, seed);
            let data = match self.streams(rows, sampling) {
                true => Data::new(stream, sampling.parallel),
                false => Data::new(stream.collect(sampling.parallel), sampling.parallel),
            };
            match self.needs_residuals(sampling) {
                true => residual_loss(data, self.power),
                false => loss(data, self.power, sampling.route),
            }
        })
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        match self.power % 2 {
            0 => distance_up_to_sign(theta, truth),
            _ => distance(theta, truth),
        }
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        let held = |rows| match self.streams(rows, sampling) {
            true => self.shape(rows.min(self.shape(rows).chunk_rows())).bytes(),
            false => self.shape(rows).bytes() + 8.0 * rows as f64,
        };
        held(sampling.training) + held(sampling.validation)
    }

    fn population(&self, truth: &[f64]) -> Option<Box<dyn Objective>> {
        let (power, signal) = (self.power, self.design.covariance_times(truth));
        let b = dot(truth, &signal);
        Some(Box::new(Population {
            design: self.design.clone(),
            signal,
            partials: Box::new(move |a, c| expected_loss(power, a, b, c)),
            constant: (self.noise_variance()? + odd_factorial(power) * b.powi(power as i32)) / 2.0,
            em_step_size: None,
        }))
    }

    fn error_unit(&self) -> f64 {
        let (power, signal) = (self.power as f64, self.truth.signal);
        let isotropic = if signal == 0.0 {
            self.noise.powf(power.recip())
        } else {
            self.noise / signal.powf(power - 1.0)
        };
        isotropic * self.condition.sqrt()
    }

    fn separation(&self) -> Option<f64> {
        self.truth.separation().filter(|_| self.power > 1)
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        self.noise_variance()?;
        let gamma = if self.truth.signal == 0.0 { self.power as f64 - 1.0 } else { 0.0 };
        Some((2.0 * gamma, gamma))
    }
}

/// (2k − 1)!!, the 2k-th moment of a standard normal.
pub(crate) fn odd_factorial(k: usize) -> f64 {
    (1..=k).map(|i| (2 * i - 1) as f64).product()
}

/// ½·E u²ᵖ − E uᵖvᵖ for centred Gaussians of variances a and b and covariance c.
fn expected_loss(power: usize, a: f64, b: f64, c: f64) -> Partials {
    let derivatives = |x: f64, k: usize| {
        let lowered = |by: usize| k.checked_sub(by).map_or(0.0, |k| x.powi(k as i32));
        [lowered(0), k as f64 * lowered(1), (k * k - k) as f64 * lowered(2)]
    };
    let mut sum = Partials::default();
    let mut add = |weight: f64, of_a: usize, of_c: usize| {
        let (a, c) = (derivatives(a, of_a).map(|x| weight * x), derivatives(c, of_c));
        sum.value += a[0] * c[0];
        sum.a += a[1] * c[0];
        sum.c += a[0] * c[1];
        sum.aa += a[2] * c[0];
        sum.ac += a[1] * c[1];
        sum.cc += a[0] * c[2];
    };
    add(odd_factorial(power) / 2.0, power, 0);
    // The pairings of the 2p factors in which j pairs lie within each of uᵖ and vᵖ.
    let mut pairings: f64 = (1..=power).map(|i| i as f64).product();
    for j in 0..=power / 2 {
        let across = power - 2 * j;
        add(-pairings * b.powi(j as i32), j, across);
        pairings *= (across * across - across) as f64 / (4 * (j + 1) * (j + 1)) as f64;
    }
    sum
}
