//! Builds a mixture up, one level at a time. A level is a number of components.

use std::sync::Arc;

use flatrate_core::{Cancellation, Objective, Seed};
use flatrate_kernels::{Rows, Source};
use flatrate_models::{Components, MixtureLoss, Noise};
use rayon::prelude::*;

use super::axis_split::axis_splits;
use super::coreset::Coreset;
use super::loss_on;
use super::settle::{Candidate, settle};
use super::starts::{
    MOST_POINTS, Points, atoms, kmeans_start, merged, pilot, random_split, squared_distance,
    with_atom,
};
use crate::Restarts;
use crate::dataset::for_each_row;
use crate::problem::{Effort, Found, Problem};
use crate::scale::SAME_OPTIMUM;

/// The levels below the last that are searched.
const LOWER_LEVELS: usize = 3;
/// The optima that new starts derive from.
const PARENTS: usize = 3;
/// The components of an optimum that are tried as two.
const SPLITS: usize = 3;
/// The starts of a level share about this many rows times parameters for each pass.
const START_BUDGET: usize = 8_000_000;
/// A coreset can misjudge the log-likelihood between two optima by about this much.
pub(super) const CORESET_ERROR: f64 = 3.0;
/// A run ends when a step promises less log-likelihood than this.
pub(super) const SETTLED: f64 = 1e-4;

/// The best optimum of `loss`, which is that of `rows`, and the loss with one component fewer.
pub(crate) fn search(rows: &Arc<Rows>, loss: &MixtureLoss, problem: &Problem) -> Found {
    let search = Search::new(rows, loss, &problem.effort);
    let (fewer, null_value) = search.one_fewer();
    let (best, restarts) = search.best(&fewer);
    let outcome = problem.descend(&loss.layout().pack(&best));
    Found { outcome, restarts, gave_up: false, null_value }
}

pub(super) struct Search<'a> {
    pub rows: &'a Arc<Rows>,
    pub loss: &'a MixtureLoss,
    /// The rows that the search reads, which may be all of them.
    pub coreset: Arc<Rows>,
    pub binning_variance: f64,
    points: Points,
    /// Those that show where to split a component; more, if the rows are many.
    split_points: Points,
    /// The number at each level.
    starts: usize,
    seed: Seed,
    pub cancellation: &'a Cancellation,
}

impl<'a> Search<'a> {
    fn new(rows: &'a Arc<Rows>, loss: &'a MixtureLoss, effort: &'a Effort) -> Self {
        let Effort { restarts: starts, seed, ref cancellation, .. } = *effort;
        let points = Points::of(rows, seed.child("points"));
        let pilot = pilot(&points, loss, seed.child("pilot"), cancellation);
        let (coreset, binning_variance) =
            Coreset::of(rows, &pilot, seed.child("sketch"), cancellation)
                .map_or((rows.clone(), 0.0), |coreset| {
                    (Arc::new(coreset.rows), coreset.binning_variance)
                });
        let starts = starts.unwrap_or((START_BUDGET / (coreset.len() * loss.dim())).clamp(8, 32));
        let count = (rows.len() / 5).clamp(MOST_POINTS, 8 * MOST_POINTS);
        let split_points = Points::at_most(count, rows, seed.child("points"));
        Self {
            rows,
            loss,
            coreset,
            binning_variance,
            points,
            split_points,
            starts,
            seed,
            cancellation,
        }
    }

    /// The optima with one component fewer, and the best one's loss on all rows.
    fn one_fewer(&self) -> (Vec<Candidate>, Option<f64>) {
        let layout = self.loss.layout();
        let levels = layout.components.saturating_sub(LOWER_LEVELS).max(1)..layout.components;
        let fewer = levels.fold(Vec::new(), |below, count| self.level(count, &below));
        let value = fewer.first().map(|best| {
            let loss = loss_on(self.rows, layout.components - 1, layout.noise);
            settle(&loss, &self.without_binning(best), 0.05 / self.count(), self.cancellation).value
        });
        (fewer, value)
    }

    /// The best optimum, given those with one component `fewer`.
    fn best(&self, fewer: &[Candidate]) -> (Components, Option<Restarts>) {
        let mut runs = self.level(self.loss.layout().components, fewer);
        let mut refined = self.refine(&runs, Vec::new());
        let swaps = self.swaps(&refined[0].1.components, &runs, fewer);
        runs.extend(self.run(self.loss.layout().components, &swaps));
        runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        refined = self.refine(&runs, refined);

        let (on_coreset, best) = &refined[0];
        let gap = |run: &Candidate| match refined
            .iter()
            .find(|(value, _)| self.are_same(*value, run.value))
        {
            Some((_, on_all_rows)) => self.count() * (on_all_rows.value - best.value),
            None => self.count() * (run.value - on_coreset).abs(),
        };
        (best.components.clone(), Restarts::of(runs.iter().map(gap)))
    }

