use crate::{Fittable, Objective, Seed};

/// A statistical model with all its settings fixed: it draws trials and measures error.
pub trait Model: Send + Sync {
    /// The number of parameters, which may differ from the dimension of the data.
    fn dim(&self) -> usize;

    /// The true parameter of a trial.
    fn truth(&self, seed: Seed) -> Vec<f64>;

    /// Draws the rows of a trial. They depend on `truth`, the row counts and `sampling.seed` alone.
    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample;

    /// The distance from `theta` to `truth`, up to the model's symmetry.
    fn error(&self, theta: &[f64], truth: &[f64]) -> f64;

    /// About the most bytes that [`sample`](Self::sample) and its objectives hold at once.
    fn memory(&self, sampling: &Sampling) -> f64 {
        8.0 * sampling.rows() as f64 * (self.dim() + 1) as f64
    }

    /// A starting point at `distance` from the truth.
    fn start(&self, truth: &[f64], distance: f64, seed: Seed) -> Vec<f64> {
        seed.point_at(distance, truth)
    }

    /// Whether the objectives have an EM step.
    fn has_em(&self) -> bool {
        false
    }

    /// Whether every step calls an interpreter that runs on one thread at a time. A sweep then
    /// uses worker processes.
    fn is_interpreted(&self) -> bool {
        false
    }

    /// A random start for a fit, where only the model knows the scale of θ: at 1/8 to 2 a
    /// coordinate from a truth.
    fn start_near_a_truth(&self, seed: Seed) -> Vec<f64> {
        let scale = 16f64.powf(seed.child("distance").uniforms()()) / 8.0;
        let truth = self.truth(seed.child("truth"));
        self.start(&truth, scale * (self.dim() as f64).sqrt(), seed.child("start"))
    }

    /// How to fit the model to a user's own rows, if it can be.
    fn fitting(&self) -> Option<Box<dyn Fittable>> {
        None
    }

    /// The expected loss, where the model can compute it.
    fn population(&self, _truth: &[f64]) -> Option<Box<dyn Objective>> {
        None
    }

    /// The exponents (α, γ) of the EGD paper's assumptions W.1 and W.2, where they hold: the
    /// Hessian shrinks as r^α towards the truth, and the noise in the gradient as r^γ. A regular
    /// model has (0, 0).
    fn homogeneity(&self) -> Option<(f64, f64)> {
        None
    }

    /// The factor that the noise, the signal and the design put before the rate in d/n. It scales
    /// the default radius.
    fn error_unit(&self) -> f64 {
        1.0
    }

    /// For a model without a [`homogeneity`](Self::homogeneity): the size of error that theory
    /// allows with `n` rows. An error that falls faster is not believed.
    fn known_rate(&self, _n: f64) -> Option<f64> {
        None
    }

    /// For a regular truth, its distance from the nearest singular one. A sample too small to
    /// resolve that distance has neither model's rate.
    fn separation(&self) -> Option<f64> {
        None
    }
}

/// What to draw for one trial.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Rows to train on; at least one.
    pub training: usize,
    /// Rows to validate on; may be none.
    pub validation: usize,
    /// The source of all the rows.
    pub seed: Seed,
    /// How the objectives may compute.
    pub route: Route,
    /// Whether this trial has the thread pool to itself. It must not change any result.
    pub parallel: bool,
}

impl Sampling {
    /// `n` rows on one thread by the fastest route, of which the share `holdout` validates.
    pub fn new(n: usize, holdout: f64, seed: Seed) -> Self {
        let validation = (n as f64 * holdout).round() as usize;
        let validation = validation.max(usize::from(holdout > 0.0)).min(n.saturating_sub(1));
        Self { training: n - validation, validation, seed, route: Route::Fastest, parallel: false }
    }

    /// All rows, training and validation.
    pub fn rows(&self) -> usize {
        self.training + self.validation
    }
}

/// How an objective computes. Routes agree up to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// Moments or a series where they are cheaper and accurate, otherwise rows.
    #[default]
    Fastest,
    /// A real pass over the rows every time: for timings that compare methods.
    Rows,
}

/// The losses of one trial.
pub struct Sample {
    /// What the methods minimise.
    pub training: Box<dyn Objective>,
    /// What early stopping scores; absent when no rows are held out.
    pub validation: Option<Box<dyn Objective>>,
}
