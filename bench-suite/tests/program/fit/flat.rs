//! Fits that start or end where the Hessian vanishes.

use flatrate::core::Status;
use flatrate::fit::{Fit, Model, Options, Stop};

use super::fit_with;

fn fit_from(start: f64, rows: &[[f64; 2]], power: usize, method: Option<&str>) -> Fit {
    let (optimizer, start) = (method.map(Into::into), Some(vec![start]));
    let options = Options { optimizer, start, ..Options::new(Model::Glm { power }) };
    fit_with(&rows.iter().map(|row| row.to_vec()).collect::<Vec<_>>(), &options)
}

/// At p = 2 their loss is (1 + θ⁴)/2.
const QUARTIC: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];

#[test]
fn a_flat_minimum_is_a_minimum() {
    for method in ["newton", "bfgs", "normgd", "gd", "lbfgs", "trust-region", "polyak", "auto"] {
        let found = fit_from(0.0, &QUARTIC, 2, Some(method));
        assert_eq!((found.status, found.estimate.theta[0]), (Stop::Ran(Status::Converged), 0.0));
    }
}

#[test]
fn polyak_reaches_a_flat_floor() {
    let found = fit_from(1.0, &QUARTIC, 2, Some("polyak"));
    assert!(found.status.is_success() && found.estimate.theta[0].abs() < 1e-4, "{found:?}");
}

#[test]
fn a_flat_shoulder_is_not_a_minimum() {
    // The loss is (θ³ + 1)²/2, whose slope and curvature vanish at 0.
    let rows = [[1.0, -1.0], [-1.0, 1.0]];
    for start in [0.0, 0.3] {
        let found = fit_from(start, &rows, 3, None);
        assert!(found.status.is_success() && found.loss < 1e-20, "{found:?}");
        for method in ["newton", "normgd", "lbfgs", "auto"] {
            let found = fit_from(start, &rows, 3, Some(method));
            assert_eq!(found.status.is_success(), found.loss < 1e-12, "{found:?}");
        }
    }
}
