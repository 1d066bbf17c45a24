//! Charts of a quantity against the size that is swept.

use flatrate_harness::{Analysis, ErrorKind, MethodAnalysis, Plan, Quantity};
use flatrate_plot::{Axis, Panel, Series, Text, math};
use flatrate_rates::{Claim, Point, Rate, Relation, Summary};

use super::method_line;
use super::numbers::{exponent_text, fraction, power, variable};

/// More bands than this hide each other.
const MOST_BANDS: usize = 6;

/// The two ways to count the work of reaching the radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// Iterations.
    Steps,
    /// Passes over the data.
    Passes,
}

/// Error by size, with each method's fitted slope and a guide for each slope claimed.
pub fn error_panel(analysis: &Analysis, methods: &[&MethodAnalysis]) -> Panel {
    let y = match analysis.plan.error {
        ErrorKind::Selected => "error of the selected iterate",
        ErrorKind::Best => "error of the best iterate",
        ErrorKind::Last => "error of the last iterate",
    };
    rates_panel(analysis, methods, Quantity::Error, y, |method| &method.error).with_all(guides(
        analysis,
        methods,
        Quantity::Error,
    ))
}

/// The error's slope between neighbouring sizes, with its interval, against each slope claimed.
pub fn slopes_panel(analysis: &Analysis, methods: &[&MethodAnalysis]) -> Panel {
    let banded = banded(analysis);
    let lines = methods.iter().map(|method| {
        let slopes = || method.error.local_slopes().iter();
        let points = slopes().map(|local| ((local.from * local.to).sqrt(), local.slope.value));
        let intervals = slopes().map(|local| (local.slope.low, local.slope.high));
        method_line(&method.label, points)
            .band(intervals.filter(|_| banded.contains(&method.label.as_str())))
    });
    let claims = claims(analysis, methods, Quantity::Error).into_iter();
    let levels =
        claims.map(|(slope, _)| Series::level(format!("claimed {}", fraction(slope)), slope));
    Panel::new(size_axis(&analysis.plan), Axis::linear("local slope of the error"))
        .legend_title("bands are 95% intervals")
        .with_all(lines)
        .with_all(levels)
}

/// Steps or passes to the radius by size, with each method's fitted growth.
pub fn cost_panel(analysis: &Analysis, methods: &[&MethodAnalysis], cost: Cost) -> Panel {
    let quantity = Quantity::Iterations;
    match cost {
        Cost::Steps => {
            rates_panel(analysis, methods, quantity, "steps to reach the radius", |m| &m.iterations)
                .with_all(guides(analysis, methods, quantity))
        }
        // No claim is about passes, so they get no guide.
        Cost::Passes => {
            rates_panel(analysis, methods, quantity, "passes to reach the radius", |m| &m.passes)
        }
    }
}

fn rates_panel(
    analysis: &Analysis,
    methods: &[&MethodAnalysis],
    quantity: Quantity,
    y: &str,
    rate: fn(&MethodAnalysis) -> &Rate,
) -> Panel {
    let (plan, banded) = (&analysis.plan, banded(analysis));
    let lines = methods.iter().map(|method| {
        let series = rate_series(&method.label, rate(method));
        if banded.contains(&method.label.as_str()) { series } else { series.band([]) }
    });
    Panel::new(size_axis(plan), Axis::log(y))
        .legend_title(fit_legend(quantity, symbol(plan), methods.iter().map(|method| rate(method))))
        .with_all(lines)
}

/// The title of a legend of fitted exponents of `size`. It explains the dagger if a rate has one.
pub(crate) fn fit_legend<'a>(
    quantity: Quantity,
    size: &str,
    mut rates: impl Iterator<Item = &'a Rate>,
) -> Text {
    let title = match quantity {
        Quantity::Error => "fitted slope [95% interval]".into(),
        Quantity::Iterations => {
            Text::from("power of ")
                + variable(size)
                + " [95% interval]; 0 means log "
                + variable(size)
        }
    };
    let has_dagger = rates.any(|rate| rate.fit.is_ok() && rate.caution().is_some());
    title + if has_dagger { "; † unreliable" } else { "" }
}

/// What the lines and bands of these charts are, for a caption.
pub fn key(analysis: &Analysis) -> String {
    let plan = &analysis.plan;
    let summary = match (plan.summary, plan.count_summary) {
        (Summary::Median, _) => "medians",
        (Summary::Mean, Summary::Mean) => "means",
        (Summary::Mean, Summary::Median) => "mean errors and median counts",
    };
    let bands = match banded(analysis).len() {
        0 => "",
        all if all == analysis.methods.len() => ", and bands span the middle half of them",
        _ => ", and bands span the middle half of them for the methods that have claims",
    };
    let range = fitted_range(plan).map(|range| format!(" {range}")).unwrap_or_default();
    format!("Points are {summary} of {} trials{bands}.{range}", analysis.trials)
}

