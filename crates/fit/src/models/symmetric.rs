//! Even mixtures of two normal components at θ and −θ: of points, and of regressions.

use std::sync::Arc;

use flatrate_core::numbers::significant;
use flatrate_core::vector::scale;
use flatrate_core::{Entry, Objective, Route, Seed};
use flatrate_kernels::{Rows, Source};
use flatrate_models::{Noise, SymmetricLoss};

use super::SIGMA;
use crate::family::{Family, Loss, Search};
use crate::inspect::{ColumnSummary, Inspected};
use crate::problem::Effort;
use crate::standardize::Standardization;
use crate::{Description, Estimate, Result, search};

/// A symmetric column's mean lies this many standard errors from 0 once in 10⁷ samples or less.
const OFF_CENTRE: f64 = 5.5;

pub(super) const GMM: Entry<dyn Family> = Entry {
    name: "gmm",
    summary: "x = ±θ + noise",
    settings: &[SIGMA],
    construct: |settings| Ok(Box::new(Gmm { sigma: settings.number("sigma").ok() })),
};

pub(super) const MIXED_REGRESSION: Entry<dyn Family> = Entry {
    name: "mixed-regression",
    summary: "y = ±xᵀθ + noise",
    settings: &[SIGMA],
    construct: |settings| Ok(Box::new(MixedRegression { sigma: settings.number("sigma").ok() })),
};

struct Gmm {
    sigma: Option<f64>,
}

impl Family for Gmm {
    fn description(&self) -> Description {
        Description {
            ignores_sign: true,
            ..Description::normal_mixture(GMM.name, false, self.sigma)
        }
    }

    fn loss(&self, rows: Rows, model: &Description) -> Arc<dyn Loss> {
        let noise = model.noise.unwrap_or(Noise::Estimated);
        Arc::new(SymmetricLoss::location(rows, noise, Route::Fastest, true).keeping_digits())
    }

    fn search(&self, rows: Rows, model: &Description, effort: &Effort) -> (Arc<dyn Loss>, Search) {
        let (dim, seed) = (rows.shape().dim, effort.seed);
        let search = search::multistart(move |index| search::random_start(dim, seed, index));
        (self.loss(rows, model), search)
    }

    fn start(&self, data: &Inspected, seed: Seed) -> Vec<f64> {
        let mut start = seed.direction(data.parameters.len());
        scale(&mut start, data.spread);
        start
    }

    fn standardize(&self, data: &mut Inspected, _: &Effort) -> Result<Standardization> {
        Ok(Standardization::of_points(data, vec![0.0; data.parameters.len()]))
    }

    /// On data that is not symmetric about 0, the estimate is the centre, not half the separation.
    fn check(&self, inspected: &mut Inspected) -> Result<()> {
        inspected.check_columns()?;
        let Inspected { data, columns, .. } = inspected;
        let rows = data.rows.len() as f64;
        // A few rows cannot put a mean many standard errors from 0, but they can all lie on one side.
        let sides_tell = rows >= 2.0 + 4.0 * (columns.len() as f64).log2();
        let is_off = |column: &ColumnSummary| {
            column.mean.abs() / column.size() * rows.sqrt() > OFF_CENTRE
                || sides_tell && (column.least > 0.0 || column.most < 0.0)
        };
        match columns.iter().position(is_off) {
            None => Ok(()),
            Some(index) => Err(format!(
                "the data is not centred on 0, as gmm assumes: column `{}` has mean {}; \
                 subtract the means, or use --model mixture",
                data.features[index],
                significant(columns[index].mean)
            )
            .into()),
        }
    }
}

struct MixedRegression {
    sigma: Option<f64>,
}

impl Family for MixedRegression {
    fn description(&self) -> Description {
        let mixture = Description::normal_mixture(MIXED_REGRESSION.name, true, self.sigma);
        Description { ignores_sign: true, ..mixture }
    }

    fn loss(&self, rows: Rows, model: &Description) -> Arc<dyn Loss> {
        let noise = model.noise.unwrap_or(Noise::Estimated);
        Arc::new(SymmetricLoss::regression(rows, noise, Route::Fastest, true).keeping_digits())
    }

    fn search(&self, rows: Rows, model: &Description, effort: &Effort) -> (Arc<dyn Loss>, Search) {
        let search = search::regression(self, model, 1, &rows, effort);
        (self.loss(rows, model), search)
    }

    fn start(&self, data: &Inspected, seed: Seed) -> Vec<f64> {
        search::regression_start(data, 1, seed)
    }

    fn standardize(&self, data: &mut Inspected, effort: &Effort) -> Result<Standardization> {
        Standardization::of_regression(data, 1, false, &effort.cancellation)
    }
}

impl Loss for SymmetricLoss {
    fn objective(&self) -> &dyn Objective {
        self
    }

    fn pack(&self, estimate: &Estimate) -> Vec<f64> {
        self.pack(&estimate.theta, estimate.sigma.unwrap_or(1.0))
    }

    fn unpack(&self, theta: &[f64]) -> Estimate {
        let (theta, sigma) = self.unpack(theta);
        Estimate { theta: theta.to_vec(), weights: Vec::new(), sigma: Some(sigma) }
    }
}
