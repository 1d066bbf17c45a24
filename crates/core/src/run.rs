use std::ops::ControlFlow;

use crate::eigen::Lanczos;
use crate::vector::{norm, scale};
use crate::{Cancellation, Objective, Optimizer, Oracle, Seed, Status};

/// An iterate this many times longer than the first two has diverged. Waiting for overflow would
/// cost passes, and let the step cap hide a divergence.
const DIVERGED_GROWTH: f64 = 1e30;

/// When a run must end. There is no gradient tolerance: on a flat loss a small gradient is not
/// convergence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// The most steps.
    pub steps: usize,
    /// No step begins once this many passes are spent.
    pub passes: f64,
}

impl Budget {
    /// A cap on steps alone.
    pub fn steps(steps: usize) -> Self {
        Self { steps, passes: f64::INFINITY }
    }
}

/// What a method may know of its run. It holds nothing of the truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunContext {
    /// The number of parameters.
    pub dim: usize,
    /// The rows behind the loss; 0 for a loss that has none.
    pub rows: usize,
    /// The source of a method's random numbers. All methods of a trial get the same one.
    pub seed: Seed,
}

/// A point of a run, always finite. Step 0 is the start.
#[derive(Clone, Copy, Debug)]
pub struct Iterate<'a> {
    /// The steps taken to get here.
    pub step: usize,
    /// The passes spent to get here.
    pub passes: f64,
    /// The parameter.
    pub theta: &'a [f64],
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Why.
    pub status: Status,
    /// The steps that gave an iterate.
    pub steps: usize,
    /// All passes, those of a failed last step too.
    pub passes: f64,
    /// The last iterate.
    pub theta: Vec<f64>,
}

/// A method on a loss, ready to run.
pub struct Run<'a> {
    /// The method.
    pub optimizer: &'a dyn Optimizer,
    /// The loss.
    pub objective: &'a dyn Objective,
    /// The first iterate.
    pub start: &'a [f64],
    /// When it must end.
    pub budget: Budget,
    /// What the method is told.
    pub context: RunContext,
    /// Checked before each step.
    pub cancellation: &'a Cancellation,
}

impl Run<'_> {
    /// Shows `observe` every iterate, the start included. It may end the run there, and says with
    /// what status. A [`Fault`](crate::Fault) passes through.
    pub fn observe(
        self,
        mut observe: impl FnMut(Iterate) -> ControlFlow<Status> + Send,
    ) -> Outcome {
        let mut outcome = None;
        self.optimizer.enclose(&mut || outcome = Some(self.iterate(&mut observe)));
        outcome.expect("`Optimizer::enclose` must call the run")
    }

    fn iterate(&self, mut observe: impl FnMut(Iterate) -> ControlFlow<Status>) -> Outcome {
        let Self { optimizer, objective, start, budget, context, cancellation } = *self;
        let mut oracle = Oracle::new(objective);
        let mut stepper = optimizer.start();
        stepper.init(start, &context);
        let (mut theta, mut next) = (start.to_vec(), start.to_vec());
        let mut reach = norm(start);
        let (mut steps, mut resting) = (0, false);
        let status = loop {
            let iterate = Iterate { step: steps, passes: oracle.passes(), theta: &theta };
            if let ControlFlow::Break(status) = observe(iterate) {
                break status;
            }
            if steps >= budget.steps || oracle.passes() >= budget.passes {
                break Status::StepCap;
            }
            cancellation.check();
            if let Err(status) = stepper.step(steps, &mut next, &mut oracle) {
                break status;
            }
            let length = norm(&next);
            if steps == 0 || reach == 0.0 {
                reach = reach.max(length);
            }
            if !length.is_finite() || length > DIVERGED_GROWTH * reach {
                break Status::Diverged;
            }
            // A step may vanish in rounding and a later one not, so only a zero gradient ends the run.
            let was_resting = std::mem::replace(&mut resting, next == theta);
            if resting && !was_resting && is_stationary(objective, &theta) {
                break kind_of_stationary_point(objective, &theta);
            }
            theta.copy_from_slice(&next);
            steps += 1;
        };
        Outcome { status, steps, passes: oracle.passes(), theta }
    }
}

/// A [`Run`] outside any trial: it has no rows and a fixed seed, and nothing stops it early.
pub fn run(
    optimizer: &dyn Optimizer,
    objective: &dyn Objective,
    start: &[f64],
    budget: Budget,
    mut observe: impl FnMut(Iterate) + Send,
) -> Outcome {
    let context = RunContext { dim: start.len(), rows: 0, seed: Seed::new(0) };
    let cancellation = &Cancellation::default();
    Run { optimizer, objective, start, budget, context, cancellation }.observe(|iterate| {
        observe(iterate);
        ControlFlow::Continue(())
    })
}

fn is_stationary(objective: &dyn Objective, theta: &[f64]) -> bool {
    let mut gradient = vec![0.0; theta.len()];
    objective.gradient(theta, &mut gradient);
    gradient.iter().all(|&slope| slope == 0.0)
}

/// The method did not ask for this, so it is not charged.
fn kind_of_stationary_point(objective: &dyn Objective, theta: &[f64]) -> Status {
    let mut curvature = objective.curvature(theta);
    let highest = Lanczos::default().top_eigenvalue(theta.len(), &mut curvature);
    let lowest = -Lanczos::default().top_eigenvalue(theta.len(), |vector, product| {
        curvature(vector, product);
        scale(product, -1.0);
    });
    let rounding = 1e-12 * highest.abs();
    if lowest > rounding {
        Status::Converged
    } else if lowest < -rounding {
        Status::NotAMinimum
    } else {
        Status::SingularHessian
    }
}

/// A run with every iterate kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The iterates, from the start.
    pub iterates: Vec<Vec<f64>>,
    /// The passes spent to reach each.
    pub passes: Vec<f64>,
    /// How it ended.
    pub outcome: Outcome,
}

impl Path {
    /// Runs a method for at most `steps` steps.
    pub fn of(
        optimizer: &dyn Optimizer,
        objective: &dyn Objective,
        start: &[f64],
        steps: usize,
    ) -> Self {
        let (mut iterates, mut passes) = (Vec::new(), Vec::new());
        let outcome = run(optimizer, objective, start, Budget::steps(steps), |iterate| {
            iterates.push(iterate.theta.to_vec());
            passes.push(iterate.passes);
        });
        Self { iterates, passes, outcome }
    }
}
