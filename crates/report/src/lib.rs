//! Everything drawn or typeset from results. Nothing here prints: notes for the user are returned.
//!
//! Build a [`Table`] once, and print it with [`terminal`], [`latex`] or [`markdown`], or put it on a
//! [`Page`] beside drawings from `flatrate_plot`.

pub mod charts;
mod diagnostics;
mod experiment;
pub mod fit;
pub mod folder;
pub mod leaderboard;
mod methods;
pub mod numbers;
mod page;
pub mod paths;
pub mod replay;
mod table;
pub mod table_rates;
pub mod tidy;
mod typeset;
pub mod verdicts;

pub use diagnostics::local_slopes;
pub use experiment::{add_diagnostics, figures, overview, summary};
pub use methods::{method_line, method_name};
pub use page::Page;
pub use table::Table;
pub use typeset::{latex, markdown, markdown_verbatim, terminal};

/// A failure here is bad input, or a file that cannot be used; its message says which.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A matplotlib script that draws a figure again from its CSV.
pub const RESTYLE_SCRIPT: &str = include_str!("restyle.py");
