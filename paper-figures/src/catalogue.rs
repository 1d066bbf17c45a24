//! The figures by name, and the experiments behind each.

use flatrate::{Builtin, Group, Result};
use flatrate_core::unknown_name;

use crate::captioned::Captioned;
use crate::results::{Results, Study};
use crate::{analytic, poster_tables, simulated, stability};

/// A figure. It is drawn from its experiments, in their order.
#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub experiments: &'static [&'static str],
    draw: fn(&[Study]) -> Result<Captioned>,
}

const fn entry(
    name: &'static str,
    experiments: &'static [&'static str],
    draw: fn(&[Study]) -> Result<Captioned>,
) -> Entry {
    Entry { name, experiments, draw }
}

const PAPERS: [Entry; 14] = [
    entry("egd-1", &[], |_| Ok(analytic::gd_against_egd())),
    entry("egd-2", &[], |_| Ok(analytic::egd_settings())),
    entry("egd-3", &["glm-low"], |studies| simulated::egd_against("gd", studies[0])),
    entry("egd-4", &["gmm-low"], |studies| simulated::egd_against("em", studies[0])),
    entry("egd-5", &["glm-middle"], |studies| simulated::egd_against("gd", studies[0])),
    entry("egd-inhomogeneous", &[], |_| Ok(analytic::inhomogeneous())),
    entry("normgd-1", &["glm-high", "glm-low"], simulated::normgd_paths),
    entry("normgd-2", &["glm-high", "glm-low"], simulated::normgd_errors),
    entry("normgd-gmm", &["gmm-high", "gmm-low"], simulated::normgd_mixture),
    entry("iterations", &["glm-low", "gmm-low"], simulated::iterations),
    entry("cubic", &["glm-cubic"], simulated::errors_and_steps),
    entry("signal", &["glm-high", "gmm-high", "glm-middle"], simulated::errors_and_steps),
    entry("dimension", &["glm-dimension", "gmm-dimension"], simulated::dimension),
    entry("tables", &["glm-high", "glm-low", "glm-cubic", "gmm-low"], poster_tables::tables),
];

const EXTRA: [Entry; 2] = [
    entry("egd-stability", &[], |_| Ok(stability::stability())),
    entry("powell", &[], |_| Ok(analytic::powell())),
];

impl Entry {
    pub fn draw(&self, results: &Results) -> Result<Captioned> {
        (self.draw)(
            &self.experiments.iter().map(|name| results.study(name)).collect::<Result<Vec<_>>>()?,
        )
    }
}

/// The figures with these names, or all if none is given. An experiment that no figure above shows
/// gets one under its own name.
pub fn select(extra: bool, names: &[String]) -> Result<Vec<Entry>> {
    let (mut entries, group) =
        if extra { (EXTRA.to_vec(), Group::Extra) } else { (PAPERS.to_vec(), Group::Papers) };
    for builtin in Builtin::of(group) {
        if !entries.iter().any(|entry| entry.experiments.contains(&builtin.name)) {
            entries.push(entry(
                builtin.name,
                std::slice::from_ref(&builtin.name),
                simulated::overview,
            ));
        }
    }
    let known = || entries.iter().map(|entry| entry.name);
    if let Some(name) = names.iter().find(|name| known().all(|known| known != *name)) {
        return Err(unknown_name("figure", name, known()).into());
    }
    entries.retain(|entry| names.is_empty() || names.iter().any(|name| name == entry.name));
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use flatrate_harness::Overrides;

    use super::*;

    #[test]
    fn every_claim_of_the_papers_stands_in_a_figure() {
        let entries = select(false, &[]).unwrap();
        let small = Overrides { seed: None, trials: Some(5), largest_n: Some(1 << 17) };
        let results = Results::compute(&entries, small, false).unwrap();
        let drawn: String =
            entries.iter().map(|entry| entry.draw(&results).unwrap().drawing.csv).collect();
        assert_eq!(results.analyses.len(), Builtin::of(Group::Papers).len());
        for finding in results.findings().filter(|finding| finding.claim.is_some()) {
            let exponent = flatrate::report::verdicts::measured(finding);
            assert!(drawn.contains(&exponent), "{finding:?}");
        }
    }
}
