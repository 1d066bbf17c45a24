//! What the likelihood of a symmetric pair of components needs from the rows.

use std::sync::OnceLock;

use faer::Side;
use faer::linalg::solvers::{Llt, Solve};
use flatrate_core::matrix::times;
use flatrate_core::{Mat, Objective, Route};
use flatrate_kernels::prelude::*;
use flatrate_kernels::{BlockLink, Pass, Rows, Source, Weights, math};

use crate::condensed::Condensed;
use crate::dense::symmetric;
use crate::{Data, RowLoss, gmm};

/// Enough for ‖θ‖/σ² up to about 1.4 on standard normal rows.
const NODES: usize = 192;
/// A response under this share of the responses' size is as good as 0.
const LEAST_RESPONSE: f64 = 1e-30;

/// A row's squared residual, for the sign ±, is a constant ∓ 2uᵀθ + a quadratic form in θ. Their
/// means are c and θᵀQθ, and L(φ) is the mean of ln cosh(uᵀφ).
pub(super) struct Statistics {
    /// c.
    pub mean_square: f64,
    /// The number of residuals in a row.
    pub per_row: f64,
    /// The rows u, and then any response.
    pub data: Data,
    /// Q; none for the identity.
    gram: Option<Mat<f64>>,
    cholesky: OnceLock<Option<Llt<f64>>>,
    by_rows: Box<dyn Objective>,
    by_nodes: Option<Quadrature>,
}

/// L as a weighted sum over a few nodes.
struct Quadrature {
    loss: RowLoss<Weighted>,
    /// The largest |φ| at which it is accurate.
    radius: f64,
}

impl Statistics {
    /// For x = ±θ + noise: u = x, c is the mean of ‖x‖², and Q = I.
    pub fn location(rows: Rows, route: Route, parallel: bool) -> Self {
        let dim = rows.shape().dim;
        let mean_square: f64 = Pass { source: &rows, parallel }.mean_squares()[..dim].iter().sum();
        let by_nodes = by_nodes(&rows, route, parallel);
        let size = (mean_square / dim as f64).sqrt();
        let data = Data::new(rows, parallel);
        let by_rows = gmm::mean_ln_cosh(data.clone(), size, route);
        let cholesky = OnceLock::new();
        Self { mean_square, per_row: dim as f64, data, gram: None, cholesky, by_rows, by_nodes }
    }

    /// For y = ±xᵀθ + noise: u = y·x, c is the mean of y², and Q that of xxᵀ.
    pub fn regression(mut rows: Rows, route: Route, parallel: bool) -> Self {
        assert!(rows.shape().response, "a regression needs a response");
        let (dim, pass) = (rows.shape().dim, Pass { source: &rows, parallel });
        let mean_square = pass.mean_squares()[dim];
        let gram = symmetric(dim, |entries| {
            Weights::new(pass, &|chunk| vec![Strip::ONE; chunk.blocks().len()]).matrix(entries);
        });
        let least = LEAST_RESPONSE * mean_square.sqrt();
        rows.edit(|row| {
            // A response of 0 would wipe out x, which the residuals need.
            let y = if row[dim].abs() < least { least } else { row[dim] };
            row[dim] = y;
            row[..dim].iter_mut().for_each(|x| *x *= y);
        });
        let by_nodes = by_nodes(&rows, route, parallel);
        let data = Data::new(rows, parallel);
        // The tails of y·x are too heavy for the series to reach where the estimate lies.
        let by_rows = gmm::mean_ln_cosh(data.clone(), mean_square.sqrt(), Route::Rows);
        let cholesky = OnceLock::new();
        Self { mean_square, per_row: 1.0, data, gram: Some(gram), cholesky, by_rows, by_nodes }
    }

    pub fn is_regression(&self) -> bool {
        self.gram.is_some()
    }

    pub fn dim(&self) -> usize {
        self.by_rows.dim()
    }

    /// L, by the fastest route that is accurate at `point`.
    pub fn ln_cosh(&self, point: &[f64]) -> &dyn Objective {
        match &self.by_nodes {
            Some(Quadrature { loss, radius }) if point[0].abs() <= *radius => loss,
            _ => &*self.by_rows,
        }
    }

    /// Q times `vector`.
    pub fn gram_times(&self, vector: &[f64]) -> Vec<f64> {
        self.gram.as_ref().map_or_else(|| vector.to_vec(), |gram| times(gram, vector))
    }

    /// Q⁻¹ times `vector`; none if the features are dependent.
    pub fn gram_solve(&self, vector: &[f64]) -> Option<Vec<f64>> {
        let Some(gram) = &self.gram else { return Some(vector.to_vec()) };
        let cholesky = self.cholesky.get_or_init(|| gram.llt(Side::Lower).ok()).as_ref()?;
        let solution = cholesky.solve(Mat::from_fn(vector.len(), 1, |i, _| vector[i]));
        Some(solution.col_as_slice(0).to_vec())
    }
}

fn by_nodes(rows: &Rows, route: Route, parallel: bool) -> Option<Quadrature> {
    let Condensed { nodes, largest_range } = Condensed::new(rows, false, NODES, route, parallel)?;
    let loss = RowLoss { data: Data::new(nodes, false), link: Weighted };
    Some(Quadrature { loss, radius: largest_range / 2.0 })
}

/// ln cosh z, times the row's weight.
struct Weighted;

impl BlockLink for Weighted {
    #[inline(always)]
    fn value<S: Simd, const N: usize>(&self, z: Pack<S, N>, weight: Pack<S, N>) -> Pack<S, N> {
        math::ln_cosh(z) * weight
    }

    #[inline(always)]
    fn slope<S: Simd, const N: usize>(&self, z: Pack<S, N>, weight: Pack<S, N>) -> Pack<S, N> {
        math::tanh(z) * weight
    }

    #[inline(always)]
    fn curvature<S: Simd, const N: usize>(&self, z: Pack<S, N>, weight: Pack<S, N>) -> Pack<S, N> {
        let tanh = math::tanh(z);
        weight - weight * tanh * tanh
    }
}
