//! One trial: its sample, and a method's run on it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use flatrate_core::{Cancellation, Iterate, Model, Run, RunContext, Sample, Status};

use crate::coordinates::Coordinates;
use crate::scoring::Scorer;
use crate::{Record, Solver};

/// A truth, a sample and a start, which all methods share.
pub struct Trial<'a> {
    /// The model that drew it.
    pub model: &'a dyn Model,
    /// The true parameter, which no method sees. It is in the model's own coordinates.
    pub truth: Vec<f64>,
    pub(crate) coordinates: Option<Coordinates>,
    /// Where every method starts. This, the losses and the iterates are in the methods' coordinates.
    pub start: Vec<f64>,
    /// The losses.
    pub sample: Sample,
    /// The error that counts as arrival.
    pub radius: f64,
    /// What the methods are told.
    pub context: RunContext,
    /// Stops its runs.
    pub cancellation: Cancellation,
}

/// A run with its whole path.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The iterates; the one at index t is step t.
    pub points: Vec<TracePoint>,
    /// What a sweep records of the same run.
    pub record: Record,
}

/// An iterate and its scores.
#[derive(Clone, Debug, PartialEq)]
pub struct TracePoint {
    /// The passes spent to get here.
    pub passes: f64,
    /// The distance to the truth.
    pub error: f64,
    /// The parameter.
    pub theta: Vec<f64>,
}

impl Trial<'_> {
    /// The distance from `theta` to the truth; infinite where the model gives NaN.
    pub fn error(&self, theta: &[f64]) -> f64 {
        let error = match &self.coordinates {
            Some(coordinates) => self.model.error(&coordinates.of_model(theta), &self.truth),
            None => self.model.error(theta, &self.truth),
        };
        if error.is_nan() { f64::INFINITY } else { error }
    }

    /// Runs a method, and keeps only its record.
    pub fn run(&self, solver: &Solver) -> Record {
        self.score(solver, |_, _| {})
    }

    /// Runs a method, and keeps its path too.
    pub fn trace(&self, solver: &Solver) -> Trace {
        let mut points = Vec::new();
        let record = self.score(solver, |Iterate { passes, theta, .. }, error| {
            points.push(TracePoint { passes, error, theta: theta.to_vec() });
        });
        Trace { points, record }
    }

    /// The time in a method's steps until it comes within the radius, and the passes; `None` if
    /// it never does. Measuring the error is not timed.
    pub fn time_to_radius(&self, solver: &Solver) -> Option<(Duration, f64)> {
        let (mut total, mut since) = (Duration::ZERO, Instant::now());
        let outcome = self.start_run(solver).observe(|iterate| {
            total += since.elapsed();
            let has_arrived = self.error(iterate.theta) <= self.radius;
            since = Instant::now();
            if has_arrived {
                ControlFlow::Break(Status::Arrived)
            } else {
                ControlFlow::Continue(())
            }
        });
        (outcome.status == Status::Arrived).then_some((total, outcome.passes))
    }

    fn score(&self, solver: &Solver, mut observe: impl FnMut(Iterate, f64) + Send) -> Record {
        let mut scorer = Scorer::new(self, solver);
        let outcome = self.start_run(solver).observe(|iterate| {
            let error = self.error(iterate.theta);
            observe(iterate, error);
            scorer.observe(iterate, error)
        });
        scorer.finish(&outcome)
    }

    fn start_run<'a>(&'a self, solver: &'a Solver) -> Run<'a> {
        Run {
            optimizer: &*solver.optimizer,
            objective: &*self.sample.training,
            start: &self.start,
            budget: solver.budget,
            context: self.context,
            cancellation: &self.cancellation,
        }
    }
}
