//! The models that can be fitted, and the choice of one.

mod glm;
mod mixture;
mod registered;
mod symmetric;

use std::fmt;
use std::sync::Arc;

use flatrate_core::{Domain, Entry, Factory, Registry, Setting, Settings};
use registered::Registered;

use crate::family::Family;
use crate::{Description, Result};

const BUILT_IN: [Entry<dyn Family>; 4] =
    [glm::ENTRY, symmetric::GMM, symmetric::MIXED_REGRESSION, mixture::ENTRY];
const SIGMA: Setting = Setting::optional("sigma", Domain::POSITIVE, "σ, if it is known");

/// A built-in model. A `sigma` of `None` is estimated.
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
    /// Whether it needs a response.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Glm { .. } | Self::MixedRegression { .. })
    }

    fn family(self) -> Result<Box<dyn Family>> {
        let (none, whole) =
            (Settings::default(), |key, count| Settings::default().with(key, count as f64));
        let (entry, settings, sigma) = match self {
            Self::Glm { power } => (glm::ENTRY, whole("power", power), None),
            Self::Gmm { sigma } => (symmetric::GMM, none, sigma),
            Self::MixedRegression { sigma } => (symmetric::MIXED_REGRESSION, none, sigma),
            Self::Mixture { components, sigma } => {
                (mixture::ENTRY, whole("components", components), sigma)
            }
        };
        Ok(entry.build(&sigma.into_iter().fold(settings, |all, sigma| all.with("sigma", sigma)))?)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family() {
            Ok(family) => family.description().fmt(formatter),
            Err(_) => write!(formatter, "{self:?}"),
        }
    }
}

/// The model to fit.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelChoice {
    /// A built-in model.
    BuiltIn(Model),
    /// A model's name, as for `--model`, and its settings. It is built in, or else a model of the
    /// registry that is [`flatrate_core::Fittable`].
    Named(String, Settings),
}

impl From<Model> for ModelChoice {
    fn from(model: Model) -> Self {
        Self::BuiltIn(model)
    }
}

impl ModelChoice {
    /// What kind of model it is, or what is wrong with its name or settings.
    pub fn describe(&self, registry: &Registry) -> Result<Description> {
        Ok(self.family(registry)?.description())
    }

    pub(crate) fn family(&self, registry: &Registry) -> Result<Box<dyn Family>> {
        match self {
            Self::BuiltIn(model) => model.family(),
            Self::Named(name, settings) => find(name, settings, registry),
        }
    }
}

/// The registry comes first, so that a plug-in can replace a built-in model.
fn find(name: &str, settings: &Settings, registry: &Registry) -> Result<Box<dyn Family>> {
    let is_fittable =
        |factory: Arc<Factory<_>>| Registered::new(&factory, &Settings::default()).is_ok();
    let built_in = BUILT_IN.into_iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
    match built_in.filter(|_| !registry.model(name).is_ok_and(is_fittable)) {
        Some(entry) => Ok(entry.build(settings)?),
        None => Ok(Box::new(Registered::new(&*registry.model(name)?, settings)?)),
    }
}
