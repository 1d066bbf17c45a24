//! `flatrate replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use flatrate_core::{Registry, unknown_name};
use flatrate_harness::{Analysis, Directory, Plan, Purpose, Record, Trace, Trial};

use super::report::{way_back, write_all};
use crate::console::{note, print};
use crate::report::{charts::symbol, paths};
use crate::{Result, tidy};

/// The most numbers in the paths of one replay.
const LARGEST_REPLAY: f64 = 1e8;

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
    let directory = Directory::open(&options.dir)?;
    let (experiment, records) = (directory.stored_experiment(registry)?, directory.records()?);
    if let Some(way_back) = way_back(&directory).filter(|_| options.dir.join("trials.csv").exists())
    {
        let dir = options.dir.display();
        return Err(format!(
            "{dir}: another run has begun since its report, so the trials would not be those of trials.csv. \
             Finish that run with `flatrate resume {dir}`.\n{way_back}"
        ).into());
    }
    let analysis = Analysis::of(&directory.manifest().plan, &records);
    let (plan, number) = (&analysis.plan, options.trial);
    let size = size_index(plan, options.at)?;
    let labels = || analysis.methods.iter().map(|method| &method.label);
    if let Some(label) = options.optimizer.iter().find(|label| analysis.method(label).is_none()) {
        return Err(unknown_name("optimizer label", label, labels()).into());
    }
    let mut runs = Vec::new();
    for method in &analysis.methods {
        if options.optimizer.is_empty() || options.optimizer.contains(&method.label) {
            runs.extend(
                records.get(method.point.keys[size], number).map(|stored| (method, stored)),
            );
        }
    }
    if runs.is_empty() {
        let (dir, last) = (options.dir.display(), analysis.trials - 1);
        return Err(
            format!("{dir} holds no trial {number} there; trials go from 0 to {last}").into()
        );
    }

    experiment.check_trial_memory(size)?;
    let trial = experiment.draw(Purpose::Measuring, size, number, true);
    let steps: usize = runs.iter().map(|(_, stored)| stored.steps).sum();
    if steps as f64 * (trial.start.len() + 8) as f64 > LARGEST_REPLAY {
        return Err(
            format!("the paths have over {LARGEST_REPLAY:e} numbers; pick an --optimizer").into()
        );
    }
    let mut traces = Vec::new();
    print(format_args!("optimizer,{}\n", Record::COLUMNS))?;
    for (method, stored) in runs {
        let trace = trial.trace(experiment.solver(method.method, method.point_index, size));
        print(format_args!("{},{}\n", tidy::cell(&method.label), trace.record))?;
        if trace.record != *stored {
            let label = &method.label;
            note(format_args!(
                "{label} differs from its record: another build or processor made that."
            ));
        }
        traces.push((method.label.as_str(), trace));
    }
    let name = format!("replay-{}-{number}", plan.sizes[size].x);
    directory.write(&format!("{name}-path.csv"), paths_csv(&trial, &traces).as_bytes())?;
    let title = format!("Trial {number} at {} = {}", symbol(plan), plan.sizes[size].x);
    write_all(&directory, paths::figure(&traces, trial.radius, title).draw().files(&name)?)?;
    note(format_args!("Wrote {}*", directory.root().join(name).display()));
    Ok(ExitCode::SUCCESS)
}

fn size_index(plan: &Plan, x: Option<f64>) -> Result<usize> {
    let Some(x) = x else { return Ok(plan.sizes.len() - 1) };
    Ok(plan.size_index(x).ok_or_else(|| {
        let swept: Vec<String> = plan.sizes.iter().map(|size| size.x.to_string()).collect();
        format!("{} = {x} is not in the sweep; choose from {}", plan.axis, swept.join(", "))
    })?)
}

/// The losses leave out their constant, as everywhere.
fn paths_csv(trial: &Trial, traces: &[(&str, Trace)]) -> String {
    let thetas: String = (1..=trial.start.len()).map(|index| format!(",theta_{index}")).collect();
    let mut csv =
        format!("optimizer,step,passes,error,training_loss,validation_loss,selected{thetas}\n");
    for (label, trace) in traces {
        for (step, point) in trace.points.iter().enumerate() {
            let validation = trial.sample.validation.as_ref();
            csv += &format!(
                "{},{step},{},{:?},{:?},{},{}",
                tidy::cell(label),
                point.passes,
                point.error,
                trial.sample.training.value(&point.theta),
                validation
                    .map(|loss| format!("{:?}", loss.value(&point.theta)))
                    .unwrap_or_default(),
                step == trace.record.step_selected,
            );
            csv.extend(point.theta.iter().map(|entry| format!(",{entry:?}")));
            csv.push('\n');
        }
    }
    csv
}
