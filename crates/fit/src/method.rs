//! A named method on the data as it is, judged against the optimum that the default fit finds.

use flatrate_core::{Budget, Iterate, Optimizer, Outcome, Registry, Seed, Settings, Status, run};
use flatrate_kernels::{Rows, Source};

use super::dataset::for_each_row;
use super::inspect::{Inspected, fewest_rows};
use super::loss::Loss;
use super::mixture::Points;
use super::optimum;
use super::yardstick::{SAME_OPTIMUM, Yardstick};
use super::{Estimate, Fit, Model, Options, Stop};
use crate::Result;
use flatrate_core::numbers::significant;

const USUAL_STEPS: usize = 1000;
/// The share that the EGD paper holds out.
const EGD_HOLDOUT: f64 = 0.1;

pub(super) fn build(
    name: &str,
    settings: &Settings,
    model: Model,
    registry: &Registry,
) -> Result<Box<dyn Optimizer>> {
    let optimizer = registry.optimizer(name)?.build(settings)?;
    if optimizer.needs_em() && !model.is_likelihood() {
        return Err(format!("{name} needs an EM step, and glm has none").into());
    }
    Ok(optimizer)
}

/// What methods run on, and the optimum to judge them by.
pub(super) struct Arena {
    pub training: Loss,
    validation: Option<Loss>,
    held_out: usize,
    start: Vec<f64>,
    budget: Budget,
    pub yardstick: Yardstick,
    pub optimum: Fit,
}

impl Arena {
    pub fn new(inspected: Inspected, options: &Options, held_out: usize) -> Result<Self> {
        let (model, seed, rows) = (options.model, Seed::new(options.seed), &inspected.data.rows);
        let spread = inspected.spread(model);
        let yardstick = Yardstick { model, rows: rows.len(), spread };
        let start = options.start.clone().unwrap_or_else(|| start(&inspected, model, seed));
        let (training, validation) = split(rows, held_out, seed.child("holdout"));
        let defaults =
            Options { seed: options.seed, restarts: options.restarts, ..Options::new(model) };
        let optimum = optimum::fit(inspected, &defaults)?;
        let training = Loss::new(model, training);
        Ok(Self {
            start: training.pack(&model.estimate(start, spread)),
            training,
            validation: (held_out > 0).then(|| Loss::new(model, validation)),
            held_out,
            budget: Budget::steps(options.steps.unwrap_or(USUAL_STEPS)),
            yardstick,
            optimum,
        })
    }

    /// Runs a method. The final check, not the method, decides whether it has converged.
    pub fn run(&self, optimizer: &dyn Optimizer, observe: impl FnMut(Iterate)) -> Outcome {
        let outcome = run(optimizer, self.training.objective(), &self.start, self.budget, observe);
        let verdict = || optimum::verdict(&outcome.theta, &self.training, self.yardstick);
        let status = match outcome.status {
            Status::Converged | Status::StepCap | Status::Stalled => match verdict() {
                Ok(_) if self.is_stuck(&outcome.theta) => Status::NotAMinimum,
                Ok(_) => Status::Converged,
                Err((_, Status::Stalled)) if outcome.status == Status::StepCap => Status::StepCap,
                Err((_, status)) => status,
            },
            // A method that needs curvature has none to go on at a flat minimum.
            Status::SingularHessian | Status::NegativeCurvature
                if verdict().is_ok() && !self.falls_short(&outcome.theta) =>
            {
                Status::Converged
            }
            status => status,
        };
        Outcome { status, ..outcome }
    }

    /// Whether `theta` is a flat place that the optimum improves on.
    fn is_stuck(&self, theta: &[f64]) -> bool {
        optimum::is_degenerate(theta, &self.training, self.yardstick) && self.falls_short(theta)
    }

    fn falls_short(&self, theta: &[f64]) -> bool {
        self.yardstick.gap(self.whole(theta), self.optimum.loss) > SAME_OPTIMUM
    }

    /// Runs a method, and also returns the step and the iterate at which `judge` is least.
    fn run_for_best(&self, optimizer: &dyn Optimizer, judge: &Loss) -> (Outcome, usize, Vec<f64>) {
        let (mut least, mut step, mut theta) = (f64::INFINITY, 0, self.start.clone());
        let outcome = self.run(optimizer, |iterate| {
            let value = judge.objective().value(iterate.theta);
            if value < least && value.is_finite() {
                (least, step, theta) = (value, iterate.step, iterate.theta.to_vec());
            }
        });
        (outcome, step, theta)
    }

