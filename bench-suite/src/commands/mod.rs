//! The command line: a module for each command.

mod check;
mod files;
mod fit;
mod leaderboard;
mod list;
mod new;
mod rates;
mod replay;
mod report;
mod run;
mod slurm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, value_parser};
use flatrate_core::{Fault, Registry};
use flatrate_harness::{Experiment, Overrides, Remote};

use crate::Result;
use crate::console::exit_status;

/// Benchmarks optimizers on singular statistical models, and judges their rates.
#[derive(Parser)]
#[command(
    name = "flatrate",
    version,
    after_help = "Exit status: 0 success, 1 a refuted claim or a failed fit, 2 bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: every core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// List the built-in models, methods and experiments
    List,
    /// Write a commented starter experiment
    New(new::Options),
    /// Run an experiment, or what is left of it, and write its report
    Run(run::Options),
    /// Go on with the experiment that a folder holds
    Resume(run::ResumeOptions),
    /// Write the report from what a folder holds
    Report(report::Options),
    /// Run one trial again, and write its paths as CSV and a plot
    Replay(replay::Options),
    /// Run experiments without storing them, and fail unless every claim is confirmed
    Check(check::Options),
    /// Rank every method, and yours, on a fixed suite of problems
    Leaderboard(leaderboard::Options),
    /// Write a Slurm job array with its report job
    Slurm(slurm::Options),
    /// Estimate and judge exponents from any table of results
    Rates(rates::Options),
    /// Fit a model to your own data
    Fit(fit::Options),
}

/// Runs the command line with these models and methods.
pub fn main(registry: &Registry) -> ExitCode {
    exit_status(Program { registry, remote: None, launcher: None }.run(std::env::args_os()))
}

/// The command line, for a host that is not an executable of its own.
pub struct Program<'a> {
    /// The models and methods.
    pub registry: &'a Registry,
    /// Worker processes, for interpreted methods.
    pub remote: Option<&'a dyn Remote>,
    /// The words with which a shell starts it; by default, the path of the executable.
    pub launcher: Option<Vec<String>>,
}

impl Program<'_> {
    /// Runs one command. The first of the `arguments` is the program's name.
    pub fn run(&self, arguments: impl IntoIterator<Item = OsString>) -> Result<ExitCode> {
        let cli = Cli::parse_from(arguments);
        Fault::catch(|| execute(cli, self))?
    }
}

fn execute(cli: Cli, program: &Program) -> Result<ExitCode> {
    let registry = program.registry;
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match cli.command {
        Command::List => list::execute(registry),
        Command::New(options) => new::execute(&options),
        Command::Run(options) => run::execute(&options, program),
        Command::Resume(options) => run::resume(&options, program),
        Command::Report(options) => report::execute(&options),
        Command::Replay(options) => replay::execute(&options, registry),
        Command::Check(options) => check::execute(&options, program),
        Command::Leaderboard(options) => leaderboard::execute(&options, program),
        Command::Slurm(options) => slurm::execute(&options, program),
        Command::Rates(options) => rates::execute(options),
        Command::Fit(options) => fit::execute(&options, registry),
    }
}

/// An experiment and the folder for its results.
#[derive(Args)]
struct Job {
    /// An experiment file, or the name of a built-in experiment
    experiment: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Use the folder though it holds other results. Their report moves to DIR/earlier/
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args)]
struct Changes {
    /// Use this seed in the place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Use this many trials in the place of the file's
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
}

impl Changes {
    fn load(&self, path: &Path, registry: &Registry) -> Result<Experiment> {
        crate::load_experiment(
            path,
            registry,
            Overrides { seed: self.seed, trials: self.trials, largest_n: None },
        )
    }
}
