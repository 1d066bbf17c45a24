//! Charts of single runs, step by step.

use flatrate_harness::Trace;
use flatrate_plot::{Axis, Figure, Panel, Series, Text, math};

use crate::method_line;

/// A run that blows up is followed to this many times the error at the start.
const HEADROOM: f64 = 5.0;

/// Labelled runs on one trial, by iteration and by passes, each with a diamond at its selected iterate.
pub fn figure(traces: &[(impl AsRef<str>, Trace)], radius: f64, title: impl Into<Text>) -> Figure {
    let by_steps = panel(
        traces,
        radius,
        Axis::linear(math("iteration $t$")),
        |_| true,
        |step, _| Some(step as f64),
    );
    // The start has cost nothing, which a log axis cannot show.
    let spent = |_, passes: f64| (passes > 0.0).then_some(passes);
    let by_passes = panel(traces, radius, Axis::log("passes over the data"), |_| true, spent);
    Figure::new([by_steps.title(title), by_passes.title("The same runs by passes over the data")])
}

/// Error along `x`, where `place` puts an iterate from its step and its passes. The methods for
/// whose label `stops_early` holds get the red diamond.
pub fn panel(
    traces: &[(impl AsRef<str>, Trace)],
    radius: f64,
    x: Axis,
    stops_early: impl Fn(&str) -> bool,
    place: impl Fn(usize, f64) -> Option<f64>,
) -> Panel {
    let point = |trace: &Trace, step: usize| {
        let iterate = trace.points.get(step)?;
        Some((place(step, iterate.passes)?, iterate.error))
    };
    let lines = traces.iter().map(|(label, trace)| {
        method_line(label.as_ref(), (0..trace.points.len()).filter_map(|step| point(trace, step)))
    });
    let selected: Vec<_> = (traces.iter())
        .filter(|(label, _)| stops_early(label.as_ref()))
        .filter_map(|(_, trace)| point(trace, trace.record.step_selected))
        .collect();
    let starts =
        traces.iter().filter_map(|(_, trace)| trace.points.first()).map(|start| start.error);
    let ceiling =
        HEADROOM * starts.chain(selected.iter().map(|point| point.1)).fold(radius, f64::max);
    let mut y = Axis::log(math("error $‖θ_{t} - θ*‖$"));
    if traces.iter().flat_map(|(_, trace)| &trace.points).any(|iterate| iterate.error > ceiling) {
        y = y.max(ceiling);
    }
    Panel::new(x, y)
        .with_all(lines)
        .with_all((radius > 0.0).then(|| Series::level("radius", radius).dotted()))
        .with_all((!selected.is_empty()).then(|| Series::diamonds("selected", selected)))
}
