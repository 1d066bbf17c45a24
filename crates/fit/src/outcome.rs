//! A finished fit.

use flatrate_core::Status;

use crate::scale::SAME_OPTIMUM;
use crate::{Description, Regime};

/// A fit, good or bad: see [`status`](Self::status).
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The model.
    pub model: Description,
    /// The method.
    pub optimizer: String,
    /// The columns used as features.
    pub features: Vec<String>,
    /// The column used as the response.
    pub response: Option<String>,
    /// The names of θ's coordinates, or of each mean's. For a built-in model they are the features.
    pub parameters: Vec<String>,
    /// All rows.
    pub rows: usize,
    /// Those of them that were held out.
    pub held_out: usize,
    /// The parameters.
    pub estimate: Estimate,
    /// Those of θ, from the Hessian, for a default fit in a regime where they apply.
    pub standard_errors: Option<Vec<f64>>,
    /// On all rows: half the mean squared residual, or the mean negative log-likelihood.
    pub loss: f64,
    /// Why the fit stopped.
    pub status: Stop,
    /// The steps of the run that gave the estimate.
    pub steps: usize,
    /// The step that gave the estimate: the last, unless the run stopped early or diverged.
    pub chosen_step: usize,
    /// The cost of that run.
    pub passes: f64,
    /// How the restarts compare, if there were any.
    pub restarts: Option<Restarts>,
    /// Whether the data shows a signal, if the optimum was found and the model has a null model.
    pub regime: Option<Regime>,
    /// What else the user should know.
    pub notes: Vec<String>,
}

/// A model's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// θ, with any intercept first; for `mixture`, the means end to end.
    pub theta: Vec<f64>,
    /// The weights of `mixture`'s components; otherwise empty.
    pub weights: Vec<f64>,
    /// σ, given or estimated, for the built-in mixtures.
    pub sigma: Option<f64>,
}

/// Why a fit stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The run ended so. `Converged` means that the final check found no lower point nearby.
    Ran(Status),
    /// The hold-out chose an earlier iterate, as near the optimum as a hold-out can tell.
    Early,
}

impl Stop {
    /// Whether the estimate can be used.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Early | Self::Ran(Status::Converged))
    }

    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        if let Self::Ran(status) = self { status.name() } else { "stopped-early" }
    }
}

/// How the runs from several starts compare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Restarts {
    /// All runs.
    pub runs: usize,
    /// Those that came within 0.01 of the best log-likelihood.
    pub agreeing: usize,
    /// By how much log-likelihood the best of the others falls short, if any ran on all rows.
    pub runner_up: Option<f64>,
}

impl Restarts {
    /// From each run's gap to the best; `None` for a single run.
    pub(super) fn of(gaps: impl Iterator<Item = f64>) -> Option<Self> {
        let (same, others): (Vec<f64>, Vec<f64>) = gaps.partition(|gap| gap.abs() <= SAME_OPTIMUM);
        let (runs, agreeing) = (same.len() + others.len(), same.len());
        (runs > 1).then(|| Self { runs, agreeing, runner_up: others.into_iter().reduce(f64::min) })
    }
}

impl Fit {
    /// The total log-likelihood, for the models that have one.
    pub fn log_likelihood(&self) -> Option<f64> {
        (self.model.criterion == flatrate_core::Criterion::Likelihood)
            .then(|| -(self.rows as f64) * self.loss)
    }
}
