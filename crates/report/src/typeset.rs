//! A table for a terminal, a paper or a README.

mod tex;

use std::borrow::Borrow;

use flatrate_plot::{Level, Text};

use crate::Table;

/// Aligned columns of plain text, under the title.
pub fn terminal(table: &Table) -> String {
    let width = |column: usize| {
        let widest = table.lines().map(|row| row[column].to_string().chars().count()).max();
        // One very long cell should not push a whole column off the screen.
        widest.unwrap_or(0).min(60)
    };
    let widths: Vec<usize> = (0..table.header.len()).map(width).collect();
    let mut lines = Vec::from_iter((!table.title.is_empty()).then(|| table.title.to_string()));
    for row in table.lines() {
        let padded = |(cell, &width): (&Text, _)| format!("{:width$}  ", cell.to_string());
        lines.push(row.iter().zip(&widths).map(padded).collect::<String>().trim_end().to_owned());
    }
    lines.join("\n") + "\n"
}

/// A Markdown table, without the title.
pub fn markdown(table: &Table) -> String {
    let escape = |text: &str| -> String {
        let special = |letter: &char| "\\`*_[<>|$&~".contains(*letter);
        text.chars()
            .flat_map(|letter| {
                Some(letter).filter(special).map(|_| '\\').into_iter().chain([letter])
            })
            .collect()
    };
    let cells = |row: &Vec<Text>| Vec::from_iter(row.iter().map(|cell| tagged(cell, escape)));
    markdown_verbatim(&cells(&table.header), table.rows.iter().map(cells))
}

/// A Markdown table of cells that are Markdown already.
pub fn markdown_verbatim(
    header: &[impl Borrow<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(header.len()))
}

/// Text with HTML's tags for superscripts and subscripts.
pub(super) fn tagged(text: &Text, escape: impl Fn(&str) -> String) -> String {
    let runs = text.runs().iter().map(|run| match run.level {
        Level::Base => escape(&run.text),
        Level::Raised => format!("<sup>{}</sup>", escape(&run.text)),
        Level::Lowered => format!("<sub>{}</sub>", escape(&run.text)),
    });
    runs.collect()
}

/// A `tabular` that needs the booktabs package. The title becomes a comment.
pub fn latex(table: &Table) -> String {
    let mut rows = table.lines().map(|row| {
        let cells = row.iter().map(latex_text).collect::<Vec<_>>().join(" & ");
        // The line break before this row would take either sign for its argument.
        let guard = if cells.trim_start().starts_with(['[', '*']) { "{}" } else { "" };
        format!("{guard}{cells} \\\\\n")
    });
    format!(
        "% {}\n% Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
        table.title,
        "l".repeat(table.header.len()),
        rows.next().unwrap_or_default(),
        rows.collect::<String>(),
    )
}

fn latex_text(text: &Text) -> String {
    let runs =
        text.runs().iter().map(|run| tex::at_level(run.level, tex::spell(&run.text, run.formula)));
    // Neighbouring formulas join, and hyphens must not join into a dash.
    runs.collect::<String>().replace("$$", "").replace("--", "-{}-").replace("--", "-{}-")
}
