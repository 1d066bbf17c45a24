//! The cases, and the problems that they share.

mod argmin;
mod build;
pub mod commands;
mod draws;
mod fit;
mod in_python;
mod normgd;
mod passes;
pub mod reading;
pub mod scaling;
mod sweeps;
mod traced;
mod wide;

use flatrate_core::{Objective, Route, Seed, Settings};
use flatrate_harness::{Experiment, Overrides, Records, Sweep};
use flatrate_kernels::Rows;
use flatrate_models::{Data, glm, gmm};

use crate::Result;
use crate::measure::{Row, once};
use crate::python::Python;

/// One table of the page.
pub struct Case {
    /// What to type to run it alone.
    pub name: &'static str,
    pub title: &'static str,
    /// What is timed and how, for the page.
    pub method: &'static str,
    pub by_default: bool,
    /// For each piece of work, our row and then those that it is compared with.
    pub measure: fn(&mut Python) -> Result<Vec<Row>>,
}

/// In the order of the page.
pub const ALL: &[Case] = &[
    Case {
        name: "machine",
        title: "The machine",
        method: "The bandwidths and the peak are measured, by plain vector loops.",
        by_default: true,
        measure: crate::machine::describe,
    },
    sweeps::GLM,
    sweeps::GMM,
    in_python::CASE,
    passes::CACHED,
    passes::MEMORY,
    traced::CASE,
    draws::CASE,
    normgd::CASE,
    argmin::CASE,
    scaling::THREADS,
    scaling::BILLION,
    fit::CASE,
    reading::CASE,
    wide::CASE,
    commands::CASE,
    build::CASE,
];

/// Rows of `glm` (p = 2) or `gmm`, with σ = 1.
fn draw(model: &str, truth: &[f64], rows: usize, seed: Seed) -> Result<Rows> {
    let stream = match model {
        "glm" => {
            glm::Glm::new(&Settings::from([("dim", truth.len() as f64)]))?.stream(truth, rows, seed)
        }
        _ => gmm::stream(truth, 1.0, rows, seed),
    };
    Ok(stream.collect(false))
}

/// The loss of [`draw`]'s rows, on one thread.
fn loss(model: &str, rows: Rows, route: Route) -> Box<dyn Objective> {
    match model {
        "glm" => glm::loss(Data::new(rows, false), 2, route),
        _ => gmm::loss(Data::new(rows, false), 1.0, route),
    }
}

fn experiment(text: &str) -> Result<Experiment> {
    Ok(Experiment::parse(text, "benchmark.toml", &flatrate::registry(), Overrides::default())?)
}

/// Runs a whole experiment as `flatrate run` does, but in memory.
fn run(experiment: &Experiment, threads: usize) -> Result<Records> {
    let (pool, mut records) =
        (rayon::ThreadPoolBuilder::new().num_threads(threads).build()?, Records::default());
    pool.install(|| Sweep::default().run(experiment, &mut records))?;
    Ok(records)
}

/// The seconds that [`run`] takes on one thread.
fn time_once(experiment: &Experiment) -> Result<f64> {
    let (seconds, records) = once(|| run(experiment, 1));
    records.map(|_| seconds)
}
