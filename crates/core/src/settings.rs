use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

/// The value of a setting. Formulas in n and d are numbers by the time they get here.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, whole or not.
    Number(f64),
    /// A list of numbers.
    Vector(Vec<f64>),
    /// Text, such as a step rule or the name of a choice.
    Text(String),
    /// True or false.
    Boolean(bool),
}

impl Value {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<Vec<f64>> for Value {
    fn from(vector: Vec<f64>) -> Self {
        Self::Vector(vector)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if number.is_normal() && number.abs().log10().abs() > 15.0 => {
                write!(formatter, "{number:e}")
            }
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Vector(vector) => write!(formatter, "{vector:?}"),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::Boolean(truth) => write!(formatter, "{truth}"),
        }
    }
}

/// The values that a setting may take. Numbers must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// Any number.
    Real,
    /// A number above the bound.
    Above(f64),
    /// A number no less than the bound.
    AtLeast(f64),
    /// A number in the interval (a, b].
    LeftOpen(f64, f64),
    /// A number in the interval [a, b).
    RightOpen(f64, f64),
    /// A whole number between the bounds, both included.
    Whole(usize, usize),
    /// A list of numbers.
    Vector,
    /// True or false.
    Boolean,
    /// One of these words; by default the first.
    Choice(&'static [&'static str]),
    /// Any text.
    Text,
    /// The text of a [`Formula`](crate::Formula) that the method evaluates itself. Numbers of any
    /// name may be set beside it, as its constants.
    Formula,
    /// A number, a boolean or text. Text that is a formula in n and d counts as its number.
    Any,
}

impl Domain {
    /// A number above 0.
    pub const POSITIVE: Self = Self::Above(0.0);

    /// Refuses a value outside the domain.
    pub fn check(self, key: &str, value: &Value) -> Result<(), SettingError> {
        let holds = match (self, value) {
            (_, Value::Number(x)) if !x.is_finite() => false,
            (Self::Any, _)
            | (Self::Real, Value::Number(_))
            | (Self::Boolean, Value::Boolean(_))
            | (Self::Text | Self::Formula, Value::Text(_)) => true,
            (Self::Choice(words), Value::Text(word)) => words.contains(&word.as_str()),
            (Self::Above(bound), &Value::Number(x)) => x > bound,
            (Self::AtLeast(bound), &Value::Number(x)) => x >= bound,
            (Self::LeftOpen(low, high), &Value::Number(x)) => low < x && x <= high,
            (Self::RightOpen(low, high), &Value::Number(x)) => low <= x && x < high,
            (Self::Whole(low, high), Value::Number(x)) => {
                x.fract() == 0.0 && (low as f64..=high as f64).contains(x)
            }
            (Self::Vector, Value::Vector(xs)) => !xs.is_empty() && xs.iter().all(|x| x.is_finite()),
            _ => false,
        };
        let refusal = || SettingError::new(key, format!("`{key}` must be {self}, but is {value}"));
        holds.then_some(()).ok_or_else(refusal)
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real => write!(formatter, "a finite number"),
            Self::Above(bound) => write!(formatter, "a number above {bound}"),
            Self::AtLeast(bound) => write!(formatter, "a number of at least {bound}"),
            Self::LeftOpen(low, high) => write!(formatter, "a number in ({low}, {high}]"),
            Self::RightOpen(low, high) => write!(formatter, "a number in [{low}, {high})"),
            Self::Whole(low, high) => write!(formatter, "a whole number from {low} to {high}"),
            Self::Vector => write!(formatter, "a list of finite numbers"),
            Self::Boolean => write!(formatter, "true or false"),
            Self::Choice(words) => write!(formatter, "one of {}", words.join(", ")),
            Self::Text => write!(formatter, "text"),
            Self::Formula => write!(formatter, "a formula"),
            Self::Any => write!(formatter, "a number, true or false, or text"),
        }
    }
}

/// A setting that a model or method accepts.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Its key in an experiment file.
    pub name: Cow<'static, str>,
    /// The values it may take.
    pub domain: Domain,
    /// Its value when it is not given.
    pub default: Option<Value>,
    /// What it means, for `flatrate list`.
    pub help: &'static str,
}

impl Setting {
    /// A number with a default.
    pub const fn new(name: &'static str, domain: Domain, default: f64, help: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), domain, default: Some(Value::Number(default)), help }
    }

    /// True or false, with a default.
    pub const fn boolean(name: &'static str, default: bool, help: &'static str) -> Self {
        let name = Cow::Borrowed(name);
        Self { name, domain: Domain::Boolean, default: Some(Value::Boolean(default)), help }
    }

    /// A setting that is absent unless given, or a [`Domain::Choice`].
    pub const fn optional(name: &'static str, domain: Domain, help: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), domain, default: None, help }
    }

    /// What a constructor gets when the setting is not given.
    pub fn default_value(&self) -> Option<Value> {
        match (&self.default, self.domain) {
            (None, Domain::Choice(&[first, ..])) => Some(first.into()),
            (default, _) => default.clone(),
        }
    }
}

/// Values by name. A constructor gets them checked, with the defaults filled in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(BTreeMap<String, Value>);

impl Settings {
    /// These settings and one more, which replaces any of the same name.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    /// The value of `key`, if it has one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// All settings, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// A number; an error if it is absent. Use `.ok()` for an optional one.
    pub fn number(&self, key: &str) -> Result<f64, SettingError> {
        self.get(key).and_then(Value::as_number).ok_or_else(|| SettingError::missing(key))
    }

    /// A whole number; an error if it is absent.
    pub fn whole(&self, key: &str) -> Result<usize, SettingError> {
        self.number(key).map(|number| number as usize)
    }

    /// A list of numbers; an error if it is absent.
    pub fn vector(&self, key: &str) -> Result<&[f64], SettingError> {
        match self.get(key) {
            Some(Value::Vector(vector)) => Ok(vector),
            _ => Err(SettingError::missing(key)),
        }
    }

    /// True or false; an error if it is absent.
    pub fn boolean(&self, key: &str) -> Result<bool, SettingError> {
        match self.get(key) {
            Some(Value::Boolean(truth)) => Ok(*truth),
            _ => Err(SettingError::missing(key)),
        }
    }

    /// Text; an error if it is absent.
    pub fn text(&self, key: &str) -> Result<&str, SettingError> {
        match self.get(key) {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(SettingError::missing(key)),
        }
    }
}

impl<const N: usize> From<[(&str, f64); N]> for Settings {
    fn from(numbers: [(&str, f64); N]) -> Self {
        numbers.into_iter().fold(Self::default(), |all, (key, number)| all.with(key, number))
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.iter().map(|(key, value)| format!("{key}={value}")).collect();
        formatter.write_str(&pairs.join(" "))
    }
}

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingError {
    /// The key at fault, by which the caller finds its line.
    pub key: String,
    /// The cause and, where there is one, the likely fix.
    pub message: String,
}

impl SettingError {
    /// An error about `key`.
    pub fn new(key: &str, message: impl Into<String>) -> Self {
        Self { key: key.to_owned(), message: message.into() }
    }

    fn missing(key: &str) -> Self {
        Self::new(key, format!("`{key}` is missing"))
    }
}

impl fmt::Display for SettingError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SettingError {}
