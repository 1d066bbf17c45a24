//! Each coordinate of y is θ*ᵢ² plus normal noise of a known size σ, and θ* = 0: a small singular model.

use std::f64::consts::TAU;
use std::sync::Arc;

use flatrate::core::vector::norm;
use flatrate::core::{
    Criterion, Curvature, Domain, Entry, Fittable, Mat, Model, Objective, Sample, Sampling, Seed,
    Setting,
};

/// Its name, settings and constructor.
pub const ENTRY: Entry<dyn Model> = Entry {
    name: "squared-mean",
    summary: "y = θ*² + noise in each coordinate, at θ* = 0",
    settings: &[
        Setting::new("dim", Domain::Whole(1, 1000), 8.0, "the dimension d"),
        Setting::new("sigma", Domain::POSITIVE, 1.0, "the size σ of the noise"),
    ],
    construct: |settings| {
        Ok(Box::new(SquaredMean { dim: settings.whole("dim")?, sigma: settings.number("sigma")? }))
    },
};

#[derive(Clone, Copy)]
struct SquaredMean {
    dim: usize,
    sigma: f64,
}

impl Model for SquaredMean {
    fn dim(&self) -> usize {
        self.dim
    }

    fn truth(&self, _: Seed) -> Vec<f64> {
        vec![0.0; self.dim]
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        // The loss needs only the mean of the rows, whose law is known.
        let loss = |rows: usize, purpose: &str| -> Box<dyn Objective> {
            let mut normal = sampling.seed.child(purpose).normals();
            let means = truth.iter().map(|x| x * x + self.sigma * normal() / (rows as f64).sqrt());
            Box::new(Loss { means: means.collect(), variance: self.sigma.powi(2), constant: 0.0 })
        };
        Sample {
            training: loss(sampling.training, "training"),
            validation: (sampling.validation > 0).then(|| loss(sampling.validation, "validation")),
        }
    }

    fn error(&self, theta: &[f64], _: &[f64]) -> f64 {
        norm(theta)
    }

    fn memory(&self, _: &Sampling) -> f64 {
        16.0 * self.dim as f64
    }

    fn fitting(&self) -> Option<Box<dyn Fittable>> {
        Some(Box::new(*self))
    }
}

/// In a fit, θ has a coordinate for each column of the data.
impl Fittable for SquaredMean {
    fn criterion(&self) -> Criterion {
        Criterion::Likelihood
    }

    fn loss(&self, rows: Arc<Mat<f64>>) -> Box<dyn Objective> {
        let (count, variance) = (rows.nrows() as f64, self.sigma.powi(2));
        let means = rows.col_iter().map(|column| column.sum() / count).collect();
        let squares = rows.squared_norm_l2() / count / variance;
        let constant = (squares + rows.ncols() as f64 * (TAU * variance).ln()) / 2.0;
        Box::new(Loss { means, variance, constant })
    }

    fn random_start(&self, rows: &Mat<f64>, seed: Seed) -> Vec<f64> {
        let mut normal = seed.normals();
        rows.col_iter().map(|column| normal() * column.norm_max().sqrt()).collect()
    }

    fn null(&self, rows: &Mat<f64>) -> Option<Vec<f64>> {
        Some(vec![0.0; rows.ncols()])
    }

    fn canonicalize(&self, theta: &mut [f64]) {
        theta.iter_mut().for_each(|x| *x = x.abs());
    }
}

/// The mean negative log-likelihood: Σ (θᵢ⁴/2 − ȳᵢθᵢ²)/σ², and a constant that only a fit needs.
struct Loss {
    means: Vec<f64>,
    variance: f64,
    constant: f64,
}

impl Objective for Loss {
    fn dim(&self) -> usize {
        self.means.len()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let mut value = 0.0;
        for ((x, mean), slope) in theta.iter().zip(&self.means).zip(gradient) {
            value += x * x * (x * x / 2.0 - mean);
            *slope = 2.0 * x * (x * x - mean) / self.variance;
        }
        value / self.variance
    }

    fn constant(&self) -> f64 {
        self.constant
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let theta = theta.to_vec();
        Box::new(move |vector, product| {
            for (i, mean) in self.means.iter().enumerate() {
                product[i] = (6.0 * theta[i] * theta[i] - 2.0 * mean) * vector[i] / self.variance;
            }
        })
    }
}
