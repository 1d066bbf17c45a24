//! The test for a signal in regressions with an intercept.

use flatrate::core::Seed;
use flatrate::fit::{Dataset, Fit, Model, Options, Signal, fit};
use rayon::prelude::*;

use super::outside::{EXPONENTIAL, LINEAR, Regression, dataset};
use super::{GMM, MIXED, optimum};

const MODELS: [&str; 6] = ["p = 1", "p = 2", "p = 3", "mixed", "outside", "outside, exp"];

fn fit_by(model: &str, data: Dataset) -> Fit {
    let model = match model {
        "outside" => return Regression { link: LINEAR, is_exact: false }.fit(data),
        "outside, exp" => return Regression { link: EXPONENTIAL, is_exact: false }.fit(data),
        "mixed" => MIXED,
        power => Model::Glm { power: power["p = ".len()..].parse().unwrap() },
    };
    fit(data, &Options::new(model), &flatrate::registry()).unwrap()
}

/// y = `level` + `slope`·x₁ + noise.
fn rows(count: usize, dim: usize, level: f64, slope: f64, seed: Seed) -> Vec<Vec<f64>> {
    let mut normal = seed.normals();
    let row = |_| {
        let mut row: Vec<f64> = (0..dim).map(|_| normal()).collect();
        row.push(level + slope * row[0] + normal());
        row
    };
    (0..count).map(row).collect()
}

#[test]
fn a_level_is_no_signal_and_keeps_its_standard_errors() {
    for (slope, signal) in [(0.0, Signal::None), (2.0, Signal::Strong)] {
        let rows = rows(200, 1, 50.0, slope, Seed::new(1));
        let total = rows.iter().map(|row| row[1]).sum::<f64>();
        let variance = rows.iter().map(|row| (row[1] - total / 200.0).powi(2)).sum::<f64>() / 200.0;
        for model in MODELS {
            let found = fit_by(model, dataset(&rows, true));
            let regime = found.regime.unwrap();
            let residual = found.estimate.sigma.map_or(2.0 * found.loss, |sigma| sigma * sigma);
            assert!(
                (regime.statistic - 200.0 * (variance / residual).ln()).abs() < 1e-6,
                "{found:?}"
            );
            // One feature is tested, so the threshold is 3², stretched by n/(n − 2).
            assert!((regime.threshold - 9.0 * 200.0 / 198.0).abs() < 1e-12, "{found:?}");
            assert!(regime.signal == signal && found.standard_errors.is_some(), "{found:?}");
            assert!(found.model.meaning(Signal::None).starts_with("The intercept alone"));
        }
    }
}

#[test]
fn a_constant_column_is_an_intercept() {
    let rows = rows(200, 2, 50.0, 0.0, Seed::new(1));
    let widened: Vec<_> = rows.iter().map(|row| vec![row[0], -3.0, row[1], row[2]]).collect();
    for model in MODELS {
        let [given, found] = [dataset(&rows, true), dataset(&widened, false)]
            .map(|data| fit_by(model, data).regime.unwrap());
        assert!((given.statistic - found.statistic).abs() < 1e-6, "{model}: {given:?} {found:?}");
    }
}

#[test]
fn the_null_of_a_mixed_regression_is_a_mixture_of_its_responses() {
    let mut rows = rows(200, 1, 1.5, 0.3, Seed::new(1));
    rows.iter_mut().step_by(2).for_each(|row| row[1] = -row[1]);
    let null = optimum(&rows.iter().map(|row| vec![row[1]]).collect::<Vec<_>>(), GMM);
    let found = fit_by("mixed", dataset(&rows, true));
    assert!((found.regime.unwrap().statistic - 400.0 * (null.loss - found.loss)).abs() < 1e-6);
}

#[test]
fn a_singular_model_without_a_level_has_no_standard_errors() {
    let found = fit_by("p = 2", dataset(&rows(200, 2, 0.0, 0.0, Seed::new(1)), true));
    assert_eq!((found.regime.unwrap().signal, found.standard_errors), (Signal::None, None));
}

#[test]
#[ignore = "takes minutes; it gives the figures in docs/fit.md"]
fn the_regime_is_wrong_on_a_level_in_2_of_100_at_most() {
    let mut counts = Vec::new();
    let settings = [(true, 0.0), (true, 50.0), (false, 0.0)];
    for (model, (intercept, level)) in MODELS.into_iter().flat_map(|m| settings.map(|s| (m, s))) {
        // No exponential has a mean of 0, and without an intercept only the plug-in is new here.
        if (model == "outside, exp" && level == 0.0) || (!intercept && model != "outside") {
            continue;
        }
        let by_size = [(20, 1), (20, 4), (200, 1), (200, 4)].map(|(count, dim)| {
            let shows_signal = |&trial: &u64| {
                let seed = Seed::new(9).child(&format!("{model} {level} {count} {dim}"));
                let data = dataset(&rows(count, dim, level, 0.0, seed.index(trial)), intercept);
                fit_by(model, data).regime.is_some_and(|regime| regime.signal != Signal::None)
            };
            (0..400).into_par_iter().filter(shows_signal).count()
        });
        println!("{model}, intercept {intercept}, level {level}: {by_size:?} of 400");
        counts.extend(by_size);
    }
    println!("{} of {}", counts.iter().sum::<usize>(), 400 * counts.len());
    assert!(counts.iter().all(|&count| count <= 8));
}
