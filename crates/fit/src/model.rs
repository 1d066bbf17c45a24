//! The four models, behind one interface.

use std::fmt;

use flatrate_core::Domain;
use flatrate_models::Noise;

use crate::Result;

const HIGHEST_POWER: usize = 64;
const MOST_COMPONENTS: usize = 100;

/// A model that can be fitted. A `sigma` of `None` is estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// y = (xᵀθ)^power + noise, by least squares.
    Glm {
        /// From 1 to 64.
        power: usize,
    },
    /// x = ±θ + σ·ε.
    Gmm {
        /// σ.
        sigma: Option<f64>,
    },
    /// y = ±xᵀθ + σ·ε.
    MixedRegression {
        /// σ.
        sigma: Option<f64>,
    },
    /// Normal components with free means and weights, and one spherical variance σ².
    Mixture {
        /// From 1 to 100.
        components: usize,
        /// σ.
        sigma: Option<f64>,
    },
}

impl Model {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Glm { .. } => "glm",
            Self::Gmm { .. } => "gmm",
            Self::MixedRegression { .. } => "mixed-regression",
            Self::Mixture { .. } => "mixture",
        }
    }

    /// Whether it needs a response.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Glm { .. } | Self::MixedRegression { .. })
    }

    pub(super) fn check(self) -> Result<()> {
        let whole = |key, count, most| Domain::Whole(1, most).check(key, &(count as f64).into());
        match self {
            Self::Glm { power } => whole("power", power, HIGHEST_POWER)?,
            Self::Mixture { components, .. } => whole("components", components, MOST_COMPONENTS)?,
            _ => {}
        }
        Ok(self.sigma().map_or(Ok(()), |sigma| Domain::POSITIVE.check("sigma", &sigma.into()))?)
    }

    /// σ, if it is given.
    pub(super) fn sigma(self) -> Option<f64> {
        match self {
            Self::Glm { .. } => None,
            Self::Gmm { sigma } | Self::MixedRegression { sigma } | Self::Mixture { sigma, .. } => {
                sigma
            }
        }
    }

    pub(super) fn is_likelihood(self) -> bool {
        !matches!(self, Self::Glm { .. })
    }

    pub(super) fn estimates_sigma(self) -> bool {
        self.is_likelihood() && self.sigma().is_none()
    }

    /// The power to which the model raises its prediction.
    pub(super) fn power(self) -> usize {
        if let Self::Glm { power } = self { power } else { 1 }
    }

    /// How many vectors [`Estimate::theta`] holds.
    pub(super) fn vectors(self) -> usize {
        if let Self::Mixture { components, .. } = self { components } else { 1 }
    }

    pub(super) fn parameters(self, dim: usize) -> usize {
        self.vectors() * (dim + 1) - 1 + usize::from(self.estimates_sigma())
    }

    /// Whether −θ fits as well as θ.
    pub fn ignores_sign(self) -> bool {
        match self {
            Self::Glm { power } => power % 2 == 0,
            Self::Gmm { .. } | Self::MixedRegression { .. } => true,
            Self::Mixture { .. } => false,
        }
    }

    /// The same model for data that was divided by `unit`.
    pub(super) fn in_units(mut self, unit: f64) -> Self {
        if let Self::Gmm { sigma } | Self::MixedRegression { sigma } | Self::Mixture { sigma, .. } =
            &mut self
        {
            *sigma = sigma.map(|sigma| sigma / unit);
        }
        self
    }

    pub(super) fn noise(self) -> Noise {
        self.sigma().map_or(Noise::Estimated, Noise::Known)
    }

    /// The estimate with this `theta`, even weights, and `spread` for a σ that is not given.
    pub(super) fn estimate(self, theta: Vec<f64>, spread: f64) -> Estimate {
        let count = if let Self::Mixture { components, .. } = self { components } else { 0 };
        let sigma = self.is_likelihood().then(|| self.sigma().unwrap_or(spread));
        Estimate { theta, weights: vec![1.0 / count as f64; count], sigma }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())?;
        match *self {
            Self::Glm { power } => return write!(formatter, ", power {power}"),
            Self::Mixture { components, .. } => write!(formatter, ", {components} component(s)")?,
            _ => {}
        }
        formatter.write_str(if self.estimates_sigma() { ", σ estimated" } else { ", σ given" })
    }
}

/// A model's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// θ, with any intercept first; for `mixture`, the means end to end.
    pub theta: Vec<f64>,
    /// The weights of `mixture`'s components; otherwise empty.
    pub weights: Vec<f64>,
    /// σ, given or estimated; `glm` has none.
    pub sigma: Option<f64>,
}
