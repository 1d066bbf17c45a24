//! Fits a model to a data frame.

use std::collections::HashMap;

use flatrate::fit::{Columns, Dataset, ModelChoice};
use flatrate::report::fit as show;
use flatrate_core::Settings;
use pyo3::prelude::*;

use crate::convert::{Frame, table, value};
use crate::library::registry;
use crate::wait::wait;

/// The arguments of `flatrate.fit`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options<'py> {
    model: String,
    model_settings: HashMap<String, Bound<'py, PyAny>>,
    response: Option<String>,
    columns: Vec<String>,
    intercept: bool,
    optimizer: Option<String>,
    settings: HashMap<String, Bound<'py, PyAny>>,
    start: Option<Vec<f64>>,
    steps: Option<usize>,
    holdout: Option<f64>,
    restarts: Option<usize>,
    seed: u64,
    threads: Option<usize>,
}

fn settings(given: &HashMap<String, Bound<PyAny>>) -> PyResult<Settings> {
    given.iter().try_fold(Settings::default(), |all, (key, given)| Ok(all.with(key, value(given)?)))
}

/// What `flatrate fit` prints with `--json` and without, and whether the fit succeeded.
#[pyfunction]
pub fn fit(
    frame: Frame,
    given: Options,
    library: &Bound<PyAny>,
) -> PyResult<(String, String, bool)> {
    let Options { optimizer, start, steps, holdout, restarts, seed, .. } = given;
    let model = ModelChoice::Named(given.model, settings(&given.model_settings)?);
    let (settings, open, registry) = (settings(&given.settings)?, table(frame)?, registry(library));
    let (features, response, intercept) = (given.columns, given.response, given.intercept);
    wait(
        library.py(),
        given.threads,
        || Ok(()),
        move |cancellation| {
            let columns =
                model.describe(&registry)?.columns(Columns { features, response, intercept })?;
            let cancellation = cancellation.clone();
            let options = flatrate::fit::Options {
                model,
                optimizer,
                settings,
                start,
                steps,
                holdout,
                restarts,
                seed,
                cancellation,
            };
            let data = Dataset::from_table(open(Default::default())?, &columns)?;
            let found = flatrate::fit::fit(data, &options, &registry)?;
            Ok((show::json(&found).to_string(), show::text(&found), found.status.is_success()))
        },
    )
}
