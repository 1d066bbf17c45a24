//! A Python generator as an [`Optimizer`].

use flatrate_core::{Fault, Optimizer, Oracle, RunContext, Status, Stepper};
use numpy::PyArray1;
use pyo3::exceptions::PyStopIteration;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::vector;
use crate::error::{Error, helper};
use crate::loss::{Loss, lending};

/// From a `_method.Method` and its `function` with the settings bound.
pub fn optimizer(method: &Bound<PyAny>, function: Bound<PyAny>) -> PyResult<Box<dyn Optimizer>> {
    Ok(Box::new(Method {
        function: function.unbind(),
        needs_em: method.getattr("needs_em")?.extract()?,
        early_stopping: method.getattr("early_stopping")?.extract()?,
    }))
}

struct Method {
    /// Takes the loss and the start, and returns a generator.
    function: Py<PyAny>,
    needs_em: bool,
    early_stopping: bool,
}

impl Optimizer for Method {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(Generator { function: &self.function, running: None })
    }

    fn needs_em(&self) -> bool {
        self.needs_em
    }

    fn needs_early_stopping(&self) -> bool {
        self.early_stopping
    }

    /// One Python thread state serves the whole run. Otherwise each step would make its own, and
    /// lose what the method has set for its thread, such as `np.errstate`.
    fn enclose(&self, run: &mut (dyn FnMut() + Send)) {
        Python::attach(|py| py.detach(run));
    }
}

struct Generator<'a> {
    function: &'a Py<PyAny>,
    running: Option<Py<PyAny>>,
}

impl Stepper for Generator<'_> {
    fn init(&mut self, start: &[f64], context: &RunContext) {
        let started = Python::attach(|py| {
            let arguments = (Loss::new(*context), PyArray1::from_slice(py, start));
            helper(py, "_method", "begin")?.call1((self.function, arguments)).map(Bound::unbind)
        });
        self.running = Some(started.unwrap_or_else(|error| Fault::fail(error)));
    }

    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let generator = self.running.as_ref().ok_or(Status::Converged)?;
        let stepped = lending(oracle, || Python::attach(|py| advance(generator.bind(py), theta)));
        stepped.unwrap_or_else(|error| Fault::fail(error))
    }
}

impl Drop for Generator<'_> {
    /// Lets the generator release what it holds, now and on its own thread.
    fn drop(&mut self) {
        Python::attach(|py| {
            self.running.take().map(|generator| generator.call_method0(py, "close").is_ok())
        });
    }
}

fn advance(generator: &Bound<PyAny>, theta: &mut [f64]) -> PyResult<Result<(), Status>> {
    let py = generator.py();
    let returned = match generator.call_method0(intern!(py, "__next__")) {
        Ok(yielded) => {
            theta.copy_from_slice(&vector(&yielded, theta.len(), "what a method yields")?);
            return Ok(Ok(()));
        }
        Err(end) if end.is_instance_of::<PyStopIteration>(py) => end.value(py).getattr("value")?,
        Err(error) => return Err(error),
    };
    if returned.is_none() {
        return Ok(Err(Status::Converged));
    }
    if let Ok(word) = returned.cast::<PyString>() {
        let allowed = |status: &Status| !matches!(status, Status::Skipped | Status::Arrived);
        let names =
            Vec::from_iter(Status::ALL.into_iter().filter(allowed).map(Status::name)).join(", ");
        let refusal =
            || Error::new_err(format!("a method may return one of {names}, but not `{word}`"));
        return Status::from_name(&word.to_cow()?).filter(allowed).map(Err).ok_or_else(refusal);
    }
    // A returned point is a last iterate. The spent generator then reads as converged.
    let last = vector(&returned, theta.len(), "what a method returns")?;
    let is_new = last != theta;
    theta.copy_from_slice(&last);
    Ok(if is_new { Ok(()) } else { Err(Status::Converged) })
}
