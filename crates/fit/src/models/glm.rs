//! y = (xᵀθ)ᵖ + noise, by least squares.

use std::sync::Arc;

use flatrate_core::{Criterion, Domain, Entry, Objective, Route, Seed, Setting};
use flatrate_kernels::Rows;
use flatrate_models::{Data, glm};

use crate::description::{NO_SIGNAL, slow_rate};
use crate::family::{Family, Loss, Search};
use crate::inspect::Inspected;
use crate::problem::Effort;
use crate::scale::{LikelihoodScale, SAME_OPTIMUM};
use crate::search::{self, BoundedLeverage};
use crate::standardize::Standardization;
use crate::{Description, Result, regime};

pub(super) const ENTRY: Entry<dyn Family> = Entry {
    name: "glm",
    summary: "y = (xᵀθ)^p + noise",
    settings: &[Setting::new("power", Domain::Whole(1, 64), 2.0, "the power p")],
    construct: |settings| Ok(Box::new(Glm { power: settings.whole("power")? })),
};

struct Glm {
    power: usize,
}

impl Family for Glm {
    fn description(&self) -> Description {
        Description {
            settings: vec![format!("power {}", self.power)],
            ignores_sign: self.power.is_multiple_of(2),
            is_linear: self.power == 1,
            without_signal: match self.power {
                1 => "θ = 0 fits as well. A linear model's error still shrinks as n^(−1/2).".into(),
                power => format!("{NO_SIGNAL} {}", slow_rate(2 * power)),
            },
            ..Description::new(ENTRY.name, Criterion::LeastSquares, true)
        }
    }

    fn loss(&self, rows: Rows, _: &Description) -> Arc<dyn Loss> {
        let (data, power) = (Data::new(rows, true), self.power);
        Arc::new(Squares { residuals: glm::residual_loss(data.clone(), power), data, power })
    }

    fn search(&self, rows: Rows, model: &Description, effort: &Effort) -> (Arc<dyn Loss>, Search) {
        let search: Search = match self.power {
            // The loss is convex, so one run is enough.
            1 => Box::new(|problem| problem.descend(problem.null.as_ref().expect("θ = 0")).into()),
            power => search::regression(self, model, power, &rows, effort),
        };
        (self.loss(rows, model), search)
    }

    fn start(&self, data: &Inspected, seed: Seed) -> Vec<f64> {
        search::regression_start(data, self.power, seed)
    }

    fn standardize(&self, data: &mut Inspected, effort: &Effort) -> Result<Standardization> {
        Standardization::of_regression(data, self.power, self.power == 1, &effort.cancellation)
    }

    fn best_constant(&self, data: &Inspected) -> Option<f64> {
        let mean = data.columns.last()?.mean;
        let reachable = if self.power.is_multiple_of(2) { mean.max(0.0) } else { mean };
        Some(reachable.abs().powf(1.0 / self.power as f64).copysign(reachable))
    }

    fn threshold(&self, _: usize, dim: usize) -> f64 {
        regime::threshold(dim, self.power)
    }
}

struct Squares {
    data: Data,
    power: usize,
    residuals: Box<dyn Objective>,
}

impl Loss for Squares {
    fn objective(&self) -> &dyn Objective {
        &*self.residuals
    }

    /// From p = 3, the Hessian vanishes at θ = 0.
    fn degeneracy(&self, theta: &[f64], scale: LikelihoodScale) -> Option<&'static str> {
        let gain = || scale.gap(self.whole(&vec![0.0; theta.len()]), self.whole(theta));
        (self.power >= 3 && gain().abs() <= SAME_OPTIMUM).then_some("fits no better than θ = 0")
    }

    fn by_moments(&self) -> Option<Box<dyn Objective>> {
        Some(glm::loss(self.data.clone(), self.power, Route::Fastest))
    }

    fn with_bounded_leverage(&self, most: f64) -> Option<Box<dyn Objective>> {
        let rows = BoundedLeverage { data: self.data.clone(), power: self.power, most };
        Some(glm::residual_loss(Data::new(rows, self.data.parallel), self.power))
    }
}
