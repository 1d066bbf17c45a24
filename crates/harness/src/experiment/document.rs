//! TOML whose every value knows its file and line.

use std::fmt::Display;
use std::rc::Rc;

use flatrate_core::{Domain, Formula, SettingError, Value, unknown_name};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// The names that a formula may use, with their values.
pub(super) type Scope = Vec<(String, f64)>;

#[derive(Clone, Debug)]
pub(super) struct Node {
    file: Rc<str>,
    line: usize,
    pub key: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// A number and its text, which keeps the digits of a 64-bit seed.
    Number(f64, String),
    Text(String),
    Boolean(bool),
    List(Vec<Node>),
    Table(Vec<Node>),
    Other,
}

struct Source {
    file: Rc<str>,
    newlines: Vec<usize>,
}

impl Source {
    fn node(&self, offset: usize, key: &str, kind: Kind) -> Node {
        let line = self.newlines.partition_point(|&newline| newline < offset) + 1;
        Node { file: self.file.clone(), line, key: key.to_owned(), kind }
    }

    fn table(&self, table: &DeTable) -> Kind {
        Kind::Table(table.iter().map(|(key, value)| self.value(key.get_ref(), value)).collect())
    }

    fn value(&self, key: &str, value: &Spanned<DeValue>) -> Node {
        let kind = match value.get_ref() {
            DeValue::String(text) => Kind::Text(text.to_string()),
            DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
                .map_or(Kind::Other, |whole| Kind::Number(whole as f64, whole.to_string())),
            DeValue::Float(digits) => (digits.as_str().parse()).map_or(Kind::Other, |number| {
                Kind::Number(number, Value::Number(number).to_string())
            }),
            DeValue::Array(items) => Kind::List(items.iter().map(|i| self.value(key, i)).collect()),
            DeValue::Table(table) => self.table(table),
            DeValue::Boolean(truth) => Kind::Boolean(*truth),
            DeValue::Datetime(_) => Kind::Other,
        };
        self.node(value.span().start, key, kind)
    }
}

impl Node {
    pub fn parse(text: &str, file: &str) -> Result<Self, Error> {
        let newlines = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let source = Source { file: file.into(), newlines };
        match DeTable::parse(text) {
            Ok(table) => Ok(source.node(0, "the experiment", source.table(table.get_ref()))),
            Err(error) => {
                let place = source.node(error.span().map_or(0, |span| span.start), "", Kind::Other);
                Err(place.error(format!("not valid TOML: {}", error.message())))
            }
        }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(format!("{}:{}: {cause}", self.file, self.line))
    }

    /// Places an error at the line of its key, or else at this table.
    pub fn blame(&self, error: &SettingError) -> Error {
        self.get(&error.key).unwrap_or(self).error(error)
    }

    /// A number at the same place.
    pub fn with_number(&self, number: f64) -> Self {
        Self { kind: Kind::Number(number, Value::Number(number).to_string()), ..self.clone() }
    }

    /// The entries of a table.
    pub fn entries(&self) -> Result<&[Self], Error> {
        match &self.kind {
            Kind::Table(entries) => Ok(entries),
            _ => Err(self.error(format!("`{0}` must be one table: write [{0}]", self.key))),
        }
    }

