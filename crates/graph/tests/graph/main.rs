//! Graphs against plain arithmetic, finite differences and the laws of their draws.

mod accuracy;
mod derivatives;
mod draws;
mod recording;

use std::sync::Arc;

use flatrate_graph::{Builder, Expr, Graph, Loss};
use flatrate_kernels::Rows;

/// The graph of `loss(θ, x)` on rows of `width` standard normals.
fn trace(dim: usize, width: usize, loss: impl FnOnce(&[Expr], &[Expr]) -> Expr) -> Arc<Graph> {
    let builder = Builder::default();
    let row: Vec<_> = (0..width).map(|_| builder.normal()).collect();
    let loss = loss(&builder.parameters("theta", &[dim]).0, &builder.fields(width));
    Arc::new(builder.finish(&row, &loss, 0.0).unwrap())
}

/// The whole loss of the rows that lie end to end in `numbers`.
fn on_rows(graph: &Arc<Graph>, numbers: &[f64]) -> Loss {
    let mut rows = Rows::new(graph.width(), false);
    numbers.chunks(graph.width()).for_each(|row| rows.push(row));
    Loss::new(graph.clone(), Arc::new(rows), false)
}
