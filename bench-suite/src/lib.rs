//! The flatrate program and library.
//!
//! A crate with a model or method of its own gets the whole program in three lines:
//!
//! ```no_run
//! # fn main() -> std::process::ExitCode {
//! let registry = flatrate::registry();
//! // registry.add_optimizer(..), registry.add_model(..)
//! flatrate::main(&registry)
//! # }
//! ```

mod builtin;
mod commands;
pub mod console;
mod leaderboard;

pub use builtin::{Builtin, Group, load_experiment};
pub use commands::{Program, main};
pub use flatrate_core as core;
pub use flatrate_fit as fit;
pub use flatrate_graph as graph;
pub use flatrate_harness as harness;
pub use flatrate_models as models;
pub use flatrate_optimizers as optimizers;
pub use flatrate_rates as rates;
pub use flatrate_report as report;
pub use flatrate_report::{Result, tidy};
pub use flatrate_table as table;
pub use flatrate_table_rates as table_rates;
pub use flatrate_theory as theory;
pub use leaderboard::CONTROL;

/// Every built-in model and method.
pub fn registry() -> flatrate_core::Registry {
    let mut registry = flatrate_core::Registry::default();
    flatrate_models::register(&mut registry);
    flatrate_optimizers::register(&mut registry);
    registry
}
