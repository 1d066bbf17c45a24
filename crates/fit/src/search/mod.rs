//! The search among the optima of the models whose θ is one vector.
//!
//! In a regression, [`Scouts`] explore a sample, and lead to runs on all rows. Unless those confirm
//! what the scouts found, [`Runs`] from random starts go on until they agree, and the best
//! tries its reflections in the [`Mirrors`].

mod mirrors;
mod runs;
mod sample;
mod scouts;
mod starts;
mod tame;

use flatrate_core::{Budget, Objective, Outcome, Seed, Status, run};
use flatrate_kernels::{Rows, Source};
use flatrate_optimizers::Auto;
use mirrors::Mirrors;
use runs::Runs;
use scouts::Scouts;
use starts::Starts;

use super::loss::Loss;
use super::yardstick::Yardstick;
use super::{Model, Restarts};

/// Far more steps than `auto` needs; it stops by itself.
pub(super) const MOST_STEPS: usize = 10_000;
/// Runs cost next to nothing while together they read fewer numbers than this in a pass.
const CHEAP_NUMBERS: usize = 1 << 23;
/// So many runs are made whatever the evidence, if they are cheap.
const CHEAP_RUNS: usize = 64;

/// The end of a search.
pub(super) struct Found {
    /// The best run.
    pub outcome: Outcome,
    /// How the others compare, if there were any.
    pub restarts: Option<Restarts>,
    /// Whether the search ended without evidence that it had found the best optimum.
    pub gave_up: bool,
}

impl Found {
    /// The run from one start.
    pub fn from(start: &[f64], loss: &Loss, steps: usize) -> Self {
        Self { outcome: descend(loss.objective(), start, steps), restarts: None, gave_up: false }
    }
}

/// Runs `auto`.
pub(super) fn descend(objective: &dyn Objective, start: &[f64], steps: usize) -> Outcome {
    run(&Auto, objective, start, Budget::steps(steps), |_| ())
}

/// Goes on from where `earlier` ended, within `steps` for both together.
pub(super) fn resume(objective: &dyn Objective, earlier: &Outcome, steps: usize) -> Outcome {
    let later = descend(objective, &earlier.theta, steps.saturating_sub(earlier.steps));
    Outcome { steps: earlier.steps + later.steps, passes: earlier.passes + later.passes, ..later }
}

/// What the search takes from the rows before they go into their loss.
pub(super) struct Search {
    starts: Starts,
    scouts: Option<Scouts>,
    mirrors: Option<Mirrors>,
    cheap_runs: usize,
}

impl Search {
    /// For rows of unit size.
    pub fn new(model: Model, rows: &Rows, seed: Seed) -> Self {
        let scouts = model.is_regression().then(|| Scouts::new(model, rows, seed.child("scouts")));
        let cheap_runs = CHEAP_NUMBERS / (rows.len() * rows.shape().dim);
        let mirrors = model.is_regression().then(|| Mirrors::of(rows));
        Self { starts: Starts::new(model, rows, seed), scouts, mirrors, cheap_runs }
    }

    /// `count` fixes the number of random starts on all rows.
    pub fn best(
        &self,
        loss: &Loss,
        yardstick: Yardstick,
        count: Option<usize>,
        steps: usize,
    ) -> Found {
        let mut runs = Runs::new(loss, yardstick, steps);
        let is_confirmed = self.scouts.as_ref().is_some_and(|scouts| scouts.explore(&mut runs));
        let least = count.unwrap_or(self.cheap_runs.min(CHEAP_RUNS));
        let most = match count {
            None if !is_confirmed => (16 * self.cheap_runs).clamp(CHEAP_RUNS, runs::MOST_RUNS),
            _ => least,
        };
        let is_settled = runs.restart(&self.starts, least, most);
        self.mirrors.iter().filter(|_| !is_confirmed).for_each(|mirrors| mirrors.hop(&mut runs));
        let (mut outcome, restarts) = runs.into_best();
        if most > 0 && matches!(loss, Loss::Squares(..)) && outcome.status != Status::StepCap {
            // Moments make a step free, but only the residuals give the last digits.
            outcome = resume(loss.objective(), &outcome, steps);
        }
        let restarts = Some(restarts).filter(|restarts| restarts.runs > 1);
        Found { outcome, restarts, gave_up: !is_confirmed && !is_settled }
    }
}
