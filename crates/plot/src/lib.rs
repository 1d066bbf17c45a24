//! Charts for journals. Describe a [`Figure`], and get SVG, PNG, PDF and its data as CSV.
//!
//! ```
//! use flatrate_plot::{Axis, Figure, Panel, Series, math};
//!
//! let errors = [(2000.0, 0.39), (4000.0, 0.35), (8000.0, 0.32)];
//! let panel = Panel::new(Axis::log(math("sample size $n$")), Axis::log("error"))
//!     .with(Series::line("EGD", errors).styled_as("egd"))
//!     .with(Series::guide(math("$n^{-1/4}$"), [(2000.0, 0.42), (8000.0, 0.297)]));
//! let drawing = Figure::new([panel]).draw();
//! assert_eq!(drawing.left_out, 0);
//! // `drawing.save(folder, "errors")` writes errors.svg, .png, .pdf and .csv.
//! ```
//!
//! Any numbers give a picture: points that an axis cannot show are left out and counted.
//! Letters are drawn as outlines, so a file looks the same wherever it is opened.

mod canvas;
mod data;
mod drawing;
mod figure;
mod geometry;
mod glyphs;
mod grid;
mod layout;
mod legend;
mod marks;
mod picture;
mod scale;
mod series;
mod style;
mod text;

pub use drawing::Drawing;
pub use figure::{Axis, Figure, Panel};
pub use grid::draw_grids;
pub use picture::is_free_for_picture;
pub use series::Series;
pub use text::{Level, Run, Text, escape_xml, math};
