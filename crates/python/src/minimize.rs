//! `auto` on a function that Python supplies.

use std::ops::ControlFlow;

use flatrate::optimizers::Auto;
use flatrate_core::{Budget, Cancellation, Fault, Objective, Run, RunContext, Seed, Status};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::convert::vector;
use crate::error::to_python;

/// Its curvature comes from differences of the gradient.
struct Function {
    dim: usize,
    value_and_gradient: Py<PyAny>,
}

impl Objective for Function {
    fn dim(&self) -> usize {
        self.dim
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let evaluated = Python::attach(|py| -> PyResult<f64> {
            let pair =
                self.value_and_gradient.bind(py).call1((PyArray1::from_slice(py, theta),))?;
            let (value, slopes): (f64, Bound<PyAny>) = pair.extract()?;
            gradient.copy_from_slice(&vector(&slopes, self.dim, "the gradient")?);
            Ok(value)
        });
        evaluated.unwrap_or_else(|error| Fault::fail(error))
    }
}

/// The last iterate, the steps, the status and its meaning. `observe` sees each iterate after the
/// start, and returns whether to stop.
#[pyfunction]
pub fn minimize(
    py: Python,
    value_and_gradient: Py<PyAny>,
    start: Vec<f64>,
    steps: usize,
    observe: Py<PyAny>,
) -> PyResult<(Vec<f64>, usize, &'static str, String)> {
    let run = Run {
        optimizer: &Auto,
        objective: &Function { dim: start.len(), value_and_gradient },
        start: &start,
        budget: Budget::steps(steps),
        context: RunContext { dim: start.len(), rows: 0, seed: Seed::new(0) },
        cancellation: &Cancellation::default(),
    };
    let wants_to_stop = |theta: &[f64]| {
        let wish =
            Python::attach(|py| observe.call1(py, (PyArray1::from_slice(py, theta),))?.extract(py));
        wish.unwrap_or_else(|error: PyErr| Fault::fail(error))
    };
    let outcome = Fault::catch(|| {
        run.observe(|iterate| match iterate.step > 0 && wants_to_stop(iterate.theta) {
            true => ControlFlow::Break(Status::StepCap),
            false => ControlFlow::Continue(()),
        })
    });
    let outcome = outcome.map_err(|fault| to_python(py, fault.into()))?;
    Ok((outcome.theta, outcome.steps, outcome.status.name(), outcome.status.to_string()))
}
