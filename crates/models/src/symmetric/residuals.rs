//! The likelihood of a symmetric pair, from each row's residual to the nearer component.
//!
//! Multiplied out, it is a difference of terms of size c/v, and loses as many digits as that has.

use std::f64::consts::LN_2;

use flatrate_kernels::prelude::*;
use flatrate_kernels::{Chunk, math, project};

use super::statistics::Statistics;

/// Up to this c/v for each residual, the terms leave 12 digits.
pub(super) const MOST_CANCELLATION: f64 = 1e3;
/// Lower log odds count as these, which keeps slow subnormals out of products.
const LEAST_LOG_ODDS: f64 = -300.0;

/// Means over the rows.
#[derive(Clone, Copy)]
pub(super) struct Residuals {
    /// Of the negative log density, without its (m/2)·ln 2πv.
    pub loss: f64,
    /// Of the squared residual, under the row's posterior for the sign.
    pub scatter: f64,
}

impl Residuals {
    /// One pass. `precision` is 1/v.
    pub fn of(statistics: &Statistics, theta: &[f64], precision: f64) -> Self {
        let (mut means, is_regression) = ([0.0; 2], statistics.is_regression());
        statistics.data.pass().mean(&mut means, &|chunk, sums| {
            dispatch!(simd => add(simd, chunk, theta, precision, is_regression, sums));
        });
        Self { loss: means[0] + LN_2, scatter: means[1] }
    }
}

#[inline(always)]
fn add<S: Simd>(
    simd: S,
    chunk: Chunk,
    theta: &[f64],
    precision: f64,
    is_regression: bool,
    sums: &mut [f64],
) {
    let zero = Pack::splat(simd, 0.0);
    let (mut loss, mut scatter) = (zero, zero);
    for (index, block) in chunk.blocks().enumerate() {
        let (mask, inner) = (chunk.mask(index).pack(simd), project(simd, block, theta));
        let (mut sign, mut log_odds) = (zero, inner.abs() * (-2.0 * precision));
        for k in 0..VECTORS {
            sign.0[k] = inner.0[k].simd_lt(0.0).select(splat(simd, -1.0), splat(simd, 1.0));
            log_odds.0[k] = log_odds.0[k].max(splat(simd, LEAST_LOG_ODDS));
        }
        let mut nearer = zero;
        if is_regression {
            // The rows hold y·x. Padding gets a y of 1.
            let y = chunk.response(block).pack(simd) - (mask - 1.0);
            let residual = y - inner.abs() / y;
            nearer = residual * residual;
        } else {
            for (strip, &mean) in block.iter().zip(theta) {
                let residual = strip.pack(simd) - sign * mean;
                nearer = residual.mul_add(residual, nearer);
            }
        }
        // The odds of the farther component, whose squared residual is larger by 4|uᵀθ|.
        let odds = math::exp(log_odds);
        loss = nearer.mul_sub(0.5 * precision, math::ln_1p(odds)).mul_add(mask, loss);
        scatter = (inner.abs() * odds / (odds + 1.0)).mul_add(4.0, nearer).mul_add(mask, scatter);
    }
    sums[0] += loss.total();
    sums[1] += scatter.total();
}
