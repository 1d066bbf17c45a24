//! A few weighted rows that stand in for many while a mixture's optima are explored.

use std::collections::HashMap;

use flatrate_core::{Cancellation, Seed};
use flatrate_kernels::{Rows, Source};
use flatrate_models::Components;

use super::starts::squared_distance;
use crate::dataset::for_each_row;

/// In more dimensions a grid that is fine enough has a cell for nearly every row.
const HIGHEST_GRID: usize = 5;
const MOST_CELLS: usize = 1 << 16;
/// The size of a sample, where a grid does not serve.
const SAMPLED: usize = 1 << 14;

/// Rows with their weights as the response.
pub(super) struct Coreset {
    pub rows: Rows,
    /// The variance that binning adds to each coordinate.
    pub binning_variance: f64,
}

impl Coreset {
    /// `None` if the rows are few enough as they are. `pilot` is a rough fit to them.
    pub fn of(
        rows: &Rows,
        pilot: &Components,
        seed: Seed,
        cancellation: &Cancellation,
    ) -> Option<Self> {
        let sample =
            || (rows.len() > 2 * SAMPLED).then(|| Self::sample(rows, pilot, seed, cancellation));
        Self::grid(rows, pilot.noise).or_else(sample)
    }

    /// Counts the rows in the cells of a grid. Unlike a sample, this keeps the slight departures
    /// from normality that decide where spare components go. Rounding to a width h only widens the
    /// components, by h²/12 in variance (Sheppard's correction).
    fn grid(rows: &Rows, sigma: f64) -> Option<Self> {
        let dim = Some(rows.shape().dim).filter(|&dim| dim <= HIGHEST_GRID)?;
        let width = sigma * (dim as f64).powf(1.5) / 16.0;
        let (most, mut cells) = (MOST_CELLS.min(rows.len() / 3), Vec::new());
        let (mut places, mut fits) = (HashMap::new(), width.is_normal());
        for_each_row(rows, |row| {
            if fits {
                let mut cell = [0_i16; HIGHEST_GRID];
                for (index, x) in cell.iter_mut().zip(row) {
                    *index = (x / width).floor() as i16;
                    fits &= *index != i16::MIN && *index != i16::MAX;
                }
                let key =
                    cell.iter().fold(0_u128, |key, &index| key << 16 | u128::from(index as u16));
                let place = *places.entry(key).or_insert_with(|| {
                    cells.push((cell, 0.0));
                    cells.len() - 1
                });
                cells[place].1 += 1.0;
                fits &= cells.len() <= most;
            }
        });
        let mut coreset = Rows::new(dim, true);
        for (cell, count) in fits.then_some(cells)? {
            let centre = cell[..dim].iter().map(|&index| (f64::from(index) + 0.5) * width);
            coreset.push(&centre.chain([count]).collect::<Vec<_>>());
        }
        Some(Self { rows: coreset, binning_variance: width * width / 12.0 })
    }

    /// Keeps rows far from the pilot's means more often, with less weight, so that a rare cluster
    /// is not missed.
    fn sample(rows: &Rows, pilot: &Components, seed: Seed, cancellation: &Cancellation) -> Self {
        let dim = rows.shape().dim;
        let usual = dim as f64 * pilot.noise.powi(2);
        let importance = |row: &[f64]| {
            cancellation.check();
            1.0 + (squared_distance(row, &pilot.means) / usual).powi(2).min(1e6)
        };
        let mut total = 0.0;
        for_each_row(rows, |row| total += importance(row));
        let (mut coreset, mut uniform) = (Rows::new(dim, true), seed.uniforms());
        for_each_row(rows, |row| {
            let chance = (SAMPLED as f64 * importance(row) / total).min(1.0);
            if uniform() < chance {
                coreset.push(&[row, &[chance.recip()]].concat());
            }
        });
        Self { rows: coreset, binning_variance: 0.0 }
    }
}
