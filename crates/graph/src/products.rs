//! Sums of products on a tile: within each row, and over the rows.

use flatrate_kernels::prelude::*;

use crate::schedule::Slot;
use crate::tile::{BLOCKS, Tile, by_block};

#[inline(always)]
fn array<T: Copy, const N: usize>(items: &[T]) -> [T; N] {
    *items.first_chunk().expect("the schedule has as many")
}

/// See [`Kind::Sum`](crate::schedule::Kind::Sum).
#[inline(always)]
pub(crate) fn sum<S: Simd>(
    simd: S,
    tile: &mut Tile,
    coefficients: &[f64],
    (linear, pairs): (&[Slot], &[Slot]),
    target: Slot,
) {
    let (of_linear, of_pairs) = coefficients[1..].split_at(linear.len());
    let mut sums = [Pack::splat(simd, coefficients[0]); BLOCKS];
    for (&a, &coefficient) in linear.iter().zip(of_linear) {
        let a = tile.load(simd, a);
        sums = by_block!(block => a[block].mul_add(coefficient, sums[block]));
    }
    for (&[a, b], &coefficient) in pairs.as_chunks().0.iter().zip(of_pairs) {
        let (a, b) = (tile.get(a), tile.get(b));
        sums = by_block!(block => {
            (a[block].pack(simd) * coefficient).mul_add(b[block].pack(simd), sums[block])
        });
    }
    if let [factor] = *pairs.as_chunks::<2>().1 {
        let (factor, coefficient) = (tile.get(factor), of_pairs[pairs.len() / 2]);
        sums = by_block!(block => sums[block] * (factor[block].pack(simd) * coefficient));
    }
    tile.store(target, sums);
}

/// See [`Kind::Matrix`](crate::schedule::Kind::Matrix).
#[inline(always)]
pub(crate) fn matrix<S: Simd>(
    simd: S,
    tile: &mut Tile,
    coefficients: &[f64],
    inputs: &[Slot],
    targets: &[Slot],
) {
    macro_rules! unroll {
        ($($rows:literal)*) => {
            match targets.len() {
                // There are 32 registers of 8 numbers, or 16 of fewer.
                $($rows => if const { S::f64s::LEN == 8 } {
                    matrix_rows::<S, $rows, VECTORS>(simd, tile, coefficients, inputs, array(targets))
                } else {
                    matrix_rows::<S, $rows, 1>(simd, tile, coefficients, inputs, array(targets))
                },)*
                _ => unreachable!("the schedule splits larger matrices"),
            }
        };
    }
    unroll!(2 3 4 5 6);
}

/// Keeps `N` vectors of each of `M` sums in registers.
#[inline(always)]
fn matrix_rows<S: Simd, const M: usize, const N: usize>(
    simd: S,
    tile: &mut Tile,
    coefficients: &[f64],
    inputs: &[Slot],
    targets: [Slot; M],
) {
    let columns = coefficients.as_chunks::<M>().0;
    for block in 0..BLOCKS {
        for part in 0..VECTORS / N {
            let mut sums = [Pack::<S, N>::splat(simd, 0.0); M];
            for m in 0..M {
                sums[m] = Pack::splat(simd, columns[0][m]);
            }
            for (&input, column) in inputs.iter().zip(&columns[1..]) {
                let input = tile.strip(input, block).part::<S, N>(simd, part * N);
                for m in 0..M {
                    sums[m] = input.mul_add(column[m], sums[m]);
                }
            }
            for m in 0..M {
                let target = &mut tile.register(targets[m])[block];
                for k in 0..N {
                    target.store(part * N + k, sums[m].0[k]);
                }
            }
        }
    }
}

/// See [`Kind::Outer`](crate::schedule::Kind::Outer).
#[inline(always)]
pub(crate) fn outer<S: Simd>(
    simd: S,
    tile: &Tile,
    left: &[Slot],
    right: &[Slot],
    lanes: &mut [F64s<S>],
) {
    macro_rules! unroll {
        ($($l:literal)*) => {
            match (left.len(), right.len()) {
                $(($l, 1) => rectangle::<S, $l, 1>(simd, tile, array(left), array(right), lanes),
                ($l, 2) => rectangle::<S, $l, 2>(simd, tile, array(left), array(right), lanes),
                ($l, 3) => rectangle::<S, $l, 3>(simd, tile, array(left), array(right), lanes),
                ($l, 4) => rectangle::<S, $l, 4>(simd, tile, array(left), array(right), lanes),)*
                _ => unreachable!("the schedule splits larger rectangles"),
            }
        };
    }
    unroll!(1 2 3 4);
}

#[inline(always)]
fn rectangle<S: Simd, const L: usize, const R: usize>(
    simd: S,
    tile: &Tile,
    left: [Slot; L],
    right: [Slot; R],
    lanes: &mut [F64s<S>],
) {
    let lanes = &mut lanes.as_chunks_mut::<R>().0[..L];
    let mut sums: [[F64s<S>; R]; L] = array(lanes);
    let (mut lefts, mut rights) = ([[&Strip::ZERO; L]; BLOCKS], [[&Strip::ZERO; R]; BLOCKS]);
    for i in 0..L {
        let strips = tile.get(left[i]);
        by_block!(block => lefts[block][i] = strips[block]);
    }
    for j in 0..R {
        let strips = tile.get(right[j]);
        by_block!(block => rights[block][j] = strips[block]);
    }
    for (a, b) in lefts.iter().zip(&rights) {
        if const { L * R < 8 } {
            // Too few sums to hide the wait for each multiply-add.
            for i in 0..L {
                for j in 0..R {
                    sums[i][j] = a[i].pack(simd).dot_add(b[j].pack(simd), sums[i][j]);
                }
            }
        } else {
            for k in 0..VECTORS {
                for i in 0..L {
                    for j in 0..R {
                        sums[i][j] = a[i].load(simd, k).mul_add(b[j].load(simd, k), sums[i][j]);
                    }
                }
            }
        }
    }
    lanes.copy_from_slice(&sums);
}
