//! The stages of a leaderboard: tuning, the ranked trials, other coordinates, and wall time.

use std::path::Path;

use flatrate_core::{Registry, Route};
use flatrate_harness::spec::{Given, Kind, MethodSpec, Spec};
use flatrate_harness::{
    Contents, Criterion, Experiment, Folder, Plan, Record, Records, Remote, Request, Shard, Sweep,
    Tuned, Tuning, build_id,
};
use flatrate_report::leaderboard::{CAP, OUTPUTS, Results, Run, SMALL_N, Scenario, Trials};

use super::suite::{Choices, Suite, TRIALS, VERSION};
use super::timing::times;
use crate::Result;
use crate::console::{Bar, note};

/// What shows a method's debt to the origin and to units: a name, and a protocol setting.
const COORDINATES: [(&str, &str, f64); 4] = [
    ("as ranked", "unit", 1.0),
    ("not translated", "shift", 0.0),
    ("θ × 1000", "unit", 1e3),
    ("θ / 1000", "unit", 1e-3),
];

/// A leaderboard that has been checked, and is ready to run.
pub struct Leaderboard {
    choices: Choices,
    suite: Suite,
    /// Of each scenario, to rank. Each other stage has an eighth as many.
    trials: usize,
    /// Every method's whole grid on each scenario.
    tuning: Vec<Experiment>,
}

impl Leaderboard {
    /// Refuses bad choices before any computing.
    pub fn new(registry: &Registry, choices: Choices, trials: usize) -> Result<Self> {
        let suite = Suite::new(registry, &choices)?;
        let tuning = Tuning { trials: trials.div_ceil(8), by: Criterion::Passes, cap: Some(CAP) };
        let tuning = suite.experiments(tuning.trials, |_, spec| {
            spec.methods = suite.methods.iter().map(until_arrival).collect();
            spec.tuning = Some(tuning);
        })?;
        Ok(Self { choices, suite, trials, tuning })
    }

    /// Takes the folder before any computing.
    pub fn take(&self, out: &Path, overwrite: bool) -> Result<Folder> {
        let trials = self.plans().map(|plan| (plan.title.clone(), self.trials));
        let newcomers = self.suite.methods[..self.suite.newcomers].iter();
        let newcomers = newcomers.map(|method| (format!("with {}", method.label), 1));
        let rows = ("rows".into(), self.choices.largest_n.unwrap_or(1 << 20));
        let contents = Contents {
            owner: format!("the leaderboard at seed {}", self.choices.seed),
            settings: String::new(),
            extent: trials.chain(newcomers).chain([rows]).collect(),
        };
        Ok(Request { contents, outputs: &OUTPUTS, unstamped: None, overwrite }
            .take(out, || Ok(()))?)
    }

