//! Elementary functions on vectors: within 4 ULP, also near zero. NaN gives NaN.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E};

use crate::each;
use crate::prelude::*;

/// ln 2 in two parts. The first ends in zeros, so its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds to an integer k and leaves the exponent field of 2ᵏ in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
const ONE_BITS: u64 = 1f64.to_bits();
/// Beyond this, tanh is ±1 and ln cosh is linear, to the last bit.
const SATURATION: f64 = 20.0;

// Chebyshev interpolants in t = x², which need fewer terms than Taylor series.
/// (2·atanh(x)/x − 2)/t for |x| ≤ 3 − 2√2.
const ATANH: [f64; 7] = [
    0.666666666666667,
    0.39999999999899505,
    0.28571428625975487,
    0.2222221113479508,
    0.18182889125261723,
    0.15331721600556042,
    0.14616449685043406,
];
/// (sin(x)/x − 1)/t for |x| ≤ π/4.
const SIN: [f64; 6] = [
    -0.16666666666666666,
    0.008333333333330948,
    -0.00019841269836758574,
    2.755731610255244e-06,
    -2.5051131845003624e-08,
    1.5918129294866608e-10,
];
/// (cos x − 1)/t for |x| ≤ π/4.
const COS: [f64; 7] = [
    -0.5,
    0.04166666666666664,
    -0.0013888888888880775,
    2.480158729369346e-05,
    -2.7557315566341895e-07,
    2.0875886738047052e-09,
    -1.1367998654022494e-11,
];

/// 1/first!, 1/(first + stride)!, …
const fn inverse_factorials<const N: usize>(first: usize, stride: usize) -> [f64; N] {
    let mut terms = [0.0; N];
    let (mut factorial, mut n, mut i) = (1.0, 1, 0);
    while i < N {
        if n == first + i * stride {
            terms[i] = 1.0 / factorial;
            i += 1;
        }
        n += 1;
        factorial *= n as f64;
    }
    terms
}

/// Σ cᵢxⁱ.
#[inline(always)]
pub(crate) fn horner<S: Simd, const N: usize, const TERMS: usize>(
    x: Pack<S, N>,
    coefficients: [f64; TERMS],
) -> Pack<S, N> {
    let mut sum = Pack::splat(x.simd(), coefficients[TERMS - 1]);
    for i in (0..TERMS - 1).rev() {
        sum = sum.mul_add(x, coefficients[i]);
    }
    sum
}

/// x86's `min` and `max` give their second operand if one is NaN, and NEON's give NaN.
const MIN_KEEPS_NAN: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// The lesser of `x` and `limit`, or NaN if `x` is.
#[inline(always)]
pub(crate) fn at_most<S: Simd, const N: usize>(x: Pack<S, N>, limit: f64) -> Pack<S, N> {
    each!(x, limit => if MIN_KEEPS_NAN { limit.min(x) } else { x.simd_gt(limit).select(limit, x) })
}

#[inline(always)]
pub(crate) fn at_least<S: Simd, const N: usize>(x: Pack<S, N>, limit: f64) -> Pack<S, N> {
    each!(x, limit => if MIN_KEEPS_NAN { limit.max(x) } else { x.simd_lt(limit).select(limit, x) })
}

/// 2ᵏ, from k + [`ROUNDER`].
#[inline(always)]
fn power_of_two<S: Simd, const N: usize>(rounded: Pack<S, N>) -> Pack<S, N> {
    each!(rounded => F64s::from_bits(rounded.to_bits() << 52))
}

/// x − k·ln 2.
#[inline(always)]
pub(crate) fn reduce<S: Simd, const N: usize>(x: Pack<S, N>, k: Pack<S, N>) -> Pack<S, N> {
    k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x))
}

/// (k, eʳ − 1), where x = k·ln 2 + r and k is the nearest integer.
#[inline(always)]
fn split_exp<S: Simd, const N: usize>(x: Pack<S, N>) -> (Pack<S, N>, Pack<S, N>) {
    let k = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
    let r = reduce(x, k);
    (k, horner(r, const { inverse_factorials::<12>(2, 1) }).mul_add(r * r, r))
}

