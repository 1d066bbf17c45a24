//! A table, apart from how it is printed.

use flatrate_plot::{Drawing, Text, draw_grids};
use flatrate_table::csv_cell;

/// A title, a header and rows of text.
#[derive(Clone, Debug)]
pub struct Table {
    /// The line above it; may be empty.
    pub title: Text,
    /// The names of the columns.
    pub header: Vec<Text>,
    /// The cells, row by row.
    pub rows: Vec<Vec<Text>>,
}

impl Table {
    /// A table with these columns, and no title or rows.
    pub fn new(header: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        Self {
            title: Text::default(),
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Sets the title.
    pub fn title(self, title: impl Into<Text>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a row. A short one is filled with empty cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl Into<Text>>) {
        let cells = cells.into_iter().map(Into::into).chain(std::iter::repeat_with(Text::default));
        self.rows.push(cells.take(self.header.len()).collect());
    }

    /// Drops the columns in which no row has anything.
    pub fn without_empty_columns(mut self) -> Self {
        let filled = |column: usize| {
            self.rows.iter().any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()))
        };
        let kept: Vec<_> =
            (0..self.header.len()).map(|column| self.rows.is_empty() || filled(column)).collect();
        for line in std::iter::once(&mut self.header).chain(&mut self.rows) {
            let mut keep = kept.iter();
            line.retain(|_| keep.next() == Some(&true));
        }
        self
    }

    /// The header, then the rows.
    pub fn lines(&self) -> impl Iterator<Item = &Vec<Text>> {
        std::iter::once(&self.header).chain(&self.rows)
    }

    /// Typesets tables one under another, as a figure. Its CSV has a row for each cell.
    pub fn draw(tables: &[Table]) -> Drawing {
        let mut csv = String::from("table,row,column,value\n");
        for (number, table) in (1..).zip(tables) {
            for (row, cells) in (1..).zip(&table.rows) {
                for (column, cell) in table.header.iter().zip(cells) {
                    let [column, cell] = [column, cell].map(|text| csv_cell(&text.to_string()));
                    csv += &format!("{number},{row},{column},{cell}\n");
                }
            }
        }
        let grids = tables.iter().map(|table| (&table.title, table.lines().collect()));
        Drawing { svg: draw_grids(&Vec::from_iter(grids)), csv, left_out: 0 }
    }
}
