//! Each [`Op`] on a tile.

use flatrate_kernels::prelude::*;
use flatrate_kernels::{each, math};

use crate::machine::Tile;
use crate::op::Op;
use crate::schedule::Slot;

/// The vectors that [`each!`] goes through.
const N: usize = VECTORS;

#[inline(always)]
pub(crate) fn apply<S: Simd>(simd: S, tile: &mut Tile, op: Op, reads: &[Slot], target: Slot) {
    let slots = [0, 1, 2].map(|place| reads[place.min(reads.len() - 1)]);
    // A formula on packs. Blocks where its condition fails are computed a number at a time.
    macro_rules! packs {
        ($($name:ident),+ $(if $condition:expr)? => $formula:expr) => {
            for block in 0..tile.blocks {
                let mut slot = slots.into_iter();
                $(let $name = tile.get(slot.next().unwrap_or_default(), block).pack(simd);)+
                $(if !$condition {
                    by_number(tile, op, slots, block, target);
                    continue;
                })?
                tile.get_mut(target, block).set($formula);
            }
        };
    }
    macro_rules! vectors {
        ($($name:ident),+ => $formula:expr) => { packs!($($name),+ => each!($($name),+ => $formula)) };
    }
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    match op {
        Op::Recip => vectors!(a => one / a),
        Op::Exp => packs!(a => math::exp(a)),
        Op::Ln => packs!(a => match within(a, 1e-300, 1e300) {
            true => math::ln_positive(a),
            false => math::ln(a),
        }),
        Op::Ln1p => packs!(a if within(a, -1.0, 1e300) => math::ln_1p(a)),
        Op::Sqrt => vectors!(a => a.sqrt()),
        Op::Tanh => packs!(a => math::tanh(a)),
        Op::LnCosh => packs!(a => math::ln_cosh(a)),
        Op::Abs => packs!(a => a.abs()),
        Op::Sin | Op::Cos => packs!(a if within(a, -1e6, 1e6) => {
            math::sin_turned(a, u64::from(op == Op::Cos))
        }),
        Op::Erf => (0..tile.blocks).for_each(|block| by_number(tile, op, slots, block, target)),
        Op::Decay => packs!(a => math::exp(-a.abs())),
        Op::Sigmoid => vectors!(a, b => a.simd_lt(zero).select(b, one) / (b + one)),
        Op::Softplus => packs!(a, b => each!(a => a.max(zero)) + math::ln_1p(b)),
        Op::Shift => vectors!(a, b => a.max(b).max(f64::MIN).min(f64::MAX)),
        Op::Pow => packs!(a, b if within(a, 1e-300, 1e300) & within(b, -1e300, 1e300) => {
            math::exp(math::ln_positive(a) * b)
        }),
        Op::Min => vectors!(a, b => (a.simd_lt(b) | !a.simd_eq(a)).select(a, b)),
        Op::Max => vectors!(a, b => (a.simd_gt(b) | !a.simd_eq(a)).select(a, b)),
        Op::Less => vectors!(a, b => a.simd_lt(b).select(one, zero)),
        Op::LessEqual => vectors!(a, b => a.simd_le(b).select(one, zero)),
        Op::Equal => vectors!(a, b => a.simd_eq(b).select(one, zero)),
        Op::Gate => vectors!(a, b => a.simd_eq(zero).select(zero, a * b)),
        Op::Select => vectors!(a, b, c => a.simd_eq(zero).select(c, b)),
    }
}

/// Whether all numbers lie strictly between the bounds.
#[inline(always)]
fn within<S: Simd>(Pack(vectors): Pack<S>, low: f64, high: f64) -> bool {
    let mut inside = vectors[0].simd_gt(low) & vectors[0].simd_lt(high);
    for k in 1..N {
        inside = inside & vectors[k].simd_gt(low) & vectors[k].simd_lt(high);
    }
    inside.all_true()
}

#[inline(always)]
fn by_number(tile: &mut Tile, op: Op, slots: [Slot; 3], block: usize, target: Slot) {
    *tile.get_mut(target, block) = of_strips(op, slots.map(|slot| tile.get(slot, block)));
}

#[cold]
fn of_strips(op: Op, strips: [&Strip; 3]) -> Strip {
    Strip(std::array::from_fn(|row| op.of(strips.map(|strip| strip.0[row]))))
}
