//! Moves to the optima that differ from the best in the sign of xᵀθ for one long row.

use flatrate_core::vector::{add_scaled, dot};
use flatrate_kernels::{Rows, Source};

use super::leverage::for_each_square_length;
use super::runs::Runs;
use crate::Signal;

const LONGEST_ROWS: usize = 16;

/// The features of the longest rows.
pub(super) struct Reflections(Vec<Vec<f64>>);

impl Reflections {
    pub fn of(rows: &Rows) -> Self {
        let (mut longest, mut least, mut index) = (Vec::<(f64, usize)>::new(), 0.0, 0);
        for_each_square_length(rows, |square| {
            if square > least {
                longest.insert(longest.partition_point(|row| row.0 >= square), (square, index));
                longest.truncate(LONGEST_ROWS);
                least = longest.get(LONGEST_ROWS - 1).map_or(0.0, |row| row.0);
            }
            index += 1;
        });
        Self(longest.iter().map(|row| rows.row(row.1).take(rows.shape().dim).collect()).collect())
    }

    /// Runs from the reflections of the best of `runs`, for as long as that finds a better one.
    pub fn improve(&self, runs: &mut Runs) {
        let reflections = |runs: &Runs| -> Vec<_> {
            let reflect = |row: &Vec<f64>| {
                let mut start = runs.optima[0].estimate.clone();
                let factor = -2.0 * dot(row, &start.theta) / dot(row, row);
                add_scaled(&mut start.theta, factor, row);
                start
            };
            self.0.iter().map(reflect).collect()
        };
        let is_multimodal = runs.optima.len() > 1 && runs.signal() != Some(Signal::None);
        while is_multimodal && runs.improve(&reflections(runs)) {}
    }
}
