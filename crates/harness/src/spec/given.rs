//! Values as their author gave them, each with its place for errors.

use std::fmt::Display;

use flatrate_core::{Domain, Formula, Value, unknown_name};
use serde::{Serialize, Serializer};

use crate::Error;

/// The names that a formula may use, with their values.
pub(crate) type Scope = Vec<(String, f64)>;

/// Where something was written, such as `mine.toml:12`. The default is nowhere.
#[derive(Clone, Debug, Default)]
pub struct Place(Option<String>);

impl Place {
    /// The place that errors will begin with.
    pub fn new(text: impl Into<String>) -> Self {
        Self(Some(text.into()))
    }

    /// An error here.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(self.0.as_ref().map_or(cause.to_string(), |place| format!("{place}: {cause}")))
    }

    /// A value here.
    pub fn holding<T>(&self, value: T) -> At<T> {
        At { value, place: self.clone() }
    }
}

/// A value and its place.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct At<T> {
    /// The value.
    pub value: T,
    /// Where it was written.
    #[serde(skip)]
    pub place: Place,
}

impl<T> From<T> for At<T> {
    fn from(value: T) -> Self {
        Place::default().holding(value)
    }
}

/// The value of a key. What it means depends on the key's [`Domain`]: text may be a formula, and a
/// list may be a grid or a vector.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Given {
    /// The key; for an item of a list, the list's.
    #[serde(skip)]
    pub key: String,
    /// The value.
    pub kind: Kind,
    /// Where it was written.
    #[serde(skip)]
    pub place: Place,
}

/// What a [`Given`] holds.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Kind {
    /// A whole number with all its digits, which a seed needs.
    Whole(i128),
    /// Any other number.
    Number(f64),
    /// Text, or a formula.
    Text(String),
    /// True or false.
    Boolean(bool),
    /// Several values.
    List(Vec<Given>),
    /// Values by key, such as those of a range.
    #[serde(serialize_with = "write_table")]
    Table(Vec<Given>),
    /// Something that no key takes, such as a date.
    Other,
}

pub(super) fn write_table<S: Serializer>(
    table: &[Given],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(table.iter().map(|given| (&given.key, given)))
}

impl Given {
    /// A value that a program gives.
    pub fn new(key: &str, kind: Kind) -> Self {
        Self { key: key.to_owned(), kind, place: Place::default() }
    }

    pub(crate) fn error(&self, cause: impl Display) -> Error {
        self.place.error(cause)
    }

    /// The entries of a table.
    pub(crate) fn entries(&self) -> Result<&[Self], Error> {
        match &self.kind {
            Kind::Table(entries) => Ok(entries),
            _ => Err(self.error(format!("`{0}` must be one table: write [{0}]", self.key))),
        }
    }

    /// Refuses a table with any other key.
    pub(crate) fn allow_keys(&self, known: &[&str]) -> Result<(), Error> {
        match self.entries()?.iter().find(|entry| !known.contains(&entry.key.as_str())) {
            Some(entry) => Err(entry.error(unknown_name("key", &entry.key, known))),
            None => Ok(()),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Self, Error> {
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

    /// What `read` makes of the value at `key` of this table, if there is one.
    pub(crate) fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(key).map(read).transpose()
    }

    /// The same for each of the [`items`](Self::items) at `key`.
    pub(crate) fn read_each<T>(
        &self,
        key: &str,
        read: impl Fn(&Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.get(key).map_or(Ok(&[][..]), Self::items)?.iter().map(read).collect()
    }

    /// The items of a list, or else this value alone.
    pub(crate) fn items(&self) -> Result<&[Self], Error> {
        match &self.kind {
            Kind::List(items) if items.is_empty() => {
                Err(self.error(format!("`{}` is empty", self.key)))
            }
            Kind::List(items) => Ok(items),
            _ => Ok(std::slice::from_ref(self)),
        }
    }

    pub(crate) fn text(&self) -> Result<&str, Error> {
        match &self.kind {
            Kind::Text(text) => Ok(text),
            _ => Err(self.error(format!("`{}` must be text in quotes", self.key))),
        }
    }

    pub(crate) fn boolean(&self) -> Result<bool, Error> {
        match self.kind {
            Kind::Boolean(truth) => Ok(truth),
            _ => Err(self.error(format!("`{}` must be true or false", self.key))),
        }
    }

    /// Text that is fit to name something in a table or a legend.
    pub(crate) fn line_of_text(&self, longest: usize) -> Result<String, Error> {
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
    pub(crate) fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T, Error> {
        let text = self.text()?;
        let found = options.iter().find(|(name, _)| *name == text).map(|(_, option)| *option);
        found.ok_or_else(|| self.error(unknown_name(&self.key, text, options.iter().map(|o| o.0))))
    }

    /// A number or a formula, within `domain`. A formula for a whole number is rounded up, unless
    /// it is negative.
    pub(crate) fn number(&self, domain: Domain, scope: &Scope) -> Result<f64, Error> {
        let check = |number| domain.check(&self.key, &Value::Number(number)).map(|()| number);
        match &self.kind {
            Kind::Whole(whole) => check(*whole as f64).map_err(|error| self.error(error)),
            Kind::Number(number) => check(*number).map_err(|error| self.error(error)),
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

    /// A [`number`](Self::number) that depends on no variable.
    pub(crate) fn constant(&self, domain: Domain) -> Result<f64, Error> {
        self.number(domain, &Vec::new())
    }

    /// The value of a setting with this domain.
    pub(crate) fn value(&self, domain: Domain, scope: &Scope) -> Result<Value, Error> {
        match domain {
            Domain::Any => match &self.kind {
                Kind::Boolean(truth) => Ok((*truth).into()),
                Kind::Text(text) => {
                    Ok(self.number(Domain::Real, scope).map_or(text.as_str().into(), Value::Number))
                }
                _ => self.value(Domain::Real, scope),
            },
            Domain::Boolean => Ok(self.boolean()?.into()),
            Domain::Choice(_) | Domain::Text | Domain::Formula => Ok(self.text()?.into()),
            Domain::Vector => {
                let numbers = self.items()?.iter().map(|item| item.number(Domain::Real, scope));
                numbers.collect::<Result<_, _>>().map(Value::Vector)
            }
            _ => self.number(domain, scope).map(Value::Number),
        }
    }

    /// A single value, as it stands in a label.
    pub(crate) fn written(&self) -> String {
        match &self.kind {
            Kind::Whole(whole) => whole.to_string(),
            Kind::Number(number) => Value::Number(*number).to_string(),
            Kind::Text(text) => text.clone(),
            Kind::Boolean(truth) => truth.to_string(),
            _ => "…".into(),
        }
    }
}
