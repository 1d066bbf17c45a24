//! The scenarios and methods as experiments of the harness.

use std::path::Path;

use flatrate_core::{Entry, Optimizer, Oracle, Registry, Status, Stepper, unknown_name};
use flatrate_harness::{Error, Experiment, Method, Overrides, Purpose, Trial};
use rayon::prelude::*;

use super::frame::Frame;
use super::scenarios::{CAP, GRID, SCENARIOS, Scenario};
use crate::Result;
use crate::console::Bar;

const METHODS: &str = include_str!("methods.toml");

/// What may differ between runs of the suite.
#[derive(Clone, Debug)]
pub struct Choices {
    /// More methods: each a name from the registry, a step formula, or a TOML file.
    pub with: Vec<String>,
    /// Keeps the scenarios whose name contains this.
    pub only: String,
    /// The root of all random numbers.
    pub seed: u64,
    /// Caps the rows of a trial.
    pub largest_n: usize,
    /// Whether every pass is a real one.
    pub by_rows: bool,
    /// In the place of each scenario's range of start distances.
    pub starts: Option<[f64; 2]>,
}

/// One experiment for each scenario, all with the same methods.
pub struct Suite {
    /// The scenarios, and their experiments of one size each.
    pub scenarios: Vec<(Scenario, Experiment)>,
}

impl Suite {
    /// Builds every model and method, so that nothing is left to refuse.
    pub fn new(registry: &Registry, choices: &Choices) -> Result<Self> {
        let registry = with_control(registry);
        let only = choices.only.to_lowercase();
        let chosen: Vec<_> = SCENARIOS.iter().filter(|s| s.name().contains(&only)).collect();
        if chosen.is_empty() {
            let names: Vec<_> = SCENARIOS.iter().map(Scenario::name).collect();
            return Err(format!("no scenario's name has `{only}`:\n{}", names.join("\n")).into());
        }
        let overrides = Overrides { seed: Some(choices.seed), ..Overrides::default() };
        let mut added = String::new();
        let mut scenarios = Vec::new();
        // Each addition is read at the top of the text, so that an error names its own line.
        let additions = choices.with.iter().rev().map(|with| addition(with, &registry));
        for addition in [Ok((String::new(), "leaderboard".into()))].into_iter().chain(additions) {
            let (text, source) = addition?;
            added = format!("{text}\n{added}");
            scenarios.clear();
            for &&scenario in &chosen {
                let text = format!("{added}{METHODS}{}", tables(&scenario, choices));
                let experiment = Experiment::parse(&text, &source, &registry, overrides)?;
                check_fairness(&experiment).map_err(|cause| format!("{source}: {cause}"))?;
                scenarios.push((scenario, experiment));
            }
        }
        Ok(Self { scenarios })
    }

    /// The methods, in the order of their indices.
    pub fn methods(&self) -> &[Method] {
        &self.scenarios[0].1.plan().methods
    }

    /// Whether the method can run on the scenario.
    pub fn runs(&self, method: usize, scenario: usize) -> bool {
        self.scenarios[scenario].1.plan().methods[method].skipped.is_none()
    }

    /// Applies `measure` to the trials of every scenario, in parallel, and gives its results by
    /// scenario and trial. `measure` also gets the scenario's index.
    pub fn map_trials<T: Send>(
        &self,
        (purpose, trials): (Purpose, usize),
        frame: Frame,
        bar: &Bar,
        measure: impl Fn(usize, &Trial) -> T + Sync,
    ) -> Vec<Vec<T>> {
        let count = self.scenarios.len();
        // The scenarios take turns, so that progress is even.
        let results = (0..trials * count).into_par_iter().with_max_len(1).map(|job| {
            let (scenario, trial) = (job % count, job / count);
            let trial = self.scenarios[scenario].1.draw(purpose, 0, trial, false);
            let result = frame.apply(trial, |trial| measure(scenario, trial));
            flatrate_harness::Progress::advance(bar, 1);
            result
        });
        let mut by_scenario: Vec<Vec<T>> = (0..count).map(|_| Vec::new()).collect();
        for (job, result) in results.collect::<Vec<T>>().into_iter().enumerate() {
            by_scenario[job % count].push(result);
        }
        by_scenario
    }
}

