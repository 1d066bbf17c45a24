//! The methods: their grids, budgets and keys.

use std::sync::Arc;

use flatrate_core::{
    Budget, Domain, Factory, Optimizer, Registry, Settings, Value, code_reference, unknown_name,
};

use super::sizes::Cell;
use super::{Solver, grid};
use crate::spec::{Given, METHOD_KEYS, MethodSpec, Named, Scope, Spec};
use crate::{Defaults, Error, GridPoint, Key, Method};

const STEPS: Domain = Domain::Whole(0, 1_000_000_000);
/// Without a cap, a run is first checked for having settled after this many steps.
const FIRST_CAP: usize = 125;
/// It may go on for this many times the theory's count for a fixed step, or √(n/d) if that is more.
const PATIENCE: f64 = 200.0;
const FORMAT_1_CAP: usize = 1000;

impl MethodSpec {
    /// The points of its grid, each with one value for every setting. A label gains the settings
    /// that tell its point from the others.
    pub fn points(&self, registry: &Registry) -> Result<Vec<Self>, Error> {
        let factory = &*factory(&self.method, registry)?;
        let bare = Named { settings: Vec::new(), ..self.method.clone() };
        let mut points = vec![Self { method: bare, ..self.clone() }];
        for given in &self.method.settings {
            let values = grid::values(given, domain(factory, given)?)?;
            if points.len() * values.len() > grid::MOST_VALUES {
                let most = grid::MOST_VALUES;
                return Err(given.error(format!("a grid may have at most {most} points")));
            }
            let with = |point: &Self, value: &Given| {
                let mut point = point.clone();
                if values.len() > 1 {
                    point.label += &format!(" {}={}", value.key, value.written());
                }
                point.method.settings.push(value.clone());
                point
            };
            points =
                points.iter().flat_map(|at| values.iter().map(|value| with(at, value))).collect();
        }
        Ok(points)
    }
}

/// A method, and its solvers by point of the grid and by size.
pub(super) fn build(
    stated: &MethodSpec,
    spec: &Spec,
    cells: &[Cell],
    registry: &Registry,
) -> Result<(Method, Vec<Vec<Solver>>), Error> {
    let factory = &*factory(&stated.method, registry)?;
    let (mut points, mut solvers) = (Vec::new(), Vec::new());
    for MethodSpec { method, label, stop_at_radius, .. } in stated.points(registry)? {
        let mut point = GridPoint { label, settings: Vec::new(), keys: Vec::new() };
        let mut by_size = Vec::new();
        for cell in cells {
            let blame = |error| stated.method.blame(&error);
            let settings =
                factory.complete(&settings(&method, factory, &cell.scope)?).map_err(blame)?;
            let optimizer = factory.build(&settings).map_err(blame)?;
            let (budget, first_cap) = budget(stated, spec, cell)?;
            let solver = Solver { optimizer, budget, first_cap, stop_at_radius };
            let described = describe(&settings, &solver);
            let Factory { name, fingerprint, .. } = factory;
            let trial = cell.describe_trial(spec.seed);
            point.keys.push(Key::of(&format!("{trial} {name}{fingerprint} {described}")));
            point.settings.push(described);
            by_size.push(solver);
        }
        points.push(point);
        solvers.push(by_size);
    }
    let lacks_em = solvers.iter().flatten().any(|solver| solver.optimizer.needs_em())
        && cells.iter().any(|cell| !cell.model.has_em());
    let skipped = lacks_em.then(|| "the model has no EM step".to_owned());
    let (label, name) = (stated.label.clone(), factory.name.clone());
    Ok((Method { label, name, fingerprint: factory.fingerprint.clone(), points, skipped }, solvers))
}

