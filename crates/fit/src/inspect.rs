//! Measures the columns, and refuses data that the model cannot be fitted to.

use std::collections::HashMap;

use flatrate_core::vector::norm;
use flatrate_kernels::{BLOCK, Rows, Source};
use rayon::prelude::*;

use crate::family::Family;
use crate::{Dataset, Description, MOST_PARAMETERS, Options, Result};

/// Data that suits its model.
pub(super) struct Inspected {
    pub data: Dataset,
    pub model: Description,
    /// The names of θ's coordinates, or of each mean's.
    pub parameters: Vec<String>,
    /// Of each feature, then of the response.
    pub columns: Vec<ColumnSummary>,
    /// The size of the noise if the model explained nothing.
    pub spread: f64,
}

/// Where a column's numbers lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnSummary {
    pub least: f64,
    pub most: f64,
    pub mean: f64,
    /// The root mean square about the mean.
    pub spread: f64,
}

impl ColumnSummary {
    /// The root mean square, or 1 for a column of zeros.
    pub fn size(self) -> f64 {
        if self.is_zero() { 1.0 } else { self.mean.hypot(self.spread) }
    }

    fn is_constant(self) -> bool {
        self.least == self.most
    }

    fn is_zero(self) -> bool {
        self.is_constant() && self.most == 0.0
    }

    fn of(rows: &Rows, column: usize) -> Self {
        let (count, start) = (rows.len() as f64, [f64::INFINITY, f64::NEG_INFINITY, 0.0]);
        let [least, most, mean] = fold(rows, column, start, |[least, most, mean], strip| {
            let extremes = strip.iter().fold((least, most), |(a, b), &x| (a.min(x), b.max(x)));
            [extremes.0, extremes.1, mean + strip.iter().map(|x| x / count).sum::<f64>()]
        });
        // In units of the range, no square overflows or vanishes.
        let unit = (most / 2.0 - least / 2.0).max(f64::MIN_POSITIVE);
        let mean = mean.clamp(least, most);
        let squares = fold(rows, column, 0.0, |sum, strip| {
            sum + strip.iter().map(|x| ((x - mean) / unit).powi(2)).sum::<f64>()
        });
        Self { least, most, mean, spread: unit * (squares / count).sqrt() }
    }
}

/// Folds over a column, a block's worth of rows at a time.
fn fold<T: Copy>(rows: &Rows, column: usize, mut state: T, add: impl Fn(T, &[f64]) -> T) -> T {
    rows.visit(0..rows.shape().chunks(), &mut |chunk| {
        for (index, block) in chunk.blocks().enumerate() {
            state = add(state, &block[column].0[..BLOCK.min(chunk.rows - index * BLOCK)]);
        }
    });
    state
}

pub(super) fn inspect(data: Dataset, family: &dyn Family, options: &Options) -> Result<Inspected> {
    let (model, parameters) = (family.description(), family.parameters(&data.features)?);
    check_shape(&data, &model, &parameters, options)?;
    let summary = |column| {
        options.cancellation.check();
        ColumnSummary::of(&data.rows, column)
    };
    let columns: Vec<ColumnSummary> =
        (0..data.rows.shape().width()).into_par_iter().map(summary).collect();
    let mut named = data.features.iter().chain(&data.response).zip(&columns);
    if let Some((name, _)) = named.find(|(_, column)| !(1e-300..1e300).contains(&column.size())) {
        return Err(
            format!("column `{name}` is not of a size from 1e-300 to 1e300; rescale it").into()
        );
    }
    let spread = spread(&model, &columns);
    let mut inspected = Inspected { data, model, parameters, columns, spread };
    family.check(&mut inspected)?;
    Ok(inspected)
}

fn spread(model: &Description, columns: &[ColumnSummary]) -> f64 {
    let explained = if model.is_regression { &columns[columns.len() - 1..] } else { columns };
    // Free means explain a column's mean at no cost.
    let size = |column: &ColumnSummary| {
        if model.components.is_some() { column.spread } else { column.size() }
    };
    let sizes: Vec<f64> = explained.iter().map(size).collect();
    Some(norm(&sizes) / (sizes.len() as f64).sqrt()).filter(|&size| size > 0.0).unwrap_or(1.0)
}

