//! From a [`Spec`] to an [`Experiment`], with the checks that need all of it.

use std::collections::HashSet;

use flatrate_core::Registry;
use flatrate_rates::Summary;

use super::sizes::Cell;
use super::{Experiment, claims, methods, sizes};
use crate::remote::Recipe;
use crate::spec::Spec;
use crate::{Defaults, Error, ErrorKind, Plan};

const MOST_RUNS: usize = 50_000_000;
const MOST_POINTS: usize = 1000;

impl Experiment {
    pub(crate) fn with_source(
        spec: &Spec,
        source: &str,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let name = &spec.model.name;
        let model = registry.model(&name.value).map_err(|error| name.place.error(error))?;
        let (axis, cells) = sizes::cells(spec, &model)?;
        let (mut methods, mut solvers, mut labels) = (Vec::new(), Vec::new(), HashSet::new());
        let mut points = 0;
        for stated in &spec.methods {
            let (method, grid) = methods::build(stated, spec, &cells, registry)?;
            let place = &stated.method.place;
            let others =
                method.points.iter().map(|point| &point.label).filter(|l| **l != method.label);
            if let Some(label) =
                others.chain([&method.label]).find(|label| !labels.insert(label.to_lowercase()))
            {
                return Err(
                    place.error(format!("two methods are called `{label}`; give one a `label`"))
                );
            }
            points += method.points.len();
            if points > MOST_POINTS {
                return Err(
                    place.error(format!("at most {MOST_POINTS} methods, counting grid points"))
                );
            }
            methods.push(method);
            solvers.push(grid);
        }
        let Some(first) = spec.methods.first() else {
            return Err(spec.name.place.error("the experiment needs `optimizer`"));
        };
        if let Some(reason) =
            methods.iter().map(|m| m.skipped.as_ref()).reduce(Option::and).flatten()
        {
            return Err(first.method.place.error(format!("no method can run: {reason}")));
        }

        let Spec { protocol, trials, tuning, defaults, .. } = spec;
        let most_trials = trials.value.max.max(tuning.map_or(0, |tuning| tuning.trials));
        let runs = most_trials.saturating_mul(points * cells.len());
        if !(1..=MOST_RUNS).contains(&runs) {
            return Err(trials.place.error(format!(
                "trials × sizes × methods gives {runs} runs, but must be from 1 to {MOST_RUNS}"
            )));
        }
        if let Some(fit) = &protocol.fit
            && !cells.iter().any(|cell| fit.value.contains(cell.size.x))
        {
            return Err(fit.place.error("`fit` holds none of the sizes"));
        }
        let is_often_exact =
            *defaults == Defaults::Format2 && cells.iter().any(Cell::is_often_exact);
        let summary = if is_often_exact { Summary::Mean } else { Summary::Median };
        let plan = Plan {
            name: spec.name.value.clone(),
            title: spec.title.clone().unwrap_or(spec.name.value.clone()),
            seed: spec.seed,
            model: model.name.clone(),
            model_fingerprint: model.fingerprint.clone(),
            sizes: cells.iter().map(|cell| cell.size.clone()).collect(),
            trials: trials.value,
            summary: protocol.summary.unwrap_or(summary),
            count_summary: protocol.summary.unwrap_or(Summary::Median),
            fit: protocol.fit.as_ref().map(|fit| fit.value).unwrap_or_default(),
            defaults: *defaults,
            error: protocol.error.unwrap_or(ErrorKind::Selected),
            tuning: *tuning,
            claims: claims::evaluate(&spec.claims, &axis, &cells, &methods)?,
            axis,
            methods,
        };
        let is_interpreted = spec.methods.iter().any(|method| method.method.is_code())
            || cells.iter().any(|cell| cell.model.is_interpreted());
        let recipe = is_interpreted.then(|| Recipe::of(spec)).transpose()?;
        Ok(Self { source: source.to_owned(), code_folder: None, recipe, plan, cells, solvers })
    }
}
