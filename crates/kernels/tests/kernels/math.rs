use flatrate_kernels::math;
use flatrate_kernels::prelude::*;

use crate::{on_every_level, rng, uniform};

/// An unevaluated sum of two numbers, good to about 30 digits.
#[derive(Clone, Copy)]
struct Long(f64, f64);

impl Long {
    fn of(x: f64) -> Self {
        Self(x, 0.0)
    }

    fn sum(a: f64, b: f64) -> Self {
        let part = (a + b) - a;
        Self(a + b, (a - ((a + b) - part)) + (b - part))
    }

    fn add(self, other: Self) -> Self {
        let high = Self::sum(self.0, other.0);
        Self::sum(high.0, high.1 + self.1 + other.1)
    }

    fn plus(self, x: f64) -> Self {
        self.add(Self::of(x))
    }

    fn times(self, other: Self) -> Self {
        let high = self.0 * other.0;
        Self::sum(high, self.0.mul_add(other.0, -high) + self.0 * other.1 + self.1 * other.0)
    }

    fn over(self, other: Self) -> Self {
        let high = self.0 / other.0;
        Self::sum(high, self.add(other.times(Self::of(-high))).0 / other.0)
    }

    /// eˣ − 1, by a Taylor series at x/4096 and twelve doublings.
    fn exp_m1(x: f64) -> Self {
        let small = Self::of(x / 4096.0);
        let step = |sum: Self, k: i32| sum.plus(1.0).times(small).over(Self::of(k.into()));
        let series = (1..20).rev().fold(Self::of(0.0), step);
        (0..12).fold(series, |t, _| t.times(t.plus(2.0)))
    }

    /// ln(1 + self), by one Newton step from the library's value.
    fn ln_1p(self) -> Self {
        let guess = self.0.ln_1p();
        let back = Self::exp_m1(guess);
        Self::sum(guess, self.add(Self(-back.0, -back.1)).0 / (1.0 + back.0))
    }
}

macro_rules! scalar {
    ($function:path) => {
        |x: f64| dispatch!(simd => $function(Pack([splat(simd, x)])).0[0][3])
    };
}

/// Sizes from 10^`low` to 10^`high`, and more of them below 3, where the branches of a formula meet.
fn sizes(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let mut rng = rng(1);
    (0..60_000).map(move |i| match i % 3 {
        0 => 10f64.powf(low + (high - low) * uniform(&mut rng)),
        1 => uniform(&mut rng),
        _ => 3.0 * uniform(&mut rng),
    })
}

fn assert_within_4_ulp(
    points: impl Iterator<Item = f64>,
    ours: impl Fn(f64) -> f64,
    exact: impl Fn(f64) -> Long,
) {
    let cases: Vec<_> = points.map(|x| (x, exact(x))).collect();
    on_every_level(|level| {
        for &(x, exact) in &cases {
            let ulps = exact.plus(-ours(x)).0.abs() / (exact.0.abs().next_up() - exact.0.abs());
            assert!(ulps <= 4.0, "{ulps} ULP at {x} with {level}");
        }
    });
}

#[test]
fn exp_is_within_4_ulp() {
    let exact = |x: f64| {
        let grown = Long::exp_m1(x.abs()).plus(1.0);
        if x < 0.0 { Long::of(1.0).over(grown) } else { grown }
    };
    assert_within_4_ulp(sizes(-20.0, 2.85).flat_map(|x| [x, -x]), scalar!(math::exp), exact);
}

#[test]
fn ln_is_within_4_ulp() {
    let exact = |x: f64| match x < 0.01 {
        true => Long::of(1.0).over(Long::of(x)).plus(-1.0).ln_1p().times(Long::of(-1.0)),
        false => Long::sum(x, -1.0).ln_1p(),
    };
    let near_one = sizes(-15.0, 0.0).map(|x| 1.0 + x);
    assert_within_4_ulp(sizes(-290.0, 290.0).chain(near_one), scalar!(math::ln), exact);
}

#[test]
fn ln_1p_is_within_4_ulp() {
    let points = sizes(-100.0, 30.0).flat_map(|x| [x, -x]).filter(|&x| x > -1.0);
    assert_within_4_ulp(points, scalar!(math::ln_1p), |x| Long::of(x).ln_1p());
}

#[test]
fn tanh_is_within_4_ulp() {
    let exact = |x: f64| Long::exp_m1(2.0 * x).over(Long::exp_m1(2.0 * x).plus(2.0));
    assert_within_4_ulp(sizes(-30.0, 2.0).flat_map(|x| [x, -x]), scalar!(math::tanh), exact);
}

#[test]
fn ln_cosh_is_within_4_ulp() {
    let exact = |x: f64| {
        let t = Long::exp_m1(x.abs());
        t.times(t).over(t.plus(1.0).times(Long::of(2.0))).ln_1p()
    };
    assert_within_4_ulp(sizes(-30.0, 2.0).flat_map(|x| [x, -x]), scalar!(math::ln_cosh), exact);
}

#[test]
fn the_edges_of_the_range_match_the_library() {
    let edges = [0.0, 5e-324, 1e-310, 709.7, 709.9, 745.0, 746.0, 1e300, f64::INFINITY, f64::NAN];
    let same = |a: f64, b: f64| a == b || (a / b - 1.0).abs() < 1e-14 || a.is_nan() && b.is_nan();
    on_every_level(|level| {
        for x in edges.into_iter().flat_map(|x| [x, -x]) {
            assert!(same(scalar!(math::exp)(x), x.exp()), "exp {x} with {level}");
            assert!(same(scalar!(math::ln)(x), x.ln()), "ln {x} with {level}");
            assert!(same(scalar!(math::tanh)(x), x.tanh()), "tanh {x} with {level}");
            let ln_cosh = if x.abs() < 1.0 { 0.0 } else { x.abs() - std::f64::consts::LN_2 };
            assert!(same(scalar!(math::ln_cosh)(x), ln_cosh), "ln cosh {x} with {level}");
        }
    });
}

#[test]
fn a_sum_of_ln_cosh_keeps_its_relative_accuracy() {
    let points: Vec<f64> = sizes(-30.0, 3.0).collect();
    on_every_level(|level| {
        for scale in [1e-20, 1.0, 100.0] {
            for four in points.as_chunks::<4>().0.iter().map(|four| four.map(|x| x * scale)) {
                let sum =
                    dispatch!(simd => math::ln_cosh_sum(Pack(four.map(|x| splat(simd, x))))[0]);
                let expected: f64 = four.map(scalar!(math::ln_cosh)).iter().sum();
                assert!(
                    (sum - expected).abs() <= 4.0 * f64::EPSILON * expected,
                    "{four:?} with {level}"
                );
            }
        }
    });
}
