//! The leaderboard's ranking, tables and performance profile, from its records.

mod output;
mod profile;
mod standings;
mod tables;

use flatrate_harness::{Plan, Record, Size, Tuned};
pub use output::OUTPUTS;

/// A run that has not arrived within this many passes has failed, and counts as this many.
pub const CAP: f64 = 200.0;
/// The stages on real passes and in other coordinates have at most this many rows.
pub const SMALL_N: usize = 1 << 14;
/// How much signal a scenario has: none, so that the loss is flat at the truth; weak, or in only
/// some directions; or enough for a regular minimum.
const SIGNALS: [&str; 3] = ["none", "middle", "strong"];

/// Values by method, scenario and trial. A scenario that a method cannot run has no trials.
pub type Trials<T> = Vec<Vec<Vec<T>>>;

/// All that a leaderboard measured.
pub struct Results {
    /// What ran, in a sentence or two.
    pub preamble: String,
    /// The problems.
    pub scenarios: Vec<Scenario>,
    /// Each method's label, and its grid's scores over the whole suite.
    pub tuned: Vec<Tuned>,
    /// The ranked trials.
    pub runs: Trials<Run>,
    /// Passes to the radius in other coordinates, each with its name.
    pub coordinates: Vec<(&'static str, Trials<f64>)>,
    /// The time to the radius, in units of one gradient pass.
    pub times: Trials<f64>,
}

/// One problem of the suite.
pub struct Scenario {
    name: String,
    size: Size,
}

impl Scenario {
    /// An experiment of one size, whose title begins with its signal, as in `none: glm dim=4`.
    pub fn of(plan: &Plan) -> Self {
        Self { name: plan.title.clone(), size: plan.sizes[0].clone() }
    }

    fn has_signal(&self, signal: &str) -> bool {
        self.name.starts_with(signal)
    }
}

/// One method on one ranked trial.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// With its one setting for the whole suite.
    pub record: Record,
    /// The passes to the radius with the setting that was tuned for this scenario.
    pub passes_if_tuned: f64,
}

/// Passes to the radius as they are ranked: a failure counts as the cap, and no run as less than 1.
fn score(passes: f64) -> f64 {
    passes.clamp(1.0, CAP)
}
