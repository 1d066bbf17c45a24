//! A loss that Python computes over whole arrays.

use flatrate_core::Objective;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::convert::vector;
use crate::model::faulting;

/// A Python function of θ, which holds its rows, and gives their loss and its gradient.
pub struct ArrayLoss {
    pub function: Py<PyAny>,
    pub dim: usize,
}

impl Objective for ArrayLoss {
    fn dim(&self) -> usize {
        self.dim
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        faulting(|py| {
            let both = self.function.bind(py).call1((PyArray1::from_slice(py, theta),))?;
            gradient.copy_from_slice(&vector(&both.get_item(1)?, self.dim, "the gradient")?);
            both.get_item(0)?.extract()
        })
    }
}

impl Drop for ArrayLoss {
    /// Frees the rows now, rather than when some thread next takes the GIL.
    fn drop(&mut self) {
        Python::attach(|py| self.function = py.None());
    }
}
