//! The inner loop of a gradient and of a Hessian-vector product: Σ w(xᵀθ)·x.

use crate::pass::project;
use crate::prelude::*;
use crate::rows::Chunk;

/// Where in a chunk a pack starts.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub block: usize,
    pub vector: usize,
}

/// The weights of some rows, from their xᵀθ and y.
pub(crate) trait Weigh<S: Simd> {
    /// Whether it takes only a few operations.
    const SHORT: bool;
    /// Whether small dimensions get loops of their own.
    const UNROLLED: bool = true;

    fn weigh<const N: usize>(&mut self, place: Place, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N>;
}

/// Adds Σ w·x over the chunk to `sums`.
#[inline(always)]
pub(crate) fn add_weighted_rows<S: Simd, W: Weigh<S>>(
    simd: S,
    chunk: Chunk,
    theta: &[f64],
    sums: &mut [f64],
    weigh: &mut W,
) {
    assert!(theta.len() == chunk.dim && sums.len() == chunk.dim, "θ has the wrong dimension");
    macro_rules! unroll {
        ($($dim:literal)*) => {$(
            // Only what gains from a loop of its own gets one, for the sake of the compile time.
            #[allow(clippy::collapsible_if, reason = "a constant test alone spares the code")]
            if const { W::UNROLLED && (S::f64s::LEN == 8 || S::f64s::LEN == 4 && W::SHORT && $dim <= 4) } {
                if chunk.dim == $dim {
                    return in_registers::<S, W, $dim>(simd, chunk, theta, sums, weigh);
                }
            }
        )*};
    }
    unroll!(1 2 3 4 5 6 7 8);
    in_any_dimension(simd, chunk, theta, sums, weigh);
}

#[inline(always)]
fn in_registers<S: Simd, W: Weigh<S>, const D: usize>(
    simd: S,
    chunk: Chunk,
    theta: &[f64],
    sums: &mut [f64],
    weigh: &mut W,
) {
    let theta: [f64; D] = *theta.first_chunk().expect("θ has D coordinates");
    // There are 32 registers of 8 numbers, or 16 of 4.
    let lanes = if const { !W::SHORT } {
        staged(simd, chunk, theta, weigh)
    } else if const { S::f64s::LEN == 8 && D <= 4 || D == 1 } {
        read_once::<S, D, 4>(simd, chunk, theta, weigh)
    } else if const { S::f64s::LEN == 8 && D <= 6 || D == 2 } {
        read_once::<S, D, 2>(simd, chunk, theta, weigh)
    } else {
        read_once::<S, D, 1>(simd, chunk, theta, weigh)
    };
    add_lanes(sums, &lanes);
}

/// Keeps `N` vectors of each column in registers from their projection to their sum.
#[inline(always)]
fn read_once<S: Simd, const D: usize, const N: usize>(
    simd: S,
    chunk: Chunk,
    theta: [f64; D],
    weigh: &mut impl Weigh<S>,
) -> [F64s<S>; D] {
    let mut lanes = [splat(simd, 0.0); D];
    for (index, block) in chunk.blocks().enumerate() {
        let (x, y) = (&block[..D], chunk.response(block));
        for part in 0..VECTORS / N {
            let place = Place { block: index, vector: part * N };
            let mut z = x[0].part::<S, N>(simd, place.vector) * theta[0];
            for j in 1..D {
                z = x[j].part(simd, place.vector).mul_add(theta[j], z);
            }
            let weights = weigh.weigh(place, z, y.part(simd, place.vector));
            for j in 0..D {
                lanes[j] = x[j].part(simd, place.vector).dot_add(weights, lanes[j]);
            }
        }
    }
    lanes
}

#[inline(always)]
fn staged<S: Simd, const D: usize>(
    simd: S,
    chunk: Chunk,
    theta: [f64; D],
    weigh: &mut impl Weigh<S>,
) -> [F64s<S>; D] {
    let mut lanes = [splat(simd, 0.0); D];
    let mut ahead = chunk.blocks();
    let Some(mut behind) = ahead.next() else { return lanes };
    let (mut z, mut weights) = (project(simd, &behind[..D], &theta), Pack::splat(simd, 0.0));
    // Three blocks are under way at once, so that no stage waits for another.
    for (index, block) in chunk.blocks().enumerate() {
        for j in 0..D {
            lanes[j] = behind[..D][j].pack(simd).dot_add(weights, lanes[j]);
        }
        (weights, behind) = (
            weigh.weigh(Place { block: index, vector: 0 }, z, chunk.response(block).pack(simd)),
            block,
        );
        z = project(simd, &ahead.next().unwrap_or(block)[..D], &theta);
    }
    for j in 0..D {
        lanes[j] = behind[j].pack(simd).dot_add(weights, lanes[j]);
    }
    lanes
}

#[inline(always)]
fn in_any_dimension<S: Simd>(
    simd: S,
    chunk: Chunk,
    theta: &[f64],
    sums: &mut [f64],
    weigh: &mut impl Weigh<S>,
) {
    let mut lanes = vec![splat(simd, 0.0); chunk.dim];
    let mut ahead = chunk.blocks();
    let mut z = project(simd, ahead.next().unwrap_or_default(), theta);
    for (index, block) in chunk.blocks().enumerate() {
        let weights =
            weigh.weigh(Place { block: index, vector: 0 }, z, chunk.response(block).pack(simd));
        // Projecting the next block in the same loop keeps memory busy while this one is re-read.
        let next = ahead.next().unwrap_or(block);
        z = Pack::splat(simd, 0.0);
        for (((lane, strip), next), &coordinate) in lanes.iter_mut().zip(block).zip(next).zip(theta)
        {
            z = next.pack(simd).mul_add(coordinate, z);
            *lane = strip.pack(simd).dot_add(weights, *lane);
        }
    }
    add_lanes(sums, &lanes);
}