    /// Refuses a table with any other key.
    pub fn allow_keys(&self, known: &[&str]) -> Result<(), Error> {
        match self.entries()?.iter().find(|entry| !known.contains(&entry.key.as_str())) {
            Some(entry) => Err(entry.error(unknown_name("key", &entry.key, known))),
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    pub fn require(&self, key: &str) -> Result<&Self, Error> {
        let entries = self.entries()?;
        self.get(key).ok_or_else(|| {
            match entries
                .iter()
                .find(|entry| strsim::osa_distance(&entry.key.to_lowercase(), key) <= key.len() / 4)
            {
                Some(entry) => entry.error(unknown_name("key", &entry.key, [key])),
                None => self.error(format!("{} needs `{key}`", self.key)),
            }
        })
    }

    /// The items of a list, or else this value alone.
    pub fn items(&self) -> Result<&[Self], Error> {
        match &self.kind {
            Kind::List(items) if items.is_empty() => {
                Err(self.error(format!("`{}` is empty", self.key)))
            }
            Kind::List(items) => Ok(items),
            _ => Ok(std::slice::from_ref(self)),
        }
    }

    pub fn text(&self) -> Result<&str, Error> {
        match &self.kind {
            Kind::Text(text) => Ok(text),
            _ => Err(self.error(format!("`{}` must be text in quotes", self.key))),
        }
    }

    pub fn boolean(&self) -> Result<bool, Error> {
        match self.kind {
            Kind::Boolean(truth) => Ok(truth),
            _ => Err(self.error(format!("`{}` must be true or false", self.key))),
        }
    }

    /// Text that is fit to name something in a table or a legend.
    pub fn line_of_text(&self, longest: usize) -> Result<String, Error> {
        let text = self.text()?.trim();
        if text.is_empty() || text.chars().count() > longest || text.contains(char::is_control) {
            let key = &self.key;
            return Err(
                self.error(format!("`{key}` must be one line of 1 to {longest} characters"))
            );
        }
        Ok(text.to_owned())
    }

    /// The option that this text names.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T, Error> {
        let text = self.text()?;
        let found = options.iter().find(|(name, _)| *name == text).map(|(_, option)| *option);
        found.ok_or_else(|| self.error(unknown_name(&self.key, text, options.iter().map(|o| o.0))))
    }

    /// A number or a formula, within `domain`. A formula for a whole number is rounded up, unless
    /// it is negative.
    pub fn number(&self, domain: Domain, scope: &Scope) -> Result<f64, Error> {
        let check = |number| domain.check(&self.key, &Value::Number(number)).map(|()| number);
        match &self.kind {
            Kind::Number(number, _) => check(*number).map_err(|error| self.error(error)),
            Kind::Text(text) => {
                let (names, values): (Vec<&str>, Vec<f64>) =
                    scope.iter().map(|(name, value)| (name.as_str(), *value)).unzip();
                let formula = Formula::parse(text, &names).map_err(|error| self.error(error))?;
                let exact = formula.evaluate(&values);
                let whole = matches!(domain, Domain::Whole(..)) && exact >= 0.0;
                // The slack keeps 0.1 * 30 from becoming 4.
                let number = if whole { (exact * (1.0 - 1e-14)).ceil() } else { exact };
                check(number).map_err(|error| {
                    let used = (0..names.len()).filter(|&index| formula.uses(index));
                    let at: String =
                        used.map(|i| format!(", {} = {}", names[i], values[i])).collect();
                    self.error(format!("{error} (from \"{text}\"{at})"))
                })
            }
            _ => {
                Err(self.error(format!("`{}` must be {domain}, or a formula in quotes", self.key)))
            }
        }
    }

    /// The number at `key` of this table, if it is there.
    pub fn number_at(
        &self,
        key: &str,
        domain: Domain,
        scope: &Scope,
    ) -> Result<Option<f64>, Error> {
        self.get(key).map(|node| node.number(domain, scope)).transpose()
    }

    /// The value of a setting with this domain.
    pub fn value(&self, domain: Domain, scope: &Scope) -> Result<Value, Error> {
        match domain {
            Domain::Formula => Ok(self.text()?.into()),
            Domain::Vector => {
                let numbers = self.items()?.iter().map(|item| item.number(Domain::Real, scope));
                numbers.collect::<Result<_, _>>().map(Value::Vector)
            }
            _ => self.number(domain, scope).map(Value::Number),
        }
    }

    /// A number or text as the user wrote it.
    pub fn written(&self) -> &str {
        match &self.kind {
            Kind::Number(_, text) | Kind::Text(text) => text,
            _ => "…",
        }
    }
}
