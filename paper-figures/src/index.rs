//! The verdicts and the figures together: for the terminal, for the repository and as a page.

use flatrate::report::{Page, Table, add_diagnostics, local_slopes, markdown, terminal, verdicts};
use flatrate_harness::{Analysis, Quantity};
use flatrate_plot::Text;
use flatrate_rates::Verdict;

use crate::Options;
use crate::captioned::{Captioned, Check};
use crate::results::Results;

const EXACT: &str = "Statements about losses without data, which single runs settle.";

pub struct Index<'a> {
    pub options: &'a Options,
    pub results: &'a Results,
    pub figures: Vec<(&'static str, Captioned)>,
}

impl Index<'_> {
    fn checks(&self) -> impl Iterator<Item = &Check> {
        self.figures.iter().flat_map(|(_, captioned)| &captioned.checks)
    }

    pub fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        let rates = self.results.findings().filter_map(|finding| finding.verdict);
        rates.chain(self.checks().map(|check| check.verdict))
    }

    /// The tables that have rows, each with the sentences that explain it.
    fn tables(&self, sources: bool) -> Vec<(&'static str, Table)> {
        let mut exact = Table::new(["statement", "measured", "claimed", "verdict"]);
        for Check { statement, claimed, measured, verdict } in self.checks() {
            exact.push([
                statement.clone(),
                measured.into(),
                claimed.into(),
                verdict.as_str().into(),
            ]);
        }
        let tables =
            [(verdicts::KEY, verdicts::table(&self.results.analyses, sources)), (EXACT, exact)];
        tables.into_iter().filter(|(_, table)| !table.rows.is_empty()).collect()
    }

    fn tally(&self) -> Text {
        verdicts::tally(self.verdicts())
    }

    fn warning(&self) -> Option<String> {
        let warning = "This is a quick run with few trials: its intervals are wide, so expect inconclusive verdicts.";
        (self.options.quick && !self.results.analyses.is_empty()).then(|| warning.into())
    }

    /// The command that gives these results.
    fn command(&self) -> String {
        let Options { figures, quick, seed, extra, .. } = self.options;
        let mut words =
            vec![format!("cargo xtask {}-figures", if *extra { "extra" } else { "reproduce" })];
        words.extend(quick.then(|| "--quick".into()));
        words.extend(seed.map(|seed| format!("--seed {seed}")));
        [&words[..], figures].concat().join(" ")
    }

    pub fn terminal(&self) -> String {
        let tables = self.tables(false).into_iter().map(|(_, table)| terminal(&table));
        let notes = verdicts::notes(&self.results.analyses);
        Vec::from_iter(tables.chain(notes).chain([self.tally().to_string()]).chain(self.warning()))
            .join("\n")
            + "\n"
    }

    pub fn markdown(&self) -> String {
        let mut parts =
            vec![format!("# Verdicts\n\nWritten by `{}`. {}\n", self.command(), self.tally())];
        parts.extend(self.warning().map(|warning| warning + "\n"));
        parts.extend(
            self.tables(true).iter().map(|(key, table)| format!("{key}\n\n{}", markdown(table))),
        );
        for analysis in
            self.results.analyses.iter().filter(|analysis| has_open_error_claim(analysis))
        {
            let name = &analysis.plan.name;
            parts.push(format!(
                "Local slopes of the error in `{name}`, where a claim about it is not confirmed:\n"
            ));
            parts.push(markdown(&local_slopes(analysis)));
        }
        parts.join("\n")
    }

    pub fn page(&self) -> Page {
        let mut page = Page::new(if self.options.extra {
            "Harder problems"
        } else {
            "EGD and NormGD, reproduced"
        });
        if let Some(warning) = self.warning() {
            page.warning(warning);
        }
        page.paragraph(self.tally() + " Made by:").code(&self.command());
        for (name, captioned) in &self.figures {
            page.heading(name).figure(&captioned.drawing, captioned.caption.clone(), Some(name));
        }
        page.heading("Verdicts");
        for (key, table) in self.tables(true) {
            page.paragraph(key).table(&table);
        }
        if !self.results.analyses.is_empty() {
            page.heading("Experiments");
        }
        for analysis in &self.results.analyses {
            page.folded(format!("{}: {}", analysis.plan.name, analysis.plan.title), |page| {
                add_diagnostics(page, analysis, Page::subheading);
            });
        }
        page
    }
}

fn has_open_error_claim(analysis: &Analysis) -> bool {
    let errors = analysis.findings.iter().filter(|finding| finding.quantity == Quantity::Error);
    errors.filter_map(|finding| finding.verdict).any(|verdict| verdict != Verdict::Confirmed)
}
