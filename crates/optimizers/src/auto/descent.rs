//! The steps of `auto` while the values of the loss f show progress: L-BFGS on the [`Root`] g.
//!
//! The step is −t·H∇g. H is (‖s‖/‖y‖)·I for the newest pair, after a BFGS update by each pair
//! s = θ′ − θ, y = ∇g(θ′) − ∇g(θ) in turn, and t is [`Root::step_length`]. g is fitted anew at each
//! step, so the memory holds points, and the pairs are formed from them again.

use flatrate_core::Oracle;
use flatrate_core::vector::{add_scaled, difference, dot, norm, scale};

use super::root::{HessianProduct, Root};
use crate::point::Point;
use crate::remember;
use crate::secant::{Secant, quasi_newton_step};

const MEMORY: usize = 30;
/// The first Hessian-vector product serves as a pair if the cosine of its s and y is above this.
const LEAST_COSINE: f64 = 0.3;
/// Two pairs are made conjugate if they are this close to sharing one symmetric Hessian,
const ASYMMETRY: f64 = 0.1;
/// and if that removes at most this fraction of the newer one's curvature.
const LARGEST_PROJECTION: f64 = 0.9;

/// A step to try.
pub(super) struct Proposal {
    pub step: Vec<f64>,
    /// Whether its length comes from a positive curvature. If not, a line search must find one.
    pub is_scaled: bool,
}

/// The two ends of a step that was tried.
struct Chord {
    higher: Point,
    lower: Point,
}

impl Chord {
    /// s and y for the root.
    fn secant(&self, root: Root) -> Secant {
        let Self { higher, lower } = self;
        let mut change = lower.downhill(-root.at(lower.value).derivative);
        add_scaled(&mut change, -root.at(higher.value).derivative, &higher.gradient);
        Secant::new(difference(&lower.theta, &higher.theta), change)
    }
}

/// The memory of L-BFGS.
#[derive(Default)]
pub(super) struct Descent {
    first_product: Option<HessianProduct>,
    chords: Vec<Chord>,
}

impl Descent {
    /// Remembers a trial, whether or not it was an improvement.
    pub fn record(&mut self, from: &Point, trial: &Point) {
        let (higher, lower) = if trial.value < from.value { (from, trial) } else { (trial, from) };
        remember(&mut self.chords, Chord { higher: higher.clone(), lower: lower.clone() }, MEMORY);
    }

    /// The step to try from `point`, the lowest so far.
    pub fn propose(&mut self, point: &Point, oracle: &mut Oracle) -> Proposal {
        let Some(last) = self.chords.last() else {
            return Proposal { step: self.first_step(point, oracle), is_scaled: true };
        };
        let recent = self.chords.iter().rev().take(2).map(|chord| &chord.higher);
        let points: Vec<&Point> = [point].into_iter().chain(recent).collect();
        let root = Root::fit(&points, self.first_product.as_ref().filter(|_| points.len() == 2));

        let newest = last.secant(root);
        if newest.curvature <= 0.0 {
            let step = point.downhill(norm(&newest.step) / norm(&point.gradient));
            return Proposal { step, is_scaled: false };
        }
        let mut pairs: Vec<Secant> = Vec::with_capacity(self.chords.len());
        for chord in &self.chords {
            let pair = chord.secant(root);
            if pair.curvature > 0.0 {
                pairs.push(conjugate(pair, pairs.last()));
            }
        }
        let mut step = quasi_newton_step(&pairs, norm(&newest.step) / norm(&newest.change), point);
        let length = root.step_length(point.slope(&step));
        scale(&mut step, length);
        Proposal { step, is_scaled: true }
    }

    /// Takes its length from ∇²f·v, for v the unit vector down the gradient. Curvature is the only
    /// source of a length that depends on neither the units nor the origin of θ.
    fn first_step(&mut self, point: &Point, oracle: &mut Oracle) -> Vec<f64> {
        let direction = point.downhill(norm(&point.gradient).recip());
        let mut product = vec![0.0; direction.len()];
        oracle.curvature(&point.theta)(&direction, &mut product);
        let (size, pair) = (norm(&product), Secant::new(direction.clone(), product.clone()));
        if !size.is_normal() {
            return direction;
        }
        self.first_product = Some(HessianProduct { at: point.clone(), direction, product });
        if pair.curvature > LEAST_COSINE * size {
            let step_size = pair.short_step();
            quasi_newton_step(&[pair], step_size, point)
        } else {
            point.downhill(size.recip())
        }
    }
}

/// The pair (s, y) made conjugate to the last, (s′, y′): s − (y′ᵀs/s′ᵀy′)·s′ and
/// y − (s′ᵀy/s′ᵀy′)·y′. On a quadratic this is the pair that an exact line search would have left,
/// so that unit steps converge as conjugate gradients do.
fn conjugate(mut pair: Secant, last: Option<&Secant>) -> Secant {
    let Some(last) = last else { return pair };
    let unit = last.curvature.sqrt() * pair.curvature.sqrt();
    let (one_way, other_way) = (dot(&last.change, &pair.step), dot(&last.step, &pair.change));
    let cosine_square = (one_way / unit) * (other_way / unit);
    if (one_way - other_way).abs() > ASYMMETRY * unit || cosine_square > LARGEST_PROJECTION {
        return pair;
    }
    add_scaled(&mut pair.step, -one_way / last.curvature, &last.step);
    add_scaled(&mut pair.change, -other_way / last.curvature, &last.change);
    Secant::new(pair.step, pair.change)
}
