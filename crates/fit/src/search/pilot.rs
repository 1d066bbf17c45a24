//! A regression's pilot search: cheap runs on a subsample with bounded leverage, whose optima are few.

use flatrate_core::vector::scale;
use flatrate_kernels::{Pass, Rows, Source};

use super::cheap_runs;
use super::runs::{MOST_RUNS, Run, Runs};
use super::starts::{Starts, regression_starts};
use super::subsample::{median_square_length, subsample};
use crate::family::{Family, Loss};
use crate::problem::{Effort, Problem, descend};
use crate::scale::LikelihoodScale;
use crate::{Description, Estimate, Signal};

/// So many pilot runs are made whatever the evidence, if they are cheap.
const CHEAP_RUNS: usize = 32;
const MOST_STEPS: usize = 500;
/// The most optima of the subsample that go on to all rows.
const MOST_CANDIDATES: usize = 4;
/// Steps on all rows with bounded leverage: enough to settle the sign of xᵀθ in the long ones.
const BOUNDED_STEPS: usize = 12;

pub(super) struct Pilot {
    problem: Problem,
    starts: Box<dyn Starts>,
    /// The median ‖x‖², to which longer rows are shrunk.
    usual: f64,
    /// What 1 in the subsample's θ and σ is for all rows.
    units: [f64; 2],
}

impl Pilot {
    pub fn new(
        family: &dyn Family,
        model: &Description,
        power: usize,
        rows: &Rows,
        effort: &Effort,
    ) -> Self {
        let (dim, usual) = (rows.shape().dim, median_square_length(rows));
        let seed = effort.seed.child("scouts");
        let mut sample = subsample(rows, power, usual, seed.child("rows"));
        let mean_square = Pass { source: &sample, parallel: false }.mean_squares()[dim];
        let y_unit = if mean_square > 0.0 { mean_square.sqrt() } else { 1.0 };
        let x_unit = (usual / dim as f64).sqrt();
        sample.edit(|row| {
            scale(&mut row[..dim], x_unit.recip());
            row[dim] /= y_unit;
        });
        let (model, rows) = (model.in_units(y_unit), sample.len());
        let starts = Box::new(regression_starts(&model, power, &sample, seed));
        let loss = family.loss(sample, &model);
        let problem = Problem {
            scale: LikelihoodScale::new(&model, &*loss, rows, 1.0),
            null: Some(loss.pack(&model.estimate(vec![0.0; dim], 1.0))),
            threshold: family.threshold(rows, dim),
            effort: Effort { steps: effort.steps.min(MOST_STEPS), ..effort.clone() },
            model,
            loss,
            dim,
        };
        Self { problem, starts, usual, units: [y_unit.powf(1.0 / power as f64) / x_unit, y_unit] }
    }

    /// Adds to `runs` those from the optima that the sample cannot tell from its best. Returns
    /// whether that settles the search: the pilot runs agree on a strong signal, and all rows then lead
    /// to the same θ. Only then do the pilot runs count among the runs.
    pub fn explore(&self, runs: &mut Runs) -> bool {
        let mut pilot = Runs::new(&self.problem);
        let agree =
            pilot.restart(&self.starts, [cheap_runs(&self.problem).min(CHEAP_RUNS), MOST_RUNS]);
        if pilot.signal() == Some(Signal::None) {
            return false;
        }
        let (best, is_strong) = (&pilot.optima[0], pilot.signal() == Some(Signal::Strong));
        let rivals = pilot.optima[1..].iter().take_while(|run| self.is_plausible(run.value, best));
        let plausible = 1 + rivals.count();
        let candidates =
            &pilot.optima[..plausible.min(if is_strong { MOST_CANDIDATES } else { 1 })];
        for candidate in candidates {
            runs.follow(&self.on_all_rows(candidate, runs.problem), candidate.starts);
        }
        while is_strong && self.flip_signs(best, runs) {}
        let on_sample = self.problem.value(&self.for_sample(&runs.optima[0].estimate, best));
        let holds = self.is_plausible(on_sample, best);
        let is_confirmed = agree && is_strong && plausible <= MOST_CANDIDATES && holds;
        if is_confirmed {
            runs.left_behind = pilot.optima[candidates.len()..].iter().map(|run| run.starts).sum();
        } else {
            runs.optima.iter_mut().for_each(|run| run.starts = 1);
        }
        is_confirmed
    }

    /// A feature that is mostly 0 has a minimum on each side of 0, which a sample may not tell apart. Tries
    /// the other minima of the best of `runs`, and returns whether one is lower.
    fn flip_signs(&self, best: &Run, runs: &mut Runs) -> bool {
        let estimate = &runs.optima[0].estimate;
        let scaled = |j: usize, factor: f64| {
            let mut start = estimate.clone();
            start.theta[j] *= factor;
            start
        };
        let flips: Vec<Estimate> = (0..estimate.theta.len()).map(|j| scaled(j, -1.0)).collect();
        let on_sample =
            values(&*self.problem.loss, flips.iter().map(|flip| self.for_sample(flip, best)));
        let open = (0..flips.len()).filter(|&j| self.is_plausible(on_sample[j], best));
        let both = |j: usize| [-1.0, 0.0].map(|factor| runs.problem.loss.pack(&scaled(j, factor)));
        let losses = values(&*runs.problem.loss, open.clone().flat_map(both));
        let minima = losses.chunks(2).zip(open).map(|(pair, j)| (pair[0], pair[1], &flips[j]));
        let mut minima: Vec<_> = minima.filter(|(flipped, at_zero, _)| flipped < at_zero).collect();
        minima.sort_by(|a, b| a.0.total_cmp(&b.0));
        runs.improve(
            &minima.iter().take(MOST_CANDIDATES).map(|flip| flip.2.clone()).collect::<Vec<_>>(),
        )
    }

    /// The sample's parameters for the θ of an `estimate` on all rows, and the σ of `best`.
    fn for_sample(&self, estimate: &Estimate, best: &Run) -> Vec<f64> {
        let theta = estimate.theta.iter().map(|x| x / self.units[0]).collect();
        self.problem.loss.pack(&Estimate { theta, ..best.estimate.clone() })
    }

    /// Whether the truth could have the loss `value` on the sample.
    fn is_plausible(&self, value: f64, best: &Run) -> bool {
        // Shrunk rows have less noise than the others, which can double the usual gap.
        self.problem.scale.gap(value, best.value)
            <= 2.0 * LikelihoodScale::chance_gain(self.problem.dim)
    }

    /// An optimum of the subsample as a start on all rows.
    fn on_all_rows(&self, candidate: &Run, all: &Problem) -> Estimate {
        let mut start = candidate.estimate.clone();
        scale(&mut start.theta, self.units[0]);
        start.sigma = start.sigma.map(|sigma| sigma * self.units[1]);
        if let Some(bounded) = all.loss.with_bounded_leverage(self.usual) {
            let cancellation = &all.effort.cancellation;
            start.theta = descend(&*bounded, &start.theta, BOUNDED_STEPS, cancellation).theta;
        }
        start
    }
}

/// The loss at each of `points`, in one pass where the model allows.
fn values(loss: &dyn Loss, points: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
    let points: Vec<f64> = points.flatten().collect();
    let mut values = vec![0.0; points.len() / loss.objective().dim()];
    if !values.is_empty() {
        loss.objective().values(&points, &mut values);
    }
    values
}
