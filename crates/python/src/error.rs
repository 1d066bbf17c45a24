//! Failures as Python exceptions.

use flatrate_core::Fault;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(flatrate, Error, PyValueError, "Bad input, or a file that cannot be used.");

/// A user's own exception comes back as itself, with a note that names its run.
pub fn to_python(py: Python, error: Box<dyn std::error::Error + Send + Sync>) -> PyErr {
    let of_sweep = error.downcast_ref::<flatrate_harness::Error>().and_then(|error| error.fault());
    let of_run = of_sweep.or_else(|| error.source()?.downcast_ref());
    let raised = match of_run.or(error.downcast_ref()) {
        Some(Fault::Failed(cause)) => cause.downcast_ref::<PyErr>(),
        _ => error.downcast_ref(),
    };
    let Some(raised) = raised else { return Error::new_err(error.to_string()) };
    if of_run.is_some() {
        let message = error.to_string();
        let run = message.strip_suffix(&format!(": {raised}")).unwrap_or(&message);
        let noted =
            helper(py, "_errors", "add_note").and_then(|note| note.call1((raised.value(py), run)));
        drop(noted);
    }
    raised.clone_ref(py)
}

/// A function of one of the package's own modules.
pub fn helper<'py>(py: Python<'py>, module: &str, function: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(format!("flatrate.{module}"))?.getattr(function)
}
