//! Runs from many starts, and the evidence that they have found the best optimum.

use flatrate_core::vector::{distance, distance_up_to_sign, norm};
use flatrate_core::{Objective, Outcome, Status};
use rayon::prelude::*;

use super::starts::Starts;
use crate::problem::{Found, Problem, descend};
use crate::scale::SAME_OPTIMUM;
use crate::{Estimate, Restarts, Signal};

/// A search without evidence ends after so many runs.
pub(super) const MOST_RUNS: usize = 256;
/// The fewest runs that must reach the best optimum.
const FEWEST_AGREEING: usize = 3;
/// The share of the starts that may lead to optima not yet seen.
const UNSEEN_SHARE: f64 = 0.1;
/// Among optima too many to be seen, so many runs must reach the best.
const AMPLY_AGREEING: usize = 8;
/// Runs that end this close, for their size, differ only by rounding.
const SAME_PLACE: f64 = 1e-7;
/// The first σ of a run, where it is estimated on rows of unit size.
const START_SIGMA: f64 = 0.7;

/// Where a run ended.
pub(super) struct Run {
    /// The loss; infinite if it is not a number.
    pub value: f64,
    pub estimate: Estimate,
    /// How many starts led here.
    pub starts: usize,
    outcome: Outcome,
}

pub(super) struct Runs<'a> {
    pub problem: &'a Problem,
    null_value: Option<f64>,
    /// The best run to each optimum, the lowest first.
    pub optima: Vec<Run>,
    /// The starts that were given up on a subsample.
    pub left_behind: usize,
    /// The loss in a form whose steps are free, once many runs have made that worth finding.
    by_moments: Option<Box<dyn Objective>>,
}

impl<'a> Runs<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let null_value = problem.null_value();
        Self { problem, null_value, optima: Vec::new(), left_behind: 0, by_moments: None }
    }

    /// Adds a run from `start`, which stands for as many `starts` as led to it.
    pub fn follow(&mut self, start: &Estimate, starts: usize) {
        self.record(Run { starts, ..self.run(start) });
    }

    /// Runs from `starts` that derive from the best optimum, and so are no evidence for it. Keeps
    /// the lowest if it is a better one, and returns whether it is.
    pub fn improve(&mut self, starts: &[Estimate]) -> bool {
        let runs: Vec<Run> = starts.par_iter().map(|start| self.run(start)).collect();
        let (best, lowest) =
            (&self.optima[0], runs.into_iter().min_by(|a, b| a.value.total_cmp(&b.value)));
        let better = lowest.filter(|run| run.value < best.value && !self.are_same(run, best));
        better.map(|run| self.record(run)).is_some()
    }

    /// Adds from `least` to `most` runs. Returns whether they have settled the search.
    pub fn restart(&mut self, starts: &impl Starts, [least, most]: [usize; 2]) -> bool {
        self.by_moments = (most > 0).then(|| self.problem.loss.by_moments()).flatten();
        let start = |index| self.problem.model.estimate(starts(index), START_SIGMA);
        // The rounds do not depend on the threads, so neither does the result.
        let (mut done, mut next) = (0, least.max(FEWEST_AGREEING).min(most));
        while done < next {
            let round = (done..next).into_par_iter();
            let runs: Vec<Run> = round.map(|index| self.run(&start(index))).collect();
            runs.into_iter().for_each(|run| self.record(run));
            // Without a signal every optimum is noise, and none is worth a longer search.
            if self.agree() || self.signal() == Some(Signal::None) {
                return true;
            }
            (done, next) = (next, (next + (next / 4).max(2)).min(most));
        }
        false
    }

    /// What the best optimum shows, if there is a null model.
    pub fn signal(&self) -> Option<Signal> {
        let regime = self.problem.regime(self.null_value?, self.optima[0].value);
        Some(regime.map_or(Signal::None, |regime| regime.signal))
    }

    /// The best run, and how the others compare.
    pub fn into_best(mut self, is_settled: bool) -> Found {
        let (runs, best) = (self.count() + self.left_behind, self.optima.remove(0));
        let gap = |next: &Run| self.problem.scale.gap(next.value, best.value);
        let restarts =
            Restarts { runs, agreeing: best.starts, runner_up: self.optima.first().map(gap) };
        let mut outcome = best.outcome;
        if self.by_moments.is_some() && outcome.status != Status::StepCap {
            // Moments make a step free, but only the residuals give the last digits.
            outcome = self.problem.resume(&outcome);
        }
        let restarts = (runs > 1).then_some(restarts);
        Found { outcome, restarts, gave_up: !is_settled, null_value: self.null_value }
    }

    /// After N runs to w optima, those not yet seen are expected to draw w(w + 1)/N(N − 1) of the
    /// starts (Boender and Rinnooy Kan's rule).
    fn agree(&self) -> bool {
        let (optima, runs) = (self.optima.len() as f64, self.count() as f64);
        let has_seen_most = optima * (optima + 1.0) <= UNSEEN_SHARE * runs * (runs - 1.0);
        self.optima[0].starts >= if has_seen_most { FEWEST_AGREEING } else { AMPLY_AGREEING }
    }

    fn count(&self) -> usize {
        self.optima.iter().map(|run| run.starts).sum()
    }

    fn run(&self, start: &Estimate) -> Run {
        let Problem { loss, effort, .. } = self.problem;
        let objective = self.by_moments.as_deref().unwrap_or(loss.objective());
        let outcome = descend(objective, &loss.pack(start), effort.steps, &effort.cancellation);
        let value = Some(self.problem.value(&outcome.theta)).filter(|x| !x.is_nan());
        let estimate = loss.unpack(&outcome.theta);
        Run { value: value.unwrap_or(f64::INFINITY), estimate, starts: 1, outcome }
    }

    fn record(&mut self, run: Run) {
        match self.optima.iter().position(|known| self.are_same(known, &run)) {
            Some(index) => {
                let known = &mut self.optima[index];
                let starts = known.starts + run.starts;
                if run.value < known.value {
                    *known = run;
                }
                known.starts = starts;
            }
            None => self.optima.push(run),
        }
        self.optima.sort_by(|a, b| a.value.total_cmp(&b.value));
    }

    fn are_same(&self, a: &Run, b: &Run) -> bool {
        let apart = if self.problem.model.ignores_sign { distance_up_to_sign } else { distance };
        self.problem.scale.gap(a.value, b.value).abs() <= SAME_OPTIMUM
            || apart(&a.estimate.theta, &b.estimate.theta) <= SAME_PLACE * norm(&a.estimate.theta)
    }
}
