//! A fit as JSON.

use flatrate_fit::{Comparison, Estimate, Fit, MethodRun, Restarts};
use serde_json::{Value, json};

/// What `flatrate fit --json` prints. What is absent or not finite is `null`.
pub fn json(fit: &Fit) -> Value {
    let Estimate { theta, weights, sigma } = &fit.estimate;
    let mut json = json!({
        "model": fit.model.name,
        "optimizer": fit.optimizer,
        "columns": fit.features,
        "response": fit.response,
        "rows": fit.rows,
        "held_out": fit.held_out,
        "theta": theta,
        "standard_errors": fit.standard_errors,
        "loss": fit.loss,
        "status": fit.status.name(),
        "steps": fit.steps,
        "chosen_step": fit.chosen_step,
        "passes": fit.passes,
        "restarts": fit.restarts.map(|Restarts { runs, agreeing, runner_up }| {
            json!({ "runs": runs, "agreeing": agreeing, "runner_up": runner_up })
        }),
        "regime": fit.regime.map(|regime| regime.signal.name()),
        "regime_statistic": fit.regime.map(|regime| regime.statistic),
        "regime_threshold": fit.regime.map(|regime| regime.threshold),
        "notes": fit.notes,
    });
    if let Some(log_likelihood) = fit.log_likelihood() {
        json["log_likelihood"] = json!(log_likelihood);
    }
    if let Some(sigma) = sigma {
        json["sigma"] = json!(sigma);
    }
    if fit.parameters != fit.features {
        json["parameters"] = json!(fit.parameters);
    }
    if !weights.is_empty() {
        json["weights"] = json!(weights);
        json["means"] = theta.chunks(fit.parameters.len()).collect();
    }
    json
}

/// What `flatrate fit --compare --json` prints: the default fit, with the runs under `methods`.
pub fn comparison_json(comparison: &Comparison) -> Value {
    let mut json = json(&comparison.optimum);
    let entry = |run: &MethodRun| {
        json!({
            "optimizer": run.optimizer,
            "status": run.status.name(),
            "steps": run.steps,
            "loss": run.loss,
            "passes_to_optimum": run.passes_to_optimum,
            "curve": run.curve,
        })
    };
    json["methods"] = comparison.runs.iter().map(entry).collect();
    json
}
