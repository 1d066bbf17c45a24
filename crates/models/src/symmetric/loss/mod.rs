//! The likelihood (c + θᵀQθ)/2v + (m/2)·ln 2πv − L(θ/v), in the terms of [`Statistics`].
//!
//! v = σ², and m is the number of residuals in a row. Values are taken relative to θ = 0 at a
//! reference variance v₀, and derivatives by s = ln(v/v₀).

mod derivatives;

use std::f64::consts::TAU;

use flatrate_core::matrix::matrix_of;
use flatrate_core::vector::{difference, dot};
use flatrate_core::{Curvature, Mat, Objective, Route};
use flatrate_kernels::Rows;

use super::residuals::{MOST_CANCELLATION, Residuals};
use super::statistics::Statistics;
use crate::Noise;
use crate::dense::products_of;

/// The mean negative log-likelihood of an even mixture of two components, at θ and at −θ.
///
/// The parameters are θ, and then ln σ if it is estimated.
///
/// ```
/// use flatrate_core::{Objective, Route};
/// use flatrate_kernels::Rows;
/// use flatrate_models::{Noise, SymmetricLoss};
///
/// let mut rows = Rows::new(1, true);
/// [[1.0, 3.1], [1.0, -2.9], [2.0, 6.1], [2.0, -5.9]].iter().for_each(|row| rows.push(row));
/// let loss = SymmetricLoss::regression(rows, Noise::Estimated, Route::Fastest, false);
/// let mut theta = loss.pack(&[1.0], 1.0);
/// for _ in 0..10 {
///     loss.em_step(&mut theta);
/// }
/// let (slope, noise) = loss.unpack(&theta);
/// assert!((slope[0] - 3.0).abs() < 1e-9 && (noise - 0.1).abs() < 1e-9);
/// ```
pub struct SymmetricLoss {
    statistics: Statistics,
    variance: Variance,
    /// v₀.
    reference: f64,
    /// Whether to compute from the residuals where the expanded terms would cancel.
    keeps_digits: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Variance {
    Known,
    Free,
    /// v = (c − ‖θ‖²)/m for this c. Every stationary point and every EM iterate satisfies it.
    Profiled(f64),
}

/// A parameter, with what follows from it at no cost in n.
struct Point {
    location: Vec<f64>,
    /// θ/v.
    natural: Vec<f64>,
    /// Qθ.
    q_theta: Vec<f64>,
    /// 1/v; not finite where a profiled v is not positive.
    precision: f64,
    /// s.
    log_variance: f64,
    /// The loss without −L.
    without_l: f64,
    /// Present only where the terms above would cancel. Unlike them, it costs a pass.
    residuals: Option<Residuals>,
}

impl SymmetricLoss {
    /// The loss of y = ±xᵀθ + σ·ε on `rows`, which have a response.
    pub fn regression(rows: Rows, noise: Noise, route: Route, parallel: bool) -> Self {
        Self::new(Statistics::regression(rows, route, parallel), noise)
    }

    /// The loss of x = ±θ + σ·ε on `rows`.
    pub fn location(rows: Rows, noise: Noise, route: Route, parallel: bool) -> Self {
        Self::new(Statistics::location(rows, route, parallel), noise)
    }

    fn new(statistics: Statistics, noise: Noise) -> Self {
        let (variance, reference) = match noise {
            Noise::Known(sigma) => (Variance::Known, sigma * sigma),
            Noise::Estimated => (Variance::Free, statistics.mean_square / statistics.per_row),
        };
        Self { statistics, variance, reference, keeps_digits: false }
    }

    /// The location model in θ alone, with σ² set by `mean_square`, the training rows' mean ‖x‖².
    pub(super) fn profiled(statistics: Statistics, mean_square: f64) -> Self {
        let reference = mean_square / statistics.per_row;
        let variance = Variance::Profiled(mean_square);
        Self { statistics, variance, reference, keeps_digits: false }
    }

    /// The same loss, with all its digits however small σ is beside the rows. Where σ is under
    /// about 1/30 of their size, this costs a pass over the residuals.
    pub fn keeping_digits(self) -> Self {
        Self { keeps_digits: true, ..self }
    }

    fn needs_residuals(&self, precision: f64) -> bool {
        let Statistics { mean_square, per_row, .. } = self.statistics;
        self.keeps_digits && mean_square * precision > MOST_CANCELLATION * per_row
    }

    /// The c/2v₀ that values leave out, unless they would be lost in its rounding.
    fn baseline(&self) -> f64 {
        let too_large = self.needs_residuals(self.reference.recip());
        if too_large { 0.0 } else { self.statistics.mean_square / self.reference / 2.0 }
    }

    /// The parameters for this θ and σ. A known σ is left out.
    pub fn pack(&self, location: &[f64], noise: f64) -> Vec<f64> {
        let log_noise = (self.variance == Variance::Free).then(|| noise.ln());
        location.iter().copied().chain(log_noise).collect()
    }