/// A sentence that says which sizes are fitted, if not all are.
pub fn fitted_range(plan: &Plan) -> Option<String> {
    let fitted: Vec<f64> =
        plan.sizes.iter().map(|size| size.x).filter(|&x| plan.fit.contains(x)).collect();
    let (first, last, size) = (fitted.first()?, fitted.last()?, symbol(plan));
    (fitted.len() < plan.sizes.len())
        .then(|| format!("The fits use only {size} from {first} to {last}."))
}

/// The labels of the methods that get a band: all, or else those with claims, or else none.
fn banded(analysis: &Analysis) -> Vec<&str> {
    let mut labels: Vec<_> = analysis.methods.iter().map(|method| method.label.as_str()).collect();
    if labels.len() > MOST_BANDS {
        let claimed = || analysis.findings.iter().filter(|finding| finding.claim.is_some());
        labels.retain(|label| claimed().any(|finding| finding.optimizer == *label));
    }
    if labels.len() > MOST_BANDS { Vec::new() } else { labels }
}

/// The short name of what is swept.
pub fn symbol(plan: &Plan) -> &str {
    match plan.axis.as_str() {
        "dim" => "d",
        "condition" | "kappa" => "κ",
        other => other,
    }
}

fn size_axis(plan: &Plan) -> Axis {
    let label = match symbol(plan) {
        "n" => math("sample size $n$"),
        "d" => math("dimension $d$"),
        "κ" => math("condition number $κ$"),
        other => Text::from(other),
    };
    if plan.sizes.iter().all(|size| size.x > 0.0) { Axis::log(label) } else { Axis::linear(label) }
}

/// Each power that is claimed as exact, with those of `methods` that it is claimed for.
fn claims<'a>(
    analysis: &Analysis,
    methods: &[&'a MethodAnalysis],
    quantity: Quantity,
) -> Vec<(f64, Vec<&'a MethodAnalysis>)> {
    let is_power = |claim: &Claim| claim.relation == Relation::About && claim.exponent != 0.0;
    let mut claimed: Vec<_> = (analysis.findings.iter())
        .filter(|finding| finding.quantity == quantity)
        .filter_map(|finding| {
            let method = methods.iter().find(|method| method.label == finding.optimizer)?;
            Some((finding.claim.filter(is_power)?.exponent, *method))
        })
        .collect();
    claimed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let groups = claimed.chunk_by(|a, b| (a.0 - b.0).abs() < 1e-9);
    groups.map(|group| (group[0].0, group.iter().map(|claim| claim.1).collect())).collect()
}

/// One guide for each power that is claimed, beside the methods it is claimed for.
fn guides(analysis: &Analysis, methods: &[&MethodAnalysis], quantity: Quantity) -> Vec<Series> {
    let points = |method: &MethodAnalysis| match quantity {
        Quantity::Error => method.error.points.clone(),
        Quantity::Iterations => method.iterations.points.clone(),
    };
    let guide = |(index, (exponent, methods)): (usize, (f64, Vec<_>))| {
        let beside: Vec<_> = methods.into_iter().flat_map(points).collect();
        let guide = slope_guide(symbol(&analysis.plan), exponent, &beside).detail("claimed");
        if index % 2 == 0 { guide } else { guide.dotted() }
    };
    claims(analysis, methods, quantity).into_iter().enumerate().map(guide).collect()
}

/// A method's summary at each size, in a band from the lower to the upper quartile of its trials.
pub(crate) fn rate_series(label: &str, rate: &Rate) -> Series {
    method_line(label, rate.points.iter().map(|point| (point.x, point.summary)))
        .band(rate.points.iter().map(|point| (point.lower_quartile, point.upper_quartile)))
        .detail(exponent_text(rate))
}

/// A dashed line of slope `exponent` on log axes, just above `points`, labelled as a power of
/// `variable`. It starts some way in, so that it stays inside the frame.
pub(crate) fn slope_guide(variable: &str, exponent: f64, points: &[Point]) -> Series {
    let usable = || points.iter().filter(|point| point.summary.is_finite() && point.summary > 0.0);
    let extent = |value: &dyn Fn(&Point) -> f64| {
        usable().map(value).fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        })
    };
    let (left, right) = extent(&|point| point.x.ln());
    let (bottom, top) = extent(&|point| point.summary.ln());
    let height =
        extent(&|point| point.summary.ln() - exponent * point.x.ln()).1 + 0.1 * (top - bottom);
    let ends = [0.15, 0.85].map(|share| left + share * (right - left));
    Series::guide(power(variable, exponent), ends.map(|x| (x.exp(), (height + exponent * x).exp())))
}
