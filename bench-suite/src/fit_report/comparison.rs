//! The table and the plot of every method on the same data.

use flatrate_fit::{Comparison, Entrant};
use flatrate_plot::{Axis, Drawing, Figure, Panel};

use super::text;
use crate::report::numbers::significant;
use crate::report::{Table, terminal};

/// The share of the start's excess loss at which the plot ends.
const PLOT_FLOOR: f64 = 1e-12;

/// What `flatrate fit --compare` prints: the default fit, and a row for each method.
pub fn comparison_text(comparison: &Comparison) -> String {
    format!("{}\n{}", text(&comparison.optimum), terminal(&table(comparison)))
}

fn table(comparison: &Comparison) -> Table {
    let header = ["method", "passes to the optimum", "least excess loss", "steps", "status"];
    let (mut table, lowest) = (Table::new(header), lowest(comparison));
    for entrant in &comparison.entrants {
        table.push([
            entrant.optimizer.clone(),
            entrant.passes_to_optimum.map_or("never".into(), |passes| passes.to_string()),
            significant(entrant.loss - lowest),
            entrant.steps.to_string(),
            entrant.status.name().to_owned(),
        ]);
    }
    table
}

/// The loss above the lowest found, by passes. A curve ends at the foot of the plot.
pub fn comparison_plot(comparison: &Comparison) -> Drawing {
    let lowest = lowest(comparison);
    let first = comparison.entrants.first().map_or(1.0, |entrant| entrant.curve[0].1 - lowest);
    let floor = (PLOT_FLOOR * first).max(8.0 * f64::EPSILON * lowest.abs());
    let shown = |entrant: &Entrant| -> Vec<(f64, f64)> {
        let excess = entrant.curve.iter().map(|&(passes, loss)| (1.0 + passes, loss - lowest));
        let end = excess.clone().position(|point| point.1 <= floor).unwrap_or(usize::MAX - 1);
        excess.take(end + 1).map(|(x, y)| (x, if y < floor { floor } else { y })).collect()
    };
    let longest =
        comparison.entrants.iter().flat_map(shown).map(|point| point.0).fold(2.0, f64::max);
    let panel = |entrants: &[Entrant]| {
        let x = Axis::log("1 + passes over the data").max(1.2 * longest);
        let y = Axis::log("loss − lowest loss").min(floor).max(100.0 * first);
        let line =
            |entrant: &Entrant| crate::report::method_line(&entrant.optimizer, shown(entrant));
        Panel::new(x, y).with_all(entrants.iter().map(line))
    };
    // More than seven curves in a panel cannot be told apart.
    let panels = comparison.entrants.len().div_ceil(7).max(1);
    Figure::new(
        comparison.entrants.chunks(comparison.entrants.len().div_ceil(panels).max(1)).map(panel),
    )
    .draw()
}

fn lowest(comparison: &Comparison) -> f64 {
    comparison.entrants.iter().map(|entrant| entrant.loss).fold(comparison.optimum.loss, f64::min)
}
