//! The coordinates in which the default fit works: free of the data's units, and well conditioned.

use flatrate_core::Cancellation;

use crate::inspect::Inspected;
use crate::whiten::{Stage, whiten};
use crate::{Description, Estimate, Result};

/// Maps between the user's parameters and those for the rescaled rows.
pub(super) struct Standardization {
    /// The user's θ is `centres` + `scales` × what the stages give, feature by feature.
    scales: Vec<f64>,
    centres: Vec<f64>,
    stages: Vec<Stage>,
    /// The size of the response or of the points, which is about 1 once standardized.
    pub unit: f64,
}

impl Standardization {
    /// Leaves the rows, and a θ of length `dim`, as they are.
    pub fn identity(dim: usize) -> Self {
        Self { scales: vec![1.0; dim], centres: vec![0.0; dim], stages: Vec::new(), unit: 1.0 }
    }

    /// Subtracts `centres` from the points, and divides them by their spread, in place.
    pub fn of_points(inspected: &mut Inspected, centres: Vec<f64>) -> Self {
        let unit = inspected.spread;
        inspected.data.rows.edit(|row| {
            row.iter_mut().zip(&centres).for_each(|(x, centre)| *x = (*x - centre) / unit);
        });
        Self { scales: vec![unit; centres.len()], centres, stages: Vec::new(), unit }
    }

    /// Scales and whitens in place the rows of a regression on (xᵀθ) to this `power`.
    pub fn of_regression(
        inspected: &mut Inspected,
        power: usize,
        is_linear: bool,
        cancellation: &Cancellation,
    ) -> Result<Self> {
        let Inspected { data, columns, .. } = inspected;
        let dim = data.features.len();
        // Powers of two divide exactly. Elsewhere the exact sizes matter more: they keep the
        // starts, and so the choice among local optima, the same in any units.
        let rounded =
            |size: f64| if is_linear { 2_f64.powi(size.log2().round() as i32) } else { size };
        let sizes: Vec<f64> = columns.iter().map(|column| rounded(column.size())).collect();
        data.rows.edit(|row| row.iter_mut().zip(&sizes).for_each(|(x, size)| *x /= size));
        let stages = whiten(&mut data.rows, is_linear, cancellation).map_err(|column| {
            format!(
                "column `{}` is a linear combination of those before it, so the Hessian is \
                 singular; drop it",
                data.features[column]
            )
        })?;
        let size_of_theta = sizes[dim].powf(1.0 / power as f64);
        let scales = sizes[..dim].iter().map(|size| size_of_theta / size).collect();
        Ok(Self { scales, centres: vec![0.0; dim], stages, unit: sizes[dim] })
    }

    /// The user's parameters.
    pub fn outward(&self, inner: Estimate) -> Estimate {
        let mut theta = self.stretch(&inner.theta, false);
        theta.iter_mut().zip(self.centres.iter().cycle()).for_each(|(x, centre)| *x += centre);
        Estimate { theta, sigma: inner.sigma.map(|sigma| sigma * self.unit), ..inner }
    }

    /// The loss on the user's rows, from the `whole` loss on the standardized ones.
    pub fn outward_loss(&self, whole: f64, model: &Description) -> f64 {
        let variates = if model.is_regression { 1 } else { self.scales.len() };
        match model.is_likelihood() {
            true => whole + variates as f64 * self.unit.ln(),
            false => whole * self.unit * self.unit,
        }
    }

    /// The change in the user's θ for a change in the standardized one.
    pub fn direction(&self, inner: &[f64]) -> Vec<f64> {
        self.stretch(inner, true)
    }

    /// The standardized θ for the user's.
    pub fn inward(&self, outer: &[f64]) -> Vec<f64> {
        let units = self.centres.iter().zip(&self.scales).cycle();
        let scaled = outer.iter().zip(units).map(|(x, (centre, scale))| (x - centre) / scale);
        self.stages.iter().fold(scaled.collect(), |theta, stage| stage.inward(&theta))
    }

    fn stretch(&self, inner: &[f64], direction: bool) -> Vec<f64> {
        let stages = self.stages.iter().rev();
        let theta = stages.fold(inner.to_vec(), |theta, stage| stage.outward(&theta, direction));
        theta.iter().zip(self.scales.iter().cycle()).map(|(x, scale)| x * scale).collect()
    }
}
