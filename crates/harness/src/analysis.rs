//! From records to rates, comparisons and counts.

use std::fmt;
use std::ops::RangeInclusive;

use flatrate_core::Status;
use flatrate_rates::{Comparison, Estimate, Rate, RateError, Verdict, compare};
use rayon::prelude::*;

use crate::evidence::{Measure, evidence};
use crate::finding::findings;
use crate::schedule::{LabelledPoint, Round};
use crate::{Finding, GridPoint, Plan, Purpose, Quantity, Records, Tuned};

/// With more methods, each is compared with the first alone.
const MOST_FULLY_PAIRED: usize = 8;

/// All that a report says about an experiment.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The experiment.
    pub plan: Plan,
    /// The trials at each size, missing ones included.
    pub trials: usize,
    /// The methods that ran. A grid gives one for each point, or the chosen one if it is tuned.
    /// Empty while tuning is unfinished.
    pub methods: Vec<MethodAnalysis>,
    /// The verdict table.
    pub findings: Vec<Finding>,
    /// Methods against each other on the same trials, at the largest size.
    pub pairings: Vec<Pairing>,
    /// The choices that tuning made.
    pub tuned: Vec<Tuned>,
    /// The runs that the current round lacks.
    pub missing: Vec<Missing>,
}

impl Analysis {
    /// Analyses whatever `records` hold of `plan`.
    pub fn of(plan: &Plan, records: &Records) -> Self {
        let round = Round::current(plan, records);
        let trials = round.trials.end;
        let methods: Vec<MethodAnalysis> = (round.points.par_iter())
            .filter(|_| round.purpose == Purpose::Measuring)
            .map(|labelled| MethodAnalysis::of(plan, labelled, trials, records))
            .collect();
        Self {
            plan: plan.clone(),
            trials,
            findings: findings(plan, &methods, round.complete),
            pairings: pairings(plan, &methods, trials, records),
            methods,
            missing: missing(plan, &round, records),
            tuned: round.tuned,
        }
    }

    /// The method with this label.
    pub fn method(&self, label: &str) -> Option<&MethodAnalysis> {
        self.methods.iter().find(|method| method.label == label)
    }

    /// Whether some claim is refuted.
    pub fn refutes(&self) -> bool {
        self.findings.iter().any(|finding| finding.verdict == Some(Verdict::Refuted))
    }

    /// Whether the trials reached their cap before the precision that was asked for.
    pub fn missed_precision(&self) -> bool {
        self.missing.is_empty() && !self.methods.iter().all(|method| method.is_precise(&self.plan))
    }
}

/// One method over the whole sweep.
#[derive(Clone, Debug)]
pub struct MethodAnalysis {
    /// Its name in the results.
    pub label: String,
    /// Its index in [`Plan::methods`].
    pub method: usize,
    /// The index of `point` in the method's grid.
    pub point_index: usize,
    /// Its settings, and the keys of its records.
    pub point: GridPoint,
    /// The judged error.
    pub error: Rate,
    /// Steps to the radius.
    pub iterations: Rate,
    /// Passes to the radius.
    pub passes: Rate,
    /// How its runs ended, over all sizes.
    pub outcomes: Outcomes,
}

/// Counts of runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// All that are finished.
    pub runs: usize,
    /// Those that diverged, which EGD is meant to do in the end.
    pub diverged: usize,
    /// Those in which the method could not go on.
    pub broke_down: usize,
    /// Those that never came within the radius, however they ended.
    pub missed_radius: usize,
}

impl MethodAnalysis {
    pub(crate) fn of(
        plan: &Plan,
        labelled: &LabelledPoint,
        trials: usize,
        records: &Records,
    ) -> Self {
        let point = &plan.methods[labelled.method].points[labelled.point];
        let runs = |size: usize| records.first(point.keys[size], trials).map(|(_, record)| record);
        let rate = |measure| Rate::of(&evidence(plan, measure, runs));
        let mut outcomes = Outcomes::default();
        for record in (0..plan.sizes.len()).flat_map(runs) {
            outcomes.runs += 1;
            outcomes.diverged += usize::from(record.status == Status::Diverged);
            outcomes.broke_down += usize::from(record.status.is_breakdown());
            outcomes.missed_radius += usize::from(record.steps_to_radius.is_infinite());
        }
        Self {
            label: labelled.label.clone(),
            method: labelled.method,
            point_index: labelled.point,
            point: point.clone(),
            error: rate(Measure::Error),
            iterations: rate(Measure::Steps),
            passes: rate(Measure::Passes),
            outcomes,
        }
    }

