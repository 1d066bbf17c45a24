use flatrate_core::{Sampling, Seed};
use flatrate_harness::Purpose;
use serde_json::{Value, json};

use super::{Case, draw, experiment, time_once};
use crate::Result;
use crate::measure::{AGREEMENT, Row, Timing};
use crate::python::{Python, export};

pub const GLM: Case = Case {
    name: "glm-sweep",
    title: "The low-SNR GLM sweep",
    method: "The time for one trial at each n = 2¹⁰, …, 2²⁰, with p = 2 and d = 4: drawing the rows, \
        GD for 20·√(n/d) steps, EGD until it diverges, and scoring every iterate on a tenth held \
        out. Ours is the mean of 20 trials through the harness. JAX runs one, and so does whichever \
        library has the quickest pass at the largest n. They solve our rows, and are charged \
        the quickest generator's time for drawing. We compare GD's selected error, and EGD's \
        error at step 90, before its steps amplify rounding. The last \
        peer has our own trick: it gathers moments once, and then never reads the rows. \
        In the second row our GD and EGD are Python generators, whose records must equal the built-in ones.",
    by_default: true,
    measure: |python| compare(python, &GLM_SWEEP),
};

pub const GMM: Case = Case {
    name: "gmm-sweep",
    title: "The over-specified mixture sweep",
    method: "The same for `gmm` at θ* = 0, with EM for 4·√(n/d) steps, and EGD. Near 0 we replace \
        the pass by a series in the rows' moments, wherever a bound proves it accurate to 10⁻⁹.",
    by_default: true,
    measure: |python| compare(python, &GMM_SWEEP),
};

/// A slow method with a fixed step against EGD, at θ* = 0.
pub struct Sweep {
    model: &'static str,
    start: f64,
    method: &'static str,
    /// The step size that makes gradient descent the same method.
    eta: f64,
    steps_factor: f64,
    target: f64,
}

pub const GLM_SWEEP: Sweep = Sweep {
    model: "glm",
    start: 1.0,
    method: "{ name = 'gd', eta = 0.01",
    eta: 0.01,
    steps_factor: 20.0,
    target: 100.0,
};
pub const GMM_SWEEP: Sweep = Sweep {
    model: "gmm",
    start: 0.5,
    method: "{ name = 'em'",
    eta: 1.0,
    steps_factor: 4.0,
    target: 10.0,
};
pub const SIZES: &str = "{ from = 1024, to = 1048576, factor = 2 }";
const EGD: (f64, f64) = (0.001, 0.9);
/// Later steps of EGD amplify rounding, so that no two programs select quite the same iterate.
const EGD_CHECKED_STEP: usize = 90;
const TRIALS: usize = 20;

impl Sweep {
    /// Its experiment file.
    pub fn text(&self, sizes: &str, trials: usize) -> String {
        let (Self { model, start, method, steps_factor, .. }, (eta, beta)) = (self, EGD);
        format!(
            "seed = 1\ntrials = {trials}\nn = {sizes}\nmodel = {{ name = '{model}', dim = 4 }}\n\
             protocol = {{ start = {start}, holdout = 0.1, radius = '2 * (d/n)^(1/4)' }}\n\
             optimizer = [{method}, steps = '{steps_factor} * sqrt(n/d)' }},\n\
             {{ name = 'egd', eta = {eta}, beta = {beta}, steps = 300 }}]"
        )
    }
}

fn compare(python: &mut Python, sweep: &Sweep) -> Result<Vec<Row>> {
    let experiment = experiment(&sweep.text(SIZES, TRIALS))?;
    let (mut trials, mut errors) = (Vec::<Value>::new(), Vec::new());
    for (index, size) in experiment.plan().sizes.iter().enumerate() {
        // The harness's trial, but on rows whose seed is known here.
        let mut trial = experiment.draw(Purpose::Measuring, index, 0, false);
        let sampling = Sampling::new(size.n, 0.1, Seed::new(1).index(size.n as u64));
        trial.sample = trial.model.sample(&trial.truth, &sampling);
        let file = |part, rows| {
            let rows = draw(sweep.model, &trial.truth, rows, sampling.seed.child(part))?;
            export(&rows, &format!("{part}-{index}"))
        };
        let methods = [(0, (sweep.eta, 1.0)), (1, EGD)].map(|(method, (eta, beta))| {
            let solver = experiment.solver(method, 0, index);
            let trace = trial.trace(solver);
            errors.push(if beta == 1.0 { trace.record.error_selected } else { trace.points[EGD_CHECKED_STEP].error });
            json!({ "eta": eta, "beta": beta, "steps": solver.budget.steps, "checked_step": EGD_CHECKED_STEP })
        });
        trials.push(json!({
            "training": file("training", sampling.training)?,
            "validation": file("validation", sampling.validation)?,
            "start": trial.start,
            "methods": methods,
        }));
    }
    let peers: Vec<Timing> =
        python.call("sweeps.sweep", json!({ "model": sweep.model, "trials": trials }))?;
    let seconds = time_once(&experiment)?;
    let ours = Row::ours("One trial at every n", seconds / TRIALS as f64);
    let mut table = vec![ours.clone()];
    for peer in &peers {
        let target = if peer.who.ends_with("with moments") { 3.0 } else { sweep.target };
        table.push(ours.peer(peer, &errors, AGREEMENT, target)?);
    }
    if sweep.model == "glm" {
        let seconds: f64 = python.package("sweep", &sweep.text(SIZES, TRIALS))?;
        let ours = Row::ours("With our methods in Python", seconds / TRIALS as f64);
        let mut rows = ours.with_peers(&peers, &errors, 50.0)?;
        rows.iter_mut()
            .filter(|row| row.who.ends_with("with moments"))
            .for_each(|row| row.target = None);
        table.extend(rows);
    }
    Ok(table)
}
