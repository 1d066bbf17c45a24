//! The search, on a small form of the `fit_optima` benchmark.

#[path = "../../../benches/fit_optima/cases.rs"]
#[expect(dead_code, reason = "a test reads no times")]
mod cases;

use cases::{Case, MODELS};
use flatrate::core::Seed;
use flatrate::fit::{Model, Options};

use super::{fit_with, optimum, simulate};

#[track_caller]
fn assert_right(case: Case) {
    let trial = case.run();
    assert!(trial.is_right(), "{case:?}: the truth has {}\n{:?}", trial.truths_loss, trial.fit);
}

#[test]
fn every_model_reaches_the_truths_loss_under_heavy_tails() {
    for (_, model) in MODELS {
        (0..8).for_each(|index| assert_right(Case::draw(model, [1e4, 5e4], 1.0, 9, index)));
    }
}

#[test]
fn large_data_gets_no_less_of_a_search() {
    for index in 0..6 {
        let case = Case::draw(Model::Glm { power: 2 }, [4e5; 2], 1.0, 9, index);
        assert_right(Case { dim: 7, ..case });
    }
}

#[test]
fn a_signal_too_weak_for_a_sample_is_sought_on_all_rows() {
    let model = Model::MixedRegression { sigma: None };
    for index in [4, 17, 43, 55] {
        assert_right(Case::draw(model, [1e4, 2e5], 0.1, 102, index));
    }
}

#[test]
fn a_long_row_does_not_hold_a_weak_signal_on_its_wrong_side() {
    for index in [6, 48] {
        assert_right(Case::draw(Model::Glm { power: 2 }, [1e4, 3e5], 0.1, 102, index));
    }
}

#[test]
fn outliers_do_not_take_a_small_clusters_component() {
    let model = Model::Mixture { components: 4, sigma: None };
    for index in [7, 15, 21, 59] {
        assert_right(Case::draw(model, [1e4, 1e5], 1.0, 101, index));
    }
    // This one has enough rows to be searched on a sample.
    assert_right(Case::draw(model, [1e4, 1e6], 1.0, 1, 36));
}

#[test]
fn the_search_does_not_depend_on_the_threads() {
    let model = Model::Glm { power: 2 };
    let rows = simulate(model, &[0.2, 0.1, 0.0], 20_000, Seed::new(10));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(one_thread.install(|| fit_with(&rows, &Options::new(model))), optimum(&rows, model));
}
