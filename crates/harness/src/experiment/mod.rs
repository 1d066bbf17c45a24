//! An experiment, checked and ready to run.

mod build;
mod claims;
mod grid;
mod methods;
mod sizes;

use std::path::{Path, PathBuf};

use flatrate_core::{Budget, Optimizer, Registry, RunContext, Seed};

use crate::coordinates::Coordinates;
use crate::plan::MOST_TRIALS;
use crate::remote::Recipe;
use crate::spec::{Spec, folder_of, read_file};
use crate::{Error, Plan, Purpose, Trial, Trials};
use sizes::Cell;

/// A method with its settings for one size.
pub struct Solver {
    /// The method.
    pub optimizer: Box<dyn Optimizer>,
    /// When it must stop.
    pub budget: Budget,
    /// The steps after which it may stop if it has settled. They double up to the budget's, which
    /// are the same if the experiment sets a cap.
    pub first_cap: usize,
    /// Whether it stops on coming within the radius.
    pub stop_at_radius: bool,
}

/// Changes to an experiment file, for other seeds and smaller runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    /// In the place of `seed`.
    pub seed: Option<u64>,
    /// In the place of `trials`.
    pub trials: Option<usize>,
    /// As [`Spec::largest_n`].
    pub largest_n: Option<usize>,
}

impl Overrides {
    /// `spec` with these changes.
    pub fn apply(self, spec: Spec) -> Result<Spec, Error> {
        if let Some(count) = self.trials.filter(|count| !(1..=MOST_TRIALS).contains(count)) {
            return Err(Error::new(format!(
                "--trials must be from 1 to {MOST_TRIALS}, not {count}"
            )));
        }
        let trials = self.trials.map(|count| spec.trials.place.holding(Trials::fixed(count)));
        let (seed, trials) = (self.seed.unwrap_or(spec.seed), trials.unwrap_or(spec.trials));
        Ok(Spec { seed, trials, largest_n: self.largest_n, ..spec })
    }
}

/// An experiment whose every model and method has been built, so that nothing is left to refuse.
pub struct Experiment {
    source: String,
    /// Where the code is that `source` names, if not in the folder of results.
    pub(crate) code_folder: Option<PathBuf>,
    /// For worker processes, if its steps call an interpreter.
    pub(crate) recipe: Option<Recipe>,
    plan: Plan,
    cells: Vec<Cell>,
    /// By method, point of its grid, and size.
    solvers: Vec<Vec<Vec<Solver>>>,
}

impl Experiment {
    /// Evaluates the formulas of `spec`, and builds its models and methods.
    pub fn new(spec: &Spec, registry: &Registry) -> Result<Self, Error> {
        let built = Self::with_source(spec, "", registry)?;
        Ok(Self { source: spec.to_toml()?, ..built })
    }

    /// Reads an experiment file of at most 1 MiB.
    pub fn load(path: &Path, registry: &Registry, overrides: Overrides) -> Result<Self, Error> {
        Self::parse(&read_file(path)?, &path.to_string_lossy(), registry, overrides)
    }

    /// Reads the text of an experiment. `file` names it in errors and, by its stem, in results.
    pub fn parse(
        text: &str,
        file: &str,
        registry: &Registry,
        overrides: Overrides,
    ) -> Result<Self, Error> {
        let (mut spec, folder) = (overrides.apply(Spec::parse(text, file)?)?, folder_of(file));
        spec.locate(&folder);
        let code_folder = spec.names_code().then_some(folder);
        Ok(Self { code_folder, ..Self::with_source(&spec, text, registry)? })
    }

    /// The text of its file, or else its [`Spec`] as TOML.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Its settings as plain data.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A method by its indices in the plan: the method, the point of its grid, and the size.
    pub fn solver(&self, method: usize, point: usize, size: usize) -> &Solver {
        &self.solvers[method][point][size]
    }

    /// Draws a trial at the size with this index. `parallel` lets it use the whole thread pool.
    pub fn draw(&self, purpose: Purpose, size: usize, trial: usize, parallel: bool) -> Trial<'_> {
        let cell = &self.cells[size];
        let stream = if purpose == Purpose::Tuning { "tuning" } else { "measuring" };
        let seed = Seed::new(self.plan.seed).child(stream).child(&cell.identity);
        let seed = seed.index(cell.size.n as u64).index(trial as u64);

        let truth = cell.model.truth(seed.child("truth"));
        let [nearest, farthest] = cell.size.start;
        // Uniform in the logarithm, so that no one length of step suits most trials.
        let spread = if nearest < farthest { farthest / nearest } else { 1.0 };
        let distance = nearest * spread.powf(seed.child("distance").uniforms()());
        let start = cell.model.start(&truth, distance, seed.child("start"));
        let mut sampling = cell.sampling(seed.child("rows"));
        sampling.parallel = parallel;
        let sample = cell.model.sample(&truth, &sampling);
        let context =
            RunContext { dim: start.len(), rows: sampling.training, seed: seed.child("method") };
        let coordinates = Coordinates::of(&cell.size, start.len());
        let (start, sample) = match &coordinates {
            Some(coordinates) => (coordinates.of_method(&start), coordinates.sample(sample)),
            None => (start, sample),
        };
        let (model, radius, cancellation) = (&*cell.model, cell.size.radius, Default::default());
        Trial { model, truth, coordinates, start, sample, radius, context, cancellation }
    }

    /// A rough cost of its first round of measuring, in nanoseconds of one core.
    pub fn cost(&self) -> u64 {
        let per_trial = (0..self.cells.len()).map(|size| self.trial_cost(size));
        per_trial.fold(0, u64::saturating_add).saturating_mul(self.plan.trials.min as u64)
    }

    /// Drawing the rows, then reading what the model holds at each step. Long runs settle near
    /// the truth, where models have their shortcuts.
    pub(crate) fn trial_cost(&self, size: usize) -> u64 {
        let cell = &self.cells[size];
        let held = cell.model.memory(&cell.sampling(Seed::new(0)));
        let pass = held.min(8.0 * (cell.size.n * cell.size.d) as f64) / 50.0;
        let runs = self.running(size).map(|solver| {
            let steps = solver.first_cap as f64;
            60.0 * steps + pass * steps.min(100.0)
        });
        (1.5 * (cell.size.n * (cell.size.d + 1)) as f64 + runs.sum::<f64>()) as u64
    }

    /// About the most bytes that one trial holds.
    pub(crate) fn memory(&self, size: usize) -> f64 {
        let cell = &self.cells[size];
        let state = self.running(size).map(|solver| solver.optimizer.memory(cell.model.dim()));
        cell.model.memory(&cell.sampling(Seed::new(0))) + state.fold(0.0, f64::max)
    }

    fn running(&self, size: usize) -> impl Iterator<Item = &Solver> {
        let methods = self.plan.methods.iter().zip(&self.solvers);
        let running = methods.filter(|(method, _)| method.skipped.is_none());
        running.flat_map(move |(_, points)| points.iter().map(move |by_size| &by_size[size]))
    }
}
