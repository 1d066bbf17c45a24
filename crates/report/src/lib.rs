//! Everything drawn or typeset from results.
//!
//! Build a [`Table`] once, and print it with [`terminal`], [`latex`] or [`markdown`], or put it on a
//! [`Page`] beside drawings from `flatrate_plot`.

pub mod charts;
mod diagnostics;
mod experiment;
pub mod numbers;
mod page;
pub mod paths;
pub mod tidy;
mod typeset;
pub mod verdicts;

pub use diagnostics::local_slopes;
pub use experiment::{add_diagnostics, files, summary};
pub use flatrate_plot::Table;
pub use page::Page;
pub use typeset::{latex, markdown, terminal};

/// A matplotlib script that draws a figure again from its CSV.
pub const RESTYLE_SCRIPT: &str = include_str!("restyle.py");
