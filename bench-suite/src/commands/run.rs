//! `flatrate run` and `flatrate resume`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use flatrate_harness::{Directory, Experiment, Shard, Sweep, build_id};

use super::{Job, Program, report};
use crate::Result;
use crate::console::{Bar, note};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    part: Part,
}

#[derive(clap::Args)]
pub(super) struct ResumeOptions {
    /// A folder that `run` or `slurm` has written
    dir: PathBuf,
    #[command(flatten)]
    part: Part,
}

#[derive(clap::Args)]
struct Part {
    /// Compute only part I of N, counted from 0, and leave the report to `flatrate report`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

pub(super) fn execute(options: &Options, program: &Program) -> Result<ExitCode> {
    let Job { experiment, out, overwrite, changes } = &options.job;
    run(program, &changes.load(experiment, program.registry)?, out, options.part.shard, *overwrite)
}

pub(super) fn resume(options: &ResumeOptions, program: &Program) -> Result<ExitCode> {
    let experiment = Directory::open(&options.dir)?.experiment(program.registry)?;
    run(program, &experiment, &options.dir, options.part.shard, false)
}

/// Takes the folder, and says what becomes of another build's results in it.
pub(super) fn prepare(experiment: &Experiment, out: &Path, overwrite: bool) -> Result<Directory> {
    let directory = Directory::create(out, experiment, &build_id()?, overwrite)?;
    let other_build = directory.previous().filter(|old| old.build != directory.manifest().build);
    if let Some(old) = other_build {
        note(format_args!(
            "{} holds results of another build, {}. Builds are never mixed, so this one starts afresh. \
             The old records are kept. So is their report, which moves to earlier/ if the finished new one differs.{}",
            out.display(),
            old.build,
            crate::report::folder::way_back(&directory)
                .map(|way| format!("\n{way}"))
                .unwrap_or_default()
        ));
    }
    Ok(directory)
}

fn run(
    program: &Program,
    experiment: &Experiment,
    out: &Path,
    shard: Option<Shard>,
    overwrite: bool,
) -> Result<ExitCode> {
    experiment.check_memory(shard.unwrap_or(Shard::WHOLE))?;
    let directory = prepare(experiment, out, overwrite)?;
    let mut records = directory.records()?;
    report::note_unused(&records);
    let bar = Bar::new(0);
    bar.label(&experiment.plan().name);
    let sweep = Sweep {
        shard: shard.unwrap_or(Shard::WHOLE),
        progress: &bar,
        remote: program.remote,
        ..Sweep::default()
    };
    let swept = sweep.run(experiment, &mut records)?;
    drop(bar);
    note(format_args!("Computed {} new runs.", swept.computed));
    if shard.is_none() {
        return report::write(&directory, &records, false);
    }
    let rounds = experiment.plan().most_rounds();
    if rounds > 1 && !swept.complete {
        note(format_args!(
            "Tuning and precision take up to {rounds} rounds, and each needs all shards of the one \
             before. When all have finished, run them again until the report misses nothing."
        ));
    }
    note(format_args!("When all shards have finished: flatrate report {}", out.display()));
    Ok(ExitCode::SUCCESS)
}
