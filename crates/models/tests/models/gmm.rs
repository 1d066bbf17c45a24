use flatrate_core::conformance::{check_model, check_objective};
use flatrate_core::{Model, Objective, Path, Route, Settings, Status};
use flatrate_kernels::Rows;
use flatrate_models::{Data, gmm};
use flatrate_optimizers::Em;
use statrs::distribution::{Continuous, Normal};

use crate::glm::assert_sample_nears_population;

const SIX: [f64; 6] = [-2.1, -2.0, -1.9, 1.9, 2.0, 2.1];

fn model(dim: f64, signal: f64, noise: f64) -> Box<dyn Model> {
    gmm::ENTRY.build(&Settings::from([("dim", dim), ("signal", signal), ("noise", noise)])).unwrap()
}

fn loss(column: &[f64], noise: f64) -> Box<dyn Objective> {
    let mut rows = Rows::new(1, false);
    column.iter().for_each(|&x| rows.push(&[x]));
    gmm::loss(Data::new(rows, false), noise, Route::Fastest)
}

fn estimate(column: &[f64], noise: f64) -> f64 {
    Path::of(&Em, &*loss(column, noise), &[noise], 100).outcome.theta[0]
}

#[test]
fn gmm_conforms() {
    for dim in [1.0, 4.0, 70.0] {
        for (signal, noise) in [(0.0, 1.0), (0.3, 2.0), (2.0, 0.7), (1.0, 0.3)] {
            check_model(&*model(dim, signal, noise))
                .unwrap_or_else(|fault| panic!("{dim} {signal}: {fault}"));
        }
    }
}

#[test]
fn a_large_gmm_sample_nears_the_population() {
    for (signal, noise) in [(0.0, 0.7), (0.5, 1.0), (2.0, 0.8), (30.0, 1.0)] {
        assert_sample_nears_population(&*model(3.0, signal, noise), 0.01);
    }
}

#[test]
fn the_population_loss_matches_a_fine_sum_at_every_scale() {
    for truth in [0.0, 0.4, 3.0, 8.0, 15.0] {
        let population = model(1.0, truth, 1.0).population(&[truth]).unwrap();
        for theta in [0.05, 0.6, 1.9, 2.1, 40.0] {
            let term = |i: i32| {
                let u = f64::from(i) * 1e-3;
                let z = (theta * (truth + u)).abs();
                1e-3 * Normal::standard().pdf(u) * (z + ((1.0 + (-2.0 * z).exp()) / 2.0).ln())
            };
            let fit: f64 = (-10_000..=10_000).map(term).sum();
            let gap = population.value(&[theta]) - (theta * theta / 2.0 - fit);
            assert!(gap.abs() < 1e-12 * fit, "θ* = {truth}, θ = {theta}: {gap}");
            check_objective(&*population, &[theta]).unwrap();
        }
    }
}

#[test]
fn the_population_loss_stays_accurate_where_it_is_flat() {
    let (population, mut slope) = (model(1.0, 0.0, 1.0).population(&[0.0]).unwrap(), [0.0]);
    let value = population.value_gradient(&[1e-9], &mut slope);
    let curvature = population.hessian(&[1e-9])[(0, 0)];
    for ratio in [value / 0.25e-36, slope[0] / 1e-27, curvature / 3e-18] {
        assert!((ratio - 1.0).abs() < 1e-12, "{ratio}");
    }
}

#[test]
fn the_loss_is_the_negative_log_likelihood() {
    let density =
        |x| [-1.5, 1.5].map(|m| Normal::new(m, 0.8).unwrap().pdf(x) / 2.0).iter().sum::<f64>();
    let expected = -SIX.map(|x| density(x).ln()).iter().sum::<f64>() / 6.0;
    let loss = loss(&SIX, 0.8);
    assert!((loss.value(&[1.5]) + loss.constant() - expected).abs() < 1e-14);
}

#[test]
fn the_estimate_does_not_depend_on_repeats_or_units() {
    let plain = estimate(&SIX, 1.0);
    assert!((plain - 1.998597).abs() < 1e-6);
    assert!((estimate(&SIX.repeat(1000), 1.0) - plain).abs() < 1e-13);
    for unit in [1e-6, 1e6] {
        assert!((estimate(&SIX.map(|x| x * unit), unit) / unit - plain).abs() < 1e-13);
    }
}

#[test]
fn distant_components_do_not_overflow() {
    let column = [-1000.0, -999.0, 999.0, 1000.0];
    assert_eq!(estimate(&column, 1.0), 999.5);
    assert!(loss(&column, 1.0).value(&[999.5]).is_finite());
}

#[test]
fn a_start_on_the_maximum_is_not_a_minimum() {
    assert_eq!(Path::of(&Em, &*loss(&SIX, 1.0), &[0.0], 10).outcome.status, Status::NotAMinimum);
}
