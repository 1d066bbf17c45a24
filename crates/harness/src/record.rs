use std::fmt;

use flatrate_core::{Seed, Status};
use serde::{Deserialize, Serialize};

use crate::Purpose;

/// What one run of one method on one trial gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// Why it ended.
    pub status: Status,
    /// The steps taken.
    pub steps: usize,
    /// The passes spent.
    pub passes: f64,
    /// The least error of any iterate, which needs the truth to find.
    pub error_best: f64,
    /// The error of the iterate of least validation loss, or of the last without a hold-out.
    pub error_selected: f64,
    /// The error of the last iterate.
    pub error_last: f64,
    /// When the error first fell to the radius, interpolated in log error; infinite if never.
    pub steps_to_radius: f64,
    /// The passes spent on the first iterate within the radius; infinite if there is none.
    pub passes_to_radius: f64,
    /// The step of the selected iterate.
    pub step_selected: usize,
    /// Absent in results of format 1.
    pub course: Option<Course>,
}

/// The errors on the way, which tell whether the start or the cap set the final ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Course {
    /// The error of the start.
    pub error_start: f64,
    /// The best, selected and last errors that three quarters of the cap would have given; the
    /// final ones if no cap ended the run.
    pub earlier: [f64; 3],
}

impl Course {
    /// The names of the comma-separated fields that `Display` writes.
    pub const COLUMNS: &str = "error_start,earlier_best,earlier_selected,earlier_last";

    /// One of the three earlier errors.
    pub fn earlier(&self, kind: ErrorKind) -> f64 {
        let [best, selected, last] = self.earlier;
        match kind {
            ErrorKind::Best => best,
            ErrorKind::Selected => selected,
            ErrorKind::Last => last,
        }
    }

    fn parse<'a>(mut fields: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut next = || fields.next()?.parse().ok();
        Some(Self { error_start: next()?, earlier: [next()?, next()?, next()?] })
    }
}

impl fmt::Display for Course {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [best, selected, last] = self.earlier;
        write!(formatter, "{:?},{best:?},{selected:?},{last:?}", self.error_start)
    }
}

/// Which iterate's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ErrorKind {
    /// The one of least validation loss: what a user can really get.
    Selected,
    /// The one nearest to the truth: what the theorems bound.
    Best,
    /// The last.
    Last,
}

impl Record {
    /// The names of the comma-separated fields that `Display` writes.
    pub const COLUMNS: &str = "status,steps,passes,error_best,error_selected,error_last,\
        steps_to_radius,passes_to_radius,step_selected";

    /// One of the three errors.
    pub fn error(&self, kind: ErrorKind) -> f64 {
        match kind {
            ErrorKind::Selected => self.error_selected,
            ErrorKind::Best => self.error_best,
            ErrorKind::Last => self.error_last,
        }
    }

    /// The fields that [`parse`](Self::parse) reads.
    pub(crate) fn logged(&self) -> impl fmt::Display {
        fmt::from_fn(move |formatter| {
            write!(formatter, "{self}")?;
            self.course.map_or(Ok(()), |course| write!(formatter, ",{course}"))
        })
    }

    /// Reads the fields of [`Self::COLUMNS`], then any of [`Course::COLUMNS`].
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split(',').peekable();
        let record = Self {
            status: Status::from_name(fields.next()?)?,
            steps: fields.next()?.parse().ok()?,
            passes: fields.next()?.parse().ok()?,
            error_best: fields.next()?.parse().ok()?,
            error_selected: fields.next()?.parse().ok()?,
            error_last: fields.next()?.parse().ok()?,
            steps_to_radius: fields.next()?.parse().ok()?,
            passes_to_radius: fields.next()?.parse().ok()?,
            step_selected: fields.next()?.parse().ok()?,
            course: if fields.peek().is_some() { Some(Course::parse(&mut fields)?) } else { None },
        };
        fields.next().is_none().then_some(record)
    }
}

/// The fields of [`Record::COLUMNS`], each with the digits that read back exactly.
impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{},{},{},{:?},{:?},{:?},{:?},{},{}",
            self.status.name(),
            self.steps,
            self.passes,
            self.error_best,
            self.error_selected,
            self.error_last,
            self.steps_to_radius,
            self.passes_to_radius,
            self.step_selected
        )
    }
}

/// A fingerprint of every setting that a run depends on, but for its trial number. Labels, the
/// order of the methods and the other sizes are no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Key(u128);

impl Key {
    pub(crate) fn of(text: &str) -> Self {
        let bytes = Seed::new(0).child(text).bytes();
        Self(u128::from_be_bytes(std::array::from_fn(|index| bytes[index])))
    }

    pub(crate) fn for_purpose(self, purpose: Purpose) -> Self {
        match purpose {
            Purpose::Measuring => self,
            Purpose::Tuning => Self(!self.0),
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32).map(Self)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for Key {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a key has 32 hexadecimal digits")
    }
}
