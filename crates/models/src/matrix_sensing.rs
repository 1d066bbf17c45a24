//! Matrix sensing: y = ⟨A, X*⟩ + σ·ε for a symmetric Gaussian A, fitted by X = FFᵀ.
//!
//! θ holds the columns of the d × k factor F. With k above the rank of X*, ‖FFᵀ − X*‖ still falls
//! as n^(−1/2), but gradient descent needs √n steps (Zhuo, Kwon, Ho and Caramanis, arXiv
//! 2102.02756).
//!
//! In orthonormal coordinates for symmetric matrices, A is standard normal and the loss is that of
//! a linear regression with no signal, at FFᵀ − X*. So it takes `glm`'s rows and moments, and its
//! values keep their relative accuracy near the truth.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use flatrate_core::matrix::orthogonalise;
use flatrate_core::vector::{add_scaled, difference, distance, dot, norm, scale};
use flatrate_core::{
    Curvature, Domain, Entry, Model, Objective, Sample, Sampling, Seed, Setting, SettingError,
    Settings,
};

use crate::glm::Glm;

/// The model's entry in a registry.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "matrix-sensing",
    summary: "y = ⟨A, X*⟩ + noise for random matrices A; the low-rank X* is fitted by FFᵀ",
    settings: &[
        Setting::new("dim", Domain::Whole(1, 128), 4.0, "the matrices are d × d"),
        Setting::new("rank", Domain::Whole(1, 128), 2.0, "the fitted rank k: the columns of F"),
        Setting::new("true_rank", Domain::Whole(0, 128), 1.0, "the rank of X*"),
        Setting::new("signal", Domain::AtLeast(0.0), 1.0, "the non-zero eigenvalues of X*"),
        Setting::new("noise", Domain::AtLeast(0.0), 1.0, "the standard deviation σ of the noise"),
    ],
    construct: |settings| Ok(Box::new(MatrixSensing::new(settings)?)),
};

/// The model with its settings fixed.
#[derive(Clone, Debug)]
pub struct MatrixSensing {
    side: usize,
    rank: usize,
    true_rank: usize,
    signal: f64,
    regression: Glm,
}

impl MatrixSensing {
    /// From the settings of [`ENTRY`]; absent ones take their defaults.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let settings = ENTRY.complete(settings)?;
        for (key, limit) in [("rank", "dim"), ("true_rank", "rank")] {
            let (value, most) = (settings.whole(key)?, settings.whole(limit)?);
            if value > most {
                let message = format!("`{key}` is {value}, but cannot exceed `{limit}`, {most}");
                return Err(SettingError::new(key, message));
            }
        }
        let side = settings.whole("dim")?;
        let (entries, noise) = ((side * (side + 1) / 2) as f64, settings.number("noise")?);
        Ok(Self {
            side,
            rank: settings.whole("rank")?,
            true_rank: settings.whole("true_rank")?,
            signal: settings.number("signal")?,
            regression: Glm::new(&[("power", 1.0), ("dim", entries), ("noise", noise)].into())?,
        })
    }

    fn factored(&self, linear: Box<dyn Objective>, truth: &[f64]) -> Box<dyn Objective> {
        let target = outer(self.side, truth, truth);
        Box::new(Factored { linear, target, side: self.side, rank: self.rank })
    }
}

impl Model for MatrixSensing {
    fn dim(&self) -> usize {
        self.side * self.rank
    }

    /// Orthogonal columns in random directions, then columns of zeros.
    fn truth(&self, seed: Seed) -> Vec<f64> {
        let mut factor: Vec<f64> = Vec::new();
        for index in 0..self.true_rank {
            let mut column = seed.index(index as u64).direction(self.side);
            orthogonalise(&mut column, factor.chunks_exact(self.side));
            let length = norm(&column);
            factor.extend(column.iter().map(|x| x / length));
        }
        scale(&mut factor, self.signal.sqrt());
        factor.resize(self.dim(), 0.0);
        factor
    }

    fn known_rate(&self, n: f64) -> Option<f64> {
        Some(self.regression.error_unit() * (self.dim() as f64 / n).sqrt())
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        let linear = self.regression.sample(&vec![0.0; self.regression.dim()], sampling);
        Sample {
            training: self.factored(linear.training, truth),
            validation: linear.validation.map(|loss| self.factored(loss, truth)),
        }
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        distance(&outer(self.side, theta, theta), &outer(self.side, truth, truth))
    }

    fn memory(&self, sampling: &Sampling) -> f64 {
        self.regression.memory(sampling)
    }

    fn population(&self, truth: &[f64]) -> Option<Box<dyn Objective>> {
        Some(self.factored(self.regression.population(&vec![0.0; self.regression.dim()])?, truth))
    }
}

/// The coordinates of (LRᵀ + RLᵀ)/2: its lower triangle by rows, times √2 off the diagonal.
fn outer(side: usize, left: &[f64], right: &[f64]) -> Vec<f64> {
    let mut coordinates = vec![0.0; side * (side + 1) / 2];
    for (left, right) in left.chunks_exact(side).zip(right.chunks_exact(side)) {
        for i in 0..side {
            let row = &mut coordinates[i * (i + 1) / 2..][..=i];
            for j in 0..i {
                row[j] += FRAC_1_SQRT_2 * (left[i] * right[j] + right[i] * left[j]);
            }
            row[i] += left[i] * right[i];
        }
    }
    coordinates
}

/// Adds 2SF to `sum`, where S is the symmetric matrix with these coordinates.
fn add_twice_product(side: usize, coordinates: &[f64], factor: &[f64], sum: &mut [f64]) {
    for (column, sum) in factor.chunks_exact(side).zip(sum.chunks_exact_mut(side)) {
        for i in 0..side {
            let (row, diagonal) = coordinates[i * (i + 1) / 2..].split_at(i);
            sum[i] += SQRT_2 * dot(row, column) + 2.0 * diagonal[0] * column[i];
            add_scaled(sum, SQRT_2 * column[i], row);
        }
    }
}

/// `linear` at FFᵀ − X*.
struct Factored {
    linear: Box<dyn Objective>,
    target: Vec<f64>,
    side: usize,
    rank: usize,
}

impl Factored {
    fn residual(&self, factor: &[f64]) -> Vec<f64> {
        difference(&outer(self.side, factor, factor), &self.target)
    }
}

impl Objective for Factored {
    fn dim(&self) -> usize {
        self.side * self.rank
    }

    fn constant(&self) -> f64 {
        self.linear.constant()
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.linear.value(&self.residual(theta))
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        let residuals: Vec<f64> =
            points.chunks_exact(self.dim()).flat_map(|f| self.residual(f)).collect();
        self.linear.values(&residuals, values);
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let mut linear_gradient = vec![0.0; self.target.len()];
        let value = self.linear.value_gradient(&self.residual(theta), &mut linear_gradient);
        gradient.fill(0.0);
        add_twice_product(self.side, &linear_gradient, theta, gradient);
        value
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let (factor, residual) = (theta.to_vec(), self.residual(theta));
        let (mut linear_gradient, mut change) =
            (vec![0.0; residual.len()], vec![0.0; residual.len()]);
        self.linear.gradient(&residual, &mut linear_gradient);
        let mut linear_hessian = self.linear.curvature(&residual);
        Box::new(move |vector, product| {
            linear_hessian(&outer(self.side, &factor, vector), &mut change);
            scale(&mut change, 2.0);
            product.fill(0.0);
            add_twice_product(self.side, &change, &factor, product);
            add_twice_product(self.side, &linear_gradient, vector, product);
        })
    }
}
