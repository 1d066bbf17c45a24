//! `flatrate._native`: what the Python package calls. It holds no statistics of its own.

mod arrays;
mod command;
mod convert;
mod error;
mod fit;
mod library;
mod loss;
mod method;
mod minimize;
mod model;
mod rates;
mod study;
mod tape;
mod wait;
mod workers;

#[pyo3::pymodule(name = "_native")]
mod native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        command::command,
        error::Error,
        fit::fit,
        loss::Loss,
        minimize::minimize,
        rates::rates,
        study::{Results, load, run},
        tape::{Graph, Tape},
        workers::TaskRunner,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const RESTYLE_SCRIPT: &str = flatrate::report::RESTYLE_SCRIPT;

    /// Names this library's file, whose hash stands for the build in stored results.
    #[pyfunction]
    fn set_library(path: std::path::PathBuf) {
        flatrate_harness::set_library(path);
    }
}
