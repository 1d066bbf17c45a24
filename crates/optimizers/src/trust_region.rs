use flatrate_core::vector::{add_scaled, dot, norm, scale};
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Stepper};

use crate::point::{self, Point};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "trust-region",
    summary: "trust-region Newton, by Steihaug's conjugate gradients (CG)",
    settings: &[
        Setting::new("radius", Domain::POSITIVE, crate::FIRST_LENGTH, "the region's first radius"),
        Setting::new("forcing", Domain::LeftOpen(0.0, 1.0), 0.5, "CG's relative tolerance"),
    ],
    construct: |settings| {
        let (radius, forcing) = (settings.number("radius")?, settings.number("forcing")?);
        Ok(Box::new(TrustRegion { radius, forcing }))
    },
};

/// Trust-region Newton: each step lowers the quadratic model within a ball, by conjugate gradients
/// on Hessian-vector products. With `radius` = 1, in place of the default 0.7, it follows the
/// iterates of SciPy's `trust-ncg`.
#[derive(Clone, Copy, Debug)]
pub struct TrustRegion {
    /// The first radius of the ball.
    pub radius: f64,
    /// A solve ends at a residual of min(forcing, √‖∇f‖)·‖∇f‖.
    pub forcing: f64,
}

impl Optimizer for TrustRegion {
    fn start(&self) -> Box<dyn Stepper + '_> {
        let mut radius = self.radius;
        point::stepper(move |point, oracle| {
            loop {
                let (step, predicted) = steihaug(point, radius, self.forcing, oracle);
                if !predicted.is_normal() || point.cannot_resolve(predicted) {
                    return Err(point.status_without_descent(&step));
                }
                let next = point.moved(1.0, &step, oracle);
                let ratio = (point.value - next.value) / predicted;
                let on_boundary = norm(&step) > (1.0 - 1e-9) * radius;
                if ratio > 0.75 && on_boundary {
                    radius *= 2.0;
                } else if ratio < 0.25 || ratio.is_nan() {
                    radius /= 4.0;
                }
                if ratio > 0.15 {
                    return Ok(next);
                }
                // A radius that does not bind would only give the same step again.
                while radius > norm(&step) {
                    radius /= 4.0;
                }
            }
        })
    }
}

/// A step within `radius`, and the decrease that the quadratic model predicts for it.
fn steihaug(point: &Point, radius: f64, forcing: f64, oracle: &mut Oracle) -> (Vec<f64>, f64) {
    let dim = point.theta.len();
    let tolerance = forcing.min(norm(&point.gradient).sqrt()) * norm(&point.gradient);
    let mut hessian_times = oracle.curvature(&point.theta);
    let (mut step, mut product) = (vec![0.0; dim], vec![0.0; dim]);
    let (mut residual, mut direction) = (point.downhill(1.0), point.downhill(1.0));
    let mut predicted = 0.0;
    // In exact arithmetic `dim` rounds suffice.
    for _ in 0..2 * dim {
        hessian_times(&direction, &mut product);
        let (curvature, square) = (dot(&direction, &product), dot(&residual, &residual));
        let to_boundary = length_to_boundary(&step, &direction, radius);
        let length =
            if curvature > 0.0 { to_boundary.min(square / curvature) } else { to_boundary };
        add_scaled(&mut step, length, &direction);
        add_scaled(&mut residual, -length, &product);
        predicted += length * (square - 0.5 * length * curvature);
        if length == to_boundary || norm(&residual) < tolerance {
            break;
        }
        scale(&mut direction, dot(&residual, &residual) / square);
        add_scaled(&mut direction, 1.0, &residual);
    }
    (step, predicted)
}

/// The t ≥ 0 with ‖inside + t·direction‖ = radius.
fn length_to_boundary(inside: &[f64], direction: &[f64], radius: f64) -> f64 {
    let along = dot(inside, direction) / norm(direction);
    let room = radius * radius - dot(inside, inside);
    ((along * along + room).sqrt() - along) / norm(direction)
}
