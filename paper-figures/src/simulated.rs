//! Figures of Monte-Carlo sweeps.

use flatrate::Result;
use flatrate::report::charts::{Cost, cost_panel, error_panel, key, slopes_panel};
use flatrate::report::numbers::significant;
use flatrate::report::{method_name, paths};
use flatrate_harness::Purpose;
use flatrate_plot::{Axis, Panel, math};

use crate::captioned::Captioned;
use crate::results::Study;

const POSTER_GLM: [&str; 4] = ["gd", "newton", "bfgs", "normgd"];
const POSTER_MIXTURE: [&str; 4] = ["em", "newton", "bfgs", "normgd"];

/// Error by iteration, up to step `last`. It is always the first trial at the largest size, so none is picked.
fn path_panel(study: Study, labels: &[&str], last: usize) -> Result<Panel> {
    let sizes = &study.analysis.plan.sizes;
    let size = sizes.len() - 1;
    let trial = study.experiment.draw(Purpose::Measuring, size, 0, false);
    let traces: Vec<_> = (study.methods(labels)?.into_iter())
        .map(|method| {
            (
                &method.label,
                trial.trace(study.experiment.solver(method.method, method.point_index, size)),
            )
        })
        .collect();
    let place = |step: usize, _| (step <= last).then_some(step as f64);
    let x = Axis::linear(math("iteration $t$"));
    let panel = paths::panel(&traces, trial.radius, x, |label| label == "egd", place);
    let n = sizes[size].n;
    let rows = if n.is_power_of_two() { format!("2^{{{}}}", n.ilog2()) } else { n.to_string() };
    Ok(panel.title(study.title() + math(&format!(", $n = {rows}$"))))
}

fn errors(study: Study, labels: &[&str]) -> Result<Panel> {
    Ok(error_panel(study.analysis, &study.methods(labels)?).title(study.title()))
}

/// The sentences of a caption that say what a point is.
fn keys(studies: &[Study]) -> String {
    let mut keys: Vec<_> = studies.iter().map(|study| key(study.analysis)).collect();
    keys.dedup();
    if let [key] = &keys[..] {
        return key.clone();
    }
    let keys =
        studies.iter().map(|study| format!("{}: {} trials", study.title(), study.analysis.trials));
    format!("Bands span the middle half of the trials ({}).", Vec::from_iter(keys).join("; "))
}

/// `egd-3`, `egd-4` and `egd-5`
pub fn egd_against(rival: &str, study: Study) -> Result<Captioned> {
    let labels = [rival, "egd"];
    let panels =
        [path_panel(study, &labels, 400)?, errors(study, &labels)?.title("Error by sample size")];
    let (egd, largest) = (study.method("egd")?, study.analysis.plan.sizes.len() - 1);
    let first =
        study.records.get(egd.point.keys[largest], 0).ok_or("the first trial is missing")?;
    let median = egd.error.points[largest].summary;
    let caption = format!(
        ": {} against EGD. (a) The first trial. EGD reaches the radius at a linear rate and then \
         diverges; the red diamond is its iterate of least validation loss, whose error is {} in this \
         trial and {} in the median. (b) {} {}",
        method_name(rival),
        significant(first.error_selected),
        significant(median),
        keys(&[study]),
        steps_at_largest_size(study, rival)?
    );
    Ok(Captioned::new(panels, study.title() + caption))
}

/// A better rate need not win at the sizes that were run, so captions give the counts.
fn steps_at_largest_size(study: Study, rival: &str) -> Result<String> {
    let steps = |label: &str| -> Result<f64> {
        Ok(study.method(label)?.iterations.points.last().map_or(f64::NAN, |point| point.summary))
    };
    let (egd, other, name) = (steps("egd")?, steps(rival)?, method_name(rival));
    Ok(format!(
        "At the largest size EGD takes {egd:.0} steps to the radius, and {name} {other:.0}."
    ))
}

