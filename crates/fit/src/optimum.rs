//! The default fit: `auto` with restarts, in a frame of its own, and then the final check.

use flatrate_core::vector::distance;
use flatrate_core::{Outcome, Seed, Status};

use super::check::Quadratic;
use super::frame::Frame;
use super::inspect::Inspected;
use super::loss::Loss;
use super::search::{self, Found, MOST_STEPS, Search};
use super::yardstick::{SAME_OPTIMUM, Yardstick};
use super::{Estimate, Fit, Model, Options, Regime, Signal, Stop, mixture};
use crate::Result;
use flatrate_core::numbers::significant;

/// How often a point that fails the check is a new start.
const MOST_RESUMPTIONS: usize = 3;

pub(super) fn fit(mut inspected: Inspected, options: &Options) -> Result<Fit> {
    let spread = inspected.spread(options.model);
    let frame = Frame::enter(&mut inspected, options.model)?;
    let (model, data) = (options.model.in_units(frame.unit), inspected.data);
    let (rows, dim) = (data.rows.len(), data.features.len());
    let yardstick = Yardstick { model, rows, spread: spread / frame.unit };
    let (seed, steps) =
        (Seed::new(options.seed).child("restarts"), options.steps.unwrap_or(MOST_STEPS));
    let given = options.start.as_ref().map(|start| model.estimate(frame.inward(start), 1.0));
    // θ = 0 for the user: the frame of a linear model has another origin.
    let origin = model.estimate(frame.inward(&vec![0.0; model.vectors() * dim]), 1.0);
    let has_one_vector = !matches!(model, Model::Glm { power: 1 } | Model::Mixture { .. });
    let search = has_one_vector.then(|| Search::new(model, &data.rows, seed));
    let (loss, mut notes, mut best) = (Loss::new(model, data.rows), data.notes, None);
    let mut own = given.as_ref().map(|start| Found::from(&loss.pack(start), &loss, steps));
    if own.take_if(|own| is_degenerate(&own.outcome.theta, &loss, yardstick)).is_some() {
        notes.push(
            match loss {
                Loss::Mixture(..) => {
                    "the run from --start wasted a component, so the search went on"
                }
                _ => "the run from --start fits no better than θ = 0, so the search went on",
            }
            .into(),
        );
    }
    let is_own = own.is_some();
    let (Found { outcome, restarts, gave_up }, singular) = match &loss {
        Loss::Mixture(rows, mixture) => {
            let search = mixture::Search::new(rows, mixture, options.restarts, seed);
            let (fewer, singular) = search.one_fewer();
            let searched = search.best(&fewer, steps);
            best = Some(loss.objective().value(&searched.outcome.theta));
            (own.unwrap_or(searched), singular)
        }
        _ => {
            let found = own.unwrap_or_else(|| match search {
                Some(search) => search.best(&loss, yardstick, options.restarts, steps),
                None => Found::from(&origin.theta, &loss, steps),
            });
            (found, Some(loss.objective().value(&loss.pack(&origin))))
        }
    };
    if gave_up {
        notes.push("too few runs agree to rule out a better optimum; raise --restarts".into());
    }
    let outcome = if is_own { outcome } else { in_order(outcome, &loss, &frame, model) };
    let (outcome, quadratic) = checked(outcome, &loss, yardstick, steps);

    let (inner, value) = (loss.unpack(&outcome.theta), loss.objective().value(&outcome.theta));
    // The regime is the data's, wherever a given start has led.
    let best = best.map_or(value, |best| value.min(best));
    if yardstick.gap(value, best) > SAME_OPTIMUM {
        let gap = significant(yardstick.gap(value, best));
        notes.push(format!("without --start, the log-likelihood is higher by {gap}"));
    }
    let gain = singular.filter(|_| quadratic.is_some()).map(|value| yardstick.gap(value, best));
    let regime = gain.and_then(|gain| Regime::judge(model, gain, rows, dim));
    let is_regular =
        model == Model::Glm { power: 1 } || regime.is_none_or(|r| r.signal != Signal::None);
    let variance =
        if model.is_likelihood() { 1.0 / rows as f64 } else { 2.0 * value / (rows - dim) as f64 };
    let standard_errors = quadratic.filter(|_| is_regular).and_then(|quadratic| {
        quadratic.standard_errors(variance, |axis| frame.direction(&axis[..inner.theta.len()]))
    });
    if yardstick.has_collapsed(&inner) {
        notes.push("the model fits the rows to within the rounding of the largest, so σ goes to 0 and the likelihood has no maximum; give --sigma, or drop any rows far beyond the rest".into());
    }
    let residuals = if model.is_regression() { 1.0 } else { dim as f64 };
    let whole = match value + loss.objective().constant() {
        whole if model.is_likelihood() => whole + residuals * frame.unit.ln(),
        whole => whole * frame.unit * frame.unit,
    };
    let mut estimate = frame.outward(inner);
    estimate.sigma = options.model.sigma().or(estimate.sigma);
    let is_finite = estimate.theta.iter().all(|x| x.is_finite());
    Ok(Fit {
        model: options.model,
        optimizer: "auto".into(),
        features: data.features,
        response: data.response,
        rows,
        held_out: 0,
        estimate,
        standard_errors,
        loss: whole,
        status: Stop::Ran(if is_finite { outcome.status } else { Status::Diverged }),
        steps: outcome.steps,
        chosen_step: outcome.steps,
        passes: outcome.passes,
        restarts,
        regime,
        notes,
    })
}

