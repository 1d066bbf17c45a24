//! `flatrate report`, which also ends `run`.

use std::path::PathBuf;
use std::process::ExitCode;

use flatrate_harness::{Analysis, Directory, Records};
use flatrate_report::{folder, summary};

use crate::Result;
use crate::console::{note, print};

#[derive(clap::Args)]
pub(super) struct Options {
    /// A folder that `run` has written, whole or in part
    dir: PathBuf,
    /// Write an unfinished report over a more complete one
    #[arg(long)]
    overwrite: bool,
}

pub(super) fn execute(options: &Options) -> Result<ExitCode> {
    let directory = Directory::open(&options.dir)?;
    let records = directory.records()?;
    note_unused(&records);
    write(&directory, &records, options.overwrite)
}

pub(super) fn write(directory: &Directory, records: &Records, overwrite: bool) -> Result<ExitCode> {
    let analysis = Analysis::of(&directory.manifest().plan, records);
    let notes = folder::write(directory, &analysis, records, overwrite);
    print(summary(&analysis))?;
    notes?.iter().for_each(note);
    note(format_args!("Report: {}", directory.root().join("index.html").display()));
    Ok(ExitCode::from(u8::from(analysis.refutes())))
}

pub(super) fn note_unused(records: &Records) {
    folder::unused_notes(records).for_each(note);
}
