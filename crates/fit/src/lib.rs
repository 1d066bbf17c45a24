//! Fits a model to a user's own data.
//!
//! ```
//! use flatrate_fit::{Dataset, Model, Options, fit};
//!
//! let rows = [[0.0, 1.0], [1.0, 3.5], [2.0, 4.0], [3.0, 7.5]];
//! let data = Dataset::regression(["x"], "y", true, rows)?;
//! let found = fit(data, &Options::new(Model::Glm { power: 1 }), &Default::default())?;
//! assert!(found.status.is_success());
//! let (intercept, slope) = (found.estimate.theta[0], found.estimate.theta[1]);
//! assert!((intercept - 1.0).abs() < 1e-12 && (slope - 2.0).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
//! ```
//!
//! [`Dataset::read`] takes the rows from a file, and [`compare`] runs every method on them.

mod check;
mod compare;
mod dataset;
mod description;
mod family;
mod inspect;
mod intercept;
mod method;
mod mixture;
mod models;
mod optimum;
mod outcome;
mod problem;
mod regime;
mod remeasure;
mod scale;
mod search;
mod standardize;
mod whiten;

pub use compare::{Comparison, MethodRun, compare};
pub use dataset::{Columns, Dataset};
pub use description::Description;
use flatrate_core::{Cancellation, Fault, Registry, Settings};
pub use models::{Model, ModelChoice};
pub use outcome::{Estimate, Fit, Restarts, Stop};
pub use regime::{Regime, Signal};

/// An error is bad input, or a [`Fault`], to which it can be downcast. A failure or panic in a
/// named method's run is an error that names the method, and has the `Fault` as its `source()`.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The most parameters in a fit, whose final check needs the eigenvectors of a dense Hessian.
pub const MOST_PARAMETERS: usize = 2500;
/// The most restarts that can be asked for.
pub const MOST_RESTARTS: usize = 10_000;

/// What to fit, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// The model.
    pub model: ModelChoice,
    /// A method to run on the data as it is. Without one, `auto` seeks the optimum on rescaled data.
    pub optimizer: Option<String>,
    /// The method's settings.
    pub settings: Settings,
    /// Where to start, laid out as [`Estimate::theta`]. It turns the restarts off.
    pub start: Option<Vec<f64>>,
    /// The most steps; by default 1,000 for a named method.
    pub steps: Option<usize>,
    /// The share of the rows on which a named method stops early; by default 0.1 if the method
    /// needs early stopping, and otherwise 0.
    pub holdout: Option<f64>,
    /// How many random starts to try on all rows; by default as many as the evidence needs.
    pub restarts: Option<usize>,
    /// The source of the starts, of the hold-out and of a named method's random numbers.
    pub seed: u64,
    /// Cancelling a clone of it ends the fit with the error [`Fault::Cancelled`].
    pub cancellation: Cancellation,
}

impl Options {
    /// The defaults, which seek the optimum on all rows.
    pub fn new(model: impl Into<ModelChoice>) -> Self {
        Self {
            model: model.into(),
            optimizer: None,
            settings: Settings::default(),
            start: None,
            steps: None,
            holdout: None,
            restarts: None,
            seed: 1,
            cancellation: Cancellation::default(),
        }
    }

    /// Refuses what no data could make right. [`fit`] does so too, but a file may take long to read.
    pub fn check(&self, registry: &Registry) -> Result<()> {
        let model = self.model.describe(registry)?;
        self.check_numbers()?;
        match &self.optimizer {
            Some(name) => drop(method::build(name, &self.settings, &model, registry)?),
            None if self.settings.iter().next().is_some() => {
                return Err("the default method has no settings; name an --optimizer".into());
            }
            None if self.holdout.is_some_and(|share| share > 0.0) => {
                return Err("the default method uses all rows; name an --optimizer".into());
            }
            None => {}
        }
        Ok(())
    }

    fn check_numbers(&self) -> Result<()> {
        use flatrate_core::Domain::{RightOpen, Vector, Whole};
        let restarts = self.restarts.map(|count| count as f64);
        let given = [
            ("holdout", RightOpen(0.0, 1.0), self.holdout.map(Into::into)),
            ("restarts", Whole(1, MOST_RESTARTS), restarts.map(Into::into)),
            ("start", Vector, self.start.clone().map(Into::into)),
        ];
        for (key, domain, value) in given {
            value.map_or(Ok(()), |value| domain.check(key, &value))?;
        }
        Ok(())
    }
}

/// Fits `data`, which it rescales in place. A fit that fails is no error, but an
/// [`Ok`] whose [`Fit::status`] says so.
pub fn fit(data: Dataset, options: &Options, registry: &Registry) -> Result<Fit> {
    catching_faults(options, || {
        options.check(registry)?;
        let family = options.model.family(registry)?;
        let data = inspect::inspect(data, &*family, options)?;
        match &options.optimizer {
            Some(name) => method::fit(data, &*family, name, options, registry),
            None => optimum::fit(data, &*family, options),
        }
    })
}

/// A cancellation that comes during the last step still counts.
fn catching_faults<T>(options: &Options, action: impl FnOnce() -> Result<T>) -> Result<T> {
    Fault::catch(|| action().inspect(|_| options.cancellation.check()))?
}

/// Names the method in a fault of its `run`. A cancellation is no fault of the method.
fn naming_faults<T>(method: &str, run: impl FnOnce() -> T) -> Result<T> {
    Fault::catch(run).map_err(|fault| match fault {
        Fault::Cancelled => fault.into(),
        fault => MethodFault { method: method.to_owned(), fault }.into(),
    })
}

#[derive(Debug)]
struct MethodFault {
    method: String,
    fault: Fault,
}

impl std::fmt::Display for MethodFault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "the run of `{}` failed: {}", self.method, self.fault)
    }
}

impl std::error::Error for MethodFault {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.fault)
    }
}
