//! A loss that uses a polynomial where a bound allows it, and a real pass elsewhere.

use std::sync::OnceLock;

use flatrate_core::{Curvature, Mat, Objective};
use flatrate_kernels::{Evaluation, Polynomial};

use crate::dense::{products_of, symmetric};

/// The most that a shortcut may differ from the real pass, relative to the gradient's terms.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// A polynomial that may stand in for a pass. Whether it does depends on θ alone, so no method's
/// path depends on which others ran before it.
pub(crate) trait Shortcut: Send + Sync {
    /// The polynomial, unless it is plain beforehand that it cannot serve at `theta`.
    fn polynomial(&self, theta: &[f64]) -> Option<&Polynomial>;

    /// Whether it is within [`TOLERANCE`] at `theta`, where its last term is `last_term`.
    fn is_accurate(&self, theta: &[f64], last_term: f64) -> bool;

    /// The value in `at`, if it may be used.
    fn accept(&self, theta: &[f64], at: Evaluation) -> Option<f64> {
        (at.value.is_finite() && self.is_accurate(theta, at.last_term)).then_some(at.value)
    }
}

/// Like `OnceLock::get_or_init`, but holds no lock while it computes: a thread that waits inside
/// rayon may steal a job that needs the same cell.
pub(crate) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

pub(crate) struct Routed {
    rows: Box<dyn Objective>,
    shortcut: Option<Box<dyn Shortcut>>,
    find_constant: Box<dyn Fn() -> f64 + Send + Sync>,
    constant: OnceLock<f64>,
}

impl Routed {
    /// The constant may cost a pass, so it is found only if a method asks for it.
    pub fn new(
        rows: Box<dyn Objective>,
        shortcut: Option<Box<dyn Shortcut>>,
        constant: impl Fn() -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self { rows, shortcut, find_constant: Box::new(constant), constant: OnceLock::new() }
    }

    /// The value, if the shortcut is accurate at `theta`.
    fn by_shortcut(&self, theta: &[f64], gradient: Option<&mut [f64]>) -> Option<f64> {
        let shortcut = self.shortcut.as_ref()?;
        shortcut.accept(theta, shortcut.polynomial(theta)?.evaluate(theta, gradient))
    }

    fn hessian_by_shortcut(&self, theta: &[f64]) -> Option<Mat<f64>> {
        self.by_shortcut(theta, None)?;
        let polynomial = self.shortcut.as_ref()?.polynomial(theta)?;
        Some(symmetric(theta.len(), |entries| polynomial.hessian(theta, entries)))
    }
}

impl Objective for Routed {
    fn dim(&self) -> usize {
        self.rows.dim()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.by_shortcut(theta, Some(gradient))
            .unwrap_or_else(|| self.rows.value_gradient(theta, gradient))
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        match self.hessian_by_shortcut(theta) {
            Some(hessian) => products_of(hessian),
            None => self.rows.curvature(theta),
        }
    }

    fn constant(&self) -> f64 {
        *cached(&self.constant, &self.find_constant)
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.by_shortcut(theta, None).unwrap_or_else(|| self.rows.value(theta))
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        let (dim, Some(shortcut)) = (self.dim(), &self.shortcut) else {
            return self.rows.values(points, values);
        };
        let polynomial = points.chunks_exact(dim).find_map(|theta| shortcut.polynomial(theta));
        let quick = polynomial.map(|polynomial| polynomial.values(points)).unwrap_or_default();
        let (mut far_points, mut far_places) = (Vec::new(), Vec::new());
        for (index, (theta, place)) in points.chunks_exact(dim).zip(values).enumerate() {
            match shortcut.polynomial(theta).and_then(|_| shortcut.accept(theta, quick[index])) {
                Some(value) => *place = value,
                None => {
                    far_points.extend_from_slice(theta);
                    far_places.push(place);
                }
            }
        }
        if !far_places.is_empty() {
            let mut far_values = vec![0.0; far_places.len()];
            self.rows.values(&far_points, &mut far_values);
            far_places.into_iter().zip(far_values).for_each(|(place, value)| *place = value);
        }
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        if self.by_shortcut(theta, Some(gradient)).is_none() {
            self.rows.gradient(theta, gradient);
        }
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        self.hessian_by_shortcut(theta).unwrap_or_else(|| self.rows.hessian(theta))
    }
}