    /// θ and σ.
    pub fn unpack<'a>(&self, theta: &'a [f64]) -> (&'a [f64], f64) {
        (&theta[..self.statistics.dim()], self.terms(theta).precision.recip().sqrt())
    }

    fn point(&self, theta: &[f64]) -> Point {
        let mut at = self.terms(theta);
        if self.needs_residuals(at.precision) {
            at.residuals = Some(Residuals::of(&self.statistics, &at.location, at.precision));
        }
        at
    }

    /// The point, without its residuals.
    fn terms(&self, theta: &[f64]) -> Point {
        let Statistics { mean_square, per_row, .. } = self.statistics;
        let location = theta[..self.statistics.dim()].to_vec();
        let q_theta = self.statistics.gram_times(&location);
        let square = dot(&location, &q_theta);
        let s = match self.variance {
            Variance::Known => 0.0,
            Variance::Free => 2.0 * theta[location.len()] - self.reference.ln(),
            Variance::Profiled(mean_square) => (-square / mean_square).ln_1p(),
        };
        let precision = (-s).exp() / self.reference;
        let twice = mean_square / self.reference * (-s).exp_m1() + precision * square + per_row * s;
        let natural = location.iter().map(|x| x * precision).collect();
        let without_l = twice / 2.0;
        Point { location, natural, q_theta, precision, log_variance: s, without_l, residuals: None }
    }

    /// The loss. `ln_cosh` gives L.
    fn value_at(&self, at: &Point, ln_cosh: impl FnOnce() -> f64) -> f64 {
        let log_normaliser = self.statistics.per_row * at.log_variance / 2.0;
        match at.residuals {
            _ if !at.precision.is_finite() => f64::INFINITY,
            Some(residuals) => residuals.loss + log_normaliser - self.baseline(),
            None => at.without_l - ln_cosh(),
        }
    }

    /// The loss, and ∇L.
    fn pass(&self, at: &Point) -> (f64, Vec<f64>) {
        let mut grad_l = vec![0.0; at.natural.len()];
        let l = self.statistics.ln_cosh(&at.natural).value_gradient(&at.natural, &mut grad_l);
        (self.value_at(at, || l), grad_l)
    }

    /// ∇L, for which the pass is shorter.
    fn grad_l(&self, at: &Point) -> Vec<f64> {
        let mut grad_l = vec![0.0; at.natural.len()];
        self.statistics.ln_cosh(&at.natural).gradient(&at.natural, &mut grad_l);
        grad_l
    }

    /// The M step, from ∇L.
    fn maximise(&self, at: &Point, grad_l: &[f64], theta: &mut [f64]) -> Option<()> {
        let Statistics { mean_square, per_row, .. } = self.statistics;
        if matches!(self.variance, Variance::Profiled(other) if other != mean_square) {
            return None;
        }
        let location = self.statistics.gram_solve(grad_l)?;
        let (scatter, explained) = match at.residuals {
            Some(Residuals { scatter, .. }) => {
                let step = difference(&location, &at.location);
                (scatter, dot(&step, &self.statistics.gram_times(&step)))
            }
            None => (mean_square, dot(&location, grad_l)),
        };
        // On rows without noise, the subtraction leaves only rounding.
        let least = f64::EPSILON * scatter.max(f64::EPSILON * mean_square);
        let variance = (scatter - explained).max(least) / per_row;
        theta.copy_from_slice(&self.pack(&location, variance.sqrt()));
        Some(())
    }
}

impl Objective for SymmetricLoss {
    fn dim(&self) -> usize {
        self.statistics.dim() + usize::from(self.variance == Variance::Free)
    }

    fn constant(&self) -> f64 {
        self.baseline() + self.statistics.per_row * (TAU * self.reference).ln() / 2.0
    }

    fn value(&self, theta: &[f64]) -> f64 {
        let at = self.point(theta);
        self.value_at(&at, || self.statistics.ln_cosh(&at.natural).value(&at.natural))
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let at = self.point(theta);
        let (value, grad_l) = self.pass(&at);
        self.chain(&at, self.partials(&at, &grad_l), gradient);
        value
    }

    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        let at = self.point(theta);
        self.chain(&at, self.partials(&at, &self.grad_l(&at)), gradient);
    }

    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let at = self.point(theta);
        let l_hessian = self.statistics.ln_cosh(&at.natural).curvature(&at.natural);
        self.products(at, l_hessian)
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        let at = self.point(theta);
        let hessian = self.statistics.ln_cosh(&at.natural).hessian(&at.natural);
        matrix_of(self.dim(), self.products(at, products_of(hessian)))
    }

    fn em_step(&self, theta: &mut [f64]) -> bool {
        let at = self.point(theta);
        self.maximise(&at, &self.grad_l(&at), theta).is_some()
    }

    fn value_em_step(&self, theta: &mut [f64]) -> Option<f64> {
        let at = self.point(theta);
        let (value, grad_l) = self.pass(&at);
        self.maximise(&at, &grad_l, theta).map(|()| value)
    }
}
