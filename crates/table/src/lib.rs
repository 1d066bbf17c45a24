//! Reads CSV, TSV and `.npy` tables as people save them.
//!
//! [`Table::open`] looks at the first rows to find the separator, the decimal mark, the header and
//! what each column holds. [`Table::read`] then streams the rows, so the reader's own memory does
//! not grow with the file. Below the header, only empty rows and comments are ever skipped.
//! What could be read in two ways is refused, until a [`Format`] settles it.
//!
//! ```
//! use flatrate_table::{Accept, Table};
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, "Results\n\nN;Error\n100;0,5\n400;0,25\n")?;
//!
//! let table = Table::open(file.path())?;
//! let error = table.find("error")?;
//! let mut errors = Vec::new();
//! table.read(&[(error, Accept::Finite)], &[], |row| errors.push(row.numbers[0]))?;
//! assert_eq!(errors, [0.5, 0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod column;
mod dialect;
mod error;
mod foreign;
mod format;
mod frame;
mod header;
mod npy;
mod parse;
mod records;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use cell::{Accept, GAP_ADVICE, csv_cell};
pub use column::{Column, Kind};
pub use dialect::SAMPLE_ROWS;
use error::Fault;
pub use error::TableError;
pub use format::{Format, HashLines, Header, Mark, Separator};
pub use frame::Cells;

/// The most columns in a table.
pub const MOST_COLUMNS: usize = 50_000;
/// The most bytes in one row of a text file.
pub const LONGEST_ROW: usize = 2 << 20;
/// The most numbers that one read delivers: 16 GB of them.
pub const MOST_NUMBERS: usize = 2_000_000_000;

/// An open file whose columns are known, and whose rows have yet to be read.
pub struct Table {
    path: PathBuf,
    columns: Vec<Column>,
    body: Body,
}

enum Body {
    Text(text::Body),
    Npy(npy::Body),
    Frame(frame::Body),
}

/// The requested cells of one row, in the order of the request.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The line on which the row starts, from 1; in a `.npy` file, its number.
    pub line: usize,
    /// The numbers.
    pub numbers: &'a [f64],
    /// The labels: trimmed, in Unicode's composed form, and never empty unless they are optional.
    pub labels: &'a [String],
}

/// What to read from each row.
#[derive(Clone, Copy)]
struct Request<'a> {
    columns: &'a [Column],
    numbers: &'a [(usize, Accept)],
    labels: &'a [usize],
    /// How many of the labels, from the first, every row must have.
    required: usize,
}

impl Table {
    /// Opens a file or a pipe. The content decides the format, not the extension.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, TableError> {
        Self::open_as(path, Format::default())
    }

    /// The same, for text that is written in this `format`.
    pub fn open_as(path: impl AsRef<Path>, format: Format) -> Result<Self, TableError> {
        let path = path.as_ref();
        let (columns, body) = open(path, format).map_err(|fault| fault.in_file(path))?;
        Ok(Self { path: path.to_owned(), columns, body })
    }

    /// Takes columns that are in memory, each with its name, or else its position from 0. Messages call the table
    /// `name`, and count its rows as lines.
    pub fn from_columns(
        name: &str,
        columns: Vec<(Option<String>, Cells)>,
    ) -> Result<Self, TableError> {
        let (columns, body) =
            frame::Body::open(columns).map_err(|fault| fault.in_file(name.as_ref()))?;
        Ok(Self { path: name.into(), columns, body: Body::Frame(body) })
    }

    /// The file, or the name that was given to the columns.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns, in the file's order. Without a header they are named `1`, `2` and so on.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the column called `name`, in any letter case.
    pub fn find(&self, name: &str) -> Result<usize, TableError> {
        column::find(&self.columns, name).map_err(|fault| fault.in_file(&self.path))
    }

    /// An error that names this file.
    pub fn refusal(&self, cause: impl Into<String>) -> TableError {
        Fault::new(cause).in_file(&self.path)
    }

    /// Shows `visit` the given columns of every row, in order, and returns the number of rows,
    /// which is at least one. Stops at the first bad cell. Other columns may hold anything.
    ///
    /// # Panics
    /// If an index is not that of a column.
    pub fn read(
        self,
        numbers: &[(usize, Accept)],
        labels: &[usize],
        visit: impl FnMut(Row),
    ) -> Result<usize, TableError> {
        self.read_with(numbers, labels, &[], visit)
    }

    /// As [`Self::read`], with `optional` columns after the labels. Their cells may hold anything.
    pub fn read_with(
        self,
        numbers: &[(usize, Accept)],
        labels: &[usize],
        optional: &[usize],
        mut visit: impl FnMut(Row),
    ) -> Result<usize, TableError> {
        let (required, labels) = (labels.len(), &[labels, optional].concat());
        let request = Request { columns: &self.columns, numbers, labels, required };
        let rows = match self.body {
            Body::Text(body) => body.read(request, &mut visit),
            Body::Npy(body) => body.read(request, &mut visit),
            Body::Frame(body) => body.read(request, &mut visit),
        };
        rows.map_err(|fault| fault.in_file(&self.path))
    }
}

fn open(path: &Path, format: Format) -> Result<(Vec<Column>, Body), Fault> {
    let mut file = File::open(path)?;
    let head = read_head(&mut file)?;
    if head.starts_with(npy::MAGIC) {
        if format.header.is_some_and(|header| header != Header::Absent) {
            return Err(Fault::new("a .npy array has no header row"));
        }
        npy::Body::open(file, &head).map(|(columns, body)| (columns, Body::Npy(body)))
    } else {
        foreign::refuse(&head)?;
        text::Body::open(file, head, format).map(|(columns, body)| (columns, Body::Text(body)))
    }
}

fn read_head(source: impl Read) -> Result<Vec<u8>, Fault> {
    let mut head = Vec::new();
    source.take(LONGEST_ROW as u64).read_to_end(&mut head)?;
    Ok(head)
}

fn check_width(columns: usize) -> Result<(), Fault> {
    let refusal = || format!("there are {columns} columns, and the limit is {MOST_COLUMNS}");
    (columns <= MOST_COLUMNS).then_some(()).ok_or_else(|| Fault::new(refusal()))
}

fn check_size(rows: usize, request: Request) -> Result<(), Fault> {
    let refusal = || format!("there are more than {MOST_NUMBERS} numbers to read, the limit");
    let fits = rows.saturating_mul(request.numbers.len()) <= MOST_NUMBERS;
    fits.then_some(()).ok_or_else(|| Fault::new(refusal()))
}
