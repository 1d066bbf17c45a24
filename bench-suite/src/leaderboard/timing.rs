//! Wall time to the radius, on one thread.
//!
//! Its unit is a gradient pass over the same rows, timed just before. So a newcomer's time
//! compares with those that an earlier run has stored, though the machine's speed has changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use flatrate_core::Fault;
use flatrate_harness::{Error, Experiment, Progress, Purpose, Solver, Trial, build_id};
use flatrate_report::leaderboard::{CAP, Trials};

use super::stages::by_method;
use crate::Result;
use crate::console::Bar;

/// Times the runs that `store` has no time for. All `scenarios` have the same methods and trials.
pub fn times(scenarios: &[Experiment], store: Option<&Path>) -> Result<Trials<f64>> {
    let file = store.map(|store| build_id().map(|build| store.join(format!("times-{build}.json"))));
    let file = file.transpose()?;
    let stored = file.as_ref().and_then(|file| std::fs::read(file).ok());
    let mut times: BTreeMap<String, f64> =
        stored.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    let (methods, trials) = (scenarios[0].plan().methods.len(), scenarios[0].plan().trials.max);
    let name = |scenario: &Experiment, method: usize, trial: usize| {
        let method = &scenario.plan().methods[method];
        method.skipped.is_none().then(|| format!("{} {trial}", method.points[0].keys[0]))
    };
    let bar = Bar::new((scenarios.len() * trials) as u64);
    bar.label("4/4 wall time");
    for (scenario, trial) in scenarios.iter().flat_map(|s| (0..trials).map(move |t| (s, t))) {
        let mut drawn = None;
        for method in 0..methods {
            if let Some(name) =
                name(scenario, method, trial).filter(|name| !times.contains_key(name))
            {
                let draw = || scenario.draw(Purpose::Measuring, 0, trial, false);
                let solver = scenario.solver(method, 0, 0);
                times.insert(name, Fault::catch(|| time(drawn.get_or_insert_with(draw), solver))?);
            }
        }
        bar.advance(1);
    }
    if let Some(file) = file {
        std::fs::write(&file, serde_json::to_vec(&times)?).map_err(Error::at(&file))?;
    }
    Ok(by_method(methods, scenarios.len(), |method, scenario| {
        let names = (0..trials).filter_map(|trial| name(&scenarios[scenario], method, trial));
        names.map(|name| times[&name]).collect()
    }))
}

fn time(trial: &Trial, solver: &Solver) -> f64 {
    // The least of three passes, which also bring the rows into the cache.
    let mut gradient = trial.start.clone();
    let pass = [(); 3].map(|()| {
        let began = Instant::now();
        trial.sample.training.gradient(&trial.start, &mut gradient);
        began.elapsed().as_secs_f64()
    });
    let pass = pass.into_iter().fold(f64::INFINITY, f64::min).max(1e-9);
    match trial.time_to_radius(solver) {
        Some((time, passes)) if passes <= CAP => (time.as_secs_f64() / pass).max(1.0),
        _ => CAP,
    }
}
