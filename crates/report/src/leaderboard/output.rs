//! The leaderboard as text and files.

use std::fmt::Write;
use std::path::Path;

use flatrate_harness::{Error, Record};

use super::profile::profile;
use super::tables::{Section, sections};
use super::{CAP, Results};
use crate::tidy::cell;
use crate::{Page, Result, markdown, terminal};

/// The files of a leaderboard.
pub const OUTPUTS: [&str; 7] = [
    "results.md",
    "index.html",
    "trials.csv",
    "profile.svg",
    "profile.png",
    "profile.pdf",
    "profile.csv",
];
const CAPTION: &str = "Performance profile. For each factor τ, the share of all trials on which a \
    method reached the radius within τ times the passes of the cheapest method. EM and SQUAREM \
    count as missing where a model has no EM step.";

impl Results {
    /// The rankings, for a terminal.
    pub fn summary(&self) -> String {
        let rankings =
            sections(self).into_iter().filter(|s| s.table.header[0].to_string() == "rank");
        let tables = rankings.map(|section| format!("\n{}", terminal(&section.table)));
        let tables: String = tables.collect();
        format!(
            "{}\n{tables}\nBrackets hold 95% intervals. A miss counts as {CAP} passes.\n",
            self.preamble
        )
    }

    /// Writes `index.html`, `results.md`, `trials.csv` and the profile into an existing folder.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let drawing = profile(self);
        drawing.save(folder, "profile")?;
        let mut page = Page::new("flatrate leaderboard");
        page.paragraph(self.preamble.as_str());
        let mut text = format!(
            "# Leaderboard results\n\nWritten by `flatrate leaderboard`. {}\n",
            self.preamble
        );
        for (index, Section { mut table, note }) in sections(self).into_iter().enumerate() {
            let title = std::mem::take(&mut table.title);
            write!(text, "\n## {title}\n\n{note}\n\n{}", markdown(&table))?;
            page.heading(title).paragraph(note).table(&table);
            if index == 0 {
                write!(text, "\n![Performance profile](profile.svg)\n\n{CAPTION}\n")?;
                page.figure(&drawing, CAPTION, Some("profile"));
            }
        }
        let files =
            [("results.md", text), ("index.html", page.html()), ("trials.csv", self.csv()?)];
        for (name, content) in files {
            let path = folder.join(name);
            std::fs::write(&path, content).map_err(Error::at(&path))?;
        }
        Ok(())
    }

    /// A row for each ranked run, in a fixed order and without timings.
    fn csv(&self) -> Result<String> {
        let mut rows = format!("scenario,optimizer,n,trial,{},passes_if_tuned\n", Record::COLUMNS);
        for (index, scenario) in self.scenarios.iter().enumerate() {
            let (name, n) = (&scenario.name, scenario.size.n);
            for (method, runs) in self.runs.iter().enumerate() {
                let label = cell(self.label(method));
                for (trial, run) in runs[index].iter().enumerate() {
                    writeln!(
                        rows,
                        "{name},{label},{n},{trial},{},{}",
                        run.record, run.passes_if_tuned
                    )?;
                }
            }
        }
        Ok(rows)
    }
}
