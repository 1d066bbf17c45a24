//! The search among a free mixture's many optima.
//!
//! Components are added one at a time, on a [`Sketch`] of the rows. Each level tries fresh starts,
//! and a new component beside those of the level below. The best runs of the last level go on to
//! all rows; the winner tries the other runs' components in place of its own; and `auto` finishes.

mod cleave;
mod finalists;
mod hessian;
mod settle;
mod sketch;
mod starts;

use std::sync::Arc;

use cleave::cleavings;
use flatrate_core::{Objective, Route, Seed};
use flatrate_kernels::{Rows, Source};
use flatrate_models::{Components, MixtureLoss, Noise};
pub(super) use hessian::hessian;
use rayon::prelude::*;
use settle::{Candidate, settle};
use sketch::Sketch;
pub(super) use starts::Points;
use starts::{MOST_POINTS, atoms, fresh, merged, pilot, split, squared_gap, with_atom};

use super::Restarts;
use super::dataset::for_each_row;
use super::search::{Found, descend};
use super::yardstick::SAME_OPTIMUM;

/// The levels below the last that are searched.
const LOWER_LEVELS: usize = 3;
/// The optima that new starts derive from.
const PARENTS: usize = 3;
/// The components of an optimum that are tried as two.
const CUTS: usize = 3;
/// The starts of a level share about this many rows times parameters for each pass.
const START_BUDGET: usize = 8_000_000;
/// A sketch can misjudge the log-likelihood between two optima by about this much.
const SKETCH_ERROR: f64 = 3.0;
/// A run ends when a step promises less log-likelihood than this.
const SETTLED: f64 = 1e-4;

pub(super) struct Search<'a> {
    rows: &'a Arc<Rows>,
    loss: &'a MixtureLoss,
    /// The rows that the search reads, which may be all of them.
    sketch: Arc<Rows>,
    blur: f64,
    points: Points,
    /// Those that show where to cut a component; more, if the rows are many.
    cut_points: Points,
    starts: usize,
    seed: Seed,
}

impl<'a> Search<'a> {
    /// `loss` is that of `rows`. `starts` is the number for each level.
    pub fn new(
        rows: &'a Arc<Rows>,
        loss: &'a MixtureLoss,
        starts: Option<usize>,
        seed: Seed,
    ) -> Self {
        let points = Points::of(rows, seed.child("points"));
        let pilot = pilot(&points, loss, seed.child("pilot"));
        let (sketch, blur) = Sketch::of(rows, &pilot, seed.child("sketch"))
            .map_or((rows.clone(), 0.0), |sketch| (Arc::new(sketch.rows), sketch.blur));
        let starts = starts.unwrap_or((START_BUDGET / (sketch.len() * loss.dim())).clamp(8, 32));
        let count = (rows.len() / 5).clamp(MOST_POINTS, 8 * MOST_POINTS);
        let cut_points = Points::at_most(count, rows, seed.child("points"));
        Self { rows, loss, sketch, blur, points, cut_points, starts, seed }
    }

    /// The optima with one component fewer, and the best one's loss on all rows.
    pub fn one_fewer(&self) -> (Vec<Candidate>, Option<f64>) {
        let layout = self.loss.layout();
        let levels = layout.components.saturating_sub(LOWER_LEVELS).max(1)..layout.components;
        let fewer = levels.fold(Vec::new(), |below, count| self.level(count, &below));
        let value = fewer.first().map(|best| {
            let loss = loss_on(self.rows, layout.components - 1, layout.noise);
            settle(&loss, &self.sharpened(best), 0.05 / self.count()).value
        });
        (fewer, value)
    }

    /// The best optimum, given those with one component `fewer`.
    pub fn best(&self, fewer: &[Candidate], steps: usize) -> Found {
        let mut runs = self.level(self.loss.layout().components, fewer);
        let mut finalists = self.promote(&runs, Vec::new());
        let exchanges = self.exchanges(&finalists[0].1.components, &runs, fewer);
        runs.extend(self.run(self.loss.layout().components, &exchanges));
        runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        finalists = self.promote(&runs, finalists);

        let (sketched, best) = &finalists[0];
        let gap = |run: &Candidate| match finalists
            .iter()
            .find(|(value, _)| self.are_same(*value, run.value))
        {
            Some((_, finalist)) => self.count() * (finalist.value - best.value),
            None => self.count() * (run.value - sketched).abs(),
        };
        let outcome = descend(self.loss, &self.loss.layout().pack(&best.components), steps);
        Found { outcome, restarts: Restarts::of(runs.iter().map(gap)), gave_up: false }
    }

