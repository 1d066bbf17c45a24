//! The sample loss ‖θ‖²/2σ² − mean ln cosh(xᵀθ/σ²).

use std::f64::consts::TAU;

use flatrate_core::vector::{dot, scale};
use flatrate_core::{Curvature, Mat, Objective, Route};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{BlockLink, math};

use super::series::{Cutoff, Series};
use crate::routed::Routed;
use crate::{Data, RowLoss};

/// The mean negative log-likelihood of given rows, for a known σ = `noise`, less its constant.
///
/// [`Route::Fastest`] uses a series near θ = 0 if there are enough rows for it to pay.
pub fn loss(data: Data, noise: f64, route: Route) -> Box<dyn Objective> {
    let cutoff = Cutoff::for_data(&data, route);
    with_cutoff(data, noise, cutoff)
}

/// Mean ln cosh(xᵀu) as a function of u, for rows whose coordinates are of about size `noise`.
pub fn mean_ln_cosh(data: Data, noise: f64, route: Route) -> Box<dyn Objective> {
    let cutoff = Cutoff::for_data(&data, route);
    Box::new(routed(data, noise, cutoff, || 0.0))
}

pub(super) fn with_cutoff(data: Data, noise: f64, cutoff: Option<Cutoff>) -> Box<dyn Objective> {
    let (variance, dim, rows) = (noise * noise, data.source.shape().dim, data.clone());
    let constant = move || constant(dim, variance, rows.pass().mean_squares()[..dim].iter().sum());
    Box::new(Likelihood { ln_cosh: routed(data, noise, cutoff, constant), variance })
}

fn routed(
    data: Data,
    noise: f64,
    cutoff: Option<Cutoff>,
    constant: impl Fn() -> f64 + Send + Sync + 'static,
) -> Routed {
    let series = cutoff.map(|cutoff| Box::new(Series::new(data.clone(), cutoff, noise)) as _);
    Routed::new(Box::new(RowLoss { data, link: LnCosh }), series, constant)
}

/// The loss at θ = 0, given the mean of ‖x‖².
pub(super) fn constant(dim: usize, variance: f64, mean_square: f64) -> f64 {
    (mean_square / variance + dim as f64 * (TAU * variance).ln()) / 2.0
}

struct LnCosh;

impl BlockLink for LnCosh {
    #[inline(always)]
    fn value<S: Simd, const N: usize>(&self, z: Pack<S, N>, _: Pack<S, N>) -> Pack<S, N> {
        // A pass only sums the values. Padding adds 0, and fills the first vector last.
        let mut values = Pack::splat(z.simd(), 0.0);
        values.0[0] = math::ln_cosh_sum(z);
        values
    }

    #[inline(always)]
    fn slope<S: Simd, const N: usize>(&self, z: Pack<S, N>, _: Pack<S, N>) -> Pack<S, N> {
        math::tanh(z)
    }

    #[inline(always)]
    fn curvature<S: Simd, const N: usize>(&self, z: Pack<S, N>, _: Pack<S, N>) -> Pack<S, N> {
        let tanh = math::tanh(z);
        (-tanh).mul_add(tanh, 1.0)
    }
}

struct Likelihood {
    /// Mean ln cosh(xᵀu), as a function of u = θ/σ². Its gradient is the EM step.
    ln_cosh: Routed,
    variance: f64,
}

impl Likelihood {
    fn natural(&self, theta: &[f64]) -> Vec<f64> {
        theta.iter().map(|x| x / self.variance).collect()
    }

    fn value_from(&self, theta: &[f64], ln_cosh: f64) -> f64 {
        dot(theta, theta) / (2.0 * self.variance) - ln_cosh
    }

    /// Turns the derivative of mean ln cosh along `theta` into that of the loss.
    fn gradient_from(&self, theta: &[f64], slope: &mut [f64]) {
        slope.iter_mut().zip(theta).for_each(|(slope, x)| *slope = (x - *slope) / self.variance);
    }
}

impl Objective for Likelihood {
    fn dim(&self) -> usize {
        self.ln_cosh.dim()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let ln_cosh = self.ln_cosh.value_gradient(&self.natural(theta), gradient);
        self.gradient_from(theta, gradient);
        self.value_from(theta, ln_cosh)
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let mut ln_cosh = self.ln_cosh.curvature(&self.natural(theta));
        Box::new(move |vector, product| {
            ln_cosh(vector, product);
            scale(product, self.variance.recip());
            self.gradient_from(vector, product);
        })
    }

    fn constant(&self) -> f64 {
        self.ln_cosh.constant()
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.value_from(theta, self.ln_cosh.value(&self.natural(theta)))
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        self.ln_cosh.values(&self.natural(points), values);
        for (theta, value) in points.chunks_exact(self.dim()).zip(values) {
            *value = self.value_from(theta, *value);
        }
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        self.ln_cosh.gradient(&self.natural(theta), gradient);
        self.gradient_from(theta, gradient);
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        let ln_cosh = self.ln_cosh.hessian(&self.natural(theta));
        let entry = |i, j| (f64::from(i == j) - ln_cosh[(i, j)] / self.variance) / self.variance;
        Mat::from_fn(theta.len(), theta.len(), entry)
    }

    fn em_step(&self, theta: &mut [f64]) -> bool {
        self.ln_cosh.gradient(&self.natural(theta), theta);
        true
    }

    fn value_em_step(&self, theta: &mut [f64]) -> Option<f64> {
        let penalty = self.value_from(theta, 0.0);
        Some(penalty - self.ln_cosh.value_gradient(&self.natural(theta), theta))
    }
}
