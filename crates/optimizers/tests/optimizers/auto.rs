//! The promises of `auto`.

use flatrate_core::eigen::extremes;
use flatrate_core::vector::{dot, norm};
use flatrate_core::{Objective, Optimizer, Path, Seed, Status};
use flatrate_optimizers::{Auto, Lbfgs};

use crate::assert_near;
use crate::losses::{Curve, Moved, Radial, Ridges, Rosenbrock, WithEm};

#[track_caller]
fn minimum(loss: &dyn Objective, start: &[f64]) -> Vec<f64> {
    let outcome = Path::of(&Auto, loss, start, 2000).outcome;
    assert_eq!(outcome.status, Status::Converged, "from {start:?}: {outcome:?}");
    outcome.theta
}

/// Least squares whose rows come in pairs with opposite residuals, so that `truth` is exact.
fn regression(truth: &[f64], residual: f64, mut row: impl FnMut() -> Vec<f64>) -> Ridges {
    let pair = |_| {
        let row = row();
        let fitted = dot(&row, truth);
        [residual, -residual].map(|residual| (0.5, row.clone(), fitted + residual, 2))
    };
    Ridges((0..2 * truth.len() + 10).flat_map(pair).collect())
}

#[test]
fn it_gets_all_digits_where_values_drown_in_rounding() {
    let loss = Moved { level: 1e6, ..Moved::not(&Rosenbrock) };
    assert_near(&minimum(&loss, &[-1.2, 1.0]), &[1.0, 1.0], 1e-13);
    for (dim, residual) in [(1, 100.0), (5, 1e-6), (5, 100.0), (80, 100.0)] {
        let truth = Seed::new(1).direction(dim);
        let mut normal = Seed::new(2).normals();
        let loss = regression(&truth, residual, || (0..dim).map(|_| normal()).collect());
        assert_near(&minimum(&loss, &vec![0.0; dim]), &truth, 1e-12);
    }
}

#[test]
fn it_gets_nine_digits_from_columns_that_are_badly_scaled_and_nearly_collinear() {
    for seed in 0..20 {
        let (truth, mut normal) = ([2e7, -3e-7, 0.5], Seed::new(seed).normals());
        let loss = regression(&truth, 1.0, || {
            let shared = normal();
            [1e-7, 1e7, 1.0].map(|unit| unit * (shared + 1e-3 * normal())).to_vec()
        });
        let found = minimum(&loss, &[0.0; 3]);
        (0..3).for_each(|i| assert_near(&[found[i] / truth[i]], &[1.0], 1e-9));
    }
}

#[test]
fn it_leaves_a_maximum_and_a_saddle_that_it_starts_on() {
    let well = Ridges::polynomial(&[(1.0, 4), (-2.0, 2)]);
    for unit in [1e-9, 1.0, 1e9] {
        let loss = Moved { unit, level: 5.0, ..Moved::not(&well) };
        assert_near(&[minimum(&loss, &[0.0])[0].abs() / unit], &[1.0], 1e-12);
    }
    for dim in [2, 100] {
        let mut terms: Vec<_> = (0..dim).map(|i| (1.0 + f64::from(i), 2)).collect();
        terms[0] = (-2.0, 2);
        let mut saddle = Ridges::diagonal(&terms);
        saddle.0.push((1.0, saddle.0[0].1.clone(), 0.0, 4));
        // From the saddle, and from a start whose gradients never point off its ridge.
        for away in [0.0, 1.0] {
            let start: Vec<f64> = (0..dim).map(|i| away * f64::from(i)).collect();
            let found = minimum(&saddle, &start);
            assert_near(&[found[0].abs(), norm(&found[1..])], &[1.0, 0.0], 1e-10);
        }
    }
}

