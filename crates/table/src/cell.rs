//! What one cell holds.

use crate::Mark;
use crate::error::{Fault, quoted};

/// What spreadsheets, R, pandas and databases write for a missing value.
const MISSING: [&str; 11] =
    ["", "na", "n/a", "<na>", "nan", "null", "none", "missing", "-", ".", "?"];

/// What settles a missing result.
pub const GAP_ADVICE: &str = "write `inf` or give `--missing failed` if the trial failed, or give \
    `--missing skip` if it was not run";

/// The numbers that a column may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accept {
    /// Any finite number.
    Finite,
    /// A finite number above zero, such as a sample size.
    Positive,
    /// The result of a trial: zero or more, and `inf` if it failed. An empty cell is read as NaN.
    OutcomeOrEmpty,
    /// The same, or any mark for a missing value.
    OutcomeOrMissing,
}

impl Accept {
    #[inline]
    pub(crate) fn admits(self, number: f64) -> bool {
        match self {
            Self::Finite => number.is_finite(),
            Self::Positive => number.is_finite() && number > 0.0,
            Self::OutcomeOrEmpty => number >= 0.0,
            Self::OutcomeOrMissing => number >= 0.0 || number.is_nan(),
        }
    }

    /// Why `number`, written as `text`, is not admitted.
    pub(crate) fn refusal(self, number: f64, text: &str) -> Fault {
        let shown = if text.is_empty() { "the cell is empty".into() } else { quoted(text) };
        Fault::new(match self {
            Self::OutcomeOrEmpty if number.is_nan() => {
                format!("missing value ({shown}); {GAP_ADVICE}")
            }
            _ if number.is_nan() => format!("missing value ({shown}); fill it or remove the row"),
            Self::OutcomeOrEmpty | Self::OutcomeOrMissing => {
                format!("{shown} is negative, and has no logarithm")
            }
            _ if number.is_infinite() => format!("{shown} is not finite"),
            _ => format!("{shown} is not above zero, and has no logarithm"),
        })
    }
}

impl Mark {
    /// The number that `text` spells with this mark; it may be NaN or infinite.
    pub(crate) fn parse(self, text: &str) -> Option<f64> {
        let plain = |text: &str| fast_float2::parse(text).ok();
        match self {
            Self::Point => plain(text).or_else(|| plain(&text.replace('−', "-"))),
            Self::Comma if text.contains('.') => None,
            Self::Comma => Self::Point.parse(&text.replace(',', ".")),
        }
    }

    /// The number that `text` spells with either mark.
    pub(crate) fn either(text: &str) -> Option<f64> {
        Self::Point.parse(text).or_else(|| Self::Comma.parse(text)).filter(|x| !x.is_nan())
    }

    /// The number in a trimmed cell, or what is wrong with it.
    pub(crate) fn read(self, text: &str, accept: Accept) -> Result<f64, Fault> {
        let refuse = |cause: &str| Err(Fault::new(format!("{} {cause}", quoted(text))));
        match self.parse(text) {
            Some(number) if number.is_infinite() && text.contains(|c: char| c.is_ascii_digit()) => {
                refuse("is too large to be a finite number")
            }
            Some(number) if accept.admits(number) => Ok(number),
            Some(number) => Err(accept.refusal(number, text)),
            None if accept == Accept::OutcomeOrEmpty && text.is_empty() => Ok(f64::NAN),
            None if accept == Accept::OutcomeOrMissing && is_missing(text) => Ok(f64::NAN),
            None if is_missing(text) => Err(accept.refusal(f64::NAN, text)),
            None if is_numeral(text) => refuse(&format!(
                "is not a plain number; use the file's decimal {} throughout, \
                 without thousands separators or a percent sign",
                if self == Self::Point { "point" } else { "comma" }
            )),
            None => refuse("is not a number"),
        }
    }
}

pub(crate) fn is_missing(text: &str) -> bool {
    let is_formula_error = text.starts_with('#') && text.ends_with(['!', '?']) || text == "#N/A";
    is_formula_error || MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The truth value that pandas, R or JSON writes as `text`.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    let spelt = |word: &str| text.eq_ignore_ascii_case(word);
    (spelt("true") || spelt("false")).then(|| spelt("true"))
}

/// Whether `text` is what a spreadsheet calls a row that sums up the others.
pub(crate) fn is_summary(text: &str) -> bool {
    let words = ["total", "totals", "grand total", "sum", "mean", "average", "all"];
    words.iter().any(|word| text.trim_end_matches(':').eq_ignore_ascii_case(word))
}

/// Whether `text` is a number with either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    Mark::either(text).is_some()
}

/// Whether a person would take `text` for a number, as they would `1,234.5` or `12%`. A column of
/// these is refused with the reason, and not left out as text.
pub(crate) fn is_numeral(text: &str) -> bool {
    let text = text.trim_end_matches(['%', ' ']);
    let is_grouped = || {
        let digits = text.trim_start_matches(['-', '−']);
        let groups: Vec<&str> = digits.split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
        let whole = |group: &&str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
        groups.iter().all(whole)
            && groups[0].len() <= 3
            && groups.get(1).is_some_and(|g| g.len() == 3)
    };
    is_number(text) || is_grouped()
}

/// A user's text as a CSV field that no spreadsheet takes for a formula.
pub fn csv_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    // Many readers take an unquoted `#` or Markdown fence for the start of a comment.
    if text.contains([',', ';', '"', '\t', '\r', '\n', '#', '`']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
