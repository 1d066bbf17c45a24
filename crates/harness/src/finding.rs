//! Exponents beside their claims.

use flatrate_rates::{Claim, Estimate, Judgement, Quantity, Rate, Trend, Verdict};

use crate::{MethodAnalysis, Plan, StatedClaim};

/// The note of every finding in a report that lacks runs.
pub(crate) const RUNS_MISSING: &str = "runs are missing";

/// A row of the verdict table: one exponent, and one claim about it if there is any.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The experiment's name.
    pub experiment: String,
    /// The method's label.
    pub optimizer: String,
    /// What the exponent is of.
    pub quantity: Quantity,
    /// The measurement; absent if there is no fit, for the reason in `note`.
    pub exponent: Option<Estimate>,
    /// Which way a count goes. Unless it rises, the exponent is its log-log slope.
    pub trend: Option<Trend>,
    /// Whether the exponent should not be quoted as the method's rate.
    pub is_doubtful: bool,
    /// The claim.
    pub claim: Option<Claim>,
    /// Whether the claim is about the error at the cap.
    pub budget: bool,
    /// Who claims it; may be empty.
    pub source: String,
    /// Present with a claim. It is inconclusive while runs are missing.
    pub verdict: Option<Verdict>,
    /// Why there is no verdict, or the exponent is doubtful, and what to change; may be empty.
    pub note: String,
}

/// The rows for every method that ran, then for the claims about those that did not.
pub(crate) fn findings(plan: &Plan, methods: &[MethodAnalysis], complete: bool) -> Vec<Finding> {
    let row = |label: &str,
               quantity,
               rate: Option<&Rate>,
               stated: Option<&StatedClaim>,
               absent: Option<&str>| {
        let caution = rate.and_then(Rate::caution);
        let judged = rate.zip(stated).filter(|_| absent.is_none());
        let judgement = judged.map(|(rate, stated)| rate.judge(stated.claim, stated.budget));
        let Judgement { verdict, note } = judgement.unwrap_or_else(|| Judgement {
            verdict: Verdict::Inconclusive,
            note: absent.map(str::to_owned).or(caution.clone()).unwrap_or_default(),
        });
        Finding {
            experiment: plan.name.clone(),
            optimizer: label.to_owned(),
            quantity,
            exponent: rate.and_then(|rate| rate.exponent().ok()),
            trend: rate.and_then(Rate::trend),
            is_doubtful: caution.is_some() && !note.is_empty(),
            claim: stated.map(|stated| stated.claim),
            budget: stated.is_some_and(|stated| stated.budget),
            source: stated.map(|stated| stated.source.clone()).unwrap_or_default(),
            verdict: stated.map(|_| verdict),
            note,
        }
    };
    let is_about = |stated: &StatedClaim, method: &MethodAnalysis| {
        stated.optimizer == method.label
            || stated.optimizer == plan.methods[method.method].label
            || stated.optimizer == method.point.label
    };

    let missing = (!complete).then_some(RUNS_MISSING);
    let mut rows = Vec::new();
    for method in methods {
        for quantity in Quantity::ALL {
            let about =
                |stated: &&StatedClaim| stated.quantity == quantity && is_about(stated, method);
            let mut claims: Vec<_> = plan.claims.iter().filter(about).map(Some).collect();
            if claims.is_empty() {
                claims.push(None);
            }
            let judged =
                |stated| row(&method.label, quantity, Some(method.rate(quantity)), stated, missing);
            rows.extend(claims.into_iter().map(judged));
        }
    }
    for stated in &plan.claims {
        if !methods.iter().any(|method| is_about(stated, method)) {
            let method = plan.methods.iter().find(|method| method.label == stated.optimizer);
            let note = method.and_then(|method| method.skipped.as_deref()).unwrap_or("not run");
            rows.push(row(&stated.optimizer, stated.quantity, None, Some(stated), Some(note)));
        }
    }
    rows
}