    /// Computes what `folder` lacks. A shard does only its part, and has no results.
    pub fn run(
        &self,
        folder: Option<&Folder>,
        shard: Option<Shard>,
        remote: Option<&dyn Remote>,
    ) -> Result<Option<Results>> {
        let store = folder.map(|folder| folder.root().join("records"));
        let records = store.clone().map(|store| Records::open(store, &build_id()?)).transpose()?;
        let (records, part) = (records.unwrap_or_default(), shard.unwrap_or(Shard::WHOLE));
        let mut work = Work { records, shard: part, remote, computed: 0 };
        if !work.sweep("1/4 tuning", &self.tuning)? {
            note(format_args!("Computed {} new runs, for tuning.", work.computed));
            note("When all shards have finished, run them again for the ranking.");
            return Ok(None);
        }
        let (suite, few, plans) =
            (&self.suite, self.trials.div_ceil(8), Vec::from_iter(self.plans()));
        let grids = suite.methods.iter().map(|method| method.points(&suite.registry));
        let grids: Vec<Vec<MethodSpec>> = grids.collect::<std::result::Result<_, _>>()?;
        let tune = |plans: &[&Plan]| -> Vec<Tuned> {
            (0..grids.len()).map(|method| Tuned::of(plans, method, &work.records)).collect()
        };
        let chosen = |tuned: &[Tuned]| -> Vec<MethodSpec> {
            grids.iter().zip(tuned).map(|(grid, tuned)| grid[tuned.chosen].clone()).collect()
        };
        let tuned = tune(&plans);
        let overall = chosen(&tuned);
        let by_scenario: Vec<_> = plans.chunks(1).map(|plan| chosen(&tune(plan))).collect();

        // A scenario's own best point runs beside the suite's, where the two differ.
        let ranking = suite.experiments(self.trials, |scenario, spec| {
            let own =
                by_scenario[scenario].iter().zip(&overall).filter(|(a, b)| a.label != b.label);
            spec.methods =
                overall.iter().cloned().chain(own.map(|(own, _)| until_arrival(own))).collect();
        })?;
        let small = |change: &dyn Fn(&mut Spec)| {
            suite.experiments(few, |_, spec| {
                spec.methods = overall.iter().map(until_arrival).collect();
                spec.largest_n = Some(spec.largest_n.map_or(SMALL_N, |n| n.min(SMALL_N)));
                change(spec);
            })
        };
        let mut moved = Vec::new();
        for (_, key, value) in COORDINATES {
            moved.extend(small(&|Spec { protocol, .. }| {
                let setting = if key == "shift" { &mut protocol.shift } else { &mut protocol.unit };
                *setting = Some(Given::new(key, Kind::Number(value)));
            })?);
        }
        work.sweep("2/4 ranking", &ranking)?;
        work.sweep("3/4 other coordinates", &moved)?;
        note(format_args!("Computed {} new runs.", work.computed));
        if shard.is_some() {
            note("When all shards have finished, run the same command without --shard.");
            return Ok(None);
        }

        let runs = by_method(overall.len(), ranking.len(), |method, scenario| {
            let of = |methods: &[MethodSpec]| work.runs(&ranking[scenario], &methods[method]);
            let both = of(&overall).zip(of(&by_scenario[scenario]));
            both.map(|(&record, own)| Run { record, passes_if_tuned: own.passes_to_radius })
                .collect()
        });
        let coordinates = moved.chunks(plans.len()).zip(COORDINATES).map(|(moved, (name, ..))| {
            let runs =
                |method: usize, scenario: usize| work.runs(&moved[scenario], &overall[method]);
            let passes = |m, s| runs(m, s).map(|run| run.passes_to_radius).collect();
            (name, by_method(overall.len(), moved.len(), passes))
        });
        let by_rows = small(&|spec| spec.protocol.route = Some(Route::Rows))?;
        Ok(Some(Results {
            preamble: self.preamble(),
            scenarios: plans.iter().copied().map(Scenario::of).collect(),
            tuned,
            runs,
            coordinates: coordinates.collect(),
            times: times(&by_rows, store.as_deref())?,
        }))
    }

    fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.tuning.iter().map(Experiment::plan)
    }

    /// What ran, in a sentence or two.
    fn preamble(&self) -> String {
        let Self { choices: Choices { seed, largest_n, .. }, trials, .. } = self;
        let scenarios = self.tuning.len();
        let is_whole = scenarios == crate::Builtin::of(crate::Group::Scenarios).len()
            && largest_n.is_none()
            && *trials >= TRIALS;
        let warning = if is_whole { "" } else { " This is a reduced suite: do not quote it." };
        format!(
            "Suite {VERSION}, seed {seed}. Scenarios: {scenarios}, each with {trials} trials, and {} \
             others for tuning.{warning}",
            trials.div_ceil(8)
        )
    }
}

fn until_arrival(method: &MethodSpec) -> MethodSpec {
    MethodSpec { stop_at_radius: true, ..method.clone() }
}

pub(super) fn by_method<T>(
    methods: usize,
    scenarios: usize,
    trials: impl Fn(usize, usize) -> Vec<T>,
) -> Trials<T> {
    (0..methods).map(|method| (0..scenarios).map(|s| trials(method, s)).collect()).collect()
}

struct Work<'a> {
    remote: Option<&'a dyn Remote>,
    records: Records,
    shard: Shard,
    computed: usize,
}

impl Work<'_> {
    /// Runs a stage, of which an experiment that tunes needs only the tuning. Whether it is complete.
    fn sweep(&mut self, label: &str, experiments: &[Experiment]) -> Result<bool> {
        let bar = Bar::new(experiments.iter().map(Experiment::cost).sum());
        bar.label(label);
        let sweep =
            Sweep { shard: self.shard, progress: &bar, remote: self.remote, ..Sweep::default() };
        let mut is_complete = true;
        for experiment in experiments {
            let swept = match experiment.plan().tuning {
                Some(_) => sweep.tune(experiment, &mut self.records)?,
                None => sweep.run(experiment, &mut self.records)?,
            };
            self.computed += swept.computed;
            is_complete &= swept.complete;
        }
        Ok(is_complete)
    }

    /// The runs of one of an experiment's methods; none if it is skipped.
    fn runs(
        &self,
        experiment: &Experiment,
        method: &MethodSpec,
    ) -> impl Iterator<Item = &Record> + use<'_> {
        let Plan { methods, trials, .. } = experiment.plan();
        let (found, trials) =
            (methods.iter().find(|found| found.label == method.label), trials.max);
        let key = found.map(|found| found.points[0].keys[0]);
        key.into_iter().flat_map(move |key| self.records.first(key, trials)).map(|(_, run)| run)
    }
}
