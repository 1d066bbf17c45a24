//! What a named method is told, and how a fit is cancelled.

use std::sync::{Arc, Mutex};

use flatrate::core::{
    Cancellation, Factory, Fault, Optimizer, Oracle, RunContext, Seed, Status, Stepper,
};
use flatrate::fit::{Dataset, Model, Options, compare, fit};

use super::{GMM, MIXED, PAIR, simulate};

fn data(model: Model) -> Dataset {
    let rows = simulate(model, &[2.0], 200, Seed::new(1));
    match model.is_regression() {
        true => Dataset::regression(["x"], "y", false, rows).unwrap(),
        false => Dataset::points(["x"], rows).unwrap(),
    }
}

fn is_cancelled<T>(result: flatrate::Result<T>) -> bool {
    result.is_err_and(|error| matches!(error.downcast_ref(), Some(Fault::Cancelled)))
}

#[test]
fn a_cancelled_fit_is_a_fault_for_every_model() {
    for model in [Model::Glm { power: 2 }, GMM, MIXED, PAIR] {
        let (options, registry) = (Options::new(model), flatrate::registry());
        options.cancellation.cancel();
        assert!(is_cancelled(fit(data(model), &options, &registry)));
        assert!(is_cancelled(compare(data(model), &options, &registry)));
    }
}

/// Keeps its context, and cancels the fit in its first step.
#[derive(Clone)]
struct Canceller(Cancellation, Arc<Mutex<Vec<RunContext>>>);

impl Optimizer for Canceller {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(self.clone())
    }

    fn needs_early_stopping(&self) -> bool {
        true
    }
}

impl Stepper for Canceller {
    fn init(&mut self, _: &[f64], context: &RunContext) {
        self.1.lock().unwrap().push(*context);
    }

    fn step(&mut self, t: usize, _: &mut [f64], _: &mut Oracle) -> Result<(), Status> {
        assert_eq!(t, 0, "the run went on");
        self.0.cancel();
        Ok(())
    }
}

#[test]
fn a_method_gets_its_training_rows_and_a_seed_and_stops_within_a_step() {
    let contexts = Arc::new(Mutex::new(Vec::new()));
    for seed in [1, 1, 2] {
        let options = Options { optimizer: Some("mine".into()), seed, ..Options::new(GMM) };
        let method = Canceller(options.cancellation.clone(), contexts.clone());
        let mut registry = flatrate::registry();
        registry.add_optimizer_factory(Factory::<dyn Optimizer> {
            name: "mine".into(),
            summary: String::new(),
            settings: Vec::new(),
            other_settings: None,
            fingerprint: String::new(),
            construct: Box::new(move |_| Ok(Box::new(method.clone()))),
        });
        assert!(is_cancelled(fit(data(GMM), &options, &registry)));
    }
    let contexts = contexts.lock().unwrap();
    assert_eq!((contexts[0].dim, contexts[0].rows), (2, 180));
    assert!(contexts[0] == contexts[1] && contexts[0].seed != contexts[2].seed);
}
