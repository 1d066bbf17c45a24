//! A fit as text, as JSON and as a plot.

mod comparison;
mod json;
mod text;

pub use comparison::{comparison_plot, comparison_text};
pub use json::{comparison_json, json};
pub use text::text;
