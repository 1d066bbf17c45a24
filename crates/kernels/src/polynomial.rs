//! A polynomial in θ made from moments, with its derivatives.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use crate::curvature::mirror;
use crate::moments::{Moments, Power};
use crate::monomials::Monomials;
use crate::prelude::*;

/// A linear combination of [`Power`]s. Evaluating it costs nothing in the number of rows.
#[derive(Clone, Debug)]
pub struct Polynomial {
    monomials: Arc<Monomials>,
    /// The number of monomials below the highest degree: all that a gradient needs.
    gradient_monomials: usize,
    forms: Vec<Form>,
}

/// A [`Polynomial`] at one point.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation {
    /// Its value.
    pub value: f64,
    /// The value of the last of its terms, from which a caller can bound its error.
    pub last_term: f64,
}

/// One homogeneous part.
#[derive(Clone, Debug)]
struct Form {
    degree: usize,
    /// The places of the monomials one degree down.
    below: Range<usize>,
    /// Their coefficients in the gradient: for each [`LANES`] coordinates, an entry per monomial.
    slopes: Vec<[f64; LANES]>,
}

impl Polynomial {
    /// Σ coefficient × power. Each power must be among those that `moments` gathered.
    pub fn new(moments: &Moments, terms: &[(f64, Power)]) -> Self {
        let monomials = moments.monomials.clone();
        let form = |&(coefficient, power): &(f64, Power)| {
            let degree = power.degree();
            let (means, first) = (moments.of(power), monomials.of_degree(degree).start);
            let below = monomials.of_degree(degree - 1);
            let mut slopes = vec![[0.0; LANES]; monomials.dim.div_ceil(LANES) * below.len()];
            for (place, monomial) in below.clone().enumerate() {
                let weight = coefficient * degree as f64 * monomials.multinomial[monomial];
                for j in 0..monomials.dim {
                    let mean = means[monomials.product(monomial, j) - first];
                    slopes[j / LANES * below.len() + place][j % LANES] = weight * mean;
                }
            }
            Form { degree, below, slopes }
        };
        let forms: Vec<Form> = terms.iter().map(form).collect();
        let gradient_monomials = forms.iter().map(|form| form.below.end).max().unwrap_or(1);
        Self { monomials, gradient_monomials, forms }
    }

    /// The polynomial at `theta`. It also writes the gradient, if asked.
    pub fn evaluate(&self, theta: &[f64], gradient: Option<&mut [f64]>) -> Evaluation {
        let gradient = gradient.unwrap_or_default();
        self.with_monomials(
            theta,
            |values| dispatch!(simd => self.sum(simd, theta, values, gradient)),
        )
    }

    #[inline(always)]
    fn sum<S: Simd>(
        &self,
        simd: S,
        theta: &[f64],
        values: &[f64],
        gradient: &mut [f64],
    ) -> Evaluation {
        let (mut total, mut last, mut outputs) = (0.0, 0.0, gradient.chunks_mut(LANES));
        for (group, theta) in theta.chunks(LANES).enumerate() {
            let [mut slope, mut value, mut term] = [splat(simd, 0.0); 3];
            for form in &self.forms {
                let slopes = &form.slopes[group * form.below.len()..];
                let part = weighted_sum(simd, slopes, &values[form.below.clone()]);
                // By Euler's identity a form is θ·∇/degree.
                term = part * (1.0 / form.degree as f64);
                (slope, value) = (slope + part, value + term);
            }
            for (j, coordinate) in theta.iter().enumerate() {
                (total, last) = (total + value[j] * coordinate, last + term[j] * coordinate);
            }
            if let Some(output) = outputs.next() {
                output.copy_from_slice(&slope.as_slice()[..output.len()]);
            }
        }
        Evaluation { value: total, last_term: last }
    }

