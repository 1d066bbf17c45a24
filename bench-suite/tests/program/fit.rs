//! The accuracy of `flatrate::fit`, on simulated data.

mod cancellation;
mod digits;
mod flat;
mod intercept;
mod optima;
mod outside;
mod regime;

use flatrate::core::vector::{distance, distance_up_to_sign, dot, norm};
use flatrate::core::{Seed, Status};
use flatrate::fit::{self, Dataset, Fit, Model, Options, Stop};

const GMM: Model = Model::Gmm { sigma: None };
const MIXED: Model = Model::MixedRegression { sigma: None };
const PAIR: Model = Model::Mixture { components: 2, sigma: None };

/// Rows from `model` at `truth` with σ = 1. A free mixture gets components at ±`truth`.
fn simulate(model: Model, truth: &[f64], rows: usize, seed: Seed) -> Vec<Vec<f64>> {
    let mut normal = seed.normals();
    let row = |_| {
        let mut x: Vec<f64> = truth.iter().map(|_| normal()).collect();
        let (z, sign) = (dot(&x, truth), normal().signum());
        match model {
            Model::Glm { power } => x.push(z.powi(power as i32) + normal()),
            Model::MixedRegression { .. } => x.push(sign * z + normal()),
            _ => x.iter_mut().zip(truth).for_each(|(x, mean)| *x += sign * mean),
        }
        x
    };
    (0..rows).map(row).collect()
}

fn fit_with(rows: &[Vec<f64>], options: &Options) -> Fit {
    let names = |count| (0..count).map(|index| format!("x{index}"));
    let data = match options.model.describe(&flatrate::registry()).unwrap().is_regression {
        true => Dataset::regression(names(rows[0].len() - 1), "y", false, rows),
        false => Dataset::points(names(rows[0].len()), rows),
    };
    fit::fit(data.unwrap(), options, &flatrate::registry()).unwrap()
}

#[track_caller]
fn optimum(rows: &[Vec<f64>], model: Model) -> Fit {
    let found = fit_with(rows, &Options::new(model));
    assert_eq!(found.status, Stop::Ran(Status::Converged), "{found:?}");
    found
}

#[test]
fn ill_conditioned_regressions_keep_their_digits() {
    // Sixth differences vanish on these columns, so adding them to y leaves the answer exact.
    let noise = |i: usize| 100.0 * [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0][i % 7];
    let powers = |x: f64| (0..6).map(move |power| x.powi(power));
    let twins = |x: f64| [1.0, 1e9 + x, (1e9 + x + x * x) / 2_f64.powi(60)];
    let designs: [(Vec<Vec<f64>>, Vec<f64>); 3] = [
        ((0..21).map(|x| powers(f64::from(x)).collect()).collect(), vec![1.0; 6]),
        ((100..121).map(|x| powers(f64::from(x)).collect()).collect(), vec![1.0; 6]),
        ((0..21).map(|x| twins(f64::from(x)).into()).collect(), vec![3.0, 2.0, -2_f64.powi(60)]),
    ];
    for ((mut rows, truth), level) in designs.into_iter().flat_map(|x| [(x.clone(), 0.0), (x, 1.0)])
    {
        rows.iter_mut()
            .enumerate()
            .for_each(|(i, row)| row.push(dot(row, &truth) + level * noise(i)));
        let found = optimum(&rows, Model::Glm { power: 1 });
        for (j, exact) in truth.iter().enumerate() {
            // The rounding of y, and of the residuals, bounds what any method can get.
            let error = found.standard_errors.as_ref().unwrap()[j];
            let rounding =
                f64::EPSILON * (rows[20][truth.len()].abs() / rows[20][j] + 10.0 * error);
            assert!(
                (found.estimate.theta[j] - exact).abs() < rounding.max(1e-9 * exact.abs()),
                "{found:?}"
            );
        }
    }
}

#[test]
fn standard_errors_are_the_textbooks() {
    let rows = [[0.0, 1.0], [1.0, 3.5], [2.0, 4.0], [3.0, 7.5]];
    let data = Dataset::regression(["x"], "y", true, rows).unwrap();
    let found =
        fit::fit(data, &Options::new(Model::Glm { power: 1 }), &flatrate::registry()).unwrap();
    // The residuals' squares sum to 1.5, and x's about its mean of 1.5 to 5.
    let exact = [0.75 * (0.25 + 2.25 / 5.0), 0.75 / 5.0].map(f64::sqrt);
    assert!(distance(&found.standard_errors.unwrap(), &exact) < 1e-12);
    assert!((found.loss - 1.5 / 8.0).abs() < 1e-14);
}

