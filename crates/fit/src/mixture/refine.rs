//! Which of a coreset's optima go on to all rows.

use flatrate_core::Objective;
use rayon::prelude::*;

use super::search::{CORESET_ERROR, SETTLED, Search};
use super::settle::{Candidate, settle};

/// The runs on all rows share about this many rows times parameters for each pass.
const REFINING_BUDGET: usize = 24_000_000;
/// The optima of a sample whose loss on all rows is found.
const SCORED: usize = 12;

/// An optimum's loss on the coreset, and where it leads on all rows.
type Refined = (f64, Candidate);

impl Search<'_> {
    /// `refined` and those of the best `runs` that are new, the best on all rows first.
    pub(super) fn refine(&self, runs: &[Candidate], mut refined: Vec<Refined>) -> Vec<Refined> {
        let most = (REFINING_BUDGET / (self.rows.len() * self.loss.dim())).clamp(1, 12);
        let is_close =
            |run: &&Candidate| self.count() * (run.value - runs[0].value) <= CORESET_ERROR;
        let others = self.distinct(runs).skip(1).take_while(is_close);
        let is_new = |run: &&Candidate| !refined.iter().any(|old| self.are_same(old.0, run.value));
        let mut chosen: Vec<&Candidate> = runs[..1].iter().chain(others).take(most).collect();
        if self.binning_variance == 0.0 && self.coreset.len() < self.rows.len() {
            // A sample misjudges optima by far more than a grid does, so all rows have a say.
            let value =
                |run: &Candidate| self.loss.value(&self.loss.layout().pack(&run.components));
            let scored = self.distinct(runs).take(SCORED).map(|run| (value(run), run));
            let lowest = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|scored| scored.1);
            chosen.extend(lowest.filter(|run| chosen.iter().all(|other| other.value != run.value)));
        }
        let new: Vec<&Candidate> = chosen.into_iter().filter(is_new).collect();
        let on_all_rows = |run: &Candidate| {
            settle(self.loss, &self.without_binning(run), SETTLED / self.count(), self.cancellation)
        };
        refined.par_extend(new.into_par_iter().map(|run| (run.value, on_all_rows(run))));
        refined.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
        refined
    }
}
