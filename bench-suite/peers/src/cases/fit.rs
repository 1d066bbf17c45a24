use flatrate::fit::{self, Dataset, Model, Options};
use flatrate_core::{Objective, Route, Seed};
use flatrate_kernels::Rows;
use flatrate_models::{Components, MixtureLoss, Noise};
use serde_json::json;

use super::{Case, draw};
use crate::Result;
use crate::measure::{Row, Timing, best, once};
use crate::python::{Python, export};

pub const CASE: Case = Case {
    name: "mixture",
    title: "Fitting an over-specified mixture",
    method: "Four components with one estimated variance, on 100,000 rows from one component or \
        from two at ±2σ. Ours is the whole default `fit`, which knows no target. EM is told the \
        target: 0.1 below the best log-likelihood that anyone found, a `fit` with 128 restarts and \
        another seed included. It starts from k-means in scikit-learn (tied covariance) and from \
        random rows in flatrate, and starts again when 100 steps gain under 0.01. If it is cut \
        off, its ratio is a lower bound; if we miss the target, the ratio is 0.",
    by_default: true,
    measure,
};

const COMPONENTS: usize = 4;
/// How close to the best log-likelihood a fit must come.
const MARGIN: f64 = 0.1;
/// EM starts again when a round of steps gains less log-likelihood than this.
const ROUND: usize = 100;
const STALLED: f64 = 0.01;
/// EM is cut off at this multiple of our time, but not before so many seconds.
const PATIENCE: f64 = 25.0;
const LEAST_WAIT: f64 = 5.0;

fn measure(python: &mut Python) -> Result<Vec<Row>> {
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (mut table, mut shortfalls) = (Vec::new(), Vec::new());
    for (dim, true_components) in [(1, 1), (1, 2), (4, 1), (4, 2)] {
        let mut truth = vec![0.0; dim];
        truth[0] = if true_components == 2 { 2.0 } else { 0.0 };
        let rows = draw("gmm", &truth, 100_000, Seed::new(1).index(true_components))?;
        let usual = Options::new(Model::Mixture { components: COMPONENTS, sigma: None });
        let thorough =
            log_likelihood(&rows, &Options { restarts: Some(128), seed: 2, ..usual.clone() })?;
        let (seconds, ours) = one_core.install(|| best(|| log_likelihood(&rows, &usual)));
        let (ours, patience) = (ours?, LEAST_WAIT.max(PATIENCE * seconds));
        let target = ours.max(thorough) - MARGIN;
        let em: Timing = if dim == 1 {
            let path = export(&rows, "rows")?;
            let request = json!({ "path": path, "components": COMPONENTS, "target": target,
                "patience": patience, "round_steps": ROUND, "stalled": STALLED });
            python.call("fitting.scikit_learn_em", request)?
        } else {
            own_em(rows, target, patience)
        };
        let highest = ours.max(thorough).max(em.answer[0]);
        let ending = if em.answer[0] < target { "cut off" } else { "arrived" };
        let row =
            Row::ours(format!("d = {dim}, {true_components} true: time (EM {ending})"), seconds);
        let counted = if ours >= highest - MARGIN { em.seconds } else { 0.0 };
        table.extend([row.clone(), row.yardstick(&em.who, counted, Some(10.0))]);
        let short = |who: &str, found: f64| {
            let work = format!("d = {dim}, {true_components} true: {who} is below the best by");
            Row::ours(work, highest - found).measured_in("nats")
        };
        shortfalls.extend([short("`fit`", ours), short(&em.who, em.answer[0])]);
    }
    Ok([table, shortfalls].concat())
}

fn log_likelihood(rows: &Rows, options: &Options) -> Result<f64> {
    let names = (1..=rows.row(0).count()).map(|number| number.to_string());
    let data =
        Dataset::points(names, (0..rows.len()).map(|index| Vec::from_iter(rows.row(index))))?;
    let found = fit::fit(data, options, &flatrate::registry())?;
    let total = found.log_likelihood().filter(|_| found.status.is_success());
    Ok(total.ok_or_else(|| format!("the fit failed:\n{found:?}"))?)
}

/// EM with restarts until `target`; the answer is its highest log-likelihood.
fn own_em(rows: Rows, target: f64, patience: f64) -> Timing {
    let (count, began) = (rows.len() as f64, std::time::Instant::now());
    let loss = MixtureLoss::new(rows, COMPONENTS, Noise::Estimated, Route::Fastest, false);
    let (mut uniform, mut highest) = (Seed::new(3).uniforms(), f64::NEG_INFINITY);
    let goes_on = |highest: f64| highest < target && began.elapsed().as_secs_f64() < patience;
    let (seconds, ()) = once(|| {
        while goes_on(highest) {
            let picks = (0..COMPONENTS).map(|_| (uniform() * count) as usize);
            let means = picks.flat_map(|row| loss.rows().row(row)).collect();
            let start = Components { means, weights: vec![1.0; COMPONENTS], noise: 1.0 };
            let (mut theta, mut before) = (loss.layout().pack(&start), f64::NEG_INFINITY);
            while goes_on(highest) {
                let values = (0..ROUND).filter_map(|_| loss.value_em_step(&mut theta));
                let now = -count * (values.fold(f64::INFINITY, f64::min) + loss.constant());
                highest = highest.max(now);
                if now - std::mem::replace(&mut before, now) < STALLED {
                    break;
                }
            }
        }
    });
    Timing { who: "flatrate's EM".into(), seconds, answer: vec![highest] }
}
