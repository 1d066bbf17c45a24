//! One pass that gathers the monomial moments of the rows.

use std::sync::Arc;

use crate::dispatch;
use crate::gather::Plan;
use crate::monomials::Monomials;
use crate::pass::Pass;
use crate::quartic;

/// A mean over the rows that is a homogeneous polynomial in θ. The degree is at least 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    /// The mean of (xᵀθ)ᵏ.
    Plain(usize),
    /// The mean of y·(xᵀθ)ᵏ.
    TimesResponse(usize),
}

impl Power {
    /// k.
    pub fn degree(self) -> usize {
        let (Self::Plain(degree) | Self::TimesResponse(degree)) = self;
        degree
    }
}

/// The means of the monomials that some [`Power`]s expand into.
#[derive(Clone, Debug)]
pub struct Moments {
    pub(crate) monomials: Arc<Monomials>,
    powers: Vec<Power>,
    /// The moments of each power in turn, then the mean of y².
    means: Vec<f64>,
}

impl Moments {
    /// Reads the rows once. It costs about one multiply-add per moment and row.
    pub fn gather(pass: Pass, powers: &[Power]) -> Self {
        let top = powers.iter().map(|power| power.degree()).max().unwrap_or(0);
        let monomials = Monomials::shared(pass.source.shape().dim, top);
        let counts = powers.iter().map(|power| monomials.of_degree(power.degree()).len());
        let mut means = vec![0.0; counts.sum::<usize>() + 1];
        if powers == quartic::POWERS && monomials.dim <= quartic::LARGEST_DIM {
            pass.mean(&mut means, &quartic::add);
        } else {
            let plan = Plan::new(&monomials, powers);
            pass.mean(&mut means, &|chunk, sums| {
                dispatch!(simd => plan.add(simd, chunk, sums));
            });
        }
        Self { monomials, powers: powers.to_vec(), means }
    }

    /// The moments of one of the gathered powers, in the order of the monomials.
    pub(crate) fn of(&self, power: Power) -> &[f64] {
        let count = |power: &Power| self.monomials.of_degree(power.degree()).len();
        let place = self.powers.iter().position(|&p| p == power).expect("the power was gathered");
        &self.means[self.powers[..place].iter().map(count).sum()..][..count(&power)]
    }

    /// The mean of y².
    pub fn response_square(&self) -> f64 {
        self.means[self.means.len() - 1]
    }

    /// The mean of xⱼᵏ for each feature j. `Power::Plain(degree)` must have been gathered.
    pub fn of_features(&self, degree: usize) -> Vec<f64> {
        let (means, first) =
            (self.of(Power::Plain(degree)), self.monomials.of_degree(degree).start);
        let place = |j| (0..degree).fold(0, |monomial, _| self.monomials.product(monomial, j));
        (0..self.monomials.dim).map(|j| means[place(j) - first]).collect()
    }
}
