//! An experiment as its author states it, before any formula is evaluated. A TOML file is one
//! spelling of it; a program may also build or change one.

mod given;
mod read;
mod toml_text;

use std::path::Path;

use flatrate_core::{Route, code_reference};
use flatrate_rates::{Relation, SizeRange, Summary};
use serde::{Serialize, Serializer};

use crate::{Defaults, ErrorKind, Trials, Tuning};
pub(crate) use given::Scope;
pub use given::{At, Given, Kind, Place};
pub(crate) use read::METHOD_KEYS;
pub(crate) use toml_text::folder_of;
pub use toml_text::read_file;

/// An experiment. Its fields are the keys of an experiment file. Whatever may be a formula, a list
/// or a range is a [`Given`].
#[derive(Clone, Debug, Serialize)]
pub struct Spec {
    /// Names it in results and errors: the stem of its file.
    #[serde(skip)]
    pub name: At<String>,
    /// Heads the report; the name by default.
    pub title: Option<String>,
    /// The root of all its random numbers.
    pub seed: u64,
    /// How many trials at each size.
    #[serde(serialize_with = "write_trials")]
    pub trials: At<Trials>,
    /// The rows of a trial.
    pub n: Given,
    /// Drops the sizes above it from a sweep over n, and caps n in any other sweep.
    #[serde(skip)]
    pub largest_n: Option<usize>,
    /// What draws the trials.
    pub model: Named,
    /// How a trial runs, and how its results are summarised.
    pub protocol: Protocol,
    /// The methods; at least one.
    #[serde(rename = "optimizer")]
    pub methods: Vec<MethodSpec>,
    /// How one point of each grid is chosen. Without it, all are run.
    pub tuning: Option<Tuning>,
    /// What is to be judged.
    #[serde(rename = "claim", skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<ClaimSpec>,
    /// What stands for the settings that it leaves out.
    #[serde(skip)]
    pub defaults: Defaults,
}

impl Spec {
    /// Whether the model or some method is [code in a file](code_reference).
    pub fn names_code(&self) -> bool {
        self.model.is_code() || self.methods.iter().any(|method| method.method.is_code())
    }

    /// Looks for the files of all such code from `folder`.
    pub fn locate(&mut self, folder: &Path) {
        self.model.locate(folder);
        self.methods.iter_mut().for_each(|method| method.method.locate(folder));
    }
}

/// A model or method, by its name in the registry.
#[derive(Clone, Debug, Serialize)]
pub struct Named {
    /// The name.
    pub name: At<String>,
    /// The settings that are given.
    #[serde(flatten, serialize_with = "given::write_table")]
    pub settings: Vec<Given>,
    /// Where its table begins.
    #[serde(skip)]
    pub place: Place,
}

impl Named {
    /// With its default settings.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned().into(), settings: Vec::new(), place: Place::default() }
    }

    /// The setting called `key`, if it is given.
    pub fn get(&self, key: &str) -> Option<&Given> {
        self.settings.iter().find(|given| given.key == key)
    }

    /// Whether it is [code in a file](code_reference).
    pub fn is_code(&self) -> bool {
        code_reference(&self.name.value).is_some()
    }

    /// If it is, looks for that file from `folder`.
    pub fn locate(&mut self, folder: &Path) {
        if let Some((file, member)) = code_reference(&self.name.value) {
            self.name.value = format!("{}:{member}", folder.join(file).display());
        }
    }

    /// Places an error at its setting, or else at this table.
    pub(crate) fn blame(&self, error: &flatrate_core::SettingError) -> crate::Error {
        self.get(&error.key).map_or(&self.place, |given| &given.place).error(error)
    }
}

/// The `[protocol]` table. `None` is the default.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Protocol {
    /// The distance of the start from the truth, or a range of them.
    pub start: Option<Given>,
    /// The share of the rows that selects the iterate.
    pub holdout: Option<Given>,
    /// The error that counts as arrival.
    pub radius: Option<Given>,
    /// How far the model's origin is from the methods'.
    pub shift: Option<Given>,
    /// What a length of 1 in the model is to the methods.
    pub unit: Option<Given>,
    /// For the methods without their own.
    #[serde(flatten)]
    pub caps: Caps,
    /// How the trials at one size become one number.
    #[serde(serialize_with = "write_word", skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
    /// Which error is fitted and judged.
    pub error: Option<ErrorKind>,
    /// How the losses may compute.
    #[serde(serialize_with = "write_word", skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// The sizes that are fitted and judged.
    #[serde(serialize_with = "write_range", skip_serializing_if = "Option::is_none")]
    pub fit: Option<At<SizeRange>>,
    /// Where the table begins.
    #[serde(skip)]
    pub place: Place,
}

/// When a run must end.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Caps {
    /// The most steps.
    pub steps: Option<Given>,
    /// The most passes.
    pub passes: Option<Given>,
}

/// An `[[optimizer]]` table.
#[derive(Clone, Debug, Serialize)]
pub struct MethodSpec {
    /// The method. A setting with several values makes a grid.
    #[serde(flatten)]
    pub method: Named,
    /// Its name in the results.
    pub label: String,
    /// In the place of the protocol's.
    #[serde(flatten)]
    pub caps: Caps,
    /// Ends each run on arrival, for callers that need only the counts. No file can ask for it,
    /// since the errors of such runs would follow the radius and pass for a rate.
    #[serde(skip)]
    pub stop_at_radius: bool,
}

impl MethodSpec {
    /// The method with this name and label, and its default settings.
    pub fn new(name: &str, label: &str) -> Self {
        let (method, label) = (Named::new(name), label.to_owned());
        Self { method, label, caps: Caps::default(), stop_at_radius: false }
    }
}

/// A `[[claim]]` table.
#[derive(Clone, Debug, Serialize)]
pub struct ClaimSpec {
    /// The labels of the methods that it is about.
    pub optimizer: Vec<At<String>>,
    /// The exponent of the error.
    pub error: Option<ExponentSpec>,
    /// The exponent of the steps to the radius.
    pub iterations: Option<ExponentSpec>,
    /// Who claims it.
    pub source: Option<String>,
    /// Whether it is about the error at the cap, settled or not.
    pub budget: bool,
}

/// One exponent of a claim.
#[derive(Clone, Debug)]
pub struct ExponentSpec {
    /// Which sides count.
    pub relation: Relation,
    /// A number, or a formula that may use `log` and `theory`.
    pub exponent: Given,
    /// In the place of the usual one.
    pub tolerance: Option<Given>,
}

impl Serialize for ExponentSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let relation = read::RELATIONS.iter().find(|(_, relation)| *relation == self.relation);
        let exponent = relation.map(|(key, _)| (*key, &self.exponent));
        let tolerance = self.tolerance.as_ref().map(|tolerance| ("tolerance", tolerance));
        serializer.collect_map(exponent.into_iter().chain(tolerance))
    }
}

fn write_trials<S: Serializer>(trials: &At<Trials>, serializer: S) -> Result<S::Ok, S::Error> {
    match trials.value.precision {
        Some(_) => trials.serialize(serializer),
        None => trials.value.min.serialize(serializer),
    }
}

/// An option whose word in a file is its name in lower case.
fn write_word<S: Serializer>(
    word: &Option<impl std::fmt::Debug>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    word.as_ref().map(|word| format!("{word:?}").to_lowercase()).serialize(serializer)
}

fn write_range<S: Serializer>(
    range: &Option<At<SizeRange>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let ends = range.iter().flat_map(|at| [("from", at.value.from), ("to", at.value.to)]);
    serializer.collect_map(ends.filter_map(|(key, end)| Some((key, end?))))
}
