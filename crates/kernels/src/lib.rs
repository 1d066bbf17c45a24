//! SIMD passes over rows, vector maths, random variates and moments. Knows no model.
//!
//! | To | Use |
//! |---|---|
//! | Hold rows, or draw them afresh whenever they are read | [`Rows`], [`Stream`], [`Variates`] |
//! | Average a function of z = xᵀθ and y, with its derivatives | [`BlockLink`], [`Pass`] |
//! | Sum anything else over the rows | [`sum_chunks`], [`dispatch!`], [`math`] |
//! | Evaluate a polynomial in z at no cost in n | [`Moments`], [`Polynomial`] |
//!
//! Every sum is taken in an order that depends only on the shape of the data, so a result is the
//! same bytes on any number of threads.
//!
//! A function that is generic over [`Simd`] must be `#[inline(always)]`, and so must a closure
//! that it calls: otherwise it is compiled without the vector instructions, and is very slow.

// Kernels index with constant bounds, so that the compiler keeps their arrays in registers.
#![allow(clippy::needless_range_loop)]

mod buffer;
mod curvature;
mod fold;
mod gather;
pub mod math;
mod moments;
mod monomials;
pub mod native;
mod pack;
mod pass;
mod polynomial;
mod quartic;
mod rows;
pub mod simd;
mod sizes;
mod variates;
mod weighted;

pub use curvature::Weights;
pub use fold::sum_chunks;
pub use moments::{Moments, Power};
pub use monomials::monomial_count;
pub use pack::{Operand, Pack};
pub use pass::{BlockLink, Pass, project};
pub use polynomial::{Evaluation, Polynomial};
pub use rows::{Chunk, Rows, Shape, Source, Stream};
pub use simd::{BLOCK, F64s, LANES, Simd, Strip, VECTORS};
pub use variates::Variates;

/// What code that works on vectors needs in scope.
pub mod prelude {
    pub use crate::dispatch;
    pub use crate::pack::Pack;
    pub use crate::simd::{BLOCK, F64s, LANES, Strip, VECTORS, add_lanes, splat};
    pub use fearless_simd::prelude::*;
}
