//! The moments of a squared quadratic in a few variables, with every loop unrolled.
//!
//! So few moments do not repay the table of the general loop.

use crate::moments::Power;
use crate::prelude::*;
use crate::rows::Chunk;

/// The powers that it gathers.
pub(crate) const POWERS: [Power; 2] = [Power::TimesResponse(2), Power::Plain(4)];
/// Above this dimension the sums no longer fit the registers.
pub(crate) const LARGEST_DIM: usize = 4;

const PAIRS: usize = LARGEST_DIM * (LARGEST_DIM + 1) / 2;

/// How many quadratic monomials use no variable after the smaller one of the `tail`-th.
const fn heads(tail: usize) -> usize {
    pairs([1, 1, 2, 1, 2, 3, 1, 2, 3, 4][tail])
}

const fn pairs(dim: usize) -> usize {
    dim * (dim + 1) / 2
}

/// Adds the moments of [`POWERS`], and then y².
pub(crate) fn add(chunk: Chunk, sums: &mut [f64]) {
    dispatch!(simd => match chunk.dim {
        1 => add_unrolled::<_, 1>(simd, chunk, sums),
        2 => add_unrolled::<_, 2>(simd, chunk, sums),
        3 => add_unrolled::<_, 3>(simd, chunk, sums),
        _ => add_unrolled::<_, LARGEST_DIM>(simd, chunk, sums),
    });
}

/// Three trips over the cached chunk, since one's sums would not all fit the registers.
#[inline(always)]
fn add_unrolled<S: Simd, const D: usize>(simd: S, chunk: Chunk, sums: &mut [f64]) {
    let (with_y, rest) = sums.split_at_mut(pairs(D));
    let (y_square, mut quartics) = rest.split_last_mut().expect("y² is the last sum");
    let mut lanes = [splat(simd, 0.0); PAIRS + 1];
    for block in chunk.blocks() {
        for k in 0..VECTORS {
            let (y, products) =
                (chunk.response(block).load(simd, k), products::<S, D>(simd, block, k));
            for head in 0..pairs(D) {
                lanes[head] = products[head].mul_add(y, lanes[head]);
            }
            lanes[PAIRS] = y.mul_add(y, lanes[PAIRS]);
        }
    }
    add_lanes(with_y, &lanes[..pairs(D)]);
    *y_square += lanes[PAIRS].reduce_sum();

    macro_rules! add_tails {
        ($($tail:literal: $lanes:ident)*) => {
            $(let mut $lanes = [splat(simd, 0.0); heads($tail)];)*
            for block in chunk.blocks() {
                for k in 0..VECTORS {
                    let products = products::<S, D>(simd, block, k);
                    $(if $tail < pairs(D) {
                        for head in 0..heads($tail) {
                            $lanes[head] = products[head].mul_add(products[$tail], $lanes[head]);
                        }
                    })*
                }
            }
            $(for head in 0..heads($tail) {
                if let Some(sum) = quartics.split_off_first_mut() {
                    *sum += $lanes[head].reduce_sum();
                }
            })*
        };
    }
    add_tails!(0: a 1: b 2: c 3: d 4: e 5: f 6: g 7: h);
    add_tails!(8: a 9: b);
}

/// The quadratic monomials of one vector of rows.
#[inline(always)]
fn products<S: Simd, const D: usize>(simd: S, block: &[Strip], k: usize) -> [F64s<S>; PAIRS] {
    let mut x = [splat(simd, 0.0); LARGEST_DIM];
    for j in 0..D {
        x[j] = block[..D][j].load(simd, k);
    }
    let [a, b, c, d] = x;
    [a * a, a * b, b * b, a * c, b * c, c * c, a * d, b * d, c * d, d * d]
}