    /// The error, or the steps to the radius.
    pub fn rate(&self, quantity: Quantity) -> &Rate {
        match quantity {
            Quantity::Error => &self.error,
            Quantity::Iterations => &self.iterations,
        }
    }

    /// The exponent of a quantity, or why there is none.
    pub fn exponent(&self, quantity: Quantity) -> Result<Estimate, RateError> {
        self.rate(quantity).exponent()
    }

    /// An exponent without a fit has no interval for more trials to narrow.
    pub(crate) fn is_precise(&self, plan: &Plan) -> bool {
        let mut exponents = Quantity::ALL.into_iter().flat_map(|quantity| self.exponent(quantity));
        plan.trials.precision.is_none_or(|width| exponents.all(|found| found.width() <= width))
    }
}

/// Two methods on the same trials. A ratio under 1 favours the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairing {
    /// The label of the numerator.
    pub first: String,
    /// The label of the denominator.
    pub second: String,
    /// The judged error.
    pub error: Comparison,
    /// Passes to the radius.
    pub passes: Comparison,
}

fn pairings(
    plan: &Plan,
    methods: &[MethodAnalysis],
    trials: usize,
    records: &Records,
) -> Vec<Pairing> {
    let baselines = if methods.len() > MOST_FULLY_PAIRED { 1 } else { methods.len() };
    let pair = |first: &MethodAnalysis, second: &MethodAnalysis| {
        let (ours, theirs) = (*first.point.keys.last()?, *second.point.keys.last()?);
        let both = || {
            records
                .first(ours, trials)
                .filter_map(|(trial, a)| Some((a, records.get(theirs, trial)?)))
        };
        Some(Pairing {
            first: first.label.clone(),
            second: second.label.clone(),
            error: compare(both().map(|(a, b)| (a.error(plan.error), b.error(plan.error)))).ok()?,
            passes: compare(both().map(|(a, b)| (a.passes_to_radius, b.passes_to_radius))).ok()?,
        })
    };
    let pairs = (0..baselines).flat_map(|j| (j + 1..methods.len()).map(move |i| (i, j)));
    pairs.filter_map(|(i, j)| pair(&methods[i], &methods[j])).collect()
}

/// The trials that one method lacks at one size.
#[derive(Clone, Debug, PartialEq)]
pub struct Missing {
    /// The method's label.
    pub optimizer: String,
    /// The size, such as `n = 1024`.
    pub size: String,
    /// What the trials are for.
    pub purpose: Purpose,
    /// The trial numbers, from 0.
    pub trials: Vec<RangeInclusive<usize>>,
}

impl Missing {
    /// How many trials.
    pub fn count(&self) -> usize {
        self.trials.iter().map(|range| range.end() - range.start() + 1).sum()
    }
}

/// `gd at n = 1024: trials 3, 7-9`.
impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges: Vec<String> = (self.trials.iter())
            .map(|range| match (range.start(), range.end()) {
                (start, end) if start == end => start.to_string(),
                (start, end) => format!("{start}-{end}"),
            })
            .collect();
        let kind = if self.purpose == Purpose::Tuning { "tuning trials" } else { "trials" };
        write!(formatter, "{} at {}: {kind} {}", self.optimizer, self.size, ranges.join(", "))
    }
}

fn missing(plan: &Plan, round: &Round, records: &Records) -> Vec<Missing> {
    let mut missing = Vec::new();
    for labelled in round.points.iter().filter(|_| !round.complete) {
        for (index, size) in plan.sizes.iter().enumerate() {
            let stored = records.first(labelled.key(plan, round.purpose, index), round.trials.end);
            let (mut trials, mut next) = (Vec::new(), 0);
            for present in stored.map(|(trial, _)| trial).chain([round.trials.end]) {
                if present > next {
                    trials.push(next..=present - 1);
                }
                next = present + 1;
            }
            if !trials.is_empty() {
                let (optimizer, size) =
                    (labelled.label.clone(), format!("{} = {}", plan.axis, size.x));
                missing.push(Missing { optimizer, size, purpose: round.purpose, trials });
            }
        }
    }
    missing
}
