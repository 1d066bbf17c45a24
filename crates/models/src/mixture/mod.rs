//! A mixture of K Gaussians with free means and weights, and one spherical variance.
//!
//! With K too large and σ known, the mixing measure converges as about n^(−1/4) in the
//! Wasserstein-2 distance (Ho and Nguyen, arXiv 1501.02497).

mod layout;
mod loss;
mod posterior;
mod statistics;
mod transport;

use flatrate_core::vector::add_scaled;
use flatrate_core::{
    Domain, Entry, Model, Sample, Sampling, Seed, Setting, SettingError, Settings,
};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{Shape, Stream, Variates};

pub use layout::{Components, Layout};
pub use loss::MixtureLoss;

use crate::{Noise, Truth, split_sample};

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "mixture",
    summary: "K Gaussians with free means and weights; the error is the Wasserstein-2 distance",
    settings: &[
        Setting::new("components", Domain::Whole(1, 64), 2.0, "the number K of fitted components"),
        Setting::new(
            "true_components",
            Domain::Whole(1, 64),
            1.0,
            "the true number; they have equal weights, and means evenly spaced from θ* to −θ*",
        ),
        Truth::DIM,
        Truth::SIGNAL,
        Truth::VECTOR,
        Setting::new("noise", Domain::POSITIVE, 1.0, "the standard deviation σ of a component"),
        Setting::new(
            "estimate_noise",
            Domain::Whole(0, 1),
            0.0,
            "1 to estimate σ, 0 if it is known",
        ),
    ],
    construct: |settings| Ok(Box::new(Mixture::new(settings)?)),
};

/// The model with its settings fixed.
#[derive(Clone, Debug)]
pub struct Mixture {
    layout: Layout,
    true_components: usize,
    outermost: Truth,
    noise: f64,
}

impl Mixture {
    /// From the settings of [`ENTRY`]; absent ones take their defaults.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let settings = ENTRY.complete(settings)?;
        let (outermost, noise) = (Truth::new(&settings)?, settings.number("noise")?);
        let components = settings.whole("components")?;
        let true_components = settings.whole("true_components")?;
        if true_components > components {
            let message = format!(
                "`true_components` is {true_components}, but only {components} are fitted; \
                 raise `components`"
            );
            return Err(SettingError::new("true_components", message));
        }
        if true_components > 1 && outermost.signal == 0.0 {
            let message = "the true components all lie at 0; set `signal` to move them apart";
            return Err(SettingError::new("true_components", message));
        }
        let estimated = settings.whole("estimate_noise")? == 1;
        let fitted_noise = if estimated { Noise::Estimated } else { Noise::Known(noise) };
        let layout = Layout { components, dim: outermost.dim, noise: fitted_noise };
        Ok(Self { layout, true_components, outermost, noise })
    }

    /// How to read θ, and to make it.
    pub fn layout(&self) -> Layout {
        self.layout
    }
}

/// `rows` rows of the mixture of `components`.
pub fn stream(components: &Components, rows: usize, seed: Seed) -> Stream {
    let components = components.clone();
    let dim = components.means.len() / components.weights.len();
    let is_standard = components.noise == 1.0 && components.means.iter().all(|&x| x == 0.0);
    Stream::new(Shape { rows, dim, response: false }, move |chunk, strips| {
        let mut variates = Variates::new(seed.index(chunk as u64).rng());
        variates.normal(strips);
        if !is_standard {
            let mut uniforms = vec![Strip::ZERO; strips.len() / dim];
            variates.uniform(&mut uniforms);
            dispatch!(simd => place(simd, strips, &uniforms, &components, dim));
        }
    })
}

/// Moves each row of standard noise to the component that its uniform variate selects.
#[inline(always)]
fn place<S: Simd>(simd: S, strips: &mut [Strip], uniforms: &[Strip], of: &Components, dim: usize) {
    for (block, uniform) in strips.chunks_exact_mut(dim).zip(uniforms) {
        for (j, strip) in block.iter_mut().enumerate() {
            let (mut centre, mut below) = (Pack::<S>::splat(simd, of.means[j]), 0.0);
            for k in 1..of.weights.len() {
                below += of.weights[k - 1];
                let mean = splat(simd, of.means[k * dim + j]);
                for v in 0..VECTORS {
                    centre.0[v] = uniform.load(simd, v).simd_gt(below).select(mean, centre.0[v]);
                }
            }
            strip.set(strip.pack(simd).mul_add(of.noise, centre));
        }
    }
}

impl Model for Mixture {
    fn dim(&self) -> usize {
        self.layout.parameters()
    }

    /// The fitted components take the true ones in turn, and split their weights evenly.
    fn truth(&self, seed: Seed) -> Vec<f64> {
        let (fitted, distinct) = (self.layout.components, self.true_components);
        let outermost = self.outermost.draw(seed);
        let (mut means, mut weights) = (Vec::new(), Vec::new());
        for place in (0..distinct).cycle().take(fitted) {
            let position = 1.0 - 2.0 * place as f64 / (distinct - 1).max(1) as f64;
            means.extend(outermost.iter().map(|x| position * x));
            weights.push(1.0 / (fitted - place).div_ceil(distinct) as f64);
        }
        self.layout.pack(&Components { means, weights, noise: self.noise })
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        let (truth, Sampling { route, parallel, .. }) = (self.layout.unpack(truth), *sampling);
        let Layout { components, noise, .. } = self.layout;
        split_sample(sampling, |rows, seed| {
            let rows = stream(&truth, rows, seed).collect(parallel);
            Box::new(MixtureLoss::new(rows, components, noise, route, parallel))
        })
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        self.layout.unpack(theta).wasserstein(&self.layout.unpack(truth))
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        8.0 * sampling.rows() as f64 * self.layout.dim as f64
    }

    /// Moves the means alone, by `distance` in root mean square.
    fn start(&self, truth: &[f64], distance: f64, seed: Seed) -> Vec<f64> {
        let Layout { components, dim, .. } = self.layout;
        let (mut start, length) = (truth.to_vec(), distance * (components as f64).sqrt());
        add_scaled(&mut start, length, &seed.direction(components * dim));
        start
    }

    /// A spare component slows the rate to n^(−1/4), and to less if σ is estimated.
    fn known_rate(&self, n: f64) -> Option<f64> {
        let exponent = if self.layout.components > self.true_components { 0.25 } else { 0.5 };
        Some(self.noise * (self.layout.dim as f64 / n).powf(exponent))
    }

    fn has_em(&self) -> bool {
        true
    }
}
