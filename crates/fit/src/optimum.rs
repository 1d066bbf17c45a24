//! The default fit: `auto` with restarts on standardized rows, and then the final check.

use flatrate_core::numbers::significant;
use flatrate_core::{Criterion, Outcome, Seed, Status};

use crate::check::Quadratic;
use crate::family::{Family, Loss};
use crate::inspect::Inspected;
use crate::intercept::Intercept;
use crate::problem::{Effort, Found, Problem};
use crate::scale::{LikelihoodScale, SAME_OPTIMUM};
use crate::standardize::Standardization;
use crate::{Description, Fit, Options, Regime, Result, Signal, Stop};

/// Far more steps than `auto` needs; it stops by itself.
const MOST_STEPS: usize = 10_000;
/// How often a point that fails the check is a new start.
const MOST_RESUMPTIONS: usize = 3;
const UNKNOWN_CRITERION: &str = "no standard errors, since the loss is not known to be a \
    log-likelihood or least squares; with a penalty it is neither, and without one the model's \
    `criterion` can say which it is";
const NO_STANDARD_ERRORS: &str = "no standard errors: the Hessian at the optimum is singular, or too nearly so to be measured, and other θ may fit as well; look for dependent columns or redundant parameters";

pub(crate) fn fit(mut inspected: Inspected, family: &dyn Family, options: &Options) -> Result<Fit> {
    let effort = Effort {
        restarts: options.restarts,
        steps: options.steps.unwrap_or(MOST_STEPS),
        seed: Seed::new(options.seed).child("restarts"),
        cancellation: options.cancellation.clone(),
    };
    let null = family.null(&inspected);
    let intercept = null.as_ref().and_then(|null| Intercept::of(&inspected, family, null));
    let units = family.standardize(&mut inspected, &effort)?;
    let Inspected { data, model: mut described, parameters, spread, .. } = inspected;
    let (model, rows, dim) = (described.in_units(units.unit), data.rows.len(), parameters.len());
    let (loss, search) = family.search(data.rows, &model, &effort);
    check_dimension(&*loss, &model, dim)?;
    let (packer, inner_model) = (loss.clone(), model.clone());
    let pack = |theta: &Vec<f64>| packer.pack(&inner_model.estimate(units.inward(theta), 1.0));
    let (null, start) = (null.as_ref().map(pack), options.start.as_ref().map(pack));
    let scale = LikelihoodScale::new(&model, &*loss, rows, spread / units.unit);
    let threshold = family.threshold(rows, dim);
    let problem = Problem { model, loss, scale, dim, null, threshold, effort };

    let mut notes = data.notes;
    let mut given = start.map(|start| problem.descend(&start));
    if let Some(fault) = given.as_ref().and_then(|run| problem.loss.degeneracy(&run.theta, scale)) {
        notes.push(format!("the run from --start {fault}, so the search went on"));
        given = None;
    }
    // Only a search finds a mixture's null model. The regime is then the data's, wherever a given
    // start has led.
    let must_search = problem.model.components.is_some();
    let found = match &given {
        Some(run) if !must_search => Found::from(run.clone()),
        _ => search(&problem),
    };
    let searched_value = must_search.then(|| problem.value(&found.outcome.theta));
    if found.gave_up {
        notes.push("too few runs agree to rule out a better optimum; raise --restarts".into());
    }
    let restarts = found.restarts.filter(|_| given.is_none());
    let outcome = given.unwrap_or_else(|| canonical(found.outcome, family, &problem, &units));
    let (outcome, quadratic) = checked(outcome, &problem);

    let (inner, value) = (problem.loss.unpack(&outcome.theta), problem.value(&outcome.theta));
    let best = searched_value.map_or(value, |searched| value.min(searched));
    if scale.gap(value, best) > SAME_OPTIMUM {
        let gap = significant(scale.gap(value, best));
        notes.push(format!("without --start, the log-likelihood is higher by {gap}"));
    }
    let null_value = found.null_value.or_else(|| problem.null_value());
    let is_inferable = described.criterion != Criterion::Other;
    if !is_inferable {
        notes.push(UNKNOWN_CRITERION.into());
    }
    let quadratic = quadratic.filter(|_| is_inferable);
    let mut regime = quadratic.as_ref().and_then(|_| problem.regime(null_value?, best));
    let shows_signal =
        |regime: Option<Regime>| regime.is_none_or(|test| test.signal != Signal::None);
    // It is at θ = 0 that a model is singular, so an intercept alone can make it regular.
    let mut is_regular = described.is_linear || shows_signal(regime);
    if let Some(intercept) = intercept.filter(|_| regime.is_some()) {
        let null_value = intercept.null_value(&problem, &units.outward(inner.clone()).theta, pack);
        let (gain, threshold) = (scale.gap(null_value, best), family.threshold(rows, dim - 1));
        regime = Regime::judge(&problem.model, gain, threshold, rows, dim);
        if is_regular {
            described.without_signal = described.with_intercept_alone();
        }
        is_regular |= shows_signal(regime);
    }
    let dispersion = scale.dispersion(value, dim);
    let standard_errors = quadratic.filter(|_| is_regular).and_then(|quadratic| {
        let outward = |axis: &[f64]| units.direction(&axis[..inner.theta.len()]);
        let errors = quadratic.standard_errors(dispersion, outward);
        if errors.is_none() && dispersion.is_finite() {
            notes.push(NO_STANDARD_ERRORS.into());
        }
        errors
    });
    if scale.has_collapsed(&inner) {
        notes.push("the model fits the rows to within the rounding of the largest, so σ goes to 0 and the likelihood has no maximum; give --sigma, or drop any rows far beyond the rest".into());
    }
    let loss = units.outward_loss(value + problem.loss.objective().constant(), &described);
    let mut estimate = units.outward(inner);
    estimate.sigma = described.sigma().or(estimate.sigma);
    let is_finite = estimate.theta.iter().all(|x| x.is_finite());
    Ok(Fit {
        model: described,
        optimizer: "auto".into(),
        features: data.features,
        response: data.response,
        parameters,
        rows,
        held_out: 0,
        estimate,
        standard_errors,
        loss,
        status: Stop::Ran(if is_finite { outcome.status } else { Status::Diverged }),
        steps: outcome.steps,
        chosen_step: outcome.steps,
        passes: outcome.passes,
        restarts,
        regime,
        notes,
    })
}

