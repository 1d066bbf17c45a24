//! Columns that are already in memory, as a data frame's are.

use crate::error::Fault;
use crate::{Column, Kind, Mark, Request, Row, SAMPLE_ROWS, check_size, check_width};

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Cells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// Read as a file's cells are.
    Text(Vec<String>),
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Text(texts) => texts.len(),
        }
    }

    fn text(&self, row: usize) -> String {
        match self {
            Self::Numbers(numbers) if numbers[row].is_nan() => String::new(),
            Self::Numbers(numbers) => numbers[row].to_string(),
            Self::Text(texts) => texts[row].trim().to_owned(),
        }
    }
}

pub(crate) struct Body(Vec<Cells>);

impl Body {
    pub fn open(named: Vec<(Option<String>, Cells)>) -> Result<(Vec<Column>, Self), Fault> {
        check_width(named.len())?;
        let rows = named.first().map_or(0, |(_, cells)| cells.len());
        if rows == 0 || named.iter().any(|(_, cells)| cells.len() != rows) {
            return Err(Fault::new("it must have rows, and as many in each column"));
        }
        let column = |((name, cells), number): ((Option<String>, Cells), usize)| {
            let kind = name.as_ref().map_or(Kind::Numbers, |name| {
                let first = Vec::from_iter((0..rows.min(SAMPLE_ROWS)).map(|row| cells.text(row)));
                Kind::of(name, number, first.iter().map(String::as_str))
            });
            (
                Column {
                    is_named: name.is_some(),
                    name: name.unwrap_or((number - 1).to_string()),
                    kind,
                },
                cells,
            )
        };
        let (columns, cells) = named.into_iter().zip(1..).map(column).unzip();
        Ok((columns, Self(cells)))
    }

    pub fn read(self, request: Request, visit: &mut impl FnMut(Row)) -> Result<usize, Fault> {
        let rows = self.0[0].len();
        check_size(rows, request)?;
        let mut numbers = vec![0.0; request.numbers.len()];
        for row in 0..rows {
            let place =
                |fault: Fault, column| fault.on_line(row + 1).in_column(request.columns, column);
            for (number, &(column, accept)) in numbers.iter_mut().zip(request.numbers) {
                let read = match &self.0[column] {
                    Cells::Numbers(cells) if accept.admits(cells[row]) => Ok(cells[row]),
                    Cells::Numbers(cells) => {
                        Err(accept.refusal(cells[row], &cells[row].to_string()))
                    }
                    Cells::Text(cells) => match crate::cell::boolean(cells[row].trim()) {
                        Some(truth) => Ok(f64::from(truth)),
                        None => Mark::Point.read(cells[row].trim(), accept),
                    },
                };
                *number = read.map_err(|fault| place(fault, column))?;
            }
            let labels =
                Vec::from_iter(request.labels.iter().map(|&column| self.0[column].text(row)));
            if let Some(empty) = labels[..request.required].iter().position(String::is_empty) {
                return Err(place(Fault::new("the label is missing"), request.labels[empty]));
            }
            visit(Row { line: row + 1, numbers: &numbers, labels: &labels });
        }
        Ok(rows)
    }
}
