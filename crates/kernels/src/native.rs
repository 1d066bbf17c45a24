//! What is much faster with an instruction that only x86 has.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use crate::math;
use crate::prelude::*;

/// eˣ as [`math::exp`] gives it, but for the last bit. AVX-512 looks part of it up in a table.
#[inline(always)]
pub fn exp<S: Simd>(x: Pack<S>) -> Pack<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = x.simd().level().as_avx512() {
        return exp_by_table(avx512, x);
    }
    math::exp(x)
}

/// With x = (k + j/16)·ln 2 + r, eˣ is 2ᵏ·2^(j/16)·eʳ.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn exp_by_table<S: Simd>(avx512: fearless_simd::Avx512, x: Pack<S>) -> Pack<S> {
    /// Adding this rounds to sixteenths and leaves j in the low bits.
    const ROUNDER: f64 = (3u64 << 47) as f64;
    /// The Chebyshev interpolant of (eʳ − 1 − r)/r² for |r| ≤ ln 2/32.
    const REST: [f64; 5] = [
        0.5,
        0.16666666665296223,
        0.04166666666495362,
        0.008333449934107185,
        0.0013889034639665864,
    ];
    /// 2^(j/16).
    const POWERS: [f64; 16] = [
        1.0,
        1.0442737824274138,
        1.0905077326652577,
        1.1387886347566916,
        1.189207115002721,
        1.241857812073484,
        1.2968395546510096,
        1.3542555469368927,
        std::f64::consts::SQRT_2,
        1.4768261459394993,
        1.5422108254079407,
        1.6104903319492543,
        1.681792830507429,
        1.7562521603732995,
        1.8340080864093424,
        1.9152065613971474,
    ];
    fearless_simd::kernel!(
        #[inline(always)]
        fn join(avx512: Avx512, parts: [[f64; LANES]; 3]) -> [f64; LANES] {
            let load = |lanes| __m512d::from(F64s::load_array(avx512, lanes));
            let (table, [rounded, exponent, rest]) = (POWERS.as_chunks().0, parts);
            let index = _mm512_castpd_si512(load(rounded));
            let power = _mm512_permutex2var_pd(load(table[0]), index, load(table[1]));
            let power = _mm512_scalef_pd(_mm512_fmadd_pd(power, load(rest), power), load(exponent));
            F64s::simd_from(avx512, power).to_array()
        }
    );

    let x = math::at_least(math::at_most(x, 710.0), -746.0);
    let rounded = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let exponent = rounded - ROUNDER;
    let r = math::reduce(x, exponent);
    let mut result = math::horner(r, REST).mul_add(r * r, r);
    for k in 0..VECTORS {
        let parts = [rounded.0[k].to_array(), exponent.0[k].to_array(), result.0[k].to_array()];
        result.0[k] = F64s::load_array(x.simd(), join(avx512, parts));
    }
    result
}

/// Asks for a strip to be brought into the second-level cache. Any address will do.
#[inline(always)]
pub fn prefetch<S: Simd>(_simd: S, _strip: *const Strip) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = _simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T1>(address);
            }
        );
        for k in 0..VECTORS {
            fetch(sse2, _strip.cast::<[f64; LANES]>().wrapping_add(k).cast());
        }
    }
}