/// eˣ.
#[inline(always)]
pub fn exp<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let (k, rest) = split_exp(at_least(at_most(x, 710.0), -746.0));
    // Two factors, since 2ᵏ itself may be out of range.
    let half = k.mul_add(0.5, ROUNDER);
    (rest + 1.0) * power_of_two(half) * power_of_two(k - (half - ROUNDER) + ROUNDER)
}

/// eˣ − 1 for x ≥ −708, saturating at x = 709.
#[inline(always)]
pub(crate) fn exp_m1<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let (k, rest) = split_exp(at_most(x, 709.0));
    let scale = power_of_two(k + ROUNDER);
    rest.mul_add(scale, scale - 1.0)
}

/// (k, 2⁻ᵏ), such that 2⁻ᵏ·x is in [√½, √2), for x from 2⁻¹⁰²² to 2¹⁰²².
#[inline(always)]
fn split_ln<S: Simd, const N: usize>(x: Pack<S, N>) -> (Pack<S, N>, Pack<S, N>) {
    let shift = ONE_BITS - FRAC_1_SQRT_2.to_bits();
    let rounded =
        each!(x => F64s::from_bits((x.to_bits() + shift) >> 52 | (ROUNDER - 1023.0).to_bits()));
    (rounded - ROUNDER, power_of_two(Pack::splat(x.simd(), 2.0 * ROUNDER) - rounded))
}

/// k·ln 2 + ln(1 + f), by the series of 2·atanh(f/(2 + f)).
#[inline(always)]
fn join_ln<S: Simd, const N: usize>(k: Pack<S, N>, f: Pack<S, N>) -> Pack<S, N> {
    let s = f / (f + 2.0);
    let square = s * s;
    k.mul_add(LN_2, horner(square, ATANH).mul_sub(square, f).mul_add(s, f))
}

/// ln x for x that is known to lie between 2⁻¹⁰²² and 2¹⁰²².
#[inline(always)]
pub fn ln_positive<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let (k, scale) = split_ln(x);
    join_ln(k, x.mul_sub(scale, 1.0))
}

/// ln x.
#[inline(always)]
pub fn ln<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let (up, down) = (64.0, -64.0);
    // Scaling towards 1 brings the subnormal and the largest numbers into range.
    let shift = each!(x, up, down => x.simd_lt(1.0).select(up, down));
    let scaled = x * power_of_two(shift + ROUNDER);
    let (k, scale) = split_ln(scaled);
    let (ordinary, nan, least) =
        (join_ln(k - shift, scaled.mul_sub(scale, 1.0)), f64::NAN, f64::NEG_INFINITY);
    each!(x, ordinary, nan, least => {
        let edge = x.simd_eq(0.0).select(least, x.simd_lt(0.0).select(nan, x));
        (x.simd_gt(0.0) & x.simd_lt(f64::INFINITY)).select(ordinary, edge)
    })
}

/// ln(1 + x) for −1 < x < 10³⁰⁰.
#[inline(always)]
pub fn ln_1p<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let (k, scale) = split_ln(x + 1.0);
    join_ln(k, x.mul_add(scale, scale - 1.0))
}

/// tanh x.
#[inline(always)]
pub fn tanh<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let x = at_least(at_most(x, SATURATION), -SATURATION);
    let rounded = x.mul_add(2.0 * LOG2_E, ROUNDER);
    // One part of ln 2 is enough: by the time its error grows, tanh is too flat to feel it.
    let r = (rounded - ROUNDER).mul_add(-0.5 * LN_2, x);
    // tanh r = odd/even by Lambert's continued fraction. The addition formula joins it to
    // tanh(k·ln 2/2) = (2ᵏ − 1)/(2ᵏ + 1) within the same division.
    let square = r * r;
    let even_rest = horner(square, [5.0 / 11.0, 2.0 / 99.0, 1.0 / 10395.0]) * square;
    let odd = horner(square, [4.0 / 33.0, 1.0 / 495.0]).mul_add(square * r, r);
    let scale = power_of_two(rounded);
    let (below, above) = (scale - 1.0, scale + 1.0);
    // The two round alike, so a large x gives exactly ±1.
    let numerator = below.mul_add(even_rest, above.mul_add(odd, below));
    let denominator = above.mul_add(even_rest, below.mul_add(odd, above));
    numerator / denominator
}