/// `normgd-1`
pub fn normgd_paths(studies: &[Study]) -> Result<Captioned> {
    let panels: Result<Vec<_>> =
        studies.iter().map(|&study| path_panel(study, &POSTER_GLM, 100)).collect();
    let caption = "Error by iteration in the first trial, with (a) a strong signal and (b) none. A line ends \
        where its method stopped, or used up its steps.";
    Ok(Captioned::new(panels?, caption))
}

/// `normgd-2`
pub fn normgd_errors(studies: &[Study]) -> Result<Captioned> {
    let panels: Result<Vec<_>> = studies.iter().map(|&study| errors(study, &POSTER_GLM)).collect();
    let caption =
        format!("Error by sample size, with (a) a strong signal and (b) none. {}", keys(studies));
    Ok(Captioned::new(panels?, caption))
}

/// `normgd-gmm`
pub fn normgd_mixture(studies: &[Study]) -> Result<Captioned> {
    let paths = studies
        .iter()
        .zip([20, 100])
        .map(|(&study, last)| path_panel(study, &POSTER_MIXTURE, last));
    let panels: Result<Vec<_>> =
        paths.chain(studies.iter().map(|&study| errors(study, &POSTER_MIXTURE))).collect();
    let caption = format!(
        "The poster's comparison on the Gaussian mixture, against EM. (a, b) The first trial. (c, d) {}",
        keys(studies)
    );
    Ok(Captioned::new(panels?, caption))
}

/// `iterations`
pub fn iterations(studies: &[Study]) -> Result<Captioned> {
    let panels = studies.iter().flat_map(|study| {
        [Cost::Steps, Cost::Passes]
            .map(|cost| cost_panel(study.analysis, &study.all_methods(), cost).title(study.title()))
    });
    let caption = "The papers' main claim, which they do not plot: to reach the statistical radius a fixed step \
        needs a power of $n$ iterations, and the other methods log $n$. Steps are on the left. Passes over the \
        data, on the right, also count the work on the Hessian. ";
    Ok(Captioned::new(panels, math(caption) + keys(studies)))
}

/// `dimension`
pub fn dimension(studies: &[Study]) -> Result<Captioned> {
    let panels = studies
        .iter()
        .map(|study| error_panel(study.analysis, &study.all_methods()).title(study.title()));
    let caption = math(
        "Error by dimension $d$ at a fixed sample size $n$, which tests the $d$ in the rate $(d/n)^{1/4}$. ",
    );
    Ok(Captioned::new(panels, caption + keys(studies)))
}

/// `cubic` and `signal`: a row for each experiment.
pub fn errors_and_steps(studies: &[Study]) -> Result<Captioned> {
    let panels = studies.iter().flat_map(|study| {
        let (analysis, methods) = (study.analysis, study.all_methods());
        [error_panel(analysis, &methods), cost_panel(analysis, &methods, Cost::Steps)]
            .map(|panel| panel.title(study.title()))
    });
    let caption = format!(
        "The error on the left, and the steps to the radius on the right. {}",
        keys(studies)
    );
    Ok(Captioned::new(panels, caption))
}

/// All about one experiment. Passes stand beside steps, since a line search hides work in a step.
pub fn overview(studies: &[Study]) -> Result<Captioned> {
    let study = studies[0];
    let (analysis, methods) = (study.analysis, study.all_methods());
    let panels = [
        error_panel(analysis, &methods).title(study.title()),
        slopes_panel(analysis, &methods).title("Slopes between neighbouring sizes"),
        cost_panel(analysis, &methods, Cost::Steps).title("Iterations"),
        cost_panel(analysis, &methods, Cost::Passes).title("Passes over the data"),
    ];
    // An experiment's file opens with a comment that says what it tests.
    let comment = study.experiment.source().lines().map_while(|line| line.strip_prefix("# "));
    Ok(Captioned::new(panels, Vec::from_iter(comment.chain([key(analysis).as_str()])).join(" ")))
}
