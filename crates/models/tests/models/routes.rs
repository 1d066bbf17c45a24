//! Moments, series and real passes give the same answers.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use flatrate_core::vector::{distance, norm, scale};
use flatrate_core::{Objective, Route, Sampling, Seed, Settings};
use flatrate_kernels::simd::{levels, with_level};
use flatrate_kernels::{Chunk, Rows, Shape, Source};
use flatrate_models::{Data, glm, gmm};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::prelude::*;

struct Counted(Rows, Arc<AtomicUsize>);

impl Source for Counted {
    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn visit(&self, chunks: Range<usize>, visitor: &mut dyn FnMut(Chunk)) {
        self.1.fetch_add(usize::from(chunks.start == 0), Relaxed);
        self.0.visit(chunks, visitor);
    }
}

/// The rows, and how many passes over them there have been since the last time of asking.
pub fn counted(rows: Rows) -> (Data, impl Fn() -> usize) {
    let passes = Arc::new(AtomicUsize::new(0));
    (Data::new(Counted(rows, passes.clone()), false), move || passes.swap(0, Relaxed))
}

fn point(dim: usize, length: f64, seed: u64) -> Vec<f64> {
    let mut point = Seed::new(seed).child("point").direction(dim);
    scale(&mut point, length);
    point
}

