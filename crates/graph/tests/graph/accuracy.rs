use std::sync::Arc;

use flatrate_core::{Objective, Seed};
use flatrate_graph::{Expr, Loss, dot, logsumexp, softmax};

use crate::{on_rows, trace};

#[test]
fn functions_match_their_definitions_everywhere() {
    type Case = (&'static str, fn(&Expr) -> Expr, fn(f64) -> f64);
    let cases: [Case; 17] = [
        ("exp", Expr::exp, f64::exp),
        ("ln", Expr::ln, f64::ln),
        ("ln_1p", Expr::ln_1p, f64::ln_1p),
        ("sqrt", Expr::sqrt, f64::sqrt),
        ("tanh", Expr::tanh, f64::tanh),
        ("sin", Expr::sin, f64::sin),
        ("cos", Expr::cos, f64::cos),
        ("erf", Expr::erf, libm::erf),
        ("abs", Expr::abs, f64::abs),
        ("relu", Expr::relu, |x| if x < 0.0 { 0.0 } else { x }),
        ("min", |x| x.min(0.5), |x| if x > 0.5 { 0.5 } else { x }),
        ("sigmoid", Expr::sigmoid, |x| 1.0 / (1.0 + (-x).exp())),
        ("softplus", Expr::softplus, |x| if x > 40.0 { x } else { x.exp().ln_1p() }),
        ("ln_cosh", Expr::ln_cosh, |x| match x.abs() > 40.0 {
            true => x.abs() - 2f64.ln(),
            false => x.sinh().powi(2).ln_1p() / 2.0,
        }),
        ("power 2.5", |x| x.pow(2.5), |x| x.powf(2.5)),
        ("power 7", |x| x.pow(7.0), |x| x.powi(7)),
        ("power -3", |x| x.pow(-3.0), |x| x.powi(-3)),
    ];
    let sizes = [1e-20, 1e-5, 0.3, 1.0, 2.0, 3.0, 5.5, 30.0, 600.0, 9e5, 1e22, f64::INFINITY];
    for (name, traced, exact) in cases {
        let by_row = trace(1, 1, |theta, x| traced(&x[0]) * &theta[0]);
        let hoisted = trace(1, 1, |theta, x| traced(&theta[0]) * &x[0]);
        for x in sizes.into_iter().flat_map(|x| [x, -x]).chain([0.0, f64::NAN]) {
            let found =
                [on_rows(&by_row, &[x]).value(&[1.0]), on_rows(&hoisted, &[1.0]).value(&[x])];
            for (found, exact) in found.map(|found| (found, exact(x))) {
                let is_same = found == exact || found.is_nan() && exact.is_nan();
                assert!(is_same || (found / exact - 1.0).abs() < 5e-14, "{name}({x}) = {found}");
            }
        }
    }
}

#[test]
fn logsumexp_and_softmax_do_not_overflow() {
    let shifted = |theta: &[Expr], x: &[Expr]| [&x[0] + &theta[0], x[1].clone(), x[2].clone()];
    let log = trace(1, 3, |theta, x| logsumexp(&shifted(theta, x)));
    let share = trace(1, 3, |theta, x| softmax(&shifted(theta, x)).remove(0));
    for far in [1e4, -1e4] {
        let (row, mut slope) = ([far, far, f64::NEG_INFINITY], [0.0]);
        let value = on_rows(&log, &row).value_gradient(&[0.0], &mut slope);
        assert_eq!((value, slope), (far + 2f64.ln(), [0.5]));
        let value = on_rows(&share, &row).value_gradient(&[0.0], &mut slope);
        assert_eq!((value, slope), (0.5, [0.25]));
    }
    assert_eq!(on_rows(&log, &[f64::NEG_INFINITY; 3]).value(&[0.0]), f64::NEG_INFINITY);
}

#[test]
fn a_quartic_loss_keeps_its_digits_near_the_reference() {
    let graph = trace(4, 5, |theta, x| (&x[4] - dot(&x[..4], theta).square()).square() / 2.0 + 0.9);
    let rows = Arc::new(graph.stream(&[0.0; 4], 1 << 20, Seed::new(1)).collect(false));
    let loss = Loss::new(graph.clone(), rows.clone(), false).relative_to(&[0.0; 4]);
    let whole = Loss::new(graph, rows.clone(), false);
    for seed in (0..5).map(Seed::new) {
        let theta = seed.point_at(1e-3, &[0.0; 4]);
        // Multiplied out, no constant is there to cancel.
        let term = |row| {
            let x: Vec<f64> = rows.row(row).collect();
            let mean = flatrate_core::vector::dot(&x[..4], &theta).powi(2);
            mean * (mean / 2.0 - x[4])
        };
        let exact = (0..rows.len()).map(term).sum::<f64>() / rows.len() as f64;
        let gap = (loss.value(&theta) - exact).abs();
        let naive = (whole.value(&theta) - whole.value(&[0.0; 4]) - exact).abs();
        println!("value {exact:e}: error {gap:e}, and {naive:e} with the constant");
        // Each row's rounding is about ε/2, and 2²⁰ of them average to a thousandth of that.
        assert!(gap < 2e-3 * f64::EPSILON, "{gap:e}");
        assert!((loss.value(&theta) + loss.constant() - whole.value(&theta)).abs() < 1e-14);
    }
}

#[test]
fn a_reference_where_the_loss_is_not_finite_does_no_harm() {
    let graph = trace(1, 1, |scale, x| (&x[0] / &scale[0]).square() + scale[0].ln());
    let loss = on_rows(&graph, &[1.0, 3.0]).relative_to(&[0.0]);
    assert_eq!((loss.value(&[1.0]), loss.constant()), (5.0, 0.0));
}
