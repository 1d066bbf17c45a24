use flatrate_core::matrix::times;
use flatrate_core::vector::{add_scaled, difference, dot};
use flatrate_core::{Entry, Mat, Optimizer, Oracle, Status, Stepper};

use crate::newton::{matrix_bytes, solve};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "bfgs",
    summary: "BFGS with a unit step, from the inverse Hessian at the start",
    settings: &[],
    construct: |_| Ok(Box::new(Bfgs)),
};

/// BFGS with a unit step: θ ← θ − H∇f.
///
/// H starts as the inverse Hessian. Each step s, with the change y of the gradient over it, updates
/// H unless sᵀy ≤ 0. Jin, Ren, Ho and Mokhtari, arXiv 2206.00207.
#[derive(Clone, Copy, Debug)]
pub struct Bfgs;

impl Optimizer for Bfgs {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(State { inverse: Mat::new(), theta: Vec::new(), gradient: Vec::new() })
    }

    fn memory(&self, dim: usize) -> f64 {
        5.0 * matrix_bytes(dim)
    }
}

/// H, and the previous iterate with its gradient.
struct State {
    inverse: Mat<f64>,
    theta: Vec<f64>,
    gradient: Vec<f64>,
}

impl Stepper for State {
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let gradient = oracle.gradient(theta).to_vec();
        if t == 0 {
            self.inverse = solve(&oracle.hessian(theta), Mat::identity(theta.len(), theta.len()))?;
        } else {
            self.update(&difference(theta, &self.theta), &difference(&gradient, &self.gradient));
        }
        self.theta = theta.to_vec();
        add_scaled(theta, -1.0, &times(&self.inverse, &gradient));
        self.gradient = gradient;
        Ok(())
    }
}

impl State {
    /// H ← (I − syᵀ/sᵀy) H (I − ysᵀ/sᵀy) + ssᵀ/sᵀy, multiplied out.
    fn update(&mut self, s: &[f64], y: &[f64]) {
        let curvature = dot(s, y);
        if curvature <= 0.0 {
            return;
        }
        let hy = times(&self.inverse, y);
        let weight = 1.0 + dot(y, &hy) / curvature;
        for j in 0..s.len() {
            let column = self.inverse.col_as_slice_mut(j);
            add_scaled(column, (weight * s[j] - hy[j]) / curvature, s);
            add_scaled(column, -s[j] / curvature, &hy);
        }
    }
}
