//! A trial in other coordinates. With θ* = 0 at the origin, anything that shrinks would win.

use flatrate_core::vector::scale;
use flatrate_core::{Curvature, Mat, Objective, Sample, Seed};

use crate::Size;

/// Where the model has θ, a method sees unit·(θ + shift·u), for a fixed random unit vector u.
#[derive(Clone)]
pub(crate) struct Coordinates {
    /// shift·u.
    origin: Vec<f64>,
    unit: f64,
}

impl Coordinates {
    /// None if the methods have the model's own.
    pub fn of(&Size { shift, unit, .. }: &Size, dim: usize) -> Option<Self> {
        ((shift, unit) != (0.0, 1.0)).then(|| {
            let mut origin = Seed::new(0).child("origin").direction(dim);
            scale(&mut origin, shift);
            Self { origin, unit }
        })
    }

    /// From the method's coordinates to the model's, for one point or several end to end.
    pub fn of_model(&self, points: &[f64]) -> Vec<f64> {
        points.iter().zip(self.origin.iter().cycle()).map(|(x, at)| x / self.unit - at).collect()
    }

    pub fn of_method(&self, theta: &[f64]) -> Vec<f64> {
        theta.iter().zip(&self.origin).map(|(x, at)| (x + at) * self.unit).collect()
    }

    pub fn sample(&self, Sample { training, validation }: Sample) -> Sample {
        let moved =
            |inner| Box::new(Transformed { inner, map: self.clone() }) as Box<dyn Objective>;
        Sample { training: moved(training), validation: validation.map(moved) }
    }
}

/// A loss as a function of the method's coordinates.
struct Transformed {
    inner: Box<dyn Objective>,
    map: Coordinates,
}

impl Transformed {
    fn in_place<T>(&self, theta: &mut [f64], step: impl FnOnce(&mut [f64]) -> T) -> T {
        let before = self.map.of_model(theta);
        let mut after = before.clone();
        let result = step(&mut after);
        if after != before {
            theta.copy_from_slice(&self.map.of_method(&after));
        }
        result
    }
}

impl Objective for Transformed {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn constant(&self) -> f64 {
        self.inner.constant()
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.inner.value(&self.map.of_model(theta))
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        self.inner.values(&self.map.of_model(points), values);
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        self.inner.gradient(&self.map.of_model(theta), gradient);
        scale(gradient, self.map.unit.recip());
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let value = self.inner.value_gradient(&self.map.of_model(theta), gradient);
        scale(gradient, self.map.unit.recip());
        value
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let mut curvature = self.inner.curvature(&self.map.of_model(theta));
        Box::new(move |vector, product| {
            curvature(vector, product);
            scale(product, self.map.unit.powi(-2));
        })
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        self.inner.hessian(&self.map.of_model(theta)) * self.map.unit.powi(-2)
    }

    fn em_step(&self, theta: &mut [f64]) -> bool {
        self.in_place(theta, |theta| self.inner.em_step(theta))
    }

    fn value_em_step(&self, theta: &mut [f64]) -> Option<f64> {
        self.in_place(theta, |theta| self.inner.value_em_step(theta))
    }
}
