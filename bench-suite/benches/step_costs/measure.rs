//! Times the steps of one method at one size, and counts how many it needs.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId};
use flatrate_core::vector::{distance, norm};
use flatrate_core::{
    Budget, Iterate, Model, Objective, Registry, Route, Run, RunContext, Sampling, Seed, Settings,
    Status, run,
};
use flatrate_rates::median;

use crate::{Method, Size};

pub const SAMPLES: usize = 10;
pub const TRIALS: u64 = 5;
/// Timed after the first step, in which BFGS forms a Hessian and Lanczos starts cold.
pub const LATER_STEPS: u32 = 3;

/// Seconds.
#[derive(Clone, Copy)]
pub struct Timing {
    first_step: f64,
    later_step: f64,
}

pub struct Cost {
    /// Seconds for a step after the first.
    pub step: f64,
    /// Steps to the statistical radius.
    pub steps: f64,
    /// Seconds to the statistical radius.
    pub total: f64,
}

pub struct Case {
    method: &'static Method,
    model: Box<dyn Model>,
    size: Size,
}

impl Case {
    pub fn new(registry: &Registry, method: &'static Method, size: Size) -> Self {
        let settings = Settings::from([("dim", size.d as f64)]);
        let model = registry.model(method.model).and_then(|entry| entry.build(&settings));
        Self { method, model: model.expect("a built-in model"), size }
    }

    /// The loss and the start.
    fn trial(&self, trial: u64, route: Route) -> (Box<dyn Objective>, Vec<f64>) {
        let (seed, truth) = (Seed::new(1).index(trial), vec![0.0; self.size.d]);
        let sampling = Sampling { route, ..Sampling::new(self.size.n, 0.0, seed.child("rows")) };
        let start = self.model.start(&truth, 1.0, seed.child("start"));
        (self.model.sample(&truth, &sampling).training, start)
    }

    /// `None` if criterion did not measure this case: it was filtered out, listed or only tested.
    pub fn time(&self, group: &mut BenchmarkGroup<WallTime>, x: usize) -> Option<Timing> {
        let budget = Budget::steps(1 + LATER_STEPS as usize);
        let prepared = LazyCell::new(|| {
            let (loss, start) = self.trial(0, Route::Fastest);
            let expected = run(self.method.optimizer, &*loss, &start, budget, |_| {}).theta;
            (self.trial(0, Route::Rows), expected)
        });
        let mut samples = Vec::new();
        group.bench_function(BenchmarkId::new(self.method.name, x), |bencher| {
            let ((loss, start), expected) = &*prepared;
            bencher.iter_custom(|runs| {
                let (mut first, mut later) = (Duration::ZERO, Duration::ZERO);
                let mut clock = Vec::with_capacity(budget.steps + 1);
                for _ in 0..runs {
                    clock.clear();
                    let tick = |_: Iterate| clock.push(Instant::now());
                    let outcome = run(self.method.optimizer, &**loss, start, budget, tick);
                    assert!(distance(&outcome.theta, expected) <= 1e-6 * norm(expected));
                    first += clock[1] - clock[0];
                    later += (clock[budget.steps] - clock[1]) / LATER_STEPS;
                }
                samples.push([first, later].map(|time| time.as_secs_f64() / runs as f64));
                later
            });
        });
        // The earlier ones were the warm-up.
        let samples: &[_; SAMPLES] = samples.last_chunk()?;
        let [first, later] = [0, 1].map(|step| median(&samples.map(|sample| sample[step])).ok());
        Some(Timing { first_step: first?, later_step: later? })
    }

    pub fn cost(&self, timing: Timing) -> Cost {
        let counts: Vec<f64> = (0..TRIALS).map(|trial| self.steps_to_radius(trial)).collect();
        let steps = median(&counts).expect("counts are not negative");
        let total = timing.first_step + (steps - 1.0) * timing.later_step;
        Cost { step: timing.later_step, steps, total }
    }

    /// Infinite if the run ends first.
    fn steps_to_radius(&self, trial: u64) -> f64 {
        let Size { n, d } = self.size;
        let radius = 2.0 * (d as f64 / n as f64).powf(0.25);
        let (loss, start) = self.trial(trial, Route::Fastest);
        let run = Run {
            optimizer: self.method.optimizer,
            objective: &*loss,
            start: &start,
            budget: Budget::steps(10_000),
            context: RunContext { dim: d, rows: n, seed: Seed::new(0) },
            cancellation: &Default::default(),
        };
        let end = run.observe(|iterate| match norm(iterate.theta) <= radius {
            true => ControlFlow::Break(Status::Converged),
            false => ControlFlow::Continue(()),
        });
        if norm(&end.theta) <= radius { end.steps as f64 } else { f64::INFINITY }
    }
}
