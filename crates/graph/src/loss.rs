//! A graph's mean loss on some rows, as an objective.

use std::sync::{Arc, OnceLock};

use flatrate_core::matrix::matrix_of;
use flatrate_core::{Curvature, Mat, Objective};
use flatrate_kernels::{Chunk, Pass, Source};

use crate::Graph;
use crate::derive::Products;
use crate::graph::Task;
use crate::program::{Inputs, Prepared};
use crate::total::Total;

/// The points that share one trip over the rows.
const POINTS: usize = 64;

/// The mean of a graph's loss over some rows, plus its penalty.
pub struct Loss {
    graph: Arc<Graph>,
    source: Arc<dyn Source>,
    parallel: bool,
    size: f64,
    reference: Option<Reference>,
}

/// The θ at which values are 0.
struct Reference {
    theta: Vec<f64>,
    /// The part of its loss that does not vary by row: a constant, and the rest.
    shared: [f64; 2],
    /// The other part for each chunk, found when it is first read.
    totals: Vec<OnceLock<Total>>,
}

impl Loss {
    /// The whole loss of `source`, whose columns are the graph's fields. With `parallel`, rayon's
    /// threads share each pass; that never changes a result.
    pub fn new(graph: Arc<Graph>, source: Arc<dyn Source>, parallel: bool) -> Self {
        assert_eq!(source.shape().width(), graph.width(), "the rows have the wrong width");
        Self { size: source.shape().rows as f64, graph, source, parallel, reference: None }
    }

    /// Leaves out the penalty, as a score on held-out rows should.
    pub fn without_penalty(self) -> Self {
        Self { size: 0.0, ..self }
    }

    /// Makes the mean loss at `theta` the [`constant`](Objective::constant), so that values near
    /// it keep the digits that rounding the whole loss would lose. A method can see the constant,
    /// so `theta` must not depend on the truth. Parts that are not finite there stay in the values.
    pub fn relative_to(self, theta: &[f64]) -> Self {
        let prepared =
            self.graph.program(Task::Value).prepare(Inputs { theta, ..Inputs::default() });
        let results = prepared.finish(&[]);
        let shared = [0, 1].map(|i| if results[i].is_finite() { results[i] } else { 0.0 });
        let totals = vec![OnceLock::new(); self.source.shape().chunks()];
        Self { reference: Some(Reference { theta: theta.to_vec(), shared, totals }), ..self }
    }

    fn pass(&self) -> Pass<'_> {
        Pass { source: &*self.source, parallel: self.parallel }
    }

    fn prepare(&self, task: Task, theta: &[f64]) -> Prepared<'_> {
        self.graph.program(task).prepare(self.inputs(theta, &[]))
    }

    fn inputs<'a>(&self, theta: &'a [f64], tangent: &'a [f64]) -> Inputs<'a> {
        assert_eq!(theta.len(), self.dim(), "θ has the wrong dimension");
        Inputs { theta, tangent, truth: &[], size: self.size }
    }

    fn reference_total(&self, chunk: Chunk) -> Total {
        let Some(Reference { theta, totals, .. }) = &self.reference else {
            return Total::default();
        };
        *totals[chunk.index].get_or_init(|| {
            let total = self.prepare(Task::Value, theta).add_chunk(chunk, &mut []);
            if total.error.is_finite() { total } else { Total::default() }
        })
    }

    /// A value, from the mean of the part that varies by row and the results of [`Task::Value`].
    fn value_from(&self, mean: f64, results: &[f64]) -> f64 {
        let [constant, rest] = self.reference.as_ref().map_or([0.0; 2], |at| at.shared);
        (results[0] - constant) + (results[1] - rest) + mean
    }

    /// The results of a task that needs no value. Where the value is finite and they are not, the
    /// chain rule may have met 0·∞, so the pass is made again with guarded products.
    fn derivatives(&self, task: Task, theta: &[f64], tangent: &[f64]) -> Vec<f64> {
        let inputs = self.inputs(theta, tangent);
        let plain = self.results(task, Products::Plain, inputs);
        match !are_finite(&plain) && self.value(theta).is_finite() {
            true => self.results(task, Products::Guarded, inputs),
            false => plain,
        }
    }

    fn results(&self, task: Task, products: Products, inputs: Inputs) -> Vec<f64> {
        let prepared = self.graph.program_with(task, products).prepare(inputs);
        let mut means = vec![0.0; prepared.program.schedule.means.len()];
        self.pass().mean(&mut means, &|chunk, sums| _ = prepared.add_chunk(chunk, sums));
        prepared.finish(&means)
    }
}

fn are_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|x| x.is_finite())
}

impl Objective for Loss {
    fn dim(&self) -> usize {
        self.graph.dim()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let prepared = self.prepare(Task::ValueGradient, theta);
        let mut means = vec![0.0; 1 + prepared.program.schedule.means.len()];
        self.pass().mean(&mut means, &|chunk, sums| {
            sums[0] += prepared.add_chunk(chunk, &mut sums[1..]).minus(self.reference_total(chunk));
        });
        let results = prepared.finish(&means[1..]);
        gradient.copy_from_slice(&results[2..]);
        let value = self.value_from(means[0], &results);
        if value.is_finite() && !are_finite(gradient) {
            let inputs = self.inputs(theta, &[]);
            gradient.copy_from_slice(&self.results(Task::Gradient, Products::Guarded, inputs));
        }
        value
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let theta = theta.to_vec();
        Box::new(move |vector, product| {
            product.copy_from_slice(&self.derivatives(Task::Product, &theta, vector));
        })
    }

    fn constant(&self) -> f64 {
        let Some(Reference { shared, .. }) = &self.reference else { return 0.0 };
        let mut mean = [0.0];
        self.pass().mean(&mut mean, &|chunk, sums| {
            sums[0] += self.reference_total(chunk).minus(Total::default());
        });
        shared[0] + shared[1] + mean[0]
    }

    fn value(&self, theta: &[f64]) -> f64 {
        let mut value = [0.0];
        self.values(theta, &mut value);
        value[0]
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        for (points, values) in points.chunks(POINTS * self.dim()).zip(values.chunks_mut(POINTS)) {
            let prepare = |theta| self.prepare(Task::Value, theta);
            let prepared: Vec<_> = points.chunks(self.dim()).map(prepare).collect();
            self.pass().mean(values, &|chunk, sums| {
                let reference = self.reference_total(chunk);
                for (prepared, sum) in prepared.iter().zip(sums) {
                    *sum += prepared.add_chunk(chunk, &mut []).minus(reference);
                }
            });
            for (prepared, value) in prepared.into_iter().zip(values) {
                *value = self.value_from(*value, &prepared.finish(&[]));
            }
        }
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        gradient.copy_from_slice(&self.derivatives(Task::Gradient, theta, &[]));
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        if !self.graph.has_hessian() {
            return matrix_of(self.dim(), self.curvature(theta));
        }
        let triangle = self.derivatives(Task::Hessian, theta, &[]);
        let entry = |i: usize, j: usize| triangle[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)];
        Mat::from_fn(self.dim(), self.dim(), entry)
    }
}
