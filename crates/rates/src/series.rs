//! Trials grouped by size, and their summaries.

use std::collections::BTreeMap;

use crate::{RateError, bootstrap};

/// With fewer trials at a size, resampling them understates their spread.
const FEWEST_TRIALS_TO_RESAMPLE: usize = 5;
/// With more sizes, the residuals measure the noise as well as resampling does, and far sooner.
pub(crate) const MOST_SIZES_TO_RESAMPLE: usize = 200;

/// How the trials at one size become one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Summary {
    /// Finite as long as fewer than half of the trials fail.
    #[default]
    Median,
    /// For values that are often exactly zero. One failed trial makes it infinite.
    Mean,
}

impl Summary {
    /// The summary of some trials, failed ones included.
    pub fn of_trials(self, trials: &[f64]) -> Result<f64, RateError> {
        Ok(self.of(&sort(trials.to_vec())?))
    }

    pub(crate) fn of(self, sorted: &[f64]) -> f64 {
        match self {
            Self::Median => quantile(sorted, 0.5),
            Self::Mean => sorted.iter().sum::<f64>() / sorted.len() as f64,
        }
    }
}

/// Where an interval comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntervalKind {
    /// Resampling the trials at each size.
    Bootstrap,
    /// The scatter of the summaries about the fit, with Student's t.
    Regression,
}

impl IntervalKind {
    /// Its word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bootstrap => "bootstrap",
            Self::Regression => "regression",
        }
    }
}

/// The trials at one size, summarised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub summary: f64,
    pub lower_quartile: f64,
    pub upper_quartile: f64,
    pub trials: usize,
    /// How many of the trials are infinite.
    pub failed: usize,
}

impl Point {
    pub(crate) fn of(x: f64, trials: Vec<f64>, summary: Summary) -> Result<Self, RateError> {
        Ok(Self::of_sorted(x, &sort(trials)?, summary))
    }

    fn of_sorted(x: f64, trials: &[f64], summary: Summary) -> Self {
        Self {
            x,
            summary: summary.of(trials),
            lower_quartile: quantile(trials, 0.25),
            upper_quartile: quantile(trials, 0.75),
            trials: trials.len(),
            failed: trials.len() - trials.partition_point(|value| value.is_finite()),
        }
    }
}

/// One quantity, measured in trials at several sizes `x`.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Sizes ascending, each with its trials ascending.
    groups: Vec<(f64, Vec<f64>)>,
}

