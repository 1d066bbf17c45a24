//! The TOML spelling. Every value keeps its file and line.

use std::io::Read;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Given, Kind, MethodSpec, Place, Spec};
use crate::Error;

const LARGEST_FILE: usize = 1 << 20;

impl Spec {
    /// Reads the text of an experiment. `file` names it in errors and, by its stem, in results.
    pub fn parse(text: &str, file: &str) -> Result<Self, Error> {
        let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        Self::read(&parse(text, file)?, &name)
    }

    /// The text of a file that [`parse`](Self::parse) reads as this experiment.
    pub fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(self).map_err(|cause| self.name.place.error(cause))
    }
}

impl MethodSpec {
    /// Reads the `[[optimizer]]` tables of a file, which need hold nothing else. Code that they
    /// name is looked for beside it.
    pub fn parse_all(text: &str, file: &str) -> Result<Vec<Self>, Error> {
        let mut methods = Self::read_all(&parse(text, file)?)?;
        methods.iter_mut().for_each(|method| method.method.locate(&folder_of(file)));
        Ok(methods)
    }
}

/// The text of an experiment file. Of one that is too large, it reads only enough to tell.
pub fn read_file(path: &Path) -> Result<String, Error> {
    let limited = std::fs::File::open(path).map(|file| file.take(LARGEST_FILE as u64 + 1));
    limited.and_then(std::io::read_to_string).map_err(Error::at(path))
}

/// The folder that holds `file`, from the root if that can be found.
pub(crate) fn folder_of(file: &str) -> PathBuf {
    let mut path = std::path::absolute(file).unwrap_or(file.into());
    path.pop();
    path
}

fn parse(text: &str, file: &str) -> Result<Given, Error> {
    if text.len() > LARGEST_FILE {
        return Err(Error::new(format!("{file}: an experiment file may have at most 1 MiB")));
    }
    let lines = Lines { file, newlines: text.match_indices('\n').map(|(at, _)| at).collect() };
    let table = DeTable::parse(text).map_err(|error| {
        let place = lines.place(error.span().map_or(0, |span| span.start));
        place.error(format!("not valid TOML: {}", error.message()))
    })?;
    let kind = lines.table(table.get_ref());
    Ok(Given { key: "the experiment".into(), kind, place: lines.place(0) })
}

struct Lines<'a> {
    file: &'a str,
    newlines: Vec<usize>,
}

impl Lines<'_> {
    fn place(&self, offset: usize) -> Place {
        let line = self.newlines.partition_point(|&newline| newline < offset) + 1;
        Place::new(format!("{}:{line}", self.file))
    }

    fn table(&self, table: &DeTable) -> Kind {
        Kind::Table(table.iter().map(|(key, value)| self.value(key.get_ref(), value)).collect())
    }

    fn value(&self, key: &str, value: &Spanned<DeValue>) -> Given {
        let kind = match value.get_ref() {
            DeValue::String(text) => Kind::Text(text.to_string()),
            DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
                .map_or(Kind::Other, Kind::Whole),
            DeValue::Float(digits) => digits.as_str().parse().map_or(Kind::Other, Kind::Number),
            DeValue::Array(items) => Kind::List(items.iter().map(|i| self.value(key, i)).collect()),
            DeValue::Table(table) => self.table(table),
            DeValue::Boolean(truth) => Kind::Boolean(*truth),
            DeValue::Datetime(_) => Kind::Other,
        };
        Given { key: key.to_owned(), kind, place: self.place(value.span().start) }
    }
}
