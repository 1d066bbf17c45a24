//! The experiments that come inside the program.

use std::path::Path;

use flatrate_core::{Registry, unknown_name};
use flatrate_harness::{Experiment, Overrides};

use crate::Result;

include!(concat!(env!("OUT_DIR"), "/experiments.rs"));

/// An experiment file that is built in.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// The file's name, without the ending.
    pub name: &'static str,
    /// The file's text.
    pub text: &'static str,
}

/// A set of built-in experiments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The claims of the two papers.
    Papers,
    /// The harder problems.
    Extra,
    /// The leaderboard's scenarios, which name no method.
    Scenarios,
}

impl Builtin {
    /// Those that can be run by name.
    pub fn all() -> impl Iterator<Item = Self> {
        PAPERS.iter().chain(EXTRA).copied()
    }

    /// The one called `name`.
    pub fn named(name: &str) -> Result<Self> {
        let (found, names) =
            (Self::all().find(|file| file.name == name), Self::all().map(|file| file.name));
        Ok(found.ok_or_else(|| unknown_name("built-in experiment", name, names))?)
    }

    /// Those of one group.
    pub fn of(group: Group) -> &'static [Self] {
        match group {
            Group::Papers => PAPERS,
            Group::Extra => EXTRA,
            Group::Scenarios => SCENARIOS,
        }
    }

    /// Reads it, as any experiment file is read.
    pub fn experiment(self, registry: &Registry, overrides: Overrides) -> Result<Experiment> {
        Ok(Experiment::parse(self.text, &format!("{}.toml", self.name), registry, overrides)?)
    }
}

/// Reads an experiment file. A bare word that names no file names a built-in experiment.
pub fn load_experiment(
    path: &Path,
    registry: &Registry,
    overrides: Overrides,
) -> Result<Experiment> {
    match path.to_str() {
        Some(name) if !path.is_file() && !name.contains(['.', '/', '\\']) => {
            Builtin::named(name)?.experiment(registry, overrides)
        }
        _ => Ok(Experiment::load(path, registry, overrides)?),
    }
}
