//! Translation, units and tuning.

use flatrate_core::{Oracle, RunContext, Settings};
use flatrate_harness::spec::{Given, Kind, Spec};
use flatrate_harness::{Experiment, Purpose, Records, Sweep, Tuned};

use crate::{method, registry, runs, spec};

fn number(key: &str, number: f64) -> Option<Given> {
    Some(Given::new(key, Kind::Number(number)))
}

#[test]
fn a_shift_defeats_shrinking_and_leaves_descent_alone() {
    let zero = |_: &Settings, _: RunContext, theta: &mut [f64], _: &mut Oracle| theta.fill(0.0);
    let registry = registry([method("zero", zero)]);
    let mut spec = spec("optimizer = [{ name = 'gd' }, { name = 'zero' }]");
    let plain = runs(&spec, &registry);
    spec.protocol.shift = number("shift", 7.0);
    let shifted = runs(&spec, &registry);
    for trial in 0..4 {
        assert!((plain[0][trial].error_last - shifted[0][trial].error_last).abs() < 1e-12);
        assert_eq!(plain[1][trial].error_last, 0.0);
        assert!((shifted[1][trial].error_last - 7.0).abs() < 1e-12);
    }
}

#[test]
fn a_unit_of_ten_needs_a_hundred_times_the_step_and_keeps_the_errors() {
    let plain = runs(&spec("optimizer = { name = 'gd', eta = 0.1 }"), &registry([]));
    let mut spec = spec("optimizer = { name = 'gd', eta = 10 }");
    spec.protocol.unit = number("unit", 10.0);
    for (plain, scaled) in plain[0].iter().zip(&runs(&spec, &registry([]))[0]) {
        assert!((plain.error_last - scaled.error_last).abs() < 1e-12);
    }
    let experiment = Experiment::new(&spec, &registry([])).unwrap();
    let trial = experiment.draw(Purpose::Measuring, 0, 0, false);
    let hessian = trial.sample.training.hessian(&trial.start);
    assert!((hessian[(0, 0)] - 0.01).abs() < 1e-10 && hessian[(0, 1)].abs() < 1e-10);
}

#[test]
fn a_shift_that_would_round_the_errors_away_is_refused() {
    let mut spec = spec("optimizer = { name = 'gd' }");
    spec.protocol.shift = number("shift", 1e15);
    let error = Experiment::new(&spec, &registry([])).err().unwrap();
    assert!(error.to_string().contains("`shift` must be"), "{error}");
}

#[test]
fn one_grid_is_tuned_over_several_experiments_with_misses_at_the_cap() {
    // η = 1 arrives in a pass in its own units, and never in the others; η = 10⁴ does the reverse.
    let tuned = |cap: &str| {
        let base =
            spec(&format!("optimizer = {{ name = 'gd', eta = [1e4, 1] }}\ntuning = {{ {cap} }}"));
        let mut records = Records::default();
        let experiments = [1.0, 1.0, 100.0].map(|unit| {
            let mut spec = Spec { seed: 3, ..base.clone() };
            spec.protocol.unit = number("unit", unit);
            let experiment = Experiment::new(&spec, &registry([])).unwrap();
            assert!(Sweep::default().tune(&experiment, &mut records).unwrap().complete);
            let point = &experiment.plan().methods[0].points[1];
            assert!(records.get(point.key(Purpose::Measuring, 0), 0).is_none());
            experiment
        });
        Tuned::of(&experiments.each_ref().map(Experiment::plan), 0, &records)
    };
    assert!(tuned("").grid.iter().all(|point| point.score.is_infinite()));
    let capped = tuned("cap = 27");
    assert_eq!(capped.chosen, 1);
    assert!((capped.grid[0].score - 9.0).abs() + (capped.grid[1].score - 3.0).abs() < 1e-12);
}
