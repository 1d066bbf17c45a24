//! The typed specification, and its spelling as TOML.

use flatrate_harness::spec::{MethodSpec, Spec};
use flatrate_harness::{Directory, Experiment, Overrides};

use crate::{SMALL, registry, runs, spec};

const EVERY_KEY: &str = r#"
title = "a \"quoted\" title"
seed = 18446744073709551615
trials = { precision = 0.1, min = 10, max = 40 }
n = { from = 100, to = 1e4, factor = 10 }
model = { name = "mean" }
tuning = { trials = 3, by = "steps", cap = 50 }

[protocol]
start = { from = 1, to = "2 * d" }
holdout = 0.2
radius = "6 / sqrt(n)"
shift = 3
unit = 0.5
steps = 30
passes = "log(n)"
summary = "mean"
error = "best"
route = "rows"
fit = { from = 1000 }

[[optimizer]]
name = "gd"
label = "mine"
eta = [1e-20, "1/d"]
uphill = false
speed = ["full", "none"]
steps = 7

[[claim]]
optimizer = "mine"
error = { at_most = "-1/2", tolerance = 0.1 }
iterations = "log"
source = "us"
budget = true
"#;

#[test]
fn a_spec_written_as_toml_reads_back_as_the_same_plan() {
    let plan = |text: &str| {
        Experiment::parse(text, "e.toml", &registry([]), Overrides::default())
            .unwrap()
            .plan()
            .clone()
    };
    for text in [EVERY_KEY, &format!("{SMALL}optimizer = {{ name = 'gd' }}")] {
        assert_eq!(plan(&Spec::parse(text, "e.toml").unwrap().to_toml().unwrap()), plan(text));
    }
}

#[test]
fn a_folder_resumes_the_spec_as_the_program_changed_it() {
    let spec = Spec { methods: vec![MethodSpec::new("gd", "added")], seed: 9, ..spec("") };
    let (folder, registry) = (tempfile::tempdir().unwrap(), registry([]));
    let experiment = Experiment::new(&spec, &registry).unwrap();
    drop(Directory::create(folder.path(), &experiment, "build", false).unwrap());
    let reopened = Directory::open(folder.path()).unwrap().experiment(&registry).unwrap();
    assert_eq!(reopened.plan(), experiment.plan());
}

#[test]
fn booleans_and_choices_make_grids_and_reach_the_method() {
    let spec =
        spec("optimizer = { name = 'gd', uphill = [false, true], speed = ['full', 'none'] }");
    let points = spec.methods[0].points(&registry([])).unwrap();
    assert_eq!(points[2].label, "gd uphill=true speed=full");
    let change = runs(&spec, &registry([]))
        .into_iter()
        .map(|runs| runs[0].error_last.total_cmp(&runs[0].course.unwrap().error_start) as i8);
    assert_eq!(Vec::from_iter(change), [-1, 0, 1, 0]);
}

#[test]
fn a_wrong_boolean_or_choice_names_its_line() {
    for (setting, cause) in [
        ("uphill = 1", "e.toml:7: `uphill` must be true or false"),
        ("speed = 'half'", "e.toml:7: `speed` must be one of full, none, but is \"half\""),
    ] {
        let spec = spec(&format!("[[optimizer]]\nname = 'gd'\n{setting}"));
        assert_eq!(Experiment::new(&spec, &registry([])).err().unwrap().to_string(), cause);
    }
}
