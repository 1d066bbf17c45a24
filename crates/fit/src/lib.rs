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
mod frame;
mod inspect;
mod loss;
mod method;
mod mixture;
mod model;
mod optimum;
mod outcome;
mod regime;
mod search;
mod whiten;
mod yardstick;

pub use compare::{Comparison, Entrant, compare};
pub use dataset::{Columns, Dataset};
use flatrate_core::{Registry, Settings};
pub use model::{Estimate, Model};
pub use outcome::{Fit, Restarts, Stop};
pub use regime::{Regime, Signal};

/// A failure here is bad input; its message says what is wrong.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The most parameters in a fit, whose final check takes a dense Hessian apart.
pub const MOST_PARAMETERS: usize = 2500;
/// The most restarts that can be asked for.
pub const MOST_RESTARTS: usize = 10_000;

/// What to fit, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The model.
    pub model: Model,
    /// A method to run on the data as it is. Without one, `auto` seeks the optimum on rescaled data.
    pub optimizer: Option<String>,
    /// The method's settings.
    pub settings: Settings,
    /// Where to start, laid out as [`Estimate::theta`]. It turns the restarts off.
    pub start: Option<Vec<f64>>,
    /// The most steps; by default 1,000 for a named method.
    pub steps: Option<usize>,
    /// The share of the rows on which a named method stops early; by default 0.1 for `egd`.
    pub holdout: Option<f64>,
    /// How many random starts to try on all rows; by default as many as the evidence needs.
    pub restarts: Option<usize>,
    /// The source of the starts and of the hold-out.
    pub seed: u64,
}

impl Options {
    /// The defaults, which seek the optimum on all rows.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            optimizer: None,
            settings: Settings::default(),
            start: None,
            steps: None,
            holdout: None,
            restarts: None,
            seed: 1,
        }
    }

    /// Refuses what no data could make right. [`fit`] does so too, but a file may take long to read.
    pub fn check(&self, registry: &Registry) -> Result<()> {
        self.check_numbers()?;
        match &self.optimizer {
            Some(name) => drop(method::build(name, &self.settings, self.model, registry)?),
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
        self.model.check()?;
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

/// Fits `data`, which it rescales in place. An error is bad input; a fit that fails is an
/// [`Ok`] whose [`Fit::status`] says so.
pub fn fit(data: Dataset, options: &Options, registry: &Registry) -> Result<Fit> {
    options.check(registry)?;
    let data = inspect::inspect(data, options)?;
    match &options.optimizer {
        Some(name) => method::fit(data, name, options, registry),
        None => optimum::fit(data, options),
    }
}
