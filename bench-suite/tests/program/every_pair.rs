//! Every method of the registry on every model.

use flatrate::core::vector::distance;
use flatrate::core::{Model, Objective, Path, Sampling, Seed, Settings, Status};
use flatrate::optimizers::Auto;

/// These never return a point above the start, and reach the optimum with their defaults.
const SAFEGUARDED: [&str; 5] = ["auto", "lbfgs", "bb", "trust-region", "squarem"];

/// A loss, the truth and a start.
fn trial(model: &dyn Model, distance: f64) -> (Box<dyn Objective>, Vec<f64>, Vec<f64>) {
    let seed = Seed::new(11);
    let truth = model.truth(seed.child("truth"));
    let start = model.start(&truth, distance, seed.child("start"));
    (model.sample(&truth, &Sampling::new(2000, 0.0, seed)).training, truth, start)
}

#[test]
fn every_method_lowers_every_loss_and_the_safeguarded_reach_the_optimum() {
    let registry = flatrate::registry();
    for (entry, signal) in registry.models().iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
        let model = entry.build(&Settings::from([("dim", 3.0), ("signal", signal)])).unwrap();
        let (loss, truth, start) = trial(&*model, 0.4);
        let (first, at_truth) = (loss.value(&start), loss.value(&truth));
        for method in registry.optimizers() {
            let pair = format!("{} on {} with signal {signal}", method.name, entry.name);
            let settings = match method.name.as_str() {
                "rule" => Settings::default().with("step", "0.01"),
                _ => Settings::default(),
            };
            let optimizer = method.build(&settings).unwrap();
            let path = Path::of(&*optimizer, &*loss, &start, 200);
            let skipped = optimizer.needs_em() && !model.has_em();
            assert_eq!(path.outcome.status == Status::Skipped, skipped, "{pair}");
            assert!(path.iterates.concat().iter().all(|x| x.is_finite()), "{pair}");
            if skipped {
                continue;
            }
            let least = path.iterates.iter().map(|theta| loss.value(theta)).fold(first, f64::min);
            // Unguarded, these follow an indefinite Hessian uphill.
            assert!(least < first || ["newton", "bfgs"].contains(&method.name.as_str()), "{pair}");
            if SAFEGUARDED.contains(&method.name.as_str()) {
                assert!(loss.value(&path.outcome.theta) <= at_truth, "{pair}: {:?}", path.outcome);
            }
        }
    }
}

#[test]
fn auto_takes_the_same_steps_whatever_the_units_of_the_data() {
    // The noise scales as this power of θ.
    for (name, power) in [("glm", 2), ("gmm", 1), ("mixed-regression", 1), ("gmm-unknown-noise", 1)]
    {
        let path = |unit: f64| {
            let settings = [("signal", 0.4 * unit), ("noise", unit.powi(power))];
            let model = flatrate::registry().model(name).unwrap().build(&settings.into()).unwrap();
            let (loss, _, start) = trial(&*model, 0.8 * unit);
            Path::of(&Auto, &*loss, &start, 1000)
        };
        let plain = path(1.0);
        for unit in [1e-6, 1e6] {
            let scaled = path(unit);
            let gap = |ours: &[f64], theirs: &[f64]| {
                distance(&ours.iter().map(|x| x / unit).collect::<Vec<_>>(), theirs)
            };
            assert_eq!(scaled.passes[..6], plain.passes[..6], "{name} in units of {unit}");
            assert!(gap(&scaled.iterates[5], &plain.iterates[5]) <= 1e-6, "{name}, {unit}");
            assert!(gap(&scaled.outcome.theta, &plain.outcome.theta) <= 1e-9, "{name}, {unit}");
            assert_eq!(scaled.outcome.status, Status::Converged, "{name} in units of {unit}");
        }
    }
}

#[test]
fn auto_lets_no_empty_component_drift_away() {
    let settings = [("dim", 2.0), ("components", 3.0), ("true_components", 2.0), ("signal", 3.0)];
    let model = flatrate::registry().model("mixture").unwrap().build(&settings.into()).unwrap();
    for seed in (0..100).map(Seed::new) {
        let truth = model.truth(seed.child("truth"));
        let start = model.start(&truth, 30.0, seed.child("start"));
        let loss = model.sample(&truth, &Sampling::new(128, 0.0, seed)).training;
        let outcome = Path::of(&Auto, &*loss, &start, 3000).outcome;
        assert!(outcome.status != Status::Diverged, "{outcome:?}");
        assert!(distance(&outcome.theta, &truth) < 1e8, "{outcome:?}");
    }
}
