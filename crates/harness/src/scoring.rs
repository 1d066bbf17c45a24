//! Follows a run, and makes its record.

use std::ops::ControlFlow;

use flatrate_core::{Budget, EarlyStopping, Iterate, Outcome, Status};

use crate::{Course, Record, Solver, Trial};

/// The share of the cap at which the earlier errors are taken.
const EARLIER: f64 = 0.75;
/// An error has settled if it changed by less than this share since then.
const SETTLED: f64 = 0.01;
/// Before this many steps a slow start could pass for that, so it must be at rest within the radius.
const FEWEST_STEPS_TO_SETTLE: usize = 1000;
const AT_REST: f64 = 1e-9;

pub(crate) struct Scorer<'a> {
    trial: &'a Trial<'a>,
    arrival: Arrival,
    early_stopping: Option<EarlyStopping<'a>>,
    start: f64,
    /// The cap as it stands. It doubles, up to `most_steps`, until the run has settled.
    cap: Budget,
    most_steps: usize,
    stop_at_radius: bool,
    earlier: Option<[f64; 3]>,
    /// The least training loss at any of the checks.
    least_loss: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(trial: &'a Trial, solver: &Solver) -> Self {
        let validation = trial.sample.validation.as_deref().filter(|_| !solver.stop_at_radius);
        Self {
            trial,
            arrival: Arrival::new(trial.radius),
            early_stopping: validation.map(EarlyStopping::new),
            start: f64::INFINITY,
            cap: Budget { steps: solver.first_cap, ..solver.budget },
            most_steps: solver.budget.steps,
            stop_at_radius: solver.stop_at_radius,
            earlier: None,
            least_loss: f64::INFINITY,
        }
    }

    pub fn observe(&mut self, iterate: Iterate, error: f64) -> ControlFlow<Status> {
        let is_late = iterate.step as f64 > EARLIER * self.cap.steps as f64
            || iterate.passes > EARLIER * self.cap.passes;
        if iterate.step == 0 {
            self.start = error;
        } else if is_late && self.earlier.is_none() {
            self.earlier = Some(self.errors());
            if self.cap.steps < self.most_steps {
                self.least_loss =
                    self.least_loss.min(self.trial.sample.training.value(iterate.theta));
            }
        }
        self.arrival.observe(iterate, error);
        if let Some(early_stopping) = &mut self.early_stopping {
            early_stopping.observe(iterate.theta);
        }
        if self.stop_at_radius && error <= self.arrival.radius {
            return ControlFlow::Break(Status::Arrived);
        }
        if iterate.step == self.cap.steps && self.cap.steps < self.most_steps {
            return self.extend_cap(iterate.theta);
        }
        ControlFlow::Continue(())
    }

    /// Goes on while the error moves and the loss falls. Which way the error moves must not
    /// matter, or the truth would choose the last iterate.
    fn extend_cap(&mut self, theta: &[f64]) -> ControlFlow<Status> {
        let Arrival { last, radius, .. } = self.arrival;
        let change = self.earlier.map_or(0.0, |[.., earlier]| (earlier - last).abs());
        let loss = self.trial.sample.training.value(theta);
        // An error on its way to 0 never stops moving in relative terms.
        let change = change / last.max(radius / 4.0);
        let is_settled = match self.cap.steps {
            ..FEWEST_STEPS_TO_SETTLE => change <= AT_REST && last <= radius,
            _ => change <= SETTLED || loss >= self.least_loss,
        };
        if is_settled {
            return ControlFlow::Break(Status::StepCap);
        }
        self.least_loss = self.least_loss.min(loss);
        (self.cap.steps, self.earlier) = (2 * self.cap.steps, None);
        ControlFlow::Continue(())
    }

    /// The best, the selected and the last error so far.
    fn errors(&mut self) -> [f64; 3] {
        let Arrival { best, last, .. } = self.arrival;
        let selected = match self.early_stopping.as_mut().map(EarlyStopping::selected) {
            Some(selected) => selected.map_or(f64::INFINITY, |at| self.trial.error(&at.theta)),
            None => last,
        };
        [best, selected, last]
    }

    pub fn finish(mut self, &Outcome { status, steps, passes, .. }: &Outcome) -> Record {
        let errors @ [error_best, error_selected, error_last] = self.errors();
        let earlier = self.earlier.filter(|_| status == Status::StepCap).unwrap_or(errors);
        Record {
            status,
            steps,
            passes,
            error_best,
            error_selected,
            error_last,
            steps_to_radius: self.arrival.steps,
            passes_to_radius: self.arrival.passes,
            step_selected: (self.early_stopping)
                .map_or(steps, |mut stopping| stopping.selected().map_or(0, |at| at.step)),
            course: Some(Course { error_start: self.start, earlier }),
        }
    }
}

/// Follows the error along a path.
struct Arrival {
    radius: f64,
    best: f64,
    last: f64,
    steps: f64,
    passes: f64,
}

impl Arrival {
    fn new(radius: f64) -> Self {
        let never = f64::INFINITY;
        Self { radius, best: never, last: never, steps: never, passes: never }
    }

    fn observe(&mut self, iterate: Iterate, error: f64) {
        if error <= self.radius && self.best > self.radius {
            // At the start, and at an error of 0, there is no logarithm to interpolate in.
            let overshoot = (self.radius / error).ln() / (self.last / error).ln();
            self.steps = iterate.step as f64 - if overshoot.is_finite() { overshoot } else { 0.0 };
            self.passes = iterate.passes;
        }
        self.best = self.best.min(error);
        self.last = error;
    }
}
