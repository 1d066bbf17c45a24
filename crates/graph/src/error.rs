//! Why a graph is refused.

use std::fmt;

/// A limit on the size of a graph. The builder stops recording as soon as one is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Distinct operations on numbers.
    Operations,
    /// Coordinates of θ.
    Parameters,
    /// Numbers in a row.
    Fields,
    /// Random variates that make a row.
    Variates,
}

impl Limit {
    /// The most that a graph may have.
    pub const fn most(self) -> usize {
        match self {
            Self::Operations => 500_000,
            Self::Parameters => 50_000,
            Self::Fields | Self::Variates => 10_000,
        }
    }
}

/// Why a graph is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GraphError {
    /// It passes a limit.
    TooLarge(Limit),
    /// It makes no sense, for the reason given.
    Invalid(String),
}

impl fmt::Display for GraphError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge(limit) => {
                let what = match limit {
                    Limit::Operations => "operations on a row",
                    Limit::Parameters => "parameters",
                    Limit::Fields => "numbers in a row",
                    Limit::Variates => "random draws for a row",
                };
                write!(formatter, "a traced model may have at most {} {what}", limit.most())
            }
            Self::Invalid(reason) => formatter.write_str(reason),
        }
    }
}

impl std::error::Error for GraphError {}