#[test]
fn it_leaves_a_stationary_point_without_curvature() {
    let shelf = Ridges::polynomial(&[(1.0, 6), (-2.0, 3)]);
    for start in [0.0, -0.01, -0.3, -2.0] {
        assert_near(&minimum(&shelf, &[start]), &[1.0], 1e-12);
    }
    let mut beside_a_bowl = Ridges::diagonal(&[(1.0, 4), (-2.0, 3), (1.0, 2)]);
    beside_a_bowl.0.push((1.0, vec![0.0, 1.0, 0.0], 0.0, 6));
    for start in [[0.0; 3], [0.0, -0.2, 1.0]] {
        assert_near(&minimum(&beside_a_bowl, &start), &[0.0, 1.0, 0.0], 1e-6);
    }
    let plateau = Ridges::polynomial(&[(2.0, 6), (-3.0, 4)]);
    assert_near(&[minimum(&plateau, &[0.0])[0].abs()], &[1.0], 1e-12);
}

#[test]
fn it_stops_at_a_flat_minimum() {
    let quartic = Ridges::polynomial(&[(0.25, 4)]);
    assert_eq!(Path::of(&Auto, &quartic, &[0.0], 10).iterates, [[0.0]]);
    assert_near(&minimum(&quartic, &[1.0]), &[0.0], 1e-12);
    let raised = Moved { level: 1.0, shift: 3.0, ..Moved::not(&quartic) };
    assert_near(&minimum(&raised, &[1.0]), &[3.0], 1e-12);
    assert_near(&minimum(&Ridges::powell(), &[3.0, -1.0, 0.0, 1.0]), &[0.0; 4], 1e-6);
}

#[test]
fn it_stays_near_its_start_along_a_direction_that_does_not_matter() {
    for seed in 0..20 {
        let mut normal = Seed::new(seed).normals();
        let twins = regression(&[1.0, 2.0], 1.0, || vec![normal(); 2]);
        assert_near(&minimum(&twins, &[0.0; 2]), &[1.5, 1.5], 1e-9);
    }
}

#[test]
fn it_crosses_a_stretch_without_curvature() {
    let huber = Curve(|x| match x.abs() {
        size if size <= 1.0 => [x * x / 2.0, x, 1.0],
        size => [size - 0.5, x.signum(), 0.0],
    });
    assert_near(&minimum(&huber, &[1234.5]), &[0.0], 1e-12);
    let log_cosh = Curve(|x| [x.cosh().ln(), x.tanh(), x.cosh().powi(-2)]);
    assert_near(&minimum(&log_cosh, &[200.0]), &[0.0], 1e-12);
}

#[test]
fn it_follows_the_same_path_in_any_units_and_about_any_origin() {
    let radial = Radial { weights: vec![1.0, 4.0, 30.0, 9.0], degree: 4.0 };
    let start = [3.0, -1.0, 0.5, 1.0];
    for loss in [&radial as &dyn Objective, &Ridges::powell()] {
        let plain = Path::of(&Auto, loss, &start, 5);
        let same = || Moved::not(loss);
        for moved in [
            Moved { unit: 1e-6, height: 1e12, ..same() },
            Moved { unit: 1e6, height: 1e-24, ..same() },
            Moved { shift: 17.0, ..same() },
            Moved { shift: -3.0, level: -40.0, ..same() },
        ] {
            let run = Path::of(&Auto, &moved, &moved.outwards(&start), 5);
            assert_eq!(run.passes, plain.passes);
            for (theta, expected) in run.iterates.iter().zip(&plain.iterates) {
                assert_near(&moved.inwards(theta), expected, 1e-7);
            }
        }
    }
}

/// The passes until θ is within `share` of its first distance from 0.
fn passes_to_shrink(method: &dyn Optimizer, loss: &dyn Objective, share: f64) -> f64 {
    let run = Path::of(method, loss, &Seed::new(3).direction(loss.dim()), 1000);
    run.passes[run.iterates.iter().position(|theta| norm(theta) <= share).unwrap()]
}

