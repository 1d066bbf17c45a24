//! A table's results, sorted into the groups that are fitted apart.

use std::collections::HashMap;

use flatrate_table::{Accept, GAP_ADVICE, Table, TableError};
use unicode_normalization::UnicodeNormalization;

use crate::context::Context;
use crate::layout::{Layout, SizeSource};
use crate::pooling::Factors;
use crate::{Options, Result, gaps};

const MOST_GROUPS: usize = 10_000;

/// The results that share their labels and, unless columns are trials, their column.
pub struct Group {
    pub name: String,
    pub rows: Vec<Row>,
    pub context: Context,
    /// Says which gaps were left out.
    pub skipped: Option<String>,
}

/// One result, as a long table would hold it.
pub struct Row {
    pub line: usize,
    pub column: usize,
    pub x: f64,
    pub y: f64,
    /// The cells of the [`Context`]'s columns.
    pub context: Vec<f64>,
}

/// The groups, in the order in which they first appear. `names` are those of the table's columns.
pub fn read(table: Table, names: &[String], options: &Options) -> Result<Vec<Group>> {
    let mut by = options.by.iter().map(|name| Ok(table.find(name)?)).collect::<Result<Vec<_>>>()?;
    if by.is_empty() {
        // The median over several methods is the rate of none.
        by.extend(table.find("optimizer").or_else(|_| table.find("method")));
    }
    let (path, layout) = (table.path().to_owned(), options.layout(&table, &by)?);
    let mut groups = gather(table, &layout, &by, names, options)?;

    let (file, mut spellings) = (path.display(), HashMap::new());
    for Group { name, rows, .. } in &groups {
        let letters = String::from_iter(name.trim_end_matches('.').nfkc()).to_lowercase();
        let line = rows[0].line;
        if let Some((other, first)) = spellings.insert(letters, (name, line)) {
            let doubt = format!("is `{name}` the same group as `{other}` on line {first}?");
            return Err(format!("{file}, line {line}: {doubt} Spell them alike, or apart").into());
        }
    }
    for group in &mut groups {
        gaps::close(group, options.missing).map_err(|Row { line, column, .. }| TableError {
            path: path.clone(),
            line: Some(line),
            column: Some((column + 1, names[column].clone())),
            message: format!("missing value (the cell is empty); {GAP_ADVICE}"),
        })?;
    }
    Ok(groups)
}

fn gather(
    table: Table,
    layout: &Layout,
    by: &[usize],
    names: &[String],
    options: &Options,
) -> Result<Vec<Group>> {
    let (file, Layout { sizes, results, are_trials, names_columns }) =
        (table.path().display().to_string(), layout);
    let x = if let SizeSource::Column(x) = *sizes { Some(x) } else { None };
    let used = [by, results, x.as_slice()].concat();
    // Each set of labels has a group for each of these.
    let curves = if *are_trials { 1 } else { results.len() };
    let too_many = || Err(format!("{file}: there are over {MOST_GROUPS} groups, the limit").into());
    if curves > MOST_GROUPS {
        return too_many();
    }
    let contexts: Vec<Context> = match curves == results.len() {
        true => results.iter().map(|&y| Context::of(&table, y, &used)).collect(),
        false => vec![Context::none(options.y_name())],
    };
    // A column that was taken for results by default may be a setting.
    let is_guessed = |column| *names_columns && options.y.is_empty() && results.contains(&column);
    let known: Vec<usize> = contexts.iter().flat_map(Context::numbers).collect();
    let mut factors = Factors::among(table.columns(), |column| {
        !options.pool && !known.contains(&column) && (!used.contains(&column) || is_guessed(column))
    });
    let others: Vec<usize> =
        contexts.iter().flat_map(Context::words).chain(factors.columns()).collect();
    let outcomes = results.iter().map(|&y| (y, gaps::accept(options.missing)));
    let numbers: Vec<_> = outcomes
        .chain(x.map(|x| (x, Accept::Positive)))
        .chain(known.iter().map(|&column| (column, Accept::OutcomeOrMissing)))
        .collect();

    let (mut groups, mut places) = (Vec::new(), HashMap::<Vec<String>, usize>::new());
    let mut index = 0;
    let rows = table.read_with(&numbers, by, &others, |row| {
        if groups.len() > MOST_GROUPS {
            return;
        }
        let (labels, mut cells) = row.labels.split_at(by.len());
        let levels = cells.split_off(cells.len() - factors.columns().count()..).unwrap_or_default();
        let mut known = &row.numbers[row.numbers.len() - known.len()..];
        let first = places.get(labels).copied().unwrap_or_else(|| {
            groups.extend(results.iter().zip(&contexts).map(|(&column, context)| {
                let mut parts = labels.to_vec();
                parts.extend(names_columns.then(|| names[column].clone()));
                let name = if parts.is_empty() { "all".to_owned() } else { parts.join(", ") };
                Group { name, rows: Vec::new(), context: context.clone(), skipped: None }
            }));
            *places.entry(labels.to_vec()).or_insert(groups.len() - curves)
        });
        for (result, (&column, &y)) in results.iter().zip(row.numbers).enumerate() {
            let x = match sizes {
                SizeSource::Column(_) => row.numbers[results.len()],
                SizeSource::OfRows(sizes) => sizes.get(index).copied().unwrap_or(f64::NAN),
                SizeSource::OfColumns(sizes) => sizes[result],
            };
            if result == 0 || matches!(sizes, SizeSource::OfColumns(_)) {
                factors.count(first, x, levels);
            }
            let Group { rows, context, .. } = &mut groups[first + result % curves];
            rows.push(Row {
                line: row.line,
                column,
                x,
                y,
                context: context.take(&mut cells, &mut known),
            });
        }
        index += 1;
    })?;

    match (sizes, factors.question(by)) {
        _ if groups.len() > MOST_GROUPS => too_many(),
        (SizeSource::OfRows(sizes), _) if sizes.len() != rows => Err(format!(
            "{file}: --sizes gives {} sizes for {rows} rows; if each column has a size, give \
             --column-sizes",
            sizes.len()
        )
        .into()),
        (_, Some(question)) => Err(format!("{file}: {question}").into()),
        _ => Ok(groups),
    }
}
