//! Each [`Doubt`] as one sentence: its cause, and the setting to change.

use crate::doubt::Doubt;
use crate::growth::LEAST_RATIO;
use crate::{Bend, Evidence, Origin, Quantity, RateError, Summary};

/// Words the advice for an experiment file or for a table, whose settings have different names.
#[derive(Clone, Debug)]
pub(crate) struct Advisor {
    pub quantity: Quantity,
    summary: Summary,
    axis: String,
    origin: Origin,
    /// The sizes that were fitted.
    sizes: Vec<f64>,
}

impl Advisor {
    pub fn new(evidence: &Evidence, sizes: Vec<f64>) -> Self {
        let Evidence { quantity, summary, axis, origin, .. } = evidence;
        Self {
            quantity: *quantity,
            summary: *summary,
            axis: axis.clone(),
            origin: origin.clone(),
            sizes,
        }
    }

    pub fn too_wide(&self) -> String {
        format!(
            "The 95% interval lies partly inside and partly outside the claimed range; {}, or widen the range of {}.",
            self.either("raise `trials`", "add trials, keep more digits if the values are rounded"),
            self.axis
        )
    }

    pub fn small_power(&self) -> String {
        format!(
            "The growth of the step count is within the tolerance of a logarithm, but a small power fits it better; to tell them apart, lower {}.",
            self.either("the claim's `tolerance`", "--tolerance")
        )
    }

    pub fn explain(&self, doubt: Doubt) -> String {
        let axis = &self.axis;
        let budget = self.either("give the claim `budget = true`", "pass --budget");
        let use_mean = self.either("set `summary = \"mean\"`", "pass --mean");
        let use_median = self.either("set `summary = \"median\"`", "leave out --mean");
        match doubt {
            Doubt::ShrinkingStart { exponent } => format!(
                "The start closes in on the truth as n^({}), so any method's error would fall with it; give a `start` that does not depend on n.",
                number(exponent)
            ),
            Doubt::StartInside { x } => format!(
                "Runs start inside the radius at {axis} = {x}, so they have nothing to learn; raise `start`{}.",
                self.or_fit_above(x)
            ),
            Doubt::WeakSignal { x } => format!(
                "The signal is too weak to be told from none at {axis} = {x}, so neither the regular nor the singular rate holds there; raise `signal`{}.",
                self.or_fit_above(x)
            ),
            Doubt::FixedRadius => "The radius does not shrink with n, so no method's step count can grow; make `radius` a power of n.".into(),
            Doubt::OtherRadius { exponent, known } => format!(
                "The radius falls as n^({}) but the model's error as n^({}), which changes the step count's exponent; \
                 make `radius` follow the error.",
                number(exponent),
                number(known)
            ),
            Doubt::StillFalling { x, capped, trials, .. } => match self.sign_of_cap() {
                Some(cap) => format!(
                    "At {axis} = {x}, {capped} of {trials} rows {cap}, so their error may still have been falling; \
                     run them longer, or pass --budget if they had settled or the claim is about that budget."
                ),
                None => format!(
                    "The error was still falling at the cap on steps at {axis} = {x}, so it measures the cap and not the method; raise `steps` \
                     or `passes`, or {budget} if it is about this budget."
                ),
            },
            Doubt::CutShort { x, capped, trials } => match self.sign_of_cap() {
                Some(cap) => format!(
                    "At {axis} = {x}, {capped} of {trials} rows {cap}; \
                     run them longer{}, or pass --budget if it is no cap.",
                    self.or_fit_below(x)
                ),
                None => format!(
                    "At {axis} = {x}, {capped} of {trials} runs reached the cap before the radius; raise `steps` \
                     or `passes`, unless the error has stopped falling."
                ),
            },
            Doubt::Failures { x, failed, trials } => format!(
                "At {axis} = {x}, {failed} of {trials} runs {}; {}.",
                if self.quantity == Quantity::Error { "failed" } else { "ended without reaching the radius" },
                match self.summary {
                    Summary::Mean => use_median,
                    Summary::Median => "change the method's step size, or `start`, or `radius`",
                }
            ),
            Doubt::NoProgress { x } => format!(
                "At {axis} = {x} the error ends above half of the start's, so the method diverged or hardly moved; \
                 change its step size or `start`, and keep a `holdout` if it is meant to diverge."
            ),
            Doubt::NearlyZero { share } => format!(
                "The error is 0, or nearly, in {:.0}% of the trials, so its median says nothing about the rate; {use_mean}.",
                100.0 * share
            ),
            Doubt::Outliers { x } => format!(
                "At {axis} = {x} a few trials with large errors make up much of the mean; {use_median}, or find why they fail."
            ),
            Doubt::TooSteep { known } => format!(
                "The error falls faster than the model's known rate, n^({}), so the method may be favoured by \
                 this truth or start; draw `start` from a wider range, and try a `signal`.",
                number(known)
            ),
            Doubt::TooSmall { x } => format!(
                "At {axis} = {x} the error is far below what the data can tell, so the method is favoured by \
                 this truth or start; draw `start` from a wider range, and try a `signal`."
            ),
            Doubt::FewSteps { x } => format!(
                "At {axis} = {x} runs reach the radius in their first steps, too few to show a rate; raise `start`{}.",
                self.or_fit_above(x)
            ),
            Doubt::SmallRise { span, .. } => format!(
                "Over all sizes the step count changes by only {:.1} steps, too few to show how it grows; widen the range of {axis}.",
                (10.0 * span).floor() / 10.0
            ),
            Doubt::FixedStart => "The step count does not grow, but all runs start at about the same distance from the truth, \
                 from which one lucky step may land on it; \
                 draw `start` from a range such as { from = 1, to = 2 }.".into(),
            Doubt::ShortRange { ratio } => format!(
                "The sizes span only a factor of {ratio:.0}, over which a logarithm and a power look alike; widen the range of {axis}."
            ),
            Doubt::FewSizes { found } | Doubt::NoFit(RateError::TooFewSizes { found, .. }) => format!(
                "With only {found} size(s) any curve fits; give {axis} at least {} values.",
                if self.quantity == Quantity::Error { "three" } else { "four" }
            ),
            Doubt::NoFit(RateError::NoShape) => format!(
                "The step counts follow neither a logarithm nor a single power; raise {}, or fit part of the range with {}.",
                self.either("`trials`", "the number of trials"),
                self.either("`fit = { from = …, to = … }` in [protocol]", "--from and --to")
            ),
            Doubt::NoFit(RateError::BadSize(x)) => format!(
                "The size {axis} = {x} has no logarithm; leave it out{}.",
                self.or_fit_above(x)
            ),
            Doubt::NoFit(cause) => format!("There is no fit, since {cause}; {use_mean} if errors are often 0."),
            Doubt::Bends(Bend { x, before, after, .. }) => format!(
                "This is not one power law: the exponent is {} at the smaller sizes and {} from {axis} = {x}; \
                 add larger values of {axis}{}.",
                number(before),
                number(after),
                self.or_fit_above(x.next_down())
            ),
            Doubt::Offset { slope } => format!(
                "The step count's slope on log axes is only {} at the larger sizes, so the constant part of the fit still outweighs its power; \
                 add larger values of {axis}.",
                number(slope)
            ),
            Doubt::FirstStepArrival { x } => format!(
                "At {axis} = {x} many runs land within the radius in their first step, by luck, which makes the \
                 selected iterate look too good; raise `start`{}.",
                self.or_fit_above(x)
            ),
            Doubt::Drift { upper_half } => format!(
                "Over the larger half of the sizes the exponent is {}, so it may still be moving towards the claimed one; \
                 add larger values of {axis}, or more trials.",
                number(upper_half)
            ),
            Doubt::Plateau { x } => format!(
                "The step count stops growing from {axis} = {x}, as it would at a cap; allow more steps{}, or pass --budget if there was none.",
                self.or_fit_below(x)
            ),
            Doubt::Concave => format!(
                "The step count levels off, as a logarithm also does when the start is near the radius; raise `start`, or {}.",
                self.either("claim `{ at_most = \"log\" }`", "pass --relation at-most")
            ),
        }
    }

