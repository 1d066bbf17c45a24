use flatrate_core::Objective;
use flatrate_graph::{Builder, Expr, GraphError, Limit, dot, matmul, sum};

use crate::{on_rows, trace};

#[test]
fn all_spellings_of_a_dot_product_give_one_graph() {
    type Spelling = fn(&[Expr], &[Expr]) -> Expr;
    let spellings: [Spelling; 5] = [
        |w, x| dot(x, w),
        |w, x| matmul(w, x, 6).remove(0),
        |w, x| (1..6).fold(0.0 + &w[0] * &x[0], |sum, j| sum + &x[j] * &w[j]),
        |w, x| (0..5).rev().fold(&w[5] * &x[5], |sum, j| &w[j] * &x[j] + sum),
        |w, x| (dot(&w[..3], &x[..3]) * 2.0 + 2.0 * dot(&w[3..], &x[3..])) / 2.0,
    ];
    let digests = spellings.map(|spell| trace(6, 6, |w, x| spell(w, x).tanh()).digest());
    assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:?}");
    assert_ne!(trace(6, 6, |w, x| dot(w, x).sin()).digest(), digests[0]);
    assert_ne!(trace(6, 6, |w, x| (dot(w, x) * 1.0000001).tanh()).digest(), digests[0]);
}

#[test]
fn constants_fold() {
    let three = Builder::default().constant(3.0);
    assert_eq!(
        (three.square() + 7.0).sqrt().less(5.0).select(49.0 / &three, 0.0).value(),
        Some(49.0 / 3.0)
    );
}

#[test]
fn depth_needs_no_stack() {
    let graph = trace(1, 1, |theta, x| (0..60_000).fold(&theta[0] * &x[0], |y, _| y.abs() + &x[0]));
    let mut slope = [0.0];
    assert_eq!(on_rows(&graph, &[2.0]).value_gradient(&[1.0], &mut slope), 120_002.0);
    assert_eq!(slope, [2.0]);
}

#[test]
fn limits_are_refused_as_soon_as_they_are_passed() {
    let refused = |record: fn(&Builder)| {
        let builder = Builder::default();
        record(&builder);
        let Err(GraphError::TooLarge(limit)) = builder.check() else { panic!("it is accepted") };
        limit
    };
    assert_eq!(refused(|b| _ = b.parameters("w", &[usize::MAX, 2])), Limit::Parameters);
    assert_eq!(refused(|b| _ = b.fields(usize::MAX)), Limit::Fields);
    assert_eq!(refused(|b| (0..10_001).for_each(|_| _ = b.normal())), Limit::Variates);
    let outer = |b: &Builder| _ = matmul(&b.parameters("w", &[50_000]).0, &b.fields(10_000), 1);
    assert_eq!(refused(outer), Limit::Operations);
}

#[test]
fn mistakes_are_named() {
    type Parts = fn(&Builder, [Expr; 4]) -> (Vec<Expr>, Expr, Expr);
    let cases: [(&str, Parts); 9] = [
        ("loss uses the truth", |_, [t, s, x, z]| (vec![z], &t * x - s, t)),
        ("loss uses a random draw", |_, [t, _, _, z]| (vec![z.clone()], &t * z, t)),
        ("row uses θ", |_, [t, _, x, z]| (vec![z + &t], &t * x, t)),
        ("penalty uses a field", |_, [t, _, x, z]| (vec![z], t * &x, x)),
        ("has 2 numbers, but the loss takes 1", |_, [t, s, x, z]| (vec![z, s], &t * x, t)),
        ("no random draw", |_, [t, s, x, _]| (vec![s], &t * x, t)),
        ("does not depend on θ", |_, [t, _, x, z]| (vec![z], x, t)),
        ("another model", |_, [t, _, _, z]| (vec![z], &t * Builder::default().normal(), t)),
        ("a choice needs", |b, [t, _, x, _]| (vec![b.choice(&[])], sum(&[t.clone(), x]), t)),
    ];
    for (message, parts) in cases {
        let builder = Builder::default();
        let (mut theta, mut truth) = builder.parameters("w", &[]);
        let leaves =
            [theta.remove(0), truth.remove(0), builder.fields(1).remove(0), builder.normal()];
        let (row, loss, penalty) = parts(&builder, leaves);
        let error = builder.finish(&row, &loss, penalty).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// The Python package's tests trace the same model from NumPy, and read the same file.
#[test]
fn rust_and_python_give_the_same_graph() {
    let builder = Builder::default();
    let (slopes, true_slopes) = builder.parameters("slopes", &[2, 3]);
    let log_scale = builder.parameters("log_scale", &[]).0.remove(0);
    let x = vec![builder.normal(), builder.normal(), builder.normal()];
    let means = matmul(&true_slopes, &x, 3);
    let line = builder.choice(&[1.0, 3.0].map(|weight| builder.constant(weight)));
    let row = [x, vec![line.pick(&means) + builder.normal()]].concat();

    let (x, y) = (builder.fields(3), builder.fields(1).remove(0));
    let exponent = |mean: Expr| -((&y - mean) / log_scale.exp()).square() / 2.0;
    let exponents: Vec<_> = matmul(&slopes, &x, 3).into_iter().map(exponent).collect();
    let loss = &log_scale - flatrate_graph::logsumexp(&exponents);
    let graph = builder.finish(&row, &loss, dot(&slopes, &slopes) / builder.size()).unwrap();
    assert_eq!(graph.digest(), include_str!("two_lines.sha256").trim());
}
