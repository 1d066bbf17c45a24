//! The performance profile: how often each method is within a factor of the cheapest.

use flatrate_plot::{Axis, Drawing, Figure, Panel, math};

use super::standings::PAPERS;
use super::{Results, Run};

const LARGEST_FACTOR: f64 = 64.0;

/// The papers' methods on the left and the others on the right, with `auto` in both.
pub fn profile(results: &Results) -> Drawing {
    let auto = results.index("auto");
    let panel = |title: &str, on_left: bool| {
        let is_left =
            |method| PAPERS.contains(&results.label(method)) || results.label(method) == "zero";
        let methods = (0..results.runs.len()).filter(|&m| m == auto || is_left(m) == on_left);
        let methods = methods.filter(|&method| !results.scenarios(&[method], |_| true).is_empty());
        let factor = Axis::log(math("passes over the fewest, $τ$")).min(1.0).max(LARGEST_FACTOR);
        let share = Axis::linear(math("share of trials within $τ$")).min(0.0).max(1.0);
        let curves =
            methods.map(|m| crate::method_line(results.label(m), curve(results, m)).steps());
        Panel::new(factor, share).title(title).with_all(curves)
    };
    Figure::new([panel("The papers' methods", true), panel("Rivals", false)]).draw()
}

/// The corners of one method's staircase. A scenario that it cannot run counts as missed.
fn curve(results: &Results, method: usize) -> Vec<(f64, f64)> {
    let cost = |run: &Run| if run.arrived() { run.passes() } else { f64::INFINITY };
    let mut factors = Vec::new();
    for (scenario, runs) in results.runs[method].iter().enumerate() {
        for (trial, run) in runs.iter().enumerate().filter(|(_, run)| run.arrived()) {
            let rivals = results.runs.iter().filter_map(|other| other[scenario].get(trial));
            factors.push(cost(run) / rivals.map(cost).fold(f64::INFINITY, f64::min));
        }
    }
    factors.retain(|factor| *factor <= LARGEST_FACTOR);
    factors.sort_by(f64::total_cmp);
    let total = results.runs[results.index("auto")].iter().map(Vec::len).sum::<usize>() as f64;
    let mut corners = [&[1.0], factors.as_slice(), &[LARGEST_FACTOR]].concat();
    corners.dedup();
    let share = |limit: f64| factors.partition_point(|factor| *factor <= limit) as f64 / total;
    corners.into_iter().map(|limit| (limit, share(limit))).collect()
}
