//! What the user says about a table, and the defaults that follow from its names.

use flatrate_core::Formula;
use flatrate_rates::{Claim, Quantity, Relation, SizeRange, Summary, tolerance};
use flatrate_table::{Format, Header};

use crate::Result;
use crate::caps::Hint;

/// How to read a table's results, and what to test. Messages name these as the command's options.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub sizes: Sizes,
    /// The columns of results, each a name or a list with commas; by default, all other numbers.
    pub y: Vec<String>,
    /// The columns whose values are fitted apart; by default, `optimizer` or `method`.
    pub by: Vec<String>,
    /// Whether all rows of a group, and all columns of results, are trials of one method.
    pub pool: bool,
    pub missing: Option<Missing>,
    pub range: SizeRange,
    /// Whether capped runs are judged as they are.
    pub budget: bool,
    pub expect: Option<Expected>,
    /// By default, guessed from the claim and the names of the results.
    pub quantity: Option<Quantity>,
    pub summary: Summary,
}

/// Where a table's sizes are.
#[derive(Clone, Debug, Default)]
pub enum Sizes {
    /// In the column of this name.
    Column(String),
    /// In the names of the columns of results.
    #[default]
    Header,
    /// Given, one for each row.
    OfRows(Vec<f64>),
    /// Given, one for each column of results.
    OfColumns(Vec<f64>),
}

/// What an empty cell, `NA` or `NaN` among the results means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    /// The trial failed, as if the cell said `inf`.
    Failed,
    /// The trial was not run.
    Skip,
}

/// A claim as the user states it.
#[derive(Clone, Debug)]
pub struct Expected {
    /// A number, a fraction such as `-1/4`, or `log`.
    pub exponent: String,
    pub relation: Relation,
    /// By default, the one that an experiment would use.
    pub tolerance: Option<f64>,
}

impl Options {
    /// The format to open the table in. A header of sizes looks like data, so it must be declared.
    pub fn format(&self, format: Format) -> Format {
        let implied = matches!(self.sizes, Sizes::Header).then_some(Header::FirstRow);
        Format { header: format.header.or(implied), ..format }
    }

    /// What to call the size.
    pub fn x_name(&self) -> &str {
        if let Sizes::Column(name) = &self.sizes { name } else { "n" }
    }

    /// What to call the results.
    pub fn y_name(&self) -> &str {
        match (&self.y[..], &self.sizes) {
            ([only], Sizes::Column(_) | Sizes::OfRows(_)) if !only.contains(',') => only,
            _ => "y",
        }
    }

    /// What the results are, as given or as guessed.
    pub fn quantity(&self) -> Quantity {
        let is_log = self.expect.iter().any(|claim| claim.exponent.eq_ignore_ascii_case("log"));
        let mut names = self.y.iter().flat_map(|list| list.split(','));
        let is_work = !self.y.is_empty() && names.all(|name| Hint::of(name) == Some(Hint::Work));
        let guess = if is_log || is_work { Quantity::Iterations } else { Quantity::Error };
        self.quantity.unwrap_or(guess)
    }

    /// The claim to judge, with its tolerance.
    pub fn claim(&self) -> Result<Option<Claim>> {
        let Some(Expected { exponent: text, relation, tolerance }) = &self.expect else {
            return Ok(None);
        };
        let is_count = self.quantity() == Quantity::Iterations;
        let exponent = match text.to_lowercase().replace('−', "-").as_str() {
            "log" if is_count => Some(0.0),
            formula => Formula::parse(formula, &[]).ok().map(|formula| formula.evaluate(&[])),
        };
        let exponent = exponent.filter(|exponent| exponent.is_finite()).ok_or_else(|| {
            format!("--expect takes a number, a fraction or, for iterations, `log`; not `{text}`")
        })?;
        let tolerance = tolerance.unwrap_or(match self.x_name().to_lowercase().as_str() {
            _ if is_count => tolerance::growth(exponent),
            "d" | "dim" | "condition" | "signal" | "noise" => tolerance::ERROR_WIDE,
            _ => tolerance::ERROR,
        });
        if !(0.0..f64::INFINITY).contains(&tolerance) {
            return Err(
                format!("--tolerance must be 0 or more, and finite; not {tolerance}").into()
            );
        }
        Ok(Some(Claim { relation: *relation, exponent, tolerance }))
    }
}
