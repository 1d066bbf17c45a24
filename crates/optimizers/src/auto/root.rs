//! The power law behind a flat loss: f = c + Q^(q/2), with Q quadratic and c a constant.
//!
//! A quasi-Newton step gains only a constant factor on such an f, but lands on the minimum of Q. So
//! `auto` fits c and q to its last points, and steps on a root g of the loss. With f₀ the lowest
//! value so far, h = f₀ − c and u = (f − c)/h,
//!
//! ```text
//! g   = (qh/2)·(u^(2/q) − 1)
//! ∇g  = u^(2/q − 1)·∇f
//! ∇²g = u^(2/q − 1)·(∇²f + (2/q − 1)·∇f∇fᵀ/(f − c))
//! ```

use std::iter::successors;

use flatrate_core::vector::{difference, dot};

use crate::point::Point;

/// The degrees q that are tried: a smooth minimum is flat to an even order.
const DEGREES: [u8; 3] = [4, 6, 8];
/// The range searched for h, in units of the range of f over the fitted points.
const HEIGHTS: [f64; 2] = [1.25e-4, 60.0];
/// The ratio of neighbouring heights in the grid.
const GRID_RATIO: f64 = 1.65;
const BISECTIONS: usize = 8;
/// A little above the relative error that the bisections leave in a height.
const PRECISION: f64 = 2e-3;
/// With a misfit below this, f is as good as quadratic.
const QUADRATIC_MISFIT: f64 = 1e-3;
/// A root replaces f if its misfit is below this fraction of f's.
const REQUIRED_MISFIT_RATIO: f64 = 0.1;
/// The Hessian-vector product is measured at only one end of its chord, so its error counts less.
const HESSIAN_WEIGHT: f64 = 0.2;

/// The function g.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    /// f₀.
    level: f64,
    /// h.
    height: f64,
    /// q. At 2, g is f − f₀.
    degree: u8,
}

/// g at one point.
#[derive(Clone, Copy, Default)]
pub(super) struct RootValue {
    value: f64,
    /// dg/df, which turns ∇f into ∇g.
    pub derivative: f64,
}

/// ∇²f·v at a point, for a direction v.
pub(super) struct HessianProduct {
    pub at: Point,
    pub direction: Vec<f64>,
    pub product: Vec<f64>,
}

impl Root {
    /// The root that is most nearly quadratic over `points`, of which the first is the lowest; or
    /// f itself. Two points do not determine it without `hessian`, measured at one of them.
    pub fn fit(points: &[&Point], hessian: Option<&HessianProduct>) -> Self {
        let level = points[0].value;
        let observations = Observations::new(points, hessian);
        let plain = Self { level, height: f64::INFINITY, degree: 2 };
        let plain_misfit = observations.misfit(plain);
        if plain_misfit < QUADRATIC_MISFIT {
            return plain;
        }
        let range = points.iter().map(|point| point.value - level).fold(0.0, f64::max);
        let root = |height: f64, degree| Self { level, height: height * range, degree };
        let fit = |height, degree| Fit {
            misfit: observations.misfit(root(height, degree)),
            height,
            degree,
        };
        let Fit { misfit, height, degree } =
            best(DEGREES.map(|degree| search(|height| fit(height, degree))));
        if misfit < REQUIRED_MISFIT_RATIO * plain_misfit { root(height, degree) } else { plain }
    }

    /// g where f is `value`.
    pub fn at(self, value: f64) -> RootValue {
        if self.degree == 2 || value == self.level {
            return RootValue { value: value - self.level, derivative: 1.0 };
        }
        let u = 1.0 + (value - self.level) / self.height;
        // `powf` would take most of a step's time on a small sample.
        let root = match self.degree {
            4 => u.sqrt(),
            6 => u.cbrt(),
            _ => u.sqrt().sqrt(),
        };
        RootValue { value: (root - 1.0) * self.depth(), derivative: root / u }
    }

    /// qh/2, which is −g where f = c.
    fn depth(self) -> f64 {
        self.height * 0.5 * f64::from(self.degree)
    }

    /// The length t to take of a quasi-Newton step, along which g ≈ `slope`·(t − t²/2). It is 1,
    /// unless g would fall below −qh/2: then the step stops at the ring of minima where f = c.
    pub fn step_length(self, slope: f64) -> f64 {
        let ratio = self.depth() / (-0.5 * slope);
        if ratio < 1.0 - PRECISION { 1.0 - (1.0 - ratio).sqrt() } else { 1.0 }
    }
}

#[derive(Clone, Copy)]
struct Fit {
    misfit: f64,
    /// In the units of [`HEIGHTS`].
    height: f64,
    degree: u8,
}