    /// The loss on all rows.
    fn whole(&self, theta: &[f64]) -> f64 {
        let (training, share) = (self.training.whole(theta), self.held_out_share());
        let held_out = |loss: &Loss| (1.0 - share) * training + share * loss.whole(theta);
        self.validation.as_ref().map_or(training, held_out)
    }

    fn held_out_share(&self) -> f64 {
        self.held_out as f64 / self.yardstick.rows as f64
    }

    /// The most log-likelihood that a hold-out's own noise costs the iterate that it selects.
    fn holdout_resolution(&self) -> f64 {
        Yardstick::chance(self.start.len()) / self.held_out_share()
    }
}

pub(super) fn fit(
    mut inspected: Inspected,
    name: &str,
    options: &Options,
    registry: &Registry,
) -> Result<Fit> {
    let optimizer = build(name, &options.settings, options.model, registry)?;
    let held_out = held_out(&mut inspected, name, options)?;
    let arena = Arena::new(inspected, options, held_out)?;
    let (outcome, chosen_step, theta) = match &arena.validation {
        Some(validation) => arena.run_for_best(&*optimizer, validation),
        None => match arena.run(&*optimizer, |_| ()) {
            // Scoring every iterate would double the cost of the runs that do not need it.
            Outcome { status: Status::Diverged, .. } => {
                arena.run_for_best(&*optimizer, &arena.training)
            }
            outcome => (outcome.clone(), outcome.steps, outcome.theta),
        },
    };
    let loss = arena.whole(&theta);
    let gap = arena.yardstick.gap(loss, arena.optimum.loss);
    let status = match held_out > 0 && chosen_step < outcome.steps {
        true if gap <= arena.holdout_resolution() => Stop::Early,
        true if outcome.status == Status::Converged => Stop::Ran(Status::Stalled),
        _ => Stop::Ran(outcome.status),
    };
    let Estimate { theta, weights, sigma } = arena.training.unpack(&theta);
    let mut fit = Fit {
        optimizer: name.to_owned(),
        held_out,
        estimate: Estimate { theta, weights, sigma: options.model.sigma().or(sigma) },
        standard_errors: None,
        loss,
        status,
        steps: outcome.steps,
        chosen_step,
        passes: outcome.passes,
        restarts: None,
        ..arena.optimum
    };
    if status == Stop::Early && outcome.status == Status::Diverged {
        fit.notes.push("the run diverged after the chosen step".into());
    }
    if gap > SAME_OPTIMUM {
        let gap = significant(gap);
        fit.notes.push(format!("without --optimizer, the log-likelihood is higher by {gap}"));
    }
    Ok(fit)
}

/// The number of rows to hold out.
fn held_out(inspected: &mut Inspected, name: &str, options: &Options) -> Result<usize> {
    let data = &mut inspected.data;
    let share = options.holdout.unwrap_or(if name == "egd" { EGD_HOLDOUT } else { 0.0 });
    let (rows, needed) = (data.rows.len(), fewest_rows(options.model, data.features.len()));
    let count = ((share * rows as f64).round() as usize).max(usize::from(share > 0.0));
    if rows - count >= needed {
        return Ok(count);
    }
    let cause = format!("too few rows to hold out {count} of {rows}: the fit needs {needed}");
    if options.holdout.is_some() {
        return Err(cause.into());
    }
    data.notes.push(cause);
    Ok(0)
}

/// The rows to train on, and `held_out` others chosen uniformly: real files are sorted.
fn split(rows: &Rows, held_out: usize, seed: Seed) -> (Rows, Rows) {
    let empty = Rows::new(rows.shape().dim, rows.shape().response);
    if held_out == 0 {
        return (rows.clone(), empty);
    }
    let (mut training, mut validation, mut uniform) = (empty.clone(), empty, seed.uniforms());
    let mut left = rows.len();
    for_each_row(rows, |row| {
        let is_held = uniform() * (left as f64) < (held_out - validation.len()) as f64;
        if is_held { &mut validation } else { &mut training }.push(row);
        left -= 1;
    });
    (training, validation)
}

/// A random θ of the size that the data suggests.
fn start(inspected: &Inspected, model: Model, seed: Seed) -> Vec<f64> {
    let (rows, seed) = (&inspected.data.rows, seed.child("start"));
    if let Model::Mixture { components, .. } = model {
        return Points::of(rows, seed.child("rows")).spread_out(components, seed).means;
    }
    let reach = inspected.spread(model).powf(1.0 / model.power() as f64);
    let features = seed.direction(rows.shape().dim).into_iter().zip(&inspected.extents);
    features
        .map(|(x, extent)| x * reach / if model.is_regression() { extent.size() } else { 1.0 })
        .collect()
}
