//! Many small trials from wild starts, to see how `auto` ends.

use flatrate_core::{Budget, Registry, Status, run};
use flatrate_harness::Purpose;
use flatrate_optimizers::Auto;
use flatrate_report::Table;

use super::frame::Frame;
use super::suite::{Choices, Suite};
use crate::Result;
use crate::console::Bar;

const ROWS: usize = 256;
const STARTS: [f64; 2] = [1e-3, 1e3];
const BUDGET: Budget = Budget { steps: usize::MAX, passes: 10_000.0 };
const ENDS: [Status; 4] = [Status::Converged, Status::Stalled, Status::StepCap, Status::Diverged];

/// How at least `trials` runs of `auto` ended, by scenario; and how many of them diverged.
pub fn stress(registry: &Registry, choices: Choices, trials: usize) -> Result<(Table, usize)> {
    let suite =
        Suite::new(registry, &Choices { largest_n: ROWS, starts: Some(STARTS), ..choices })?;
    let each = trials.div_ceil(suite.scenarios.len());
    let bar = Bar::new((each * suite.scenarios.len()) as u64);
    let ends = suite.map_trials((Purpose::Measuring, each), Frame::RANKED, &bar, |_, trial| {
        let outcome = run(&Auto, &*trial.sample.training, &trial.start, BUDGET, |_| {});
        (outcome.status, outcome.passes)
    });
    let header = ["scenario", "trials"].into_iter().chain(ENDS.map(Status::name));
    let mut table = Table::new(header.chain(["median passes"])).title(format!(
        "How auto ends on {ROWS} rows, from starts {} to {} away, within {} passes",
        STARTS[0], STARTS[1], BUDGET.passes
    ));
    let all = ends.concat();
    let count = |ends: &[(Status, f64)], status| ends.iter().filter(|end| end.0 == status).count();
    let names = suite.scenarios.iter().map(|(scenario, _)| scenario.name());
    for (name, ends) in names.zip(&ends).chain([("all".to_owned(), &all)]) {
        let passes = flatrate_rates::median(&ends.iter().map(|end| end.1).collect::<Vec<_>>())?;
        let counts = [ends.len()].into_iter().chain(ENDS.map(|status| count(ends, status)));
        let cells = counts.map(|count| count.to_string()).chain([passes.round().to_string()]);
        table.push([name].into_iter().chain(cells));
    }
    Ok((table, count(&all, Status::Diverged)))
}
