//! Sweeps under a limit on memory, on a cluster, and with code that panics.

use std::sync::atomic::{AtomicUsize, Ordering};

use flatrate::core::{Entry, Optimizer, Oracle, Status, Stepper};
use flatrate::harness::{Experiment, Overrides, Records, Sweep};

use crate::saved_files::assert_refused;
use crate::support::{SMALL, Scratch};

/// One trial holds 1.1 GiB.
const LARGE_TRIAL: &str = "trials = 1\nn = [30000000]\nmodel = { name = 'gmm', dim = 4 }\n\
    protocol = { route = 'rows' }\noptimizer = [{ name = 'em', steps = 1 }]\n";

#[cfg(target_os = "linux")]
const MANY_RUNS: &str = "trials = 10000000\nn = [4, 8, 16, 32, 64]\nmodel = { name = 'glm' }\n\
    optimizer = [{ name = 'gd', steps = 1 }]\n";

/// The exit status and standard error of the program under `ulimit`.
#[cfg(target_os = "linux")]
fn limited(scratch: &Scratch, limit: &str, arguments: &str) -> (Option<i32>, String) {
    let script = format!("ulimit {limit} && exec \"$0\" --threads 2 {arguments}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_flatrate")]).current_dir(scratch.path(""));
    let output = shell.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_ulimit_cannot_hold_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    for (experiment, limit, cause) in [
        (MANY_RUNS, "-v 4000000", "results of 50000000 runs"),
        (LARGE_TRIAL, "-v 900000", "`ulimit -v`"),
        (LARGE_TRIAL, "-d 900000", "`ulimit -d`"),
    ] {
        scratch.write("e.toml", experiment);
        let (code, stderr) = limited(&scratch, limit, "run e.toml --out out");
        assert!(code == Some(2) && stderr.contains(cause), "{stderr}");
        assert!(!scratch.path("out").exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn as_many_runs_as_are_accepted_do_fit() {
    let scratch = Scratch::new();
    scratch.write("e.toml", MANY_RUNS);
    let (_, refusal) = limited(&scratch, "-v 1000000", "run e.toml --out out");
    let gibibytes = |before: &str| -> f64 {
        refusal.split_once(before).unwrap().1.split(' ').next().unwrap().parse().unwrap()
    };
    let trials = (0.98e7 * gibibytes("leaves ") / gibibytes("need ")) as usize;
    let run = format!("run e.toml --out out --trials {trials}");
    let (code, stderr) = limited(&scratch, "-v 1000000", &run);
    assert!(code == Some(0) && trials > 50_000, "{trials}: {stderr}");
}

#[test]
#[cfg(target_os = "linux")]
fn trials_that_fit_only_one_at_a_time_run() {
    let scratch = Scratch::new();
    scratch.write("e.toml", LARGE_TRIAL.replace("30000000", "10000000"));
    let (code, stderr) = limited(&scratch, "-v 700000", "run e.toml --out out --trials 4");
    assert!(code == Some(0) && scratch.rows("out/trials.csv").len() == 4, "{stderr}");
}

#[test]
fn a_trial_too_large_for_this_computer_may_be_submitted_from_it() {
    let scratch = Scratch::new();
    scratch.write("e.toml", LARGE_TRIAL.replace("30000000", "1e12"));
    assert_refused(&scratch, "run e.toml --out out", "one trial at n = 1000000000000, d = 4 needs");
    scratch.succeed("slurm e.toml --out out --shards 2");
    assert_refused(&scratch, "resume out --shard 0/2", "GiB of memory");
}

#[test]
fn an_array_option_is_only_a_throttle() {
    let scratch = Scratch::new();
    scratch.write("e.toml", SMALL);
    let slurm = |option| format!("slurm e.toml --out out --shards 8 --sbatch={option}");
    for option in ["--array=%4", "--array=0-7%4", "--arr=%4", "-a0-7%4"] {
        scratch.succeed(&slurm(option));
        let script = scratch.read("out/slurm.sh");
        assert!(script.contains("throttle=%4\nsubmit() { sbatch \"$@\"; }"), "{script}");
    }
    for option in ["--array=0-3", "--array", "--array=%x"] {
        assert_refused(&scratch, &slurm(option), "the tasks are 0-7");
    }
}

static STARTED: AtomicUsize = AtomicUsize::new(0);

/// Panics in its third run.
struct Faulty;

impl Optimizer for Faulty {
    fn start(&self) -> Box<dyn Stepper + '_> {
        // This skips the panic hook, during whose printing the other workers would go on.
        if STARTED.fetch_add(1, Ordering::Relaxed) == 2 {
            std::panic::resume_unwind(Box::new("index out of bounds"));
        }
        Box::new(Faulty)
    }
}

impl Stepper for Faulty {
    fn step(&mut self, _: usize, _: &mut [f64], _: &mut Oracle) -> Result<(), Status> {
        Err(Status::Converged)
    }
}

#[test]
fn a_panic_stops_every_worker_and_names_its_run() {
    let mut registry = flatrate::registry();
    let construct = |_: &_| Ok(Box::new(Faulty) as Box<dyn Optimizer>);
    registry.add_optimizer(Entry { name: "faulty", summary: "", settings: &[], construct });
    let text = "trials = 100000\nn = [20000]\nmodel = { name = 'glm' }\n\
        optimizer = [{ name = 'faulty' }]\n";
    let experiment = Experiment::parse(text, "e.toml", &registry, Overrides::default()).unwrap();
    let failure = |threads| {
        STARTED.store(0, Ordering::Relaxed);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let swept = pool.install(|| Sweep::default().run(&experiment, &mut Records::default()));
        swept.unwrap_err().to_string()
    };
    let named = "e: the run of `faulty` panicked at n = 20000, trial 2: index out of bounds";
    assert_eq!(failure(1), named);
    assert!(failure(4).contains("panicked") && STARTED.load(Ordering::Relaxed) < 50_000);
}