/// ln cosh x. It does not overflow.
#[inline(always)]
pub fn ln_cosh<S: Simd, const N: usize>(x: Pack<S, N>) -> Pack<S, N> {
    let (excess, linear) = split_cosh(x);
    ln_1p(excess) + linear
}

/// The lane-wise sum of ln cosh x over a pack's vectors, for the price of one logarithm.
#[inline(always)]
pub fn ln_cosh_sum<S: Simd, const N: usize>(x: Pack<S, N>) -> F64s<S> {
    const { assert!(N <= 32, "the product would overflow") };
    let (Pack(excess), Pack(linear)) = split_cosh(x);
    let (mut product_m1, mut sum) = (excess[0], linear[0]);
    for k in 1..N {
        product_m1 = product_m1.mul_add(excess[k] + 1.0, excess[k]);
        sum += linear[k];
    }
    ln_1p(Pack([product_m1])).0[0] + sum
}

/// (a, b), such that cosh x = (1 + a)·eᵇ.
#[inline(always)]
fn split_cosh<S: Simd, const N: usize>(x: Pack<S, N>) -> (Pack<S, N>, Pack<S, N>) {
    let x = x.abs();
    let size = at_most(x, SATURATION);
    // Rounding down keeps r ≥ 0, so that no two terms of cosh x − 1 cancel.
    let rounded = size.mul_add(LOG2_E, -0.499_999) + ROUNDER;
    let r = reduce(size, rounded - ROUNDER);
    let square = r * r;
    let cosh_m1 = horner(square, const { inverse_factorials::<8>(2, 2) }) * square;
    let sinh = horner(square, const { inverse_factorials::<7>(3, 2) }).mul_add(square * r, r);
    let up = power_of_two(rounded - 1.0);
    let down = power_of_two(Pack::splat(x.simd(), 2.0 * ROUNDER - 2.0) - (rounded - 1.0));
    let excess = (up + down).mul_add(cosh_m1, (up - down).mul_add(sinh, up + down - 1.0));
    (excess, x - size)
}

/// (sin x, cos x) for |x| ≤ π/4.
#[inline(always)]
pub(crate) fn sin_cos_octant<S: Simd, const N: usize>(x: Pack<S, N>) -> (Pack<S, N>, Pack<S, N>) {
    let square = x * x;
    (horner(square, SIN).mul_add(square * x, x), horner(square, COS).mul_add(square, 1.0))
}

/// sin(x + `quarters`·π/2) for |x| < 10⁶: the sine for 0, and the cosine for 1.
#[inline(always)]
pub fn sin_turned<S: Simd, const N: usize>(x: Pack<S, N>, quarters: u64) -> Pack<S, N> {
    // π/2 in parts. All but the last have 33 bits, so their products with k are exact.
    const PARTS: [f64; 3] = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];
    let rounded = x.mul_add(FRAC_2_PI, ROUNDER + 1.0);
    let k = rounded - (ROUNDER + 1.0);
    let r = k.mul_add(-PARTS[2], k.mul_add(-PARTS[1], k.mul_add(-PARTS[0], x)));
    let (sin, cos) = sin_cos_octant(r);
    each!(rounded, sin, cos => {
        let quadrant = rounded.to_bits() + quarters;
        let size: F64s<S> = (quadrant & 1).simd_eq(0).select(sin, cos);
        F64s::from_bits(size.to_bits() ^ ((quadrant >> 1) << 63))
    })
}
