//! The sample loss (1/2n) Σ (y − (xᵀθ)ᵖ)², by rows or by exact moments.

use flatrate_core::{Objective, Route};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{BlockLink, Moments, Polynomial, Power, Shape, monomial_count};

use crate::routed::{Routed, Shortcut, TOLERANCE};
use crate::{Data, RowLoss};

/// How much larger than their sum a polynomial's terms may be, given some ULPs of error in each.
pub(super) const LARGEST_CANCELLATION: f64 = TOLERANCE / (16.0 * f64::EPSILON);
const MOST_MOMENTS: f64 = 250_000.0;

/// The loss on given rows, which have a response, less the constant ½·mean y².
///
/// Its values keep their relative accuracy near θ = 0. [`Route::Fastest`] uses moments where they
/// are cheaper. Where the model fits y closely, use [`residual_loss`].
pub fn loss(data: Data, power: usize, route: Route) -> Box<dyn Objective> {
    let rows = by_rows(data.clone(), power, false);
    Box::new(if route == Route::Fastest && moments_pay(data.source.shape(), power) {
        let powers = [Power::TimesResponse(power), Power::Plain(2 * power)];
        let moments = Moments::gather(data.pass(), &powers);
        let constant = moments.response_square() / 2.0;
        Routed::new(rows, Expansion::of(&moments, power), move || constant)
    } else {
        Routed::new(rows, None, move || data.pass().mean_squares()[data.source.shape().dim] / 2.0)
    })
}

/// The whole loss on given rows, from the residuals, by real passes.
///
/// Its values keep their relative accuracy however closely the model fits y.
pub fn residual_loss(data: Data, power: usize) -> Box<dyn Objective> {
    by_rows(data, power, true)
}

fn by_rows(data: Data, power: usize, with_constant: bool) -> Box<dyn Objective> {
    assert!(power > 0 && data.source.shape().response, "the GLM needs p ≥ 1 and a response");
    match power {
        2 => Box::new(RowLoss { data, link: SquaredError::<true> { power, with_constant } }),
        _ => Box::new(RowLoss { data, link: SquaredError::<false> { power, with_constant } }),
    }
}

/// Whether moments beat passes over a typical trial, in multiply-adds.
pub(super) fn moments_pay(shape: Shape, power: usize) -> bool {
    let (rows, dim) = (shape.rows as f64, shape.dim as f64);
    let count = monomial_count(shape.dim, 2 * power) + monomial_count(shape.dim, power);
    let pass = 3.0 * dim + 8.0;
    // The fast methods need some hundred passes together, and gradient descent a multiple of √(n/d).
    let passes = 200.0 + (rows / dim).sqrt();
    let step = LANES as f64 * dim * monomial_count(shape.dim, 2 * power - 1);
    count <= MOST_MOMENTS && count <= passes * pass && step <= rows * pass
}

/// ½(y − zᵖ)², with or without ½y². The papers' p = 2 gets code of its own.
struct SquaredError<const QUADRATIC: bool> {
    power: usize,
    with_constant: bool,
}

impl<const QUADRATIC: bool> SquaredError<QUADRATIC> {
    #[inline(always)]
    fn power(&self) -> usize {
        if QUADRATIC { 2 } else { self.power }
    }
}

#[inline(always)]
pub(super) fn raise<S: Simd, const N: usize>(z: Pack<S, N>, power: usize) -> Pack<S, N> {
    let mut product = Pack::splat(z.simd(), 1.0);
    for _ in 0..power {
        product = product * z;
    }
    product
}

impl<const QUADRATIC: bool> BlockLink for SquaredError<QUADRATIC> {
    const SHORT: bool = QUADRATIC;

    #[inline(always)]
    fn value<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        let mean = raise(z, self.power());
        if self.with_constant { (mean - y) * (mean - y) * 0.5 } else { mean.mul_sub(0.5, y) * mean }
    }

    #[inline(always)]
    fn slope<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        let below = raise(z, self.power() - 1);
        below.mul_sub(z, y) * (below * self.power() as f64)
    }

    #[inline(always)]
    fn curvature<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        if self.power() == 1 {
            return Pack::splat(z.simd(), 1.0);
        }
        let (p, below) = (self.power() as f64, raise(z, self.power() - 2));
        (below * z * z).mul_sub(p * (2.0 * p - 1.0), y * (p * (p - 1.0))) * below
    }
}

/// The loss multiplied out. It is exact but for rounding, which collinear features amplify.
struct Expansion {
    polynomial: Polynomial,
    degree: i32,
    /// (mean xⱼ²ᵖ)^(1/2p) for each feature.
    norms: Vec<f64>,
}

impl Expansion {
    /// None if the moments overflowed or underflowed.
    fn of(moments: &Moments, power: usize) -> Option<Box<dyn Shortcut>> {
        let degree = 2 * power;
        let means = moments.of_features(degree);
        let terms = [(-1.0, Power::TimesResponse(power)), (0.5, Power::Plain(degree))];
        means.iter().all(|mean| (1e-150..1e150).contains(mean)).then(|| {
            let norms = means.iter().map(|mean| mean.powf(1.0 / degree as f64)).collect();
            let polynomial = Polynomial::new(moments, &terms);
            Box::new(Self { polynomial, degree: degree as i32, norms }) as _
        })
    }
}

impl Shortcut for Expansion {
    fn polynomial(&self, _: &[f64]) -> Option<&Polynomial> {
        Some(&self.polynomial)
    }

    /// By Minkowski's inequality the terms of mean z²ᵖ add up to at most (Σ |θⱼ|·normⱼ)²ᵖ.
    fn is_accurate(&self, theta: &[f64], last_term: f64) -> bool {
        let bound: f64 = theta.iter().zip(&self.norms).map(|(x, norm)| x.abs() * norm).sum();
        bound.powi(self.degree) <= LARGEST_CANCELLATION * 2.0 * last_term + f64::MIN_POSITIVE
    }
}
