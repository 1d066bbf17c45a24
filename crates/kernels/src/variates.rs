//! Random variates by the strip.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::u64x8;
use rand_pcg::Pcg64Dxsm;

use crate::each;
use crate::math::{exp_m1, ln_positive, sin_cos_octant};
use crate::prelude::*;

/// The multiplier of [`Pcg64Dxsm`], for both its state and its output.
const MULTIPLIER: u64 = 0xda94_2042_e4dd_58b5;
const LEAP: u128 = (MULTIPLIER as u128).wrapping_pow(BLOCK as u32);
const LOW_HALF: u64 = u32::MAX as u64;

/// Variates from exactly the bits that a [`Pcg64Dxsm`] would give, made a strip at a time.
///
/// Lane i holds the generator i steps on, and every lane leaps [`BLOCK`] steps at once.
#[derive(Clone, Debug)]
pub struct Variates {
    high: [[u64; LANES]; VECTORS],
    low: [[u64; LANES]; VECTORS],
    increment: u128,
}

impl Variates {
    /// Continues from where `rng` stands.
    pub fn new(rng: Pcg64Dxsm) -> Self {
        let step =
            |state: u128| state.wrapping_mul(MULTIPLIER.into()).wrapping_add(rng.stream() << 1 | 1);
        let mut variates =
            Self { high: [[0; LANES]; VECTORS], low: [[0; LANES]; VECTORS], increment: 0 };
        let (mut state, mut increment) = (rng.state(), 0);
        for (high, low) in
            variates.high.as_flattened_mut().iter_mut().zip(variates.low.as_flattened_mut())
        {
            (*high, *low) = ((state >> 64) as u64, state as u64);
            (state, increment) = (step(state), step(increment));
        }
        Self { increment, ..variates }
    }

    /// Uniform on (0, 1): the top 52 bits of a word, plus 2⁻⁵³.
    pub fn uniform(&mut self, strips: &mut [Strip]) {
        dispatch!(simd => {
            for strip in strips {
                strip.set(unit(self.bits(simd)));
            }
        });
    }

    /// Standard normal, by the Box–Muller transform: a word per variate, and tails to 8.5.
    pub fn normal(&mut self, strips: &mut [Strip]) {
        let (pairs, odd) = strips.as_chunks_mut();
        self.normal_pairs(pairs);
        if let [last] = odd {
            let mut pair = [[Strip::ZERO; 2]];
            self.normal_pairs(&mut pair);
            *last = pair[0][0];
        }
    }

    fn normal_pairs(&mut self, pairs: &mut [[Strip; 2]]) {
        // Short loops over a cached batch overlap better than one long one.
        dispatch!(simd => for batch in pairs.chunks_mut(32) {
            let mut generator = self.clone();
            for strip in batch.as_flattened_mut() {
                strip.set(generator.bits(simd));
            }
            *self = generator;
            for [first, _] in batch.iter_mut() {
                first.set(ln_positive(unit(first.pack(simd))) * -2.0);
            }
            for [first, second] in batch {
                let (radius, (a, b)) = (sqrt(first.pack(simd)), on_circle(second.pack(simd)));
                first.set(radius * a);
                second.set(radius * b);
            }
        });
    }

    /// Student's t, as one coordinate of a point from the bivariate t distribution.
    pub fn student(&mut self, freedom: f64, strips: &mut [Strip]) {
        dispatch!(simd => {
            for strip in strips {
                let log = ln_positive(unit(self.bits(simd)));
                let radius = sqrt(exp_m1(log * (-2.0 / freedom)) * freedom);
                strip.set(radius * on_circle(self.bits(simd)).0);
            }
        });
    }

    /// The next words, as the bits of numbers.
    #[inline(always)]
    fn bits<S: Simd>(&mut self, simd: S) -> Pack<S> {
        let (leap_high, leap_low) = ((LEAP >> 64) as u64, LEAP as u64);
        let (add_high, add_low) = ((self.increment >> 64) as u64, self.increment as u64);
        let mut words = Pack::splat(simd, 0.0);
        for k in 0..VECTORS {
            let (high, low) =
                (u64x8::load_array(simd, self.high[k]), u64x8::load_array(simd, self.low[k]));
            let mixed = (high ^ (high >> 32)) * MULTIPLIER;
            words.0[k] = F64s::from_bits((mixed ^ (mixed >> 48)) * (low | 1));
            let high = high * leap_low + low * leap_high + carry(low, leap_low, add_low) + add_high;
            (self.high[k], self.low[k]) = (high.to_array(), (low * leap_low + add_low).to_array());
        }
        words
    }
}

/// The top 64 bits of the 128-bit a·b + c.
#[inline(always)]
fn carry<S: Simd>(a: u64x8<S>, b: u64, c: u64) -> u64x8<S> {
    let (a_high, a_low) = (a >> 32, a & LOW_HALF);
    let bottom = a_low * (b & LOW_HALF) + (c & LOW_HALF);
    let middle = a_high * (b & LOW_HALF) + (bottom >> 32) + (c >> 32);
    let other = a_low * (b >> 32) + (middle & LOW_HALF);
    a_high * (b >> 32) + (middle >> 32) + (other >> 32)
}

#[inline(always)]
fn sqrt<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    each!(x => x.sqrt())
}

#[inline(always)]
fn unit<S: Simd, const N: usize>(bits: Pack<S, N>) -> Pack<S, N> {
    each!(bits => F64s::from_bits((bits.to_bits() >> 12) | 1f64.to_bits()))
        - (1.0 - f64::EPSILON / 2.0)
}

/// A uniform point of the unit circle: the top bits give the angle, the low two the quadrant.
#[inline(always)]
fn on_circle<S: Simd, const N: usize>(bits: Pack<S, N>) -> (Pack<S, N>, Pack<S, N>) {
    let (sin, cos) = sin_cos_octant(unit(bits).mul_sub(FRAC_PI_2, FRAC_PI_2 / 2.0));
    let cos = each!(cos, bits => F64s::from_bits(cos.to_bits() | (bits.to_bits() << 63)));
    (
        each!(bits, sin, cos => (bits.to_bits() & 2).simd_eq(0).select(sin, cos)),
        each!(bits, sin, cos => (bits.to_bits() & 2).simd_eq(0).select(cos, sin)),
    )
}
