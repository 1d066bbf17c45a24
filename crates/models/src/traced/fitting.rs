//! A traced model on a user's own rows, whose columns are the row's fields in order.

use std::sync::Arc;

use flatrate_core::{Criterion, Fittable, Mat, Model, Objective, Seed};
use flatrate_graph::{Block, Loss};
use flatrate_kernels::Rows;

use super::Traced;

impl Fittable for Traced {
    fn criterion(&self) -> Criterion {
        if self.graph.has_penalty() { Criterion::Other } else { self.criterion_of_rows() }
    }

    fn has_response(&self) -> bool {
        self.criterion_of_rows() == Criterion::LeastSquares
    }

    fn loss(&self, matrix: Arc<Mat<f64>>) -> Box<dyn Objective> {
        let mut rows = Rows::new(matrix.ncols(), false);
        matrix.row_iter().for_each(|row| rows.push(&row.iter().copied().collect::<Vec<_>>()));
        Box::new(Loss::new(self.graph.clone(), Arc::new(rows), true))
    }

    fn random_start(&self, _: &Mat<f64>, seed: Seed) -> Vec<f64> {
        self.start_near_a_truth(seed)
    }

    fn parameters(&self, features: &[String]) -> Result<Vec<String>, String> {
        let wanted = self.graph.width() - usize::from(self.has_response());
        if features.len() != wanted {
            let beside = if self.has_response() { " beside the response" } else { "" };
            return Err(format!(
                "the model's row takes {wanted} column(s){beside}, but the data has {}: {}",
                features.len(),
                features.join(", ")
            ));
        }
        Ok(self.graph.blocks().iter().flat_map(names).collect())
    }
}

impl Traced {
    /// What the loss is without its penalty.
    pub(super) fn criterion_of_rows(&self) -> Criterion {
        self.criterion.unwrap_or_else(|| match self.is_half_squared_residual() {
            true => Criterion::LeastSquares,
            false => Criterion::Other,
        })
    }

    /// Whether the loss is ½(y − m)² in the last field y, judged on some rows of the model.
    fn is_half_squared_residual(&self) -> bool {
        let (seed, width) = (Seed::new(0).child("criterion"), self.graph.width());
        let truth = self.truth(seed.child("truth"));
        let theta = self.start(&truth, 1.0, seed.child("start"));
        let rows = self.graph.stream(&truth, 8, seed).collect(false);
        let fits = |index| {
            let [below, at, above] = [-8.0, 0.0, 8.0].map(|shift| {
                let mut row: Vec<f64> = rows.row(index).collect();
                row[width - 1] += shift;
                let mut moved = Rows::new(width, false);
                moved.push(&row);
                Loss::new(self.graph.clone(), Arc::new(moved), false)
                    .without_penalty()
                    .value(&theta)
            });
            let residual = (above - below) / 16.0;
            let gaps = [below + above - 2.0 * at - 64.0, at - residual * residual / 2.0];
            gaps.iter().all(|gap| gap.abs() <= 1e-6 * (below + above))
        };
        width > 1 && (0..rows.len()).all(fits)
    }
}

/// `name`, or `name[i]`, `name[i,j]`, … for each coordinate, counting from 0.
fn names(block: &Block) -> impl Iterator<Item = String> {
    (0..block.range.len()).map(|mut rest| {
        let mut indices = Vec::new();
        for extent in block.shape.iter().rev() {
            indices.insert(0, (rest % extent).to_string());
            rest /= extent;
        }
        match indices.is_empty() {
            true => block.name.clone(),
            false => format!("{}[{}]", block.name, indices.join(",")),
        }
    })
}
