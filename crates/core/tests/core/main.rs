//! The core, on objectives small enough to check by hand.

mod conformance;
mod eigen;
mod formula;
mod quadratic;
mod run;
mod seed;

use flatrate_core::{Curvature, Objective, Optimizer, Oracle, Status, Stepper};

/// Σ aᵢθᵢ²/2, with its gradient and its Hessian multiplied by factors that should be 1.
struct Quadratic {
    diagonal: Vec<f64>,
    faults: [f64; 2],
}

fn quadratic(diagonal: &[f64]) -> Quadratic {
    Quadratic { diagonal: diagonal.to_vec(), faults: [1.0; 2] }
}

impl Objective for Quadratic {
    fn dim(&self) -> usize {
        self.diagonal.len()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        (0..self.dim()).for_each(|i| gradient[i] = self.faults[0] * self.diagonal[i] * theta[i]);
        theta.iter().zip(&self.diagonal).map(|(x, a)| a * x * x / 2.0).sum()
    }

    fn curvature<'a>(&'a self, _: &[f64]) -> Curvature<'a> {
        Box::new(|vector, product| {
            (0..self.dim())
                .for_each(|i| product[i] = self.faults[1] * self.diagonal[i] * vector[i]);
        })
    }
}

/// Gradient descent with a step that depends on t.
#[derive(Clone, Copy)]
struct Schedule(fn(usize) -> f64);

impl Optimizer for Schedule {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(*self)
    }
}

impl Stepper for Schedule {
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let gradient = oracle.gradient(theta);
        flatrate_core::vector::add_scaled(theta, -self.0(t), gradient);
        Ok(())
    }
}
