//! A run that ends on arrival, for all that needs no final error.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use flatrate_core::{Optimizer, Oracle, Status, Stepper, run};
use flatrate_harness::{Solver, Trial};

use super::scenarios::CAP;

/// What it cost to come within the radius.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The passes; infinite if the run never arrived.
    pub passes: f64,
    /// The time in the method's steps, without the measuring of errors.
    pub seconds: f64,
}

/// Passes to the radius as they are ranked: a failure counts as the cap, and no run as less than 1.
pub fn score(passes: f64) -> f64 {
    passes.clamp(1.0, CAP)
}

/// Runs a method until its first iterate within the trial's radius.
pub fn race(trial: &Trial, solver: &Solver) -> Arrival {
    let race = Race { trial, optimizer: &*solver.optimizer, nanoseconds: AtomicU64::new(0) };
    let mut passes = 0.0;
    let outcome = run(&race, &*trial.sample.training, &trial.start, solver.budget, |iterate| {
        passes = iterate.passes;
    });
    Arrival {
        passes: if race.has_arrived(&outcome.theta) { passes } else { f64::INFINITY },
        seconds: 1e-9 * race.nanoseconds.into_inner() as f64,
    }
}

struct Race<'a> {
    trial: &'a Trial<'a>,
    optimizer: &'a dyn Optimizer,
    nanoseconds: AtomicU64,
}

impl Race<'_> {
    fn has_arrived(&self, theta: &[f64]) -> bool {
        self.trial.model.error(theta, &self.trial.truth) <= self.trial.radius
    }
}

impl Optimizer for Race<'_> {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(Runner { race: self, stepper: self.optimizer.start() })
    }
}

struct Runner<'a> {
    race: &'a Race<'a>,
    stepper: Box<dyn Stepper + 'a>,
}

impl Stepper for Runner<'_> {
    fn init(&mut self, start: &[f64], context: &flatrate_core::RunContext) {
        self.stepper.init(start, context);
    }

    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        if self.race.has_arrived(theta) {
            return Err(Status::Converged);
        }
        let began = Instant::now();
        let result = self.stepper.step(t, theta, oracle);
        self.race.nanoseconds.fetch_add(began.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }
}
