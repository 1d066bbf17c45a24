//! Simulates, judges and draws the papers' figures, from the experiments that any user can run.

mod analytic;
mod captioned;
mod catalogue;
mod destination;
mod index;
mod poster_tables;
mod results;
mod simulated;
mod stability;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use flatrate::Result;
use flatrate::console::{exit_status, note, print};
use flatrate::report::RESTYLE_SCRIPT;
use flatrate::tidy::rates_csv;
use flatrate_harness::Overrides;
use flatrate_rates::Verdict;
use rayon::prelude::*;

use destination::{Destination, VERDICTS};
use index::Index;
use results::Results;

/// Simulates, judges and draws the figures of the EGD and NormGD papers.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask reproduce-figures",
    after_help = "Exit status: 0 success, 1 a refuted claim, 2 bad input."
)]
struct Options {
    /// The figures to draw [default: all]
    #[arg(value_name = "FIGURE")]
    figures: Vec<String>,
    /// Use few trials, which gives wide intervals
    #[arg(long)]
    quick: bool,
    /// The folder to write to [default: the committed one in paper-figures/, or with --quick or --seed
    /// one in target/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use the folder though it holds other or more complete results
    #[arg(long)]
    overwrite: bool,
    /// Use this seed in the place of the experiments' own
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Draw the harder problems instead, as `cargo xtask extra-figures` does
    #[arg(long)]
    extra: bool,
    /// List the figures, and draw nothing
    #[arg(long)]
    list: bool,
}

fn main() -> ExitCode {
    exit_status(reproduce(&Options::parse()))
}

fn reproduce(options: &Options) -> Result<ExitCode> {
    let entries = catalogue::select(options.extra, &options.figures)?;
    if options.list {
        entries.iter().try_for_each(|entry| print(format_args!("{}\n", entry.name)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let destination = Destination::prepare(options, Path::new(env!("CARGO_MANIFEST_DIR")))?;
    let overrides = Overrides { seed: options.seed, ..Overrides::default() };
    let results = Results::compute(&entries, overrides, options.quick)?;
    let figures = entries.par_iter().map(|entry| {
        let captioned = entry.draw(&results)?;
        captioned.drawing.save(&destination.folder, entry.name)?;
        Ok((entry.name, captioned))
    });
    let index = Index { options, results: &results, figures: figures.collect::<Result<_>>()? };

    print(index.terminal())?;
    if !destination.folder.join("restyle.py").exists() {
        destination.write("restyle.py", RESTYLE_SCRIPT)?;
    }
    if destination.takes_tables {
        destination.write(VERDICTS, index.markdown())?;
        destination.write("rates.csv", rates_csv(results.findings()))?;
        destination.write("index.html", index.page().html())?;
        note(format_args!("Open {}", destination.folder.join("index.html").display()));
    } else {
        note(format_args!(
            "Drawn in {}. Its verdict table and index.html cover all figures, so they are left as they were.",
            destination.folder.display()
        ));
    }
    Ok(ExitCode::from(u8::from(index.verdicts().any(|verdict| verdict == Verdict::Refuted))))
}
