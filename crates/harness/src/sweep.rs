//! Runs what an experiment lacks, in parallel.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use flatrate_core::{Cancellation, Fault};
use rayon::prelude::*;

use crate::memory;
use crate::schedule::{LabelledPoint, Round};
use crate::store::Batch;
use crate::{Error, Experiment, Purpose, Records, Shard, Size, Trial};

/// With fewer numbers in a trial, splitting one pass costs more than it saves.
const SMALLEST_SHARED_TRIAL: usize = 1 << 18;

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
/// [`Fault`] ends the sweep with an error, and the runs that had finished are kept.
#[derive(Clone)]
pub struct Sweep<'a> {
    /// The part to compute.
    pub shard: Shard,
    /// Hears how it is going.
    pub progress: &'a dyn Progress,
    /// Stops it from outside. A failure sets it too.
    pub cancellation: Cancellation,
}

/// The whole sweep, in silence.
impl Default for Sweep<'_> {
    fn default() -> Self {
        Self { shard: Shard::WHOLE, progress: &(), cancellation: Cancellation::default() }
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

/// One trial at the size with this index.
#[derive(Clone, Copy)]
struct Job {
    size: usize,
    trial: usize,
}

struct Workers<'a> {
    sweep: &'a Sweep<'a>,
    experiment: &'a Experiment,
    round: &'a Round,
    records: &'a Records,
    /// Of one trial at each size.
    costs: Vec<u64>,
    /// The first error, which cancels all other runs.
    failure: &'a OnceLock<Error>,
}

impl Workers<'_> {
    fn jobs(&self) -> Vec<Job> {
        // Shards are dealt before looking at the records, which other shards are still writing.
        let ours = self.sweep.shard.deal(&self.costs, self.round.trials.clone());
        let ours = ours.map(|(size, trial)| Job { size, trial });
        let mut jobs: Vec<Job> = ours.filter(|&job| self.lacking(job).next().is_some()).collect();
        // The sizes take turns, so that progress is even and a partial sweep covers them all.
        jobs.sort_unstable_by_key(|job| (job.trial, Reverse(job.size)));
        jobs
    }

    /// The points that have yet to run on a trial.
    fn lacking(&self, Job { size, trial }: Job) -> impl Iterator<Item = &LabelledPoint> {
        let Self { experiment, round, records, .. } = self;
        let key =
            move |labelled: &LabelledPoint| labelled.key(experiment.plan(), round.purpose, size);
        round.points.iter().filter(move |labelled| records.get(key(labelled), trial).is_none())
    }

    /// `spare` is the memory for all trials in hand.
    fn run(&self, jobs: Vec<Job>, spare: f64) -> Vec<Batch> {
        let threads = rayon::current_num_threads();
        let cost = jobs.iter().fold(0, |sum, job| self.costs[job.size].saturating_add(sum));
        self.sweep.progress.expect(cost);
        // A trial gets all threads if one for each would not fit, or would leave some idle.
        let is_shared = |(index, size): (usize, &Size)| {
            let outsized = self.costs[index] as f64 > 0.6 * cost as f64 / threads as f64
                && size.n * size.d >= SMALLEST_SHARED_TRIAL;
            outsized || self.experiment.memory(index) * threads as f64 > spare
        };
        let sizes = self.experiment.plan().sizes.iter();
        let is_shared: Vec<bool> = sizes.enumerate().map(is_shared).collect();
        let (shared, separate): (Vec<Job>, Vec<Job>) =
            jobs.into_iter().partition(|job| is_shared[job.size]);
        let first = self.work(&shared, &AtomicUsize::new(0), threads > 1);
        // A queue keeps the order of the jobs, which splitting the list would not.
        let next = AtomicUsize::new(0);
        let workers = (0..threads).into_par_iter().with_max_len(1);
        workers.map(|_| self.work(&separate, &next, false)).chain([first]).collect()
    }

    /// Takes jobs from the queue until it is empty, or the sweep is cancelled.
    fn work(&self, jobs: &[Job], next: &AtomicUsize, parallel: bool) -> Batch {
        let mut batch = self.records.batch();
        while let Some(&job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            if let Err(error) = self.compute(job, parallel, &mut batch) {
                self.failure.get_or_init(|| error);
                self.sweep.cancellation.cancel();
                break;
            }
            self.sweep.progress.advance(self.costs[job.size]);
        }
        batch
    }

    fn compute(&self, job: Job, parallel: bool, batch: &mut Batch) -> Result<(), Error> {
        let Self { experiment, round, sweep, .. } = self;
        let draw = || {
            sweep.cancellation.check();
            let trial = experiment.draw(round.purpose, job.size, job.trial, parallel);
            Trial { cancellation: sweep.cancellation.clone(), ..trial }
        };
        let trial = self.guard(job, "the draw of", &experiment.plan().model, draw)?;
        for at in self.lacking(job) {
            let run = || trial.run(experiment.solver(at.method, at.point, job.size));
            let record = self.guard(job, "the run of", &at.label, run)?;
            batch.add(at.key(experiment.plan(), round.purpose, job.size), job.trial, record)?;
        }
        Ok(())
    }

    /// Turns a fault in a model's or a method's code into an error that names the run.
    fn guard<T>(
        &self,
        job: Job,
        stage: &str,
        name: &str,
        action: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        Fault::catch(action).map_err(|fault| {
            let plan = self.experiment.plan();
            let kind = if self.round.purpose == Purpose::Tuning { "tuning trial" } else { "trial" };
            let place = format!("{} = {}, {kind} {}", plan.axis, plan.sizes[job.size].x, job.trial);
            Error::of_fault(fault, &format!("{}: {stage} `{name}`", plan.name), &place)
        })
    }
}