/// Whether the loss is so flat at `theta` that no local check can tell a saddle from a minimum.
pub(super) fn is_degenerate(theta: &[f64], loss: &Loss, yardstick: Yardstick) -> bool {
    match loss {
        Loss::Mixture(..) => wastes_a_component(&loss.unpack(theta)),
        // The Hessian vanishes at θ = 0.
        Loss::Squares(_, 3.., squares) => {
            let at_origin = loss.at_origin(yardstick.model, theta.len());
            yardstick.gap(at_origin, squares.value(theta)).abs() <= SAME_OPTIMUM
        }
        _ => false,
    }
}

/// Whether two of a mixture's components coincide, or one is empty.
fn wastes_a_component(estimate: &Estimate) -> bool {
    let Estimate { theta, weights, sigma } = estimate;
    let means: Vec<&[f64]> = theta.chunks(theta.len() / weights.len().max(1)).collect();
    let coincide = |i: usize, j: usize| distance(means[i], means[j]) <= 1e-4 * sigma.unwrap_or(1.0);
    weights.iter().any(|weight| *weight < 1e-10)
        || (0..means.len()).any(|i| (0..i).any(|j| coincide(i, j)))
}

/// Picks one of the estimates that fit equally by symmetry: the components by ascending means, or
/// the sign that makes the first coefficient positive.
fn in_order(outcome: Outcome, loss: &Loss, frame: &Frame, model: Model) -> Outcome {
    let mut estimate = loss.unpack(&outcome.theta);
    let first = frame.direction(&estimate.theta).into_iter().find(|&x| x != 0.0);
    if model.ignores_sign() && first.is_some_and(|first| first < 0.0) {
        estimate.theta.iter_mut().for_each(|x| *x = -*x);
    }
    if model.vectors() > 1 {
        let means = estimate.theta.chunks(estimate.theta.len() / model.vectors());
        let mut components: Vec<(&[f64], f64)> = means.zip(estimate.weights).collect();
        components.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let (means, weights): (Vec<_>, _) = components.into_iter().unzip();
        estimate = Estimate { theta: means.concat(), weights, sigma: estimate.sigma };
    }
    let theta = Some(loss.pack(&estimate)).filter(|theta| theta.iter().all(|x| x.is_finite()));
    Outcome { theta: theta.unwrap_or(outcome.theta), ..outcome }
}

/// The outcome with the status that the check gives it and, if it passes, the loss about it.
fn checked(
    mut outcome: Outcome,
    loss: &Loss,
    yardstick: Yardstick,
    steps: usize,
) -> (Outcome, Option<Quadratic>) {
    let mut resumptions = 0;
    loop {
        match verdict(&outcome.theta, loss, yardstick) {
            Ok(quadratic) => {
                return (Outcome { status: Status::Converged, ..outcome }, Some(quadratic));
            }
            Err((Some(theta), _)) if resumptions < MOST_RESUMPTIONS && outcome.steps < steps => {
                let lower = Outcome { theta, steps: outcome.steps + 1, ..outcome };
                outcome = search::resume(loss.objective(), &lower, steps);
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
pub(super) fn verdict(
    theta: &[f64],
    loss: &Loss,
    yardstick: Yardstick,
) -> std::result::Result<Quadratic, (Option<Vec<f64>>, Status)> {
    let estimate = loss.unpack(theta);
    let quadratic = Quadratic::at(loss, theta);
    let quadratic = quadratic.filter(|_| !yardstick.has_collapsed(&estimate));
    let quadratic = quadratic.ok_or((None, Status::Diverged))?;
    match quadratic.lower_point(loss.objective(), yardstick.tolerance(quadratic.value, &estimate)) {
        Some((lower, status)) => Err((Some(lower), status)),
        None => Ok(quadratic),
    }
}
