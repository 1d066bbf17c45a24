//! The `loss` that a Python method is given.

use flatrate_core::{Oracle, RunContext};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::convert::vector;
use crate::error::{Error, helper};

/// A step that has asked for this much is taken to be in a loop without a `yield`.
const MOST_PASSES_IN_A_STEP: f64 = 1e6;

/// The oracle of the step in hand. The trait hides the oracle's lifetime.
pub trait Lender {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut Oracle, f64));
}

/// An oracle, and its passes when the step began.
impl Lender for (&mut Oracle<'_>, f64) {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut Oracle, f64)) {
        borrower(self.0, self.1);
    }
}

scoped_tls_hkt::scoped_thread_local!(static mut ORACLE: for<'a> &'a mut (dyn Lender + 'a));

/// Lets a [`Loss`] on this thread use `oracle` while `step` runs.
pub fn lending<T>(oracle: &mut Oracle, step: impl FnOnce() -> T) -> T {
    let passes = oracle.passes();
    ORACLE.set(&mut (oracle, passes), step)
}

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// The training loss of one run. Every evaluation is counted, in passes over the data.
#[pyclass(frozen, module = "flatrate")]
pub struct Loss {
    context: RunContext,
    rng: PyOnceLock<Py<PyAny>>,
}

impl Loss {
    pub fn new(context: RunContext) -> Self {
        Self { context, rng: PyOnceLock::new() }
    }

    /// Asks the oracle about `theta`, without the GIL: a pass may be long, and may need threads
    /// that are waiting for it.
    fn ask<T: Send>(
        &self,
        theta: &Bound<PyAny>,
        question: impl FnOnce(&mut Oracle, Vec<f64>) -> T + Send,
    ) -> PyResult<T> {
        let point = vector(theta, self.context.dim, "theta")?;
        theta.py().detach(|| with_oracle(|oracle| question(oracle, point)))
    }
}

fn with_oracle<T>(question: impl FnOnce(&mut Oracle) -> T) -> PyResult<T> {
    if !ORACLE.is_set() {
        let cause = "`loss` works only inside its method, and on the method's own thread";
        return Err(Error::new_err(cause));
    }
    let (mut question, mut answer) = (Some(question), None);
    ORACLE.with(|lender| {
        lender.lend(&mut |oracle, before| {
            let question =
                question.take().filter(|_| oracle.passes() - before < MOST_PASSES_IN_A_STEP);
            answer = question.map(|question| question(oracle));
        });
    });
    let endless = "a million passes without a `yield`: it belongs inside the method's loop";
    answer.ok_or_else(|| Error::new_err(endless))
}

#[pymethods]
impl Loss {
    /// The number of training rows.
    #[getter]
    fn n(&self) -> usize {
        self.context.rows
    }

    /// What to add to a value to get the loss as it is usually defined.
    #[getter]
    fn constant(&self, py: Python) -> PyResult<f64> {
        py.detach(|| with_oracle(|oracle| oracle.constant()))
    }

    /// A NumPy generator. It starts alike for all methods of a trial.
    #[getter]
    fn rng(&self, py: Python) -> PyResult<&Py<PyAny>> {
        let seed = self.context.seed.bytes();
        self.rng.get_or_try_init(py, || {
            Ok(helper(py, "_method", "generator")?.call1((seed,))?.unbind())
        })
    }

    /// The loss, without its constant. One pass.
    fn value(&self, theta: &Bound<PyAny>) -> PyResult<f64> {
        self.ask(theta, |oracle, theta| oracle.value(&theta))
    }

    /// The gradient. One pass.
    fn grad<'py>(&self, theta: &Bound<'py, PyAny>) -> PyResult<Vector<'py>> {
        let gradient = self.ask(theta, |oracle, mut theta| {
            let gradient = oracle.gradient(&theta);
            theta.copy_from_slice(gradient);
            theta
        })?;
        Ok(PyArray1::from_slice(theta.py(), &gradient))
    }

    /// The loss, without its constant, and the gradient. One pass.
    fn value_and_grad<'py>(&self, theta: &Bound<'py, PyAny>) -> PyResult<(f64, Vector<'py>)> {
        let (value, gradient) = self.ask(theta, |oracle, theta| {
            let (value, gradient) = oracle.value_gradient(&theta);
            (value, gradient.to_vec())
        })?;
        Ok((value, PyArray1::from_slice(theta.py(), &gradient)))
    }

    /// The Hessian. With d parameters, (d + 1)/2 passes.
    fn hessian<'py>(&self, theta: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (hessian, dim) =
            (self.ask(theta, |oracle, theta| oracle.hessian(&theta))?, self.context.dim);
        let entries = (0..dim).flat_map(|column| hessian.col_as_slice(column)).copied();
        PyArray1::from_iter(theta.py(), entries).reshape([dim, dim])
    }

    /// The Hessian times the vector `v`. One pass.
    fn hvp<'py>(&self, theta: &Bound<'py, PyAny>, v: &Bound<PyAny>) -> PyResult<Vector<'py>> {
        let direction = vector(v, self.context.dim, "v")?;
        let product = self.ask(theta, |oracle, theta| {
            let mut product = vec![0.0; theta.len()];
            oracle.curvature(&theta)(&direction, &mut product);
            product
        })?;
        Ok(PyArray1::from_slice(theta.py(), &product))
    }

    /// The Hessian's largest eigenvalue. It costs a Hessian, or with over 32 parameters a pass for
    /// each Lanczos iteration.
    fn top_eigenvalue(&self, theta: &Bound<PyAny>) -> PyResult<f64> {
        self.ask(theta, |oracle, theta| oracle.top_eigenvalue(&theta))
    }

    /// The point that one step of EM leads to. One pass.
    fn em_step<'py>(&self, theta: &Bound<'py, PyAny>) -> PyResult<Vector<'py>> {
        let next =
            self.ask(theta, |oracle, mut theta| oracle.em_step(&mut theta).map(|()| theta))?;
        let cause = "this model has no EM step; with @flatrate.method(needs_em=True) the method is skipped on such models";
        Ok(PyArray1::from_slice(theta.py(), &next.map_err(|_| Error::new_err(cause))?))
    }
}
