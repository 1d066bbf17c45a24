//! The harness through its own API, on a model and methods that only these tests know.

mod protocol;
mod runs;
mod spec;

use flatrate_core::{
    Domain, Entry, Factory, Model, Objective, Optimizer, Oracle, Registry, RunContext, Sample,
    Sampling, Seed, Setting, Settings, Status, Stepper, vector,
};
use flatrate_harness::spec::Spec;
use flatrate_harness::{Experiment, Purpose, Record, Records, Sweep};

const SMALL: &str = "trials = 4\nn = [100, 400]\nmodel = { name = 'mean' }\n\
    protocol = { radius = '6 / sqrt(n)', steps = 40 }\n";

/// The mean of normal rows in the plane, at θ* = 0.
struct Mean;

/// ‖θ − mean‖²/2. It gives no curvature.
struct Loss(Vec<f64>);

impl Model for Mean {
    fn dim(&self) -> usize {
        2
    }

    fn truth(&self, _: Seed) -> Vec<f64> {
        vec![0.0; 2]
    }

    fn sample(&self, _: &[f64], sampling: &Sampling) -> Sample {
        let mut normal = sampling.seed.normals();
        let mut loss = |rows: usize| -> Box<dyn Objective> {
            Box::new(Loss([normal(), normal()].map(|x| x / (rows as f64).sqrt()).into()))
        };
        Sample { training: loss(sampling.training), validation: Some(loss(sampling.validation)) }
    }

    fn error(&self, theta: &[f64], truth: &[f64]) -> f64 {
        vector::distance(theta, truth)
    }
}

impl Objective for Loss {
    fn dim(&self) -> usize {
        2
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.copy_from_slice(&vector::difference(theta, &self.0));
        vector::dot(gradient, gradient) / 2.0
    }
}

/// A method whose step is a closure.
#[derive(Clone)]
struct Method<F> {
    step: F,
    settings: Settings,
    context: Option<RunContext>,
}

trait Step: Fn(&Settings, RunContext, &mut [f64], &mut Oracle) + Clone + Send + Sync + 'static {}
impl<F: Fn(&Settings, RunContext, &mut [f64], &mut Oracle) + Clone + Send + Sync + 'static> Step
    for F
{
}

impl<F: Step> Optimizer for Method<F> {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(self.clone())
    }
}

impl<F: Step> Stepper for Method<F> {
    fn init(&mut self, _: &[f64], context: &RunContext) {
        self.context = Some(*context);
    }

    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        (self.step)(&self.settings, self.context.unwrap(), theta, oracle);
        Ok(())
    }
}

fn method(name: &str, step: impl Step) -> Factory<dyn Optimizer> {
    Factory {
        name: name.into(),
        summary: String::new(),
        settings: vec![
            Setting::new("eta", Domain::POSITIVE, 0.5, ""),
            Setting::boolean("uphill", false, ""),
            Setting::optional("speed", Domain::Choice(&["full", "none"]), ""),
        ],
        other_settings: None,
        fingerprint: String::new(),
        construct: Box::new(move |settings| {
            Ok(Box::new(Method { step: step.clone(), settings: settings.clone(), context: None }))
        }),
    }
}

fn descend(settings: &Settings, _: RunContext, theta: &mut [f64], oracle: &mut Oracle) {
    let sign = if settings.boolean("uphill").unwrap() { 1.0 } else { -1.0 };
    let speed = f64::from(settings.text("speed").unwrap() == "full");
    let gradient = oracle.gradient(theta);
    vector::add_scaled(theta, sign * speed * settings.number("eta").unwrap(), gradient);
}

const MEAN: Entry<dyn Model> =
    Entry { name: "mean", summary: "", settings: &[], construct: |_| Ok(Box::new(Mean)) };

/// The model `mean`, the method `gd`, and these.
fn registry(methods: impl IntoIterator<Item = Factory<dyn Optimizer>>) -> Registry {
    let mut registry = Registry::default();
    registry.add_model(MEAN);
    registry.add_optimizer_factory(method("gd", descend));
    methods.into_iter().for_each(|method| registry.add_optimizer_factory(method));
    registry
}

/// [`SMALL`] and more lines.
fn spec(more: &str) -> Spec {
    Spec::parse(&format!("{SMALL}{more}"), "e.toml").unwrap()
}

/// The measured runs of each point of each grid, at the largest size.
fn runs(spec: &Spec, registry: &Registry) -> Vec<Vec<Record>> {
    let (experiment, mut records) = (Experiment::new(spec, registry).unwrap(), Records::default());
    assert!(Sweep::default().run(&experiment, &mut records).unwrap().complete);
    let points = experiment.plan().methods.iter().flat_map(|method| &method.points);
    let stored = |key| records.first(key, usize::MAX).map(|(_, record)| *record).collect();
    points.map(|point| stored(point.key(Purpose::Measuring, 1))).collect()
}
