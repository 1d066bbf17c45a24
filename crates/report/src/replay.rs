//! Runs one stored trial again, and writes every iterate of it.

use flatrate_core::{Registry, unknown_name};
use flatrate_harness::{Analysis, Directory, Plan, Purpose, Record, Trace, Trial};

use crate::charts::symbol;
use crate::folder::{way_back, write_all};
use crate::{Result, paths, tidy};

/// The most numbers in the paths of one replay.
const LARGEST_REPLAY: f64 = 1e8;

/// What a replay has to tell, beside the files that it wrote.
pub struct Replayed {
    /// A row for each method, with the columns of its record.
    pub records_csv: String,
    /// For the user; the last one names the files.
    pub notes: Vec<String>,
}

/// Replays trial `number` at the size `at`, by default the largest, and writes its paths and their
/// figure. `chosen` are the labels of the methods to run; if it is empty, all are.
pub fn write(
    directory: &Directory,
    registry: &Registry,
    number: usize,
    at: Option<f64>,
    chosen: &[String],
) -> Result<Replayed> {
    let (root, dir) = (directory.root(), directory.root().display());
    let (experiment, records) = (directory.stored_experiment(registry)?, directory.records()?);
    if let Some(way_back) = way_back(directory).filter(|_| root.join("trials.csv").exists()) {
        return Err(format!(
            "{dir}: another run has begun since its report, so the trials would not be those of trials.csv. \
             Finish that run with `flatrate resume {dir}`.\n{way_back}"
        ).into());
    }
    let analysis = Analysis::of(&directory.manifest().plan, &records);
    let plan = &analysis.plan;
    let size = size_index(plan, at)?;
    let labels = || analysis.methods.iter().map(|method| &method.label);
    if let Some(label) = chosen.iter().find(|label| analysis.method(label).is_none()) {
        return Err(unknown_name("optimizer label", label, labels()).into());
    }
    let mut runs = Vec::new();
    for method in &analysis.methods {
        if chosen.is_empty() || chosen.contains(&method.label) {
            runs.extend(
                records.get(method.point.keys[size], number).map(|stored| (method, stored)),
            );
        }
    }
    if runs.is_empty() {
        let last = analysis.trials - 1;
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
    let (mut traces, mut notes) = (Vec::new(), Vec::new());
    let mut records_csv = format!("optimizer,{}\n", Record::COLUMNS);
    for (method, stored) in runs {
        let trace = trial.trace(experiment.solver(method.method, method.point_index, size));
        records_csv += &format!("{},{}\n", tidy::cell(&method.label), trace.record);
        if trace.record != *stored {
            let label = &method.label;
            notes.push(format!(
                "{label} differs from its record: another build or processor made that."
            ));
        }
        traces.push((method.label.as_str(), trace));
    }
    let name = format!("replay-{}-{number}", plan.sizes[size].x);
    directory.write(&format!("{name}-path.csv"), paths_csv(&trial, &traces).as_bytes())?;
    let title = format!("Trial {number} at {} = {}", symbol(plan), plan.sizes[size].x);
    let figure = paths::figure(&traces, trial.radius, title).draw();
    notes.extend(write_all(directory, figure.files(&name)?)?);
    notes.push(format!("Wrote {}*", root.join(name).display()));
    Ok(Replayed { records_csv, notes })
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
