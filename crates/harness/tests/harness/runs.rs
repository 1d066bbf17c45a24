//! What a run is told, how it ends, and what is stored.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use flatrate_core::{Factory, Fault, Oracle, RunContext, Settings, Status};
use flatrate_harness::{Directory, Error, Experiment, Records, Sweep};

use crate::{MEAN, descend, method, registry, runs, spec};

fn on_one_thread<T: Send>(action: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(action)
}

#[test]
fn the_methods_of_a_trial_share_a_context_that_no_other_trial_has() {
    let seen = [(); 2].map(|()| Arc::new(Mutex::new(HashSet::new())));
    let methods = ["a", "b"].into_iter().zip(seen.clone()).map(|(name, seen)| {
        method(name, move |_: &Settings, run: RunContext, theta: &mut [f64], _: &mut Oracle| {
            seen.lock().unwrap().insert((run.dim, run.rows, run.seed));
            theta[0] += 1.0;
        })
    });
    runs(&spec("optimizer = [{ name = 'a' }, { name = 'b' }]"), &registry(methods));
    let [a, b] = seen.map(|seen| seen.lock().unwrap().clone());
    assert_eq!(a, b);
    assert_eq!(HashSet::<_>::from_iter(a.iter().map(|run| run.2)).len(), 8);
    assert_eq!(
        HashSet::from_iter(a.iter().map(|run| (run.0, run.1))),
        HashSet::from([(2, 90), (2, 360)])
    );
}

/// Sweeps 8 runs of 40 steps into a folder, with `interrupt` called in step 130. Returns the error,
/// and the runs that a second sweep has to compute.
fn interrupted(interrupt: fn(&flatrate_core::Cancellation)) -> (Error, usize) {
    let (folder, steps) = (tempfile::tempdir().unwrap(), Arc::new(AtomicUsize::new(0)));
    let cancellation = flatrate_core::Cancellation::default();
    let shared = cancellation.clone();
    let step = move |settings: &Settings, run, theta: &mut [f64], oracle: &mut Oracle| {
        if steps.fetch_add(1, Ordering::Relaxed) == 130 {
            interrupt(&shared);
        }
        descend(settings, run, theta, oracle);
    };
    let spec = spec("optimizer = { name = 'mine', eta = 0.1 }");
    let experiment = Experiment::new(&spec, &registry([method("mine", step)])).unwrap();
    let directory = Directory::create(folder.path(), &experiment, "build", false).unwrap();
    let records = || directory.records().unwrap();
    let first = || Sweep { cancellation, ..Sweep::default() }.run(&experiment, &mut records());
    let error = on_one_thread(first).unwrap_err();
    (error, Sweep::default().run(&experiment, &mut records()).unwrap().computed)
}

#[test]
fn a_fault_names_its_run_is_not_stored_and_keeps_the_finished_runs() {
    let (error, left) = interrupted(|_| Fault::fail(std::io::Error::other("no luck")));
    assert_eq!(error.to_string(), "e: the run of `mine` failed at n = 100, trial 1: no luck");
    assert!(matches!(error.fault(), Some(Fault::Failed(cause)) if cause.is::<std::io::Error>()));
    assert_eq!(left, 5);
}

#[test]
fn a_cancellation_ends_the_run_in_hand() {
    let (error, left) = interrupted(|cancellation| cancellation.cancel());
    assert!(matches!(error.fault(), Some(Fault::Cancelled)));
    assert_eq!(left, 5);
}

#[test]
fn a_run_stopped_at_the_radius_has_the_counts_of_a_whole_one() {
    let mut spec = spec("optimizer = [{ name = 'gd' }, { name = 'gd', label = 'short' }]");
    spec.methods[1].stop_at_radius = true;
    let [whole, short] = &runs(&spec, &registry([]))[..] else { panic!() };
    assert_eq!(short.len(), 4);
    for (whole, short) in whole.iter().zip(short) {
        assert_eq!((short.status, short.passes), (Status::Arrived, whole.passes_to_radius));
        assert_eq!((short.steps_to_radius, whole.steps), (whole.steps_to_radius, 40));
    }
}

#[test]
fn records_are_reused_only_under_the_same_fingerprints() {
    let mut records = Records::default();
    let mut computed = |of_method: &str, of_model: &str| {
        let mut registry =
            registry([Factory { fingerprint: of_method.into(), ..method("mine", descend) }]);
        registry.add_model_factory(Factory { fingerprint: of_model.into(), ..MEAN.into() });
        let spec = spec("optimizer = [{ name = 'gd' }, { name = 'mine' }]");
        let experiment = Experiment::new(&spec, &registry).unwrap();
        Sweep::default().run(&experiment, &mut records).unwrap().computed
    };
    let counts = [computed("1", "1"), computed("1", "1"), computed("2", "1"), computed("1", "2")];
    assert_eq!(counts, [16, 0, 8, 16]);
}
