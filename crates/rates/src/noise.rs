//! How far the summaries may lie from the curve behind them: by the luck of the trials, by
//! rounding, and by a misfit that neither explains.

use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};

use crate::bootstrap::{self, Draws, REPLICATES, TAIL};
use crate::series::MOST_SIZES_TO_RESAMPLE;
use crate::{Estimate, IntervalKind, Series, Summary};

/// The half-width of a 95% interval, in standard deviations of a normal.
const NORMAL: f64 = 1.959964;
/// No exponent is known to better than the last digit that is printed.
pub(crate) const FINEST_MARGIN: f64 = 0.001;

/// Other summaries that the same sweep could have given.
#[derive(Clone)]
pub(crate) struct Noise {
    /// With [`IntervalKind::Regression`] the replicates hold the rounding alone.
    pub kind: IntervalKind,
    /// Each has a summary for every size. There are none where nothing is resampled or rounded.
    replicates: Vec<Vec<f64>>,
}

impl Noise {
    /// `spacing` is the width of the range that a rounded summary stands for, or else 0.
    pub fn of(series: &Series, summary: Summary, summaries: &[f64], spacing: f64) -> Self {
        let kind = series.interval_kind();
        let replicates = match kind {
            IntervalKind::Bootstrap => series.replicates(summary),
            _ if spacing > 0.0 && summaries.len() <= MOST_SIZES_TO_RESAMPLE => {
                vec![summaries.to_vec(); REPLICATES]
            }
            _ => Vec::new(),
        };
        let mut draws = Draws::new(b"flatrate: rounding of summaries.");
        Self { kind, replicates }.map(|value| value + spacing * (draws.uniform() - 0.5))
    }

    /// The same noise, with every summary changed.
    pub fn map(mut self, mut change: impl FnMut(f64) -> f64) -> Self {
        self.replicates.iter_mut().flatten().for_each(|value| *value = change(*value));
        self
    }

    /// The interval of a statistic of the summaries; just its value if there are no replicates.
    pub fn interval(&self, summaries: &[f64], statistic: impl Fn(&[f64]) -> f64) -> Estimate {
        let value = statistic(summaries);
        if self.replicates.is_empty() {
            return Estimate { value, low: value, high: value };
        }
        bootstrap::interval(value, self.replicates.iter().map(|replicate| statistic(replicate)))
    }

    /// The variance of the logarithm of each summary, from its interval, since a replicate may be
    /// infinite.
    pub fn variances(&self, summaries: &[f64]) -> Vec<f64> {
        let width = |size: usize| self.interval(summaries, |all| all[size].ln()).width();
        (0..summaries.len()).map(|size| (width(size) / (2.0 * NORMAL)).powi(2)).collect()
    }

    /// The noise with a scatter added that accounts for a fit's `rss`, the sum of its squared
    /// relative residuals. `None` if the trials and the rounding explain it at the 5% level, or
    /// if the interval comes from the residuals anyway.
    pub fn with_lack_of_fit(&self, summaries: &[f64], rss: f64, freedom: usize) -> Option<Self> {
        if self.kind == IntervalKind::Regression {
            return None;
        }
        let quantile = ChiSquared::new(freedom as f64).ok()?.inverse_cdf(1.0 - 2.0 * TAIL);
        let variance = self.variances(summaries).iter().sum::<f64>() / summaries.len() as f64;
        let excess = Some(rss - quantile * variance).filter(|&excess| excess > 0.0)?;
        let scatter = (excess / freedom as f64).sqrt() * student_t(freedom) / NORMAL;
        let mut draws = Draws::new(b"flatrate: a curve's lack of fit.");
        Some(self.clone().map(|value| value * (scatter * draws.normal()).exp()))
    }
}

/// The half-width of a 95% interval in standard errors, for one degree of freedom or more.
pub(crate) fn student_t(freedom: usize) -> f64 {
    student_quantile(freedom, TAIL)
}

/// The point that Student's t exceeds with probability `tail`.
pub(crate) fn student_quantile(freedom: usize, tail: f64) -> f64 {
    // Beyond this the quantile is the normal one to four digits, and statrs loses accuracy.
    let freedom = freedom.min(10_000) as f64;
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - tail))
}