    /// The runs with `count` components, the best first.
    fn level(&self, count: usize, below: &[Candidate]) -> Vec<Candidate> {
        let parents: Vec<&Candidate> = self.distinct(below).take(PARENTS).collect();
        let outliers = parents.first().map_or(Vec::new(), |best| self.outliers(&best.components));
        let loss = self.sketch_loss(count);
        let start = |index: usize| {
            let seed = self.seed.index(count as u64).index(index as u64);
            let (round, parent) = (index / 4, parents.iter().cycle().nth(index / 4));
            match (index % 4, parent, outliers.get(round)) {
                (0, ..) | (_, None, _) => fresh(&self.points, &loss, seed),
                (1, Some(parent), Some(row)) => {
                    with_atom(&parent.components, row, self.count().recip())
                }
                (_, Some(parent), _) => split(&parent.components, self.count(), seed),
            }
        };
        let starts = (0..if count == 1 { 1 } else { self.starts }).into_par_iter().map(start);
        let mut starts: Vec<Components> = starts.collect();
        starts.extend(parents.iter().take(1).flat_map(|best| self.cuts(&best.components)));
        let mut runs = self.run(count, &starts);
        // The last two levels give the estimate and the regime.
        while count + 1 >= self.loss.layout().components && self.move_a_component(&mut runs) {}
        runs
    }

    /// Adds runs in which the best merges two components and cuts another. Returns whether it gained.
    fn move_a_component(&self, runs: &mut Vec<Candidate>) -> bool {
        let (best, before) = (&runs[0].components, runs[0].value);
        let starts: Vec<_> = merged(best).take(PARENTS).flat_map(|fit| self.cuts(&fit)).collect();
        runs.extend(self.run(best.weights.len(), &starts));
        runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        self.count() * (before - runs[0].value) > SKETCH_ERROR
    }

    fn cuts(&self, parent: &Components) -> impl Iterator<Item = Components> + use<> {
        cleavings(parent, &self.cut_points, self.seed.child("axis")).into_iter().take(CUTS)
    }

    /// Runs on the sketch, the best first.
    fn run(&self, count: usize, starts: &[Components]) -> Vec<Candidate> {
        let loss = self.sketch_loss(count);
        let runs = starts.par_iter().map(|start| settle(&loss, start, SETTLED / self.count()));
        let mut runs: Vec<Candidate> = runs.collect();
        runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        runs
    }

    /// Starts in which `best` gives up a component for one that another run found. Spare components
    /// fit separate quirks of the sample, so the best set is often one that no single run has.
    fn exchanges(
        &self,
        best: &Components,
        runs: &[Candidate],
        fewer: &[Candidate],
    ) -> Vec<Components> {
        let noise = best.noise.hypot(self.blur.sqrt());
        let parents: Vec<Components> =
            merged(&Components { noise, ..best.clone() }).take(PARENTS).collect();
        let (mut known, mut starts) = (best.means.clone(), Vec::new());
        let found =
            self.distinct(runs).chain(self.distinct(fewer)).flat_map(|run| atoms(&run.components));
        for (mean, weight) in found {
            if starts.len() < self.starts && squared_gap(mean, &known) > (0.7 * noise).powi(2) {
                known.extend(mean);
                starts.extend(parents.iter().map(|parent| with_atom(parent, mean, weight)));
            }
        }
        starts
    }

    /// The first of sorted `runs`, and one for each further optimum.
    fn distinct<'b>(&'b self, runs: &'b [Candidate]) -> impl Iterator<Item = &'b Candidate> {
        runs.chunk_by(|a, b| self.are_same(a.value, b.value)).map(|same| &same[0])
    }

    fn are_same(&self, value: f64, other: f64) -> bool {
        value == other || self.count() * (value - other).abs() <= SAME_OPTIMUM
    }

    /// The rows farthest from the means, the farthest first.
    fn outliers(&self, fit: &Components) -> Vec<Vec<f64>> {
        let (dim, mut gaps) = (self.sketch.shape().dim, Vec::new());
        for_each_row(&self.sketch, |row| {
            gaps.push((squared_gap(&row[..dim], &fit.means), gaps.len()))
        });
        gaps.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        gaps.iter()
            .take(self.starts)
            .map(|gap| self.sketch.row(gap.1).take(dim).collect())
            .collect()
    }

    fn sketch_loss(&self, count: usize) -> MixtureLoss {
        let noise = match self.loss.layout().noise {
            Noise::Known(sigma) => Noise::Known(sigma.hypot(self.blur.sqrt())),
            Noise::Estimated => Noise::Estimated,
        };
        loss_on(&self.sketch, count, noise)
    }

    /// The end of a run on the sketch, as a start on all rows.
    fn sharpened(&self, run: &Candidate) -> Components {
        let variance = run.components.noise.powi(2);
        Components {
            noise: (variance - self.blur).max(variance / 4.0).sqrt(),
            ..run.components.clone()
        }
    }

    fn count(&self) -> f64 {
        self.rows.len() as f64
    }
}

fn loss_on(rows: &Arc<Rows>, count: usize, noise: Noise) -> MixtureLoss {
    MixtureLoss::new(rows.clone(), count, noise, Route::Fastest, true)
}
