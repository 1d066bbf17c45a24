use flatrate_core::conformance::{check_objective, check_optimizer};
use flatrate_core::{Settings, Status};

use crate::losses::{Curve, Moved, Radial, Ridges, Rosenbrock};
use crate::{assert_near, path, registry};

const SAFEGUARDED: [&str; 5] = ["lbfgs", "bb", "polyak", "trust-region", "auto"];

#[test]
fn the_test_losses_are_right() {
    let radial = Radial { weights: vec![1.0, 3.0], degree: 5.0 };
    let moved = Moved { unit: 2.0, shift: 0.3, height: 3.0, level: 1.0, loss: &radial };
    check_objective(&moved, &[0.1, -0.7]).unwrap();
    check_objective(&Rosenbrock, &[0.1, -0.7]).unwrap();
    check_objective(&Ridges::powell(), &[0.1, -0.7, 0.3, 0.2]).unwrap();
}

#[test]
fn every_method_conforms() {
    for entry in registry().optimizers() {
        let settings = match entry.name.as_str() {
            "rule" => Settings::default().with("step", "0.1"),
            _ => Settings::default(),
        };
        let method = entry.build(&settings).unwrap();
        assert_eq!(check_optimizer(&*method), Ok(()), "{}", entry.name);
        assert_eq!(
            method.needs_em(),
            ["em", "squarem"].contains(&entry.name.as_str()),
            "{}",
            entry.name
        );
    }
}

#[test]
fn safeguarded_methods_stop_at_a_regular_minimum() {
    let bowl = Ridges::diagonal(&[(1.0, 2), (5.0, 2), (0.3, 2)]);
    let loss = Moved { shift: 0.7, level: 3.0, ..Moved::not(&bowl) };
    for name in SAFEGUARDED {
        let outcome = path(name, [], &loss, &[3.0, -1.0, 0.2], 2000).outcome;
        assert_eq!(outcome.status, Status::Converged, "{name}");
        assert_near(&outcome.theta, &[0.7; 3], 1e-5);
    }
}

#[test]
fn safeguarded_methods_back_away_from_nan() {
    let barrier = Curve(|x| [x - 0.01 * x.ln(), 1.0 - 0.01 / x, 0.01 / (x * x)]);
    for name in SAFEGUARDED {
        assert_near(&path(name, [], &barrier, &[0.4], 500).outcome.theta, &[0.01], 1e-6);
    }
}

#[test]
fn a_gradient_that_points_uphill_stalls_a_line_search() {
    let wrong = Curve(|x| [x * x, 1.0, 2.0]);
    for name in ["lbfgs", "bb", "auto"] {
        let outcome = path(name, [], &wrong, &[0.0], 100).outcome;
        assert!(outcome.status == Status::Stalled && outcome.theta == [0.0], "{name}");
    }
}

#[test]
fn a_start_where_the_loss_is_nan_is_no_success() {
    for name in SAFEGUARDED {
        let status = path(name, [], &Curve(|_| [f64::NAN; 3]), &[1.0], 100).outcome.status;
        assert!([Status::Stalled, Status::Diverged].contains(&status), "{name}: {status}");
    }
}
