//! The rows that are under way, and the registers that hold what has been computed from them.

use flatrate_kernels::prelude::*;

use crate::schedule::Slot;

/// Blocks in a tile. With fewer, choosing an instruction would take as long as running it; with
/// more, the registers would leave the first-level cache.
pub(crate) const BLOCKS: usize = 4;

/// One number for each row of a tile.
pub(crate) type Register = [Strip; BLOCKS];

/// Evaluates an expression for each block of a tile, into an array.
macro_rules! by_block {
    ($block:ident => $value:expr) => {
        by_block!($block in 0 1 2 3 => $value)
    };
    ($block:ident in $($index:literal)* => $value:expr) => {
        [$({
            let $block = $index;
            $value
        }),*]
    };
}
pub(crate) use by_block;

pub(crate) struct Tile<'a> {
    width: usize,
    blocks: [&'a [Strip]; BLOCKS],
    registers: &'a mut [Register],
}

impl<'a> Tile<'a> {
    #[inline(always)]
    pub fn new(blocks: [&'a [Strip]; BLOCKS], registers: &'a mut [Register]) -> Self {
        let width = blocks[0].len();
        Self { width, blocks: by_block!(block => &blocks[block][..width]), registers }
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> [&Strip; BLOCKS] {
        match slot < self.width {
            true => by_block!(block => &self.blocks[block][slot]),
            false => self.registers[slot - self.width].each_ref(),
        }
    }

    #[inline(always)]
    pub fn strip(&self, slot: Slot, block: usize) -> &Strip {
        match slot < self.width {
            true => &self.blocks[block][slot],
            false => &self.registers[slot - self.width][block],
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, slot: Slot) -> [Pack<S>; BLOCKS] {
        let strips = self.get(slot);
        by_block!(block => strips[block].pack(simd))
    }

    #[inline(always)]
    pub fn register(&mut self, slot: Slot) -> &mut Register {
        &mut self.registers[slot - self.width]
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, slot: Slot, packs: [Pack<S>; BLOCKS]) {
        let register = self.register(slot);
        by_block!(block => register[block].set(packs[block]));
    }
}
