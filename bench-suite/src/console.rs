//! Results go to standard output; progress and notes to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use flatrate_harness::{Analysis, Experiment, Progress, Records, Remote, Sweep};
use indicatif::{FormattedDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::Result;

/// Writes a result. A reader that has gone, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a line that is no part of the result. Unlike `eprintln!`, it survives a full disk.
pub fn note(text: impl Display) {
    drop(writeln!(io::stderr(), "{text}"));
}

/// A program's exit status. An error is printed, and gives 2.
pub fn exit_status(outcome: Result<ExitCode>) -> ExitCode {
    outcome.inspect_err(|error| note(format_args!("error: {error}"))).unwrap_or(ExitCode::from(2))
}

/// A progress bar with the time left, shown only on a terminal, and cleared when dropped.
pub struct Bar {
    bar: ProgressBar,
    /// Cost that is in the bar's length, but that no round has claimed yet.
    foreseen: AtomicU64,
}

impl Bar {
    /// A bar for work of at least `foreseen` cost. It grows if the rounds add up to more.
    pub fn new(foreseen: u64) -> Self {
        // The rate over the whole run is steadier than indicatif's, which forgets in seconds.
        let left = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let done = f64::from(state.fraction());
            let seconds = state.elapsed().as_secs_f64() * (1.0 - done) / done;
            let _ = match Duration::try_from_secs_f64(seconds) {
                Ok(left) => write!(out, "{}", FormattedDuration(left)),
                Err(_) => out.write_str("--:--:--"),
            };
        };
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%  {left} left")
            .expect("the template is valid")
            .with_key("left", left);
        let bar =
            ProgressBar::new(foreseen).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(250));
        Self { bar, foreseen: foreseen.into() }
    }

    /// The share that is done.
    pub fn fraction(&self) -> f64 {
        self.bar.position() as f64 / self.bar.length().unwrap_or(0).max(1) as f64
    }

    /// Names the work in hand.
    pub fn label(&self, text: &str) {
        self.bar.set_message(text.to_owned());
    }
}

impl Progress for Bar {
    fn expect(&self, cost: u64) {
        let foreseen = self.foreseen.load(Ordering::Relaxed);
        self.foreseen.store(foreseen.saturating_sub(cost), Ordering::Relaxed);
        self.bar.inc_length(cost.saturating_sub(foreseen));
    }

    fn advance(&self, cost: u64) {
        self.bar.inc(cost);
    }
}

/// Runs experiments in memory under one progress bar.
pub fn run_all(
    experiments: &[Experiment],
    remote: Option<&dyn Remote>,
) -> Result<Vec<(Analysis, Records)>> {
    let bar = Bar::new(experiments.iter().map(Experiment::cost).fold(0, u64::saturating_add));
    let run = |experiment: &Experiment| {
        bar.label(&experiment.plan().name);
        let mut records = Records::default();
        Sweep { progress: &bar, remote, ..Sweep::default() }.run(experiment, &mut records)?;
        Ok((Analysis::of(experiment.plan(), &records), records))
    };
    experiments.iter().map(run).collect()
}
