//! The doubts about an error.

use super::{CONSTANT, Diagnostics, FEWEST_STEPS, LARGE_SHARE, Starts};
use crate::doubt::Doubt;
use crate::series::quantile;
use crate::{AtSize, Fit, Observation, Summary, tolerance};

/// A summary whose logarithm fell by this in the last quarter of the budget has not settled.
/// Gradient descent on a loss shaped like r⁴ gives 0.14, and on r⁸ 0.05.
const UNSETTLED: f64 = 0.03;
/// An error above this share of the start's has hardly moved.
const NO_PROGRESS: f64 = 0.5;
/// Such errors dominate a mean if they make up this share of it.
const STUCK_SHARE: f64 = 0.2;
/// An error this far below the upper quartile is nearly 0, and one this far below the known rate
/// is not an estimate's.
const NEGLIGIBLE: f64 = 0.02;
/// Errors this far below the ninth decile are 0 but for rounding.
const ROUNDING: f64 = 1e-6;
/// The exponent of a regular model's error.
const REGULAR: f64 = -0.5;

impl Diagnostics<'_> {
    pub(super) fn still_falling(&self, summaries: &[f64]) -> Option<Doubt> {
        let (mut largest, mut greatest_fall, mut has_arrived) = (None, 0.0f64, true);
        for (size, &summary) in self.sizes.iter().zip(summaries) {
            if size.trials.iter().all(|trial| trial.earlier == trial.value) {
                continue;
            }
            let earlier: Vec<f64> = size.trials.iter().map(|trial| trial.earlier).collect();
            let fall = (self.evidence.summary.of_trials(&earlier).ok()? / summary).ln();
            if fall > UNSETTLED {
                (largest, greatest_fall) = (Some(size), greatest_fall.max(fall));
                has_arrived &= size.radius.is_none_or(|radius| summary <= radius);
            }
        }
        largest.map(|AtSize { x, trials, .. }| Doubt::StillFalling {
            x: *x,
            capped: trials.iter().filter(|trial| trial.capped).count(),
            trials: trials.len(),
            fall: greatest_fall,
            has_arrived,
        })
    }

    pub(super) fn no_progress(&self, summaries: &[f64], starts: &[Starts]) -> Option<Doubt> {
        let is_stuck = summaries.last()? > &(NO_PROGRESS * starts.last()?.typical);
        is_stuck.then_some(Doubt::NoProgress { x: self.sizes.last()?.x })
    }

    pub(super) fn wrong_summary(&self) -> Option<Doubt> {
        let groups = self.series.groups();
        if self.evidence.summary == Summary::Mean {
            let is_skewed = |size: usize| {
                let trials = &groups[size].1;
                let (most, largest) = trials.split_at(trials.len() - trials.len() / 10);
                largest.iter().sum::<f64>() > most.iter().sum::<f64>()
            };
            // At the largest size, no sound run ends near its start.
            let largest = &self.sizes.last()?.trials;
            let stuck = largest.iter().filter(|trial| made_no_progress(trial));
            let is_dominated = stuck.map(|trial| trial.value).sum::<f64>()
                > STUCK_SHARE * largest.iter().map(|trial| trial.value).sum::<f64>();
            return self
                .last(|size| is_skewed(size) || is_dominated)
                .map(|x| Doubt::Outliers { x });
        }
        let shares: Vec<f64> = self.sizes.iter().map(|size| share_near_zero(size)).collect();
        let share = shares.iter().sum::<f64>() / shares.len() as f64;
        let greatest = shares.into_iter().fold(0.0, f64::max);
        match () {
            () if share >= LARGE_SHARE => Some(Doubt::NearlyZero { share }),
            () => (greatest >= 0.5).then_some(Doubt::NearlyZero { share: greatest }),
        }
    }

    pub(super) fn better_than_theory(&self, summaries: &[f64]) -> Option<Doubt> {
        let is_tiny = |size: usize| {
            self.sizes[size].known_rate.is_some_and(|rate| summaries[size] < NEGLIGIBLE * rate)
        };
        let is_steep = |&known: &f64| {
            let exponent = self.fit.as_ref().map(Fit::exponent);
            exponent.is_ok_and(|found| found.high < known && found.value < known - tolerance::ERROR)
        };
        let steep = self.power_of_n(|size| size.known_rate).filter(is_steep);
        let steep = steep.map(|known| Doubt::TooSteep { known });
        steep.or(self.last(is_tiny).map(|x| Doubt::TooSmall { x }))
    }

    /// Near a regular truth all iterates within the radius are about as good. Near a singular one,
    /// a jump may land closer than the estimate ever does.
    pub(super) fn first_step_arrival(&self) -> Option<Doubt> {
        self.power_of_n(|size| size.known_rate).filter(|&power| power > REGULAR + CONSTANT)?;
        let is_lucky = |size: usize| {
            let trials = &self.sizes[size].trials;
            let lucky = trials
                .iter()
                .filter(|trial| trial.arrival.is_some_and(|steps| steps <= FEWEST_STEPS));
            lucky.count() as f64 >= LARGE_SHARE * trials.len() as f64
        };
        self.last(is_lucky).map(|x| Doubt::FirstStepArrival { x })
    }
}

fn made_no_progress(trial: &Observation) -> bool {
    trial.start.is_some_and(|start| trial.value > NO_PROGRESS * start)
}

/// Beside a run that made no progress any sound error looks like 0, so those set no scale.
fn share_near_zero(size: &AtSize) -> f64 {
    let sound =
        size.trials.iter().filter(|trial| trial.value.is_finite() && !made_no_progress(trial));
    let mut errors: Vec<f64> = sound.map(|trial| trial.value).collect();
    if errors.len() < 5 {
        return 0.0;
    }
    errors.sort_unstable_by(f64::total_cmp);
    let edge = (NEGLIGIBLE * quantile(&errors, 0.75)).max(ROUNDING * quantile(&errors, 0.9));
    errors.partition_point(|&error| error <= edge) as f64 / size.trials.len() as f64
}
