//! Normal components with free means and weights, and one spherical variance.

use std::sync::Arc;

use flatrate_core::vector::distance;
use flatrate_core::{Domain, Entry, Mat, Objective, Seed, Setting};
use flatrate_kernels::Rows;
use flatrate_models::{Components, MixtureLoss, Noise};

use super::SIGMA;
use crate::dataset::spaced_median;
use crate::description::slow_rate;
use crate::family::{Family, Loss, Search};
use crate::inspect::Inspected;
use crate::mixture::{self, Points};
use crate::problem::{Effort, Problem};
use crate::scale::LikelihoodScale;
use crate::standardize::Standardization;
use crate::{Description, Estimate, Result};

/// The rows whose median is the centre. A mean would follow one wild number, and round the others off.
const CENTRE_ROWS: usize = 1024;
/// How far above its usual size the root of the statistic must lie, on rows so few that ln n is no guide.
const SMALL_SAMPLE_MARGIN: f64 = 2.5;

pub(super) const ENTRY: Entry<dyn Family> = Entry {
    name: "mixture",
    summary: "K normal components with free means and weights, and one variance",
    settings: &[Setting::new("components", Domain::Whole(1, 100), 2.0, "the number K"), SIGMA],
    construct: |settings| {
        let (components, sigma) = (settings.whole("components")?, settings.number("sigma").ok());
        Ok(Box::new(Mixture { components, sigma }))
    },
};

struct Mixture {
    components: usize,
    sigma: Option<f64>,
}

impl Mixture {
    fn loss_on(&self, rows: &Arc<Rows>, model: &Description) -> Arc<MixtureLoss> {
        Arc::new(mixture::loss_on(rows, self.components, model.noise.unwrap_or(Noise::Estimated)))
    }
}

impl Family for Mixture {
    fn description(&self) -> Description {
        let mut model = Description::normal_mixture(ENTRY.name, false, self.sigma);
        model.settings.insert(0, format!("{} component(s)", self.components));
        let finding = "One component fewer fits as well, so some of the estimate is noise.";
        let without_signal = format!("{finding} {}", slow_rate(4));
        Description { components: Some(self.components), without_signal, ..model }
    }

    fn loss(&self, rows: Rows, model: &Description) -> Arc<dyn Loss> {
        self.loss_on(&Arc::new(rows), model)
    }

    fn search(&self, rows: Rows, model: &Description, _: &Effort) -> (Arc<dyn Loss>, Search) {
        let rows = Arc::new(rows);
        let loss = self.loss_on(&rows, model);
        (loss.clone(), Box::new(move |problem: &Problem| mixture::search(&rows, &loss, problem)))
    }

    fn start(&self, data: &Inspected, seed: Seed) -> Vec<f64> {
        Points::of(&data.data.rows, seed.child("rows"))
            .kmeans_plus_plus(self.components, seed)
            .means
    }

    fn standardize(&self, data: &mut Inspected, _: &Effort) -> Result<Standardization> {
        let rows = &data.data.rows;
        let median = |column| spaced_median(rows, CENTRE_ROWS, |row| rows.row(row).nth(column));
        let centres = (0..data.parameters.len()).filter_map(median).collect();
        Ok(Standardization::of_points(data, centres))
    }

    /// The null model has one component fewer.
    fn null(&self, _: &Inspected) -> Option<Vec<f64>> {
        None
    }

    /// A spare component can also go to outliers, which gains more in larger samples.
    fn threshold(&self, rows: usize, dim: usize) -> f64 {
        let (rows, dim) = (rows as f64, dim as f64);
        ((dim + 1.0) * rows.ln()).max((dim.sqrt() + SMALL_SAMPLE_MARGIN).powi(2))
    }

    /// Orders the components by their first coordinate.
    fn canonicalize(&self, estimate: &mut Estimate) {
        let means = estimate.theta.chunks(estimate.theta.len() / self.components);
        let mut components: Vec<(&[f64], &f64)> = means.zip(&estimate.weights).collect();
        components.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let (means, weights): (Vec<_>, Vec<f64>) = components.into_iter().unzip();
        (estimate.theta, estimate.weights) = (means.concat(), weights);
    }
}

impl Loss for MixtureLoss {
    fn objective(&self) -> &dyn Objective {
        self
    }

    fn pack(&self, estimate: &Estimate) -> Vec<f64> {
        let Estimate { theta: means, weights, sigma } = estimate.clone();
        self.layout().pack(&Components { means, weights, noise: sigma.unwrap_or(1.0) })
    }

    fn unpack(&self, theta: &[f64]) -> Estimate {
        let Components { means, weights, noise } = self.layout().unpack(theta);
        Estimate { theta: means, weights, sigma: Some(noise) }
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        mixture::hessian(self, theta)
    }

    /// A component is empty, or two coincide.
    fn degeneracy(&self, theta: &[f64], _: LikelihoodScale) -> Option<&'static str> {
        let Components { means, weights, noise } = self.layout().unpack(theta);
        let means: Vec<&[f64]> = means.chunks(self.layout().dim).collect();
        let coincide = |i: usize, j: usize| distance(means[i], means[j]) <= 1e-4 * noise;
        let is_wasted = |i: usize| weights[i] < 1e-10 || (0..i).any(|j| coincide(i, j));
        (0..means.len()).any(is_wasted).then_some("wasted a component")
    }
}
