//! Exponents and verdicts from any tool's table of results. It prints and draws nothing.
//!
//! ```
//! use flatrate_table::{Cells, Table};
//! use flatrate_table_rates::{Options, Sizes, judge};
//!
//! let options = Options { sizes: Sizes::Column("n".into()), ..Options::default() };
//! let columns = [("n", [100.0, 400.0, 1600.0]), ("error", [0.1, 0.05, 0.025])];
//! let columns = columns.map(|(name, cells)| (Some(name.into()), Cells::Numbers(cells.into())));
//! let table = Table::from_columns("my frame", columns.into())?;
//! let slope = judge(table, &options)?[0].rate.exponent()?;
//! assert!((slope.value + 0.5).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
//! ```

mod caps;
mod context;
mod gaps;
mod groups;
mod layout;
mod options;
mod pooling;

use flatrate_rates::{Claim, Evidence, Origin, Rate, RateError, Summary, Verdict};
use flatrate_table::Table;
use groups::Group;
pub use options::{Expected, Missing, Options, Sizes};
use rayon::prelude::*;

/// A failure here is bad input; its message names the place and the cause.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The rate of one group of results.
pub struct Judged {
    /// The group's labels and, if columns are methods, its column; or else `all`.
    pub name: String,
    pub rate: Rate,
    /// `None` without a claim.
    pub verdict: Option<Verdict>,
    /// Why the verdict is inconclusive or the exponent unreliable, and what was left out.
    pub note: String,
    /// What is wrong, if the table and not the method that it records is at fault.
    pub fault: Option<String>,
}

/// Fits and judges each group of the table's results, in the order in which they first appear.
pub fn judge(table: Table, options: &Options) -> Result<Vec<Judged>> {
    let claim = options.claim()?;
    let columns: Vec<String> = table.columns().iter().map(|column| column.name.clone()).collect();
    let groups = groups::read(table, &columns, options)?;
    Ok(groups.into_par_iter().map(|group| judge_group(group, &columns, claim, options)).collect())
}

fn judge_group(
    Group { name, mut rows, context, skipped }: Group,
    columns: &[String],
    claim: Option<Claim>,
    options: &Options,
) -> Judged {
    rows.sort_by(|a, b| a.x.total_cmp(&b.x));
    let (sizes, cap) = context.sizes(&rows, options);
    let rate = Rate::of(&Evidence {
        quantity: options.quantity(),
        summary: options.summary,
        axis: options.x_name().to_owned(),
        range: options.range,
        origin: Origin::Table { cap },
        sizes,
    });
    let fault = match rate.fit {
        Err(cause @ RateError::ZeroSummary { x }) => {
            let zero = rows.iter().find(|row| (row.x, row.y) == (x, 0.0));
            let (line, column) = zero.map_or((0, 0), |row| (row.line, row.column));
            let advice = if options.summary == Summary::Mean {
                ""
            } else {
                "; if errors are often 0, pass --mean"
            };
            Some(format!("{cause} (line {line}, column `{}`){advice}", columns[column]))
        }
        Err(cause @ RateError::TooFewSizes { .. }) => Some(cause.to_string()),
        _ => None,
    };
    let judgement = claim.map(|claim| rate.judge(claim, options.budget));
    let verdict = judgement.as_ref().map(|judgement| judgement.verdict);
    let note = judgement.map(|judgement| judgement.note).or_else(|| rate.caution());
    let notes = note.into_iter().chain(skipped).filter(|note| !note.is_empty());
    Judged { name, rate, verdict, note: Vec::from_iter(notes).join(" "), fault }
}
