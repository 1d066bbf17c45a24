//! The report of one experiment.

use std::{io, slice};

use flatrate_harness::{Analysis, Manifest};
use flatrate_plot::{Drawing, Figure, Text};

use super::charts::{self, Cost};
use super::{Page, diagnostics, latex, verdicts};

/// A terminal lists this many groups of missing trials; the page lists them all.
const MOST_MISSING: usize = 12;

/// The figures, the LaTeX table and the page, each with its file's name.
pub fn files(analysis: &Analysis, manifest: &Manifest) -> io::Result<Vec<(String, Vec<u8>)>> {
    let methods: Vec<_> = analysis.methods.iter().collect();
    let error = Figure::new([charts::error_panel(analysis, &methods)]).draw();
    let cost = [(Cost::Steps, "Iterations"), (Cost::Passes, "Passes over the data")]
        .map(|(cost, title)| charts::cost_panel(analysis, &methods, cost).title(title));
    let cost = Figure::new(cost).draw();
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
    page.heading("Figures").figure(error, format!("Error by size. {key}"), Some("error")).figure(
        cost,
        format!("The work to bring the error within the radius. {key}"),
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
        page.paragraph("The error's slope between neighbouring sizes, with its 95% interval. A drift shows curvature that the fit hides.")
            .table(&diagnostics::local_slopes(analysis));
    }
    if let Some(size) = plan.sizes.last().filter(|_| !analysis.pairings.is_empty()) {
        section(page, "Paired comparisons");
        page.paragraph(format!(
            "Two methods on the same trials at {} = {}: the median ratio with its 95% interval, where under 1 \
             favours the first, and the trials that the first won, tied and lost. Passes are those to the radius.",
            charts::symbol(plan),
            size.x
        ))
        .table(&diagnostics::pairings(analysis));
    }
    section(page, "Outcomes");
    page.paragraph(
        "Over all sizes. No run is dropped: the path up to a divergence or a breakdown counts, and a run that \
         missed the radius took infinitely many steps. EGD is meant to diverge after it reaches the radius.",
    )
    .table(&diagnostics::outcomes(analysis));
    if let Some(tuning) = plan.tuning.filter(|_| !analysis.tuned.is_empty()) {
        section(page, "Tuning");
        page.paragraph(format!(
            "Each setting ran {} trials at each size, on seeds that the results do not use. A figure is the \
             geometric mean over the sizes of the median; their spread is the method's sensitivity.",
            tuning.trials
        ));
        for tuned in &analysis.tuned {
            page.table(&diagnostics::tuning(plan, tuned));
        }
    }
    section(page, "Settings");
    page.table(&diagnostics::settings(analysis));
}
