//! False claims, which must come out refuted.

use flatrate::console::run_all;
use flatrate::core::{Entry, Optimizer, Oracle, Status, Stepper};
use flatrate::harness::{Experiment, Overrides, Quantity};
use flatrate::rates::Verdict;
use flatrate::{Builtin, registry};

use crate::support::Scratch;

/// A paper's experiment at a small size, with its claims replaced.
fn with_claims(name: &str, claims: &str) -> String {
    let text = Builtin::named(name).unwrap().text;
    text.split("[[claim]]").next().unwrap().replace("to = 1048576", "to = 131072") + claims
}

#[test]
fn gd_is_not_logarithmic_and_no_signal_is_not_root_n() {
    let scratch = Scratch::new();
    let claims = "[[claim]]\noptimizer = 'gd'\niterations = 'log'\n\
                  [[claim]]\noptimizer = 'egd'\nerror = -0.5";
    scratch.write("e.toml", with_claims("glm-low", claims));
    assert_eq!(scratch.flatrate("run e.toml --out out --trials 40").code, 1);
    let mut rows = scratch.rows("out/rates.csv");
    rows.retain(|row| !row["claimed"].is_empty());
    assert_eq!(rows.iter().map(|row| &*row["verdict"]).collect::<Vec<_>>(), ["refuted"; 2]);
}

struct AlwaysZero;

impl Optimizer for AlwaysZero {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(Self)
    }
}

impl Stepper for AlwaysZero {
    fn step(&mut self, _: usize, theta: &mut [f64], _: &mut Oracle) -> Result<(), Status> {
        theta.fill(0.0);
        Ok(())
    }
}

#[test]
fn always_answering_zero_misses_the_rate_at_middle_snr() {
    let mut registry = registry();
    let construct = |_: &_| Ok(Box::new(AlwaysZero) as Box<dyn Optimizer>);
    registry.add_optimizer(Entry { name: "null", summary: "", settings: &[], construct });
    let claims = "[[optimizer]]\nname = 'null'\n\
                  [[claim]]\noptimizer = 'null'\nerror = { about = '-1/3', tolerance = 0.05 }";
    let overrides = Overrides { trials: Some(40), ..Overrides::default() };
    let experiment =
        Experiment::parse(&with_claims("glm-middle", claims), "e", &registry, overrides);
    let (analysis, _) = run_all(&[experiment.unwrap()], None).unwrap().remove(0);
    let judged: Vec<_> = analysis.findings.iter().filter_map(|finding| finding.verdict).collect();
    assert_eq!(judged, [Verdict::Refuted]);
    // Its error is ‖θ*‖ itself.
    let exponent = analysis.method("null").unwrap().exponent(Quantity::Error).unwrap();
    assert!((exponent.value + 1.0 / 6.0).abs() < 1e-9);
}
