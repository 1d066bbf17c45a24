//! `flatrate check`.

use std::path::PathBuf;
use std::process::ExitCode;

use flatrate_harness::Experiment;
use flatrate_rates::Verdict;

use super::{Changes, Program};
use crate::console::{print, run_all};
use crate::report::verdicts;
use crate::{Builtin, Group, Result};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Experiment files, or names of built-in experiments [default: those of the two papers]
    experiments: Vec<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

pub(super) fn execute(options: &Options, program: &Program) -> Result<ExitCode> {
    let papers: Vec<PathBuf> =
        Builtin::of(Group::Papers).iter().map(|paper| paper.name.into()).collect();
    let paths = if options.experiments.is_empty() { &papers } else { &options.experiments };
    let experiments: Vec<Experiment> = paths
        .iter()
        .map(|path| options.changes.load(path, program.registry))
        .collect::<Result<_>>()?;
    if let Some(silent) = experiments.iter().position(|e| e.plan().claims.is_empty()) {
        return Err(format!("{}: it has no [[claim]] to check", paths[silent].display()).into());
    }

    let analyses: Vec<_> =
        run_all(&experiments, program.remote)?.into_iter().map(|(analysis, _)| analysis).collect();
    let findings = analyses.iter().flat_map(|analysis| &analysis.findings);
    let judged: Vec<Verdict> = findings.filter_map(|finding| finding.verdict).collect();
    let confirmed = judged.iter().filter(|&&verdict| verdict == Verdict::Confirmed).count();
    print(verdicts::text(&analyses))?;
    print(format_args!("{confirmed} of {} claims confirmed\n", judged.len()))?;
    Ok(ExitCode::from(u8::from(confirmed < judged.len())))
}
