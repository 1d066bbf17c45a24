//! The points of a sweep: the model and the protocol at each.

use flatrate_core::{Domain, Factory, Model, Route, Sampling, Seed, Settings, Value};
use flatrate_theory::Exponents;

use super::grid;
use crate::spec::{Given, Kind, Scope, Spec};
use crate::{Defaults, Error, Size};

const ROWS: Domain = Domain::Whole(2, 1_000_000_000_000);
/// Wide enough that no one step suits most trials, and no wider, since it blurs the counts. It is
/// far enough that a method's first step seldom lands within the radius.
const START: [f64; 2] = [1.0, 2.0];
/// On a loss that may be steeper than r⁴, the usual fixed steps would diverge from there.
const NEAR_START: [f64; 2] = [0.7, 1.4];
/// A shift of this many radii leaves seven digits for an error the size of the radius.
const LARGEST_SHIFT: f64 = 1e9;
const UNITS: Domain = Domain::LeftOpen(1e-10, 1e10);

/// One point of a sweep, ready to draw trials.
pub(super) struct Cell {
    pub size: Size,
    pub model: Box<dyn Model>,
    pub route: Route,
    /// The model's name and the settings that differ from its defaults: what seeds depend on.
    pub identity: String,
    /// That of the model's [`Factory`].
    pub fingerprint: String,
    pub scope: Scope,
}

impl Cell {
    pub fn sampling(&self, seed: Seed) -> Sampling {
        Sampling { route: self.route, ..Sampling::new(self.size.n, self.size.holdout, seed) }
    }

    /// All that a run's result depends on, but for its method and its trial's number.
    pub fn describe_trial(&self, seed: u64) -> String {
        let Self { size, identity, route, fingerprint, .. } = self;
        let Size { n, start, holdout, radius, shift, unit, .. } = size;
        format!(
            "{:?}",
            (seed, identity, fingerprint, n, start, holdout, radius, shift, unit, route)
        )
    }