    /// The runs with `count` components, the best first.
    fn level(&self, count: usize, below: &[Candidate]) -> Vec<Candidate> {
        let parents: Vec<&Candidate> = self.distinct(below).take(PARENTS).collect();
        let outliers = parents.first().map_or(Vec::new(), |best| self.outliers(&best.components));
        let loss = self.coreset_loss(count);
        let start = |index: usize| {
            self.cancellation.check();
            let seed = self.seed.index(count as u64).index(index as u64);
            let (round, parent) = (index / 4, parents.iter().cycle().nth(index / 4));
            match (index % 4, parent, outliers.get(round)) {
                (0, ..) | (_, None, _) => kmeans_start(&self.points, &loss, seed),
                (1, Some(parent), Some(row)) => {
                    with_atom(&parent.components, row, self.count().recip())
                }
                (_, Some(parent), _) => random_split(&parent.components, self.count(), seed),
            }
        };
        let starts = (0..if count == 1 { 1 } else { self.starts }).into_par_iter().map(start);
        let mut starts: Vec<Components> = starts.collect();
        starts.extend(parents.iter().take(1).flat_map(|best| self.splits(&best.components)));
        let mut runs = self.run(count, &starts);
        // The last two levels give the estimate and the regime.
        while count + 1 >= self.loss.layout().components && self.merge_and_split(&mut runs) {}
        runs
    }

    /// Adds runs in which the best merges two components and splits another. Returns whether it gained.
    fn merge_and_split(&self, runs: &mut Vec<Candidate>) -> bool {
        let (best, before) = (&runs[0].components, runs[0].value);
        let starts: Vec<_> = merged(best).take(PARENTS).flat_map(|fit| self.splits(&fit)).collect();
        runs.extend(self.run(best.weights.len(), &starts));
        runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        self.count() * (before - runs[0].value) > CORESET_ERROR
    }

    fn splits(&self, parent: &Components) -> impl Iterator<Item = Components> + use<> {
        self.cancellation.check();
        axis_splits(parent, &self.split_points, self.seed.child("axis")).into_iter().take(SPLITS)
    }

    /// Runs on the coreset, the best first.
    fn run(&self, count: usize, starts: &[Components]) -> Vec<Candidate> {
        let loss = self.coreset_loss(count);
        let runs = starts
            .par_iter()
            .map(|start| settle(&loss, start, SETTLED / self.count(), self.cancellation));
        let mut runs: Vec<Candidate> = runs.collect();
        runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        runs
    }

    /// Starts in which `best` gives up a component for one that another run found. Spare components
    /// fit separate quirks of the sample, so the best set is often one that no single run has.
    fn swaps(&self, best: &Components, runs: &[Candidate], fewer: &[Candidate]) -> Vec<Components> {
        let noise = best.noise.hypot(self.binning_variance.sqrt());
        let parents: Vec<Components> =
            merged(&Components { noise, ..best.clone() }).take(PARENTS).collect();
        let (mut known, mut starts) = (best.means.clone(), Vec::new());
        let found =
            self.distinct(runs).chain(self.distinct(fewer)).flat_map(|run| atoms(&run.components));
        for (mean, weight) in found {
            if starts.len() < self.starts && squared_distance(mean, &known) > (0.7 * noise).powi(2)
            {
                known.extend(mean);
                starts.extend(parents.iter().map(|parent| with_atom(parent, mean, weight)));
            }
        }
        starts
    }

    /// The first of sorted `runs`, and one for each further optimum.
    pub fn distinct<'b>(&'b self, runs: &'b [Candidate]) -> impl Iterator<Item = &'b Candidate> {
        runs.chunk_by(|a, b| self.are_same(a.value, b.value)).map(|same| &same[0])
    }

    pub fn are_same(&self, value: f64, other: f64) -> bool {
        value == other || self.count() * (value - other).abs() <= SAME_OPTIMUM
    }

    /// The rows farthest from the means, the farthest first.
    fn outliers(&self, fit: &Components) -> Vec<Vec<f64>> {
        let (dim, mut gaps) = (self.coreset.shape().dim, Vec::new());
        for_each_row(&self.coreset, |row| {
            gaps.push((squared_distance(&row[..dim], &fit.means), gaps.len()))
        });
        gaps.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        gaps.iter()
            .take(self.starts)
            .map(|gap| self.coreset.row(gap.1).take(dim).collect())
            .collect()
    }

    fn coreset_loss(&self, count: usize) -> MixtureLoss {
        let noise = match self.loss.layout().noise {
            Noise::Known(sigma) => Noise::Known(sigma.hypot(self.binning_variance.sqrt())),
            Noise::Estimated => Noise::Estimated,
        };
        loss_on(&self.coreset, count, noise)
    }

    /// The end of a run on the coreset, as a start on all rows.
    pub fn without_binning(&self, run: &Candidate) -> Components {
        let variance = run.components.noise.powi(2);
        Components {
            noise: (variance - self.binning_variance).max(variance / 4.0).sqrt(),
            ..run.components.clone()
        }
    }

    pub fn count(&self) -> f64 {
        self.rows.len() as f64
    }
}
