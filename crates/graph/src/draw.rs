//! Draws rows.

use std::sync::Arc;

use flatrate_core::Seed;
use flatrate_kernels::{Shape, Stream, Strip, Variates};

use crate::graph::Task;
use crate::program::Inputs;
use crate::tile::BLOCKS;
use crate::{Graph, Variate};

/// About how many strips of variates are drawn at once, so that they stay in cache.
const BATCH: usize = 256;

impl Graph {
    /// The shape of `rows` of its rows.
    pub fn shape(&self, rows: usize) -> Shape {
        Shape { rows, dim: self.width(), response: false }
    }

    /// `rows` rows of the model at `truth`, which has [`dim`](Self::dim) coordinates.
    pub fn stream(self: &Arc<Self>, truth: &[f64], rows: usize, seed: Seed) -> Stream {
        assert_eq!(truth.len(), self.dim(), "the truth has the wrong dimension");
        let (graph, truth) = (self.clone(), truth.to_vec());
        Stream::new(self.shape(rows), move |chunk, strips| {
            graph.draw(&truth, Variates::new(seed.index(chunk as u64).rng()), strips);
        })
    }

    fn draw(&self, truth: &[f64], mut generator: Variates, rows: &mut [Strip]) {
        let prepared = self.program(Task::Draw).prepare(Inputs { truth, ..Inputs::default() });
        let kinds = self.variates();
        let normals = kinds.iter().filter(|&&kind| kind == Variate::Normal).count();
        let (mut drawn, mut columns) = (Vec::new(), Vec::new());
        for rows in
            rows.chunks_mut(BATCH.div_ceil(kinds.len()).next_multiple_of(BLOCKS) * self.width())
        {
            let blocks = rows.len() / self.width();
            drawn.resize(blocks * kinds.len(), Strip::ZERO);
            let (normal, uniform) = drawn.split_at_mut(blocks * normals);
            generator.normal(normal);
            generator.uniform(uniform);
            if normal.is_empty() || uniform.is_empty() {
                prepared.map_blocks(&drawn, rows);
                continue;
            }
            let (mut normal, mut uniform) = (normal.iter(), uniform.iter());
            columns.clear();
            columns.extend(kinds.iter().cycle().map_while(|kind| match kind {
                Variate::Normal => normal.next(),
                Variate::Uniform | Variate::Choice(_) => uniform.next(),
            }));
            prepared.map_blocks(&columns, rows);
        }
    }
}
