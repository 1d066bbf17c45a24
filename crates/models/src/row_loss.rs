//! The mean of a link over rows, as an objective.

use std::sync::Arc;

use flatrate_core::{Curvature, Mat, Objective, Sample, Sampling, Seed};
use flatrate_kernels::{BlockLink, Pass, Source};

use crate::dense::symmetric;

/// Rows that several objectives may read, and whether threads share each pass over them.
#[derive(Clone)]
pub struct Data {
    /// The rows; at least one.
    pub source: Arc<dyn Source>,
    /// Whether to use rayon within a pass. It never changes a result.
    pub parallel: bool,
}

impl Data {
    /// Takes the rows, without copying them.
    pub fn new(source: impl Source + 'static, parallel: bool) -> Self {
        Self { source: Arc::new(source), parallel }
    }

    /// The kernels' view of the rows.
    pub fn pass(&self) -> Pass<'_> {
        Pass { source: &*self.source, parallel: self.parallel }
    }
}

/// Makes the training and the validation loss by `draw(rows, seed)`, from independent seeds.
pub fn split_sample(
    sampling: &Sampling,
    draw: impl Fn(usize, Seed) -> Box<dyn Objective>,
) -> Sample {
    Sample {
        training: draw(sampling.training, sampling.seed.child("training")),
        validation: (sampling.validation > 0)
            .then(|| draw(sampling.validation, sampling.seed.child("validation"))),
    }
}

/// The mean of ℓ(xᵀθ, y), by a real pass every time.
pub struct RowLoss<L> {
    /// The rows.
    pub data: Data,
    /// ℓ.
    pub link: L,
}

impl<L: BlockLink + Send> Objective for RowLoss<L> {
    fn dim(&self) -> usize {
        self.data.source.shape().dim
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.data.pass().value_and_gradient(&self.link, theta, gradient)
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let weights = self.data.pass().curvature(&self.link, theta);
        Box::new(move |vector, product| weights.apply(vector, product))
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.data.pass().value(&self.link, theta)
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        self.data.pass().values(&self.link, points, values);
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        self.data.pass().gradient(&self.link, theta, gradient);
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        symmetric(theta.len(), |entries| self.data.pass().hessian(&self.link, theta, entries))
    }
}