impl Inspected {
    /// Refuses constant and identical features, and notes a response that is either.
    pub fn check_columns(&mut self) -> Result<()> {
        let Self { data, columns, .. } = self;
        let names: Vec<&String> = data.features.iter().chain(&data.response).collect();
        let mut notes = constant_columns(data, columns)?;
        for (first, second) in identical_columns(&data.rows, columns) {
            let same = format!("columns `{}` and `{}` are identical", names[first], names[second]);
            let singular = match data.response {
                Some(_) if second == data.features.len() => {
                    notes.push(same);
                    continue;
                }
                Some(_) => "Hessian",
                None => "covariance",
            };
            return Err(format!("{same}, so the {singular} is singular; drop one").into());
        }
        data.notes.extend(notes);
        Ok(())
    }
}

fn check_shape(
    data: &Dataset,
    model: &Description,
    names: &[String],
    options: &Options,
) -> Result<()> {
    let (name, rows, dim) = (&model.name, data.rows.len(), names.len());
    let (parameters, length) = (model.free_parameters(dim), model.vectors() * dim);
    let needed = model.fewest_rows(dim);
    Err(match &options.start {
        _ if model.is_regression && data.response.is_none() => format!("{name} needs a response"),
        _ if !model.is_regression && data.response.is_some() => format!("{name} has no response"),
        _ if parameters > MOST_PARAMETERS => {
            format!("the model has {parameters} parameters, and the limit is {MOST_PARAMETERS}")
        }
        _ if rows < needed => format!(
            "too few rows: there are {rows}, and {name} with {parameters} parameter(s) needs {needed}"
        ),
        Some(start) if start.len() != length => format!(
            "the start has {} number(s), and needs {length}: one for each of {}{}",
            start.len(),
            names.join(", "),
            if length > dim { ", component after component" } else { "" }
        ),
        _ => return Ok(()),
    }
    .into())
}

/// Refuses the constant columns that leave nothing to estimate, and returns notes on the others.
fn constant_columns(data: &Dataset, summaries: &[ColumnSummary]) -> Result<Vec<String>> {
    let (mut notes, mut has_intercept) = (Vec::new(), data.intercept);
    let (dim, is_regression) = (data.features.len(), data.response.is_some());
    let columns = data.features.iter().chain(&data.response).zip(summaries).enumerate();
    for (index, (name, summary)) in columns.skip(usize::from(data.intercept)) {
        let constant = format!("column `{name}` is constant ({})", summary.most);
        let is_zero_feature = is_regression && index < dim && summary.is_zero();
        match () {
            () if !summary.is_constant() || data.rows.len() == 1 && !is_zero_feature => {}
            () if index == dim => notes.push(constant),
            () if !is_regression => return Err(format!("{constant}; drop it").into()),
            () if has_intercept || is_zero_feature => {
                return Err(format!("{constant}, so the Hessian is singular; drop it").into());
            }
            () => {
                has_intercept = true;
                notes.push(format!("{constant}, and acts as an intercept"));
            }
        }
    }
    Ok(notes)
}

fn identical_columns(rows: &Rows, summaries: &[ColumnSummary]) -> Vec<(usize, usize)> {
    let mut alike = HashMap::<_, Vec<usize>>::new();
    let mut pairs = Vec::new();
    for (second, summary) in summaries.iter().enumerate().filter(|_| rows.len() > 1) {
        let earlier = alike.entry([summary.mean, summary.spread].map(f64::to_bits)).or_default();
        let is_same = |&&first: &&usize| {
            (0..rows.len()).all(|row| rows.row(row).nth(first) == rows.row(row).nth(second))
        };
        pairs.extend(earlier.iter().find(is_same).map(|&first| (first, second)));
        earlier.push(second);
    }
    pairs
}
