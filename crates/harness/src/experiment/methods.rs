//! `[[optimizer]]` tables.

use flatrate_core::{Budget, Domain, Factory, Optimizer, Registry, Settings, Value, unknown_name};

use super::document::{Node, Scope};
use super::sizes::Cell;
use super::{Solver, grid};
use crate::{Defaults, Error, GridPoint, Key, Method};

const STEPS: Domain = Domain::Whole(0, 1_000_000_000);
/// Without a cap, a run is first checked for having settled after this many steps.
const FIRST_CAP: usize = 125;
/// It may go on for this many times the theory's count for a fixed step, or √(n/d) if that is more.
const PATIENCE: f64 = 200.0;
const FORMAT_1_CAP: usize = 1000;
const COMMON_KEYS: [&str; 4] = ["name", "label", "steps", "passes"];

/// What the methods of one experiment share.
pub(super) struct Context<'a> {
    pub registry: &'a Registry,
    pub protocol: &'a Node,
    pub cells: &'a [Cell],
    pub seed: u64,
    pub defaults: Defaults,
}

impl Context<'_> {
    /// A method, and its solvers by point of the grid and by size.
    pub fn read(&self, table: &Node) -> Result<(Method, Vec<Vec<Solver>>), Error> {
        let entry = self.entry(table)?;
        let label = table.get("label").or(table.get("name"));
        let label = label.map_or(Ok(entry.name.to_owned()), |node| node.line_of_text(100))?;
        let (mut points, mut solvers) = (Vec::new(), Vec::new());
        for choices in grid_points(table, entry)? {
            let varied = choices.iter().filter(|choice| choice.varies);
            let varied: Vec<_> =
                varied.map(|c| format!("{}={}", c.node.key, c.node.written())).collect();
            let suffix =
                if varied.is_empty() { String::new() } else { format!(" {}", varied.join(" ")) };
            let mut point =
                GridPoint { label: format!("{label}{suffix}"), settings: vec![], keys: vec![] };
            let mut by_size = Vec::new();
            for cell in self.cells {
                let settings = settings(&choices, &cell.scope)?;
                let settings = entry.complete(&settings).map_err(|error| table.blame(&error))?;
                let optimizer = entry.build(&settings).map_err(|error| table.blame(&error))?;
                let (budget, first_cap) = self.budget(table, cell)?;
                let described = describe(&settings, budget, first_cap);
                point.keys.push(self.key(cell, &entry.name, &described));
                point.settings.push(described);
                by_size.push(Solver { optimizer, budget, first_cap });
            }
            points.push(point);
            solvers.push(by_size);
        }
        let lacks_em = solvers.iter().flatten().any(|solver| solver.optimizer.needs_em())
            && self.cells.iter().any(|cell| !cell.model.has_em());
        let skipped = lacks_em.then(|| "the model has no EM step".to_owned());
        Ok((Method { label, name: entry.name.to_owned(), points, skipped }, solvers))
    }

    /// A table with a method's formula, such as `step`, may name itself freely.
    fn entry(&self, table: &Node) -> Result<&Factory<dyn Optimizer>, Error> {
        let by_formula = self.registry.optimizers().iter().find_map(|entry| {
            let mut formulas =
                entry.settings.iter().filter(|setting| setting.domain == Domain::Formula);
            formulas.find_map(|setting| table.get(&setting.name)).map(|formula| (entry, formula))
        });
        let named = table.require("name").and_then(|name| {
            self.registry.optimizer(name.text()?).map_err(|error| name.error(error))
        });
        match (named, by_formula) {
            (Ok(named), Some((_, formula))) if named.domain(&formula.key).is_err() => {
                let unknown = unknown_name("key", &formula.key, COMMON_KEYS);
                let name = &named.name;
                Err(formula.error(format!(
                    "{unknown} A rule of your own needs a `name` other than `{name}`"
                )))
            }
            (Err(_), Some((entry, _))) => Ok(&**entry),
            (named, _) => named,
        }
    }

    /// The budget, and the steps after which a settled run may stop.
    fn budget(&self, table: &Node, cell: &Cell) -> Result<(Budget, usize), Error> {
        let limit = |key, domain| {
            let node = table.get(key).or(self.protocol.get(key));
            node.map(|node| node.number(domain, &cell.scope)).transpose()
        };
        let passes = limit("passes", Domain::Above(0.0))?;
        // A step costs a pass or more, so a cap on passes needs no other.
        let steps = limit("steps", STEPS)?.or(passes.map(f64::ceil)).map(|steps| steps as usize);
        let steps = steps.or((self.defaults == Defaults::Format1).then_some(FORMAT_1_CAP));
        let budget = Budget {
            steps: steps.unwrap_or(most_steps(cell)),
            passes: passes.unwrap_or(f64::INFINITY),
        };
        Ok((budget, steps.unwrap_or(FIRST_CAP)))
    }

    fn key(&self, cell: &Cell, method: &str, settings: &str) -> Key {
        let Cell { size, identity, route, .. } = cell;
        let trial = (self.seed, identity, size.n, size.start, size.holdout, size.radius, route);
        Key::of(&format!("{trial:?} {method} {settings}"))
    }
}

