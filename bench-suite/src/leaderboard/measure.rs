//! The stages of a leaderboard: tuning, the ranked trials, other frames, and wall time.

use std::time::Instant;

use flatrate_core::Registry;
use flatrate_harness::{Purpose, Record, Solver, Trial};

use super::frame::Frame;
use super::race::{Arrival, race};
use super::scenarios::CAP;
use super::suite::{Choices, Suite};
use super::tuning::{Tuned, tune};
use crate::Result;
use crate::console::Bar;

/// The stages on real passes and in other frames have at most this many rows.
pub const SMALL_N: usize = 1 << 14;

/// The frames that show what a method owes to the origin and to units; the ranked one is first.
pub const FRAMES: [(&str, Frame); 4] = [
    ("as ranked", Frame::RANKED),
    ("not translated", Frame { shift: 0.0, unit: 1.0 }),
    ("θ × 1000", Frame { unit: 1e3, ..Frame::RANKED }),
    ("θ / 1000", Frame { unit: 1e-3, ..Frame::RANKED }),
];

/// How many trials each scenario gets.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// To choose settings.
    pub tuning: usize,
    /// To rank.
    pub ranking: usize,
    /// In each other frame, and for wall time.
    pub side: usize,
}

impl Effort {
    /// `ranking` trials, and the other stages in proportion.
    pub fn new(ranking: usize) -> Self {
        Self { tuning: ranking.div_ceil(8), ranking, side: ranking.div_ceil(8) }
    }
}

/// Values by method, scenario and trial. A scenario that a method cannot run has no trials.
pub type Grid<T> = Vec<Vec<Vec<T>>>;

/// One method on one ranked trial.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// With its one setting for the whole suite.
    pub record: Record,
    /// The passes to the radius with the setting that was tuned for this scenario.
    pub passes_if_tuned: f64,
}

/// All that a leaderboard measured.
pub struct Results {
    /// What ran.
    pub suite: Suite,
    /// How it was chosen.
    pub choices: Choices,
    /// How many trials.
    pub effort: Effort,
    /// Each method's settings.
    pub tuned: Vec<Tuned>,
    /// The ranked trials.
    pub runs: Grid<Run>,
    /// Passes to the radius in each of [`FRAMES`].
    pub framed: Vec<Grid<f64>>,
    /// Seconds to the radius on real passes. A failure counts as [`CAP`] gradients.
    pub seconds: Grid<f64>,
}

/// A leaderboard that has been checked, and is ready to run.
pub struct Leaderboard {
    pub(super) choices: Choices,
    pub(super) suite: Suite,
    small: Suite,
    by_rows: Suite,
}

impl Leaderboard {
    /// Refuses bad choices before any computing.
    pub fn new(registry: &Registry, choices: Choices) -> Result<Self> {
        let small = Choices { largest_n: choices.largest_n.min(SMALL_N), ..choices.clone() };
        Ok(Self {
            suite: Suite::new(registry, &choices)?,
            small: Suite::new(registry, &small)?,
            by_rows: Suite::new(registry, &Choices { by_rows: true, ..small })?,
            choices,
        })
    }

    /// Runs every stage. All but the seconds is the same on any number of threads.
    pub fn run(self, effort: Effort) -> Result<Results> {
        let Self { choices, suite, small, by_rows } = self;
        let bar = |label: &str, trials: usize| {
            let bar = Bar::new((trials * suite.scenarios.len()) as u64);
            bar.label(label);
            bar
        };
        let tuned = tune(&suite, effort.tuning, &bar("1/4 tuning", effort.tuning));
        let stage = |suite, trials, frame| Stage { suite, tuned: &tuned, trials, frame };

        let ranking = stage(&suite, effort.ranking, Frame::RANKED);
        let runs = ranking.map(&bar("2/4 ranking", effort.ranking), |trial, overall, special| {
            let record = trial.run(overall);
            let special = special.map(|special| race(trial, special).passes);
            Run { record, passes_if_tuned: special.unwrap_or(record.passes_to_radius) }
        });

        let frames = bar("3/4 other frames", FRAMES.len() * effort.side);
        let passes = |trial: &Trial, method: &Solver, _: Option<&_>| race(trial, method).passes;
        let framed =
            FRAMES.map(|(_, frame)| stage(&small, effort.side, frame).map(&frames, passes));
        drop(frames);

        let timing = stage(&by_rows, effort.side, Frame::RANKED);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let seconds = one_thread.install(|| {
            timing
                .map(&bar("4/4 wall time", effort.side), |trial, method, _| seconds(trial, method))
        });
        Ok(Results { choices, effort, runs, framed: framed.into(), seconds, tuned, suite })
    }
}

struct Stage<'a> {
    suite: &'a Suite,
    tuned: &'a [Tuned],
    trials: usize,
    frame: Frame,
}

impl Stage<'_> {
    /// `measure` gets a method with its overall setting, and with the scenario's own if it differs.
    fn map<T: Copy + Send>(
        &self,
        bar: &Bar,
        measure: impl Fn(&Trial, &Solver, Option<&Solver>) -> T + Sync,
    ) -> Grid<T> {
        let Self { suite, tuned, trials, frame } = *self;
        let results =
            suite.map_trials((Purpose::Measuring, trials), frame, bar, |scenario, trial| {
                let entries = tuned.iter().enumerate().map(|(method, tuned)| {
                    let solver = |point| suite.scenarios[scenario].1.solver(method, point, 0);
                    let special =
                        Some(tuned.by_scenario[scenario]).filter(|point| *point != tuned.overall);
                    (suite.runs(method, scenario))
                        .then(|| measure(trial, solver(tuned.overall), special.map(solver)))
                });
                entries.collect::<Vec<_>>()
            });
        let of_method = |method: usize| {
            results
                .iter()
                .map(|trials| trials.iter().filter_map(|all| all[method]).collect())
                .collect()
        };
        (0..tuned.len()).map(of_method).collect()
    }
}

fn seconds(trial: &Trial, solver: &Solver) -> f64 {
    // The least of three passes, which also bring the rows into the cache.
    let mut gradient = trial.start.clone();
    let pass = [(); 3].map(|()| {
        let began = Instant::now();
        trial.sample.training.gradient(&trial.start, &mut gradient);
        began.elapsed().as_secs_f64()
    });
    let pass = pass.into_iter().fold(f64::INFINITY, f64::min);
    match race(trial, solver) {
        Arrival { passes, seconds } if passes <= CAP => seconds.max(pass),
        _ => CAP * pass,
    }
}
