//! Finds a column that tells methods or settings apart, so that they are never pooled in silence.

use std::collections::{BTreeMap, HashMap};

use flatrate_harness::{Course, Record};
use flatrate_table::{Column, Kind};

/// A column with more values is a measurement.
const MOST_LEVELS: usize = 1000;
/// A column that numbers this many rows at each size, one by one, counts trials.
const FEWEST_NUMBERED_TRIALS: usize = 5;
/// Words in the name of a column that tells trials apart.
const TRIALS: &str = "trial seed rep repeat repetition replicate replication fold";
/// Names of columns that say how a trial ended.
const OUTCOMES: &str = "converged success outcome message reason";

/// The columns that may be factors of the table's design.
pub struct Factors {
    names: Vec<String>,
    candidates: Vec<PossibleFactor>,
}

struct PossibleFactor {
    column: usize,
    is_text: bool,
    /// For each value, its rows in each group at each size.
    levels: HashMap<String, BTreeMap<(usize, u64), usize>>,
}

impl Factors {
    pub fn among(columns: &[Column], is_free: impl Fn(usize) -> bool) -> Self {
        let is_measured = |name: &str| {
            let lists = [Record::COLUMNS, Course::COLUMNS, OUTCOMES];
            lists.iter().flat_map(|list| list.split([',', ' '])).any(|known| known == name)
        };
        let counts_trials = |name: &str| {
            let mut words = name.split(|letter: char| !letter.is_alphabetic());
            words.any(|word| TRIALS.split(' ').any(|known| known == word))
        };
        let candidates = columns.iter().enumerate().filter(|(index, Column { name, .. })| {
            let name = name.to_lowercase();
            is_free(*index) && !is_measured(&name) && !counts_trials(&name)
        });
        let candidates = candidates.map(|(column, Column { kind, .. })| PossibleFactor {
            column,
            is_text: *kind == Kind::Text,
            levels: HashMap::new(),
        });
        Self {
            names: columns.iter().map(|column| column.name.clone()).collect(),
            candidates: candidates.collect(),
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.candidates.iter().map(|candidate| candidate.column)
    }

    /// Takes in one row's cells of [`Self::columns`].
    pub fn count(&mut self, group: usize, x: f64, cells: &[String]) {
        for (PossibleFactor { levels, .. }, cell) in self.candidates.iter_mut().zip(cells) {
            if levels.len() <= MOST_LEVELS && !levels.contains_key(cell) {
                levels.insert(cell.clone(), BTreeMap::new());
            }
            if let Some(rows) = levels.get_mut(cell) {
                *rows.entry((group, x.to_bits())).or_default() += 1;
            }
        }
    }

    /// What to ask the user, if some column is a factor that `by` leaves out.
    pub fn question(&self, by: &[usize]) -> Option<String> {
        let factors = self.candidates.iter().filter(|candidate| candidate.is_factor());
        let factor = factors.min_by_key(|factor| (!factor.is_text, factor.levels.len()))?;
        let mut levels: Vec<_> =
            factor.levels.keys().map(|level| format!("`{level:.40}`")).collect();
        levels.sort();
        let more = if levels.len() > 3 { ", …" } else { "" };
        let names = by.iter().chain([&factor.column]).map(|&column| self.names[column].as_str());
        Some(format!(
            "does column `{}` ({}{more}) tell methods or settings apart? One slope through several is \
             the rate of none. Pass --by '{}' to fit them apart, or --pool if all rows are trials of one method",
            self.names[factor.column],
            levels[..levels.len().min(3)].join(", "),
            Vec::from_iter(names).join(","),
        ))
    }
}

impl PossibleFactor {
    /// Whether, in some group, two of its values each have a curve of their own.
    fn is_factor(&self) -> bool {
        if self.levels.len() > MOST_LEVELS || self.numbers_trials() {
            return false;
        }
        // For each group, each value's rows at each size where it has any.
        let mut groups = BTreeMap::<usize, HashMap<&str, Vec<usize>>>::new();
        for (level, cells) in &self.levels {
            for (&(group, _), &rows) in cells {
                groups.entry(group).or_default().entry(level).or_default().push(rows);
            }
        }
        groups.values().any(|levels| {
            let curves = || levels.values().filter(|rows| rows.len() >= 2);
            // A number that was measured, unlike one that was set, falls unevenly on the sizes.
            let is_even = |rows: &&Vec<usize>| {
                rows.len() >= 3 && rows.iter().all(|&a| rows.iter().all(|&b| 3 * a >= 2 * b))
            };
            let even_rows: usize = curves().filter(is_even).flatten().sum();
            let is_set = 10 * even_rows >= 9 * levels.values().flatten().sum::<usize>();
            curves().count() >= 2 && (self.is_text || is_set)
        })
    }

    /// Whether its values are one stem with consecutive numbers, each once at a size.
    fn numbers_trials(&self) -> bool {
        let split = |level: &'_ String| {
            let stem = level.trim_end_matches(|letter: char| letter.is_ascii_digit());
            Some((stem.to_owned(), level[stem.len()..].parse::<u64>().ok()?))
        };
        let Some(mut parts) = self.levels.keys().map(split).collect::<Option<Vec<_>>>() else {
            return false;
        };
        parts.sort();
        parts.len() >= FEWEST_NUMBERED_TRIALS
            && parts[0].1 <= 1
            && parts.windows(2).all(|pair| pair[0].0 == pair[1].0 && pair[0].1 + 1 == pair[1].1)
            && self.levels.values().flat_map(BTreeMap::values).all(|&rows| rows == 1)
    }
}