/// A table with a method's formula, such as `step`, may name itself freely.
fn factory(method: &Named, registry: &Registry) -> Result<Arc<Factory<dyn Optimizer>>, Error> {
    let by_formula = registry.optimizers().iter().find_map(|factory| {
        let mut formulas = factory.settings.iter().filter(|s| s.domain == Domain::Formula);
        formulas.find_map(|setting| method.get(&setting.name)).map(|formula| (factory, formula))
    });
    match (registry.optimizer(&method.name.value), by_formula) {
        (Ok(named), Some((_, formula))) if named.domain(&formula.key).is_err() => {
            let (unknown, name) = (unknown_name("key", &formula.key, METHOD_KEYS), &named.name);
            let fix = format!("A rule of your own needs a `name` other than `{name}`");
            Err(formula.error(format!("{unknown} {fix}")))
        }
        (Err(_), Some((factory, _))) if code_reference(&method.name.value).is_none() => {
            Ok(factory.clone())
        }
        (named, _) => named.map_err(|error| method.name.place.error(error)),
    }
}

fn domain(factory: &Factory<dyn Optimizer>, given: &Given) -> Result<Domain, Error> {
    factory.domain(&given.key).map_err(|_| {
        let known = factory.settings.iter().map(|setting| &*setting.name).chain(METHOD_KEYS);
        given.error(unknown_name(&format!("{} setting", factory.name), &given.key, known))
    })
}

/// The budget, and the steps after which a settled run may stop.
fn budget(method: &MethodSpec, spec: &Spec, cell: &Cell) -> Result<(Budget, usize), Error> {
    let (own, common) = (&method.caps, &spec.protocol.caps);
    let passes = cell.number(own.passes.as_ref().or(common.passes.as_ref()), Domain::POSITIVE)?;
    let steps = cell.number(own.steps.as_ref().or(common.steps.as_ref()), STEPS)?;
    // A step costs a pass or more, so a cap on passes needs no other.
    let steps = steps.or(passes.map(f64::ceil)).map(|steps| steps as usize);
    let steps = steps.or((spec.defaults == Defaults::Format1).then_some(FORMAT_1_CAP));
    let budget = Budget {
        steps: steps.unwrap_or(most_steps(cell)),
        passes: passes.unwrap_or(f64::INFINITY),
    };
    Ok((budget, steps.unwrap_or(FIRST_CAP)))
}

/// The last of the doubling caps, for a method that sets none.
fn most_steps(cell: &Cell) -> usize {
    let growth = cell.theory().map_or(0.0, |theory| theory.gd_iterations).max(0.5);
    let needed = PATIENCE * (cell.size.n as f64 / cell.size.d as f64).powf(growth);
    FIRST_CAP * ((needed / FIRST_CAP as f64).ceil() as usize).clamp(8, 1 << 22).next_power_of_two()
}

/// A formula that the method evaluates gets the variables it mentions, such as n, as constants.
fn settings(
    point: &Named,
    factory: &Factory<dyn Optimizer>,
    scope: &Scope,
) -> Result<Settings, Error> {
    let mut settings = Settings::default();
    for given in &point.settings {
        let domain = domain(factory, given)?;
        let value = given.value(domain, scope)?;
        if let (Domain::Formula, Value::Text(formula)) = (domain, &value) {
            for word in formula.split(|next: char| !next.is_alphanumeric() && next != '_') {
                let variable = scope.iter().find(|(name, _)| name == word);
                if let Some((name, number)) = variable.filter(|_| settings.get(word).is_none()) {
                    settings = settings.with(name, *number);
                }
            }
        }
        settings = settings.with(&given.key, value);
    }
    Ok(settings)
}

fn describe(settings: &Settings, solver: &Solver) -> String {
    let Solver { budget: Budget { steps, passes }, first_cap, .. } = *solver;
    let least = if first_cap < steps { format!("{first_cap}..") } else { String::new() };
    let passes = if passes.is_finite() { format!(" passes={passes}") } else { String::new() };
    let until = if solver.stop_at_radius { " until the radius" } else { "" };
    format!("{settings} steps={least}{steps}{passes}{until}").trim_start().to_owned()
}
