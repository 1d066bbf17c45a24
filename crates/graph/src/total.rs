//! The total of the loss over the rows, kept with its rounding error.

use std::ops::{Add, Sub};

use flatrate_kernels::prelude::*;
use flatrate_kernels::{each, math, native};

use crate::elementwise::{N, within};
use crate::op::Op;
use crate::tile::BLOCKS;

/// A sum and its rounding error, so that two that nearly cancel still have an accurate difference.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total<T = f64> {
    pub rounded: T,
    pub error: T,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> Total<T> {
    /// Knuth's two-sum.
    #[inline(always)]
    fn add(&mut self, term: T) {
        let rounded = self.rounded + term;
        let added = rounded - self.rounded;
        let lost = (self.rounded - (rounded - added)) + (term - added);
        *self = Self { rounded, error: self.error + lost };
    }
}

impl Total {
    pub fn minus(self, other: Self) -> f64 {
        let error = if self.rounded.is_finite() { self.error - other.error } else { 0.0 };
        (self.rounded - other.rounded) + error
    }
}

/// A total under way, in each lane.
pub(crate) struct Accumulator<S: Simd> {
    lanes: Total<F64s<S>>,
    /// Each (c, x) that has yet to add c·ln x. Taken at once, a logarithm would stall its tile.
    products: Vec<(f64, F64s<S>)>,
    /// The same for c·ln(1 + x).
    excesses: Vec<(f64, F64s<S>)>,
}

impl<S: Simd> Accumulator<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let lanes = Total { rounded: splat(simd, 0.0), error: splat(simd, 0.0) };
        Self { lanes, products: Vec::new(), excesses: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, coefficient: f64, Pack([a, b, c, d]): Pack<S>) {
        self.lanes.add(((a + b) + (c + d)) * coefficient);
    }

    /// Adds a [logarithm](Op::is_logarithm) of each row, for the price of one of their product.
    /// Returns `false`, having added nothing, if that would be inaccurate.
    #[inline(always)]
    pub fn add_logarithms(&mut self, op: Op, coefficient: f64, strips: [&Strip; BLOCKS]) -> bool {
        let simd = self.lanes.rounded.simd;
        let (mut product, mut linear) = (Pack::splat(simd, 0.0), Pack::splat(simd, 0.0));
        // The factors of a lane multiply to within 10^±288.
        if op == Op::Ln {
            product = product + 1.0;
            for strip in strips {
                if !within(strip.pack(simd), 1e-18, 1e18) {
                    return false;
                }
                product = product * strip.pack(simd);
            }
            let Pack([a, b, c, d]) = product;
            self.products.push((coefficient, (a * b) * (c * d)));
            return true;
        }
        if op == Op::LnCosh {
            for strip in strips {
                self.lanes.add(math::ln_cosh_sum(strip.pack(simd)) * coefficient);
            }
            return true;
        }
        for strip in strips {
            let mut x = strip.pack(simd);
            if op == Op::Softplus {
                linear = linear + each!(x => x.max(0.0));
                x = native::exp(-x.abs());
            }
            if !within(x, -0.01, 1e18) {
                return false;
            }
            // Less 1, so that small terms keep their digits.
            product = product.mul_add(x, product + x);
        }
        let Pack([a, b, c, d]) = product;
        let (a, b) = (a.mul_add(b, a + b), c.mul_add(d, c + d));
        self.excesses.push((coefficient, a.mul_add(b, a + b)));
        self.add(coefficient, linear);
        true
    }

    #[inline(always)]
    pub fn finish(mut self) -> Total {
        for (coefficient, x) in self.products {
            self.lanes.add(math::ln_positive(Pack([x])).0[0] * coefficient);
        }
        for (coefficient, x) in self.excesses {
            self.lanes.add(math::ln_1p(Pack([x])).0[0] * coefficient);
        }
        let mut total = Total { rounded: 0.0, error: self.lanes.error.reduce_sum() };
        self.lanes.rounded.to_array().into_iter().for_each(|lane| total.add(lane));
        total
    }
}
