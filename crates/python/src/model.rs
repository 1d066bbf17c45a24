//! A Python class as a [`Model`].

use std::sync::Arc;

use flatrate::models::split_sample;
use flatrate::models::traced::Traced;
use flatrate_core::{Criterion, Fault, Fittable, Mat, Model, Objective, Sample, Sampling, Seed};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::ArrayLoss;
use crate::convert::vector;
use crate::library::refusing;
use crate::tape::Graph;

/// The result of a call into the user's code. An exception ends the run.
pub fn faulting<T>(call: impl FnOnce(Python) -> PyResult<T>) -> T {
    Python::attach(call).unwrap_or_else(|error| Fault::fail(error))
}

/// The attributes of an `_instance.Instance`. Its functions take θ as a flat vector.
#[derive(FromPyObject)]
struct Hooks {
    dim: usize,
    /// The numbers in a row.
    width: usize,
    graph: Option<Py<Graph>>,
    reference: Option<Vec<f64>>,
    homogeneity: Option<(f64, f64)>,
    is_least_squares: Option<bool>,
    has_response: bool,
    truth: Py<PyAny>,
    error: Option<Py<PyAny>>,
    start: Option<Py<PyAny>>,
    known_rate: Option<Py<PyAny>>,
    parameters: Py<PyAny>,
    /// Without a graph, these two give the function of an [`ArrayLoss`].
    drawn_loss: Py<PyAny>,
    given_loss: Py<PyAny>,
}

impl Hooks {
    fn criterion(&self) -> Option<Criterion> {
        let is_least_squares = self.is_least_squares?;
        Some(if is_least_squares { Criterion::LeastSquares } else { Criterion::Likelihood })
    }

    fn draw_truth(&self, seed: Seed) -> Vec<f64> {
        faulting(|py| vector(&self.truth.bind(py).call1((seed.bytes(),))?, self.dim, "the truth"))
    }

    fn array_loss(&self, make: impl FnOnce(Python) -> PyResult<Py<PyAny>>) -> Box<dyn Objective> {
        Box::new(ArrayLoss { function: faulting(make), dim: self.dim })
    }
}

#[derive(Clone)]
struct PythonModel {
    hooks: Arc<Hooks>,
    /// What draws the rows and computes their loss, unless Python does.
    traced: Option<Traced>,
}

/// From a `_model.Model` and its `instance` with some settings.
pub fn model(_: &Bound<PyAny>, instance: Bound<PyAny>) -> PyResult<Box<dyn Model>> {
    let hooks = Arc::new(instance.extract::<Hooks>()?);
    let traced = hooks.graph.as_ref().map(|graph| {
        let shared = hooks.clone();
        let traced = Traced::new(graph.get().0.clone(), move |seed| shared.draw_truth(seed));
        let traced = hooks.criterion().into_iter().fold(traced, Traced::with_criterion);
        hooks.reference.clone().into_iter().fold(traced, Traced::with_reference)
    });
    Ok(Box::new(PythonModel { hooks, traced }))
}

impl Model for PythonModel {
    fn dim(&self) -> usize {
        self.hooks.dim
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.hooks.draw_truth(seed)
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        let in_python = |rows: usize, seed: Seed| {
            let draw = &self.hooks.drawn_loss;
            self.hooks.array_loss(|py| draw.call1(py, (truth, rows, seed.bytes())))
        };
        match &self.traced {
            Some(traced) => traced.sample(truth, sampling),
            None => split_sample(sampling, in_python),
        }
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        let Some(error) = &self.hooks.error else {
            return flatrate_core::vector::distance(theta, truth);
        };
        faulting(|py| {
            let [theta, truth] = [theta, truth].map(|point| PyArray1::from_slice(py, point));
            error.bind(py).call1((theta, truth))?.extract()
        })
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        match &self.traced {
            Some(traced) => traced.memory(sampling),
            // NumPy's temporaries take about as much again as the rows.
            None => 16.0 * sampling.rows() as f64 * self.hooks.width as f64,
        }
    }

    fn start(&self, truth: &[f64], distance: f64, seed: Seed) -> Vec<f64> {
        let Some(start) = &self.hooks.start else { return seed.point_at(distance, truth) };
        faulting(|py| {
            let start = start.bind(py).call1((truth, distance, seed.bytes()))?;
            vector(&start, truth.len(), "the start")
        })
    }

    fn is_interpreted(&self) -> bool {
        self.traced.is_none() || self.hooks.error.is_some()
    }

    fn fitting(&self) -> Option<Box<dyn Fittable>> {
        Some(Box::new(self.clone()))
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        self.hooks.homogeneity
    }

    fn known_rate(&self, n: f64) -> Option<f64> {
        let rate = self.hooks.known_rate.as_ref()?;
        Some(faulting(|py| rate.bind(py).call1((n,))?.extract()))
    }
}

impl Fittable for PythonModel {
    fn criterion(&self) -> Criterion {
        match &self.traced {
            Some(traced) => traced.criterion(),
            None => self.hooks.criterion().unwrap_or(Criterion::Other),
        }
    }

    fn loss(&self, rows: Arc<Mat<f64>>) -> Box<dyn Objective> {
        if let Some(traced) = &self.traced {
            return traced.loss(rows);
        }
        self.hooks.array_loss(|py| {
            let column = |index| PyArray1::from_slice(py, rows.col_as_slice(index));
            self.hooks.given_loss.call1(py, (Vec::from_iter((0..rows.ncols()).map(column)),))
        })
    }

    fn random_start(&self, _: &Mat<f64>, seed: Seed) -> Vec<f64> {
        self.start_near_a_truth(seed)
    }

    fn has_response(&self) -> bool {
        self.hooks.has_response
            || match &self.traced {
                Some(traced) => traced.has_response(),
                None => self.criterion() == Criterion::LeastSquares,
            }
    }

    fn parameters(&self, features: &[String]) -> Result<Vec<String>, String> {
        let has_response = self.has_response();
        refusing(|py| self.hooks.parameters.bind(py).call1((features, has_response))?.extract())
    }
}
