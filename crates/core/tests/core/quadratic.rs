use flatrate_core::Mat;
use flatrate_core::matrix::{JacobiScaled, times};
use flatrate_core::quadratic::{Probe, QuadraticModel, backtrack};

#[test]
fn the_scaled_model_gives_newtons_step_in_any_units() {
    for units in [[1.0, 1.0], [1e-100, 1e100]] {
        let hessian =
            Mat::from_fn(2, 2, |i, j| [[4.0, 1.0], [1.0, 1.0]][i][j] * units[i] * units[j]);
        let gradient = times(&hessian, &[1.0 / units[0], 2.0 / units[1]]);
        let scaled = JacobiScaled::new(&hessian, 0.0);
        let model = QuadraticModel::new(&gradient, &scaled.matrix, |v| scaled.unscale(v)).unwrap();
        let step = model.step(|axis| -axis.slope / axis.curvature);
        assert!((model.lowest().curvature - 0.5).abs() < 1e-14);
        assert!((step.direction[0] * units[0] + 1.0).abs() < 1e-14);
        assert!((step.direction[1] * units[1] + 2.0).abs() < 1e-14);
        assert!((step.decrease(1.0) - 6.0).abs() < 1e-13);
    }
}

#[test]
fn a_hessian_that_is_not_finite_has_no_model() {
    let hessian = Mat::from_fn(1, 1, |_, _| f64::NAN);
    assert!(QuadraticModel::new(&[1.0], &hessian, <[f64]>::to_vec).is_none());
}

#[test]
fn backtracking_goes_on_until_every_side_is_exhausted() {
    let search = |least: f64| {
        backtrack(&[1.0, -1.0], |length| match length {
            -0.0625 => Probe::Lower(length),
            _ if length > 0.0 || -length <= least => Probe::Exhausted,
            _ => Probe::TooFar,
        })
    };
    assert_eq!([search(0.1), search(0.25)], [Some(-0.0625), None]);
}
