//! From the derivatives of L to those of the loss.

use flatrate_core::Curvature;
use flatrate_core::vector::{add_scaled, difference, dot, scale};

use super::{Point, Residuals, SymmetricLoss, Variance};

impl SymmetricLoss {
    /// The derivatives by θ and by s.
    pub(super) fn partials(&self, at: &Point, grad_l: &[f64]) -> (Vec<f64>, f64) {
        let mut by_location = difference(&at.q_theta, grad_l);
        scale(&mut by_location, at.precision);
        if let Some(Residuals { scatter, .. }) = at.residuals {
            return (by_location, (self.statistics.per_row - at.precision * scatter) / 2.0);
        }
        let residual = self.statistics.mean_square + dot(&at.location, &at.q_theta);
        let by_s = (self.statistics.per_row - at.precision * residual) / 2.0;
        (by_location, by_s + dot(&at.natural, grad_l))
    }

    /// Writes the derivative by the parameters, given those by θ and by s.
    pub(super) fn chain(&self, at: &Point, (by_location, by_s): (Vec<f64>, f64), out: &mut [f64]) {
        out[..by_location.len()].copy_from_slice(&by_location);
        match self.variance {
            Variance::Known => {}
            Variance::Free => out[by_location.len()] = 2.0 * by_s,
            Variance::Profiled(_) => {
                add_scaled(out, -2.0 * by_s / self.statistics.per_row, &at.natural);
            }
        }
    }

    /// The Hessian's products, given those of L's Hessian.
    pub(super) fn products<'a>(&'a self, at: Point, mut l_hessian: Curvature<'a>) -> Curvature<'a> {
        let (dim, per_row) = (at.location.len(), self.statistics.per_row);
        // ∇L enters only through a change in v.
        let grad_l =
            if self.variance == Variance::Known { vec![0.0; dim] } else { self.grad_l(&at) };
        let (by_location, by_s) = self.partials(&at, &grad_l);
        Box::new(move |vector, product| {
            let d_theta = &vector[..dim];
            let ds = match self.variance {
                Variance::Known => 0.0,
                Variance::Free => 2.0 * vector[dim],
                Variance::Profiled(_) => -2.0 * dot(&at.natural, d_theta) / per_row,
            };
            let mut d_natural: Vec<f64> = d_theta.iter().map(|x| x * at.precision).collect();
            add_scaled(&mut d_natural, -ds, &at.natural);
            let mut d_grad_l = vec![0.0; dim];
            l_hessian(&d_natural, &mut d_grad_l);

            let mut d_location = difference(&self.statistics.gram_times(d_theta), &d_grad_l);
            scale(&mut d_location, at.precision);
            add_scaled(&mut d_location, -ds, &by_location);
            let d_by_s = ds * (per_row / 2.0 - by_s) - dot(&by_location, d_theta)
                + dot(&at.natural, &d_grad_l);
            if let Variance::Profiled(_) = self.variance {
                add_scaled(&mut d_location, -2.0 * by_s / per_row, &d_natural);
            }
            self.chain(&at, (d_location, d_by_s), product);
        })
    }
}
