//! `flatrate replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use flatrate_core::Registry;
use flatrate_harness::Directory;
use flatrate_report::replay;

use crate::Result;
use crate::console::{note, print};

#[derive(clap::Args)]
pub(super) struct Options {
    /// A folder that `run` has written
    dir: PathBuf,
    /// The trial's number in trials.csv
    #[arg(long, default_value_t = 0)]
    trial: usize,
    /// The value of n, or of whatever is swept [default: the largest]
    #[arg(long, visible_alias = "n", value_name = "X")]
    at: Option<f64>,
    /// The label of a method to replay; may be repeated [default: all]
    #[arg(long, value_name = "LABEL")]
    optimizer: Vec<String>,
}

pub(super) fn execute(options: &Options, registry: &Registry) -> Result<ExitCode> {
    let Options { dir, trial, at, optimizer } = options;
    let replayed = replay::write(&Directory::open(dir)?, registry, *trial, *at, optimizer)?;
    print(replayed.records_csv)?;
    replayed.notes.iter().for_each(note);
    Ok(ExitCode::SUCCESS)
}
