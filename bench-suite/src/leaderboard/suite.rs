//! The fixed suite. Any change in `bench-suite/leaderboard/` needs a new [`VERSION`].

use std::path::Path;

use flatrate_core::{
    Entry, Optimizer, Oracle, Registry, Status, Stepper, code_reference, unknown_name,
};
use flatrate_harness::spec::{Given, Kind, MethodSpec, Spec, read_file};
use flatrate_harness::{Experiment, Trials};
use flatrate_report::leaderboard::CAP;

use crate::{Builtin, Group, Result};

/// Results compare only within one version.
pub const VERSION: u32 = 1;
/// The seed of the published results.
pub const SEED: u64 = 1;
/// The ranked trials of each scenario in the published results.
pub const TRIALS: usize = 101;
/// The most points in one method's grid.
const GRID: usize = 12;
const METHODS: &str = include_str!("../../leaderboard/methods.toml");

/// What may differ between runs of the suite.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// More methods: each a name from the registry, a step formula, or a TOML file.
    pub with: Vec<String>,
    /// Keeps the scenarios whose name contains this.
    pub only: String,
    /// The root of all random numbers.
    pub seed: u64,
    /// Caps the rows of a trial.
    pub largest_n: Option<usize>,
}

/// The chosen scenarios, and all methods with their grids.
pub struct Suite {
    /// With the control.
    pub registry: Registry,
    /// Experiments of one size each, without methods. A title names its scenario.
    pub scenarios: Vec<Spec>,
    /// The newcomers, then the suite's own.
    pub methods: Vec<MethodSpec>,
    /// How many of the methods are newcomers.
    pub newcomers: usize,
}

impl Suite {
    pub fn new(registry: &Registry, choices: &Choices) -> Result<Self> {
        let (seed, largest_n, only) =
            (choices.seed, choices.largest_n, choices.only.to_lowercase());
        let (mut scenarios, mut names) = (Vec::new(), String::new());
        for Builtin { name, text } in Builtin::of(Group::Scenarios) {
            let spec = Spec { seed, largest_n, ..Spec::parse(text, name)? };
            let title = spec.title.as_deref().unwrap_or(name);
            names += &format!("\n{title}");
            if title.contains(&only) {
                scenarios.push(spec);
            }
        }
        if scenarios.is_empty() {
            return Err(format!("no scenario's name has `{only}`:{names}").into());
        }
        let mut registry = registry.clone();
        registry.add_optimizer(CONTROL);
        let own = MethodSpec::parse_all(METHODS, "methods.toml")?;
        let mut methods = Vec::new();
        for with in &choices.with {
            methods.extend(newcomers(with, &own, &registry)?);
        }
        methods.iter().try_for_each(|method| check_fairness(method, &registry))?;
        let newcomers = methods.len();
        methods.extend(own);
        Ok(Self { registry, scenarios, methods, newcomers })
    }

    /// An experiment for each scenario with so many trials, after `change`, which gets its index.
    pub fn experiments(
        &self,
        trials: usize,
        change: impl Fn(usize, &mut Spec),
    ) -> Result<Vec<Experiment>> {
        let build = |(index, scenario): (usize, &Spec)| {
            let mut spec = Spec { trials: Trials::fixed(trials).into(), ..scenario.clone() };
            change(index, &mut spec);
            Ok(Experiment::new(&spec, &self.registry)?)
        };
        self.scenarios.iter().enumerate().map(build).collect()
    }
}

/// The methods that one `--with` stands for.
fn newcomers(with: &str, own: &[MethodSpec], registry: &Registry) -> Result<Vec<MethodSpec>> {
    let path = Path::new(with);
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
        let methods = MethodSpec::parse_all(&read_file(path)?, with)?;
        return match methods.is_empty() {
            true => Err(format!("{with}: it has no [[optimizer]] table").into()),
            false => Ok(methods),
        };
    }
    if let Some((_, function)) = code_reference(with) {
        return Ok(vec![MethodSpec::new(with, function)]);
    }
    let is_word = with.starts_with(char::is_alphabetic)
        && with.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    let method = match registry.optimizer(with) {
        Ok(_) if own.iter().any(|method| method.label == with) => {
            MethodSpec::new(with, &format!("{with} untuned"))
        }
        Ok(_) => MethodSpec::new(with, with),
        Err(_) if is_word => {
            let names = registry.optimizers().iter().map(|factory| &factory.name);
            return Err(format!("--with: {}", unknown_name("method", with, names)).into());
        }
        Err(_) => {
            let mut rule = MethodSpec::new("rule", with);
            rule.method.settings.push(Given::new("step", Kind::Text(with.to_owned())));
            rule
        }
    };
    Ok(vec![method])
}

fn check_fairness(stated: &MethodSpec, registry: &Registry) -> Result<()> {
    let (MethodSpec { method, label, caps, .. }, points) = (stated, stated.points(registry)?.len());
    let cause = if points > GRID {
        format!("`{label}` has a grid of {points} points; all get at most {GRID}")
    } else if caps.steps.is_some() || caps.passes.is_some() {
        format!("`{label}` sets `steps` or `passes`; all get {CAP} passes")
    } else {
        return Ok(());
    };
    Err(method.place.error(cause).into())
}

/// The leaderboard's control, which a worker process must know too.
pub const CONTROL: Entry<dyn Optimizer> = Entry {
    name: "zero",
    summary: "the control: it always answers 0",
    settings: &[],
    construct: |_| Ok(Box::new(Zero)),
};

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

    use super::*;

    #[test]
    fn the_suite_has_every_model_and_method_with_equal_grids_and_caps() {
        let registry = crate::registry();
        let suite = Suite::new(&registry, &Choices::default()).unwrap();
        let all = suite.experiments(1, |_, spec| spec.methods = suite.methods.clone()).unwrap();
        for model in registry.models() {
            assert!(
                all.iter().any(|scenario| scenario.plan().model == model.name),
                "{}",
                model.name
            );
        }
        assert!(all.iter().all(|scenario| scenario.solver(0, 0, 0).budget.passes == CAP));
        for factory in registry.optimizers().iter().filter(|factory| factory.name != "rule") {
            let method = all[0].plan().methods.iter().find(|m| m.name == factory.name).unwrap();
            let points = if factory.settings.is_empty() { 1 } else { GRID };
            assert_eq!(method.points.len(), points, "{}", factory.name);
        }
    }

    #[test]
    fn a_changed_suite_has_a_new_version() {
        let files = Builtin::of(Group::Scenarios).iter().map(|scenario| scenario.text);
        let lines =
            files.chain([METHODS]).flat_map(str::lines).filter(|line| !line.starts_with('#'));
        let fingerprint = Seed::new(0).child(&lines.collect::<String>()).bytes();
        assert_eq!((VERSION, &fingerprint[..4]), (1, &[171, 12, 94, 111][..]));
    }
}
