//! The rows to fit, and the choice of their columns.

use std::path::Path;

use flatrate_kernels::{BLOCK, Rows, Source};
use flatrate_table::{Accept, Format, Kind, SAMPLE_ROWS, Table};

use crate::{Description, Result};

/// The name of the column of ones.
const INTERCEPT: &str = "(intercept)";

/// Which columns of a file to use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The features; if empty, every column of numbers but the response.
    pub features: Vec<String>,
    /// The response, for a regression.
    pub response: Option<String>,
    /// Whether a column of ones comes first.
    pub intercept: bool,
}

impl Description {
    /// The columns as a user gave them, checked against this model. A regression's response is `y`
    /// by default.
    pub fn columns(&self, Columns { features, response, intercept }: Columns) -> Result<Columns> {
        if !self.is_regression && (response.is_some() || intercept) {
            let option = if response.is_some() { "--response" } else { "--intercept" };
            return Err(format!("{option} does not apply to {}", self.name).into());
        }
        let response = self.is_regression.then(|| response.unwrap_or("y".into()));
        Ok(Columns { features, response, intercept })
    }
}

/// Finite rows with named columns; at least one row and one feature.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(super) rows: Rows,
    pub(super) features: Vec<String>,
    pub(super) response: Option<String>,
    pub(super) intercept: bool,
    /// What the user should know about the columns.
    pub(super) notes: Vec<String>,
}

impl Dataset {
    /// Reads a CSV, TSV or `.npy` file.
    pub fn read(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        Self::read_as(path, Format::default(), columns)
    }

    /// The same, for text that is written in this `format`.
    pub fn read_as(path: impl AsRef<Path>, format: Format, columns: &Columns) -> Result<Self> {
        Self::from_table(Table::open_as(path, format)?, columns)
    }

    /// The same, for a table that is open already or in memory.
    pub fn from_table(table: Table, columns: &Columns) -> Result<Self> {
        let path = table.path().to_owned();
        let in_file = |cause: String| format!("{}: {cause}", path.display());
        let response = columns.response.as_ref().map(|name| table.find(name)).transpose()?;
        let named = columns.features.iter().map(|name| Ok(table.find(name)?));
        let (features, left_out) = match columns.features.is_empty() {
            true => choose(&table, response).map_err(in_file)?,
            false => (named.collect::<Result<_>>()?, Vec::new()),
        };
        let name = |&index: &usize| table.columns()[index].name.clone();
        if let Some(both) = response.filter(|response| features.contains(response)) {
            return Err(format!("`{}` is both a feature and the response", name(&both)).into());
        }
        let (names, response_name) = (features.iter().map(name), response.as_ref().map(name));
        let left_out = (!left_out.is_empty()).then(|| format!("left out: {}", left_out.join(", ")));
        let mut data = Self::empty(names, response_name, columns.intercept).map_err(|cause| {
            in_file([cause].into_iter().chain(left_out.clone()).collect::<Vec<_>>().join("; "))
        })?;
        data.notes.extend(left_out);
        // A separator at the end of each line makes an empty column without a name.
        let unseen = (table.columns().iter())
            .find(|column| column.kind == Kind::Empty && column.is_named)
            .filter(|_| columns.features.is_empty())
            .map(|column| column.name.clone());
        let wanted: Vec<_> =
            features.into_iter().chain(response).map(|i| (i, Accept::Finite)).collect();
        let mut buffer = vec![1.0; data.features.len() + 1];
        table.read(&wanted, &[], |row| data.push(row.numbers, &mut buffer))?;
        match unseen.filter(|_| data.rows.len() >= SAMPLE_ROWS) {
            Some(name) => Err(in_file(format!(
                "column `{name}` is empty in the first {SAMPLE_ROWS} rows, but may be a feature; \
                 name the features with --columns"
            ))
            .into()),
            None => Ok(data),
        }
    }

    /// Data without a response: each row has a number for each of `features`.
    pub fn points(
        features: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = impl AsRef<[f64]>>,
    ) -> Result<Self> {
        Self::empty(features, None, false)?.filled(rows)
    }

    /// Data for a regression: each row has a number for each of `features`, then the response.
    pub fn regression(
        features: impl IntoIterator<Item = impl Into<String>>,
        response: &str,
        intercept: bool,
        rows: impl IntoIterator<Item = impl AsRef<[f64]>>,
    ) -> Result<Self> {
        Self::empty(features, Some(response.to_owned()), intercept)?.filled(rows)
    }

