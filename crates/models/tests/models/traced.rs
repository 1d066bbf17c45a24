use std::sync::Arc;

use flatrate_core::conformance::check_model;
use flatrate_core::vector::{distance, distance_up_to_sign, norm};
use flatrate_core::{
    Fault, Model, Objective, Optimizer, Path, Registry, Route, Sampling, Seed, Settings,
};
use flatrate_graph::{Builder, Graph, Loss, dot, logsumexp, sum};
use flatrate_models::traced::Traced;
use flatrate_models::{Data, glm, gmm};
use flatrate_optimizers::{Egd, Gd};

/// `glm` with p = 2 and d = 4, and a penalty of `ridge`·‖θ‖²/n.
fn traced_glm(noise: f64, ridge: f64) -> Graph {
    let builder = Builder::default();
    let (theta, truth) = builder.parameters("theta", &[4]);
    let x = [(); 4].map(|()| builder.normal());
    let y = dot(&x, &truth).square() + noise * builder.normal();
    let row = [&x[..], &[y]].concat();
    let (x, y) = (builder.fields(4), builder.fields(1));
    let loss = (&y[0] - dot(&x, &theta).square()).square() / 2.0;
    builder.finish(&row, &loss, ridge * dot(&theta, &theta) / builder.size()).unwrap()
}

/// `gmm` with σ = 1 and d = 4, as its density reads.
fn traced_gmm() -> Graph {
    let builder = Builder::default();
    let (theta, truth) = builder.parameters("theta", &[4]);
    let sign = 2.0 * builder.choice(&[builder.constant(0.5), builder.constant(0.5)]) - 1.0;
    let row: Vec<_> = truth.iter().map(|mean| &sign * mean + builder.normal()).collect();
    let x = builder.fields(4);
    let exponent =
        |sign: f64| sum(&[0, 1, 2, 3].map(|j| (&x[j] - sign * &theta[j]).square())) / -2.0;
    let constant = 2f64.ln() + 2.0 * std::f64::consts::TAU.ln();
    builder.finish(&row, &(constant - logsumexp(&[1.0, -1.0].map(exponent))), 0.0).unwrap()
}

fn assert_same_iterates(graph: Graph, data: Data, built_in: &dyn Objective) {
    let traced = Loss::new(Arc::new(graph), data.source, false).relative_to(&[0.0; 4]);
    assert!((traced.constant() - built_in.constant()).abs() < 1e-12);
    let mut registry = Registry::default();
    flatrate_optimizers::register(&mut registry);
    let named = |name| registry.optimizer(name).unwrap().build(&Settings::default()).unwrap();
    let methods: [Box<dyn Optimizer>; 5] = [
        Box::new(Gd { eta: 0.01 }),
        Box::new(Egd { eta: 0.001, beta: 0.9 }),
        named("normgd"),
        named("newton"),
        named("bfgs"),
    ];
    for (method, steps) in methods.iter().zip([200, 60, 30, 5, 5]) {
        let start = Seed::new(2).direction(4);
        let [ours, theirs] =
            [&traced, built_in].map(|loss| Path::of(&**method, loss, &start, steps));
        assert_eq!((ours.iterates.len(), theirs.iterates.len()), (steps + 1, steps + 1));
        for (ours, theirs) in ours.iterates.iter().zip(&theirs.iterates) {
            assert!(distance(ours, theirs) <= 1e-9 * norm(theirs), "{ours:?} {theirs:?}");
            assert!((traced.value(ours) - built_in.value(ours)).abs() <= 1e-12);
        }
    }
}

#[test]
fn graphs_give_the_iterates_of_the_built_ins() {
    for truth in [[0.0; 4], [0.5, -0.5, 0.3, 0.0]] {
        let model = glm::Glm::new(&Settings::from([("dim", 4.0)])).unwrap();
        let data = Data::new(model.stream(&truth, 5001, Seed::new(1)).collect(false), false);
        assert_same_iterates(traced_glm(1.0, 0.0), data.clone(), &*glm::loss(data, 2, Route::Rows));
        let data = Data::new(gmm::stream(&truth, 1.0, 5001, Seed::new(1)).collect(false), false);
        assert_same_iterates(traced_gmm(), data.clone(), &*gmm::loss(data, 1.0, Route::Rows));
    }
}

#[test]
fn traced_models_conform() {
    for graph in [traced_glm(1.0, 0.0), traced_glm(1.0, 30.0), traced_gmm()] {
        let model = Traced::new(graph, |seed| seed.direction(4));
        check_model(&model).unwrap();
        let halfway =
            |truth: &[f64], distance: f64, seed: Seed| seed.point_at(distance / 2.0, truth);
        let model = model.with_error(distance_up_to_sign).with_start(halfway);
        check_model(&model).unwrap();
        assert_eq!(model.error(&[1.0; 4], &[-1.0; 4]), 0.0);
        assert!((norm(&model.start(&[0.0; 4], 1.0, Seed::new(1))) - 0.5).abs() < 1e-15);
    }
}

#[test]
fn only_training_is_penalised() {
    let [plain, penalised] = [0.0, 30.0].map(|ridge| {
        let model = Traced::new(traced_glm(1.0, ridge), |_| vec![0.0; 4]);
        let sample = model.sample(&[0.0; 4], &Sampling::new(1000, 0.1, Seed::new(1)));
        [sample.training, sample.validation.unwrap()].map(|loss| loss.value(&[0.5; 4]))
    });
    assert!((penalised[0] - plain[0] - 30.0 / 900.0).abs() < 1e-14);
    assert_eq!(penalised[1], plain[1]);
}

#[test]
fn values_vanish_at_a_point_that_is_the_same_for_every_truth() {
    let model = Traced::new(traced_gmm(), |seed| seed.direction(4));
    let moved = model.clone().with_reference(vec![0.25; 4]);
    for seed in (0..3).map(Seed::new) {
        let (truth, sampling) = (model.truth(seed), Sampling::new(1000, 0.0, seed));
        assert_eq!(model.sample(&truth, &sampling).training.value(&[0.0; 4]), 0.0);
        assert_eq!(moved.sample(&truth, &sampling).training.value(&[0.25; 4]), 0.0);
    }
}

#[test]
fn a_close_fit_keeps_its_digits() {
    let model = Traced::new(traced_glm(1e-9, 0.0), |_| vec![1.0; 4]);
    let loss = model.sample(&[1.0; 4], &Sampling::new(10_000, 0.0, Seed::new(1))).training;
    assert!((loss.value(&[1.0; 4]) / 0.5e-18 - 1.0).abs() < 0.05);
}

#[test]
fn a_truth_or_a_row_that_is_not_finite_is_a_fault() {
    let fault = |model: Traced| {
        let sampling = Sampling::new(10, 0.0, Seed::new(1));
        Fault::catch(|| drop(model.sample(&model.truth(Seed::new(1)), &sampling))).unwrap_err()
    };
    let short = fault(Traced::new(traced_gmm(), |_| vec![0.0; 3])).to_string();
    assert!(short.contains("the truth must be 4 finite"), "{short}");
    let endless = fault(Traced::new(traced_glm(f64::NAN, 0.0), |_| vec![0.0; 4])).to_string();
    assert!(endless.contains("number 5 of a drawn row is NaN"), "{endless}");
}