/// The best fit over [`HEIGHTS`]. The true minimum is often narrow beside a wide false one, so
/// every local minimum of the grid is refined.
fn search(fit: impl Fn(f64) -> Fit) -> Fit {
    let heights = successors(Some(HEIGHTS[0]), |height| Some(height * GRID_RATIO));
    let grid: Vec<Fit> = heights.take_while(|height| *height <= HEIGHTS[1]).map(&fit).collect();
    let minima = grid.windows(3).filter(|at| at[1].misfit < at[0].misfit.min(at[2].misfit));
    let refined = minima.map(|at| {
        let ratios = successors(Some(GRID_RATIO.sqrt()), |ratio| Some(ratio.sqrt()));
        ratios.take(BISECTIONS).fold(at[1], |centre, ratio| {
            best([centre, fit(centre.height / ratio), fit(centre.height * ratio)])
        })
    });
    best(refined.chain([grid[0]]))
}

fn best(fits: impl IntoIterator<Item = Fit>) -> Fit {
    let better = |best: Fit, next: Fit| if next.misfit < best.misfit { next } else { best };
    fits.into_iter().reduce(better).expect("there are fits")
}

/// The few numbers that a fit needs, so that its cost does not grow with the dimension.
struct Observations {
    values: Vec<f64>,
    /// For each two points, the slopes along the chord s between them.
    chords: Vec<Slopes>,
    hessian: Option<HessianObservation>,
}

/// The derivatives of f in one direction, at the points numbered `from` and `to`.
struct Slopes {
    from: usize,
    to: usize,
    first: f64,
    last: f64,
}

/// What the product ∇²f·v says about the chord s that starts where it was measured.
struct HessianObservation {
    /// Along v.
    slopes: Slopes,
    /// sᵀ∇²f·v.
    curvature: f64,
    /// sᵀ∇f.
    chord_slope: f64,
}

impl Observations {
    fn new(points: &[&Point], hessian: Option<&HessianProduct>) -> Self {
        let chord = |from: usize, to: usize| difference(&points[to].theta, &points[from].theta);
        let slopes = |from: usize, to: usize, along: &[f64]| {
            let [first, last] = [from, to].map(|end| points[end].slope(along));
            Slopes { from, to, first, last }
        };
        let pairs = (0..points.len()).flat_map(|from| (0..from).map(move |to| (from, to)));
        let hessian = hessian.map(|HessianProduct { at, direction, product }| {
            let (from, to) = if points[0].theta == at.theta { (0, 1) } else { (1, 0) };
            let (slopes, chord) = (slopes(from, to, direction), chord(from, to));
            let (curvature, chord_slope) = (dot(product, &chord), at.slope(&chord));
            HessianObservation { slopes, curvature, chord_slope }
        });
        let chords = pairs.map(|(from, to)| slopes(from, to, &chord(from, to))).collect();
        Self { values: points.iter().map(|point| point.value).collect(), chords, hessian }
    }

    /// If g is quadratic, then along any chord s from a to b, and for any v,
    ///
    /// ```text
    /// g(b) − g(a)        = sᵀ(∇g(a) + ∇g(b))/2      (the trapezoid rule)
    /// vᵀ(∇g(b) − ∇g(a))  = vᵀ∇²g(a)·s               (the secant equation)
    /// ```
    ///
    /// The misfit sums the squared errors of these, each relative to the two slopes in it.
    fn misfit(&self, root: Root) -> f64 {
        let mut g = [RootValue::default(); 3];
        g.iter_mut().zip(&self.values).for_each(|(g, &value)| *g = root.at(value));
        let mut misfit = 0.0;
        for &Slopes { from, to, first, last } in &self.chords {
            let (first, last) = (g[from].derivative * first, g[to].derivative * last);
            let error = g[to].value - g[from].value - 0.5 * (first + last);
            misfit += (error / (first.abs() + last.abs())).powi(2);
        }
        if let Some(HessianObservation { slopes, curvature, chord_slope }) = &self.hessian {
            let Slopes { from, to, first, last } = *slopes;
            let height = self.values[from] - root.level + root.height;
            let rank_one = (2.0 / f64::from(root.degree) - 1.0) * first * chord_slope / height;
            let predicted = g[from].derivative * (curvature + rank_one);
            let (first, last) = (g[from].derivative * first, g[to].derivative * last);
            let error = HESSIAN_WEIGHT * (last - first - predicted);
            misfit += (error / (first.abs() + last.abs())).powi(2);
        }
        misfit
    }
}