/// The rest of an experiment file, after its methods.
fn tables(scenario: &Scenario, choices: &Choices) -> String {
    let mut words = scenario.model.split(' ');
    let name = words.next().unwrap_or_default();
    let settings = words.filter_map(|word| word.split_once('='));
    let settings: String = settings.map(|(key, value)| format!("{key} = \"{value}\"\n")).collect();
    let (n, radius) = (scenario.n.min(choices.largest_n), scenario.radius);
    let [from, to] = choices.starts.unwrap_or(scenario.starts);
    let route = if choices.by_rows { "rows" } else { "fastest" };
    format!(
        "[n]\nfrom = {n}\nto = {n}\n[model]\nname = \"{name}\"\n{settings}[protocol]\n\
         start = {{ from = {from}, to = {to} }}\nradius = \"{radius}\"\npasses = {CAP}\n\
         route = \"{route}\"\n"
    )
}

/// The `[[optimizer]]` tables that `--with` stands for, and their name in errors.
fn addition(with: &str, registry: &Registry) -> Result<(String, String)> {
    let path = Path::new(with);
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
        let text = std::fs::read_to_string(path).map_err(Error::at(path))?;
        if !text.contains("[[optimizer]]") {
            return Err(format!("{with}: it has no [[optimizer]] table").into());
        }
        return Ok((text, with.to_owned()));
    }
    // A JSON string is a TOML string too.
    let quoted = serde_json::to_string(with)?;
    let is_word = with.starts_with(char::is_alphabetic)
        && with.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    let keys = match registry.optimizer(with) {
        Ok(_) if METHODS.contains(&format!("name = {quoted}")) => {
            format!("name = {quoted}\nlabel = \"{with} untuned\"")
        }
        Ok(_) => format!("name = {quoted}"),
        Err(_) if is_word => {
            let names = registry.optimizers().iter().map(|entry| &entry.name);
            return Err(format!("--with: {}", unknown_name("method", with, names)).into());
        }
        Err(_) => format!("name = \"rule\"\nlabel = {quoted}\nstep = {quoted}"),
    };
    Ok((format!("[[optimizer]]\n{keys}"), "--with".to_owned()))
}

fn check_fairness(experiment: &Experiment) -> std::result::Result<(), String> {
    for (index, Method { label, points, .. }) in experiment.plan().methods.iter().enumerate() {
        if points.len() > GRID {
            let points = points.len();
            return Err(format!("`{label}` has a grid of {points} points; all get at most {GRID}"));
        }
        let budget = experiment.solver(index, 0, 0).budget;
        if budget.passes != CAP || budget.steps as f64 != CAP {
            return Err(format!("`{label}` sets `steps` or `passes`; all get {CAP} passes"));
        }
    }
    Ok(())
}

fn with_control(registry: &Registry) -> Registry {
    let mut copy = registry.clone();
    copy.add_optimizer(Entry {
        name: "zero",
        summary: "the control: it always answers 0",
        settings: &[],
        construct: |_| Ok(Box::new(Zero)),
    });
    copy
}

/// The control, which a fair ranking puts last.
struct Zero;

impl Optimizer for Zero {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(Self)
    }
}

impl Stepper for Zero {
    fn step(
        &mut self,
        t: usize,
        theta: &mut [f64],
        _: &mut Oracle,
    ) -> std::result::Result<(), Status> {
        theta.fill(0.0);
        if t == 0 { Ok(()) } else { Err(Status::Stalled) }
    }
}

#[cfg(test)]
mod tests {
    use flatrate_core::Seed;

    use super::super::scenarios::{LARGE, VERSION};
    use super::*;

    fn whole() -> Suite {
        let (with, only) = (Vec::new(), String::new());
        let choices =
            Choices { with, only, seed: 1, largest_n: LARGE, by_rows: false, starts: None };
        Suite::new(&crate::registry(), &choices).unwrap()
    }

    #[test]
    fn the_suite_has_every_model_and_method_with_equal_grids() {
        let (suite, registry) = (whole(), crate::registry());
        for model in registry.models() {
            assert!(
                suite.scenarios.iter().any(|(_, e)| e.plan().model == model.name),
                "{}",
                model.name
            );
        }
        for entry in registry.optimizers().iter().filter(|entry| entry.name != "rule") {
            let method = suite.methods().iter().find(|method| method.name == entry.name).unwrap();
            let points = if entry.settings.is_empty() { 1 } else { GRID };
            assert_eq!(method.points.len(), points, "{}", entry.name);
        }
    }

    #[test]
    fn a_changed_suite_has_a_new_version() {
        let fingerprint = Seed::new(0).child(&format!("{CAP} {SCENARIOS:?} {METHODS}")).bytes();
        assert_eq!((VERSION, &fingerprint[..4]), (1, &[71, 244, 193, 126][..]));
    }
}