    /// The polynomial at each of `points`, which lie end to end.
    pub fn values(&self, points: &[f64]) -> Vec<Evaluation> {
        let dim = self.monomials.dim;
        let mut results = Vec::with_capacity(points.len() / dim);
        dispatch!(simd => {
            let mut theta = vec![splat(simd, 0.0); dim];
            let mut monomials = vec![splat(simd, 1.0); self.gradient_monomials];
            // Each lane takes a point.
            for group in points.chunks(LANES * dim) {
                for (j, coordinate) in theta.iter_mut().enumerate() {
                    let entry = |lane: usize| group.get(lane * dim + j).copied().unwrap_or(0.0);
                    *coordinate = F64s::from_fn(simd, entry);
                }
                let (total, last) = self.sum_lanes(simd, &theta, &mut monomials);
                let at = |lane: usize| Evaluation { value: total[lane], last_term: last[lane] };
                results.extend((0..group.len() / dim).map(at));
            }
        });
        results
    }

    #[inline(always)]
    fn sum_lanes<S: Simd>(
        &self,
        simd: S,
        theta: &[F64s<S>],
        monomials: &mut [F64s<S>],
    ) -> (F64s<S>, F64s<S>) {
        for (place, &[parent, variable]) in (1..monomials.len()).zip(&self.monomials.factors) {
            monomials[place] = monomials[parent] * theta[variable];
        }
        let [mut total, mut last_term] = [splat(simd, 0.0); 2];
        for form in &self.forms {
            last_term = splat(simd, 0.0);
            for (slopes, theta) in form.slopes.chunks(form.below.len()).zip(theta.chunks(LANES)) {
                let mut gradient = [splat(simd, 0.0); LANES];
                for (slopes, monomial) in slopes.iter().zip(&monomials[form.below.clone()]) {
                    for j in 0..LANES {
                        gradient[j] = monomial.mul_add(slopes[j], gradient[j]);
                    }
                }
                for (slope, &coordinate) in gradient.iter().zip(theta) {
                    last_term = slope.mul_add(coordinate, last_term);
                }
            }
            last_term *= 1.0 / form.degree as f64;
            total += last_term;
        }
        (total, last_term)
    }

    /// Writes the d × d Hessian, which is exactly symmetric.
    pub fn hessian(&self, theta: &[f64], entries: &mut [f64]) {
        let (dim, monomials) = (theta.len(), &*self.monomials);
        entries.fill(0.0);
        self.with_monomials(theta, |values| {
            for form in self.forms.iter().filter(|form| form.degree >= 2) {
                let below = &form.below;
                for lower in monomials.of_degree(form.degree - 2) {
                    let weight =
                        (form.degree - 1) as f64 * monomials.multinomial[lower] * values[lower];
                    for i in 0..dim {
                        let product = monomials.product(lower, i);
                        // The variable's power in `product`, times the monomial that is left.
                        let derivative = weight / monomials.multinomial[product];
                        let row = entries[i * dim..=i * dim + i].chunks_mut(LANES);
                        for (group, row) in row.enumerate() {
                            let slopes = &form.slopes[group * below.len() + product - below.start];
                            row.iter_mut()
                                .zip(slopes)
                                .for_each(|(sum, slope)| *sum += derivative * slope);
                        }
                    }
                }
            }
        });
        mirror(entries, dim);
    }

    fn with_monomials<T>(&self, theta: &[f64], work: impl FnOnce(&[f64]) -> T) -> T {
        thread_local! {
            static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
        }
        assert_eq!(theta.len(), self.monomials.dim, "θ has the wrong dimension");
        SCRATCH.with_borrow_mut(|values| {
            values.resize(self.gradient_monomials, 1.0);
            for (place, &[parent, variable]) in (1..values.len()).zip(&self.monomials.factors) {
                values[place] = values[parent] * theta[variable];
            }
            work(values)
        })
    }
}

/// Σ weight × vector.
#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, vectors: &[[f64; LANES]], weights: &[f64]) -> F64s<S> {
    let ((vectors, last_vectors), (weights, last_weights)) =
        (vectors[..weights.len()].as_chunks::<4>(), weights.as_chunks::<4>());
    let mut sums = [splat(simd, 0.0); 4];
    for (vectors, weights) in vectors.iter().zip(weights) {
        for k in 0..4 {
            sums[k] = F64s::load_array_ref(simd, &vectors[k]).mul_add(weights[k], sums[k]);
        }
    }
    for (vector, &weight) in last_vectors.iter().zip(last_weights) {
        sums[0] = F64s::load_array_ref(simd, vector).mul_add(weight, sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
