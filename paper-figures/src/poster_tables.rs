//! The poster's Tables 1 and 2, theory beside measurement.

use flatrate::Result;
use flatrate::report::numbers::{exponent_text, power};
use flatrate::report::verdicts::measured;
use flatrate::report::{Table, method_name};
use flatrate_harness::{Finding, Quantity};
use flatrate_plot::{Text, math};
use flatrate_rates::{Claim, Relation, Verdict};

use crate::captioned::Captioned;
use crate::results::Study;

/// `tables`, from the GLM at high SNR, at low SNR with p = 2 and 3, and the over-specified mixture.
pub fn tables(studies: &[Study]) -> Result<Captioned> {
    let &[high, low, cubic, mixture] = studies else {
        return Err("the tables need four experiments".into());
    };
    let mut fixed_step =
        empty("Table 1. A fixed step size, on regular and singular models", "setting");
    for (study, label) in [(high, "gd"), (low, "gd"), (cubic, "gd"), (mixture, "em")] {
        fixed_step.push(row(study.title() + format!(" ({})", method_name(label)), study, label)?);
    }
    let mut methods =
        empty(Text::from("Table 2. The methods on one singular model: ") + low.title(), "method");
    for label in ["gd", "newton", "bfgs", "normgd", "egd"] {
        methods.push(row(method_name(label).into(), low, label)?);
    }
    let caption = "The poster's tables at a fixed $d$: each claim beside the measured exponent of $n$ and \
        its 95% interval. A growth exponent of 0 means growth like log $n$. The cost is $n$ times the passes over the data, \
        which are whole steps and so coarser than the iterations. The verdict is the worst of those \
        on the row's iterations and error. EGD is added for comparison.";
    Ok(Captioned {
        drawing: Table::draw(&[fixed_step, methods]),
        caption: math(caption),
        checks: Vec::new(),
    })
}

fn empty(title: impl Into<Text>, first: &str) -> Table {
    let header = [
        first,
        "iterations",
        "measured growth",
        "error",
        "measured slope",
        "cost",
        "growth of cost / n",
        "verdict",
    ];
    Table::new(header).title(title)
}

fn row(name: Text, study: Study, label: &str) -> Result<[Text; 8]> {
    let findings = || study.analysis.findings.iter().filter(|finding| finding.optimizer == label);
    // Where there are two claims, the last is the poster's own bound.
    let claimed = |quantity: Quantity| -> Result<(Claim, &Finding)> {
        let found = findings()
            .filter(|finding| finding.quantity == quantity)
            .rev()
            .find_map(|finding| Some((finding.claim?, finding)));
        Ok(found.ok_or_else(|| {
            format!("{} claims no {} for {label}", study.title(), quantity.name())
        })?)
    };
    let ((steps, growth), (error, slope)) =
        (claimed(Quantity::Iterations)?, claimed(Quantity::Error)?);
    let (iterations, cost) = match steps.exponent {
        0.0 => (math("log $n$"), math("$n$ log $n$")),
        exponent => (power("n", exponent), power("n", 1.0 + exponent)),
    };
    let measured_cost = exponent_text(&study.method(label)?.passes);
    let mut worst_first = [Verdict::Refuted, Verdict::Inconclusive, Verdict::Confirmed].into_iter();
    let verdict =
        worst_first.find(|&verdict| findings().any(|finding| finding.verdict == Some(verdict)));
    Ok([
        name,
        Text::from(bound(steps.relation)) + iterations,
        measured(growth).into(),
        Text::from(bound(error.relation)) + power("n", error.exponent),
        measured(slope).into(),
        Text::from(bound(steps.relation)) + cost,
        measured_cost.into(),
        verdict.map_or("", Verdict::as_str).into(),
    ])
}

/// What stands before a claimed value.
fn bound(relation: Relation) -> &'static str {
    match relation {
        Relation::About => "",
        Relation::AtMost => "≤ ",
        Relation::AtLeast => "≥ ",
    }
}
