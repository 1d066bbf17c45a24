//! The choice of each method's settings, on trials of its own.

use flatrate_harness::Purpose;

use super::frame::Frame;
use super::race::{race, score};
use super::suite::Suite;
use crate::console::Bar;

/// One method's grid, scored by the mean logarithm of its passes.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned {
    /// The point of the grid that is best over the whole suite.
    pub overall: usize,
    /// The point that is best in each scenario.
    pub by_scenario: Vec<usize>,
    /// Each point's geometric mean of passes over the suite, as a multiple of the best.
    pub sensitivity: Vec<f64>,
}

/// Tunes every method on `trials` trials of each scenario.
pub fn tune(suite: &Suite, trials: usize, bar: &Bar) -> Vec<Tuned> {
    let methods = suite.methods();
    let logs =
        suite.map_trials((Purpose::Tuning, trials), Frame::RANKED, bar, |scenario, trial| {
            let grid = |method: usize| {
                let points = methods[method].points.len();
                let tried = if points > 1 && suite.runs(method, scenario) { points } else { 0 };
                let solver = |point| suite.scenarios[scenario].1.solver(method, point, 0);
                (0..tried).map(|point| score(race(trial, solver(point)).passes).ln()).collect()
            };
            (0..methods.len()).map(grid).collect::<Vec<Vec<f64>>>()
        });
    let tuned = |method: usize| {
        let means = |scenarios: &[Vec<Vec<Vec<f64>>>]| {
            let tried = scenarios.iter().flatten().map(|trial| &trial[method]);
            let tried: Vec<_> = tried.filter(|grid| !grid.is_empty()).collect();
            let total = |point: usize| tried.iter().map(|grid| grid[point]).sum::<f64>();
            let points = 0..methods[method].points.len();
            points.map(|point| total(point) / tried.len().max(1) as f64).collect::<Vec<f64>>()
        };
        let whole = means(&logs);
        // Where a scenario cannot tell two points apart, the whole suite does.
        let best = |means: &[f64]| {
            let order = |&a: &usize, &b: &usize| {
                means[a].total_cmp(&means[b]).then(whole[a].total_cmp(&whole[b]))
            };
            (0..means.len()).min_by(order).unwrap_or(0)
        };
        let overall = best(&whole);
        Tuned {
            overall,
            by_scenario: logs.chunks(1).map(|scenario| best(&means(scenario))).collect(),
            sensitivity: whole.iter().map(|mean| (mean - whole[overall]).exp()).collect(),
        }
    };
    (0..methods.len()).map(tuned).collect()
}
