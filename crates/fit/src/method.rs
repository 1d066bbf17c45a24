//! A named method on the data as it is, judged against the optimum that the default fit finds.

use std::ops::ControlFlow;
use std::sync::Arc;

use flatrate_core::numbers::significant;
use flatrate_core::{
    Budget, Cancellation, EarlyStopping, Iterate, Optimizer, Outcome, Registry, Run, RunContext,
    Seed, Settings, Status,
};
use flatrate_kernels::{Rows, Source};

use crate::dataset::for_each_row;
use crate::family::{Family, Loss};
use crate::inspect::Inspected;
use crate::scale::{LikelihoodScale, SAME_OPTIMUM};
use crate::{Description, Estimate, Fit, Options, Result, Stop, naming_faults, optimum};

const USUAL_STEPS: usize = 1000;
/// The share held out for a method that needs early stopping, as in the EGD paper.
const USUAL_HOLDOUT: f64 = 0.1;

pub(super) fn build(
    name: &str,
    settings: &Settings,
    model: &Description,
    registry: &Registry,
) -> Result<Box<dyn Optimizer>> {
    let optimizer = registry.optimizer(name)?.build(settings)?;
    if optimizer.needs_em() && !model.has_em {
        return Err(format!("{name} needs an EM step, and {} has none", model.name).into());
    }
    Ok(optimizer)
}

/// The loss and the start that named methods get, and the optimum to judge them by.
pub(super) struct Setup {
    pub training: Arc<dyn Loss>,
    validation: Option<Arc<dyn Loss>>,
    held_out: usize,
    start: Vec<f64>,
    budget: Budget,
    context: RunContext,
    cancellation: Cancellation,
    pub scale: LikelihoodScale,
    pub optimum: Fit,
}

impl Setup {
    pub fn new(
        inspected: Inspected,
        family: &dyn Family,
        options: &Options,
        held_out: usize,
    ) -> Result<Self> {
        let (seed, spread) = (Seed::new(options.seed), inspected.spread);
        let start =
            options.start.clone().unwrap_or_else(|| family.start(&inspected, seed.child("start")));
        let (training, validation) = split(&inspected.data.rows, held_out, seed.child("holdout"));
        let defaults = Options { start: None, steps: None, ..options.clone() };
        let optimum = optimum::fit(inspected, family, &defaults)?;
        let (model, rows) = (&optimum.model, training.len());
        let training = family.loss(training, model);
        let start = training.pack(&model.estimate(start, spread));
        Ok(Self {
            context: RunContext { dim: start.len(), rows, seed: seed.child("method") },
            scale: LikelihoodScale::new(model, &*training, optimum.rows, spread),
            validation: (held_out > 0).then(|| family.loss(validation, model)),
            training,
            held_out,
            start,
            budget: Budget::steps(options.steps.unwrap_or(USUAL_STEPS)),
            cancellation: options.cancellation.clone(),
            optimum,
        })
    }

    /// Runs a method. The final check, not the method, decides whether it has converged.
    pub fn run(
        &self,
        optimizer: &dyn Optimizer,
        mut observe: impl FnMut(Iterate) + Send,
    ) -> Outcome {
        let Self { start, budget, context, cancellation, .. } = self;
        let objective = self.training.objective();
        let run =
            Run { optimizer, objective, start, budget: *budget, context: *context, cancellation };
        let outcome = run.observe(|iterate| {
            observe(iterate);
            ControlFlow::Continue(())
        });
        let verdict = || optimum::verdict(&outcome.theta, &*self.training, self.scale);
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
        self.training.degeneracy(theta, self.scale).is_some() && self.falls_short(theta)
    }

    fn falls_short(&self, theta: &[f64]) -> bool {
        self.scale.whole_gap(self.whole(theta), self.optimum.loss) > SAME_OPTIMUM
    }

