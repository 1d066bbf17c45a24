//! The traits of flatrate, the one loop that runs a method, the top eigenvalue, and seeding.
//!
//! A [`Model`] draws a [`Sample`] of [`Objective`]s. An [`Optimizer`] starts a [`Stepper`], which
//! sees an objective only through a counting [`Oracle`]. [`run`] drives the stepper, and a
//! [`Registry`] maps names to models and methods. Nothing here does I/O.

pub mod conformance;
pub mod eigen;
mod formula;
mod model;
pub mod numbers;
mod objective;
mod optimizer;
mod oracle;
mod registry;
mod run;
mod seed;
mod settings;
mod status;
mod suggest;
pub mod vector;

pub use faer::Mat;
pub use formula::{Formula, FormulaError};
pub use model::{Model, Route, Sample, Sampling};
pub use objective::{Curvature, Objective};
pub use optimizer::{Optimizer, Stepper};
pub use oracle::Oracle;
pub use registry::{Entry, Registry};
pub use run::{Budget, Iterate, Outcome, Path, run, run_until};
pub use seed::{Rng, Seed};
pub use settings::{Domain, Setting, SettingError, Settings, Value};
pub use status::Status;
pub use suggest::unknown_name;