/// `terms` is the size of the terms that the gradient sums.
fn assert_agree(fast: &dyn Objective, real: &dyn Objective, theta: &[f64], terms: f64) {
    let (mut ours, mut theirs) = (theta.to_vec(), theta.to_vec());
    let value_gap = fast.value_gradient(theta, &mut ours) - real.value_gradient(theta, &mut theirs);
    assert!(value_gap.abs() <= 1e-9 * terms * norm(theta), "values differ by {value_gap}");
    assert!(distance(&ours, &theirs) <= 1e-9 * terms, "{ours:?} is not {theirs:?}");
    let mut values = [0.0; 9];
    fast.values(&theta.repeat(9), &mut values);
    let batch_gap = values[8] - real.value(theta);
    assert!(batch_gap.abs() <= 1e-9 * terms * norm(theta), "a batch differs by {batch_gap}");
    let hessian_gap = (fast.hessian(theta) - real.hessian(theta)).norm_max();
    assert!(hessian_gap <= 1e-9 * terms / norm(theta), "Hessians differ by {hessian_gap}");
    assert!((fast.constant() - real.constant()).abs() <= 1e-12 * real.constant().abs());
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn glm_moments_agree_with_passes(
        (dim, power, count) in (1..9usize, 1..6usize, 1..6000usize),
        signal in prop_oneof![Just(0.0), 0.0..10.0],
        (noise, digits, size) in (0.0..3.0, 0..7, -3.0..1.5),
        seed: u64,
    ) {
        let condition = if dim == 1 { 1.0 } else { 10f64.powi(digits) };
        let model = glm::Glm::new(&Settings::from([
            ("dim", dim as f64), ("power", power as f64), ("noise", noise), ("condition", condition),
        ])).unwrap();
        let truth = point(dim, signal, !seed);
        let stream = || model.stream(&truth, count, Seed::new(seed));
        let rows = stream().collect(false);
        let fast = glm::loss(Data::new(stream(), false), power, Route::Fastest);
        let real = glm::loss(Data::new(rows.clone(), false), power, Route::Rows);
        // At the truth the gradient's terms cancel the most.
        for theta in [point(dim, 10f64.powf(size), seed), truth.clone()].iter().filter(|t| norm(t) > 0.0) {
            let term = |index| {
                let row: Vec<f64> = rows.row(index).collect();
                let z = flatrate_core::vector::dot(&row, theta).abs();
                let p = power as i32;
                f64::from(p) * (z.powi(p) + row[dim].abs()) * z.powi(p - 1) * norm(&row[..dim])
            };
            assert_agree(&*fast, &*real, theta, (0..count).map(term).sum::<f64>() / count as f64);
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn gmm_series_agrees_with_passes(
        (dim, count) in (1..5usize, 150_000..200_000usize),
        (noise, signal) in ((-3.0..3.0).prop_map(|x| 10f64.powf(x)), prop_oneof![Just(0.0), 0.0..2.0]),
        seed: u64,
    ) {
        let truth = point(dim, signal * noise, !seed);
        let (data, passes) = counted(gmm::stream(&truth, noise, count, Seed::new(seed)).collect(false));
        let [fast, real] = [Route::Fastest, Route::Rows].map(|route| gmm::loss(data.clone(), noise, route));
        // Out through the edge of the bound.
        for step in 0..16 {
            let theta = point(dim, noise * (1e-6 + 0.015 * f64::from(step)), seed);
            assert_agree(&*fast, &*real, &theta, norm(&theta) / (noise * noise));
        }
        passes();
        fast.value(&point(dim, 0.01 * noise, seed));
        prop_assert_eq!(passes(), 0);
    }
}

#[test]
fn the_series_is_gathered_only_when_needed_and_left_when_its_bound_fails() {
    let mut rows = gmm::stream(&[0.0; 2], 1.0, 100_000, Seed::new(1)).collect(false);
    rows.push(&[300.0, 0.0]);
    let (data, passes) = counted(rows);
    let [fast, real] =
        [Route::Fastest, Route::Rows].map(|route| gmm::loss(data.clone(), 1.0, route));
    let passes_at = |theta: [f64; 2]| (fast.value(&theta), passes()).1;
    assert_eq!(passes_at([0.5, 0.0]), 1);
    assert_eq!(passes_at([1e-4, 0.0]), 2);
    assert_eq!(passes_at([2e-4, 0.0]), 0);
    // Within reach on Gaussian rows, but the outlier breaks the bound.
    assert_eq!(passes_at([0.02, 0.0]), 1);
    let points = [0.5, 0.0, 1e-4, 0.0, 0.02, 0.0];
    let mut values = [0.0; 3];
    fast.values(&points, &mut values);
    assert_eq!([values[0], values[2]], [real.value(&points[..2]), real.value(&points[4..])]);
    assert!((values[1] - real.value(&points[2..4])).abs() < 1e-20);
}

#[test]
fn moments_give_way_to_rows_on_collinear_or_extreme_features() {
    for (unit, theta) in [(1.0, [1e6, -1e6]), (1e-90, [1e90, 0.0]), (1e90, [1e-90, 0.0])] {
        let mut rows = Rows::new(2, true);
        let mut normal = Seed::new(2).normals();
        for _ in 0..500 {
            let x = normal();
            rows.push(&[x * unit, (x + 1e-6 * normal()) * unit, normal()]);
        }
        let data = Data::new(rows, false);
        let value = |route| glm::loss(data.clone(), 2, route).value(&theta);
        assert_eq!(value(Route::Fastest), value(Route::Rows));
    }
}

#[test]
fn methods_may_share_a_lazy_series_across_threads() {
    let model = gmm::ENTRY.build(&Settings::from([("dim", 2.0)])).unwrap();
    let sampling = Sampling::new(300_000, 0.0, Seed::new(3));
    let expected = model.sample(&[0.0; 2], &sampling).training.value(&[0.01, 0.02]);
    let loss = model.sample(&[0.0; 2], &Sampling { parallel: true, ..sampling }).training;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    assert!(
        pool.install(|| (0..64).into_par_iter().all(|_| loss.value(&[0.01, 0.02]) == expected))
    );
}

#[test]
fn every_instruction_set_gives_the_same_trial_up_to_rounding() {
    let signal = Settings::from([("dim", 3.0), ("signal", 0.7)]);
    let hard = signal.clone().with("power", 3.0).with("condition", 10.0).with("tails", 5.0);
    for model in [gmm::ENTRY.build(&signal), glm::ENTRY.build(&signal), glm::ENTRY.build(&hard)] {
        let (model, theta) = (model.unwrap(), point(3, 0.8, 4));
        let sampling = Sampling { route: Route::Rows, ..Sampling::new(999, 0.0, Seed::new(4)) };
        let draw = || model.sample(&model.truth(Seed::new(5)), &sampling).training;
        let mut expected = vec![0.0; 3];
        let value = draw().value_gradient(&theta, &mut expected);
        for (name, level) in levels() {
            let mut gradient = vec![0.0; 3];
            let found = with_level(level, || draw().value_gradient(&theta, &mut gradient));
            assert!((found - value).abs() + distance(&gradient, &expected) < 1e-12, "{name}");
        }
    }
}
