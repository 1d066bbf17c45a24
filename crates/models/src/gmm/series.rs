//! Mean ln cosh(xᵀu) near u = 0, from the moments of the rows.
//!
//! tanh z = Σₖ 8z/((2k − 1)²π² + 4z²) is a sum of geometric series, so for every real z, inside the
//! radius of convergence or not, its Taylor remainder is at most the first term left out. The same
//! holds for its derivative and its integral. With the series cut at degree K, the next coefficient
//! c of tanh, and M the largest ‖x‖, the Hessian is thus off by at most
//! (K + 1)·|c|·M²·mean zᴷ, and the gradient by ‖u‖/(K + 1) times that. The moments give mean zᴷ.

use std::sync::{LazyLock, OnceLock};

use flatrate_core::Route;
use flatrate_core::vector::norm;
use flatrate_kernels::{LANES, Moments, Polynomial, Power, monomial_count};

use crate::Data;
use crate::glm::odd_factorial;
use crate::routed::{Shortcut, TOLERANCE, cached};

/// Beyond this degree the series reaches hardly any further on Gaussian rows.
const HIGHEST_DEGREE: usize = 24;
/// The most passes that gathering the moments may cost.
const MOST_PASSES: f64 = 200.0;

/// The coefficients of z, z³, z⁵, … in tanh z, from tanh′ = 1 − tanh².
pub(super) static TANH: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut terms = vec![1.0];
    for k in 1..=HIGHEST_DEGREE / 2 {
        let square: f64 = terms.iter().zip(terms.iter().rev()).map(|(a, b)| a * b).sum();
        terms.push(-square / (2 * k + 1) as f64);
    }
    terms
});

/// Where to cut the series.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cutoff {
    degree: usize,
    /// The ‖θ‖/σ up to which the bound should hold on rows that follow the model.
    pub radius: f64,
}

impl Cutoff {
    /// The cheapest that covers the distances at which EM is slow, if it saves EM time.
    pub fn for_rows(rows: usize, dim: usize) -> Option<Self> {
        let (n, d) = (rows as f64, dim as f64);
        let largest_square = d + 2.0 * (d * n.ln()).sqrt() + 1.5 * n.ln();
        let mut cutoffs = (4..=HIGHEST_DEGREE).step_by(2).map(|degree| {
            let error = next_term(degree) * largest_square * odd_factorial(degree / 2);
            Self { degree, radius: (TOLERANCE / error).powf(1.0 / degree as f64) }
        });
        let count = |cut: &Self| cut.powers().map(|p| monomial_count(dim, p.degree())).sum::<f64>();
        let pass = 2.0 * d + 20.0;
        let first = cutoffs.find(|cutoff| cutoff.radius >= 1.4 * (d / n).powf(0.25))?;
        // EM takes about 1/(2·radius²) real passes to come within the radius.
        let cost = |cut: &Self| count(cut) / pass + 0.5 / (cut.radius * cut.radius);
        let best =
            cutoffs.fold(first, |best, cut| if cost(&cut) < cost(&best) { cut } else { best });
        let pays = count(&best) / pass <= MOST_PASSES
            && cost(&best) <= 2.0 * (n / d).sqrt()
            && LANES as f64 * d * count(&best) <= n * pass / 2.0;
        pays.then_some(best)
    }

    pub fn for_data(data: &Data, route: Route) -> Option<Self> {
        let shape = data.source.shape();
        Self::for_rows(shape.rows, shape.dim).filter(|_| route == Route::Fastest)
    }

    fn powers(self) -> impl Iterator<Item = Power> {
        (2..=self.degree).step_by(2).map(Power::Plain)
    }
}

/// The size of the first coefficient of tanh′ that a cut at `degree` leaves out.
fn next_term(degree: usize) -> f64 {
    (degree + 1) as f64 * TANH[degree / 2].abs()
}

/// The moments are gathered when the first point within the radius is met, if ever.
pub(super) struct Series {
    data: Data,
    cutoff: Cutoff,
    noise: f64,
    gathered: OnceLock<Option<Gathered>>,
}

struct Gathered {
    polynomial: Polynomial,
    /// The most that its last term may be.
    bound: f64,
}

impl Series {
    pub fn new(data: Data, cutoff: Cutoff, noise: f64) -> Self {
        Self { data, cutoff, noise, gathered: OnceLock::new() }
    }

    /// None if the moments would overflow or underflow.
    fn gather(&self) -> Option<Gathered> {
        let (pass, degree) = (self.data.pass(), self.cutoff.degree);
        let largest_square = pass.largest_square_norm();
        let in_range = |square: f64| (1e-150..1e150).contains(&square.powi(degree as i32 / 2));
        (in_range(largest_square) && in_range(self.noise * self.noise)).then(|| {
            let powers: Vec<Power> = self.cutoff.powers().collect();
            let term = |(power, c): (&Power, &f64)| (c / power.degree() as f64, *power);
            let terms: Vec<_> = powers.iter().zip(&*TANH).map(term).collect();
            let most = TOLERANCE * self.noise * self.noise / (next_term(degree) * largest_square);
            let polynomial = Polynomial::new(&Moments::gather(pass, &powers), &terms);
            Gathered { polynomial, bound: most * terms[terms.len() - 1].0.abs() }
        })
    }
}

impl Shortcut for Series {
    fn polynomial(&self, point: &[f64]) -> Option<&Polynomial> {
        (norm(point) * self.noise <= self.cutoff.radius).then_some(())?;
        cached(&self.gathered, || self.gather()).as_ref().map(|gathered| &gathered.polynomial)
    }

    fn is_accurate(&self, _: &[f64], last_term: f64) -> bool {
        matches!(self.gathered.get(), Some(Some(gathered)) if last_term.abs() <= gathered.bound)
    }
}
