//! The null model of a regression with an intercept, which stays free: a level is no signal.

use flatrate_core::Objective;
use flatrate_core::matrix::combination;
use flatrate_core::vector::{add_scaled, difference, dot, norm, scale};

use crate::family::Family;
use crate::inspect::Inspected;
use crate::problem::{Problem, descend};

/// The coefficient of a constant feature, beside others.
pub(crate) struct Intercept {
    index: usize,
    /// The θ without a signal or an intercept, in the user's units.
    null: Vec<f64>,
    /// Its best value there, if that is known without a search.
    best: Option<f64>,
}

impl Intercept {
    /// The parameter that is named after a constant feature, if there is one.
    pub fn of(inspected: &Inspected, family: &dyn Family, null: &[f64]) -> Option<Self> {
        let Inspected { data, columns, parameters, model, .. } = inspected;
        let mut features = data.features.iter().zip(columns);
        let (name, column) = features.find(|(_, x)| x.least == x.most && x.most != 0.0)?;
        let index = parameters.iter().position(|parameter| parameter == name)?;
        let best = family.best_constant(inspected).map(|constant| constant / column.most);
        (model.is_regression && null.len() > 1).then(|| Self { index, null: null.to_vec(), best })
    }

    /// The least loss with only the intercept and any σ free. `pack` takes the user's θ, such as
    /// the `fitted` one, to the loss's parameters.
    pub fn null_value(
        &self,
        problem: &Problem,
        fitted: &[f64],
        pack: impl Fn(&Vec<f64>) -> Vec<f64>,
    ) -> f64 {
        let at = |intercept: f64| {
            let mut theta = self.null.clone();
            theta[self.index] = intercept;
            pack(&theta)
        };
        if let Some(best) = self.best {
            return problem.value(&at(best));
        }
        let (given, origin) = (self.null[self.index], pack(&self.null));
        let mut axis = difference(&at(given + given.abs().max(1.0)), &origin);
        let length = norm(&axis);
        scale(&mut axis, length.recip());
        let reach = dot(&difference(&at(fitted[self.index]), &origin), &axis);
        let unit = |j| (0..origin.len()).map(|i| f64::from(i == j)).collect();
        let axes = [axis].into_iter().chain((problem.dim..origin.len()).map(unit)).collect();
        let restricted = Restricted { objective: problem.loss.objective(), origin, axes };
        let Problem { effort, .. } = problem;
        // The null model may be a saddle, and the fitted intercept far from the best one.
        let ends = [0.0, reach].map(|first| {
            let mut start = vec![0.0; restricted.dim()];
            start[0] = first;
            let end = descend(&restricted, &start, MOST_STEPS, &effort.cancellation);
            restricted.value(&end.theta)
        });
        ends.into_iter().fold(problem.value(&restricted.origin), f64::min)
    }
}

/// Ample for one or two parameters.
const MOST_STEPS: usize = 200;

/// A loss on the plane through `origin` that `axes` span.
struct Restricted<'a> {
    objective: &'a dyn Objective,
    origin: Vec<f64>,
    axes: Vec<Vec<f64>>,
}

impl Objective for Restricted<'_> {
    fn dim(&self) -> usize {
        self.axes.len()
    }

    fn value_gradient(&self, lengths: &[f64], slopes: &mut [f64]) -> f64 {
        let mut theta = combination(lengths, &self.axes);
        add_scaled(&mut theta, 1.0, &self.origin);
        let mut gradient = vec![0.0; theta.len()];
        let value = self.objective.value_gradient(&theta, &mut gradient);
        slopes.iter_mut().zip(&self.axes).for_each(|(slope, axis)| *slope = dot(axis, &gradient));
        value
    }
}
