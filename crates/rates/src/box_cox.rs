//! Least squares, in relative error, for a count T that is linear in the Box-Cox transform of the
//! size x: T = a + b·(xˢ − 1)/s.

use crate::Estimate;
use crate::noise::student_t;

/// The range searched for s, and the grid that brackets the best one.
const LEAST_S: f64 = -2.0;
const GREATEST_S: f64 = 4.0;
const GRID_STEP: f64 = 0.125;

/// What an error in a count is relative to. Nothing is known to better than a step.
pub(crate) fn scale(count: f64) -> f64 {
    count.max(1.0)
}

fn weights(counts: &[f64]) -> Vec<f64> {
    counts.iter().map(|&count| scale(count).powi(-2)).collect()
}

/// (xˢ − 1)/s.
fn basis(log_x: f64, s: f64) -> f64 {
    if s == 0.0 { log_x } else { (s * log_x).exp_m1() / s }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Curve {
    s: f64,
    a: f64,
    b: f64,
    /// The weighted sum of squared residuals.
    pub rss: f64,
}

impl Curve {
    /// Weighted least squares for a and b at a given s.
    fn new(s: f64, basis: impl Iterator<Item = f64>, counts: &[f64], weights: &[f64]) -> Self {
        let [mut w, mut u, mut t, mut uu, mut ut, mut tt] = [0.0; 6];
        for ((basis, count), weight) in basis.zip(counts).zip(weights) {
            w += weight;
            u += weight * basis;
            t += weight * count;
            uu += weight * basis * basis;
            ut += weight * basis * count;
            tt += weight * count * count;
        }
        let covariance = ut - u * t / w;
        let b = covariance / (uu - u * u / w);
        Self { s, a: (t - b * u) / w, b, rss: tt - t * t / w - b * covariance }
    }

    fn better(self, other: Self) -> Self {
        if other.rss < self.rss { other } else { self }
    }

    /// s as a rate of growth. It is −∞ for a curve that falls, infinite at an end of the search,
    /// beyond which the best curve may lie, and NaN if a count was infinite.
    pub fn growth(self) -> f64 {
        match self {
            Self { b, .. } if b.is_nan() => b,
            Self { b, s, .. } if b <= 0.0 || s <= LEAST_S => f64::NEG_INFINITY,
            Self { s, .. } if s >= GREATEST_S => f64::INFINITY,
            Self { s, .. } => s,
        }
    }
}

/// The curves of the family over one set of sizes.
pub(crate) struct BoxCox {
    log_x: Vec<f64>,
    /// Each s of the grid, with its basis at every size.
    grid: Vec<(f64, Vec<f64>)>,
}

impl BoxCox {
    pub fn new(x: &[f64]) -> Self {
        let log_x: Vec<f64> = x.iter().map(|size| (size / x[0]).ln()).collect();
        let grid = std::iter::successors(Some(LEAST_S), |s| Some(s + GRID_STEP))
            .take_while(|&s| s <= GREATEST_S)
            .map(|s| (s, log_x.iter().map(|&log_x| basis(log_x, s)).collect()))
            .collect();
        Self { log_x, grid }
    }

    fn fitter(&self, counts: &[f64]) -> impl Fn(f64) -> Curve {
        let weights = weights(counts);
        move |s| Curve::new(s, self.log_x.iter().map(|&log_x| basis(log_x, s)), counts, &weights)
    }

    /// The best point of the grid, refined by halving the step about it down to 3e-5.
    pub fn best(&self, counts: &[f64]) -> Curve {
        let (weights, fit_at) = (weights(counts), self.fitter(counts));
        let on_grid =
            |(s, basis): &(f64, Vec<f64>)| Curve::new(*s, basis.iter().copied(), counts, &weights);
        let mut best = self.grid.iter().map(on_grid).fold(on_grid(&self.grid[0]), Curve::better);
        let mut step = GRID_STEP;
        for _ in 0..12 {
            step /= 2.0;
            let neighbours = [best.s - step, best.s + step].map(|s| s.clamp(LEAST_S, GREATEST_S));
            best = neighbours.map(&fit_at).into_iter().fold(best, Curve::better);
        }
        best
    }

    /// The s whose misfit an F test cannot tell from that of `best`.
    pub fn profile(&self, counts: &[f64], best: Curve) -> Estimate {
        let (freedom, fit_at) = (counts.len() - 3, self.fitter(counts));
        let limit = best.rss * (1.0 + student_t(freedom).powi(2) / freedom as f64);
        let end = |mut outside: f64| {
            if fit_at(outside).rss <= limit {
                return f64::INFINITY.copysign(outside);
            }
            let mut inside = best.s;
            for _ in 0..30 {
                let middle = inside.midpoint(outside);
                *if fit_at(middle).rss <= limit { &mut inside } else { &mut outside } = middle;
            }
            outside
        };
        Estimate { value: best.s, low: end(LEAST_S), high: end(GREATEST_S) }
    }
}
