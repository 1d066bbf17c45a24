//! Looks through a sweep for every [`Doubt`].

mod counts;
mod errors;

use crate::doubt::Doubt;
use crate::power_law::LogAxis;
use crate::{AtSize, Evidence, Fit, Quantity, RateError, Series, Summary, Trend};

/// A power of n this close to 0 is a constant.
const CONSTANT: f64 = 0.02;
/// With this share of trials at 0 or failed, the median is near their edge.
const LARGE_SHARE: f64 = 0.3;
/// A count of this many steps or fewer depends on the start, and not on the method's rate.
const FEWEST_STEPS: f64 = 1.0;

/// The sizes of a sweep that are fitted, with their fit.
pub(crate) struct Diagnostics<'a> {
    pub evidence: &'a Evidence,
    pub sizes: Vec<&'a AtSize>,
    pub series: &'a Series,
    pub fit: &'a Result<Fit, RateError>,
}

/// The mean and the variance of the logarithms of the starts' errors at one size.
#[derive(Clone, Copy)]
struct Starts {
    typical: f64,
    variance: f64,
}

impl Diagnostics<'_> {
    /// The doubts, causes before their symptoms.
    pub fn doubts(&self) -> Vec<Doubt> {
        let starts: Option<Vec<Starts>> = self.sizes.iter().map(|size| Starts::of(size)).collect();
        let starts = starts.unwrap_or_default();
        let summaries: Vec<f64> =
            self.series.groups().iter().map(|group| self.evidence.summary.of(&group.1)).collect();
        let mut doubts =
            vec![self.shrinking_start(&starts), self.start_inside(&starts), self.weak_signal()];
        match self.evidence.quantity {
            Quantity::Error => doubts.extend([
                self.still_falling(&summaries),
                self.no_progress(&summaries, &starts),
                self.failures(),
                self.wrong_summary(),
                self.better_than_theory(&summaries),
                self.first_step_arrival(),
            ]),
            Quantity::Iterations => doubts.extend([
                self.wrong_radius(),
                self.plateau(&summaries).filter(|_| starts.is_empty()),
                self.failures(),
                self.last(|size| summaries[size] == 0.0).map(|x| Doubt::StartInside { x }),
                self.last(|size| summaries[size] <= FEWEST_STEPS).map(|x| Doubt::FewSteps { x }),
            ]),
        }
        let found = self.sizes.len();
        match self.fit {
            Err(cause) => doubts.push(Some(Doubt::NoFit(*cause))),
            Ok(Fit::Power(law)) => doubts.extend([
                (found <= 2).then_some(Doubt::FewSizes { found }),
                law.bend.map(Doubt::Bends),
                Some(Doubt::Drift { upper_half: law.upper_half }),
            ]),
            Ok(Fit::Growth(growth)) => doubts.extend([
                (found <= 3).then_some(Doubt::FewSizes { found }),
                self.too_little_growth(growth, &starts),
                growth.bend.map(Doubt::Bends),
                (growth.trend == Trend::Rising && growth.exponent.high < 0.0)
                    .then_some(Doubt::Concave),
                (growth.trend == Trend::Rising && growth.final_slope < growth.exponent.low)
                    .then_some(Doubt::Offset { slope: growth.final_slope }),
                Some(Doubt::Drift { upper_half: growth.upper_half }),
            ]),
        }
        doubts.into_iter().flatten().collect()
    }

    /// The largest size whose index passes `test`.
    fn last(&self, test: impl Fn(usize) -> bool) -> Option<f64> {
        (0..self.sizes.len()).rfind(|&size| test(size)).map(|size| self.sizes[size].x)
    }

    /// The logarithms of the sample sizes, if those are what is swept.
    fn sample_sizes(&self) -> Option<LogAxis> {
        let x: Vec<f64> = self.sizes.iter().map(|size| size.x).collect();
        (self.evidence.axis.eq_ignore_ascii_case("n") && x.len() > 1).then(|| LogAxis::new(&x))
    }

    /// The power of n that a number known at every size follows.
    fn power_of_n(&self, number: impl Fn(&AtSize) -> Option<f64>) -> Option<f64> {
        let numbers: Option<Vec<f64>> = self.sizes.iter().map(|size| number(size)).collect();
        Some(self.sample_sizes()?.slope(&numbers?))
    }

    fn shrinking_start(&self, starts: &[Starts]) -> Option<Doubt> {
        let axis = self.sample_sizes().filter(|_| !starts.is_empty())?;
        let exponent = axis.slope(&Vec::from_iter(starts.iter().map(|starts| starts.typical)));
        let noise =
            starts.iter().zip(&self.sizes).map(|(s, size)| s.variance / size.trials.len() as f64);
        let error = (noise.fold(0.0, f64::max) / axis.sum_of_squares).sqrt();
        (exponent + 3.0 * error < -CONSTANT).then_some(Doubt::ShrinkingStart { exponent })
    }

    fn start_inside(&self, starts: &[Starts]) -> Option<Doubt> {
        let is_inside = |size: usize| {
            starts.get(size).zip(self.sizes[size].radius).is_some_and(|(s, r)| s.typical <= r)
        };
        self.last(is_inside).map(|x| Doubt::StartInside { x })
    }

    /// A signal that shrinks with n makes a regime of its own.
    fn weak_signal(&self) -> Option<Doubt> {
        self.power_of_n(|size| size.separation).filter(|power| power.abs() < CONSTANT)?;
        let is_weak = |size: usize| {
            let AtSize { separation, known_rate, .. } = self.sizes[size];
            separation.zip(*known_rate).is_some_and(|(signal, rate)| signal < 2.0 * rate)
        };
        self.last(is_weak).map(|x| Doubt::WeakSignal { x })
    }

    /// Failures count in the summary, so they matter only where they leave it unbounded.
    fn failures(&self) -> Option<Doubt> {
        if self.fit.as_ref().is_ok_and(|fit| fit.exponent().width().is_finite()) {
            return None;
        }
        let share = if self.evidence.summary == Summary::Median { LARGE_SHARE } else { 0.0 };
        self.sizes.iter().find_map(|&AtSize { x, trials, .. }| {
            let failures = || trials.iter().filter(|trial| trial.value.is_infinite());
            let (failed, capped) =
                (failures().count(), failures().filter(|trial| trial.capped).count());
            let (x, trials) = (*x, trials.len());
            (failed as f64 > share * trials as f64).then_some(if 2 * capped > failed {
                Doubt::CutShort { x, capped, trials }
            } else {
                Doubt::Failures { x, failed, trials }
            })
        })
    }
}

impl Starts {
    fn of(size: &AtSize) -> Option<Self> {
        let logarithms = size.trials.iter().map(|trial| trial.start.map(f64::ln));
        let starts: Vec<f64> = logarithms.collect::<Option<_>>()?;
        let centre = starts.iter().sum::<f64>() / starts.len() as f64;
        let squares = starts.iter().map(|start| (start - centre).powi(2));
        Some(Self { typical: centre.exp(), variance: squares.sum::<f64>() / starts.len() as f64 })
    }
}
