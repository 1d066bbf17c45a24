//! The verdict table.

use flatrate_harness::{Analysis, Finding, Quantity};
use flatrate_plot::Text;
use flatrate_rates::{Claim, Relation, Verdict};

use super::charts::symbol;
use super::numbers::{decimal, fraction, marked_exponent};
use super::{Table, method_name};

/// How to read the table.
pub const KEY: &str = "Each exponent is the power of the swept size x that a quantity follows. For the \
    error, it is the slope on log axes. The iterations are the steps until the error first falls to the radius, \
    which is the error that counts as accurate enough. Their exponent is s in the fit a + b·(xˢ − 1)/s, with constants \
    a and b, so 1/2 means growth like √x and 0 like log x; if they are marked level or falling, it is the slope on \
    log axes. A claim is confirmed if the whole 95% interval lies in the claimed range, and refuted if none of it \
    does. It is inconclusive otherwise, and also if a flaw in the experiment, such as too few steps, could explain \
    the exponent. A dagger (†) marks an exponent that is not reliable as the method's rate, and the note says why.";

/// A row for each finding, with its source and note if `in_full` is set. Empty columns are left out.
pub fn table(analyses: &[Analysis], in_full: bool) -> Table {
    let header = [
        "experiment",
        "method",
        "quantity",
        "exponent [95% interval]",
        "claimed",
        "verdict",
        "source",
        "note",
    ];
    let mut table = Table::new(header);
    for analysis in analyses {
        for finding in &analysis.findings {
            let budget = if finding.budget { ", with the steps capped as given" } else { "" };
            let size = symbol(&analysis.plan);
            let claim = finding.claim.map(|claim| claimed(claim, finding.quantity, size) + budget);
            table.push([
                if analyses.len() > 1 { &finding.experiment } else { "" },
                method_name(&finding.optimizer),
                finding.quantity.name(),
                &measured(finding),
                &claim.unwrap_or_default(),
                finding.verdict.map_or("", Verdict::as_str),
                if in_full { &finding.source } else { "" },
                if in_full { &finding.note } else { "" },
            ]);
        }
    }
    table.without_empty_columns()
}

/// A finding's exponent with its interval, or a word where it has none.
pub fn measured(finding: &Finding) -> String {
    marked_exponent(finding.exponent, finding.trend, finding.is_doubtful)
}

/// The notes that the short table leaves out: each sentence once, under the rows that it is about.
pub fn notes(analyses: &[Analysis]) -> Vec<String> {
    let mut lines = Vec::new();
    for analysis in analyses {
        let mut notes: Vec<(&str, Vec<String>)> = Vec::new();
        for Finding { optimizer, quantity, note, .. } in &analysis.findings {
            let row = format!("{} {}", method_name(optimizer), quantity.name());
            match notes.iter_mut().find(|(known, _)| known == note) {
                Some((_, rows)) => rows.extend((rows.last() != Some(&row)).then_some(row)),
                None => notes.extend((!note.is_empty()).then(|| (note.as_str(), vec![row]))),
            }
        }
        let experiment =
            if analyses.len() > 1 { format!("{}, ", analysis.plan.name) } else { String::new() };
        lines.extend(
            notes.iter().map(|(note, rows)| format!("{experiment}{}: {note}", rows.join(", "))),
        );
    }
    lines
}

/// The short table for a terminal, with a key and the notes below it.
pub fn text(analyses: &[Analysis]) -> String {
    let title = if let [only] = analyses { &only.plan.title } else { "" };
    let size = if let [only] = analyses { symbol(&only.plan) } else { "size" };
    let has_dagger = analyses.iter().flat_map(|all| &all.findings).any(|row| row.is_doubtful);
    let key = format!(
        "Each quantity follows {size}^exponent. Iterations are the steps until the error falls to the\n\
         experiment's radius; for them, an exponent of 0 means growth like log {size}.{}",
        if has_dagger {
            "\n† marks an exponent that is not reliable, for the reason below."
        } else {
            ""
        }
    );
    let notes = [key].into_iter().chain(notes(analyses)).map(|note| format!("\n{note}\n"));
    super::terminal(&table(analyses, false).title(title)) + &String::from_iter(notes)
}

/// A claim with the exponents that it allows, such as "at most log n: exponent up to 0.15".
pub(crate) fn claimed(claim: Claim, quantity: Quantity, size: &str) -> String {
    let Claim { relation, exponent, tolerance } = claim;
    let is_log = quantity == Quantity::Iterations && exponent == 0.0;
    let rate =
        if is_log { format!("log {size}") } else { format!("{size}^({})", fraction(exponent)) };
    let (least, most) = (decimal(exponent - tolerance), decimal(exponent + tolerance));
    match relation {
        Relation::About => format!("{rate}: exponent {least} to {most}"),
        Relation::AtMost => format!("at most {rate}: exponent up to {most}"),
        Relation::AtLeast => format!("at least {rate}: exponent {least} or more"),
    }
}

/// Such as "12 claims: 11 confirmed, 1 inconclusive, 0 refuted."
pub fn tally(verdicts: impl IntoIterator<Item = Verdict>) -> Text {
    let verdicts: Vec<_> = verdicts.into_iter().collect();
    let counts = [Verdict::Confirmed, Verdict::Inconclusive, Verdict::Refuted].map(|kind| {
        format!("{} {kind}", verdicts.iter().filter(|&&verdict| verdict == kind).count())
    });
    match verdicts.len() {
        0 => "No claims were made.".into(),
        1 => format!("1 claim: {}.", verdicts[0]).into(),
        count => format!("{count} claims: {}.", counts.join(", ")).into(),
    }
}
