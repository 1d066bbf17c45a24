//! One round of a sweep, shared among threads and worker processes.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use flatrate_core::Fault;
use rayon::prelude::*;

use crate::remote::{Recipe, Task};
use crate::schedule::{LabelledPoint, Round};
use crate::store::Batch;
use crate::{Answer, Error, Experiment, Key, Purpose, Record, Records, Size, Sweep, Trial};

/// With fewer numbers in a trial, splitting one pass costs more than it saves.
const SMALLEST_SHARED_TRIAL: usize = 1 << 18;

/// One trial at the size with this index.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    size: usize,
    trial: usize,
}

pub(crate) struct Workers<'a> {
    pub sweep: &'a Sweep<'a>,
    pub experiment: &'a Experiment,
    pub round: &'a Round,
    pub records: &'a Records,
    /// Of one trial at each size.
    pub costs: Vec<u64>,
    /// The first error, which cancels all other runs.
    pub failure: &'a OnceLock<Error>,
}

impl Workers<'_> {
    pub fn jobs(&self) -> Vec<Job> {
        // Shards are dealt before looking at the records, which other shards are still writing.
        let ours = self.sweep.shard.deal(&self.costs, self.round.trials.clone());
        let ours = ours.map(|(size, trial)| Job { size, trial });
        let mut jobs: Vec<Job> = ours.filter(|&job| self.lacking(job).next().is_some()).collect();
        // The sizes take turns, so that progress is even and a partial sweep covers them all.
        jobs.sort_unstable_by_key(|job| (job.trial, Reverse(job.size)));
        jobs
    }

    /// The points that have yet to run on a trial.
    pub fn lacking(&self, job: Job) -> impl Iterator<Item = &LabelledPoint> {
        let points = self.round.points.iter();
        points.filter(move |at| self.records.get(self.key(job, at), job.trial).is_none())
    }

    /// `spare` is the memory for all trials in hand.
    pub fn run(&self, jobs: Vec<Job>, spare: f64) -> Vec<Batch> {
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
        let first = self.work(&shared, &AtomicUsize::new(0), 0, threads > 1);
        // A queue keeps the order of the jobs, which splitting the list would not.
        let next = AtomicUsize::new(0);
        let workers = (0..threads).into_par_iter().with_max_len(1);
        workers.map(|thread| self.work(&separate, &next, thread, false)).chain([first]).collect()
    }

    /// Takes jobs from the queue until it is empty, or the sweep is cancelled.
    fn work(&self, jobs: &[Job], next: &AtomicUsize, thread: usize, parallel: bool) -> Batch {
        let Sweep { remote, cancellation, progress, .. } = self.sweep;
        let remote = remote.zip(self.experiment.recipe.as_ref()).filter(|_| thread > 0);
        let mut batch = self.records.batch();
        while next.load(Ordering::Relaxed) < jobs.len() {
            // A worker takes no job while it starts, so a short sweep never waits for it.
            if remote.is_some_and(|(remote, _)| !remote.is_ready(thread))
                && !cancellation.is_cancelled()
            {
                std::thread::sleep(Duration::from_millis(1));
                continue;
            }
            let Some(&job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) else { break };
            let delegated = remote.map_or(Ok(0), |(remote, recipe)| {
                let answer = remote.compute(thread, &self.task(job, recipe), cancellation);
                self.accept(job, answer, &mut batch)
            });
            if let Err(error) =
                delegated.and_then(|done| self.compute(job, done, parallel, &mut batch))
            {
                self.failure.get_or_init(|| error);
                cancellation.cancel();
                break;
            }
            progress.advance(self.costs[job.size]);
        }
        batch
    }

    fn key(&self, job: Job, at: &LabelledPoint) -> Key {
        at.key(self.experiment.plan(), self.round.purpose, job.size)
    }

    fn task(&self, job @ Job { size, trial }: Job, recipe: &Recipe) -> String {
        let runs = self.lacking(job).map(|at| (at.method, at.point, self.key(job, at))).collect();
        let task = Task { recipe: recipe.clone(), purpose: self.round.purpose, size, trial, runs };
        serde_json::to_string(&task).expect("a task is plain data")
    }

    /// Stores a worker's runs, and says how many they were.
    fn accept(
        &self,
        job: Job,
        Answer { records, fault }: Answer,
        batch: &mut Batch,
    ) -> Result<usize, Error> {
        let records: Vec<Record> = records.iter().map_while(|line| Record::parse(line)).collect();
        let mut lacking = self.lacking(job);
        for (record, at) in records.iter().zip(&mut lacking) {
            batch.add(self.key(job, at), job.trial, *record)?;
        }
        match fault.zip(lacking.next()) {
            Some((fault, at)) => Err(self.blame(job, "the run of", &at.label, fault)),
            None => Ok(records.len()),
        }
    }

    /// Computes the runs of a job, but for the first `done`.
    fn compute(
        &self,
        job: Job,
        done: usize,
        parallel: bool,
        batch: &mut Batch,
    ) -> Result<(), Error> {
        let Self { experiment, round, sweep, .. } = self;
        if self.lacking(job).nth(done).is_none() {
            return Ok(());
        }
        let draw = || {
            sweep.cancellation.check();
            let trial = experiment.draw(round.purpose, job.size, job.trial, parallel);
            Trial { cancellation: sweep.cancellation.clone(), ..trial }
        };
        let model = &experiment.plan().model;
        let trial =
            Fault::catch(draw).map_err(|fault| self.blame(job, "the draw of", model, fault))?;
        for at in self.lacking(job).skip(done) {
            let run = Fault::catch(|| trial.run(experiment.solver(at.method, at.point, job.size)));
            let record = run.map_err(|fault| self.blame(job, "the run of", &at.label, fault))?;
            batch.add(self.key(job, at), job.trial, record)?;
        }
        Ok(())
    }

    /// A fault in a model's or a method's code, as an error that names the run.
    fn blame(&self, job: Job, stage: &str, name: &str, fault: Fault) -> Error {
        let plan = self.experiment.plan();
        let kind = if self.round.purpose == Purpose::Tuning { "tuning trial" } else { "trial" };
        let place = format!("{} = {}, {kind} {}", plan.axis, plan.sizes[job.size].x, job.trial);
        Error::of_fault(fault, &format!("{}: {stage} `{name}`", plan.name), &place)
    }
}
