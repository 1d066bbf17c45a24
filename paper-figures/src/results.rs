//! The experiments behind the figures, each run once.

use flatrate::console::run_all;
use flatrate::report::numbers::variable;
use flatrate::{Builtin, Result};
use flatrate_harness::{Analysis, Experiment, Finding, MethodAnalysis, Overrides, Records};
use flatrate_plot::Text;

use crate::catalogue::Entry;

/// A quick run divides the trials by this. It keeps the sizes, since a shorter range would bias the
/// exponents and not only blur them.
pub const QUICK_DIVISOR: usize = 10;
const FEWEST_QUICK_TRIALS: usize = 10;

pub struct Results {
    experiments: Vec<Experiment>,
    records: Vec<Records>,
    pub analyses: Vec<Analysis>,
}

/// An experiment with its results.
#[derive(Clone, Copy)]
pub struct Study<'a> {
    pub experiment: &'a Experiment,
    pub records: &'a Records,
    pub analysis: &'a Analysis,
}

impl Results {
    pub fn compute(entries: &[Entry], overrides: Overrides, quick: bool) -> Result<Self> {
        let registry = flatrate::registry();
        let load = |builtin: Builtin| {
            let full = builtin.experiment(&registry, overrides)?;
            let trials = Some((full.plan().trials.min / QUICK_DIVISOR).max(FEWEST_QUICK_TRIALS));
            if quick {
                builtin.experiment(&registry, Overrides { trials, ..overrides })
            } else {
                Ok(full)
            }
        };
        let needed = |builtin: &Builtin| {
            entries.iter().any(|entry| entry.experiments.contains(&builtin.name))
        };
        let experiments: Vec<_> = Builtin::all().filter(needed).map(load).collect::<Result<_>>()?;
        let (analyses, records) = run_all(&experiments, None)?.into_iter().unzip();
        Ok(Self { experiments, records, analyses })
    }

    pub fn study(&self, name: &str) -> Result<Study<'_>> {
        let index = self.analyses.iter().position(|analysis| analysis.plan.name == name);
        let index = index.ok_or_else(|| format!("there is no experiment {name}"))?;
        Ok(Study {
            experiment: &self.experiments[index],
            records: &self.records[index],
            analysis: &self.analyses[index],
        })
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.analyses.iter().flat_map(|analysis| &analysis.findings)
    }
}

impl<'a> Study<'a> {
    /// The experiment's title, with its variables in italics.
    pub fn title(self) -> Text {
        let words = self.analysis.plan.title.split(' ');
        let words =
            words.map(|word| if ["a", "A"].contains(&word) { word.into() } else { variable(word) });
        words.reduce(|title, word| title + " " + word).unwrap_or_default()
    }

    pub fn all_methods(self) -> Vec<&'a MethodAnalysis> {
        self.analysis.methods.iter().collect()
    }

    pub fn method(self, label: &str) -> Result<&'a MethodAnalysis> {
        Ok(self
            .analysis
            .method(label)
            .ok_or_else(|| format!("{} has no method {label}", self.analysis.plan.name))?)
    }

    pub fn methods(self, labels: &[&str]) -> Result<Vec<&'a MethodAnalysis>> {
        labels.iter().map(|label| self.method(label)).collect()
    }
}
