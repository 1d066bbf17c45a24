//! The one place where verdicts are given. A claim is confirmed or refuted only if no flaw in the
//! sweep's design, such as too low a cap on steps, could explain the exponent.

use crate::advice::Advisor;
use crate::diagnostics::Diagnostics;
use crate::doubt::Doubt;
use crate::{
    AtSize, Claim, Estimate, Evidence, Growth, IntervalKind, LocalSlope, Point, PowerLaw, Quantity,
    RateError, Series, Trend, Verdict,
};

/// The fit of one quantity.
#[derive(Clone, Debug, PartialEq)]
pub enum Fit {
    Power(PowerLaw),
    Growth(Growth),
}

impl Fit {
    pub fn exponent(&self) -> Estimate {
        match self {
            Self::Power(law) => law.exponent,
            Self::Growth(growth) => growth.exponent,
        }
    }
}

/// A quantity at each size, its fit, and the doubts about that fit.
#[derive(Clone, Debug)]
pub struct Rate {
    /// Every size, those outside the fitted range too.
    pub points: Vec<Point>,
    /// The fit, or why there is none.
    pub fit: Result<Fit, RateError>,
    pub interval_kind: IntervalKind,
    doubts: Vec<Doubt>,
    advisor: Advisor,
}

/// A verdict with its reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// One sentence. If the verdict is inconclusive, it gives the cause and what to change; if
    /// not, it names any doubt that leaves the verdict standing.
    pub note: String,
}

impl Rate {
    /// Fits the sizes in the evidence's range, and looks for reasons to doubt the fit.
    pub fn of(evidence: &Evidence) -> Self {
        let Evidence { quantity, summary, range, .. } = *evidence;
        let values =
            |size: &AtSize| size.trials.iter().map(|trial| trial.value).collect::<Vec<_>>();
        let sizes: Vec<_> = evidence.sizes.iter().filter(|size| range.contains(size.x)).collect();
        let series = Series::from_groups(sizes.iter().map(|size| (size.x, values(size))));
        let fit = series.as_ref().map_err(|cause| *cause).and_then(|series| match quantity {
            Quantity::Error => series.power_law(summary).map(Fit::Power),
            Quantity::Iterations => series.growth(summary).map(Fit::Growth),
        });
        // Each size is summarised alone: a sweep through 0 has points, though it has no fit.
        let point = |size: &AtSize| Point::of(size.x, values(size), summary).ok();
        let advisor = Advisor::new(evidence, sizes.iter().map(|size| size.x).collect());
        let (doubts, interval_kind) = match &series {
            Ok(series) => (
                Diagnostics { evidence, sizes, series, fit: &fit }.doubts(),
                series.interval_kind(),
            ),
            Err(cause) => (vec![Doubt::NoFit(*cause)], IntervalKind::Regression),
        };
        let points = match &series {
            Ok(series) if series.groups().len() == evidence.sizes.len() => series.points(summary),
            _ => evidence.sizes.iter().filter_map(point).collect(),
        };
        Self { points, fit, interval_kind, doubts, advisor }
    }

    /// The exponent with its interval, or why there is none.
    pub fn exponent(&self) -> Result<Estimate, RateError> {
        self.fit.as_ref().map(Fit::exponent).map_err(|cause| *cause)
    }

    /// An error's slopes between neighbouring sizes; none for a count.
    pub fn local_slopes(&self) -> &[LocalSlope] {
        if let Ok(Fit::Power(law)) = &self.fit { &law.local_slopes } else { &[] }
    }

    /// Which way a count goes.
    pub fn trend(&self) -> Option<Trend> {
        if let Ok(Fit::Growth(growth)) = &self.fit { Some(growth.trend) } else { None }
    }

    /// Why the exponent should not be quoted as the method's rate, with what to change.
    pub fn caution(&self) -> Option<String> {
        let tolerance = self.advisor.quantity.usual_tolerance();
        let mut doubts = self.doubts.clone();
        doubts.retain(|doubt| doubt.discredits_estimate(tolerance));
        doubts.first().map(|&doubt| self.explain(doubt, &doubts))
    }

    /// Each doubt widens the interval to the exponents that it leaves possible. A verdict stands
    /// only if it holds for all of them. `is_about_budget` says that the claim is about the error
    /// at the cap, settled or not.
    pub fn judge(&self, claim: Claim, is_about_budget: bool) -> Judgement {
        let unknown = Estimate { value: f64::NAN, low: f64::NEG_INFINITY, high: f64::INFINITY };
        let mut possible = self.exponent().unwrap_or(unknown);
        let doubts = self.doubts_about(claim, claim.judge(possible), is_about_budget);
        for &doubt in &doubts {
            possible = doubt.widen(possible);
            if claim.judge(possible) == Verdict::Inconclusive {
                return Judgement {
                    verdict: Verdict::Inconclusive,
                    note: self.explain(doubt, &doubts),
                };
            }
        }
        let flaw = doubts.iter().find(|doubt| doubt.discredits_estimate(claim.tolerance));
        let is_log = self.trend() == Some(Trend::Rising) && claim.exponent == 0.0;
        let note = match (claim.judge(possible), flaw) {
            (Verdict::Inconclusive, _) => self.advisor.too_wide(),
            (_, Some(&doubt)) => {
                self.explain(doubt, &doubts) + " This does not change the verdict."
            }
            (Verdict::Confirmed, _) if is_log && possible.low > claim.tolerance / 2.0 => {
                self.advisor.small_power()
            }
            _ => String::new(),
        };
        Judgement { verdict: claim.judge(possible), note }
    }

    fn doubts_about(&self, claim: Claim, verdict: Verdict, is_about_budget: bool) -> Vec<Doubt> {
        // An error that a budget holds outside the radius beats no rate, however fast it falls.
        let is_held_back =
            |doubt: &Doubt| matches!(doubt, Doubt::StillFalling { has_arrived: false, .. });
        let is_excused = |doubt: &Doubt| match doubt {
            Doubt::StillFalling { .. } | Doubt::Plateau { .. } => is_about_budget,
            Doubt::TooSteep { .. } => is_about_budget && self.doubts.iter().any(is_held_back),
            _ => false,
        };
        let doubts = self.doubts.iter().copied();
        doubts.filter(|doubt| doubt.concerns(claim, verdict) && !is_excused(doubt)).collect()
    }

    /// A bend is always named, even where it is the symptom of another of the `doubts`.
    fn explain(&self, doubt: Doubt, doubts: &[Doubt]) -> String {
        let also_bends = !doubt.is_bend() && doubts.iter().any(|doubt| doubt.is_bend());
        self.advisor.explain(doubt)
            + if also_bends { " The curve also bends: it is not one power law." } else { "" }
    }
}
