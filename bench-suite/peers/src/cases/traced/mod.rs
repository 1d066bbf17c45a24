mod models;

use std::sync::Arc;

use flatrate_core::{Objective, Route, Sampling, Seed};
use flatrate_graph::{Builder, Graph, Loss};
use flatrate_harness::{Experiment, Overrides, Purpose};
use flatrate_kernels::Rows;
use flatrate_models::traced::Traced;
use serde::Deserialize;
use serde_json::json;

use super::{Case, time_once};
use crate::Result;
use crate::measure::{AGREEMENT, Row, Timing, best, per};
use crate::python::{Python, export};

pub const CASE: Case = Case {
    name: "traced",
    title: "Models written as one row's loss",
    method: "The time per row of the value and gradient. JAX has the best of up to a dozen forms \
        of each loss: mapped over rows, transposed, unrolled by hand, or unrolled after a matrix \
        product; on all rows at once, or in slices that stay in cache. It runs in one compiled \
        loop, and compiling is not timed. The value, the gradient, a Hessian-vector product and \
        (at the smaller n) the Hessian must each agree with JAX's to 10⁻¹⁰. A sweep is one trial \
        at each n = 2¹⁰, 2¹², 2¹⁴, 2¹⁶: drawing the rows, 100 steps of GD, and scoring every \
        iterate on a tenth held out. JAX solves our rows, and is charged only the quickest \
        generator's time for as many normal variates. The last lines compare the graph of `gmm` \
        with its hand-written pass.",
    by_default: true,
    measure,
};

const DERIVATIVES_AGREE: f64 = 1e-10;
const SIZES: [(usize, &str); 2] = [(1 << 13, "2¹³"), (1 << 20, "2²⁰")];
const ETA: f64 = 0.05;
const STEPS: usize = 100;
const TRIALS: usize = 4;

fn measure(python: &mut Python) -> Result<Vec<Row>> {
    let (mut passes, mut sweeps) = (Vec::new(), Vec::new());
    for (name, title, trace) in models::SIX {
        let graph = Arc::new(trace(&Builder::default())?);
        for (n, size) in SIZES {
            passes.push(pass(python, name, &graph, n, format!("{title}, n = {size}"))?);
        }
        sweeps.push(sweep(python, name, graph, format!("Sweep: {title}"))?);
    }
    let passes = with_mean(passes, "Geometric mean of the passes", 3.0);
    Ok([passes, with_mean(sweeps, "Geometric mean of the sweeps", 5.0), against_gmm()?].concat())
}

/// Parameters of the size at which each model's units are neither flat nor saturated.
fn point(graph: &Graph, seed: Seed) -> Vec<f64> {
    let scale = (graph.width() as f64).sqrt().recip();
    std::iter::repeat_with(seed.normals()).take(graph.dim()).map(|x| scale * x).collect()
}

fn draw(graph: &Arc<Graph>, n: usize) -> Rows {
    graph.stream(&point(graph, Seed::new(1)), n, Seed::new(2)).collect(false)
}

/// The loss as a sweep has it.
fn loss(graph: &Arc<Graph>, rows: Rows) -> Loss {
    Loss::new(graph.clone(), Arc::new(rows), false).relative_to(&vec![0.0; graph.dim()])
}

/// JAX's time for the value and the gradient, which is its answer, and its other answers.
#[derive(Deserialize)]
struct Reply {
    timing: Timing,
    others: Vec<Vec<f64>>,
}

fn pass(
    python: &mut Python,
    name: &str,
    graph: &Arc<Graph>,
    n: usize,
    work: String,
) -> Result<[Row; 2]> {
    let (rows, dense) = (draw(graph, n), n == SIZES[0].0);
    let [theta, vector] = [3, 4].map(|seed| point(graph, Seed::new(seed)));
    let request = json!({ "model": name, "path": export(&rows, "rows")?, "width": graph.width(),
        "theta": theta, "vector": vector, "dense": dense });
    let Reply { timing, others } = python.call("traced.derivatives", request)?;
    let (loss, mut gradient, mut product) = (loss(graph, rows), theta.clone(), theta.clone());
    let (seconds, value) = best(|| loss.value_gradient(&theta, &mut gradient));
    loss.curvature(&theta)(&vector, &mut product);
    let mut answers = vec![vec![value + loss.constant()], product];
    if dense {
        answers.push(loss.hessian(&theta).col_iter().flat_map(|c| c.iter().copied()).collect());
    }
    let (ours, timing) = (Row::ours(work, seconds / n as f64), per(n, vec![timing]).remove(0));
    let mut jax = ours.peer(&timing, &gradient, DERIVATIVES_AGREE, 1.0)?;
    for (index, answer) in answers.iter().enumerate() {
        let other = Timing { answer: others[index].clone(), ..timing.clone() };
        let gap = ours.peer(&other, answer, DERIVATIVES_AGREE, 1.0)?.gap;
        jax.gap = if gap > jax.gap { gap } else { jax.gap };
    }
    Ok([ours, jax])
}

