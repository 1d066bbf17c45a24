//! `flatrate leaderboard`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::value_parser;
use flatrate_harness::{Folder, Shard};

use super::Program;
use crate::Result;
use crate::console::{note, print};
use crate::leaderboard::{Choices, Leaderboard, SEED, TRIALS, stress};
use crate::report::terminal;

const QUICK_TRIALS: u16 = 5;
const QUICK_N: usize = 1 << 12;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Enter a method: a name from `flatrate list`, a step size such as "0.5 / lambda_max", or a
    /// TOML file of [[optimizer]] tables, each with a grid of up to 12 points. May be repeated
    #[arg(long, value_name = "METHOD", allow_hyphen_values = true)]
    with: Vec<String>,
    /// Write the tables, trials.csv and the performance profile to this folder. It keeps the runs,
    /// so that a later command computes only what is new
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use the folder though it holds other or more complete results
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// Compute only part I of N, counted from 0, and leave the tables to a run without --shard
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,
    /// Run a few small trials, for a first look
    #[arg(long)]
    quick: bool,
    /// Run only the scenarios whose name contains this, such as "gmm" or "strong"
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Trials of each scenario [default: 101, or 5 with --quick]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000))]
    trials: Option<u16>,
    /// The root of all random numbers
    #[arg(long, value_name = "N", default_value_t = SEED)]
    seed: u64,
    /// In the place of the ranking, run `auto` to its end on this many small trials from wild
    /// starts, and fail if any diverges
    #[arg(long, value_name = "TRIALS", conflicts_with_all = ["with", "out", "quick", "trials"])]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000_000))]
    stress: Option<u32>,
}

pub(super) fn execute(options: &Options, program: &Program) -> Result<ExitCode> {
    let registry = program.registry;
    let choices = Choices {
        with: options.with.clone(),
        only: options.only.clone().unwrap_or_default(),
        seed: options.seed,
        largest_n: options.quick.then_some(QUICK_N),
    };
    if let Some(trials) = options.stress {
        let (table, diverged) = stress(registry, choices, trials as usize)?;
        print(terminal(&table))?;
        return Ok(ExitCode::from(u8::from(diverged > 0)));
    }
    let trials = options.trials.or(options.quick.then_some(QUICK_TRIALS));
    let leaderboard = Leaderboard::new(registry, choices, trials.map_or(TRIALS, usize::from))?;
    let folder =
        options.out.as_ref().map(|out| leaderboard.take(out, options.overwrite)).transpose()?;
    let Some(results) = leaderboard.run(folder.as_ref(), options.shard, program.remote)? else {
        return Ok(ExitCode::SUCCESS);
    };
    print(results.summary())?;
    match folder.as_ref().map(Folder::root) {
        Some(out) => {
            results.write(out)?;
            note(format_args!("All tables and the profile: {}", out.join("index.html").display()));
        }
        None => note("For all tables and the performance profile, add --out DIR."),
    }
    Ok(ExitCode::SUCCESS)
}
