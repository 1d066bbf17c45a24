//! Runs a schedule: one instruction at a time, on a tile of rows that stays in cache.

use std::borrow::Cow;
use std::cell::Cell;

use flatrate_kernels::prelude::*;
use flatrate_kernels::{Chunk, native};

use crate::program::Prepared;
use crate::schedule::{Instruction, Kind, Schedule, Slot};
use crate::tile::{BLOCKS, Register, Tile, by_block};
use crate::{elementwise, products};

thread_local! {
    static REGISTERS: Cell<Vec<Register>> = const { Cell::new(Vec::new()) };
}

/// A sum and its rounding error, so that two that nearly cancel still have an accurate difference.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total {
    pub rounded: f64,
    pub error: f64,
}

impl Total {
    pub fn minus(self, other: Self) -> f64 {
        let error = if self.rounded.is_finite() { self.error - other.error } else { 0.0 };
        (self.rounded - other.rounded) + error
    }
}

/// Knuth's two-sum: a + b, and what rounding it lost.
#[inline(always)]
fn two_sum<T>(a: T, b: T) -> (T, T)
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
{
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// What each row of a tile counts for in the sums, unless all count for 1.
type Weights<'a> = Option<&'a [&'a Strip; BLOCKS]>;

/// What becomes of the outputs of each row.
enum Sink<'a> {
    /// The first is added up.
    Total(&'a mut Total),
    /// All are stored, block after block.
    Rows(&'a mut [Strip]),
}

impl Prepared<'_> {
    /// Adds the chunk's part of each mean to `sums`, and returns the total of the output.
    pub fn add_chunk(&self, chunk: Chunk, sums: &mut [f64]) -> Total {
        let mut total = Total::default();
        self.run(chunk, sums, Sink::Total(&mut total));
        total
    }

    /// Overwrites `rows` with the outputs for whole blocks of `strips`.
    pub fn map_blocks(&self, strips: &[Strip], rows: &mut [Strip]) {
        let width = self.program.schedule.width;
        let chunk =
            Chunk { index: 0, rows: strips.len() / width * BLOCK, dim: width, width, strips };
        self.run(chunk, &mut [], Sink::Rows(rows));
    }

    fn run(&self, chunk: Chunk, sums: &mut [f64], sink: Sink) {
        let Schedule { width, registers: count, broadcasts, .. } = &self.program.schedule;
        let mut registers = REGISTERS.take();
        registers.resize(registers.len().max(*count), [Strip::ZERO; BLOCKS]);
        for &(slot, index) in broadcasts {
            registers[slot - width] = [Strip([self.coefficients[index]; BLOCK]); BLOCKS];
        }
        dispatch!(simd => self.run_tiles(simd, chunk, &mut registers, sums, sink));
        REGISTERS.set(registers);
    }

    #[inline(always)]
    fn run_tiles<S: Simd>(
        &self,
        simd: S,
        chunk: Chunk,
        registers: &mut [Register],
        sums: &mut [f64],
        mut sink: Sink,
    ) {
        let schedule = &self.program.schedule;
        let (width, outputs, zero) = (schedule.width, &schedule.outputs[..], splat(simd, 0.0));
        let (mut lanes, mut total, mut error) = (vec![zero; sums.len()], zero, zero);
        let (last, padded) = (chunk.rows.div_ceil(BLOCK) - 1, last_block(chunk));
        let fetches = (BLOCKS * width).div_ceil(schedule.instructions.len().max(1));
        for first in (0..=last).step_by(BLOCKS) {
            let blocks = by_block!(block => match first + block < last {
                true => &chunk.strips[(first + block) * width..][..width],
                false => &padded[..],
            });
            let masks = by_block!(block => match first + block <= last {
                true => chunk.mask(first + block),
                false => &Strip::ZERO,
            });
            let weights = (chunk.rows < (first + BLOCKS) * BLOCK).then_some(&masks);
            let tile = &mut Tile::new(blocks, registers);
            let mut ahead = chunk.strips.as_ptr().wrapping_add((first + BLOCKS) * width);
            let mut left = if self.prefetches { BLOCKS * width } else { 0 };
            for instruction in &schedule.instructions {
                // Memory delivers the next tile while this one is computed.
                for _ in 0..fetches.min(left) {
                    native::prefetch(simd, ahead);
                    (ahead, left) = (ahead.wrapping_add(1), left - 1);
                }
                self.execute(simd, instruction, tile, weights, &mut lanes);
            }
            match &mut sink {
                Sink::Total(_) if outputs.is_empty() => {}
                Sink::Total(_) => {
                    let output = self.weigh(simd, tile, weights, outputs)[0];
                    for Pack([a, b, c, d]) in tile.load(simd, output) {
                        let (sum, lost) = two_sum(total, (a + b) + (c + d));
                        (total, error) = (sum, error + lost);
                    }
                }
                Sink::Rows(rows) => {
                    for block in 0..BLOCKS.min(last + 1 - first) {
                        let row = &mut rows[(first + block) * outputs.len()..];
                        for (strip, &output) in row.iter_mut().zip(outputs) {
                            strip.set(tile.strip(output, block).pack(simd));
                        }
                    }
                }
            }
        }
        add_lanes(sums, &lanes);
        if let Sink::Total(sink) = sink {
            sink.error += error.reduce_sum();
            for lane in total.to_array() {
                let (rounded, lost) = two_sum(sink.rounded, lane);
                *sink = Total { rounded, error: sink.error + lost };
            }
        }
    }

    #[inline(always)]
    fn execute<S: Simd>(
        &self,
        simd: S,
        Instruction { kind, reads, writes, first }: &Instruction,
        tile: &mut Tile,
        weights: Weights,
        lanes: &mut [F64s<S>],
    ) {
        match *kind {
            Kind::Total(op)
                if weights.is_none() && elementwise::total(simd, tile, op, reads[0], writes[0]) => {
            }
            Kind::Apply(op) | Kind::Total(op) => {
                elementwise::apply(simd, tile, op, reads, writes[0])
            }
            Kind::Sum { linear } => {
                let coefficients = &self.coefficients[*first..];
                products::sum(simd, tile, coefficients, reads.split_at(linear), writes[0]);
            }
            Kind::Matrix => {
                products::matrix(simd, tile, &self.coefficients[*first..], reads, writes)
            }
            Kind::Outer { left } => {
                let (left, right) = reads.split_at(left);
                let left = self.weigh(simd, tile, weights, left);
                products::outer(simd, tile, left, right, &mut lanes[*first..]);
            }
        }
    }

    /// Where to find `slots` times the rows' weights.
    #[inline(always)]
    fn weigh<'a, S: Simd>(
        &'a self,
        simd: S,
        tile: &mut Tile,
        weights: Weights,
        slots: &'a [Slot],
    ) -> &'a [Slot] {
        let Some(weights) = weights else { return slots };
        let spare = &self.program.schedule.spare[..slots.len()];
        for (&slot, &target) in slots.iter().zip(spare) {
            for block in 0..BLOCKS {
                let (weight, value) =
                    (weights[block].pack(simd), tile.strip(slot, block).pack(simd));
                tile.register(target)[block].set(elementwise::gate(weight, value));
            }
        }
        spare
    }
}

/// The last block of a chunk. The loss of a row of zeros may be NaN, so a real row fills the padding.
fn last_block(chunk: Chunk<'_>) -> Cow<'_, [Strip]> {
    let mut block = Cow::from(&chunk.strips[chunk.strips.len() - chunk.width..]);
    if !chunk.rows.is_multiple_of(BLOCK) {
        for Strip(column) in block.to_mut() {
            let first = column[0];
            column[chunk.rows % BLOCK..].fill(first);
        }
    }
    block
}
