//! Cheap runs on a tamed sample of a regression's rows, where the optima are few.

use flatrate_core::Seed;
use flatrate_core::vector::scale;
use flatrate_kernels::{Pass, Rows, Source};
use flatrate_models::{Data, glm};

use super::runs::{MOST_RUNS, Run, Runs};
use super::sample::{median_square_length, tamed_sample};
use super::starts::Starts;
use super::tame::Tamed;
use super::{CHEAP_NUMBERS, descend};
use crate::loss::Loss;
use crate::yardstick::Yardstick;
use crate::{Estimate, Model, Signal};

/// So many scouts run whatever the evidence, if they are cheap.
const CHEAP_SCOUTS: usize = 32;
const MOST_SCOUT_STEPS: usize = 500;
/// The most optima of the sample that go on to all rows.
const MOST_LEADS: usize = 4;
/// Steps on all rows while they are tame: enough to settle the sign of xᵀθ in the long ones.
const TAME_STEPS: usize = 12;

pub(super) struct Scouts {
    loss: Loss,
    yardstick: Yardstick,
    starts: Starts,
    /// The median ‖x‖², to which longer rows are shrunk.
    usual: f64,
    /// What 1 in the sample's θ and σ is for all rows.
    units: [f64; 2],
    cheap_runs: usize,
}

impl Scouts {
    pub fn new(model: Model, rows: &Rows, seed: Seed) -> Self {
        let (dim, usual) = (rows.shape().dim, median_square_length(rows));
        let mut sample = tamed_sample(rows, model.power(), usual, seed.child("rows"));
        let mean_square = Pass { source: &sample, parallel: false }.mean_squares()[dim];
        let y_unit = if mean_square > 0.0 { mean_square.sqrt() } else { 1.0 };
        let x_unit = (usual / dim as f64).sqrt();
        sample.edit(|row| {
            scale(&mut row[..dim], x_unit.recip());
            row[dim] /= y_unit;
        });
        let model = model.in_units(y_unit);
        Self {
            yardstick: Yardstick { model, rows: sample.len(), spread: 1.0 },
            starts: Starts::new(model, &sample, seed),
            usual,
            units: [y_unit.powf(1.0 / model.power() as f64) / x_unit, y_unit],
            cheap_runs: CHEAP_NUMBERS / (sample.len() * dim),
            loss: Loss::new(model, sample),
        }
    }

    /// Adds to `runs` those from the optima that the sample cannot tell from its best. Returns
    /// whether that settles the search: the scouts agree on a strong signal, and all rows then lead
    /// to the same θ. Only then do the scouts count among the runs.
    pub fn explore(&self, runs: &mut Runs) -> bool {
        let mut scouts = Runs::new(&self.loss, self.yardstick, runs.steps.min(MOST_SCOUT_STEPS));
        let agree = scouts.restart(&self.starts, self.cheap_runs.min(CHEAP_SCOUTS), MOST_RUNS);
        if scouts.signal() == Signal::None {
            return false;
        }
        let (best, is_strong) = (&scouts.optima[0], scouts.signal() == Signal::Strong);
        let rivals = scouts.optima[1..].iter().take_while(|run| self.is_plausible(run.value, best));
        let plausible = 1 + rivals.count();
        let leads = &scouts.optima[..plausible.min(if is_strong { MOST_LEADS } else { 1 })];
        for lead in leads {
            runs.follow(&self.on_all_rows(lead, runs.loss), lead.starts);
        }
        while is_strong && self.flip_signs(best, runs) {}
        let on_sample =
            self.loss.objective().value(&self.for_sample(&runs.optima[0].estimate, best));
        let holds = self.is_plausible(on_sample, best);
        let is_confirmed = agree && is_strong && plausible <= MOST_LEADS && holds;
        if is_confirmed {
            runs.left_behind = scouts.optima[leads.len()..].iter().map(|run| run.starts).sum();
        } else {
            runs.optima.iter_mut().for_each(|run| run.starts = 1);
        }
        is_confirmed
    }

    /// A feature that is mostly 0 has a well on each side, which a sample may not tell apart. Tries
    /// the other wells of the best of `runs`, and returns whether one is lower.
    fn flip_signs(&self, best: &Run, runs: &mut Runs) -> bool {
        let estimate = &runs.optima[0].estimate;
        let scaled = |j: usize, factor: f64| {
            let mut start = estimate.clone();
            start.theta[j] *= factor;
            start
        };
        let flips: Vec<Estimate> = (0..estimate.theta.len()).map(|j| scaled(j, -1.0)).collect();
        let on_sample = values(&self.loss, flips.iter().map(|flip| self.for_sample(flip, best)));
        let open = (0..flips.len()).filter(|&j| self.is_plausible(on_sample[j], best));
        let both = |j: usize| [-1.0, 0.0].map(|factor| runs.loss.pack(&scaled(j, factor)));
        let heights = values(runs.loss, open.clone().flat_map(both));
        let wells = heights.chunks(2).zip(open).map(|(pair, j)| (pair[0], pair[1], &flips[j]));
        let mut wells: Vec<_> = wells.filter(|(well, ridge, _)| well < ridge).collect();
        wells.sort_by(|a, b| a.0.total_cmp(&b.0));
        runs.improve(&wells.iter().take(MOST_LEADS).map(|well| well.2.clone()).collect::<Vec<_>>())
    }

    /// The sample's parameters for the θ of an `estimate` on all rows, and the σ of `best`.
    fn for_sample(&self, estimate: &Estimate, best: &Run) -> Vec<f64> {
        let theta = estimate.theta.iter().map(|x| x / self.units[0]).collect();
        self.loss.pack(&Estimate { theta, ..best.estimate.clone() })
    }

    /// Whether the truth could have the loss `value` on the sample.
    fn is_plausible(&self, value: f64, best: &Run) -> bool {
        // Shrunk rows have less noise than the others, which can double the usual gap.
        self.yardstick.gap(value, best.value) <= 2.0 * Yardstick::chance(best.estimate.theta.len())
    }

    /// A scout's optimum as a start on all rows.
    fn on_all_rows(&self, lead: &Run, loss: &Loss) -> Estimate {
        let mut start = lead.estimate.clone();
        scale(&mut start.theta, self.units[0]);
        start.sigma = start.sigma.map(|sigma| sigma * self.units[1]);
        if let Loss::Squares(data, power, _) = loss {
            let tamed = Tamed { data: data.clone(), power: *power, most: self.usual };
            let tamed = glm::residual_loss(Data::new(tamed, data.parallel), *power);
            start.theta = descend(&*tamed, &start.theta, TAME_STEPS).theta;
        }
        start
    }
}

/// The loss at each of `points`, in one pass where the model allows.
fn values(loss: &Loss, points: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
    let points: Vec<f64> = points.flatten().collect();
    let mut values = vec![0.0; points.len() / loss.objective().dim()];
    if !values.is_empty() {
        loss.objective().values(&points, &mut values);
    }
    values
}
