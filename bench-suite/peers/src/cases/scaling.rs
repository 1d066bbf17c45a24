use flatrate_harness::{Experiment, Purpose, Record, Records};

use super::sweeps::{GLM_SWEEP, GMM_SWEEP, SIZES};
use super::{Case, experiment, run, time_once};
use crate::Result;
use crate::machine::{cost_in_child, print_cost};
use crate::measure::{Row, best};

pub const THREADS: Case = Case {
    name: "threads",
    title: "Two threads against one",
    method: "The two sweeps above, and single trials of them, which split each pass between the \
        threads. Both thread counts must give identical records. The mixture's large trial is bound \
        by memory, so it has no target.",
    by_default: true,
    measure: |_| threads(),
};

pub const BILLION: Case = Case {
    name: "billion",
    title: "One GLM trial at n = 10⁹",
    method: "GD and EGD as in the sweep, in a process of its own. The rows stream through the cache \
        into their moments, and are never stored. Peak memory is read from Linux's `/proc`.",
    by_default: cfg!(target_os = "linux"),
    measure: |_| billion(),
};

/// The flag by which this program runs one trial in a new process, and prints its cost.
pub const CHILD: &str = "--one-trial";

fn threads() -> Result<Vec<Row>> {
    let works = [
        ("The GLM sweep, 40 trials", GLM_SWEEP.text(SIZES, 40), Some(1.8)),
        ("The mixture sweep, 6 trials", GMM_SWEEP.text(SIZES, 6), Some(1.8)),
        ("One GLM trial, n = 10⁸", GLM_SWEEP.text("[100000000]", 1), Some(1.8)),
        ("One mixture trial, n = 2²²", GMM_SWEEP.text("[4194304]", 1), None),
    ];
    let mut table = Vec::new();
    for (work, text, target) in works {
        let experiment = experiment(&text)?;
        let [(one, alone), (two, shared)] =
            [1, 2].map(|threads| best(|| run(&experiment, threads)));
        if in_order(&experiment, &alone?) != in_order(&experiment, &shared?) {
            return Err(format!("{work}: the records depend on the threads").into());
        }
        let ours = Row::ours(work, two);
        table.extend([ours.clone(), ours.yardstick("one thread", one, target)]);
    }
    Ok(table)
}

fn in_order(experiment: &Experiment, records: &Records) -> Vec<Record> {
    let plan = experiment.plan();
    let points = plan.methods.iter().flat_map(|method| &method.points);
    let keys = points
        .flat_map(|point| (0..plan.sizes.len()).map(|size| point.key(Purpose::Measuring, size)));
    keys.flat_map(|key| records.first(key, plan.trials.max).map(|(_, record)| *record)).collect()
}

fn billion() -> Result<Vec<Row>> {
    let cost = |rows| cost_in_child(CHILD, rows);
    let ((tenth, _), (seconds, mebibytes)) = (cost("100000000")?, cost("1000000000")?);
    let (time, memory) =
        (Row::ours("Time", seconds), Row::ours("Peak memory", mebibytes).measured_in("MiB"));
    let linear = time.yardstick("ten times n = 10⁸", 10.0 * tenth, Some(0.9));
    let limit = memory.yardstick("the memory limit", 100.0, Some(1.0));
    Ok(vec![time, linear, memory, limit])
}

/// Prints the seconds and the peak MiB of one trial.
pub fn child(rows: &str) -> Result<()> {
    print_cost(time_once(&experiment(&GLM_SWEEP.text(&format!("[{rows}]"), 1))?)?)
}
