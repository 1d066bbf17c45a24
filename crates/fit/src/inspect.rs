//! Measures the columns, and refuses data that the model cannot be fitted to.

use std::collections::HashMap;

use flatrate_core::vector::norm;
use flatrate_kernels::{BLOCK, Rows, Source};
use rayon::prelude::*;

use super::{Dataset, MOST_PARAMETERS, Model, Options};
use crate::Result;

/// A symmetric column's mean lies this many standard errors from 0 once in 10⁷ samples or less.
const OFF_CENTRE: f64 = 5.5;

/// Data that suits its model.
pub(super) struct Inspected {
    pub data: Dataset,
    /// Of each feature, then of the response.
    pub extents: Vec<Extent>,
}

/// Where a column's numbers lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    least: f64,
    most: f64,
    pub mean: f64,
    /// The root mean square about the mean.
    pub spread: f64,
}

impl Extent {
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

impl Inspected {
    /// The size of the noise if the model explained nothing.
    pub fn spread(&self, model: Model) -> f64 {
        let dim = self.data.features.len();
        let sizes: Vec<f64> = match model {
            Model::Glm { .. } | Model::MixedRegression { .. } => vec![self.extents[dim].size()],
            Model::Gmm { .. } => self.extents.iter().map(|extent| extent.size()).collect(),
            Model::Mixture { .. } => self.extents.iter().map(|extent| extent.spread).collect(),
        };
        Some(norm(&sizes) / (sizes.len() as f64).sqrt()).filter(|&size| size > 0.0).unwrap_or(1.0)
    }
}

/// The fewest rows that can determine the parameters.
pub(super) fn fewest_rows(model: Model, dim: usize) -> usize {
    usize::from(model.estimates_sigma()) + if model.is_regression() { dim } else { model.vectors() }
}

pub(super) fn inspect(mut data: Dataset, options: &Options) -> Result<Inspected> {
    check_shape(&data, options)?;
    let columns = (0..data.rows.shape().width()).into_par_iter();
    let extents: Vec<Extent> = columns.map(|column| Extent::of(&data.rows, column)).collect();
    let names: Vec<&String> = data.features.iter().chain(&data.response).collect();
    if let Some(column) =
        extents.iter().position(|extent| !(1e-300..1e300).contains(&extent.size()))
    {
        let name = names[column];
        return Err(
            format!("column `{name}` is not of a size from 1e-300 to 1e300; rescale it").into()
        );
    }
    let mut notes = constant_columns(&data, &extents)?;
    for (first, second) in identical_columns(&data.rows, &extents) {
        let twins = format!("columns `{}` and `{}` are identical", names[first], names[second]);
        match data.response {
            Some(_) if second == data.features.len() => notes.push(twins),
            Some(_) => return Err(format!("{twins}, so the Hessian is singular; drop one").into()),
            None => return Err(format!("{twins}, so the covariance is singular; drop one").into()),
        }
    }
    if matches!(options.model, Model::Gmm { .. }) {
        check_centre(&data, &extents)?;
    }
    data.notes.extend(notes);
    Ok(Inspected { data, extents })
}

fn check_shape(data: &Dataset, options: &Options) -> Result<()> {
    let (model, rows, dim) = (options.model, data.rows.len(), data.features.len());
    let (name, parameters, length) = (model.name(), model.parameters(dim), model.vectors() * dim);
    let needed = fewest_rows(model, dim);
    Err(match &options.start {
        _ if model.is_regression() && data.response.is_none() => format!("{name} needs a response"),
        _ if !model.is_regression() && data.response.is_some() => format!("{name} has no response"),
        _ if parameters > MOST_PARAMETERS => {
            format!("the model has {parameters} parameters, and the limit is {MOST_PARAMETERS}")
        }
        _ if rows < needed => format!(
            "too few rows: there are {rows}, and {name} with {parameters} parameter(s) needs {needed}"
        ),
        Some(start) if start.len() != length => format!(
            "the start has {} number(s), and needs {length}: one for each of {}{}",
            start.len(),
            data.features.join(", "),
            if length > dim { ", component after component" } else { "" }
        ),
        _ => return Ok(()),
    }
    .into())
}

/// Refuses the constant columns that leave nothing to estimate, and returns notes on the others.
fn constant_columns(data: &Dataset, extents: &[Extent]) -> Result<Vec<String>> {
    let (mut notes, mut has_intercept) = (Vec::new(), data.intercept);
    let (dim, is_regression) = (data.features.len(), data.response.is_some());
    let columns = data.features.iter().chain(&data.response).zip(extents).enumerate();
    for (index, (name, extent)) in columns.skip(usize::from(data.intercept)) {
        let constant = format!("column `{name}` is constant ({})", extent.most);
        let is_void = is_regression && index < dim && extent.is_zero();
        match () {
            () if !extent.is_constant() || data.rows.len() == 1 && !is_void => {}
            () if index == dim => notes.push(constant),
            () if !is_regression => return Err(format!("{constant}; drop it").into()),
            () if has_intercept || is_void => {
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

fn identical_columns(rows: &Rows, extents: &[Extent]) -> Vec<(usize, usize)> {
    let mut alike = HashMap::<_, Vec<usize>>::new();
    let mut pairs = Vec::new();
    for (second, extent) in extents.iter().enumerate().filter(|_| rows.len() > 1) {
        let earlier = alike.entry([extent.mean, extent.spread].map(f64::to_bits)).or_default();
        let is_twin = |&&first: &&usize| {
            (0..rows.len()).all(|row| rows.row(row).nth(first) == rows.row(row).nth(second))
        };
        pairs.extend(earlier.iter().find(is_twin).map(|&first| (first, second)));
        earlier.push(second);
    }
    pairs
}

/// `gmm` is symmetric about 0. On other data its estimate is the centre, not half the separation.
fn check_centre(data: &Dataset, extents: &[Extent]) -> Result<()> {
    let rows = data.rows.len() as f64;
    // A few rows cannot put a mean many standard errors from 0, but they can all lie on one side.
    let sides_tell = rows >= 2.0 + 4.0 * (extents.len() as f64).log2();
    let is_off = |extent: &Extent| {
        extent.mean.abs() / extent.size() * rows.sqrt() > OFF_CENTRE
            || sides_tell && (extent.least > 0.0 || extent.most < 0.0)
    };
    match extents.iter().position(is_off) {
        None => Ok(()),
        Some(column) => Err(format!(
            "the data is not centred on 0, as gmm assumes: column `{}` has mean {}; \
             subtract the means, or use --model mixture",
            data.features[column],
            flatrate_core::numbers::significant(extents[column].mean)
        )
        .into()),
    }
}
