//! A trial in other coordinates. With θ* = 0 at the origin, anything that shrinks would win.

use flatrate_core::vector::scale;
use flatrate_core::{Curvature, Mat, Model, Objective, Sample, Sampling, Seed};
use flatrate_harness::Trial;

/// The coordinates that a method sees: unit·(θ + shift·u), for a fixed random unit vector u.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// How far the model's origin is from the method's.
    pub shift: f64,
    /// What a length of 1 in the model is to the method.
    pub unit: f64,
}

impl Frame {
    /// The frame of the ranking: the origin is beyond every start.
    pub const RANKED: Self = Self { shift: 10.0, unit: 1.0 };

    /// Calls `measure` on the trial as seen in this frame. Errors stay in the model's units.
    pub fn apply<T>(self, trial: Trial, measure: impl FnOnce(&Trial) -> T) -> T {
        let mut origin = Seed::new(0).child("origin").direction(trial.start.len());
        scale(&mut origin, self.shift);
        let model = Framed { inner: trial.model, map: Map { origin, unit: self.unit } };
        measure(&Trial {
            truth: model.map.outwards(&trial.truth),
            start: model.map.outwards(&trial.start),
            sample: model.map.sample(trial.sample),
            radius: trial.radius,
            model: &model,
            context: trial.context,
            cancellation: trial.cancellation,
        })
    }
}

#[derive(Clone)]
struct Map {
    origin: Vec<f64>,
    unit: f64,
}

impl Map {
    /// From the method's coordinates to the model's, for one point or several end to end.
    fn inwards(&self, points: &[f64]) -> Vec<f64> {
        points.iter().zip(self.origin.iter().cycle()).map(|(x, at)| x / self.unit - at).collect()
    }

    fn outwards(&self, theta: &[f64]) -> Vec<f64> {
        theta.iter().zip(&self.origin).map(|(x, at)| (x + at) * self.unit).collect()
    }

    fn sample(&self, sample: Sample) -> Sample {
        let framed = |inner| Box::new(Framed { inner, map: self.clone() }) as Box<dyn Objective>;
        Sample { training: framed(sample.training), validation: sample.validation.map(framed) }
    }
}

struct Framed<T> {
    inner: T,
    map: Map,
}

impl Model for Framed<&dyn Model> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn truth(&self, seed: Seed) -> Vec<f64> {
        self.map.outwards(&self.inner.truth(seed))
    }

    fn sample(&self, truth: &[f64], sampling: &Sampling) -> Sample {
        self.map.sample(self.inner.sample(&self.map.inwards(truth), sampling))
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        self.inner.error(&self.map.inwards(theta), &self.map.inwards(truth))
    }

    fn has_em(&self) -> bool {
        self.inner.has_em()
    }
}

impl Framed<Box<dyn Objective>> {
    fn in_place<T>(&self, theta: &mut [f64], step: impl FnOnce(&mut [f64]) -> T) -> T {
        let before = self.map.inwards(theta);
        let mut after = before.clone();
        let result = step(&mut after);
        if after != before {
            theta.copy_from_slice(&self.map.outwards(&after));
        }
        result
    }
}

impl Objective for Framed<Box<dyn Objective>> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn constant(&self) -> f64 {
        self.inner.constant()
    }

    fn value(&self, theta: &[f64]) -> f64 {
        self.inner.value(&self.map.inwards(theta))
    }

    fn values(&self, points: &[f64], values: &mut [f64]) {
        self.inner.values(&self.map.inwards(points), values);
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        self.inner.gradient(&self.map.inwards(theta), gradient);
        scale(gradient, self.map.unit.recip());
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let value = self.inner.value_gradient(&self.map.inwards(theta), gradient);
        scale(gradient, self.map.unit.recip());
        value
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let mut curvature = self.inner.curvature(&self.map.inwards(theta));
        Box::new(move |vector, product| {
            curvature(vector, product);
            scale(product, self.map.unit.powi(-2));
        })
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        self.inner.hessian(&self.map.inwards(theta)) * self.map.unit.powi(-2)
    }

    fn em_step(&self, theta: &mut [f64]) -> bool {
        self.in_place(theta, |theta| self.inner.em_step(theta))
    }

    fn value_em_step(&self, theta: &mut [f64]) -> Option<f64> {
        self.in_place(theta, |theta| self.inner.value_em_step(theta))
    }
}

#[cfg(test)]
mod tests {
    use flatrate_core::Settings;
    use flatrate_core::conformance::check_model;

    use super::*;

    #[test]
    fn a_framed_model_is_a_model() {
        let settings = Settings::from([("dim", 2.0), ("signal", 1.0)]);
        let gmm = crate::registry().model("gmm").unwrap().build(&settings).unwrap();
        let map = Map { origin: vec![0.3, -2.0], unit: 1.7 };
        assert_eq!(check_model(&Framed { inner: &*gmm, map }), Ok(()));
    }
}
