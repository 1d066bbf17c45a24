//! The choice of one point from each method's grid, on trials of its own.

use flatrate_rates::Summary;

use crate::{Criterion, GridPoint, Method, Plan, Purpose, Record, Records, Tuning};

/// A method's grid, scored.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned {
    /// The method's label.
    pub label: String,
    /// Every point of the grid, in its order. Their spread is the method's sensitivity.
    pub grid: Vec<GridScore>,
    /// The index of the least score. The error breaks ties, then the order.
    pub chosen: usize,
}

/// One point of a grid. Each figure is the geometric mean over the sizes of the summary of the
/// tuning trials, and infinite if that is infinite at some size.
#[derive(Clone, Debug, PartialEq)]
pub struct GridScore {
    /// The label of the [`GridPoint`].
    pub label: String,
    /// What tuning minimises.
    pub score: f64,
    /// The judged error.
    pub error: f64,
}

impl Tuned {
    pub(crate) fn of(plan: &Plan, tuning: Tuning, method: &Method, records: &Records) -> Self {
        let typical = |point: &GridPoint, summary: Summary, measure: &dyn Fn(&Record) -> f64| {
            let logarithms = (0..plan.sizes.len()).map(|size| {
                let runs = records.first(point.key(Purpose::Tuning, size), tuning.trials);
                let values: Vec<f64> = runs.map(|(_, record)| measure(record)).collect();
                summary.of_trials(&values).unwrap_or(f64::INFINITY).ln()
            });
            let mean = logarithms.sum::<f64>() / plan.sizes.len() as f64;
            if mean.is_nan() { f64::INFINITY } else { mean.exp() }
        };
        // A start within the radius costs nothing, and that zero would hide all other sizes.
        let score = |record: &Record| match tuning.by {
            Criterion::Passes => record.passes_to_radius.max(1.0),
            Criterion::Steps => record.steps_to_radius.max(1.0),
            Criterion::Error => record.error(plan.error),
        };
        let summary = if tuning.by == Criterion::Error { plan.summary } else { plan.count_summary };
        let grid: Vec<GridScore> = (method.points.iter())
            .map(|point| GridScore {
                label: point.label.clone(),
                score: typical(point, summary, &score),
                error: typical(point, plan.summary, &|record| record.error(plan.error)),
            })
            .collect();
        let chosen = (grid.iter().enumerate())
            .min_by(|(_, a), (_, b)| a.score.total_cmp(&b.score).then(a.error.total_cmp(&b.error)))
            .map_or(0, |(index, _)| index);
        Self { label: method.label.clone(), grid, chosen }
    }
}
