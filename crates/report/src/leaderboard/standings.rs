//! From the measured trials to figures with intervals.

use flatrate_core::Status;
use flatrate_rates::{Estimate, geometric_mean_of_medians, median};

use super::{CAP, Results, Run, Scenario, score};

/// The methods of the two papers.
pub const PAPERS: [&str; 6] = ["gd", "egd", "normgd", "em", "bfgs", "newton"];

/// A figure that cannot be had, such as a mean over no scenarios.
const UNKNOWN: Estimate = Estimate { value: f64::NAN, low: f64::NAN, high: f64::NAN };

/// The geometric mean over `scenarios` of the median of `measure` over one method's trials.
pub fn typical<T>(trials: &[Vec<T>], scenarios: &[usize], measure: impl Fn(&T) -> f64) -> Estimate {
    let values =
        |&scenario: &usize| -> Vec<f64> { trials[scenario].iter().map(&measure).collect() };
    geometric_mean_of_medians(scenarios.iter().map(values)).unwrap_or(UNKNOWN)
}

impl Run {
    /// The passes to the radius, as they are ranked.
    pub(super) fn passes(&self) -> f64 {
        score(self.record.passes_to_radius)
    }

    /// Whether it came within the radius in time.
    pub(super) fn arrived(&self) -> bool {
        self.record.passes_to_radius <= CAP
    }
}

impl Results {
    /// A method's name in results.
    pub(super) fn label(&self, method: usize) -> &str {
        &self.tuned[method].label
    }

    /// The index of a method of the fixed suite.
    pub(super) fn index(&self, label: &str) -> usize {
        let found = self.tuned.iter().position(|method| method.label == label);
        found.expect("the suite has this method")
    }

    /// The scenarios that `keep` accepts and all of `methods` can run.
    pub(super) fn scenarios(
        &self,
        methods: &[usize],
        keep: impl Fn(&Scenario) -> bool,
    ) -> Vec<usize> {
        let kept = (0..self.scenarios.len()).filter(|&s| keep(&self.scenarios[s]));
        kept.filter(|&s| methods.iter().all(|&method| self.can_run(method, s))).collect()
    }

    /// The ranked figure: typical passes to the radius.
    pub(super) fn passes(&self, method: usize, scenarios: &[usize]) -> Estimate {
        typical(&self.runs[method], scenarios, Run::passes)
    }

    /// The methods that can run all of `scenarios`, the best first. Fewer failures break a tie.
    pub(super) fn ranking(&self, scenarios: &[usize]) -> Vec<usize> {
        let able = |&method: &usize| scenarios.iter().all(|&s| self.can_run(method, s));
        let key = |method| {
            let failures = self.share(method, scenarios, |run| !run.arrived());
            (self.passes(method, scenarios).value, failures, self.error(method, scenarios).value)
        };
        let mut keyed: Vec<_> = (0..self.runs.len()).filter(able).map(|m| (key(m), m)).collect();
        keyed.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        keyed.into_iter().map(|(_, method)| method).collect()
    }

    /// The median selected error, in radii, over the trials of all `scenarios` together. A
    /// geometric mean would hang on d = 1, where half of all estimates are exactly right.
    pub(super) fn error(&self, method: usize, scenarios: &[usize]) -> Estimate {
        let errors = scenarios.iter().flat_map(|&scenario| {
            let radius = self.scenarios[scenario].size.radius;
            self.runs[method][scenario].iter().map(move |run| run.record.error_selected / radius)
        });
        geometric_mean_of_medians([errors.collect::<Vec<_>>()]).unwrap_or(UNKNOWN)
    }

    /// One method's median selected error in one scenario; or its mean, for d = 1 without signal.
    pub(super) fn error_in(&self, method: usize, scenario: usize) -> f64 {
        let runs = &self.runs[method][scenario];
        if self.scenarios[scenario].size.d == 1 && self.scenarios[scenario].has_signal("none") {
            return runs.iter().map(|run| run.record.error_selected).sum::<f64>()
                / runs.len() as f64;
        }
        self.median(method, scenario, |run| run.record.error_selected)
    }

    /// Whether the method can run on the scenario.
    pub(super) fn can_run(&self, method: usize, scenario: usize) -> bool {
        !self.runs[method][scenario].is_empty()
    }

    /// The share of a method's runs of which `holds` is true.
    pub(super) fn share(
        &self,
        method: usize,
        scenarios: &[usize],
        holds: impl Fn(&Run) -> bool,
    ) -> f64 {
        let runs = || scenarios.iter().flat_map(|&scenario| &self.runs[method][scenario]);
        runs().filter(|run| holds(run)).count() as f64 / runs().count() as f64
    }

    /// The share that diverged, before or after arriving.
    pub(super) fn diverged(&self, method: usize, scenarios: &[usize]) -> f64 {
        self.share(method, scenarios, |run| run.record.status == Status::Diverged)
    }

    /// One method's median in one scenario; NaN if it cannot run there.
    pub(super) fn median(
        &self,
        method: usize,
        scenario: usize,
        measure: impl Fn(&Run) -> f64,
    ) -> f64 {
        let values: Vec<f64> = self.runs[method][scenario].iter().map(measure).collect();
        median(&values).unwrap_or(f64::NAN)
    }

    /// The typical ratio of two methods' values on the same trial.
    pub(super) fn ratio(
        &self,
        [first, second]: [usize; 2],
        scenarios: &[usize],
        measure: impl Fn(&Run) -> f64,
    ) -> Estimate {
        let pairs = self.runs[first].iter().zip(&self.runs[second]);
        let ratios = pairs.map(|(ours, theirs)| {
            ours.iter().zip(theirs).map(|(a, b)| measure(a) / measure(b)).collect()
        });
        typical(&ratios.collect::<Vec<Vec<f64>>>(), scenarios, |ratio| *ratio)
    }
}
