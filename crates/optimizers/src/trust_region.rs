use flatrate_core::vector::{add_scaled, dot, norm, scale};
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

use crate::point::Point;

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "trust-region",
    summary: "trust-region Newton, by Steihaug's conjugate gradients",
    settings: &[
        Setting::new("radius", Domain::POSITIVE, crate::FIRST_LENGTH, "the first radius of trust"),
        Setting::new(
            "forcing",
            Domain::LeftOpen(0.0, 1.0),
            0.5,
            "the largest relative residual of a solve",
        ),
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
        Box::new(State { radius: self.radius, forcing: self.forcing, point: None })
    }
}

struct State {
    radius: f64,
    forcing: f64,
    point: Option<Point>,
}

impl Stepper for State {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let point = self.point.get_or_insert_with(|| Point::at(theta, oracle));
        while !point.is_stationary() {
            let (step, promised) = steihaug(point, self.radius, self.forcing, oracle);
            if !promised.is_normal() || point.cannot_resolve(promised) {
                return Err(point.status_without_descent(&step));
            }
            let next = point.moved(1.0, &step, oracle);
            let delivered = (point.value - next.value) / promised;
            let on_boundary = norm(&step) > (1.0 - 1e-9) * self.radius;
            if delivered > 0.75 && on_boundary {
                self.radius *= 2.0;
            } else if delivered < 0.25 || delivered.is_nan() {
                self.radius /= 4.0;
            }
            if delivered > 0.15 {
                theta.copy_from_slice(&next.theta);
                *point = next;
                break;
            }
            // A radius that does not bind would only give the same step again.
            while self.radius > norm(&step) {
                self.radius /= 4.0;
            }
        }
        Ok(())
    }
}

/// A step within `radius`, and the decrease that the quadratic model promises for it.
fn steihaug(point: &Point, radius: f64, forcing: f64, oracle: &mut Oracle) -> (Vec<f64>, f64) {
    let dim = point.theta.len();
    let tolerance = forcing.min(norm(&point.gradient).sqrt()) * norm(&point.gradient);
    let mut curvature = oracle.curvature(&point.theta);
    let (mut step, mut product) = (vec![0.0; dim], vec![0.0; dim]);
    let (mut residual, mut direction) = (point.downhill(1.0), point.downhill(1.0));
    let mut promised = 0.0;
    // In exact arithmetic `dim` rounds suffice.
    for _ in 0..2 * dim {
        curvature(&direction, &mut product);
        let (bend, square) = (dot(&direction, &product), dot(&residual, &residual));
        let to_boundary = length_to_boundary(&step, &direction, radius);
        let length = if bend > 0.0 { to_boundary.min(square / bend) } else { to_boundary };
        add_scaled(&mut step, length, &direction);
        add_scaled(&mut residual, -length, &product);
        promised += length * (square - 0.5 * length * bend);
        if length == to_boundary || norm(&residual) < tolerance {
            break;
        }
        scale(&mut direction, dot(&residual, &residual) / square);
        add_scaled(&mut direction, 1.0, &residual);
    }
    (step, promised)
}

/// The t ≥ 0 with ‖inside + t·direction‖ = radius.
fn length_to_boundary(inside: &[f64], direction: &[f64], radius: f64) -> f64 {
    let along = dot(inside, direction) / norm(direction);
    let room = radius * radius - dot(inside, inside);
    ((along * along + room).sqrt() - along) / norm(direction)
}
