//! Judges random experiments whose answers are known, and counts the wrong verdicts.

mod coverage;
mod experiments;
mod problems;
mod random;
mod tally;

use std::process::ExitCode;

use clap::Parser;
use flatrate::Result;
use flatrate::console::{exit_status, print, run_all};
use flatrate::report::verdicts::measured;
use flatrate::report::{Table, markdown};
use flatrate_core::Seed;
use flatrate_harness::{Experiment, Finding, Overrides};
use flatrate_rates::Verdict;
use rayon::prelude::*;

use problems::{PROBLEMS, Problem};
use random::Random;
use tally::{Tally, is_wrong};

const MOST_WRONG: f64 = 0.01;
const LEAST_DECIDED: f64 = 0.9;
const LEAST_COVERAGE: f64 = 0.92;
const TABLES: u64 = 2000;

/// Judges random experiments whose answers are known, and counts the wrong verdicts.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask audit-verdicts",
    after_help = "Exit status: 1 if a target is missed."
)]
struct Options {
    /// Run a tenth of the hurried experiments, and one sound one for each model
    #[arg(long)]
    quick: bool,
    /// The root of every random choice
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print each wrong verdict, and each undecided one of a sound experiment, with its file
    #[arg(long)]
    show: bool,
}

fn main() -> ExitCode {
    exit_status(audit(&Options::parse()))
}

fn audit(options: &Options) -> Result<ExitCode> {
    let seed = Seed::new(options.seed);
    let random = |purpose: &str, index: usize| Random::new(seed.child(purpose).index(index as u64));
    let (hurried, rounds) = if options.quick { (100, 1) } else { (1000, 4) };
    let hurried = (0..hurried).map(|index| experiments::hurried(&mut random("hurried", index)));
    let sound = (PROBLEMS.iter().cycle().take(rounds * PROBLEMS.len()).enumerate()).map(
        |(index, &problem)| (problem, experiments::sound(&mut random("sound", index), problem)),
    );

    let is_mistake = |finding: &Finding| is_wrong(finding, finding.verdict);
    let hurried = options.judge("Hurried experiments", hurried.collect(), is_mistake)?;
    let sound = options.judge("Sound experiments", sound.collect(), |finding| {
        is_mistake(finding) || finding.verdict == Some(Verdict::Inconclusive)
    })?;
    let tables = (0..TABLES).into_par_iter();
    let bounded: Vec<bool> =
        tables.filter_map(|table| coverage::covers(seed.child("counts").index(table))).collect();
    let coverage = bounded.iter().filter(|&&covers| covers).count() as f64 / bounded.len() as f64;
    print(format_args!(
        "Whole counts: {} of {TABLES} tables got a bounded interval, and {:.1}% of those hold the truth.\n",
        bounded.len(),
        100.0 * coverage
    ))?;

    let is_met = [hurried, sound].iter().all(|tally| tally.share(tally.wrong) <= MOST_WRONG)
        && sound.share(sound.decided) >= LEAST_DECIDED
        && coverage >= LEAST_COVERAGE;
    print(format_args!(
        "Targets {}: at most {}% wrong, {}% of the sound decided, {}% coverage.\n",
        if is_met { "met" } else { "MISSED" },
        100.0 * MOST_WRONG,
        100.0 * LEAST_DECIDED,
        100.0 * LEAST_COVERAGE
    ))?;
    Ok(ExitCode::from(u8::from(!is_met)))
}

impl Options {
    /// Runs the files, and prints their tally by model.
    fn judge(
        &self,
        title: &str,
        files: Vec<(Problem, String)>,
        is_shown: impl Fn(&Finding) -> bool,
    ) -> Result<Tally> {
        let registry = flatrate::registry();
        let parse = |(_, text): &(_, String)| {
            Ok(Experiment::parse(text, title, &registry, Overrides::default())?)
        };
        let experiments: Vec<_> = files.iter().map(parse).collect::<Result<_>>()?;
        let analyses = run_all(&experiments, None)?.into_iter();
        let findings: Vec<Vec<Finding>> = analyses.map(|(analysis, _)| analysis.findings).collect();
        let judged = || files.iter().zip(&findings);
        for ((_, text), findings) in
            judged().filter(|(_, findings)| self.show && findings.iter().any(&is_shown))
        {
            print(text)?;
            for finding in findings.iter().filter(|finding| is_shown(finding)) {
                let Finding { optimizer, quantity, claim, source, note, .. } = finding;
                print(format_args!(
                    "# {optimizer} {quantity:?} {}: {claim:?} is {source}. {note}\n",
                    measured(finding)
                ))?;
            }
        }
        let mut table = Table::new(Tally::HEADER);
        for Problem { title, .. } in PROBLEMS {
            let ours = judged().filter(|((problem, _), _)| problem.title == title);
            table.push(Tally::of(ours.map(|(_, findings)| &findings[..])).row(title));
        }
        let all = Tally::of(findings.iter().map(Vec::as_slice));
        table.push(all.row("all"));
        print(format_args!("{title}\n\n{}\n", markdown(&table)))?;
        Ok(all)
    }
}
