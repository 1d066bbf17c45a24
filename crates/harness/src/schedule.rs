//! Which runs an experiment needs next. Tuning comes first, then rounds of trials until the
//! precision is reached. All follows from the plan and the records, so every process agrees.

use std::ops::Range;

use crate::{Key, MethodAnalysis, Plan, Purpose, Records, Tuned};

/// A point of a grid, by its indices, with its name in the results.
#[derive(Clone, Debug)]
pub(crate) struct LabelledPoint {
    pub method: usize,
    pub point: usize,
    pub label: String,
}

impl LabelledPoint {
    pub fn key(&self, plan: &Plan, purpose: Purpose, size: usize) -> Key {
        plan.methods[self.method].points[self.point].key(purpose, size)
    }
}

/// The first round that lacks a run, or else the last.
pub(crate) struct Round {
    pub purpose: Purpose,
    pub trials: Range<usize>,
    pub points: Vec<LabelledPoint>,
    pub tuned: Vec<Tuned>,
    pub complete: bool,
}

impl Plan {
    /// The most rounds that it can take. Each must be whole before the next is known.
    pub fn most_rounds(&self) -> usize {
        self.trials.rounds().count() + usize::from(self.methods.iter().any(|m| self.tunes(m)))
    }
}

impl Round {
    pub fn current(plan: &Plan, records: &Records) -> Self {
        let running = || plan.methods.iter().enumerate().filter(|(_, m)| m.skipped.is_none());
        let whole_grid = |method: usize| {
            let points = plan.methods[method].points.iter().enumerate();
            points.map(move |(point, at)| LabelledPoint { method, point, label: at.label.clone() })
        };
        let mut round = Self {
            purpose: Purpose::Tuning,
            trials: 0..plan.tuning.map_or(0, |tuning| tuning.trials),
            points: (running().filter(|(_, method)| plan.tunes(method)))
                .flat_map(|(index, _)| whole_grid(index))
                .collect(),
            tuned: Vec::new(),
            complete: false,
        };
        if !round.is_whole(plan, records) {
            return round;
        }

        (round.purpose, round.trials) = (Purpose::Measuring, 0..0);
        round.points.clear();
        for (index, method) in running() {
            if plan.tunes(method) {
                let tuned = Tuned::of(&[plan], index, records);
                let label = method.label.clone();
                round.points.push(LabelledPoint { method: index, point: tuned.chosen, label });
                round.tuned.push(tuned);
            } else {
                round.points.extend(whole_grid(index));
            }
        }
        for total in plan.trials.rounds() {
            round.trials = round.trials.end..total;
            round.complete = round.is_whole(plan, records);
            if !round.complete || total == plan.trials.max || round.is_precise(plan, records) {
                break;
            }
        }
        round
    }

    fn is_whole(&self, plan: &Plan, records: &Records) -> bool {
        let total = self.trials.end;
        self.points.iter().all(|labelled| {
            let stored =
                |size| records.first(labelled.key(plan, self.purpose, size), total).count();
            (0..plan.sizes.len()).all(|size| stored(size) == total)
        })
    }

    fn is_precise(&self, plan: &Plan, records: &Records) -> bool {
        self.points.iter().all(|labelled| {
            MethodAnalysis::of(plan, labelled, self.trials.end, records).is_precise(plan)
        })
    }
}