    fn either(&self, experiment: &'static str, table: &'static str) -> &'static str {
        if self.origin == Origin::Experiment { experiment } else { table }
    }

    fn sign_of_cap(&self) -> Option<&str> {
        if let Origin::Table { cap } = &self.origin { cap.as_deref() } else { None }
    }

    /// How to set one end of the fitted range.
    fn fit(&self, end: &str, x: f64) -> String {
        match self.origin {
            Origin::Experiment => format!("set `fit = {{ {end} = {x} }}` in [protocol]"),
            Origin::Table { .. } => format!("pass --{end} {x}"),
        }
    }

    /// Offers to leave out the sizes up to `x`, if enough would remain for a verdict.
    fn or_fit_above(&self, x: f64) -> String {
        let rest = &self.sizes[self.sizes.partition_point(|&size| size <= x)..];
        self.or_fit(rest, "from", rest.first())
    }

    fn or_fit_below(&self, x: f64) -> String {
        let rest = &self.sizes[..self.sizes.partition_point(|&size| size < x)];
        self.or_fit(rest, "to", rest.last())
    }

    fn or_fit(&self, rest: &[f64], end: &str, x: Option<&f64>) -> String {
        let is_enough = match (self.quantity, rest) {
            (Quantity::Iterations, [first, _, _, .., last]) => last / first >= LEAST_RATIO,
            (quantity, _) => quantity == Quantity::Error && rest.len() >= 3,
        };
        let x = x.filter(|_| is_enough);
        x.map(|&x| format!(", or {}", self.fit(end, x))).unwrap_or_default()
    }
}

/// An exponent to two decimals. A search that ran off its range gives none.
fn number(exponent: f64) -> String {
    match exponent {
        f64::INFINITY => "steep".into(),
        f64::NEG_INFINITY => "flat".into(),
        _ => format!("{:.2}", (100.0 * exponent).round() / 100.0 + 0.0).replace('-', "−"),
    }
}
