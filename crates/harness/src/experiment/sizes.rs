//! `n`, `[model]` and `[protocol]`: the points of a sweep.

use flatrate_core::{Domain, Factory, Model, Registry, Route, Sampling, Seed, Settings, Value};
use flatrate_theory::Exponents;

use super::document::{Kind, Node, Scope};
use super::{Overrides, grid};
use crate::{Defaults, Error, Size};

const ROWS: Domain = Domain::Whole(2, 1_000_000_000_000);
/// Wide enough that no one step suits most trials, and no wider, since it blurs the counts. It is
/// far enough that a method's first step seldom lands within the radius.
const START: [f64; 2] = [1.0, 2.0];
/// On a loss that may be steeper than r⁴, the usual fixed steps would diverge from there.
const NEAR_START: [f64; 2] = [0.7, 1.4];

/// One point of a sweep, ready to draw trials.
pub(super) struct Cell {
    pub size: Size,
    pub model: Box<dyn Model>,
    pub route: Route,
    /// The model's name and the settings that differ from its defaults: what seeds depend on.
    pub identity: String,
    pub scope: Scope,
}

impl Cell {
    pub fn sampling(&self, seed: Seed) -> Sampling {
        Sampling { route: self.route, ..Sampling::new(self.size.n, self.size.holdout, seed) }
    }

    /// The exponents in n/d that the theory gives for this model.
    pub fn theory(&self) -> Option<Exponents> {
        theory(&*self.model)
    }

    /// Whether the estimate is θ* itself in about half of the samples. With one parameter and a
    /// sign that the data cannot tell, a singular θ* is a minimum whenever the noise curves up.
    pub fn is_often_exact(&self) -> bool {
        let is_singular = self.model.homogeneity().is_some_and(|(alpha, _)| alpha > 0.0);
        is_singular && self.model.dim() == 1 && self.model.error(&[1.0], &[-1.0]) == 0.0
    }
}

fn theory(model: &dyn Model) -> Option<Exponents> {
    model.homogeneity().map(|(alpha, gamma)| flatrate_theory::exponents(alpha, gamma))
}

/// The name of what is swept, and the points in ascending order.
pub(super) fn read(
    root: &Node,
    protocol: &Node,
    registry: &Registry,
    overrides: Overrides,
    defaults: Defaults,
) -> Result<(String, Vec<Cell>), Error> {
    let table = root.require("model")?;
    let entry = registry.model(table.require("name")?.text()?).map_err(|e| table.blame(&e))?;
    let mut choices = vec![(ROWS, grid::values(root.require("n")?, ROWS)?)];
    for node in table.entries()?.iter().filter(|node| node.key != "name") {
        let domain = entry.domain(&node.key).map_err(|error| table.blame(&error))?;
        choices.push((domain, grid::values(node, domain)?));
    }
    let lists: Vec<usize> =
        (0..choices.len()).filter(|&index| choices[index].1.len() > 1).collect();
    if let [first, second, ..] = lists[..] {
        let (first, second) = (&choices[first].1[0], &choices[second].1[0]);
        return Err(second.error(format!(
            "`{}` and `{}` are both lists, but an experiment sweeps one thing; give one of them \
             a single value or a formula",
            first.key, second.key
        )));
    }
    let swept = lists.first().copied().unwrap_or(0);
    let (domain, values) = &choices[swept];
    let axis = &values[0].key;

    let mut cells = Vec::new();
    for value in values {
        let mut nodes: Vec<_> = choices.iter().map(|(domain, all)| (*domain, &all[0])).collect();
        nodes[swept].1 = value;
        let x = (values.len() > 1).then(|| value.number(*domain, &Vec::new())).transpose()?;
        let point = Point { entry, table, protocol, nodes, axis, x, defaults };
        let cap = overrides.largest_n.map_or(f64::INFINITY, |n| n as f64);
        if swept > 0 || x.is_none_or(|n| n <= cap) {
            cells.push(point.cell(cap)?);
        }
    }
    cells.sort_by(|a, b| a.size.x.total_cmp(&b.size.x));
    if cells.is_empty() || cells.windows(2).any(|pair| pair[0].size.x == pair[1].size.x) {
        return Err(values[0].error(format!("`{axis}` needs distinct values, and at least one")));
    }
    Ok((axis.clone(), cells))
}

/// The file's values for one point: `n` first, then the model's settings.
struct Point<'a> {
    entry: &'a Factory<dyn Model>,
    table: &'a Node,
    protocol: &'a Node,
    nodes: Vec<(Domain, &'a Node)>,
    axis: &'a str,
    x: Option<f64>,
    defaults: Defaults,
}

