//! Claims about an exponent, and how an interval judges them.

use std::fmt;

/// How far from a claimed exponent the truth may lie.
pub mod tolerance {
    /// An error exponent in n.
    pub const ERROR: f64 = 0.03;
    /// An error exponent at middle signal-to-noise ratio, or in the dimension.
    pub const ERROR_WIDE: f64 = 0.05;
    /// Polynomial growth of the step count.
    pub const POLYNOMIAL: f64 = 0.08;
    /// Logarithmic growth of the step count, s = 0.
    pub const LOGARITHMIC: f64 = 0.15;

    /// The tolerance for the growth exponent `s`.
    pub fn growth(s: f64) -> f64 {
        if s == 0.0 { LOGARITHMIC } else { POLYNOMIAL }
    }
}

/// A number with its 95% interval. An end is infinite when the data do not bound it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// The length of the interval.
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// Whether the interval holds `value`.
    pub fn covers(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The same estimate, with an interval that holds `other`'s too.
    pub(crate) fn including(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self }
    }

    /// The same estimate, with an interval that reaches at least `margin` to each side.
    pub(crate) fn at_least_within(self, margin: f64) -> Self {
        self.including(Self { low: self.value - margin, high: self.value + margin, ..self })
    }

    pub(crate) fn exp(self) -> Self {
        Self { value: self.value.exp(), low: self.low.exp(), high: self.high.exp() }
    }
}

/// `value [low, high]`, to three decimals unless the format says otherwise.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(3);
        write!(f, "{:.digits$} [{:.digits$}, {:.digits$}]", self.value, self.low, self.high)
    }
}

/// How the true exponent is claimed to stand to a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Within the tolerance of it.
    About,
    /// No more than the tolerance above it.
    AtMost,
    /// No more than the tolerance below it.
    AtLeast,
}

/// A statement about an exponent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub relation: Relation,
    pub exponent: f64,
    pub tolerance: f64,
}

impl Claim {
    /// The exponent lies within `tolerance` of `exponent`.
    pub fn about(exponent: f64, tolerance: f64) -> Self {
        Self { relation: Relation::About, exponent, tolerance }
    }

    /// Confirmed if the interval lies inside what the claim allows, refuted if wholly outside. For
    /// a sweep, use [`Rate::judge`](crate::Rate::judge), which also asks what it could have shown.
    pub fn judge(self, estimate: Estimate) -> Verdict {
        let (below, above) = (self.exponent - self.tolerance, self.exponent + self.tolerance);
        let (least, most) = match self.relation {
            Relation::About => (below, above),
            Relation::AtMost => (f64::NEG_INFINITY, above),
            Relation::AtLeast => (below, f64::INFINITY),
        };
        if least <= estimate.low && estimate.high <= most {
            Verdict::Confirmed
        } else if estimate.high < least || most < estimate.low {
            Verdict::Refuted
        } else {
            Verdict::Inconclusive
        }
    }
}

/// What the data say about a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Confirmed,
    Inconclusive,
    Refuted,
}

impl Verdict {
    /// The word in tables: `confirmed`, `inconclusive` or `refuted`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Inconclusive => "inconclusive",
            Self::Refuted => "refuted",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