#[test]
fn it_lands_on_the_centre_of_a_power_law_in_four_passes() {
    for degree in [4.0, 6.0, 8.0] {
        let radial = Radial { weights: vec![0.3; 5], degree };
        let loss = Moved { level: -2.0, ..Moved::not(&radial) };
        assert_eq!(passes_to_shrink(&Auto, &loss, 0.003), 4.0, "degree {degree}");
    }
    assert_eq!(passes_to_shrink(&Auto, &Radial { weights: vec![7.0; 5], degree: 2.0 }, 1e-14), 3.0);
}

#[test]
fn it_lands_on_a_ring_of_minima_and_not_beyond() {
    let run = Path::of(&Auto, &Ridges::polynomial(&[(1.0, 4), (-2.0, 2)]), &[3.0], 2);
    assert_near(&run.iterates[2], &[1.0], 0.01);
    assert_eq!(run.passes[2], 4.0);
}

#[test]
fn it_ends_an_ill_conditioned_quadratic_in_little_more_than_d_passes() {
    let loss = Radial { weights: (0..12).map(|i| 2.0_f64.powi(i)).collect(), degree: 2.0 };
    assert!(passes_to_shrink(&Auto, &loss, 1e-6) <= 18.0);
}

#[test]
fn it_needs_under_half_the_passes_of_lbfgs_far_down_an_ill_conditioned_power_law() {
    let lbfgs = Lbfgs { memory: 30, c2: 0.9, first: 0.3 };
    for degree in [4.0, 6.0] {
        let loss = Radial { weights: vec![1.0, 3.0, 10.0, 30.0, 100.0], degree };
        let [ours, theirs] =
            [&Auto as &dyn Optimizer, &lbfgs].map(|m| passes_to_shrink(m, &loss, 1e-4));
        assert!(ours <= theirs / 2.0, "degree {degree}: {ours} against {theirs}");
    }
}

#[test]
fn it_never_raises_the_loss_and_always_stops_by_itself() {
    for seed in (0..300).map(Seed::new) {
        let (mut normal, dim) = (seed.normals(), 1 + usize::from(seed.bytes()[0] % 5));
        // Enough even powers to bound it below, then lower terms of either sign.
        let powers = std::iter::repeat_n(6, dim + 2).chain([4, 3, 2, 2, 1]);
        let ridges = powers.map(|power| {
            let weight = if power == 6 { normal().exp() } else { normal() };
            (weight, (0..dim).map(|_| normal()).collect(), normal(), power)
        });
        let loss = Ridges(ridges.collect());
        let start: Vec<f64> = (0..dim).map(|_| normal() * (2.0 * normal()).exp()).collect();
        let run = Path::of(&Auto, &loss, &start, 2000);
        assert_eq!(run.outcome.status, Status::Converged);
        let values: Vec<f64> = run.iterates.iter().map(|theta| loss.value(theta)).collect();
        assert!(values.windows(2).all(|two| two[1] <= two[0] + 1e-12 * two[0].abs().max(1.0)));
        let (lowest, highest) = extremes(&loss.hessian(&run.outcome.theta));
        let mut gradient = vec![0.0; dim];
        loss.gradient(&run.outcome.theta, &mut gradient);
        assert!(lowest > 0.0 && norm(&gradient) <= 1e-11 * highest, "{:?}", run.outcome);
    }
}

#[test]
fn it_opens_with_one_em_step_unless_that_stays_or_breaks() {
    let well = WithEm(Ridges::polynomial(&[(0.05, 4), (-0.1, 2)]));
    let run = Path::of(&Auto, &well, &[2.0], 100);
    assert_near(&[run.iterates[1][0], run.outcome.theta[0]], &[0.8, 1.0], 1e-14);
    assert_eq!(run.passes[1..3], [1.0, 4.0]);
    assert_near(&[minimum(&well, &[0.0])[0].abs()], &[1.0], 1e-12);
    let broken = Path::of(&Auto, &WithEm(Curve(|_| [f64::NAN; 3])), &[1.0], 10).outcome;
    assert_eq!((broken.status, broken.theta), (Status::Stalled, vec![1.0]));
}
