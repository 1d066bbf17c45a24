//! Fits in which σ is tiny beside the rows.

use std::f64::consts::{LN_2, TAU};

use flatrate::core::Seed;
use flatrate::core::vector::distance;
use flatrate::fit::{Model, Options};

use super::{GMM, MIXED, PAIR, fit_with, optimum, simulate};

/// Rows at ±(`size` + e), for `errors` e of mean 0 and variance 1/4. All are exact.
fn far_apart(size: f64, features: &[f64]) -> Vec<Vec<f64>> {
    let row = |(sign, error): (f64, f64)| [features, &[sign * (size + error)]].concat();
    [(1.0, 0.5), (1.0, -0.5), (-1.0, 0.5), (-1.0, -0.5)].repeat(250).into_iter().map(row).collect()
}

#[test]
fn the_log_likelihood_keeps_its_digits() {
    let sigma = Some(1.0);
    for model in [GMM, MIXED, PAIR, Model::Gmm { sigma }, Model::MixedRegression { sigma }] {
        let sigma = if [GMM, MIXED, PAIR].contains(&model) { 0.5 } else { 1.0 };
        let exact = -1000.0 * (LN_2 + (0.25 / sigma / sigma + f64::ln(TAU * sigma * sigma)) / 2.0);
        for size in [20.0, 1e3, 1e5, 1e8, 1e10] {
            let rows = far_apart(size, if model.is_regression() { &[1.0] } else { &[] });
            let by_em = Options { optimizer: Some("em".into()), ..Options::new(model) };
            // What rounding the rows once can do.
            let rounding = 1e-11 + 4.0 * f64::EPSILON * size;
            for found in [optimum(&rows, model), fit_with(&rows, &by_em)] {
                let total = found.log_likelihood().unwrap();
                assert!((total - exact).abs() < 1000.0 * rounding, "{exact}\n{found:?}");
                assert!(
                    (found.estimate.sigma.unwrap() - sigma).abs() < 1e-6 + rounding,
                    "{found:?}"
                );
                assert!(found.status.is_success(), "{found:?}");
            }
        }
    }
}

#[test]
fn a_code_for_missing_values_takes_a_component_and_leaves_the_rest() {
    let three = Model::Mixture { components: 3, sigma: None };
    let rows = simulate(GMM, &[3.0], 199, Seed::new(11));
    let clean = optimum(&rows, PAIR).estimate;
    for code in [9999.0, 999_999_999.0, 1e13] {
        let found = optimum(&[&rows[..], &[vec![code]]].concat(), three).estimate;
        assert!(distance(&found.theta[..2], &clean.theta) < 1e-3, "{found:?}");
        assert!((found.theta[2] / code - 1.0).abs() < 1e-12, "{found:?}");
        assert!((found.weights[2] - 1.0 / 200.0).abs() < 1e-6, "{found:?}");
    }
}

#[test]
fn standard_errors_do_not_depend_on_how_far_apart_two_groups_lie() {
    let rows = simulate(GMM, &[1.5], 400, Seed::new(12));
    let errors = |shift: f64| {
        let moved = rows.iter().map(|row| vec![row[0] + shift]);
        let both: Vec<Vec<f64>> = moved.chain(rows.clone()).collect();
        optimum(&both, Model::Mixture { components: 4, sigma: None }).standard_errors.unwrap()
    };
    for shift in [1e4, 1e6, 1e9] {
        assert!(distance(&errors(shift), &errors(50.0)) < 1e-4, "{:?}", errors(shift));
    }
}
