//! The tables with which a reader checks a verdict.

use flatrate_harness::{Analysis, Criterion, MethodAnalysis, Plan, Tuned};
use flatrate_rates::Comparison;

use super::charts::{fitted_range, symbol};
use super::numbers::{interval, interval_by, significant};
use super::{Table, method_name};

/// A table with a column for each method.
fn by_method(analysis: &Analysis) -> Table {
    let methods = analysis.methods.iter().map(|method| method_name(&method.label));
    Table::new([symbol(&analysis.plan)].into_iter().chain(methods))
}

/// Each method's slope of the error between neighbouring sizes.
pub fn local_slopes(analysis: &Analysis) -> Table {
    let mut table = by_method(analysis);
    for pair in analysis.plan.sizes.windows(2) {
        let (from, to) = (pair[0].x, pair[1].x);
        let slope = |method: &MethodAnalysis| {
            let mut slopes = method.error.local_slopes().iter();
            slopes
                .find(|local| (local.from, local.to) == (from, to))
                .map(|local| interval(local.slope))
        };
        let slopes = analysis.methods.iter().map(|method| slope(method).unwrap_or("no fit".into()));
        table.push([format!("{from} to {to}")].into_iter().chain(slopes));
    }
    table
}

pub fn pairings(analysis: &Analysis) -> Table {
    let ratio = |comparison: Comparison| interval_by(comparison.ratio, significant);
    let score = |Comparison { wins, ties, losses, .. }| format!("{wins} / {ties} / {losses}");
    let mut table = Table::new([
        "method",
        "against",
        "ratio of errors",
        "won / tied / lost",
        "ratio of passes",
        "won / tied / lost",
    ]);
    for pair in &analysis.pairings {
        let names = [&pair.first, &pair.second].map(|label| method_name(label).to_owned());
        table.push(names.into_iter().chain([
            ratio(pair.error),
            score(pair.error),
            ratio(pair.passes),
            score(pair.passes),
        ]));
    }
    table
}

pub fn outcomes(analysis: &Analysis) -> Table {
    let mut table = Table::new(["method", "runs", "diverged", "broke down", "missed the radius"]);
    for method in &analysis.methods {
        let runs = method.outcomes;
        let share = |count: usize| match count {
            0 => "0".to_owned(),
            _ => format!("{count} ({}%)", significant(100.0 * count as f64 / runs.runs as f64)),
        };
        let counts = [
            runs.runs.to_string(),
            share(runs.diverged),
            share(runs.broke_down),
            share(runs.missed_radius),
        ];
        table.push([method_name(&method.label).to_owned()].into_iter().chain(counts));
    }
    table
}

/// Each point of a method's grid, against the chosen one.
pub fn tuning(plan: &Plan, tuned: &Tuned) -> Table {
    let criterion = match plan.tuning.map(|tuning| tuning.by) {
        Some(Criterion::Steps) => "steps to the radius",
        Some(Criterion::Passes) => "passes to the radius",
        _ => "score",
    };
    let least = tuned.grid[tuned.chosen].score;
    let mut table = Table::new(["settings", criterion, "relative to the chosen", "error"])
        .title(method_name(&tuned.label));
    for (index, point) in tuned.grid.iter().enumerate() {
        let against = match point.score {
            _ if index == tuned.chosen => "chosen".into(),
            f64::INFINITY => "fails".into(),
            score if score == least => "the same".into(),
            score => format!("{}×", significant(score / least)),
        };
        table.push([
            point.label.clone(),
            significant(point.score),
            against,
            significant(point.error),
        ]);
    }
    table
}

/// The model and each method as they ran at the largest size.
pub fn settings(analysis: &Analysis) -> Table {
    let plan = &analysis.plan;
    let Some(size) = plan.sizes.last() else { return Table::new([""; 0]) };
    let mut table =
        Table::new([String::new(), format!("settings at {} = {}", symbol(plan), size.x)]);
    table.push(["model".to_owned(), format!("{} {}", plan.model, size.model)]);
    let [nearest, farthest] = size.start.map(significant);
    let start = if nearest == farthest { nearest } else { format!("{nearest} to {farthest}") };
    let radius = significant(size.radius);
    let protocol = format!(
        "n={} start={start} holdout={} radius={radius} shift={} unit={} seed={}",
        size.n, size.holdout, size.shift, size.unit, plan.seed
    );
    table.push(["protocol", &protocol]);
    for method in &analysis.methods {
        table.push([
            method_name(&method.label),
            method.point.settings.last().map_or("", String::as_str),
        ]);
    }
    table
}

/// What a reader must know before trusting the verdicts.
pub fn warnings(analysis: &Analysis) -> Vec<String> {
    let mut warnings = Vec::new();
    let missing: usize = analysis.missing.iter().map(|missing| missing.count()).sum();
    if missing > 0 {
        warnings.push(format!("Runs missing: {missing}. No claim is judged until they are done."));
    }
    warnings.extend(fitted_range(&analysis.plan));
    if analysis.missed_precision() {
        warnings.push(format!(
            "The intervals are still wider than `precision` at the most trials allowed, {}.",
            analysis.trials
        ));
    }
    for method in &analysis.plan.methods {
        warnings.extend(
            method.skipped.iter().map(|reason| format!("{} was skipped: {reason}.", method.label)),
        );
    }
    let hopeless =
        analysis.tuned.iter().filter(|tuned| tuned.grid[tuned.chosen].score.is_infinite());
    warnings.extend(hopeless.map(|tuned| {
        format!("Every setting of {} failed in tuning; widen its grid.", tuned.label)
    }));
    warnings
}
