//! The `flatrate` command that pip installs.

use std::ffi::OsString;
use std::process::ExitCode;

use flatrate::Program;
use pyo3::prelude::*;

use crate::error::to_python;
use crate::library::registry;
use crate::workers::Workers;

/// Runs a command line, and says whether it succeeded. A shell starts it with `launcher`.
#[pyfunction]
pub fn command(
    arguments: Vec<OsString>,
    launcher: Vec<String>,
    library: &Bound<PyAny>,
) -> PyResult<bool> {
    let (py, registry, workers) = (library.py(), &registry(library), Workers::new(library)?);
    let run =
        || Program { registry, remote: Some(&workers), launcher: Some(launcher) }.run(arguments);
    let status = py.detach(run);
    workers.note().into_iter().for_each(flatrate::console::note);
    Ok(status.map_err(|error| to_python(py, error))? == ExitCode::SUCCESS)
}
