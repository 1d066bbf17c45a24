//! The doubts about a count of steps.

use super::{CONSTANT, Diagnostics, Starts};
use crate::doubt::Doubt;
use crate::growth::{LEAST_RATIO, LEAST_RISE};
use crate::{Growth, Trend, tolerance};

/// Below this many steps, rounding alone makes a count stop growing.
const PLATEAU: f64 = 30.0;
/// Starts whose logarithms have a smaller standard deviation are about one distance.
const LEAST_SPREAD: f64 = 0.1;
/// Over a smaller ratio of sizes, a small power also looks level.
const LEAST_LEVEL_RATIO: f64 = 30.0;

impl Diagnostics<'_> {
    pub(super) fn wrong_radius(&self) -> Option<Doubt> {
        let exponent = self.power_of_n(|size| size.radius)?;
        if exponent > -CONSTANT {
            return Some(Doubt::FixedRadius);
        }
        let known = self.power_of_n(|size| size.known_rate)?;
        (known < 0.0 && (exponent - known).abs() > tolerance::ERROR)
            .then_some(Doubt::OtherRadius { exponent, known })
    }

    /// Only for a table, which may not say that its runs were capped.
    pub(super) fn plateau(&self, counts: &[f64]) -> Option<Doubt> {
        let (&[first, .., before, last], [.., from, to]) = (counts, &self.sizes[..]) else {
            return None;
        };
        let is_flat = (last / before).ln() < CONSTANT * (to.x / from.x).ln();
        (is_flat && last >= PLATEAU && last >= 2.0 * first).then_some(Doubt::Plateau { x: from.x })
    }

    pub(super) fn too_little_growth(&self, growth: &Growth, starts: &[Starts]) -> Option<Doubt> {
        let Growth { trend, span, final_slope, .. } = *growth;
        let is_fixed = self.sample_sizes().is_some()
            && starts.last().is_some_and(|starts| starts.variance < LEAST_SPREAD.powi(2));
        let ratio = self.sizes.last()?.x / self.sizes.first()?.x;
        let is_short = ratio < LEAST_LEVEL_RATIO;
        match trend {
            Trend::Rising if ratio < LEAST_RATIO => Some(Doubt::ShortRange { ratio }),
            Trend::Rising if span >= LEAST_RISE => None,
            // Within one step, the count is the interpolation's.
            Trend::Rising if span < 1.0 || is_fixed || is_short => {
                Some(Doubt::SmallRise { span, bound: f64::INFINITY })
            }
            Trend::Rising => Some(Doubt::SmallRise { span, bound: final_slope.max(0.0) }),
            _ if is_fixed => Some(Doubt::FixedStart),
            Trend::Level if is_short => Some(Doubt::ShortRange { ratio }),
            _ => None,
        }
    }
}