    /// The value here of a number or formula, if one is given.
    pub fn number(&self, given: Option<&Given>, domain: Domain) -> Result<Option<f64>, Error> {
        given.map(|given| given.number(domain, &self.scope)).transpose()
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
pub(super) fn cells(
    spec: &Spec,
    factory: &Factory<dyn Model>,
) -> Result<(String, Vec<Cell>), Error> {
    let mut choices = vec![(ROWS, grid::values(&spec.n, ROWS)?)];
    for given in &spec.model.settings {
        let domain = factory.domain(&given.key).map_err(|error| given.error(error))?;
        choices.push((domain, grid::values(given, domain)?));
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
    if matches!(domain, Domain::Boolean | Domain::Choice(_) | Domain::Text | Domain::Formula) {
        return Err(values[0].error(format!("only a number can be swept; give `{axis}` one value")));
    }

    let mut cells = Vec::new();
    for value in values {
        let x = (values.len() > 1).then(|| value.constant(*domain)).transpose()?;
        let values = choices.iter().map(|(domain, all)| (*domain, &all[0])).collect();
        let mut point = Point { spec, factory, values, axis, x };
        point.values[swept].1 = value;
        let cap = spec.largest_n.map_or(f64::INFINITY, |n| n as f64);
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

/// The values for one point: `n` first, then the model's settings.
struct Point<'a> {
    spec: &'a Spec,
    factory: &'a Factory<dyn Model>,
    values: Vec<(Domain, &'a Given)>,
    axis: &'a str,
    x: Option<f64>,
}

impl Point<'_> {
    fn cell(&self, largest_n: f64) -> Result<Cell, Error> {
        let mut scope: Scope = self.x.map(|x| (self.axis.to_owned(), x)).into_iter().collect();
        let (n, dim) = self.rows_and_dimension(largest_n, &mut scope)?;
        let mut settings = Settings::default();
        for (domain, given) in &self.values[1..] {
            settings = settings.with(&given.key, given.value(*domain, &scope)?);
        }
        let blame = |error| self.spec.model.blame(&error);
        let settings = self.factory.complete(&settings).map_err(blame)?;
        let model = self.factory.build(&settings).map_err(blame)?;
        let d = dim.unwrap_or(model.dim() as f64);
        let numbers = settings.iter().flat_map(|(key, _)| settings.number(key).map(|x| (key, x)));
        for (name, value) in numbers.chain([("d", d)]) {
            define(&mut scope, name, value);
        }

        let rate =
            theory(&*model).map(|exponents| model.error_unit() * (n / d).powf(exponents.error));
        let rate = rate.filter(|rate| rate.is_normal());
        let protocol = &self.spec.protocol;
        let number = |given: &Option<Given>, domain| {
            given.as_ref().map(|given| given.number(domain, &scope)).transpose()
        };
        let radius = number(&protocol.radius, Domain::POSITIVE)?.or(rate.map(|rate| 2.0 * rate));
        let radius = radius.ok_or_else(|| {
            protocol.place.error(
                "[protocol] needs `radius`, the error that counts as arrival: twice the expected \
                 rate, such as \"2 * sqrt(d/n)\" for a rate of n^(−1/2)",
            )
        })?;
        let shifts = Domain::RightOpen(0.0, (LARGEST_SHIFT * radius).ceil());
        let size = Size {
            x: self.x.unwrap_or(n),
            n: n as usize,
            d: d as usize,
            model: settings.to_string(),
            start: self.start(&*model, &scope)?,
            holdout: number(&protocol.holdout, Domain::RightOpen(0.0, 1.0))?.unwrap_or(0.1),
            radius,
            shift: number(&protocol.shift, shifts)?.unwrap_or(0.0),
            unit: number(&protocol.unit, UNITS)?.unwrap_or(1.0),
            known_rate: rate.or(model.known_rate(n).filter(|rate| rate.is_normal())),
            separation: model.separation(),
        };
        let (identity, fingerprint) = (self.identity(&settings), self.factory.fingerprint.clone());
        Ok(Cell {
            size,
            model,
            route: protocol.route.unwrap_or_default(),
            identity,
            fingerprint,
            scope,
        })
    }

    /// Either may be a formula in the other. A model need not have a setting `dim`.
    fn rows_and_dimension(&self, cap: f64, scope: &mut Scope) -> Result<(f64, Option<f64>), Error> {
        let dimension =
            |scope: &Scope| match self.values.iter().find(|(_, given)| given.key == "dim") {
                Some((domain, given)) => given.number(*domain, scope).map(Some),
                None => Ok(self.default("dim").and_then(|dim| dim.as_number())),
            };
        if let Ok(Some(d)) = dimension(scope) {
            define(scope, "d", d);
        }
        let n = self.values[0].1.number(ROWS, scope)?.min(cap);
        define(scope, "n", n);
        let dim = dimension(scope)?;
        dim.inspect(|d| define(scope, "d", *d));
        Ok((n, dim))
    }

    fn start(&self, model: &dyn Model, scope: &Scope) -> Result<[f64; 2], Error> {
        let Some(given) = &self.spec.protocol.start else {
            return Ok(match (self.spec.defaults, model.homogeneity()) {
                (Defaults::Format1, _) => [1.0; 2],
                (_, Some((..=2.0, _))) => START,
                _ => NEAR_START,
            });
        };
        let (from, to) = match &given.kind {
            Kind::Table(_) => {
                given.allow_keys(&["from", "to"])?;
                (given.require("from")?, given.require("to")?)
            }
            Kind::List(ends) if ends.len() == 2 => (&ends[0], &ends[1]),
            Kind::List(_) => return Err(given.error("a range of starts is { from = A, to = B }")),
            _ => return Ok([given.number(Domain::AtLeast(0.0), scope)?; 2]),
        };
        let from = from.number(Domain::POSITIVE, scope)?;
        Ok([from, to.number(Domain::AtLeast(from), scope)?])
    }

    fn default(&self, key: &str) -> Option<Value> {
        self.factory.setting(key)?.default_value()
    }

    /// Without the defaults, so that a setting added in a later release changes no sample.
    fn identity(&self, settings: &Settings) -> String {
        let special =
            settings.iter().filter(|(key, value)| self.default(key).as_ref() != Some(value));
        special
            .fold(self.factory.name.clone(), |text, (key, value)| format!("{text} {key}={value}"))
    }
}

fn define(scope: &mut Scope, name: &str, value: f64) {
    if scope.iter().all(|(known, _)| known != name) {
        scope.push((name.to_owned(), value));
    }
}
