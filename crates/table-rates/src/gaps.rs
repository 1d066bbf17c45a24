//! Results that a table lacks. A trial that failed must count, and one that was never run must not.

use std::collections::HashMap;

use flatrate_table::Accept;

use crate::Missing;
use crate::groups::{Group, Row};

/// The most sizes that a note lists.
const MOST_LISTED: usize = 3;

/// What a cell of results may hold. A gap is read as NaN.
pub fn accept(missing: Option<Missing>) -> Accept {
    if missing.is_some() { Accept::OutcomeOrMissing } else { Accept::OutcomeOrEmpty }
}

/// Fills or removes the group's gaps, and notes what it removes. Unless told, it removes only a gap
/// that stands alone at its size, as where a run was shorter; it returns any other as the error.
pub fn close(group: &mut Group, missing: Option<Missing>) -> Result<(), Row> {
    let is_gap = |row: &Row| row.y.is_nan();
    if missing == Some(Missing::Failed) {
        group.rows.iter_mut().filter(|row| is_gap(row)).for_each(|row| row.y = f64::INFINITY);
    }
    if missing.is_none() && group.rows.iter().any(is_gap) {
        let mut trials = HashMap::<u64, usize>::new();
        group.rows.iter().for_each(|row| *trials.entry(row.x.to_bits()).or_default() += 1);
        let is_among_trials = |row: &Row| is_gap(row) && trials[&row.x.to_bits()] > 1;
        if let Some(place) = group.rows.iter().position(is_among_trials) {
            return Err(group.rows.swap_remove(place));
        }
    }
    let mut sizes: Vec<f64> =
        group.rows.extract_if(.., |row| is_gap(row)).map(|row| row.x).collect();
    let count = sizes.len();
    sizes.sort_by(f64::total_cmp);
    sizes.dedup();
    let listed: Vec<String> = sizes.iter().take(MOST_LISTED).map(f64::to_string).collect();
    let more = if sizes.len() > MOST_LISTED { ", …" } else { "" };
    let advice =
        if missing.is_none() { " (if the run failed there, give --missing failed)" } else { "" };
    group.skipped = (count > 0).then(|| {
        format!(
            "The fit left out {count} missing value(s), at size {}{more}{advice}.",
            listed.join(", ")
        )
    });
    Ok(())
}
