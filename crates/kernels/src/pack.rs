//! Several vectors that go through each operation together.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::prelude::*;

/// `N` vectors, by default a strip's worth.
///
/// A long formula on one vector leaves the processor waiting on each result. On a pack, the
/// independent instructions lie side by side, and run about twice as fast.
#[derive(Clone, Copy, Debug)]
pub struct Pack<S: Simd, const N: usize = VECTORS>(pub [F64s<S>; N]);

/// Applies a formula on vectors to the packs that it names: `each!(x, y => x.max(y))`.
/// The caller's `S` and `N` are those of the packs.
#[macro_export]
macro_rules! each {
    ($first:ident $(, $other:ident)* => $formula:expr) => {{
        let mut result = $first;
        for k in 0..N {
            let $first = $first.0[k];
            $(let $other = $crate::Operand::<S, N>::vector(&$other, $first.simd, k);)*
            result.0[k] = $formula;
        }
        result
    }};
}

/// What arithmetic on a [`Pack`] accepts: another pack, or a number.
pub trait Operand<S: Simd, const N: usize>: Copy {
    /// Its `k`-th vector.
    fn vector(&self, simd: S, k: usize) -> F64s<S>;
}

impl<S: Simd, const N: usize> Operand<S, N> for f64 {
    #[inline(always)]
    fn vector(&self, simd: S, _: usize) -> F64s<S> {
        splat(simd, *self)
    }
}

impl<S: Simd, const N: usize> Operand<S, N> for Pack<S, N> {
    #[inline(always)]
    fn vector(&self, _: S, k: usize) -> F64s<S> {
        self.0[k]
    }
}

impl<S: Simd, const N: usize> Pack<S, N> {
    /// A pack with `value` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([splat(simd, value); N])
    }

    /// The instruction set that it belongs to.
    #[inline(always)]
    pub fn simd(self) -> S {
        self.0[0].simd
    }

    /// self·a + b.
    #[inline(always)]
    pub fn mul_add(self, a: impl Operand<S, N>, b: impl Operand<S, N>) -> Self {
        let x = self;
        each!(x, a, b => x.mul_add(a, b))
    }

    /// self·a − b.
    #[inline(always)]
    pub fn mul_sub(self, a: impl Operand<S, N>, b: impl Operand<S, N>) -> Self {
        let x = self;
        each!(x, a, b => x.mul_sub(a, b))
    }

    /// The absolute values.
    #[inline(always)]
    pub fn abs(self) -> Self {
        let x = self;
        each!(x => x.abs())
    }

    /// `sum` plus the lane-wise products of the vectors of two packs.
    #[inline(always)]
    pub fn dot_add(self, other: Self, sum: F64s<S>) -> F64s<S> {
        if N == 1 {
            return self.0[0].mul_add(other.0[0], sum);
        }
        let mut products = self.0[0] * other.0[0];
        for k in 1..N {
            products = self.0[k].mul_add(other.0[k], products);
        }
        // Added last, so that successive calls wait on one addition only.
        sum + products
    }

    /// The sum of all lanes.
    #[inline(always)]
    pub fn total(self) -> f64 {
        let mut sum = self.0[0];
        for k in 1..N {
            sum += self.0[k];
        }
        sum.reduce_sum()
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd, const N: usize, T: Operand<S, N>> $name<T> for Pack<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let x = self;
                each!(x, other => x.$method(other))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, const N: usize> Neg for Pack<S, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        let x = self;
        each!(x => -x)
    }
}