impl Series {
    /// From `(x, value)` rows, in any order: one a trial, or one a size.
    pub fn from_rows(rows: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, RateError> {
        // Positive floats sort as their bits do.
        let mut by_size = BTreeMap::<u64, Vec<f64>>::new();
        for (x, value) in rows {
            if !(x > 0.0 && x.is_finite()) {
                return Err(RateError::BadSize(x));
            }
            by_size.entry(x.to_bits()).or_default().push(value);
        }
        let groups = by_size.into_iter().map(|(x, trials)| Ok((f64::from_bits(x), sort(trials)?)));
        Ok(Self { groups: groups.collect::<Result<_, _>>()? })
    }

    /// From `(x, trials)` groups. Groups of one size are merged, and empty ones are left out.
    pub fn from_groups(
        groups: impl IntoIterator<Item = (f64, Vec<f64>)>,
    ) -> Result<Self, RateError> {
        let rows = |(x, trials): (f64, Vec<f64>)| trials.into_iter().map(move |value| (x, value));
        Self::from_rows(groups.into_iter().flat_map(rows))
    }

    /// The summary and the quartiles at each size, in ascending order of size.
    pub fn points(&self, summary: Summary) -> Vec<Point> {
        self.groups.iter().map(|(x, trials)| Point::of_sorted(*x, trials, summary)).collect()
    }

    /// Bootstrap when there are at most 200 sizes, and five trials or more at each. Copies of a row
    /// count once.
    pub fn interval_kind(&self) -> IntervalKind {
        let copies = self.copies();
        let enough = |group: &(f64, Vec<f64>)| group.1.len() / copies >= FEWEST_TRIALS_TO_RESAMPLE;
        if self.groups.iter().all(enough) && self.groups.len() <= MOST_SIZES_TO_RESAMPLE {
            IntervalKind::Bootstrap
        } else {
            IntervalKind::Regression
        }
    }

    /// How many times every row is repeated. If no size has two values, all its rows are copies.
    fn copies(&self) -> usize {
        if self.groups.iter().all(|(_, trials)| trials.first() == trials.last()) {
            return usize::MAX;
        }
        let mut divisor = 0;
        // Most series have a lone value at once.
        self.ties().any(|tie| {
            divisor = greatest_common_divisor(divisor, tie);
            divisor == 1
        });
        divisor
    }

    /// How many trials share each value at each size.
    fn ties(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flat_map(|(_, trials)| trials.chunk_by(|a, b| a == b).map(<[f64]>::len))
    }

    /// The spacing of the values that trials can take, where ties show that there is one; or else 0.
    pub(crate) fn spacing(&self) -> f64 {
        let neighbours = self.groups.iter().flat_map(|(_, trials)| trials.windows(2));
        let gaps = neighbours.map(|pair| pair[1] - pair[0]);
        let least = gaps.filter(|gap| gap.is_normal()).reduce(f64::min);
        let copies = self.copies();
        least.filter(|_| self.ties().any(|tie| tie > copies)).unwrap_or(0.0)
    }

    /// Whether every trial is a whole number or a half, as passes are.
    pub(crate) fn is_whole(&self) -> bool {
        let mut values = self.groups.iter().flat_map(|(_, trials)| trials);
        values.all(|value| value.is_infinite() || (2.0 * value).fract() == 0.0)
    }

    /// The sizes and their finite summaries, if they suffice for a fit of so many parameters.
    pub(crate) fn curve(
        &self,
        summary: Summary,
        parameters: usize,
    ) -> Result<(Vec<f64>, Vec<f64>), RateError> {
        let found = self.groups.len();
        let needed = parameters + usize::from(self.interval_kind() == IntervalKind::Regression);
        if found < needed {
            return Err(RateError::TooFewSizes { found, needed });
        }
        let finite = |Point { x, summary, failed, trials, .. }| match summary.is_finite() {
            true => Ok((x, summary)),
            false => Err(RateError::InfiniteSummary { x, failed, trials }),
        };
        self.points(summary).into_iter().map(finite).collect()
    }

    /// The summaries at every size, once for each bootstrap replicate.
    pub(crate) fn replicates(&self, summary: Summary) -> Vec<Vec<f64>> {
        let copies = self.copies();
        let distinct = |(_, trials): &(f64, Vec<f64>)| -> Vec<f64> {
            trials.iter().step_by(copies).copied().collect()
        };
        let groups: Vec<_> = self.groups.iter().map(distinct).collect();
        bootstrap::replicates(groups.iter().map(Vec::as_slice), summary)
    }

    /// Each size with its trials, both ascending.
    pub(crate) fn groups(&self) -> &[(f64, Vec<f64>)] {
        &self.groups
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The median of some trials, failed ones included.
pub fn median(trials: &[f64]) -> Result<f64, RateError> {
    Summary::Median.of_trials(trials)
}

/// Checks the trials and puts them in ascending order.
pub(crate) fn sort(mut trials: Vec<f64>) -> Result<Vec<f64>, RateError> {
    if trials.is_empty() {
        return Err(RateError::NoTrials);
    }
    trials.iter().try_for_each(|&value| check(value))?;
    trials.sort_unstable_by(f64::total_cmp);
    Ok(trials)
}

pub(crate) fn check(value: f64) -> Result<(), RateError> {
    if value >= 0.0 { Ok(()) } else { Err(RateError::BadValue(value)) }
}

/// Interpolates linearly between order statistics, without making NaN of an infinite one.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    let weight = position.fract();
    if below == above { below } else { (1.0 - weight) * below + weight * above }
}
