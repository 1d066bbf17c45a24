//! Finds the rows of another tool's table that a cap cut short.

use flatrate_rates::{Observation, Quantity, Series};

use crate::groups::Row;

/// Parts of the name of a column that counts a run's work.
const WORK: [&str; 4] = ["iter", "step", "epoch", "passes"];
/// Parts of a name that make it a cap on that work.
const LIMIT: [&str; 4] = ["max", "cap", "limit", "budget"];
/// Parts of a name that make it no count at all.
const NOT_WORK: [&str; 8] = ["size", "rate", "time", "per", "select", "err", "loss", "iterate"];

/// What a column's name suggests about caps.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Work,
    Limit,
    Converged,
}

impl Hint {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        match () {
            () if ["converged", "success"].contains(&name.as_str()) => Some(Self::Converged),
            () if !has(&WORK) || has(&NOT_WORK) => None,
            () => Some(if has(&LIMIT) { Self::Limit } else { Self::Work }),
        }
    }

    pub fn says_no(cell: &str) -> bool {
        ["false", "f", "no", "0"].iter().any(|word| cell.eq_ignore_ascii_case(word))
    }
}

/// A cap in one group's rows.
pub struct Cap {
    /// Completes the sentence "So many rows …".
    pub sign: String,
    pub holds: Box<dyn Fn(&Row) -> bool>,
    /// Whether y is the count that it limits.
    limits_y: bool,
}

/// A hint's kind, its place among a row's context, and its column's name.
type Column<'a> = (Hint, usize, &'a str);

impl Cap {
    /// What the table says outright comes before what its ties suggest.
    pub fn find(rows: &[Row], y: &str, hints: &[Column], quantity: Quantity) -> Option<Self> {
        let columns = |kind: Hint| hints.iter().filter(move |column| column.0 == kind);
        let is_count = quantity == Quantity::Iterations;
        // The counts that a cap may limit: y, and for an error also the columns of work.
        let work =
            columns(Hint::Work).filter(|_| !is_count).map(|&(_, place, name)| (Some(place), name));
        let counts = || [(None, y)].into_iter().chain(work.clone());

        let flagged = columns(Hint::Converged).map(|&(_, place, name)| Self {
            sign: format!("did not converge, by `{name}`, which suggests a cap"),
            holds: Box::new(move |row| row.context[place] == 1.0),
            limits_y: is_count,
        });
        let limited = columns(Hint::Limit).flat_map(|&(_, limit, name)| {
            counts().map(move |(place, _)| Self {
                sign: format!("are at the cap in `{name}`"),
                holds: Box::new(move |row| count(row, place) == row.context[limit]),
                limits_y: place.is_none(),
            })
        });
        let stated = flagged.chain(limited).find(|cap| rows.iter().any(&cap.holds));
        stated.or_else(|| counts().find_map(|(place, name)| Self::from_ties(rows, place, name)))
    }

    fn from_ties(rows: &[Row], place: Option<usize>, name: &str) -> Option<Self> {
        let counts = rows.iter().map(|row| (row.x, count(row, place)));
        let series = Series::from_rows(counts.filter(|(_, count)| !count.is_nan())).ok()?;
        let (growing, limits_y) = (series.growing_cap(), place.is_none());
        if growing.windows(2).any(|pair| pair[0].1 != pair[1].1) {
            let sign =
                format!("are tied at that size's maximum in `{name}`, which looks like a cap");
            let holds = Box::new(move |row: &Row| growing.contains(&(row.x, count(row, place))));
            return Some(Self { sign, holds, limits_y });
        }
        let most = series.tied_cap()?;
        let sign = format!("are tied at the maximum, {most} in `{name}`, which looks like a cap");
        Some(Self { sign, holds: Box::new(move |row| count(row, place) == most), limits_y })
    }

    /// A capped count never arrived, and a capped error may have been falling.
    pub fn observe(&self, y: f64) -> Observation {
        let value = if self.limits_y { f64::INFINITY } else { y };
        Observation { capped: true, earlier: f64::INFINITY, ..Observation::of(value) }
    }
}

fn count(row: &Row, place: Option<usize>) -> f64 {
    place.map_or(row.y, |place| row.context[place])
}
