//! Each [`Op`] on a tile.

use flatrate_kernels::prelude::*;
use flatrate_kernels::{each, math, native};

use crate::op::Op;
use crate::schedule::Slot;
use crate::tile::{BLOCKS, Tile, by_block};

/// The vectors that [`each!`] goes through.
pub(crate) const N: usize = VECTORS;

#[inline(always)]
pub(crate) fn apply<S: Simd>(simd: S, tile: &mut Tile, op: Op, reads: &[Slot], target: Slot) {
    // A long formula on packs. Blocks where its condition fails are computed a number at a time.
    macro_rules! long {
        ($($name:ident $place:literal),+ $(if $condition:expr)? => $formula:expr) => {
            for block in 0..BLOCKS {
                $(let $name = tile.strip(reads[$place], block).pack(simd);)+
                $(if !$condition {
                    by_number(tile, op, reads, block, target);
                    continue;
                })?
                tile.register(target)[block].set($formula);
            }
        };
    }
    // A short formula on vectors, on the whole tile at once.
    macro_rules! short {
        ($($name:ident $place:literal),+ => $formula:expr) => {{
            $(let $name = tile.get(reads[$place]);)+
            let packs = by_block!(block => {
                $(let $name = $name[block].pack(simd);)+
                each!($($name),+ => $formula)
            });
            tile.store(target, packs);
        }};
    }
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    match op {
        Op::Recip => short!(a 0 => one / a),
        Op::Exp => long!(a 0 => native::exp(a)),
        Op::ShiftedExp => long!(a 0, b 1 => native::exp(a - b)),
        Op::Ln => long!(a 0 => match within(a, 1e-300, 1e300) {
            true => math::ln_positive(a),
            false => math::ln(a),
        }),
        Op::Ln1p => long!(a 0 if within(a, -1.0, 1e300) => math::ln_1p(a)),
        Op::Sqrt => short!(a 0 => a.sqrt()),
        Op::Tanh => long!(a 0 => math::tanh(a)),
        Op::LnCosh => long!(a 0 => math::ln_cosh(a)),
        Op::Abs => short!(a 0 => a.abs()),
        Op::Sin | Op::Cos => long!(a 0 if within(a, -1e6, 1e6) => {
            math::sin_turned(a, u64::from(op == Op::Cos))
        }),
        Op::Erf => (0..BLOCKS).for_each(|block| by_number(tile, op, reads, block, target)),
        Op::Sigmoid => long!(a 0 => Pack::splat(simd, 1.0) / (native::exp(-a) + 1.0)),
        Op::Softplus => long!(a 0 => each!(a => a.max(zero)) + math::ln_1p(native::exp(-a.abs()))),
        Op::Shift => short!(a 0, b 1, c 2 => a.max(b).max(c).max(f64::MIN).min(f64::MAX)),
        Op::Pow => long!(a 0, b 1 if within(a, 1e-300, 1e300) & within(b, -1e300, 1e300) => {
            native::exp(math::ln_positive(a) * b)
        }),
        Op::Relu => short!(a 0 => a.simd_le(zero).select(zero, a)),
        Op::Min => short!(a 0, b 1 => (a.simd_lt(b) | !a.simd_eq(a)).select(a, b)),
        Op::Max => short!(a 0, b 1 => (a.simd_gt(b) | !a.simd_eq(a)).select(a, b)),
        Op::Less => short!(a 0, b 1 => a.simd_lt(b).select(one, zero)),
        Op::LessEqual => short!(a 0, b 1 => a.simd_le(b).select(one, zero)),
        Op::Equal => short!(a 0, b 1 => a.simd_eq(b).select(one, zero)),
        Op::Gate => long!(a 0, b 1 => gate(a, b)),
        Op::GuardedProduct => {
            short!(a 0, b 1 => (a.simd_eq(zero) | b.simd_eq(zero)).select(zero, a * b))
        }
        Op::Share => {
            short!(a 0, b 1, c 2 => a.simd_lt(b).select(zero, a.simd_eq(b).select(c * 0.5, c)))
        }
        Op::Select => short!(a 0, b 1, c 2 => a.simd_eq(zero).select(c, b)),
    }
}

/// a·b, but 0 where a is 0, whatever b is.
#[inline(always)]
pub(crate) fn gate<S: Simd>(a: Pack<S>, b: Pack<S>) -> Pack<S> {
    each!(a, b => a.simd_eq(0.0).select(a, a * b))
}

/// Whether all numbers lie strictly between the bounds.
#[inline(always)]
pub(crate) fn within<S: Simd>(Pack(vectors): Pack<S>, low: f64, high: f64) -> bool {
    let mut inside = vectors[0].simd_gt(low) & vectors[0].simd_lt(high);
    for k in 1..N {
        inside = inside & vectors[k].simd_gt(low) & vectors[k].simd_lt(high);
    }
    inside.all_true()
}

#[inline(always)]
fn by_number(tile: &mut Tile, op: Op, reads: &[Slot], block: usize, target: Slot) {
    let (first, last) = (tile.strip(reads[0], block), tile.strip(reads[reads.len() - 1], block));
    tile.register(target)[block] = of_strips(op, first, last);
}

#[cold]
fn of_strips(op: Op, a: &Strip, b: &Strip) -> Strip {
    Strip(std::array::from_fn(|row| op.of([a.0[row], b.0[row], 0.0])))
}
