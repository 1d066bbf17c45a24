//! A model made from how one row is drawn and what its loss is.
//!
//! ```
//! use flatrate_core::{Model, Sampling, Seed};
//! use flatrate_graph::{Builder, dot};
//! use flatrate_models::traced::Traced;
//!
//! let builder = Builder::default();
//! let (theta, truth) = builder.parameters("weights", &[2]);
//!
//! let x = [builder.normal(), builder.normal()];
//! let y = dot(&x, &truth).tanh() + 0.1 * builder.normal();
//! let row = [&x[..], &[y]].concat();
//!
//! let (x, y) = (builder.fields(2), builder.fields(1));
//! let loss = (&y[0] - dot(&x, &theta).tanh()).square() / 2.0;
//!
//! let model = Traced::new(builder.finish(&row, &loss, 0.0)?, |_seed| vec![0.5, -1.0]);
//! let sample = model.sample(&[0.5, -1.0], &Sampling::new(10_000, 0.0, Seed::new(1)));
//! let loss = sample.training.value(&[0.5, -1.0]) + sample.training.constant();
//! assert!((loss - 0.1 * 0.1 / 2.0).abs() < 5e-4);
//! # Ok::<(), flatrate_graph::GraphError>(())
//! ```

mod fitting;

use std::sync::{Arc, OnceLock};

use flatrate_core::vector::distance;
use flatrate_core::{
    Criterion, Factory, Fault, Fittable, Model, Objective, Sample, Sampling, Seed,
};
use flatrate_graph::{Graph, Loss};

/// Rows on which it is decided whether a reference point helps.
const PILOT_ROWS: usize = 512;
/// Leaving out a constant this many times the loss would cost more digits than it could save.
const LARGEST_CONSTANT: f64 = 16.0;

type DrawTruth = dyn Fn(Seed) -> Vec<f64> + Send + Sync;
type Error = dyn Fn(&[f64], &[f64]) -> f64 + Send + Sync;
type Start = dyn Fn(&[f64], f64, Seed) -> Vec<f64> + Send + Sync;

/// A [`Graph`] as a model.
#[derive(Clone)]
pub struct Traced {
    graph: Arc<Graph>,
    truth: Arc<DrawTruth>,
    error: Arc<Error>,
    start: Option<Arc<Start>>,
    homogeneity: Option<(f64, f64)>,
    criterion: Option<Criterion>,
    reference: Vec<f64>,
    uses_reference: OnceLock<bool>,
}

impl Traced {
    /// `truth` gives the [`Graph::dim`] true parameters of a trial, from its seed. Anything else
    /// is a [`Fault`].
    pub fn new(
        graph: impl Into<Arc<Graph>>,
        truth: impl Fn(Seed) -> Vec<f64> + Send + Sync + 'static,
    ) -> Self {
        let (graph, truth, error) = (graph.into(), Arc::new(truth), Arc::new(distance));
        let origin = vec![0.0; graph.dim()];
        Self {
            graph,
            truth,
            error,
            start: None,
            homogeneity: None,
            criterion: None,
            reference: origin,
            uses_reference: OnceLock::new(),
        }
    }

    /// Measures error by `error(theta, truth)` rather than by the distance.
    pub fn with_error(self, error: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self { error: Arc::new(error), ..self }
    }

    /// Starts at `start(truth, distance, seed)` rather than in a random direction.
    pub fn with_start(
        self,
        start: impl Fn(&[f64], f64, Seed) -> Vec<f64> + Send + Sync + 'static,
    ) -> Self {
        Self { start: Some(Arc::new(start)), ..self }
    }

    /// States the exponents of [`Model::homogeneity`].
    pub fn with_homogeneity(self, alpha: f64, gamma: f64) -> Self {
        Self { homogeneity: Some((alpha, gamma)), ..self }
    }

