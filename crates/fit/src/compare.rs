//! Every method on the same data, from the same start.

use flatrate_core::{Optimizer, Registry, Settings, Status};
use rayon::prelude::*;

use crate::inspect::inspect;
use crate::method::{Setup, build};
use crate::{Dataset, Description, Fit, Options, Result, catching_faults, naming_faults};

/// A log-likelihood this close to the optimum's is within one standard error of it.
const STATISTICALLY_EQUAL: f64 = 0.5;
/// A curve has a point whenever the passes have grown by this factor.
const CURVE_SPACING: f64 = 1.02;

/// The outcome of [`compare`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The default fit, against which the methods are measured.
    pub optimum: Fit,
    /// The methods that apply, the fastest to the optimum first.
    pub runs: Vec<MethodRun>,
}

/// One method's run.
#[derive(Clone, Debug)]
pub struct MethodRun {
    /// The method.
    pub optimizer: String,
    /// Why it stopped.
    pub status: Status,
    /// The steps that it took.
    pub steps: usize,
    /// The least loss of any iterate.
    pub loss: f64,
    /// The passes until its log-likelihood came within ½ of the optimum's, if it ever did.
    pub passes_to_optimum: Option<f64>,
    /// Passes and loss along the run, thinned.
    pub curve: Vec<(f64, f64)>,
}

/// Runs every method of `registry` that applies on all rows as they are. A key of the settings
/// names its method first, as in `gd.eta`.
pub fn compare(data: Dataset, options: &Options, registry: &Registry) -> Result<Comparison> {
    catching_faults(options, || {
        let family = options.model.family(registry)?;
        options.check_numbers()?;
        let methods = methods(&family.description(), options, registry)?;
        let setup = Setup::new(inspect(data, &*family, options)?, &*family, options, 0)?;
        let runs = methods
            .par_iter()
            .map(|(name, method)| naming_faults(name, || MethodRun::new(name, &**method, &setup)));
        // Of several faults, the first method's is reported, whichever thread comes first.
        let mut runs = runs.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let passes = |run: &MethodRun| run.passes_to_optimum.unwrap_or(f64::INFINITY);
        runs.sort_by(|a, b| passes(a).total_cmp(&passes(b)).then(a.loss.total_cmp(&b.loss)));
        Ok(Comparison { optimum: setup.optimum, runs })
    })
}

fn methods<'a>(
    model: &Description,
    options: &Options,
    registry: &'a Registry,
) -> Result<Vec<(&'a str, Box<dyn Optimizer>)>> {
    let mut given = std::collections::BTreeMap::<&str, Settings>::new();
    for (key, value) in options.settings.iter() {
        let (name, key) = (key.split_once('.')).ok_or_else(|| {
            format!("in a comparison a setting names its method, as in `gd.{key}`")
        })?;
        registry.optimizer(name)?;
        let settings = given.entry(name).or_default();
        *settings = settings.clone().with(key, value.clone());
    }
    let built = registry.optimizers().iter().filter_map(|entry| {
        let settings = given.get(entry.name.as_str());
        let method = build(&entry.name, &settings.cloned().unwrap_or_default(), model, registry);
        // A method that cannot run on its defaults is left out, unless the user set it up.
        (method.is_ok() || settings.is_some()).then(|| Ok((entry.name.as_str(), method?)))
    });
    built.collect()
}

impl MethodRun {
    fn new(name: &str, optimizer: &dyn Optimizer, setup: &Setup) -> Self {
        let (mut least, mut passes_to_optimum) = (f64::INFINITY, None);
        let (mut curve, mut last) = (Vec::<(f64, f64)>::new(), None);
        let outcome = setup.run(optimizer, |iterate| {
            let point = (iterate.passes, setup.training.whole(iterate.theta));
            least = least.min(point.1);
            if setup.scale.whole_gap(point.1, setup.optimum.loss) <= STATISTICALLY_EQUAL {
                passes_to_optimum.get_or_insert(iterate.passes);
            }
            last = Some(point);
            if curve.last().is_none_or(|before| point.0 >= CURVE_SPACING * before.0) {
                curve.extend(last.take());
            }
        });
        curve.extend(last);
        let (optimizer, status, steps) = (name.to_owned(), outcome.status, outcome.steps);
        Self { optimizer, status, steps, loss: least, passes_to_optimum, curve }
    }
}
