//! The multistart search, for models whose θ is one vector.
//!
//! [`Runs`] from random starts go on until they agree. A regression first has a [`Pilot`] search on
//! a subsample, which may settle the matter; if not, the best run also tries its [`Reflections`].

mod leverage;
mod pilot;
mod reflections;
mod runs;
mod starts;
mod subsample;

use flatrate_kernels::Rows;
pub(crate) use leverage::BoundedLeverage;
use pilot::Pilot;
use reflections::Reflections;
use runs::{MOST_RUNS, Runs};
use starts::{Starts, regression_starts};
pub(crate) use starts::{random_start, regression_start};

use crate::Description;
use crate::family::{Family, Search};
use crate::problem::{Effort, Problem};

/// So many runs are made whatever the evidence, if they are cheap.
const CHEAP_RUNS: usize = 64;

/// Runs from `starts` until they agree.
pub(crate) fn multistart(starts: impl Starts + 'static) -> Search {
    Box::new(move |problem| {
        let mut runs = Runs::new(problem);
        let is_settled = runs.restart(&starts, run_counts(problem, false));
        runs.into_best(is_settled)
    })
}

/// The search for a regression on (xᵀθ) to this `power`, whose `rows` are of unit size.
pub(crate) fn regression(
    family: &dyn Family,
    model: &Description,
    power: usize,
    rows: &Rows,
    effort: &Effort,
) -> Search {
    let pilot = Pilot::new(family, model, power, rows, effort);
    let reflections = Reflections::of(rows);
    let starts = regression_starts(model, power, rows, effort.seed);
    Box::new(move |problem| {
        let mut runs = Runs::new(problem);
        let is_confirmed = pilot.explore(&mut runs);
        let is_settled = runs.restart(&starts, run_counts(problem, is_confirmed));
        if !is_confirmed {
            reflections.improve(&mut runs);
        }
        runs.into_best(is_confirmed || is_settled)
    })
}

/// The least and the most random starts on all rows.
fn run_counts(problem: &Problem, is_confirmed: bool) -> [usize; 2] {
    let cheap = cheap_runs(problem);
    match problem.effort.restarts {
        Some(count) => [count; 2],
        None if is_confirmed => [cheap.min(CHEAP_RUNS); 2],
        None => [cheap.min(CHEAP_RUNS), (16 * cheap).clamp(CHEAP_RUNS, MOST_RUNS)],
    }
}

/// Runs cost next to nothing while together they read fewer than 2²³ numbers in a pass.
fn cheap_runs(problem: &Problem) -> usize {
    (1 << 23) / (problem.scale.rows * problem.dim)
}
