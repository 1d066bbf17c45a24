//! The table and the plot of every method on the same data.

use flatrate_fit::{Comparison, MethodRun};
use flatrate_plot::{Axis, Drawing, Figure, Panel};

use super::text;
use crate::numbers::significant;
use crate::{Table, terminal};

/// The share of the start's excess loss at which the plot ends.
const PLOT_FLOOR: f64 = 1e-12;

/// What `flatrate fit --compare` prints: the default fit, and a row for each method.
pub fn comparison_text(comparison: &Comparison) -> String {
    format!("{}\n{}", text(&comparison.optimum), terminal(&table(comparison)))
}

fn table(comparison: &Comparison) -> Table {
    let header = ["method", "passes to the optimum", "least excess loss", "steps", "status"];
    let (mut table, lowest) = (Table::new(header), lowest(comparison));
    for run in &comparison.runs {
        table.push([
            run.optimizer.clone(),
            run.passes_to_optimum.map_or("never".into(), |passes| passes.to_string()),
            significant(run.loss - lowest),
            run.steps.to_string(),
            run.status.name().to_owned(),
        ]);
    }
    table
}

/// The loss above the lowest found, by passes. A curve ends at the foot of the plot.
pub fn comparison_plot(comparison: &Comparison) -> Drawing {
    let lowest = lowest(comparison);
    let first = comparison.runs.first().map_or(1.0, |run| run.curve[0].1 - lowest);
    let floor = (PLOT_FLOOR * first).max(8.0 * f64::EPSILON * lowest.abs());
    let shown = |run: &MethodRun| -> Vec<(f64, f64)> {
        let excess = run.curve.iter().map(|&(passes, loss)| (1.0 + passes, loss - lowest));
        let end = excess.clone().position(|point| point.1 <= floor).unwrap_or(usize::MAX - 1);
        excess.take(end + 1).map(|(x, y)| (x, if y < floor { floor } else { y })).collect()
    };
    let longest = comparison.runs.iter().flat_map(shown).map(|point| point.0).fold(2.0, f64::max);
    let panel = |runs: &[MethodRun]| {
        let x = Axis::log("1 + passes over the data").max(1.2 * longest);
        let y = Axis::log("loss − lowest loss").min(floor).max(100.0 * first);
        let line = |run: &MethodRun| crate::method_line(&run.optimizer, shown(run));
        Panel::new(x, y).with_all(runs.iter().map(line))
    };
    // More than seven curves in a panel cannot be told apart.
    let panels = comparison.runs.len().div_ceil(7).max(1);
    Figure::new(comparison.runs.chunks(comparison.runs.len().div_ceil(panels).max(1)).map(panel))
        .draw()
}

fn lowest(comparison: &Comparison) -> f64 {
    comparison.runs.iter().map(|run| run.loss).fold(comparison.optimum.loss, f64::min)
}