/// The last of the doubling caps, for a method that sets none.
fn most_steps(cell: &Cell) -> usize {
    let growth = cell.theory().map_or(0.0, |theory| theory.gd_iterations).max(0.5);
    let needed = PATIENCE * (cell.size.n as f64 / cell.size.d as f64).powf(growth);
    FIRST_CAP * ((needed / FIRST_CAP as f64).ceil() as usize).clamp(8, 1 << 22).next_power_of_two()
}

/// One setting at one point of a grid.
#[derive(Clone)]
struct Choice {
    node: Node,
    domain: Domain,
    varies: bool,
}

fn grid_points(table: &Node, entry: &Factory<dyn Optimizer>) -> Result<Vec<Vec<Choice>>, Error> {
    let mut points = vec![Vec::new()];
    for node in table.entries()?.iter().filter(|node| !COMMON_KEYS.contains(&node.key.as_str())) {
        let domain = entry.domain(&node.key).map_err(|_| {
            let known = entry.settings.iter().map(|setting| &*setting.name).chain(COMMON_KEYS);
            node.error(unknown_name(&format!("{} setting", entry.name), &node.key, known))
        })?;
        let values = grid::values(node, domain)?;
        if points.len() * values.len() > grid::MOST_VALUES {
            return Err(node.error(format!("a grid may have at most {} points", grid::MOST_VALUES)));
        }
        let varies = values.len() > 1;
        points = (points.iter())
            .flat_map(|point: &Vec<Choice>| {
                let choices =
                    values.iter().map(|node| Choice { node: node.clone(), domain, varies });
                choices.map(|choice| [point.as_slice(), &[choice]].concat())
            })
            .collect();
    }
    Ok(points)
}

/// A formula that the method evaluates gets the variables it mentions, such as n, as constants.
fn settings(point: &[Choice], scope: &Scope) -> Result<Settings, Error> {
    let mut settings = Settings::default();
    for Choice { node, domain, .. } in point {
        let value = node.value(*domain, scope)?;
        if let Value::Text(formula) = &value {
            for word in formula.split(|next: char| !next.is_alphanumeric() && next != '_') {
                let variable = scope.iter().find(|(name, _)| name == word);
                if let Some((name, number)) = variable.filter(|_| settings.get(word).is_none()) {
                    settings = settings.with(name, *number);
                }
            }
        }
        settings = settings.with(&node.key, value);
    }
    Ok(settings)
}

fn describe(settings: &Settings, Budget { steps, passes }: Budget, first_cap: usize) -> String {
    let least = if first_cap < steps { format!("{first_cap}..") } else { String::new() };
    let passes = if passes.is_finite() { format!(" passes={passes}") } else { String::new() };
    format!("{settings} steps={least}{steps}{passes}").trim_start().to_owned()
}
