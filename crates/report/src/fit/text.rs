//! A fit as text.

use flatrate_core::Status;
use flatrate_fit::{Estimate, Fit, Restarts, Stop};

use crate::numbers::significant;
use crate::{Table, terminal};

/// What `flatrate fit` prints.
pub fn text(fit: &Fit) -> String {
    let line = |label: &str, text: String| format!("{label:16}{text}\n");
    let response = fit.response.as_ref().map_or(String::new(), |name| format!("response {name}; "));
    let mut lines = vec![
        line("status", status_line(fit)),
        line("model", fit.model.to_string()),
        line("data", format!("{} rows; {response}columns {}", fit.rows, fit.features.join(", "))),
    ];
    lines.extend(fit.notes.iter().map(|note| line("note", note.clone())));
    lines.push(format!("\n{}\n", terminal(&estimates(fit))));
    lines.extend(fit.estimate.sigma.map(|sigma| line("σ", digits(sigma))));
    lines.push(match fit.log_likelihood() {
        Some(total) => line("log-likelihood", digits(total)),
        None => line("loss", digits(fit.loss)),
    });
    lines.extend(fit.restarts.map(|Restarts { runs, agreeing, runner_up }| {
            line("restarts", match runner_up.map(significant) {
                None if agreeing == runs => format!("all {runs} agree"),
                None => format!("{agreeing} of {runs} reached this optimum; the others fit a sample of the rows worse"),
                Some(gap) => format!("disagree: {agreeing} of {runs} reached this optimum; the next is {gap} lower in log-likelihood"),
            })
        }));
    if let Some(regime) = fit.regime {
        let (found, chance) = (significant(regime.statistic), significant(regime.threshold));
        let name = regime.signal.name().replace('-', " ");
        lines.push(line(
            "regime",
            format!("{name} (likelihood ratio statistic {found}; threshold {chance})"),
        ));
        lines.push(line("", fit.model.meaning(regime.signal).into()));
    }
    lines.concat()
}

fn estimates(fit: &Fit) -> Table {
    let Estimate { theta, weights, .. } = &fit.estimate;
    let cell = |index: usize| match &fit.standard_errors {
        Some(errors) => {
            format!("{} ± {}", digits(theta[index]), significant(errors[index]).replace('−', "-"))
        }
        None => digits(theta[index]),
    };
    let heads: Vec<String> = match weights.len() {
        0 if fit.model.ignores_sign => vec!["θ, up to sign".into()],
        0 => vec!["θ".into()],
        count => (1..=count).map(|number| format!("mean {number}")).collect(),
    };
    let corner = if fit.parameters == fit.features { "column" } else { "parameter" };
    let mut table = Table::new([corner.to_owned()].into_iter().chain(heads));
    for (index, name) in fit.parameters.iter().enumerate() {
        let cells = (index..theta.len()).step_by(fit.parameters.len()).map(cell);
        table.push([name.clone()].into_iter().chain(cells));
    }
    if !weights.is_empty() {
        table.push(["(weight)".to_owned()].into_iter().chain(weights.iter().map(|&w| digits(w))));
    }
    table
}

fn status_line(fit: &Fit) -> String {
    let (method, steps, chosen) = (&fit.optimizer, fit.steps, fit.chosen_step);
    let held_out = fit.held_out;
    match fit.status {
        Stop::Early => format!(
            "stopped early: {held_out} held-out rows chose step {chosen} of {steps} of {method}"
        ),
        Stop::Ran(Status::Converged) => format!("converged after {steps} step(s) of {method}"),
        Stop::Ran(status) => {
            let cause = match status {
                // The usual advice is about settings, of which `auto` has none.
                Status::Diverged if method == "auto" => {
                    "diverged; the loss has no minimum, or overflows nearby".into()
                }
                status => status.to_string(),
            };
            let shown = match chosen < steps {
                true => format!(". The best iterate, of step {chosen}, is shown"),
                false => String::new(),
            };
            format!("FAILED after {steps} step(s) of {method}: {cause}{shown}")
        }
    }
}

/// Twelve significant digits, in a form that other programs read.
fn digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    format!("{rounded:?}").trim_end_matches(".0").to_owned()
}
