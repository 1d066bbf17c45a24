//! A graph's builder for Python, which knows each expression by a number: its handle.

use std::sync::Arc;

use flatrate::graph::{self, Builder, Expr, GraphError, logsumexp, softmax, sum};
use flatrate_core::{Objective, Seed};
use pyo3::prelude::*;

use crate::error::Error;

fn refusal(cause: GraphError) -> PyErr {
    Error::new_err(cause.to_string())
}

/// Records operations on lists of handles.
#[pyclass]
#[derive(Default)]
pub struct Tape {
    builder: Builder,
    expressions: Vec<Expr>,
}

impl Tape {
    fn get(&self, handles: &[usize]) -> Vec<Expr> {
        handles.iter().map(|&handle| self.expressions[handle].clone()).collect()
    }

    fn keep(&mut self, made: Vec<Expr>) -> PyResult<Vec<usize>> {
        self.builder.check().map_err(refusal)?;
        let first = self.expressions.len();
        self.expressions.extend(made);
        Ok((first..self.expressions.len()).collect())
    }

    /// One operation on its operands, of which there is at least one.
    fn record(&self, operation: &str, operands: &[Expr]) -> Option<Vec<Expr>> {
        Some(vec![match (operation, operands) {
            ("softmax", all) => return Some(softmax(all)),
            ("logsumexp", all) => logsumexp(all),
            ("sum", all) => sum(all),
            ("choice", weights) => self.builder.choice(weights),
            ("pick", [index, options @ ..]) => index.pick(options),
            ("where", [condition, a, b]) => condition.select(a, b),
            ("add", [a, b]) => a + b,
            ("subtract", [a, b]) => a - b,
            ("multiply", [a, b]) => a * b,
            ("divide", [a, b]) => a / b,
            ("power", [a, b]) => a.pow(b),
            ("minimum", [a, b]) => a.min(b),
            ("maximum", [a, b]) => a.max(b),
            ("less", [a, b]) => a.less(b),
            ("less_equal", [a, b]) => a.less_equal(b),
            ("equal", [a, b]) => a.equal(b),
            ("exp", [a]) => a.exp(),
            ("log", [a]) => a.ln(),
            ("log1p", [a]) => a.ln_1p(),
            ("sqrt", [a]) => a.sqrt(),
            ("tanh", [a]) => a.tanh(),
            ("absolute", [a]) => a.abs(),
            ("sin", [a]) => a.sin(),
            ("cos", [a]) => a.cos(),
            ("erf", [a]) => a.erf(),
            ("expit", [a]) => a.sigmoid(),
            ("softplus", [a]) => a.softplus(),
            _ => return None,
        }])
    }
}

#[pymethods]
impl Tape {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn constants(&mut self, values: Vec<f64>) -> PyResult<Vec<usize>> {
        self.keep(values.into_iter().map(|value| self.builder.constant(value)).collect())
    }

    /// A block of θ, and that of the truth.
    fn parameters(&mut self, name: &str, shape: Vec<usize>) -> PyResult<(Vec<usize>, Vec<usize>)> {
        let (theta, truth) = self.builder.parameters(name, &shape);
        Ok((self.keep(theta)?, self.keep(truth)?))
    }

    /// `count` new inputs of a kind: `field`, `normal`, `uniform` or `size`.
    fn inputs(&mut self, kind: &str, count: usize) -> PyResult<Vec<usize>> {
        let input = match kind {
            "field" => return self.keep(self.builder.fields(count)),
            "normal" => Builder::normal,
            "uniform" => Builder::uniform,
            _ => Builder::size,
        };
        let inputs = (0..count).map(|_| input(&self.builder));
        self.keep(inputs.take_while(|_| self.builder.check().is_ok()).collect())
    }

    /// Applies an operation to each run of `width` operands.
    fn apply(&mut self, name: &str, operands: Vec<usize>, width: usize) -> PyResult<Vec<usize>> {
        let unknown = || Error::new_err(format!("`{name}` does not take {width} numbers"));
        if width == 0 {
            return Err(unknown());
        }
        let mut made = Vec::new();
        for operands in operands.chunks(width).take_while(|_| self.builder.check().is_ok()) {
            made.extend(self.record(name, &self.get(operands)).ok_or_else(unknown)?);
        }
        self.keep(made)
    }

    fn finish(&self, row: Vec<usize>, loss: usize, penalty: usize) -> PyResult<Graph> {
        let (loss, penalty) = (&self.expressions[loss], &self.expressions[penalty]);
        let graph = self.builder.finish(&self.get(&row), loss, penalty).map_err(refusal)?;
        Ok(Graph(Arc::new(graph)))
    }
}

/// A traced model.
#[pyclass(frozen)]
pub struct Graph(pub Arc<graph::Graph>);

#[pymethods]
impl Graph {
    fn digest(&self) -> String {
        self.0.digest()
    }

    /// `count` rows at `truth`.
    fn draw(&self, truth: Vec<f64>, count: usize) -> Vec<Vec<f64>> {
        let rows = self.0.stream(&truth, count, Seed::new(0)).collect(false);
        (0..count).map(|index| rows.row(index).collect()).collect()
    }

    /// The mean loss of `rows` at `theta`, its gradient and its Hessian.
    fn derivatives(&self, rows: Vec<Vec<f64>>, theta: Vec<f64>) -> (f64, Vec<f64>, Vec<Vec<f64>>) {
        let mut all = flatrate_kernels::Rows::new(self.0.width(), false);
        rows.iter().for_each(|row| all.push(row));
        let loss = graph::Loss::new(self.0.clone(), Arc::new(all), false);
        let mut gradient = vec![0.0; theta.len()];
        let (value, hessian) = (loss.value_gradient(&theta, &mut gradient), loss.hessian(&theta));
        (value, gradient, (0..theta.len()).map(|j| hessian.col_as_slice(j).to_vec()).collect())
    }
}
