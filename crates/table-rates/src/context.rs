//! What a table's other columns tell about how its trials were run.

use flatrate_core::Status;
use flatrate_rates::{AtSize, Observation};
use flatrate_table::Table;

use crate::Options;
use crate::caps::{Cap, Hint};
use crate::groups::Row;

/// The columns that are read beside x and y, each with its role.
#[derive(Clone)]
pub struct Context {
    /// The name of y.
    measured: String,
    columns: Vec<(Role, usize, String)>,
}

/// All but hints are columns of flatrate's own `trials.csv`.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Status,
    Start,
    Earlier,
    Last,
    Arrival,
    Radius,
    KnownRate,
    Separation,
    Hint(Hint),
}

impl Role {
    fn is_text(self) -> bool {
        matches!(self, Self::Status | Self::Hint(_))
    }
}

impl Context {
    /// `used` are the columns that the user has named, `y` among them.
    pub fn of(table: &Table, y: usize, used: &[usize]) -> Self {
        let name = |column: usize| table.columns()[column].name.clone();
        let measured = name(y).to_lowercase();
        let earlier = measured.replacen("error_", "earlier_", 1);
        let is_ours = table.find("earlier_selected").is_ok()
            && (earlier != measured && table.find(&earlier).is_ok()
                || measured.ends_with("_to_radius"));
        let roles: Vec<(Role, usize)> = if is_ours {
            let ours = [
                (Role::Status, "status"),
                (Role::Start, "error_start"),
                (Role::Earlier, &earlier),
                (Role::Last, "error_last"),
                (Role::Arrival, "steps_to_radius"),
                (Role::Radius, "radius"),
                (Role::KnownRate, "known_rate"),
                (Role::Separation, "separation"),
            ];
            ours.iter().filter_map(|&(role, name)| Some((role, table.find(name).ok()?))).collect()
        } else {
            let others = (0..table.columns().len()).filter(|column| !used.contains(column));
            others
                .filter_map(|column| Some((Role::Hint(Hint::of(&name(column))?), column)))
                .collect()
        };
        let columns = roles.into_iter().map(|(role, column)| (role, column, name(column)));
        Self { measured: name(y), columns: columns.collect() }
    }

    /// For a row of many trials, whose other cells describe no one of them.
    pub fn none(measured: &str) -> Self {
        Self { measured: measured.to_owned(), columns: Vec::new() }
    }

    /// The columns to read as text, since they may hold anything. They come first.
    pub fn words(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(|column| column.0.is_text()).map(|column| column.1)
    }

    /// The columns to read as numbers, which is several times quicker.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(|column| !column.0.is_text()).map(|column| column.1)
    }

    /// Takes this context's cells from the front of a row's `words` and `numbers`. A cell without
    /// a number gives NaN, and a word that marks a capped run gives 1.
    pub fn take(&self, words: &mut &[String], numbers: &mut &[f64]) -> Vec<f64> {
        let count = self.words().count();
        let cells = words.split_off(..count).unwrap_or_default();
        let numbers = numbers.split_off(..self.columns.len() - count).unwrap_or_default();
        let number = |((role, ..), cell): (&(Role, _, _), &String)| match role {
            Role::Status => f64::from(cell == Status::StepCap.name()),
            Role::Hint(Hint::Converged) => f64::from(Hint::says_no(cell)),
            _ => cell.replace(',', ".").parse().unwrap_or(f64::NAN),
        };
        self.columns.iter().zip(cells).map(number).chain(numbers.iter().copied()).collect()
    }

    fn get(&self, role: Role, row: &Row) -> Option<f64> {
        let place = self.columns.iter().position(|column| column.0 == role)?;
        Some(row.context[place]).filter(|number| *number >= 0.0)
    }

    /// The trials at each size of one group's rows, which are in ascending order of size, and the
    /// sign of any cap in them.
    pub fn sizes(&self, rows: &[Row], options: &Options) -> (Vec<AtSize>, Option<String>) {
        let hints =
            self.columns.iter().enumerate().filter_map(|(place, (role, _, name))| match role {
                Role::Hint(hint) => Some((*hint, place, name.as_str())),
                _ => None,
            });
        let hints: Vec<_> = hints.collect();
        // flatrate's own columns say outright which runs were capped.
        let may_hide_cap = !options.budget && hints.len() == self.columns.len();
        let cap = may_hide_cap
            .then(|| Cap::find(rows, &self.measured, &hints, options.quantity()))
            .flatten();
        let is_chosen = rows.iter().any(|row| self.get(Role::Last, row) != Some(row.y));
        let observe = |row: &Row| match &cap {
            Some(cap) if (cap.holds)(row) => cap.observe(row.y),
            _ => Observation {
                value: row.y,
                start: self.get(Role::Start, row),
                capped: self.get(Role::Status, row) == Some(1.0),
                earlier: self.get(Role::Earlier, row).unwrap_or(row.y),
                arrival: self.get(Role::Arrival, row).filter(|_| is_chosen),
            },
        };
        let sizes = rows.chunk_by(|a, b| a.x == b.x).map(|rows| AtSize {
            x: rows[0].x,
            trials: rows.iter().map(observe).collect(),
            radius: self.get(Role::Radius, &rows[0]),
            known_rate: self.get(Role::KnownRate, &rows[0]),
            separation: self.get(Role::Separation, &rows[0]),
        });
        (sizes.collect(), cap.map(|cap| cap.sign))
    }
}
