//! The top level of an experiment file, and the checks that need all of it.

use std::collections::HashSet;
use std::path::Path;

use flatrate_core::{Domain, Registry};
use flatrate_rates::{SizeRange, Summary};

use super::document::{Kind, Node};
use super::sizes::Cell;
use super::{Experiment, Overrides, claims, methods, sizes};
use crate::plan::MOST_TRIALS;
use crate::{Criterion, Defaults, Error, ErrorKind, Plan, Trials, Tuning};

const TOP_KEYS: [&str; 9] =
    ["title", "seed", "trials", "n", "model", "protocol", "optimizer", "tuning", "claim"];
const PROTOCOL_KEYS: [&str; 9] =
    ["start", "holdout", "radius", "steps", "passes", "summary", "error", "route", "fit"];
const MOST_RUNS: usize = 50_000_000;
const MOST_POINTS: usize = 1000;

pub(super) fn experiment(
    text: &str,
    file: &str,
    registry: &Registry,
    overrides: Overrides,
    defaults: Defaults,
) -> Result<Experiment, Error> {
    let root = Node::parse(text, file)?;
    root.allow_keys(&TOP_KEYS)?;
    let no_protocol = Node::parse("", file)?;
    let protocol = root.get("protocol").unwrap_or(&no_protocol);
    protocol.allow_keys(&PROTOCOL_KEYS)?;
    let seed = overrides.seed.unwrap_or(root.get("seed").map_or(Ok(1), seed)?);
    let trials = root.get("trials").map_or(Ok(Trials::fixed(200)), trials)?;
    if let Some(count) = overrides.trials.filter(|count| !(1..=MOST_TRIALS).contains(count)) {
        return Err(Error::new(format!("--trials must be from 1 to {MOST_TRIALS}, not {count}")));
    }
    let (axis, cells) = sizes::read(&root, protocol, registry, overrides, defaults)?;

    let (mut methods, mut solvers, mut labels) = (Vec::new(), Vec::new(), HashSet::new());
    let context = methods::Context { registry, protocol, cells: &cells, seed, defaults };
    let mut points = 0;
    for table in root.require("optimizer")?.items()? {
        let (method, grid) = context.read(table)?;
        let labelled =
            method.points.iter().map(|point| &point.label).filter(|label| **label != method.label);
        if let Some(label) =
            labelled.chain([&method.label]).find(|l| !labels.insert(l.to_lowercase()))
        {
            return Err(
                table.error(format!("two methods are called `{label}`; give one a `label`"))
            );
        }
        points += method.points.len();
        if points > MOST_POINTS {
            return Err(table.error(format!("at most {MOST_POINTS} methods, counting grid points")));
        }
        methods.push(method);
        solvers.push(grid);
    }
    if let Some(reason) = methods.iter().map(|m| m.skipped.as_ref()).reduce(Option::and).flatten() {
        return Err(root.require("optimizer")?.error(format!("no method can run: {reason}")));
    }
    let mut claims = Vec::new();
    for table in root.get("claim").map_or(Ok(&[][..]), Node::items)? {
        claims
            .extend(claims::Context { axis: &axis, cells: &cells, methods: &methods }.read(table)?);
    }

    let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let summaries = [("median", Summary::Median), ("mean", Summary::Mean)];
    let errors =
        [("selected", ErrorKind::Selected), ("best", ErrorKind::Best), ("last", ErrorKind::Last)];
    let summary = protocol.get("summary").map(|node| node.choice(&summaries)).transpose()?;
    let is_often_exact = defaults == Defaults::Format2 && cells.iter().any(Cell::is_often_exact);
    let plan = Plan {
        title: root.get("title").map_or(Ok(name.clone()), |node| node.line_of_text(200))?,
        name,
        seed,
        model: root.require("model")?.require("name")?.text()?.to_owned(),
        axis,
        sizes: cells.iter().map(|cell| cell.size.clone()).collect(),
        trials: overrides.trials.map_or(trials, Trials::fixed),
        summary: summary.unwrap_or(if is_often_exact { Summary::Mean } else { Summary::Median }),
        count_summary: summary.unwrap_or(Summary::Median),
        fit: protocol.get("fit").map_or(Ok(SizeRange::default()), |node| fit(node, &cells))?,
        defaults,
        error: protocol.get("error").map_or(Ok(ErrorKind::Selected), |n| n.choice(&errors))?,
        methods,
        tuning: root.get("tuning").map(tuning).transpose()?,
        claims,
    };
    let experiment = Experiment { source: text.to_owned(), plan, cells, solvers };
    check_fits(&experiment, &root)?;
    Ok(experiment)
}

fn seed(node: &Node) -> Result<u64, Error> {
    node.written()
        .parse()
        .map_err(|_| node.error("`seed` must be a whole number from 0 to 2^64 − 1"))
}

fn count(table: &Node, key: &str, least: usize, default: usize) -> Result<usize, Error> {
    let count = table.number_at(key, Domain::Whole(least, MOST_TRIALS), &Vec::new())?;
    Ok(count.map_or(default, |count| count as usize))
}

fn trials(node: &Node) -> Result<Trials, Error> {
    if !matches!(node.kind, Kind::Table(_)) {
        return Ok(
            Trials::fixed(node.number(Domain::Whole(1, MOST_TRIALS), &Vec::new())? as usize),
        );
    }
    node.allow_keys(&["precision", "min", "max"])?;
    let precision = node.require("precision")?.number(Domain::POSITIVE, &Vec::new())?;
    let min = count(node, "min", 5, count(node, "max", 5, usize::MAX)?.min(50))?;
    Ok(Trials { min, max: count(node, "max", min, min.max(1600))?, precision: Some(precision) })
}

fn fit(node: &Node, cells: &[Cell]) -> Result<SizeRange, Error> {
    if !matches!(node.kind, Kind::Table(_)) {
        return Err(node.error("the sizes to fit are { from = A, to = B }; either may be left out"));
    }
    node.allow_keys(&["from", "to"])?;
    let end = |key| node.number_at(key, Domain::Real, &Vec::new());
    let range = SizeRange { from: end("from")?, to: end("to")? };
    match cells.iter().any(|cell| range.contains(cell.size.x)) {
        true => Ok(range),
        false => Err(node.error("`fit` holds none of the sizes")),
    }
}

fn tuning(table: &Node) -> Result<Tuning, Error> {
    table.allow_keys(&["trials", "by"])?;
    let criteria =
        [("passes", Criterion::Passes), ("steps", Criterion::Steps), ("error", Criterion::Error)];
    let by = table.get("by").map_or(Ok(Criterion::Passes), |node| node.choice(&criteria))?;
    Ok(Tuning { trials: count(table, "trials", 1, 20)?, by })
}

fn check_fits(experiment: &Experiment, root: &Node) -> Result<(), Error> {
    let plan = experiment.plan();
    let points: usize = plan.methods.iter().map(|method| method.points.len()).sum();
    let trials = plan.trials.max.max(plan.tuning.map_or(0, |tuning| tuning.trials));
    let runs = trials.saturating_mul(points * plan.sizes.len());
    if !(1..=MOST_RUNS).contains(&runs) {
        return Err(root.get("trials").unwrap_or(root).error(format!(
            "trials × sizes × methods gives {runs} runs, but must be from 1 to {MOST_RUNS}"
        )));
    }
    Ok(())
}
