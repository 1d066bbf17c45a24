//! The things that a panel can show.

use crate::geometry::Point;
use crate::text::Text;

/// Points, how to draw them, and their legend entry. One with an empty label has no entry.
#[derive(Clone, Debug)]
pub struct Series {
    pub(crate) kind: Kind,
    pub(crate) label: Text,
    pub(crate) detail: Text,
    pub(crate) ink: Ink,
    pub(crate) dashes: Option<(u32, u32)>,
    pub(crate) points: Vec<Point>,
    pub(crate) band: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Line,
    Steps,
    Guide,
    Level,
    Diamond,
    Cells,
}

/// What decides a series' colour and marker.
#[derive(Clone, Debug, PartialEq)]
pub enum Ink {
    /// The same key looks the same throughout a figure, and a method's name in every figure.
    Key(String),
    /// One of an ordered family: its index and their number.
    Shade(usize, usize),
    Neutral,
    Red,
    /// One of a map's two tints.
    Tint(bool),
}

impl Series {
    fn new(kind: Kind, label: Text, ink: Ink, points: impl IntoIterator<Item = Point>) -> Self {
        let dashes = matches!(kind, Kind::Guide | Kind::Level).then_some((42, 26));
        let points = points.into_iter().collect();
        Self { kind, label, detail: Text::default(), ink, dashes, points, band: Vec::new() }
    }

    /// A line with markers. Its label decides its look, which no other label in the figure shares.
    pub fn line(label: impl Into<Text>, points: impl IntoIterator<Item = Point>) -> Self {
        let label = label.into();
        let ink = Ink::Key(label.to_string());
        Self::new(Kind::Line, label, ink, points)
    }

    /// A dashed line for what theory predicts. It is clipped to the data, and never widens an axis.
    pub fn guide(label: impl Into<Text>, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Kind::Guide, label.into(), Ink::Neutral, points)
    }

    /// A dashed line across the panel at height `y`.
    pub fn level(label: impl Into<Text>, y: f64) -> Self {
        Self::new(Kind::Level, label.into(), Ink::Neutral, [(f64::NAN, y)])
    }

    /// Red diamonds, which mark the iterates that early stopping selects.
    pub fn diamonds(label: impl Into<Text>, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(Kind::Diamond, label.into(), Ink::Red, points)
    }

    /// The cells of a two-colour map that are `good`, or those that are not. The centres of the two
    /// series together must form a grid that is even on the panel's axes.
    pub fn cells(
        label: impl Into<Text>,
        good: bool,
        centres: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self::new(Kind::Cells, label.into(), Ink::Tint(good), centres)
    }

    /// Makes a line a staircase, which keeps each height until the next point.
    pub fn steps(self) -> Self {
        Self { kind: Kind::Steps, ..self }
    }

    /// Shades a (low, high) range at each point. An end may be off the scale.
    pub fn band(self, ranges: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { band: ranges.into_iter().collect(), ..self }
    }

    /// Adds a second column to its legend entry, such as a fitted slope.
    pub fn detail(self, detail: impl Into<Text>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// Takes the look of this method or label.
    pub fn styled_as(self, key: &str) -> Self {
        Self { ink: Ink::Key(key.into()), ..self }
    }

    /// Takes the look of member `index` in an ordered family of `count`, from dark to light.
    pub fn shade(self, index: usize, count: usize) -> Self {
        Self { ink: Ink::Shade(index, count), ..self }
    }

    /// Draws it dotted.
    pub fn dotted(self) -> Self {
        Self { dashes: Some((11, 17)), ..self }
    }

    /// Draws it unbroken.
    pub fn solid(self) -> Self {
        Self { dashes: None, ..self }
    }
}
