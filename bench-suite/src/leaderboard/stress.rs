//! Many small trials from wild starts, to see how `auto` ends.

use flatrate_core::{Registry, Status};
use flatrate_harness::spec::{Caps, Given, Kind, MethodSpec};
use flatrate_report::Table;

use super::suite::{Choices, Suite};
use crate::Result;
use crate::console::run_all;

const ROWS: usize = 256;
const STARTS: [f64; 2] = [1e-3, 1e3];
const PASSES: f64 = 10_000.0;
const ENDS: [Status; 4] = [Status::Converged, Status::Stalled, Status::StepCap, Status::Diverged];

/// How at least `trials` runs of `auto` ended, by scenario; and how many of them diverged.
pub fn stress(registry: &Registry, choices: Choices, trials: usize) -> Result<(Table, usize)> {
    let suite = Suite::new(registry, &Choices { largest_n: Some(ROWS), ..choices })?;
    let number = |key, number| Given::new(key, Kind::Number(number));
    let each = trials.div_ceil(suite.scenarios.len());
    let experiments = suite.experiments(each, |_, spec| {
        let starts = STARTS.map(|distance| number("start", distance));
        spec.protocol.start = Some(Given::new("start", Kind::List(starts.into())));
        spec.protocol.caps = Caps { steps: None, passes: Some(number("passes", PASSES)) };
        spec.methods = vec![MethodSpec::new("auto", "auto")];
    })?;
    let ends = run_all(&experiments, None)?.into_iter().map(|(analysis, records)| {
        let runs = records.first(analysis.methods[0].point.keys[0], each);
        runs.map(|(_, run)| (run.status, run.passes)).collect()
    });
    let ends: Vec<Vec<(Status, f64)>> = ends.collect();
    let header = ["scenario", "trials"].into_iter().chain(ENDS.map(Status::name));
    let mut table = Table::new(header.chain(["median passes"])).title(format!(
        "How auto ends on {ROWS} rows, from starts {} to {} away, within {} passes",
        STARTS[0], STARTS[1], PASSES
    ));
    let all = ends.concat();
    let count = |ends: &[(Status, f64)], status| ends.iter().filter(|end| end.0 == status).count();
    let names = experiments.iter().map(|experiment| experiment.plan().title.clone());
    for (name, ends) in names.zip(&ends).chain([("all".to_owned(), &all)]) {
        let passes = flatrate_rates::median(&ends.iter().map(|end| end.1).collect::<Vec<_>>())?;
        let counts = [ends.len()].into_iter().chain(ENDS.map(|status| count(ends, status)));
        let cells = counts.map(|count| count.to_string()).chain([passes.round().to_string()]);
        table.push([name].into_iter().chain(cells));
    }
    Ok((table, count(&all, Status::Diverged)))
}
