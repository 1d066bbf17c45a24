//! Runs a schedule: one instruction at a time, on a tile of rows that stays in cache.

use std::cell::Cell;

use flatrate_kernels::Chunk;
use flatrate_kernels::prelude::*;

use crate::program::Prepared;
use crate::schedule::{Kind, OUTER_SIDE, Schedule, Slot};
use crate::{elementwise, products};

/// Strips that fit the first-level cache.
const CACHED_STRIPS: usize = 128;
/// The blocks of a tile. With fewer, choosing an instruction would take as long as running it.
const BLOCKS: (usize, usize) = (4, 16);

thread_local! {
    static REGISTERS: Cell<Vec<Strip>> = const { Cell::new(Vec::new()) };
}

/// Some blocks of rows, and the registers that hold what has been computed from them.
pub(crate) struct Tile<'a> {
    pub blocks: usize,
    width: usize,
    /// Block after block.
    columns: &'a [Strip],
    /// Register after register, `stride` strips apart.
    registers: &'a mut [Strip],
    stride: usize,
}

impl Tile<'_> {
    #[inline(always)]
    pub fn get(&self, slot: Slot, block: usize) -> &Strip {
        match slot.checked_sub(self.width) {
            Some(register) => &self.registers[register * self.stride + block],
            None => &self.columns[block * self.width + slot],
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: Slot, block: usize) -> &mut Strip {
        &mut self.registers[(slot - self.width) * self.stride + block]
    }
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

/// What becomes of the outputs of each row.
enum Sink<'a> {
    /// The first is added up.
    Total(&'a mut Total),
    /// All are stored, block after block.
    Rows(&'a mut [Strip]),
}

impl Prepared<'_> {
    /// Adds the chunk's part of each mean to `sums`, and returns the total of the first output.
    pub fn add_chunk(&self, chunk: Chunk, sums: &mut [f64]) -> Total {
        let (mut total, whole) = (Total::default(), chunk.rows / BLOCK);
        let (blocks, last) = chunk.strips.split_at(whole * chunk.width);
        self.run(blocks, None, sums, Sink::Total(&mut total));
        if !last.is_empty() {
            // The loss of a row of zeros may be NaN, so a real row fills the padding.
            let mut last = last.to_vec();
            for Strip(column) in &mut last {
                let first = column[0];
                column[chunk.rows % BLOCK..].fill(first);
            }
            let weights = std::slice::from_ref(chunk.mask(whole));
            self.run(&last, Some(weights), sums, Sink::Total(&mut total));
        }
        total
    }

    /// Overwrites `rows` with the outputs for whole blocks of `columns`.
    pub fn map_blocks(&self, columns: &[Strip], rows: &mut [Strip]) {
        self.run(columns, None, &mut [], Sink::Rows(rows));
    }

    /// `weights` has a strip for each block of `columns`.
    fn run(&self, columns: &[Strip], weights: Option<&[Strip]>, sums: &mut [f64], sink: Sink) {
        let Schedule { width, registers: count, broadcasts, .. } = &self.program.schedule;
        let stride = (CACHED_STRIPS / (width + count)).clamp(BLOCKS.0, BLOCKS.1);
        let (stride, mut registers) = (stride.min(columns.len() / width), REGISTERS.take());
        registers.resize(registers.len().max((count + OUTER_SIDE) * stride), Strip::ZERO);
        let mut tile = Tile { blocks: 0, width: *width, columns, registers: &mut registers, stride };
        for &(slot, index) in broadcasts {
            (0..stride).for_each(|block| tile.get_mut(slot, block).0.fill(self.coefficients[index]));
        }
        if stride > 0 {
            dispatch!(simd => self.run_tiles(simd, tile, weights, sums, sink));
        }
        REGISTERS.set(registers);
    }

    #[inline(always)]
    fn run_tiles<S: Simd>(
        &self,
        simd: S,
        mut tile: Tile,
        weights: Option<&[Strip]>,
        sums: &mut [f64],
        mut sink: Sink,
    ) {
        let Schedule { instructions, outputs, width, registers, .. } = &self.program.schedule;
        let (spare, zero) = (width + registers, splat(simd, 0.0));
        let (mut lanes, mut total, mut error) = (vec![zero; sums.len()], zero, zero);
        for (index, columns) in tile.columns.chunks(tile.stride * width).enumerate() {
            (tile.columns, tile.blocks) = (columns, columns.len() / width);
            let first = index * tile.stride;
            let (tile, weights) = (&mut tile, weights.map(|weights| &weights[first..]));
            for instruction in instructions {
                let (reads, writes) = (&instruction.reads[..], &instruction.writes[..]);
                let coefficients = || &self.coefficients[instruction.first..];
                match instruction.kind {
                    Kind::Apply(op) => elementwise::apply(simd, tile, op, reads, writes[0]),
                    Kind::Sum { linear } => {
                        products::sum(simd, tile, coefficients(), reads.split_at(linear), writes[0]);
                    }
                    Kind::Matrix => products::matrix(simd, tile, coefficients(), reads, writes),
                    Kind::Outer { left } => {
                        let (left, right) = reads.split_at(left);
                        let left = &weigh(simd, tile, weights, left, spare)[..left.len()];
                        products::outer(simd, tile, left, right, &mut lanes[instruction.first..]);
                    }
                }
            }
            match &mut sink {
                Sink::Total(_) if outputs.is_empty() => {}
                Sink::Total(_) => {
                    let output = weigh(simd, tile, weights, &outputs[..1], spare)[0];
                    for block in 0..tile.blocks {
                        let Pack([a, b, c, d]) = tile.get(output, block).pack(simd);
                        let (sum, lost) = two_sum(total, (a + b) + (c + d));
                        (total, error) = (sum, error + lost);
                    }
                }
                Sink::Rows(rows) => {
                    for block in 0..tile.blocks {
                        let row = &mut rows[(first + block) * outputs.len()..];
                        for (strip, &output) in row.iter_mut().zip(outputs) {
                            strip.set(tile.get(output, block).pack(simd));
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
}

/// Where to find `slots` times the rows' weights: in the `spare` registers, if there are weights.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    tile: &mut Tile,
    weights: Option<&[Strip]>,
    slots: &[Slot],
    spare: Slot,
) -> [Slot; OUTER_SIDE] {
    let Some(weights) = weights else {
        return std::array::from_fn(|index| slots.get(index).copied().unwrap_or(spare));
    };
    for (index, &slot) in slots.iter().enumerate() {
        for block in 0..tile.blocks {
            let weighted = tile.get(slot, block).pack(simd) * weights[block].pack(simd);
            tile.get_mut(spare + index, block).set(weighted);
        }
    }
    std::array::from_fn(|index| spare + index)
}
