//! Runs a schedule: one instruction at a time, on a tile of rows that stays in cache.

use std::borrow::Cow;
use std::cell::Cell;

use flatrate_kernels::prelude::*;
use flatrate_kernels::{Chunk, native};

use crate::program::Prepared;
use crate::schedule::{Instruction, Kind, Schedule, Slot};
use crate::tile::{BLOCKS, Register, Tile, by_block};
use crate::total::{Accumulator, Total};
use crate::{elementwise, products};

thread_local! {
    static REGISTERS: Cell<Vec<Register>> = const { Cell::new(Vec::new()) };
}

/// What each row of a tile counts for in the sums, unless all count for 1.
type Weights<'a> = Option<&'a [&'a Strip; BLOCKS]>;

impl Prepared<'_> {
    /// Adds the chunk's part of each mean to `sums`, and returns its total.
    pub fn add_chunk(&self, chunk: Chunk, sums: &mut [f64]) -> Total {
        self.run(chunk, sums, &mut [])
    }

    /// Overwrites `rows` with the outputs for whole blocks of `strips`.
    pub fn map_blocks(&self, strips: &[Strip], rows: &mut [Strip]) {
        let width = self.program.schedule.width;
        let chunk =
            Chunk { index: 0, rows: strips.len() / width * BLOCK, dim: width, width, strips };
        self.run(chunk, &mut [], rows);
    }

    fn run(&self, chunk: Chunk, sums: &mut [f64], rows: &mut [Strip]) -> Total {
        let Schedule { width, registers: count, broadcasts, .. } = &self.program.schedule;
        let mut registers = REGISTERS.take();
        registers.resize(registers.len().max(*count), [Strip::ZERO; BLOCKS]);
        for &(slot, index) in broadcasts {
            registers[slot - width] = [Strip([self.coefficients[index]; BLOCK]); BLOCKS];
        }
        let total = dispatch!(simd => self.run_tiles(simd, chunk, &mut registers, sums, rows));
        REGISTERS.set(registers);
        total
    }

    #[inline(always)]
    fn run_tiles<S: Simd>(
        &self,
        simd: S,
        chunk: Chunk,
        registers: &mut [Register],
        sums: &mut [f64],
        rows: &mut [Strip],
    ) -> Total {
        let schedule = &self.program.schedule;
        let (width, outputs) = (schedule.width, &schedule.outputs[..]);
        let (mut lanes, mut total) = (vec![splat(simd, 0.0); sums.len()], Accumulator::new(simd));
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
            let mut left = BLOCKS * width;
            for instruction in &schedule.instructions {
                // Memory delivers the next tile while this one is computed.
                for _ in 0..fetches.min(left) {
                    native::prefetch(simd, ahead);
                    (ahead, left) = (ahead.wrapping_add(1), left - 1);
                }
                self.execute(simd, instruction, tile, weights, &mut lanes, &mut total);
            }
            for (column, &output) in outputs.iter().enumerate() {
                for block in 0..BLOCKS.min(last + 1 - first) {
                    let strip = &mut rows[(first + block) * outputs.len() + column];
                    strip.set(tile.strip(output, block).pack(simd));
                }
            }
        }
        add_lanes(sums, &lanes);
        total.finish()
    }

    #[inline(always)]
    fn execute<S: Simd>(
        &self,
        simd: S,
        Instruction { kind, reads, writes, first }: &Instruction,
        tile: &mut Tile,
        weights: Weights,
        lanes: &mut [F64s<S>],
        total: &mut Accumulator<S>,
    ) {
        match *kind {
            Kind::Total(Some(op))
                if weights.is_none()
                    && total.add_logarithms(op, self.coefficients[*first], tile.get(reads[0])) => {}
            // One arm, so that the code for all operations stands once.
            Kind::Apply(_) | Kind::Total(_) => {
                let mut slots = &reads[..1];
                if let Kind::Apply(op) | Kind::Total(Some(op)) = *kind {
                    slots =
                        if writes.is_empty() { &self.program.schedule.spare[..1] } else { writes };
                    elementwise::apply(simd, tile, op, reads, slots[0]);
                }
                if let Kind::Total(_) = kind {
                    let slot = self.weigh(simd, tile, weights, slots)[0];
                    for strip in tile.get(slot) {
                        total.add(self.coefficients[*first], strip.pack(simd));
                    }
                }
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
