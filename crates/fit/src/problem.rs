//! A loss to minimise, and the runs of `auto` on it.

use std::ops::ControlFlow;
use std::sync::Arc;

use flatrate_core::{Budget, Cancellation, Objective, Outcome, Run, RunContext, Seed};
use flatrate_optimizers::Auto;

use crate::family::Loss;
use crate::scale::LikelihoodScale;
use crate::{Description, Regime, Restarts};

/// The limits and the randomness of a search.
#[derive(Clone)]
pub(crate) struct Effort {
    /// The number of random starts, if the user fixed it.
    pub restarts: Option<usize>,
    /// The most steps of a run.
    pub steps: usize,
    pub seed: Seed,
    pub cancellation: Cancellation,
}

/// A model on standardized rows.
pub(crate) struct Problem {
    pub model: Description,
    pub loss: Arc<dyn Loss>,
    pub scale: LikelihoodScale,
    /// The length of θ, or of each of a mixture's means.
    pub dim: usize,
    /// The null model's parameter vector, if it is known without a search.
    pub null: Option<Vec<f64>>,
    /// That of [`Family::threshold`](crate::family::Family::threshold).
    pub threshold: f64,
    pub effort: Effort,
}

/// The end of a search.
pub(crate) struct Found {
    /// The best run.
    pub outcome: Outcome,
    /// How the others compare, if there were any.
    pub restarts: Option<Restarts>,
    /// Whether the search ended without evidence that it had found the best optimum.
    pub gave_up: bool,
    /// The null model's loss, if it took the search to find it.
    pub null_value: Option<f64>,
}

impl From<Outcome> for Found {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, restarts: None, gave_up: false, null_value: None }
    }
}

impl Problem {
    pub fn value(&self, theta: &[f64]) -> f64 {
        self.loss.objective().value(theta)
    }

    pub fn null_value(&self) -> Option<f64> {
        self.null.as_ref().map(|null| self.value(null))
    }

    /// The test of an optimum with the loss `value` against a null model with the loss `null`.
    pub fn regime(&self, null: f64, value: f64) -> Option<Regime> {
        let gain = self.scale.gap(null, value);
        Regime::judge(&self.model, gain, self.threshold, self.scale.rows, self.dim)
    }

    pub fn descend(&self, start: &[f64]) -> Outcome {
        descend(self.loss.objective(), start, self.effort.steps, &self.effort.cancellation)
    }

    /// Goes on from where `earlier` ended, with the steps that it left.
    pub fn resume(&self, earlier: &Outcome) -> Outcome {
        let left = self.effort.steps.saturating_sub(earlier.steps);
        let later = descend(self.loss.objective(), &earlier.theta, left, &self.effort.cancellation);
        let (steps, passes) = (earlier.steps + later.steps, earlier.passes + later.passes);
        Outcome { steps, passes, ..later }
    }
}

/// Runs `auto`, which needs nothing of its context but the dimension.
pub(crate) fn descend(
    objective: &dyn Objective,
    start: &[f64],
    steps: usize,
    cancellation: &Cancellation,
) -> Outcome {
    let context = RunContext { dim: start.len(), rows: 0, seed: Seed::new(0) };
    Run { optimizer: &Auto, objective, start, budget: Budget::steps(steps), context, cancellation }
        .observe(|_| ControlFlow::Continue(()))
}