#[test]
fn every_model_finds_its_truth_in_any_units() {
    let truth = [2.0, -1.0, 0.5];
    for model in
        [1, 2, 3, 4].map(|power| Model::Glm { power }).into_iter().chain([GMM, MIXED, PAIR])
    {
        let rows = simulate(model, &truth, 2000, Seed::new(1));
        let found = optimum(&rows, model);
        assert!(distance_up_to_sign(&found.estimate.theta[..3], &truth) < 0.15, "{found:?}");
        for unit in [1e-6, 1e6, 1e-120] {
            let scaled = |row: &Vec<f64>| row.iter().map(|x| x * unit).collect();
            let again = optimum(&rows.iter().map(scaled).collect::<Vec<_>>(), model);
            let theta_unit = match model {
                Model::Glm { power } => unit.powf(1.0 / power as f64 - 1.0),
                _ => {
                    if model.is_regression() {
                        1.0
                    } else {
                        unit
                    }
                }
            };
            let back: Vec<f64> = again.estimate.theta.iter().map(|x| x / theta_unit).collect();
            assert!(distance(&back, &found.estimate.theta) < 1e-9 * norm(&back), "{again:?}");
        }
    }
}

#[test]
fn a_named_method_ends_where_the_default_does() {
    for model in [Model::Glm { power: 2 }, GMM, MIXED, PAIR] {
        let rows = simulate(model, &[3.0, 1.0], 500, Seed::new(2));
        let options = Options { optimizer: Some("lbfgs".into()), ..Options::new(model) };
        let (named, best) = (fit_with(&rows, &options), optimum(&rows, model));
        assert!(
            named.status.is_success() && (named.loss - best.loss).abs() < 1e-10,
            "{named:?}{best:?}"
        );
    }
}

#[test]
fn egd_stops_early_on_a_shuffled_holdout() {
    let model = Model::Glm { power: 2 };
    let mut rows = simulate(model, &[0.0; 3], 10_000, Seed::new(3));
    // The last tenth of these rows would favour a large θ.
    rows.sort_by(|a, b| a[3].total_cmp(&b[3]));
    let options = Options { optimizer: Some("egd".into()), ..Options::new(model) };
    let found = fit_with(&rows, &options);
    assert_eq!((found.status, found.held_out), (Stop::Early, 1000));
    assert!(norm(&found.estimate.theta) < 0.25, "{found:?}");
    // Steps that are far too long give no estimate, though some iterate is the best of them.
    let settings = [("eta", 0.1), ("beta", 0.01)].into();
    assert!(!fit_with(&rows, &Options { settings, ..options }).status.is_success());
}

#[test]
fn restarts_escape_local_optima_and_say_so() {
    let rows: Vec<Vec<f64>> = (simulate(GMM, &[0.0; 2], 600, Seed::new(4)).into_iter().zip(0..))
        .map(|(x, i)| vec![x[0] + 10.0 * f64::from(i % 3), x[1] + 10.0 * f64::from(i % 2)])
        .collect();
    let six = optimum(&rows, Model::Mixture { components: 6, sigma: None });
    assert!((six.estimate.sigma.unwrap() - 1.0).abs() < 0.1, "{six:?}");
    let restarts = optimum(&rows, Model::Mixture { components: 4, sigma: None }).restarts.unwrap();
    assert!(restarts.agreeing < restarts.runs && restarts.runner_up > Some(0.0));
}

#[test]
fn a_rare_cluster_survives_the_coreset() {
    // The first takes the grid, the second the sample.
    for dim in [2, 7] {
        let mut rows = simulate(GMM, &vec![0.0; dim], 40_000, Seed::new(5));
        rows[..5].iter_mut().for_each(|row| row[0] += 30.0);
        let found = optimum(&rows, PAIR);
        assert!((found.estimate.weights[1] * 40_000.0 - 5.0).abs() < 1e-6, "{found:?}");
    }
}

#[test]
fn no_start_beats_the_search_on_an_over_specified_mixture() {
    let model = Model::Mixture { components: 3, sigma: None };
    let rows = simulate(model, &[0.0], 5000, Seed::new(6));
    let best = optimum(&rows, model).log_likelihood().unwrap();
    for start in [[-0.1, 0.0, 0.1], [-3.0, 0.0, 3.0], [-1.0, 1.0, 4.0], [-4.0, -1.0, 1.0]] {
        let local = fit_with(&rows, &Options { start: Some(start.into()), ..Options::new(model) });
        assert!(local.log_likelihood().unwrap() < best + 1e-6, "{local:?}");
    }
}
