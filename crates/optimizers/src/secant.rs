use flatrate_core::vector::{add_scaled, difference, dot, norm, scale};

use crate::point::Point;

/// A step s, and the change y of the gradient over it.
#[derive(Clone, Debug)]
pub(crate) struct Secant {
    pub step: Vec<f64>,
    pub change: Vec<f64>,
    /// sᵀy.
    pub curvature: f64,
}

impl Secant {
    pub fn new(step: Vec<f64>, change: Vec<f64>) -> Self {
        Self { curvature: dot(&step, &change), step, change }
    }

    pub fn between(from: &Point, to: &Point) -> Self {
        Self::new(difference(&to.theta, &from.theta), difference(&to.gradient, &from.gradient))
    }

    /// sᵀy/yᵀy, the shorter of the two step sizes that fit the pair.
    pub fn short_step(&self) -> f64 {
        let length = norm(&self.change);
        self.curvature / length / length
    }

    /// sᵀs/sᵀy, the longer.
    pub fn long_step(&self) -> f64 {
        let length = norm(&self.step);
        length / self.curvature * length
    }
}

/// −H∇f by the two-loop recursion, where H is `step_size`·I after a BFGS update by each pair.
pub(crate) fn quasi_newton_step(pairs: &[Secant], step_size: f64, at: &Point) -> Vec<f64> {
    let mut step = at.downhill(1.0);
    let mut alphas = vec![0.0; pairs.len()];
    for (pair, alpha) in pairs.iter().zip(&mut alphas).rev() {
        *alpha = dot(&pair.step, &step) / pair.curvature;
        add_scaled(&mut step, -*alpha, &pair.change);
    }
    scale(&mut step, step_size);
    for (pair, alpha) in pairs.iter().zip(alphas) {
        let beta = dot(&pair.change, &step) / pair.curvature;
        add_scaled(&mut step, alpha - beta, &pair.step);
    }
    step
}
