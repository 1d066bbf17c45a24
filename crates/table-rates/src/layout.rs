//! Where a table keeps its sizes and its results, whether it is long or wide.

use flatrate_table::{Column, Kind, Table};

use crate::{Options, Result, Sizes};

/// Names of columns that describe or sum up the trials beside them.
const NO_TRIALS: &str =
    "n size seed trial mean average avg median std sd se sem var min max total sum count";
const HEADER_ADVICE: &str = "the names must be alike and plain, as `400` and `1600` or `n=400` and \
    `n=1600` are. Give --header LINE if they are not in the first row, --y to choose columns, or \
    --column-sizes A,B,…";

pub struct Layout {
    pub sizes: SizeSource,
    /// The columns of results.
    pub results: Vec<usize>,
    /// Whether those columns hold trials of one method, and not a method each.
    pub are_trials: bool,
    /// Whether a group's name must say which column it is of.
    pub names_columns: bool,
}

/// [`Sizes`], once they are found in the table.
pub enum SizeSource {
    /// In the column with this index.
    Column(usize),
    /// One for each row.
    OfRows(Vec<f64>),
    /// One for each column of results.
    OfColumns(Vec<f64>),
}

impl Options {
    /// `by` are the columns of labels.
    pub(crate) fn layout(&self, table: &Table, by: &[usize]) -> Result<Layout> {
        let columns = table.columns();
        let x = if let Sizes::Column(name) = &self.sizes { Some(table.find(name)?) } else { None };
        let is_in_header = matches!(self.sizes, Sizes::Header);
        let has_no_names = columns.iter().all(|column| !column.is_named);
        let are_trials = match self.sizes {
            Sizes::Column(_) => self.pool,
            Sizes::OfRows(_) => self.pool || has_no_names,
            Sizes::Header | Sizes::OfColumns(_) => true,
        };
        let is_free = |index: &usize| Some(*index) != x && !by.contains(index);
        let is_result = |&index: &usize| {
            let Column { name, is_named, kind } = &columns[index];
            match is_in_header && *is_named {
                true => name.contains(char::is_numeric),
                false => matches!(kind, Kind::Numbers | Kind::Counter),
            }
        };
        let mut results = self.named_results(table)?;
        if results.is_empty() {
            results = (0..columns.len()).filter(is_free).filter(is_result).collect();
            let mut chosen = results.iter().map(|&index| &columns[index]);
            let is_odd = |column: &&Column| {
                has_odd_name(column) || are_trials && column.kind == Kind::Counter
            };
            if let Some(odd) = chosen.find(is_odd).filter(|_| !is_in_header) {
                let doubt = format!("column `{}` may not hold results of trials", odd.name);
                return Err(table.refusal(format!("{doubt}; name those that do with --y")).into());
            }
        }
        let sizes = match &self.sizes {
            Sizes::Header if results.is_empty() => {
                Err(format!("no column gives a size: {HEADER_ADVICE}"))
            }
            _ if results.is_empty() => Err("there is no column of numbers to use as --y".into()),
            Sizes::Column(name) => Ok(SizeSource::Column(table.find(name)?)),
            Sizes::OfRows(sizes) => positive(sizes.clone()).map(SizeSource::OfRows),
            Sizes::Header => {
                header_sizes(columns, &results).and_then(positive).map(SizeSource::OfColumns)
            }
            Sizes::OfColumns(sizes) if sizes.len() != results.len() => Err(format!(
                "--column-sizes gives {} sizes for {} columns; if each row has a size, give --sizes",
                sizes.len(),
                results.len()
            )),
            Sizes::OfColumns(sizes) => positive(sizes.clone()).map(SizeSource::OfColumns),
        };
        let sizes = sizes.map_err(|cause| table.refusal(cause))?;
        let names_columns = !are_trials && (results.len() > 1 || self.y.is_empty());
        Ok(Layout { sizes, results, are_trials, names_columns })
    }

    /// Each `--y` is one name, or else a list of them.
    fn named_results(&self, table: &Table) -> Result<Vec<usize>> {
        let mut results = Vec::new();
        for list in &self.y {
            let names =
                if table.find(list).is_ok() { vec![&**list] } else { list.split(',').collect() };
            for name in names {
                let column = table.find(name)?;
                if results.contains(&column) {
                    return Err(format!("--y names `{name}` twice").into());
                }
                results.push(column);
            }
        }
        Ok(results)
    }
}

fn has_odd_name(column: &Column) -> bool {
    let mut words = column.name.split([' ', '_', '.']);
    words.any(|word| NO_TRIALS.split(' ').any(|name| word.eq_ignore_ascii_case(name)))
}

/// The text before the number in a name such as `400`, `n=400` or R's `X400`, and the number.
fn size_in(column: &Column) -> Option<(&str, f64)> {
    let start = column.name.find(|letter: char| letter.is_ascii_digit() || letter == '.')?;
    let (prefix, number) = column.name.split_at(start);
    let may_be_thousands = (number.split_once('.'))
        .is_some_and(|(whole, rest)| !whole.trim_start_matches('0').is_empty() && rest.len() == 3);
    (column.is_named && !may_be_thousands).then_some((prefix, number.parse().ok()?))
}

fn header_sizes(columns: &[Column], results: &[usize]) -> std::result::Result<Vec<f64>, String> {
    let usual = size_in(&columns[results[0]]).map(|(prefix, _)| prefix);
    let size = |&index: &usize| match size_in(&columns[index]) {
        Some((prefix, size)) if Some(prefix) == usual => Ok(size),
        _ => Err(format!("column `{}` gives no size: {HEADER_ADVICE}", columns[index].name)),
    };
    results.iter().map(size).collect()
}

fn positive(sizes: Vec<f64>) -> std::result::Result<Vec<f64>, String> {
    match sizes.iter().find(|size| !(**size > 0.0 && size.is_finite())) {
        Some(size) => Err(format!("a size must be above 0 and finite, and {size} is not")),
        None => Ok(sizes),
    }
}