    /// The features, then the response, of each row.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    fn empty(
        features: impl IntoIterator<Item = impl Into<String>>,
        response: Option<String>,
        intercept: bool,
    ) -> std::result::Result<Self, String> {
        let first = intercept.then(|| INTERCEPT.to_owned());
        let features: Vec<_> =
            first.into_iter().chain(features.into_iter().map(Into::into)).collect();
        match features.len() {
            0 => Err("there is no column of numbers to use as a feature".into()),
            _ if intercept && response.is_none() => Err("an intercept needs a response".into()),
            count if count > super::MOST_PARAMETERS => Err(format!(
                "there are {count} features, and the limit is {}",
                super::MOST_PARAMETERS
            )),
            count => {
                let rows = Rows::new(count, response.is_some());
                Ok(Self { rows, features, response, intercept, notes: Vec::new() })
            }
        }
    }

    fn filled(mut self, rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Result<Self> {
        let given = self.features[usize::from(self.intercept)..].iter().chain(&self.response);
        let names: Vec<String> = given.cloned().collect();
        let mut buffer = vec![1.0; self.features.len() + 1];
        for (row, number) in rows.into_iter().zip(1_usize..) {
            let (row, width) = (row.as_ref(), names.len());
            if row.len() != width {
                return Err(format!("row {number} has {} numbers, not {width}", row.len()).into());
            }
            if let Some((x, name)) = row.iter().zip(&names).find(|(x, _)| !x.is_finite()) {
                return Err(format!("row {number}, column `{name}`: {x} is not finite").into());
            }
            self.push(row, &mut buffer);
        }
        if self.rows.is_empty() { Err("there are no rows".into()) } else { Ok(self) }
    }

    /// `buffer` starts with a one, and has room for the row behind it.
    #[inline]
    fn push(&mut self, row: &[f64], buffer: &mut [f64]) {
        if self.intercept {
            buffer[1..].copy_from_slice(row);
        }
        self.rows.push(if self.intercept { buffer } else { row });
    }
}

/// Shows `visit` each row: the features, then any response.
pub(super) fn for_each_row(rows: &Rows, mut visit: impl FnMut(&[f64])) {
    let mut row = vec![0.0; rows.shape().width()];
    rows.visit(0..rows.shape().chunks(), &mut |chunk| {
        for (index, block) in chunk.blocks().enumerate() {
            for lane in 0..BLOCK.min(chunk.rows - index * BLOCK) {
                row.iter_mut().zip(block).for_each(|(x, strip)| *x = strip.0[lane]);
                visit(&row);
            }
        }
    });
}

/// The median of `number(index)` over at most `most` evenly spaced rows.
pub(super) fn spaced_median(
    rows: &Rows,
    most: usize,
    number: impl Fn(usize) -> Option<f64>,
) -> Option<f64> {
    let spaced = (0..rows.len()).step_by(rows.len().div_ceil(most));
    let mut numbers: Vec<f64> = spaced.filter_map(number).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied()
}

/// The columns of numbers, and a description of each other one.
fn choose(
    table: &Table,
    response: Option<usize>,
) -> std::result::Result<(Vec<usize>, Vec<String>), String> {
    let (mut features, mut left_out) = (Vec::new(), Vec::new());
    let others = table.columns().iter().enumerate().filter(|(index, _)| Some(*index) != response);
    for (index, column) in others {
        let mut leave_out = |reason| left_out.push(format!("`{}` ({reason})", column.name));
        match column.kind {
            Kind::Numbers | Kind::Booleans | Kind::Counter => features.push(index),
            Kind::RowNames => leave_out("row names"),
            Kind::Text => leave_out("text"),
            Kind::Empty => leave_out("empty in the first rows"),
        }
    }
    let mut chosen = features.iter().map(|&index| &table.columns()[index]);
    match chosen.find(|column| column.kind == Kind::Counter && !is_variable(&column.name)) {
        Some(counter) if features.len() > 1 => Err(format!(
            "column `{}` may be row names or a feature; name the features with --columns",
            counter.name
        )),
        _ => Ok((features, left_out)),
    }
}

/// Whether `name` is one such as `x`, `x1` or `t`. R gives row names a capital `X`.
fn is_variable(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').to_lowercase();
    name != "X" && matches!(&*stem, "x" | "t" | "time")
}
