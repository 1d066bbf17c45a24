//! Trials in other processes, for code whose interpreter runs on one thread at a time.

use flatrate_core::{Cancellation, Fault, Registry};
use serde::{Deserialize, Serialize};

use crate::spec::Spec;
use crate::{Defaults, Error, Experiment, Key, Purpose, Trial};

/// Worker processes, each of which stands in for one thread of a sweep. A sweep uses them only if
/// a method is [loaded from a file](flatrate_core::code_reference), or the model
/// [is interpreted](flatrate_core::Model::is_interpreted).
pub trait Remote: Sync {
    /// Whether the worker with this number can take a task now. It must not wait.
    fn is_ready(&self, worker: usize) -> bool;

    /// Has the worker pass `task` to its [`TaskRunner`], and returns the answer.
    fn compute(&self, worker: usize, task: &str, cancellation: &Cancellation) -> Answer;
}

/// What came of a task. Without a fault, the sweep itself computes any runs that are missing.
#[derive(Debug, Default)]
pub struct Answer {
    /// The finished runs in the task's order, each as the fields of a log's line.
    pub records: Vec<String>,
    /// What ended the next one.
    pub fault: Option<Fault>,
}

/// Some runs on one trial.
#[derive(Serialize, Deserialize)]
pub(crate) struct Task {
    pub recipe: Recipe,
    pub purpose: Purpose,
    pub size: usize,
    pub trial: usize,
    /// The method, the point of its grid, and the key that the worker must arrive at too.
    pub runs: Vec<(usize, usize, Key)>,
}

/// A [`Spec`] as TOML, and its fields that TOML has no key for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    toml: String,
    defaults: Defaults,
    largest_n: Option<usize>,
    stop_at_radius: Vec<bool>,
}

impl Recipe {
    pub fn of(spec: &Spec) -> Result<Self, Error> {
        let stop_at_radius = spec.methods.iter().map(|method| method.stop_at_radius).collect();
        let Spec { defaults, largest_n, .. } = *spec;
        Ok(Self { toml: spec.to_toml()?, defaults, largest_n, stop_at_radius })
    }

    fn experiment(&self, registry: &Registry) -> Result<Experiment, Error> {
        let Self { defaults, largest_n, .. } = *self;
        let mut spec = Spec { defaults, largest_n, ..Spec::parse(&self.toml, "a task")? };
        for (method, stop) in spec.methods.iter_mut().zip(&self.stop_at_radius) {
            method.stop_at_radius = *stop;
        }
        Experiment::with_source(&spec, "", registry)
    }
}

/// A worker's side of a [`Remote`].
pub struct TaskRunner {
    registry: Registry,
    last: Option<(Recipe, Experiment)>,
}

impl TaskRunner {
    /// With the same models and methods as the sweep's process.
    pub fn new(registry: Registry) -> Self {
        Self { registry, last: None }
    }

    /// Computes a task. An error says why this process cannot, as when it has read other code.
    pub fn answer(&mut self, task: &str) -> Result<Answer, Error> {
        let Task { recipe, purpose, size, trial, runs } =
            serde_json::from_str(task).map_err(|cause| Error::new(cause.to_string()))?;
        let experiment = match self.last.take().filter(|(last, _)| *last == recipe) {
            Some((_, experiment)) => experiment,
            None => recipe.experiment(&self.registry)?,
        };
        let (_, experiment) = self.last.insert((recipe, experiment));
        for &(method, point, key) in &runs {
            let method = &experiment.plan().methods[method];
            if method.points[point].key(purpose, size) != key {
                return Err(Error::new(format!(
                    "`{}` or its model is not the same in a new process: a file has changed since \
                     it was imported, or a value that it uses differs in each process",
                    method.label
                )));
            }
        }
        let mut records = Vec::new();
        let computed = Fault::catch(|| {
            let trial: Trial = experiment.draw(purpose, size, trial, false);
            for (method, point, _) in runs {
                records
                    .push(trial.run(experiment.solver(method, point, size)).logged().to_string());
            }
        });
        Ok(Answer { records, fault: computed.err() })
    }
}
