//! The traits of flatrate, the one loop that runs a method, the top eigenvalue, and seeding.
//!
//! A [`Model`] draws a [`Sample`] of [`Objective`]s. An [`Optimizer`] starts a [`Stepper`], which
//! sees an objective only through a counting [`Oracle`]. A [`Run`] drives the stepper, and a
//! [`Registry`] maps names to models and methods. Nothing here does I/O.

pub mod conformance;
mod early_stopping;
pub mod eigen;
mod fault;
mod fitting;
mod formula;
pub mod matrix;
mod model;
pub mod numbers;
mod objective;
mod optimizer;
mod oracle;
pub mod quadratic;
mod registry;
mod run;
mod seed;
mod settings;
mod status;
mod suggest;
pub mod vector;

pub use early_stopping::{EarlyStopping, Selected};
pub use faer::Mat;
pub use fault::{Cancellation, Fault};
pub use fitting::{Criterion, Fittable};
pub use formula::{Formula, FormulaError};
pub use model::{Model, Route, Sample, Sampling};
pub use objective::{Curvature, Objective, central_difference};
pub use optimizer::{Optimizer, Stepper};
pub use oracle::Oracle;
pub use registry::{Entry, Factory, Loader, Registry, code_reference};
pub use run::{Budget, Iterate, Outcome, Path, Run, RunContext, run};
pub use seed::{Rng, Seed};
pub use settings::{Domain, Setting, SettingError, Settings, Value};
pub use status::Status;
pub use suggest::unknown_name;