impl Point<'_> {
    fn cell(&self, largest_n: f64) -> Result<Cell, Error> {
        let mut scope: Scope = self.x.map(|x| (self.axis.to_owned(), x)).into_iter().collect();
        let (n, dim) = self.rows_and_dimension(largest_n, &mut scope)?;
        let mut given = Settings::default();
        for (domain, node) in &self.nodes[1..] {
            given = given.with(&node.key, node.value(*domain, &scope)?);
        }
        let settings = self.entry.complete(&given).map_err(|error| self.table.blame(&error))?;
        let model = self.entry.build(&settings).map_err(|error| self.table.blame(&error))?;
        let d = dim.unwrap_or(model.dim() as f64);
        let numbers = settings.iter().flat_map(|(key, _)| settings.number(key).map(|x| (key, x)));
        for (name, value) in numbers.chain([("d", d)]) {
            define(&mut scope, name, value);
        }

        let rate =
            theory(&*model).map(|exponents| model.error_unit() * (n / d).powf(exponents.error));
        let rate = rate.filter(|rate| rate.is_normal());
        let theory = rate.map(|rate| 2.0 * rate);
        let size = Size {
            x: self.x.unwrap_or(n),
            n: n as usize,
            d: d as usize,
            model: settings.to_string(),
            start: self.start(&*model, &scope)?,
            holdout: self
                .protocol
                .number_at("holdout", Domain::RightOpen(0.0, 1.0), &scope)?
                .unwrap_or(0.1),
            radius: (self.protocol.number_at("radius", Domain::POSITIVE, &scope)?.or(theory))
                .ok_or_else(|| {
                    self.protocol.error(
                        "[protocol] needs `radius`, the error that counts as arrival: twice the \
                     expected rate, such as \"2 * sqrt(d/n)\" for a rate of n^(−1/2)",
                    )
                })?,
            known_rate: rate.or(model.known_rate(n).filter(|rate| rate.is_normal())),
            separation: model.separation(),
        };
        let routes = [("fastest", Route::Fastest), ("rows", Route::Rows)];
        let route = self.protocol.get("route").map_or(Ok(Route::Fastest), |n| n.choice(&routes))?;
        Ok(Cell { size, model, route, identity: self.identity(&settings), scope })
    }

    /// Either may be a formula in the other. A model need not have a setting `dim`.
    fn rows_and_dimension(&self, cap: f64, scope: &mut Scope) -> Result<(f64, Option<f64>), Error> {
        let dimension = |scope: &Scope| match self.nodes.iter().find(|(_, node)| node.key == "dim")
        {
            Some((domain, node)) => node.number(*domain, scope).map(Some),
            None => Ok(self.default("dim")),
        };
        if let Ok(Some(d)) = dimension(scope) {
            define(scope, "d", d);
        }
        let n = self.nodes[0].1.number(ROWS, scope)?.min(cap);
        define(scope, "n", n);
        let dim = dimension(scope)?;
        dim.inspect(|d| define(scope, "d", *d));
        Ok((n, dim))
    }

    fn start(&self, model: &dyn Model, scope: &Scope) -> Result<[f64; 2], Error> {
        let Some(node) = self.protocol.get("start") else {
            return Ok(match (self.defaults, model.homogeneity()) {
                (Defaults::Format1, _) => [1.0; 2],
                (_, Some((..=2.0, _))) => START,
                _ => NEAR_START,
            });
        };
        let (from, to) = match &node.kind {
            Kind::Table(_) => {
                node.allow_keys(&["from", "to"])?;
                (node.require("from")?, node.require("to")?)
            }
            Kind::List(ends) if ends.len() == 2 => (&ends[0], &ends[1]),
            Kind::List(_) => return Err(node.error("a range of starts is { from = A, to = B }")),
            _ => return Ok([node.number(Domain::AtLeast(0.0), scope)?; 2]),
        };
        let from = from.number(Domain::POSITIVE, scope)?;
        Ok([from, to.number(Domain::AtLeast(from), scope)?])
    }

    fn default(&self, key: &str) -> Option<f64> {
        match self.entry.setting(key)?.default {
            Some(Value::Number(number)) => Some(number),
            _ => None,
        }
    }

    /// Without the defaults, so that a setting added in a later release changes no sample.
    fn identity(&self, settings: &Settings) -> String {
        let is_default = |key, value: &Value| {
            self.entry.setting(key).and_then(|setting| setting.default_value()).as_ref()
                == Some(value)
        };
        let special = settings.iter().filter(|(key, value)| !is_default(*key, value));
        special
            .fold(self.entry.name.to_owned(), |text, (key, value)| format!("{text} {key}={value}"))
    }
}

fn define(scope: &mut Scope, name: &str, value: f64) {
    if scope.iter().all(|(known, _)| known != name) {
        scope.push((name.to_owned(), value));
    }
}