    /// States what the loss is, for the standard errors of a fit. Otherwise it is least squares if
    /// it is half the squared residual of the last field, and else has no standard errors.
    /// With a penalty it has none, whatever is stated.
    pub fn with_criterion(self, criterion: Criterion) -> Self {
        Self { criterion: Some(criterion), ..self }
    }

    /// Leaves out of values the loss at `theta` rather than at 0, so that they are most accurate
    /// near it. It is the same in all trials, and so tells a method nothing of a trial's truth.
    ///
    /// Where the loss there dwarfs that at a typical truth, nothing is left out.
    pub fn with_reference(self, theta: Vec<f64>) -> Self {
        Self { reference: theta, uses_reference: OnceLock::new(), ..self }
    }

    /// Its entry in a registry, with no settings. The fingerprint is the graph's digest; add to it
    /// if the closures can change while the program does not.
    pub fn into_factory(self, name: &str, summary: &str) -> Factory<dyn Model> {
        Factory {
            name: name.into(),
            summary: summary.into(),
            settings: Vec::new(),
            other_settings: None,
            fingerprint: self.graph.digest(),
            construct: Box::new(move |_| Ok(Box::new(self.clone()) as Box<dyn Model>)),
        }
    }

    /// Tries the model on rows that belong to no trial, and says whether the reference helps.
    fn pilot(&self) -> bool {
        let seed = Seed::new(0).child("pilot");
        let truth = self.truth(seed.child("truth"));
        let rows = self.graph.stream(&truth, PILOT_ROWS, seed).collect(false);
        let mut numbers = (0..PILOT_ROWS).flat_map(|row| rows.row(row).enumerate());
        if let Some((field, x)) = numbers.find(|(_, x)| !x.is_finite()) {
            Fault::fail(format!("number {} of a drawn row is {x}; it must be finite", field + 1));
        }
        drop(numbers);
        let reference = self.checked("reference", self.reference.clone());
        let loss = Loss::new(self.graph.clone(), Arc::new(rows), false).relative_to(&reference);
        let constant = loss.constant();
        constant.abs() <= LARGEST_CONSTANT * (loss.value(&truth) + constant).abs()
    }

    /// A `theta` that the user gave as its `role`, once it is seen to fit the graph.
    fn checked(&self, role: &str, theta: Vec<f64>) -> Vec<f64> {
        if theta.len() != self.dim() || theta.iter().any(|x| !x.is_finite()) {
            Fault::fail(format!("the {role} must be {} finite number(s): {theta:?}", self.dim()));
        }
        theta
    }
}

impl Model for Traced {
    fn dim(&self) -> usize {
        self.graph.dim()
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.checked("truth", (self.truth)(seed))
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        let uses_reference = *self.uses_reference.get_or_init(|| self.pilot());
        let training = sampling.seed.child("training");
        crate::split_sample(sampling, |rows, seed| -> Box<dyn Objective> {
            let rows = self.graph.stream(truth, rows, seed).collect(sampling.parallel);
            let loss = Loss::new(self.graph.clone(), Arc::new(rows), sampling.parallel);
            let loss = if seed == training { loss } else { loss.without_penalty() };
            Box::new(if uses_reference { loss.relative_to(&self.reference) } else { loss })
        })
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        (self.error)(theta, truth)
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        self.graph.shape(sampling.training).bytes() + self.graph.shape(sampling.validation).bytes()
    }

    fn start(&self, truth: &[f64], distance: f64, seed: Seed) -> Vec<f64> {
        match &self.start {
            Some(start) => self.checked("start", start(truth, distance, seed)),
            None => seed.point_at(distance, truth),
        }
    }

    fn fitting(&self) -> Option<Box<dyn Fittable>> {
        let criterion = self.criterion_of_rows();
        Some(Box::new(self.clone().with_criterion(criterion)))
    }

    fn homogeneity(&self) -> Option<(f64, f64)> {
        self.homogeneity
    }
}
