//! Refuses what would not fit in memory. Only the process that computes can tell: a cluster's
//! login node and its jobs have different limits.

use crate::machine::usable_memory;
use crate::{Error, Experiment, Method, Shard};

/// The most address space that a finished run takes at once: its record and its row of
/// `trials.csv`, each twice and in buffers that may be half empty.
const BYTES_PER_RUN: f64 = 1280.0;
const GIB: f64 = (1u64 << 30) as f64;

impl Experiment {
    /// Fails if this process cannot hold a trial, or the shard's results before any doubling of
    /// the trials. A [`Sweep`](crate::Sweep) checks each round; this is for refusing sooner.
    pub fn check_memory(&self, shard: Shard) -> Result<(), Error> {
        let plan = self.plan();
        let running = plan.methods.iter().filter(|method| method.skipped.is_none());
        let measured = |method: &Method| if plan.tunes(method) { 1 } else { method.points.len() };
        for_trials(self, plan.trials.min, running.map(measured).sum(), shard).map(drop)
    }

    /// Fails if this process cannot hold one trial at the size with this index.
    pub fn check_trial_memory(&self, size: usize) -> Result<(), Error> {
        let at = &self.plan().sizes[size];
        let what = format!("one trial at n = {}, d = {} needs", at.n, at.d);
        self.require(self.memory(size), &what, "lower n or the dimension")
    }

    fn require(&self, bytes: f64, what: &str, fix: &str) -> Result<(), Error> {
        let usable = usable_memory();
        if bytes <= usable.bytes {
            return Ok(());
        }
        Err(Error::new(format!(
            "{}: {what} {:.2} GiB of memory, and {} leaves {:.2} GiB; {fix}",
            self.plan().name,
            bytes / GIB,
            usable.limit,
            usable.bytes / GIB
        )))
    }
}

/// The bytes that the results of so many trials and points leave for the trials in hand, which is
/// enough for any one of them.
pub(crate) fn for_trials(
    experiment: &Experiment,
    trials: usize,
    points: usize,
    shard: Shard,
) -> Result<f64, Error> {
    let sizes = 0..experiment.plan().sizes.len();
    sizes.clone().try_for_each(|size| experiment.check_trial_memory(size))?;
    let runs = shard.share(trials * sizes.len()) * points;
    let results = runs as f64 * BYTES_PER_RUN;
    let largest = sizes.map(|size| experiment.memory(size)).fold(0.0, f64::max);
    let what = format!("the results of {runs} runs and one trial need");
    experiment.require(results + largest, &what, "lower the trials")?;
    Ok(usable_memory().bytes - results)
}
