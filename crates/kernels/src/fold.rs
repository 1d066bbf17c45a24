//! Sums over chunks, in an order that does not depend on the threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::pass::Pass;
use crate::rows::{Chunk, Shape, Source};

/// Numbers that one task reads, at least: enough to pay for handing it to another thread.
const SPAN_NUMBERS: usize = 1 << 17;
/// Numbers of partial sums that may wait to be added.
const WAITING_NUMBERS: usize = 1 << 19;

pub(crate) fn map_in_order<T: Send>(
    indices: Range<usize>,
    parallel: bool,
    work: &(dyn Fn(usize) -> T + Sync),
) -> Vec<T> {
    if parallel && indices.len() > 1 {
        indices.into_par_iter().map(work).collect()
    } else {
        indices.map(work).collect()
    }
}

/// The number of tasks, and the chunks of each.
pub(crate) fn spans(shape: Shape) -> (usize, impl Fn(usize) -> Range<usize> + Sync) {
    let (chunks, each) =
        (shape.chunks(), SPAN_NUMBERS.div_ceil(shape.chunk_rows() * shape.width()));
    (chunks.div_ceil(each), move |span| span * each..chunks.min((span + 1) * each))
}

/// Sets `sums` to the total of what `add` adds for each chunk of `source`.
///
/// With `parallel`, rayon's threads share the chunks; the result is the same bytes.
///
/// ```
/// use flatrate_kernels::{Chunk, Rows, prelude::*, sum_chunks};
///
/// #[inline(always)]
/// fn squares<S: Simd>(simd: S, chunk: Chunk) -> f64 {
///     let mut sum = splat(simd, 0.0);
///     for (index, block) in chunk.blocks().enumerate() {
///         for k in 0..VECTORS {
///             let gap = block[0].load(simd, k) - 1.0;
///             sum = (gap * gap).mul_add(chunk.mask(index).load(simd, k), sum);
///         }
///     }
///     sum.reduce_sum()
/// }
///
/// let mut rows = Rows::new(1, false);
/// rows.push(&[4.0]);
/// let mut sums = [0.0];
/// sum_chunks(&rows, false, &mut sums, &|chunk, sums| {
///     sums[0] += dispatch!(simd => squares(simd, chunk));
/// });
/// assert_eq!(sums, [9.0]);
/// ```
pub fn sum_chunks(
    source: &dyn Source,
    parallel: bool,
    sums: &mut [f64],
    add: &(dyn Fn(Chunk, &mut [f64]) + Sync),
) {
    sums.fill(0.0);
    let (count, chunks_of) = spans(source.shape());
    if count == 1 {
        return source.visit(chunks_of(0), &mut |chunk| add(chunk, sums));
    }
    let len = sums.len();
    let wave = match parallel {
        true => (WAITING_NUMBERS / (len + 8)).max(rayon::current_num_threads()),
        false => 1,
    };
    for first in (0..count).step_by(wave) {
        let partials = map_in_order(first..count.min(first + wave), parallel, &|span| {
            let mut partial = vec![0.0; len];
            source.visit(chunks_of(span), &mut |chunk| add(chunk, &mut partial));
            partial
        });
        for partial in partials {
            sums.iter_mut().zip(partial).for_each(|(sum, part)| *sum += part);
        }
    }
}

impl Pass<'_> {
    /// Like [`sum_chunks`], but divides by the number of rows.
    pub fn mean(self, means: &mut [f64], add: &(dyn Fn(Chunk, &mut [f64]) + Sync)) {
        sum_chunks(self.source, self.parallel, means, add);
        let rows = self.source.shape().rows as f64;
        means.iter_mut().for_each(|mean| *mean /= rows);
    }
}
