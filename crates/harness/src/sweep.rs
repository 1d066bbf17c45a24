//! Runs what an experiment lacks, round by round.

use std::sync::OnceLock;

use flatrate_core::Cancellation;

use crate::schedule::Round;
use crate::workers::Workers;
use crate::{Error, Experiment, Purpose, Records, Remote, Shard, memory};

/// Hears how a sweep is going, in the units of [`Experiment::cost`].
pub trait Progress: Sync {
    /// A round has begun, with this much to do.
    fn expect(&self, _cost: u64) {}
    /// A trial has finished.
    fn advance(&self, _cost: u64) {}
}

/// Hears nothing.
impl Progress for () {}

/// What a sweep did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swept {
    /// The runs that it computed, because they were not among the records.
    pub computed: usize,
    /// Whether the experiment now has all its runs, as far as this process has seen.
    pub complete: bool,
}

/// Computes runs on the current rayon pool. The results do not depend on the threads or the
/// shards. A round that would not fit in memory is refused before it starts. The first
/// [`Fault`](flatrate_core::Fault) ends the sweep with an error, and the runs that had finished are kept.
#[derive(Clone)]
pub struct Sweep<'a> {
    /// The part to compute.
    pub shard: Shard,
    /// Hears how it is going.
    pub progress: &'a dyn Progress,
    /// Stops it from outside. A failure sets it too.
    pub cancellation: Cancellation,
    /// Stands in for every thread but one, if a method or the model is interpreted.
    pub remote: Option<&'a dyn Remote>,
}

/// The whole sweep, in silence.
impl Default for Sweep<'_> {
    fn default() -> Self {
        Self {
            shard: Shard::WHOLE,
            progress: &(),
            cancellation: Cancellation::default(),
            remote: None,
        }
    }
}

impl Sweep<'_> {
    /// Adds to `records` every run of this shard that they lack.
    pub fn run(&self, experiment: &Experiment, records: &mut Records) -> Result<Swept, Error> {
        self.run_until(experiment, records, |round| round.complete)
    }

    /// The same for the tuning trials alone.
    pub fn tune(&self, experiment: &Experiment, records: &mut Records) -> Result<Swept, Error> {
        self.run_until(experiment, records, |round| round.purpose != Purpose::Tuning)
    }

    fn run_until(
        &self,
        experiment: &Experiment,
        records: &mut Records,
        is_done: fn(&Round) -> bool,
    ) -> Result<Swept, Error> {
        let mut computed = 0;
        loop {
            let round = Round::current(experiment.plan(), records);
            if is_done(&round) {
                return Ok(Swept { computed, complete: true });
            }
            let spare =
                memory::for_trials(experiment, round.trials.end, round.points.len(), self.shard)?;
            let sizes = 0..experiment.plan().sizes.len();
            let costs = sizes.map(|size| experiment.trial_cost(size)).collect();
            let failure = OnceLock::new();
            let workers = Workers {
                sweep: self,
                experiment,
                round: &round,
                records,
                costs,
                failure: &failure,
            };
            let jobs = workers.jobs();
            if jobs.is_empty() {
                return Ok(Swept { computed, complete: false });
            }
            computed += jobs.iter().map(|&job| workers.lacking(job).count()).sum::<usize>();
            let merged =
                workers.run(jobs, spare).into_iter().try_for_each(|batch| records.merge(batch));
            failure.into_inner().map_or(merged, Err)?;
        }
    }
}