fn sweep(python: &mut Python, name: &str, graph: Arc<Graph>, work: String) -> Result<[Row; 2]> {
    let truth = point(&graph, Seed::new(1));
    let (model, mut registry) =
        (Traced::new(graph.clone(), move |_| truth.clone()), flatrate::registry());
    registry.add_model_factory(model.into_factory(name, &work));
    let text = format!(
        "seed = 1\ntrials = {TRIALS}\nn = [1024, 4096, 16384, 65536]\nmodel = {{ name = '{name}' }}\n\
         protocol = {{ start = 0.5, holdout = 0.1, radius = '0.01' }}\n\
         optimizer = [{{ name = 'gd', eta = {ETA}, steps = {STEPS} }}]"
    );
    let experiment = Experiment::parse(&text, "benchmark.toml", &registry, Overrides::default())?;
    let (mut trials, mut errors) = (Vec::new(), Vec::new());
    for (index, size) in experiment.plan().sizes.iter().enumerate() {
        // The harness's trial, but on rows whose seed is known here.
        let mut trial = experiment.draw(Purpose::Measuring, index, 0, false);
        let sampling = Sampling::new(size.n, 0.1, Seed::new(1).index(size.n as u64));
        trial.sample = trial.model.sample(&trial.truth, &sampling);
        errors.push(trial.run(experiment.solver(0, 0, index)).error_selected);
        let file = |part, rows| {
            let rows = graph.stream(&trial.truth, rows, sampling.seed.child(part)).collect(false);
            export(&rows, &format!("{part}-{index}"))
        };
        let parts =
            [file("training", sampling.training)?, file("validation", sampling.validation)?];
        trials.push(json!({ "parts": parts, "start": trial.start, "truth": trial.truth }));
    }
    let request = json!({ "model": name, "width": graph.width(), "variates": graph.variates().len(),
        "eta": ETA, "steps": STEPS, "trials": trials });
    let timing = python.call("traced.sweep", request)?;
    let ours =
        Row::ours(work, time_once(&experiment)?.min(time_once(&experiment)?) / TRIALS as f64);
    Ok([ours.clone(), ours.peer(&timing, &errors, AGREEMENT, 1.0)?])
}

/// The pairs of rows, and then the pair of their geometric means.
fn with_mean(pairs: Vec<[Row; 2]>, work: &str, target: f64) -> Vec<Row> {
    let [ours, jax] = [0, 1].map(|side| {
        (pairs.iter().map(|pair| pair[side].value.ln()).sum::<f64>() / pairs.len() as f64).exp()
    });
    let ours = Row::ours(work, ours);
    [pairs.concat(), vec![ours.clone(), ours.yardstick("JAX", jax, Some(target))]].concat()
}

fn against_gmm() -> Result<Vec<Row>> {
    let graph = Arc::new(models::gmm(&Builder::default())?);
    let (theta, mut table) = (point(&graph, Seed::new(3)), Vec::new());
    for (n, size) in SIZES {
        let time = |loss: &dyn Objective| {
            let mut answer = vec![0.0; theta.len()];
            let (seconds, value) = best(|| loss.value_gradient(&theta, &mut answer));
            answer.push(value);
            Timing { who: "hand-written".into(), seconds: seconds / n as f64, answer }
        };
        let traced = time(&loss(&graph, draw(&graph, n)));
        let by_hand = time(&*super::loss("gmm", draw(&graph, n), Route::Rows));
        let ours = Row::ours(format!("`gmm`, d = 4, n = {size}"), traced.seconds);
        let checked = ours.peer(&by_hand, &traced.answer, AGREEMENT, 0.5)?;
        table.extend([ours, Row { role: crate::measure::Role::Yardstick, ..checked }]);
    }
    Ok(table)
}
