//! The facts about a model that the fit and its report need.

use std::fmt;

use flatrate_core::Criterion;
use flatrate_models::Noise;

use crate::{Estimate, Signal};

/// What kind of model is fitted.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// Its name on the command line.
    pub name: String,
    /// Its settings, in words.
    pub settings: Vec<String>,
    /// What its loss is.
    pub criterion: Criterion,
    /// Whether it needs a response.
    pub is_regression: bool,
    /// Whether −θ fits as well as θ.
    pub ignores_sign: bool,
    pub(crate) has_em: bool,
    /// Absent if the model has no σ apart from θ.
    pub(crate) noise: Option<Noise>,
    /// For a mixture with free means and weights.
    pub(crate) components: Option<usize>,
    /// Whether standard errors apply even without a signal.
    pub(crate) is_linear: bool,
    /// What follows for the estimate if the null model fits as well.
    pub(crate) without_signal: String,
    /// Whether a signal is known to make the model regular.
    pub(crate) signal_makes_regular: bool,
}

impl Description {
    /// A model with one vector θ, no σ and no symmetry.
    pub(crate) fn new(name: &str, criterion: Criterion, is_regression: bool) -> Self {
        Self {
            name: name.to_owned(),
            settings: Vec::new(),
            criterion,
            is_regression,
            ignores_sign: false,
            has_em: false,
            noise: None,
            components: None,
            is_linear: false,
            without_signal: format!("{NO_SIGNAL} {}", slow_rate(4)),
            signal_makes_regular: true,
        }
    }

    /// A mixture of normal laws, whose σ is estimated unless `sigma` gives it.
    pub(crate) fn normal_mixture(name: &str, is_regression: bool, sigma: Option<f64>) -> Self {
        Self {
            settings: vec![if sigma.is_some() { "σ given" } else { "σ estimated" }.into()],
            has_em: true,
            noise: Some(sigma.map_or(Noise::Estimated, Noise::Known)),
            ..Self::new(name, Criterion::Likelihood, is_regression)
        }
    }

    /// What `signal` means for the accuracy of the estimate.
    pub fn meaning(&self, signal: Signal) -> &str {
        match signal {
            Signal::None => &self.without_signal,
            _ if !self.signal_makes_regular => {
                "The null model is rejected. Any standard errors assume that the model is regular here."
            }
            Signal::Weak => {
                "The signal is real, but small beside the noise. The error shrinks as n^(−1/2) \
                 with a large constant, and standard errors are rough."
            }
            Signal::Strong => "The error shrinks as n^(−1/2), the usual rate.",
        }
    }

    /// What follows if the other features add nothing to an intercept that keeps the model regular.
    pub(crate) fn with_intercept_alone(&self) -> String {
        let accuracy = match self.signal_makes_regular {
            true => "The error still shrinks as n^(−1/2).",
            false => "Any standard errors assume that the model is regular here.",
        };
        format!("The intercept alone fits as well. {accuracy}")
    }

    /// Whether differences of its loss are measured as those of a log-likelihood are.
    pub(crate) fn is_likelihood(&self) -> bool {
        self.criterion != Criterion::LeastSquares
    }

    /// σ, if it is given.
    pub(crate) fn sigma(&self) -> Option<f64> {
        if let Some(Noise::Known(sigma)) = self.noise { Some(sigma) } else { None }
    }

    pub(crate) fn estimates_sigma(&self) -> bool {
        self.noise == Some(Noise::Estimated)
    }

    /// How many vectors [`Estimate::theta`] holds.
    pub(crate) fn vectors(&self) -> usize {
        self.components.unwrap_or(1)
    }

    /// All parameters, with the weights and σ, if each vector has the length `dim`.
    pub(crate) fn free_parameters(&self, dim: usize) -> usize {
        self.vectors() * (dim + 1) - 1 + usize::from(self.estimates_sigma())
    }

    /// The most rows that vectors of length `dim` can fit exactly.
    pub(crate) fn interpolated_rows(&self, dim: usize) -> usize {
        if self.is_regression { dim } else { self.vectors() }
    }

    /// The fewest rows that can determine the parameters.
    pub(crate) fn fewest_rows(&self, dim: usize) -> usize {
        self.interpolated_rows(dim) + usize::from(self.estimates_sigma())
    }

    /// The same model for data that was divided by `unit`.
    pub(crate) fn in_units(&self, unit: f64) -> Self {
        let noise = self.sigma().map(|sigma| Noise::Known(sigma / unit)).or(self.noise);
        Self { noise, ..self.clone() }
    }

    /// The estimate with this `theta`, even weights, and `spread` for a σ that is not given.
    pub(crate) fn estimate(&self, theta: Vec<f64>, spread: f64) -> Estimate {
        let count = self.components.unwrap_or(0);
        let sigma = self.noise.map(|_| self.sigma().unwrap_or(spread));
        Estimate { theta, weights: vec![1.0 / count as f64; count], sigma }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        self.settings.iter().try_for_each(|setting| write!(formatter, ", {setting}"))
    }
}

pub(crate) const NO_SIGNAL: &str = "θ = 0 fits as well, so the estimate may be all noise.";

pub(crate) fn slow_rate(root: usize) -> String {
    format!("Its error shrinks as n^(−1/{root}) or slower, and standard errors do not apply.")
}
