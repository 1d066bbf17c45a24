//! Exactly homogeneous losses.

use flatrate_core::matrix::{multiply, times};
use flatrate_core::vector::{add_scaled, dot, norm, scale};
use flatrate_core::{Curvature, Mat, Objective};

/// k·‖θ‖^q, for q ≥ 2.
#[derive(Clone, Copy, Debug)]
pub struct NormPower {
    /// The number of parameters.
    pub dim: usize,
    /// The factor k.
    pub k: f64,
    /// The degree q.
    pub q: f64,
}

impl NormPower {
    /// ‖θ‖^q/q, the EGD paper's running example with q = 2p.
    pub fn unit(dim: usize, q: f64) -> Self {
        Self { dim, k: q.recip(), q }
    }
}

impl Objective for NormPower {
    fn dim(&self) -> usize {
        self.dim
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let r = norm(theta);
        let factor = self.k * r.powf(self.q - 2.0);
        gradient.copy_from_slice(theta);
        scale(gradient, self.q * factor);
        factor * r * r
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let identity = |vector: &[f64], image: &mut [f64]| image.copy_from_slice(vector);
        power_curvature(self.k, self.q, norm(theta), theta.to_vec(), identity)
    }
}

/// (θᵀAθ)^(q/2), for q ≥ 2 and a symmetric positive definite A.
#[derive(Clone, Debug)]
pub struct QuadraticPower {
    /// The matrix A.
    pub matrix: Mat<f64>,
    /// The degree q.
    pub q: f64,
}

impl QuadraticPower {
    /// With a diagonal A.
    pub fn diagonal(eigenvalues: &[f64], q: f64) -> Self {
        let entry = |i: usize, j: usize| if i == j { eigenvalues[i] } else { 0.0 };
        Self { matrix: Mat::from_fn(eigenvalues.len(), eigenvalues.len(), entry), q }
    }
}

impl Objective for QuadraticPower {
    fn dim(&self) -> usize {
        self.matrix.nrows()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        multiply(&self.matrix, theta, gradient);
        let form = dot(theta, gradient);
        let factor = form.powf(self.q / 2.0 - 1.0);
        scale(gradient, self.q * factor);
        factor * form
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let image = times(&self.matrix, theta);
        let length = dot(theta, &image).sqrt();
        power_curvature(1.0, self.q, length, image, |v, image| multiply(&self.matrix, v, image))
    }
}

/// The Hessian of k·s^q, where s² = θᵀAθ and `image` = Aθ: kq·s^(q−2)·(A + (q − 2)·uuᵀ), u = Aθ/s.
fn power_curvature<'a>(
    k: f64,
    q: f64,
    s: f64,
    mut image: Vec<f64>,
    multiply: impl Fn(&[f64], &mut [f64]) + 'a,
) -> Curvature<'a> {
    if s > 0.0 {
        image.iter_mut().for_each(|entry| *entry /= s);
    }
    let factor = k * q * s.powf(q - 2.0);
    Box::new(move |vector, product| {
        multiply(vector, product);
        add_scaled(product, (q - 2.0) * dot(&image, vector), &image);
        scale(product, factor);
    })
}
