//! The choice of one point from each method's grid, on trials of its own.

use crate::{Criterion, Plan, Purpose, Record, Records, Tuning};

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
    /// The label of the [`GridPoint`](crate::GridPoint).
    pub label: String,
    /// What tuning minimises.
    pub score: f64,
    /// The judged error.
    pub error: f64,
}

impl Tuned {
    /// Scores the grid of the method with this index, over all sizes of those `plans` that tune it.
    /// They must have the same grid.
    pub fn of(plans: &[&Plan], method: usize, records: &Records) -> Self {
        let running = || plans.iter().filter(|plan| plan.methods[method].skipped.is_none());
        let tuned = || running().filter_map(|plan| Some((*plan, plan.tuning?)));
        let typical = |point: usize, by: Option<Criterion>| {
            let at_size = |plan: &Plan, tuning: Tuning, size| {
                let (by, cap) = by.map_or((tuning.by, tuning.cap), |by| (by, None));
                let key = plan.methods[method].points[point].key(Purpose::Tuning, size);
                let runs = records.first(key, tuning.trials);
                let scores = runs.map(|(_, run)| score(run, by, plan));
                // With every score finite, their geometric mean is steadier than their median.
                if let Some(cap) = cap {
                    return scores.map(|score| score.min(cap).ln()).sum::<f64>()
                        / tuning.trials as f64;
                }
                let summary =
                    if by == Criterion::Error { plan.summary } else { plan.count_summary };
                summary.of_trials(&Vec::from_iter(scores)).unwrap_or(f64::INFINITY).ln()
            };
            let logarithms: Vec<f64> = tuned()
                .flat_map(|(plan, tuning)| {
                    (0..plan.sizes.len()).map(move |size| at_size(plan, tuning, size))
                })
                .collect();
            let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
            if mean.is_nan() { f64::INFINITY } else { mean.exp() }
        };
        let method = &plans[0].methods[method];
        let grid: Vec<GridScore> = (method.points.iter().enumerate())
            .map(|(index, point)| GridScore {
                label: point.label.clone(),
                score: typical(index, None),
                error: typical(index, Some(Criterion::Error)),
            })
            .collect();
        let chosen = (grid.iter().enumerate())
            .min_by(|(_, a), (_, b)| a.score.total_cmp(&b.score).then(a.error.total_cmp(&b.error)))
            .map_or(0, |(index, _)| index);
        Self { label: method.label.clone(), grid, chosen }
    }
}

fn score(record: &Record, by: Criterion, plan: &Plan) -> f64 {
    // A start within the radius costs nothing, and that zero would hide all other sizes.
    match by {
        Criterion::Passes => record.passes_to_radius.max(1.0),
        Criterion::Steps => record.steps_to_radius.max(1.0),
        Criterion::Error => record.error(plan.error),
    }
}
