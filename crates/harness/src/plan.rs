//! An experiment as plain data. Its serialised form is part of the stored format.

use flatrate_rates::{Claim, Quantity, Relation, SizeRange, Summary};
use serde::{Deserialize, Serialize};

use crate::{ErrorKind, Key};

/// The most trials at one size.
pub(crate) const MOST_TRIALS: usize = 10_000_000;

/// An experiment with every formula evaluated and every default filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The name of its file, without the ending.
    pub name: String,
    /// Its `title`, or else its name.
    pub title: String,
    /// The root of all its random numbers.
    pub seed: u64,
    /// The model's name.
    pub model: String,
    /// The [fingerprint](flatrate_core::Factory::fingerprint) of the model's code.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub model_fingerprint: String,
    /// What is swept: `n`, or a setting of the model such as `dim`.
    pub axis: String,
    /// The points of the sweep, ascending.
    pub sizes: Vec<Size>,
    /// How many trials at each size.
    pub trials: Trials,
    /// How the errors at one size become one number.
    #[serde(with = "SummaryFormat")]
    pub summary: Summary,
    /// The same for the steps and the passes.
    #[serde(with = "SummaryFormat")]
    pub count_summary: Summary,
    /// The sizes that are fitted and judged.
    #[serde(with = "RangeFormat", default)]
    pub fit: SizeRange,
    /// What stands for the settings that its file leaves out.
    pub defaults: Defaults,
    /// Which of the three errors is fitted and judged.
    pub error: ErrorKind,
    /// The methods, in the file's order.
    pub methods: Vec<Method>,
    /// How one point of each grid is chosen. Without it, all are run.
    pub tuning: Option<Tuning>,
    /// What is to be judged.
    pub claims: Vec<StatedClaim>,
}

/// A set of defaults. Stored results keep theirs, so that their file still means the same runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Defaults {
    /// A start at distance 1, a cap of 1,000 steps, and medians.
    Format1,
    /// A start that is drawn, and a cap and a summary that suit the model.
    Format2,
}

impl Plan {
    /// How the trials of a quantity are summarised.
    pub fn summary_of(&self, quantity: Quantity) -> Summary {
        if quantity == Quantity::Error { self.summary } else { self.count_summary }
    }

    /// Whether it is shaped as a plan that was read from an experiment file.
    pub(crate) fn is_consistent(&self) -> bool {
        let fits =
            |point: &GridPoint| [point.keys.len(), point.settings.len()] == [self.sizes.len(); 2];
        self.sizes.is_sorted_by(|a, b| a.x < b.x)
            && !self.sizes.is_empty()
            && self
                .methods
                .iter()
                .all(|method| !method.points.is_empty() && method.points.iter().all(fits))
            && (1..=self.trials.max).contains(&self.trials.min)
            && self.trials.max <= MOST_TRIALS
    }

    /// The index of the size whose swept value is `x`.
    pub fn size_index(&self, x: f64) -> Option<usize> {
        self.sizes.iter().position(|size| size.x == x)
    }

    /// Whether the method's grid is narrowed to one point by tuning.
    pub fn tunes(&self, method: &Method) -> bool {
        self.tuning.is_some() && method.points.len() > 1
    }
}

/// One point of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// The swept value.
    pub x: f64,
    /// The rows of a trial.
    pub n: usize,
    /// The dimension of the data.
    pub d: usize,
    /// The model's settings, as `key=value` pairs.
    pub model: String,
    /// The least and the greatest distance of the start from the truth.
    pub start: [f64; 2],
    /// The share of the rows that validates.
    pub holdout: f64,
    /// The error that counts as arrival.
    pub radius: f64,
    /// How far the model's origin is from the methods'.
    #[serde(default)]
    pub shift: f64,
    /// What a length of 1 in the model is to the methods.
    #[serde(default = "one")]
    pub unit: f64,
    /// The size of error that the model's theory allows.
    pub known_rate: Option<f64>,
    /// For a regular truth, its distance from the nearest singular one.
    pub separation: Option<f64>,
}

fn one() -> f64 {
    1.0
}

/// A number of trials, fixed or grown to reach a precision.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trials {
    /// The trials of the first round.
    pub min: usize,
    /// The cap; `min` for a fixed number.
    pub max: usize,
    /// The trials double until no exponent's interval is wider than this.
    pub precision: Option<f64>,
}

impl Trials {
    /// Exactly `count`.
    pub fn fixed(count: usize) -> Self {
        Self { min: count, max: count, precision: None }
    }

    /// The total after each round.
    pub fn rounds(self) -> impl Iterator<Item = usize> {
        let double = move |&total: &usize| (total < self.max).then(|| (2 * total).min(self.max));
        std::iter::successors(Some(self.min), double)
    }
}

/// An `[[optimizer]]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// Its name in results.
    pub label: String,
    /// Its name in the registry.
    pub name: String,
    /// That of its code, if the program does not hold it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// The points of its grid; one if no setting is a list.
    #[serde(rename = "arms")]
    pub points: Vec<GridPoint>,
    /// Why it does not run.
    pub skipped: Option<String>,
}

/// A method at one point of its grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridPoint {
    /// The method's label, and for a grid the settings that tell this point from the others.
    pub label: String,
    /// Its settings and budget at each size, as `key=value` pairs.
    pub settings: Vec<String>,
    /// The fingerprint of its runs at each size.
    pub keys: Vec<Key>,
}

impl GridPoint {
    /// The fingerprint under which its runs for `purpose` at the size with this index are stored.
    pub fn key(&self, purpose: Purpose, size: usize) -> Key {
        self.keys[size].for_purpose(purpose)
    }
}

/// What trials are for. The two kinds share no random number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// The reported results.
    Measuring,
    /// Choosing settings.
    Tuning,
}

/// The `[tuning]` table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The trials at each size for each point of a grid.
    pub trials: usize,
    /// What the choice minimises.
    pub by: Criterion,
    /// A run that scores more, or never arrives, counts as this much. The trials at a size are
    /// then summarised by their geometric mean.
    pub cap: Option<f64>,
}

/// What tuning minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    /// Passes to the radius.
    Passes,
    /// Steps to the radius.
    Steps,
    /// The judged error.
    Error,
}

/// One quantity of a `[[claim]]` table, for one method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatedClaim {
    /// The label of a method, or of one point of its grid.
    pub optimizer: String,
    /// What the exponent is of.
    #[serde(with = "QuantityFormat")]
    pub quantity: Quantity,
    /// The exponent, and how closely it must hold.
    #[serde(with = "ClaimFormat")]
    pub claim: Claim,
    /// Who claims it; may be empty.
    pub source: String,
    /// Whether it is about the error at the cap, settled or not.
    #[serde(default)]
    pub budget: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Quantity", rename_all = "lowercase")]
enum QuantityFormat {
    Error,
    Iterations,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SizeRange")]
struct RangeFormat {
    from: Option<f64>,
    to: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Summary", rename_all = "lowercase")]
enum SummaryFormat {
    Median,
    Mean,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Claim")]
struct ClaimFormat {
    #[serde(with = "RelationFormat")]
    relation: Relation,
    exponent: f64,
    tolerance: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Relation", rename_all = "snake_case")]
enum RelationFormat {
    About,
    AtMost,
    AtLeast,
}
