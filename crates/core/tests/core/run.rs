use flatrate_core::{Budget, Objective, Oracle, Path, Status, run};

use crate::{Schedule, quadratic};

#[test]
fn a_stationary_point_is_told_from_a_minimum() {
    for (diagonal, status) in [
        ([1.0, 2.0], Status::Converged),
        ([1.0, -2.0], Status::NotAMinimum),
        ([1.0, 0.0], Status::SingularHessian),
    ] {
        let outcome = Path::of(&Schedule(|_| 0.1), &quadratic(&diagonal), &[0.0; 2], 9).outcome;
        assert_eq!((outcome.status, outcome.steps), (status, 0));
    }
}

#[test]
fn neither_a_tiny_gradient_nor_a_vanishing_step_is_convergence() {
    let path =
        Path::of(&Schedule(|t| if t < 5 { 1.0 } else { 5e99 }), &quadratic(&[1e-100]), &[1.0], 6);
    assert_eq!(path.outcome.status, Status::StepCap);
    assert!(path.iterates[5] == [1.0] && (path.iterates[6][0] - 0.5).abs() < 1e-12);
}

#[test]
fn divergence_does_not_depend_on_units() {
    let outcome = |start| Path::of(&Schedule(|_| 4.0), &quadratic(&[1.0]), &[start], 100).outcome;
    assert_eq!(outcome(1.0).status, Status::Diverged);
    assert_eq!([outcome(1e-80).steps, outcome(1e80).steps], [outcome(1.0).steps; 2]);
    let path = Path::of(&Schedule(|_| f64::NAN), &quadratic(&[1.0]), &[1.0], 9);
    assert_eq!((path.outcome.status, path.iterates), (Status::Diverged, vec![vec![1.0]]));
}

#[test]
fn passes_are_counted_and_capped() {
    let (bowl, theta) = (quadratic(&[1.0; 4]), [1.0; 4]);
    let mut oracle = Oracle::new(&bowl);
    oracle.value_gradient(&theta);
    oracle.hessian(&theta);
    oracle.curvature(&theta)(&theta, &mut [0.0; 4]);
    assert_eq!((oracle.em_step(&mut [1.0; 4]), oracle.passes()), (Err(Status::Skipped), 4.5));
    let outcome = run(&Schedule(|_| 0.1), &bowl, &theta, Budget { steps: 99, passes: 3.0 }, |_| {});
    assert_eq!((outcome.status, outcome.steps), (Status::StepCap, 3));
}

#[test]
fn a_loss_without_curvature_gets_it_from_its_gradient() {
    /// (θ₁θ₂)²/2, which is flat at 0.
    struct Product;
    impl Objective for Product {
        fn dim(&self) -> usize {
            2
        }

        fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
            let product = theta[0] * theta[1];
            gradient.copy_from_slice(&[product * theta[1], product * theta[0]]);
            product * product / 2.0
        }
    }
    for size in [1e-2, 1.0, 1e6] {
        let hessian = Product.hessian(&[size, 2.0 * size]);
        for (entry, exact) in [((0, 0), 4.0), ((0, 1), 4.0), ((1, 1), 1.0)] {
            assert!((hessian[entry] / (size * size) - exact).abs() < 1e-8, "{size} {entry:?}");
        }
    }
}
