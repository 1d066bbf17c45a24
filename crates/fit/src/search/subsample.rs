//! The rows of the pilot search: an importance sample, with bounded leverage.

use flatrate_core::Seed;
use flatrate_core::vector::{dot, scale};
use flatrate_kernels::{Rows, Source};

use super::leverage::{for_each_square_length, shrinkage};
use crate::dataset::spaced_median;

/// The sample has about this many rows, or so many for each feature if that is more.
const SAMPLED: usize = 4096;
const SAMPLED_BY_FEATURE: usize = 64;
/// A long row is sampled up to this many times as often as a usual one.
const MOST_IMPORTANCE: f64 = 64.0;

/// Of evenly spaced rows, without those of zeros.
pub(super) fn median_square_length(rows: &Rows) -> f64 {
    let dim = rows.shape().dim;
    let square = |row| Some(rows.row(row).take(dim).map(|x| x * x).sum::<f64>());
    spaced_median(rows, SAMPLED, |row| square(row).filter(|x| x.is_normal())).unwrap_or(dim as f64)
}

/// Long rows are kept more often: they show θ best, and may be the only ones with a rare feature.
pub(super) fn subsample(rows: &Rows, power: usize, usual: f64, seed: Seed) -> Rows {
    let (dim, mut importances) = (rows.shape().dim, Vec::with_capacity(rows.len()));
    for_each_square_length(rows, |square| {
        importances.push((square / usual).clamp(1.0, MOST_IMPORTANCE) as f32);
    });
    let wanted = SAMPLED.max(SAMPLED_BY_FEATURE * dim);
    let total: f64 = importances.iter().copied().map(f64::from).sum();
    let spacing = if rows.len() <= 2 * wanted { 0.0 } else { total / wanted as f64 };
    let (mut sample, mut uniform) = (Rows::new(dim, true), seed.uniforms());
    let mut wait = -spacing * uniform().ln();
    for (index, importance) in importances.into_iter().enumerate() {
        wait -= f64::from(importance);
        if wait < 0.0 {
            wait = -spacing * uniform().ln();
            let mut row: Vec<f64> = rows.row(index).collect();
            let factor = shrinkage(dot(&row[..dim], &row[..dim]), usual);
            scale(&mut row[..dim], factor);
            row[dim] *= factor.powi(power as i32);
            sample.push(&row);
        }
    }
    sample
}
