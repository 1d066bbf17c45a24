use std::sync::Arc;

use flatrate_core::conformance::check_objective;
use flatrate_core::vector::{distance, norm};
use flatrate_core::{Objective, Seed};
use flatrate_graph::{Expr, Loss, dot, logsumexp, matmul, softmax, sum};
use flatrate_kernels::simd::{levels, with_level};

use crate::{on_rows, trace};

/// Forty random operations on θ and x, which keep their values moderate and within domains.
fn random_loss(seed: Seed, theta: &[Expr], x: &[Expr]) -> Expr {
    let (mut uniform, mut pool) = (seed.uniforms(), [theta, x].concat());
    let mut below = |count: usize| (uniform() * count as f64) as usize;
    for _ in 0..40 {
        let picks: Vec<_> = (0..5).map(|_| pool[below(pool.len())].clone()).collect();
        let (a, b, c) = (&picks[0], &picks[1], &picks[2]);
        // Unbounded squares would compound, until differences of the gradient were too coarse.
        let positive = 2.0 * a.tanh().square() + 0.5;
        pool.push(match below(26) {
            0 => a + b,
            1 => a - 0.3 * b,
            2 => a * b.tanh(),
            3 => b / positive,
            4 => a.sin().exp(),
            5 => positive.ln(),
            6 => a.square().ln_1p(),
            7 => positive.sqrt(),
            8 => a.sigmoid(),
            9 => a.softplus(),
            10 => a.cos(),
            11 => a.erf(),
            12 => a.ln_cosh(),
            13 => positive.pow(b.tanh()),
            14 => positive.pow(-1.5) + a.tanh().pow(3.0) + positive.pow(-2.0),
            15 => logsumexp(&picks[..2 + below(4)]),
            16 => softmax(&picks).remove(below(5)),
            17 => dot(&theta[..x.len()], x) / 2.0 + c.tanh(),
            18 => sum(&matmul(theta, x, x.len()).iter().map(Expr::tanh).collect::<Vec<_>>()),
            19 => x[0].less(0.2).select(a, b),
            // Finite differences of the gradient must not straddle a kink, so the rows place it.
            20 => (&x[1] * positive).relu(),
            21 => (&x[2] * positive).abs(),
            22 => (&x[3] * positive + b).max(b),
            23 => (&x[0] * positive + b).min(b),
            24 => x[1].less(0.0).select(c, (&x[1] * positive).sqrt()),
            _ => -(a.tanh() * b.tanh() * c),
        });
    }
    sum(&pool[pool.len() - 12..]) + dot(&theta[..x.len()], x).sin()
}

#[test]
fn random_graphs_agree_with_finite_differences() {
    for case in 0..300 {
        let seed = Seed::new(case);
        let graph = trace(8, 4, |theta, x| random_loss(seed, theta, x));
        let theta = seed.child("theta").direction(8);
        let rows = graph.stream(&theta, 1 + 7 * case as usize, seed.child("rows"));
        let loss = Loss::new(graph, Arc::new(rows), false).relative_to(&[0.1; 8]);
        check_objective(&loss, &theta).unwrap_or_else(|fault| panic!("case {case}: {fault}"));
    }
}

/// All that a loss can say at `theta`.
fn answers(loss: &Loss, theta: &[f64]) -> Vec<f64> {
    let (mut gradient, mut product, mut values) = (theta.to_vec(), theta.to_vec(), [0.0; 2]);
    let value = loss.value_gradient(theta, &mut gradient);
    loss.curvature(theta)(theta, &mut product);
    loss.values(&theta.repeat(2), &mut values);
    let hessian = loss.hessian(theta).col_as_slice(0).to_vec();
    [vec![value, loss.constant()], values.to_vec(), gradient, product, hessian].concat()
}

#[test]
fn threads_change_no_bit() {
    let graph = trace(8, 4, |theta, x| random_loss(Seed::new(1), theta, x));
    let theta = Seed::new(2).direction(8);
    let with = |parallel| {
        let rows = graph.stream(&theta, 150_001, Seed::new(3)).collect(parallel);
        answers(&Loss::new(graph.clone(), Arc::new(rows), parallel).relative_to(&[0.0; 8]), &theta)
    };
    for threads in [1, 2, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| with(true)), with(false));
    }
}

#[test]
fn instruction_sets_agree() {
    for seed in (0..20).map(Seed::new) {
        let graph = trace(8, 4, |theta, x| random_loss(seed, theta, x));
        let (theta, rows) = (seed.direction(8), graph.stream(&[0.0; 8], 700, seed).collect(false));
        let loss = Loss::new(graph, Arc::new(rows), false);
        let best = answers(&loss, &theta);
        for (name, level) in levels() {
            let gap = distance(&with_level(level, || answers(&loss, &theta)), &best);
            assert!(gap <= 1e-12 * norm(&best), "{name}: {gap}");
        }
    }
}

#[test]
fn layers_of_every_size_have_the_right_derivatives() {
    // The last is too large for the Hessian to be one program.
    for (units, inputs) in (1..=9).flat_map(|u| (1..=9).map(move |i| (u, i))).chain([(25, 30)]) {
        let graph = trace(units * inputs, inputs, |theta, x| {
            sum(&matmul(theta, x, inputs).iter().map(Expr::sin).collect::<Vec<_>>()).square()
        });
        let theta = Seed::new(1).direction(units * inputs);
        let rows = graph.stream(&theta, 333, Seed::new(2)).collect(false);
        let by_hand = |row| {
            let x: Vec<f64> = rows.row(row).collect();
            let units = theta.chunks(inputs).map(|w| flatrate_core::vector::dot(w, &x).sin());
            units.sum::<f64>().powi(2) / 333.0
        };
        let expected: f64 = (0..333).map(by_hand).sum();
        let loss = Loss::new(graph, Arc::new(rows), false);
        assert!((loss.value(&theta) / expected - 1.0).abs() < 1e-13);
        check_objective(&loss, &theta).unwrap();
    }
}

#[test]
fn a_branch_not_taken_poisons_nothing() {
    type Branch = fn(&Expr, &Expr) -> Expr;
    let branches: [Branch; 5] = [
        |theta, x| (theta * x).ln(),
        |theta, x| (theta * x).sqrt() * theta,
        |theta, x| theta.square() * x.ln(),
        |theta, x| (theta / x).pow(1.5).tanh(),
        |theta, x| (-1e3 * theta * (x - 0.999)).exp(),
    ];
    for branch in branches {
        let guarded =
            trace(1, 1, |theta, x| x[0].less_equal(0.0).select(0.0, branch(&theta[0], &x[0])));
        let plain = trace(1, 1, |theta, x| branch(&theta[0], &x[0]) / 3.0);
        let found = answers(&on_rows(&guarded, &[-2.0, 1.0, 0.0]), &[0.8]);
        let expected = answers(&on_rows(&plain, &[1.0]), &[0.8]);
        assert!(distance(&found, &expected) <= 1e-12 * norm(&expected), "{found:?} {expected:?}");
    }
    // Nor does a part of it that depends on θ alone.
    let graph = trace(1, 1, |t, x| x[0].less(0.0).select(t[0].sqrt() * &x[0], t[0].square()));
    assert_eq!(answers(&on_rows(&graph, &[1.0]), &[-1.0]), [1.0, 0.0, 1.0, 1.0, -2.0, -2.0, 2.0]);
    assert!(on_rows(&graph, &[-1.0]).value(&[-1.0]).is_nan());
}
