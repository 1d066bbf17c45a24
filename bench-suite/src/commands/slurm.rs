//! `flatrate slurm`.

use std::path::Path;
use std::process::ExitCode;

use clap::value_parser;
use flatrate_harness::Shard;

use super::{Job, Program, run};
use crate::Result;
use crate::console::{note, print};

const SCRIPT: &str = "slurm.sh";

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    job: Job,
    /// The tasks of the array
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=Shard::MOST as i64))]
    shards: u32,
    /// An option for every job, such as --sbatch=--time=30 or --sbatch=--cpus-per-task=8
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

pub(super) fn execute(options: &Options, program: &Program) -> Result<ExitCode> {
    let Job { experiment, out, overwrite, changes } = &options.job;
    let (sbatch, throttle) = options.split_throttle()?;
    let experiment = changes.load(experiment, program.registry)?;
    let directory = run::prepare(&experiment, out, *overwrite)?;
    let launcher = match &program.launcher {
        Some(words) => Vec::from_iter(words.iter().map(|word| quoted(word))).join(" "),
        None => quoted_path(&std::env::current_exe()?)?,
    };
    let script = format!(
        "#!/bin/sh\nflatrate() {{ exec {launcher} \"$@\"; }}\ndir={}\nshards={}\nrounds={}\nthrottle={throttle}\nsubmit() {{ sbatch {}\"$@\"; }}\n\n{}",
        quoted_path(&std::path::absolute(out)?)?,
        options.shards,
        experiment.plan().most_rounds(),
        sbatch.iter().map(|option| quoted(option) + " ").collect::<String>(),
        include_str!("slurm.sh"),
    );
    directory.write(SCRIPT, script.as_bytes())?;
    print(format_args!("{}\n", out.join(SCRIPT).display()))?;
    note(format_args!("Submit it with: sh {}", quoted_path(&out.join(SCRIPT))?));
    Ok(ExitCode::SUCCESS)
}

impl Options {
    /// The options for every job, and the `%N` of an `--array`, which is for the arrays alone.
    fn split_throttle(&self) -> Result<(Vec<&str>, String)> {
        let (mut common, mut throttle) = (Vec::new(), String::new());
        for option in &self.sbatch {
            let Some(array) = array_value(option) else {
                common.push(option.as_str());
                continue;
            };
            let (tasks, most) = array.split_at(array.find('%').unwrap_or(array.len()));
            let all = format!("0-{}", self.shards - 1);
            let is_throttle = most.get(1..).is_some_and(|count| count.parse::<u32>().is_ok());
            if !(tasks.is_empty() && is_throttle
                || tasks == all && (is_throttle || most.is_empty()))
            {
                return Err(format!(
                    "--sbatch={option}: the tasks are {all}, as --shards sets them. To run at most \
                     4 at once, give --sbatch=--array=%4; to submit some, `sh {SCRIPT} 3,7`"
                )
                .into());
            }
            throttle = most.to_owned();
        }
        Ok((common, throttle))
    }
}

/// The value of sbatch's `--array`, which may be abbreviated or written `-a`.
fn array_value(option: &str) -> Option<&str> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let is_long = name.len() > "--a".len() && "--array".starts_with(name);
    if is_long { Some(value) } else { option.strip_prefix("-a").map(str::trim) }
}

fn quoted_path(path: &Path) -> Result<String> {
    Ok(quoted(path.to_str().ok_or_else(|| format!("{}: the path is not UTF-8", path.display()))?))
}

/// One word for the shell, whatever it holds.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