/// A plug-in's loss and its names for θ may disagree.
fn check_dimension(loss: &dyn Loss, model: &Description, dim: usize) -> Result<()> {
    let (name, found, named) = (&model.name, loss.objective().dim(), model.free_parameters(dim));
    if found == named {
        return Ok(());
    }
    Err(format!("the loss of `{name}` has {found} parameter(s), but the model names {named}")
        .into())
}

/// Picks one of the estimates that fit equally by symmetry. Of θ and −θ, it is the one whose first
/// coefficient is positive.
fn canonical(
    outcome: Outcome,
    family: &dyn Family,
    problem: &Problem,
    units: &Standardization,
) -> Outcome {
    let mut estimate = problem.loss.unpack(&outcome.theta);
    let first = units.direction(&estimate.theta).into_iter().find(|&x| x != 0.0);
    if problem.model.ignores_sign && first.is_some_and(|first| first < 0.0) {
        estimate.theta.iter_mut().for_each(|x| *x = -*x);
    }
    family.canonicalize(&mut estimate);
    let theta = Some(problem.loss.pack(&estimate)).filter(|all| all.iter().all(|x| x.is_finite()));
    Outcome { theta: theta.unwrap_or(outcome.theta), ..outcome }
}

/// The outcome with the status that the check gives it and, if it passes, the loss about it.
fn checked(mut outcome: Outcome, problem: &Problem) -> (Outcome, Option<Quadratic>) {
    let mut resumptions = 0;
    loop {
        problem.effort.cancellation.check();
        let may_resume = resumptions < MOST_RESUMPTIONS && outcome.steps < problem.effort.steps;
        match verdict(&outcome.theta, &*problem.loss, problem.scale) {
            Ok(quadratic) => {
                return (Outcome { status: Status::Converged, ..outcome }, Some(quadratic));
            }
            Err((Some(theta), _)) if may_resume => {
                outcome = problem.resume(&Outcome { theta, steps: outcome.steps + 1, ..outcome });
                resumptions += 1;
            }
            Err((_, Status::Stalled)) if outcome.status == Status::StepCap => {
                return (outcome, None);
            }
            Err((_, status)) => return (Outcome { status, ..outcome }, None),
        }
    }
}

/// The loss about a minimum; or else a lower point, if there is one, and what is wrong.
pub(crate) fn verdict(
    theta: &[f64],
    loss: &dyn Loss,
    scale: LikelihoodScale,
) -> std::result::Result<Quadratic, (Option<Vec<f64>>, Status)> {
    let estimate = loss.unpack(theta);
    let quadratic = Quadratic::at(loss, theta, scale);
    let quadratic = quadratic
        .filter(|at| !scale.has_collapsed(&estimate) && !at.recedes(loss.objective(), scale));
    let quadratic = quadratic.ok_or((None, Status::Diverged))?;
    match quadratic.lower_point(loss.objective(), scale.tolerance(quadratic.value, &estimate)) {
        Some((lower, status)) => Err((Some(lower), status)),
        None => Ok(quadratic),
    }
}
