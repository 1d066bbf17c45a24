//! Mixed linear regression y = ±xᵀθ* + σ·ε, with a fair hidden sign and σ known.
//!
//! At θ* = 0 the error falls as (d/n)^(1/4), and EM needs √(n/d) steps (Kwon, Ho and Caramanis,
//! arXiv 2006.02601).

use flatrate_core::{Domain, Entry, Model, Sample, Sampling, Setting};

use super::SymmetricLoss;
use crate::even_pair::{EvenPair, Kind};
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
    construct: |settings| {
        let unsigned = Glm::new(&settings.clone().with("power", 1.0))?;
        EvenPair::build(settings, Kind::Regression(unsigned))
    },
};

pub(crate) fn sample(unsigned: &Glm, noise: f64, truth: &[f64], sampling: &Sampling) -> Sample {
    let Sampling { route, parallel, .. } = *sampling;
    split_sample(sampling, |rows, seed| {
        let rows = unsigned.stream(truth, rows, seed).collect(parallel);
        Box::new(SymmetricLoss::regression(rows, Noise::Known(noise), route, parallel))
    })
}