    /// Runs a method, and also returns the step and the iterate at which `judge` is least.
    fn run_for_best(
        &self,
        optimizer: &dyn Optimizer,
        judge: &dyn Loss,
    ) -> (Outcome, usize, Vec<f64>) {
        let mut stopping = EarlyStopping::new(judge.objective());
        let outcome = self.run(optimizer, |iterate| stopping.observe(iterate.theta));
        match stopping.selected() {
            Some(selected) => (outcome, selected.step, selected.theta.clone()),
            None => (outcome, 0, self.start.clone()),
        }
    }

    /// The loss on all rows.
    fn whole(&self, theta: &[f64]) -> f64 {
        let (training, share) = (self.training.whole(theta), self.held_out_share());
        let held_out = |loss: &dyn Loss| (1.0 - share) * training + share * loss.whole(theta);
        self.validation.as_deref().map_or(training, held_out)
    }

    fn held_out_share(&self) -> f64 {
        self.held_out as f64 / self.scale.rows as f64
    }

    /// The most log-likelihood that a hold-out's own noise costs the iterate that it selects.
    fn holdout_resolution(&self) -> f64 {
        LikelihoodScale::chance_gain(self.start.len()) / self.held_out_share()
    }
}

pub(super) fn fit(
    mut inspected: Inspected,
    family: &dyn Family,
    name: &str,
    options: &Options,
    registry: &Registry,
) -> Result<Fit> {
    let optimizer = build(name, &options.settings, &inspected.model, registry)?;
    let held_out = held_out(&mut inspected, &*optimizer, options)?;
    let setup = Setup::new(inspected, family, options, held_out)?;
    let name = &registry.optimizer(name)?.name;
    naming_faults(name, || fit_by(optimizer, name, setup))
}

fn fit_by(optimizer: Box<dyn Optimizer>, name: &str, setup: Setup) -> Fit {
    let held_out = setup.held_out;
    let (outcome, chosen_step, theta) = match setup.validation.as_deref() {
        Some(validation) => setup.run_for_best(&*optimizer, validation),
        None => match setup.run(&*optimizer, |_| ()) {
            // Scoring every iterate would double the cost of the runs that do not need it.
            Outcome { status: Status::Diverged, .. } => {
                setup.run_for_best(&*optimizer, &*setup.training)
            }
            outcome => (outcome.clone(), outcome.steps, outcome.theta),
        },
    };
    let loss = setup.whole(&theta);
    let gap = setup.scale.whole_gap(loss, setup.optimum.loss);
    let status = match held_out > 0 && chosen_step < outcome.steps {
        true if gap <= setup.holdout_resolution() => Stop::Early,
        true if outcome.status == Status::Converged => Stop::Ran(Status::Stalled),
        _ => Stop::Ran(outcome.status),
    };
    let Estimate { theta, weights, sigma } = setup.training.unpack(&theta);
    let mut fit = Fit {
        optimizer: name.to_owned(),
        held_out,
        estimate: Estimate { theta, weights, sigma: setup.optimum.model.sigma().or(sigma) },
        standard_errors: None,
        loss,
        status,
        steps: outcome.steps,
        chosen_step,
        passes: outcome.passes,
        restarts: None,
        ..setup.optimum
    };
    if status == Stop::Early && outcome.status == Status::Diverged {
        fit.notes.push("the run diverged after the chosen step".into());
    }
    if gap > SAME_OPTIMUM {
        let gap = significant(gap);
        fit.notes.push(format!("without --optimizer, the log-likelihood is higher by {gap}"));
    }
    fit
}

/// The number of rows to hold out.
fn held_out(
    inspected: &mut Inspected,
    optimizer: &dyn Optimizer,
    options: &Options,
) -> Result<usize> {
    let Inspected { data, model, parameters, .. } = inspected;
    let share = options.holdout.unwrap_or(if optimizer.needs_early_stopping() {
        USUAL_HOLDOUT
    } else {
        0.0
    });
    let (rows, needed) = (data.rows.len(), model.fewest_rows(parameters.len()));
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
