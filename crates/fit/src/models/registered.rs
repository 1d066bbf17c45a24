//! A model of the registry, fitted as its [`Fittable`] says.

use std::sync::Arc;

use flatrate_core::{Factory, Fault, Fittable, Mat, Model, Objective, Seed, Settings};
use flatrate_kernels::{Rows, Source};

use crate::dataset::for_each_row;
use crate::family::{Family, Loss, Search};
use crate::inspect::Inspected;
use crate::problem::Effort;
use crate::standardize::Standardization;
use crate::{Description, Estimate, Result, search};

#[derive(Clone)]
pub(super) struct Registered {
    fittable: Arc<dyn Fittable>,
    description: Description,
}

impl Registered {
    pub fn new(factory: &Factory<dyn Model>, settings: &Settings) -> Result<Self> {
        let (name, model) = (&factory.name, factory.build(settings)?);
        let fittable = model.fitting().ok_or_else(|| {
            let built_in = super::BUILT_IN.map(|entry| entry.name).join(", ");
            format!(
                "the model `{name}` does not say how to be fitted; choose from {built_in}, or \
                 give it a `Model::fitting` (see docs/extending.md)"
            )
        })?;
        let description = Description {
            settings: settings.iter().map(|(key, value)| format!("{key} {value}")).collect(),
            has_em: model.has_em(),
            without_signal: "The null model fits as well, so the estimate may be all noise.".into(),
            signal_makes_regular: false,
            ..Description::new(name, fittable.criterion(), fittable.has_response())
        };
        Ok(Self { fittable: fittable.into(), description })
    }

    /// A `theta` that the model gave as its `role`, once it is seen to have `dim` finite numbers.
    fn checked(&self, role: &str, theta: Vec<f64>, dim: usize) -> Vec<f64> {
        if theta.len() != dim || theta.iter().any(|x| !x.is_finite()) {
            let name = &self.description.name;
            Fault::fail(format!(
                "the {role} of `{name}` must be {dim} finite number(s): {theta:?}"
            ));
        }
        theta
    }
}

impl Family for Registered {
    fn description(&self) -> Description {
        self.description.clone()
    }

    fn loss(&self, rows: Rows, _: &Description) -> Arc<dyn Loss> {
        Arc::new(self.fittable.loss(Arc::new(matrix(&rows))))
    }

    fn search(&self, rows: Rows, _: &Description, effort: &Effort) -> (Arc<dyn Loss>, Search) {
        let (rows, model, seed) = (Arc::new(matrix(&rows)), self.clone(), effort.seed);
        let loss = self.fittable.loss(rows.clone());
        let dim = loss.dim();
        let start = move |index: usize| {
            model.checked(
                "start",
                model.fittable.random_start(&rows, seed.index(index as u64)),
                dim,
            )
        };
        (Arc::new(loss), search::multistart(start))
    }

    fn start(&self, data: &Inspected, seed: Seed) -> Vec<f64> {
        let start = self.fittable.random_start(&matrix(&data.data.rows), seed);
        self.checked("start", start, data.parameters.len())
    }

    /// Only the model knows how its θ depends on the units, so the rows stay as they are.
    fn standardize(&self, data: &mut Inspected, _: &Effort) -> Result<Standardization> {
        Ok(Standardization::identity(data.parameters.len()))
    }

    fn parameters(&self, features: &[String]) -> Result<Vec<String>> {
        match self.fittable.parameters(features)? {
            names if names.is_empty() => Err("the model has no parameters".into()),
            names => Ok(names),
        }
    }

    /// Constant or identical columns may suit the model.
    fn check(&self, _: &mut Inspected) -> Result<()> {
        Ok(())
    }

    fn null(&self, data: &Inspected) -> Option<Vec<f64>> {
        let null = self.fittable.null(&matrix(&data.data.rows))?;
        Some(self.checked("null model", null, data.parameters.len()))
    }

    fn canonicalize(&self, estimate: &mut Estimate) {
        self.fittable.canonicalize(&mut estimate.theta);
    }
}

impl Loss for Box<dyn Objective> {
    fn objective(&self) -> &dyn Objective {
        &**self
    }

    fn is_standardized(&self) -> bool {
        false
    }
}

fn matrix(rows: &Rows) -> Mat<f64> {
    let (mut matrix, mut index) = (Mat::zeros(rows.len(), rows.shape().width()), 0);
    for_each_row(rows, |row| {
        row.iter().enumerate().for_each(|(column, &x)| matrix[(index, column)] = x);
        index += 1;
    });
    matrix
}
