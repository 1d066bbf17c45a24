//! The coordinates in which the default fit works: free of the data's units, and well conditioned.

use flatrate_kernels::Rows;

use super::inspect::Inspected;
use super::whiten::{Stage, whiten};
use super::{Estimate, Model};
use crate::Result;

/// Maps between the user's parameters and those for the rescaled rows.
pub(super) struct Frame {
    /// The user's θ is `centres` + `scales` × what the stages give, feature by feature.
    scales: Vec<f64>,
    centres: Vec<f64>,
    stages: Vec<Stage>,
    /// The size of the response or of the points, which is about 1 within the frame.
    pub unit: f64,
}

impl Frame {
    /// Rescales the rows in place.
    pub fn enter(inspected: &mut Inspected, model: Model) -> Result<Self> {
        let (dim, spread) = (inspected.data.features.len(), inspected.spread(model));
        let Inspected { data, extents } = inspected;
        if !model.is_regression() {
            let is_free = matches!(model, Model::Mixture { .. });
            let centres: Vec<f64> =
                (0..dim).map(|j| if is_free { median(&data.rows, j) } else { 0.0 }).collect();
            data.rows.edit(|row| {
                row.iter_mut().zip(&centres).for_each(|(x, centre)| *x = (*x - centre) / spread);
            });
            return Ok(Self {
                scales: vec![spread; dim],
                centres,
                stages: Vec::new(),
                unit: spread,
            });
        }
        // Powers of two divide exactly. Elsewhere the exact sizes matter more: they keep the
        // starts, and so the choice among local optima, the same in any units.
        let is_linear = model == Model::Glm { power: 1 };
        let rounded =
            |size: f64| if is_linear { 2_f64.powi(size.log2().round() as i32) } else { size };
        let sizes: Vec<f64> = extents.iter().map(|extent| rounded(extent.size())).collect();
        data.rows.edit(|row| row.iter_mut().zip(&sizes).for_each(|(x, size)| *x /= size));
        let stages = whiten(&mut data.rows, is_linear).map_err(|column| {
            format!(
                "column `{}` is a linear combination of those before it, so the Hessian is \
                 singular; drop it",
                data.features[column]
            )
        })?;
        let reach = sizes[dim].powf(1.0 / model.power() as f64);
        let scales = sizes[..dim].iter().map(|size| reach / size).collect();
        Ok(Self { scales, centres: vec![0.0; dim], stages, unit: sizes[dim] })
    }

    /// The user's parameters.
    pub fn outward(&self, inner: Estimate) -> Estimate {
        let mut theta = self.stretch(&inner.theta, false);
        theta.iter_mut().zip(self.centres.iter().cycle()).for_each(|(x, centre)| *x += centre);
        Estimate { theta, sigma: inner.sigma.map(|sigma| sigma * self.unit), ..inner }
    }

    /// The change in the user's θ for a change in the frame's.
    pub fn direction(&self, inner: &[f64]) -> Vec<f64> {
        self.stretch(inner, true)
    }

    /// The frame's θ for the user's.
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

/// Of some evenly spaced rows. A mean would follow one wild number, and round the others off.
fn median(rows: &Rows, column: usize) -> f64 {
    let spaced = (0..rows.len()).step_by(rows.len().div_ceil(1024));
    let mut numbers: Vec<f64> = spaced.filter_map(|row| rows.row(row).nth(column)).collect();
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}
