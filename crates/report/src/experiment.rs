//! The report of one experiment.

use std::{io, slice};

use flatrate_harness::{Analysis, Manifest};
use flatrate_plot::{Drawing, Figure, Text};

use super::charts::{self, Cost};
use super::{Page, diagnostics, latex, verdicts};

/// A terminal lists this many groups of missing trials; the page lists them all.
const MOST_MISSING: usize = 12;

/// The figures, the LaTeX table and the page, each with its file's name.
pub(crate) fn files(
    analysis: &Analysis,
    manifest: &Manifest,
) -> io::Result<Vec<(String, Vec<u8>)>> {
    let [error, cost] = figures(analysis);
    let (error_files, cost_files) = rayon::join(|| error.files("error"), || cost.files("cost"));
    let mut files = Vec::from_iter(error_files?.into_iter().chain(cost_files?));
    let table = verdicts::table(slice::from_ref(analysis), false).title(&analysis.plan.title);
    let notes = verdicts::notes(slice::from_ref(analysis))
        .into_iter()
        .chain(charts::fitted_range(&analysis.plan));
    let comments: String = notes.map(|note| format!("% {note}\n")).collect();
    files.push(("table.tex".into(), (latex(&table) + &comments).into_bytes()));
    files.push(("index.html".into(), page(analysis, manifest, &error, &cost).html().into_bytes()));
    Ok(files)
}

/// The figure of the errors, and that of the steps and the passes.
pub fn figures(analysis: &Analysis) -> [Drawing; 2] {
    let methods: Vec<_> = analysis.methods.iter().collect();
    let cost = [(Cost::Steps, "Iterations"), (Cost::Passes, "Passes over the data")]
        .map(|(cost, title)| charts::cost_panel(analysis, &methods, cost).title(title));
    [Figure::new([charts::error_panel(analysis, &methods)]).draw(), Figure::new(cost).draw()]
}

/// The verdicts and the figures as HTML without a style, for a notebook.
pub fn overview(analysis: &Analysis) -> String {
    let [error, cost] = figures(analysis);
    let mut page = Page::new("");
    page.subheading(&analysis.plan.title);
    for warning in diagnostics::warnings(analysis) {
        page.warning(warning);
    }
    page.paragraph(tally(analysis)).table(&verdicts::table(slice::from_ref(analysis), false));
    for note in verdicts::notes(slice::from_ref(analysis)) {
        page.paragraph(note);
    }
    page.figure(&error, "", None).figure(&cost, charts::key(analysis), None).body().to_owned()
}

/// The verdict table for a terminal, with tuning's choices, the warnings and the missing trials.
pub fn summary(analysis: &Analysis) -> String {
    let mut lines = vec![verdicts::text(slice::from_ref(analysis))];
    lines.extend(
        analysis
            .tuned
            .iter()
            .map(|tuned| format!("Tuning chose {}.", tuned.grid[tuned.chosen].label)),
    );
    lines.push(tally(analysis).to_string());
    lines.extend(diagnostics::warnings(analysis));
    lines.extend(analysis.missing.iter().take(MOST_MISSING).map(|missing| format!("  {missing}")));
    if analysis.missing.len() > MOST_MISSING {
        lines.push(format!(
            "  and {} more lines, in index.html",
            analysis.missing.len() - MOST_MISSING
        ));
    }
    lines.join("\n") + "\n"
}

fn tally(analysis: &Analysis) -> Text {
    verdicts::tally(analysis.findings.iter().filter_map(|finding| finding.verdict))
}

fn page(analysis: &Analysis, manifest: &Manifest, error: &Drawing, cost: &Drawing) -> Page {
    let mut page = Page::new(&analysis.plan.title);
    for warning in diagnostics::warnings(analysis) {
        page.warning(warning);
    }
    page.heading("Verdicts").paragraph(tally(analysis));
    page.table(&verdicts::table(slice::from_ref(analysis), true)).paragraph(verdicts::KEY);
    if !analysis.missing.is_empty() {
        let lines: Vec<_> = analysis.missing.iter().map(ToString::to_string).collect();
        page.heading("Missing trials").code(&lines.join("\n"));
    }
    let key = charts::key(analysis);
    page.heading("Figures").figure(error, format!("The error, which is the distance from the true parameter, at each size. {key}"), Some("error")).figure(
        cost,
        format!("The work until the error first falls to the radius. A pass is one reading of the data, as for a gradient. {key}"),
        Some("cost"),
    );
    add_diagnostics(&mut page, analysis, Page::heading);
    page.folded("The experiment file", |page| {
        page.code(&manifest.source);
    });
    page.paragraph(format!("Build {}, format {}.", manifest.build, manifest.format));
    page
}

/// Adds the local slopes, paired comparisons, outcomes, tuning and settings, calling `section` with
/// the title of each.
pub fn add_diagnostics(
    page: &mut Page,
    analysis: &Analysis,
    section: for<'a> fn(&'a mut Page, &'static str) -> &'a mut Page,
) {
    let plan = &analysis.plan;
    if plan.sizes.len() > 1 && !analysis.methods.is_empty() {
        section(page, "Local slopes");
        page.paragraph("The error's slope between neighbouring sizes, with its 95% interval. If it changes steadily with the size, one exponent does not describe the error.")
            .table(&diagnostics::local_slopes(analysis));
    }
    if let Some(size) = plan.sizes.last().filter(|_| !analysis.pairings.is_empty()) {
        section(page, "Paired comparisons");
        page.paragraph(format!(
            "Two methods on the same trials at {} = {}: the median of the first one's result divided by the \
             second's, with its 95% interval, and the number of trials in which the first did better, the same and \
             worse. A ratio under 1 favours the first. Passes are counted until the error falls to the radius.",
            charts::symbol(plan),
            size.x
        ))
        .table(&diagnostics::pairings(analysis));
    }
    section(page, "Outcomes");
    page.paragraph(
        "How the runs ended, over all sizes. A run broke down if its method could take no further step, say at a \
         singular Hessian. No run is dropped: its iterates up to a divergence or a breakdown are scored, and one \
         that never reached the radius counts as infinitely many steps. EGD is meant to diverge after it reaches \
         the radius.",
    )
    .table(&diagnostics::outcomes(analysis));
    if let Some(tuning) = plan.tuning.filter(|_| !analysis.tuned.is_empty()) {
        section(page, "Tuning");
        page.paragraph(format!(
            "Each setting ran {} trials at each size, on seeds that the results do not use. Each number is the \
             geometric mean over the sizes of the median over the trials. The more the rows differ, the more the \
             method depends on its tuning.",
            tuning.trials
        ));
        for tuned in &analysis.tuned {
            page.table(&diagnostics::tuning(plan, tuned));
        }
    }
    section(page, "Settings").paragraph(
        "In the protocol, start is the first iterate's distance from the truth, and holdout is the share of the \
         rows that is kept out to select an iterate. steps=A..B means that a run goes on until its error settles, \
         for at least A steps and at most B.",
    );
    page.table(&diagnostics::settings(analysis));
}
