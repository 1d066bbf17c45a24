//! The ways in which a sweep can fail to test a claim.

use crate::{Bend, Claim, Estimate, RateError, Verdict};

/// A reason why the true exponent may lie outside its interval. `x` is the size at which it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// The start's distance from the truth falls as this power of n.
    ShrinkingStart {
        exponent: f64,
    },
    /// The typical start is within the radius, up to this size.
    StartInside {
        x: f64,
    },
    /// The signal is within the statistical radius of none, up to this size.
    WeakSignal {
        x: f64,
    },
    /// The radius does not shrink with n.
    FixedRadius,
    /// The radius shrinks as another power of n than the known rate does.
    OtherRadius {
        exponent: f64,
        known: f64,
    },
    /// The cap stopped the error, which had lost up to the share `fall` in the last quarter of it.
    /// `has_arrived` if the error was within the radius wherever it fell.
    StillFalling {
        x: f64,
        capped: usize,
        trials: usize,
        fall: f64,
        has_arrived: bool,
    },
    /// The cap stopped runs before they arrived.
    CutShort {
        x: f64,
        capped: usize,
        trials: usize,
    },
    /// Runs failed by themselves.
    Failures {
        x: f64,
        failed: usize,
        trials: usize,
    },
    /// The error ends about where it started, or further off.
    NoProgress {
        x: f64,
    },
    /// The median lies among errors that are nearly 0, or at their edge.
    NearlyZero {
        share: f64,
    },
    /// A few trials make up most of the mean.
    Outliers {
        x: f64,
    },
    /// The error falls faster than this known exponent.
    TooSteep {
        known: f64,
    },
    /// The error is far below the known rate.
    TooSmall {
        x: f64,
    },
    /// Many runs jump into the radius of a singular truth, up to this size.
    FirstStepArrival {
        x: f64,
    },
    /// The typical run arrives within its first steps, up to this size.
    FewSteps {
        x: f64,
    },
    /// The count rises by only so many steps, which give it no shape. It may still show that the
    /// exponent is at most `bound`.
    SmallRise {
        span: f64,
        bound: f64,
    },
    /// The count is level, but every trial starts at one distance.
    FixedStart,
    /// The sizes span only this ratio, too little to show a count's shape.
    ShortRange {
        ratio: f64,
    },
    /// There are no more sizes than the curve has parameters.
    FewSizes {
        found: usize,
    },
    NoFit(RateError),
    Bends(Bend),
    /// The larger half of the sizes has this exponent, which may be nearer to the limit.
    Drift {
        upper_half: f64,
    },
    /// A table's count stops growing at this size, as an average of capped runs would.
    Plateau {
        x: f64,
    },
    /// The count is still mostly its constant part, so its log-log slope is short of s.
    Offset {
        slope: f64,
    },
    /// The count levels off, as a logarithm does after a burn-in.
    Concave,
}

impl Doubt {
    pub fn is_bend(self) -> bool {
        matches!(self, Self::Bends(_))
    }

    /// Whether it matters to a claim, on which the interval alone gives `verdict`.
    pub fn concerns(self, claim: Claim, verdict: Verdict) -> bool {
        match self {
            Self::StillFalling { fall, has_arrived, .. } => !has_arrived || fall > claim.tolerance,
            // A claim is about large sizes, so any sign that they lead towards it blocks a refutation.
            Self::Bends(bend) => bend.least_change > claim.tolerance || verdict == Verdict::Refuted,
            Self::Drift { .. } => verdict == Verdict::Refuted,
            Self::Concave => claim.exponent == 0.0,
            // A power that fits was meant for this radius.
            Self::OtherRadius { .. } => claim.exponent == 0.0 || verdict != Verdict::Confirmed,
            _ => true,
        }
    }

    /// Whether it is a fault of the exponent, and not only of what a claim would make of it.
    pub fn discredits_estimate(self, tolerance: f64) -> bool {
        !matches!(self, Self::Concave | Self::Offset { .. } | Self::OtherRadius { .. })
            && self.concerns(Claim::about(0.0, tolerance), Verdict::Inconclusive)
    }

    /// The exponents that stay possible, beside those of `interval`.
    pub fn widen(self, interval: Estimate) -> Estimate {
        let (low, high) = match self {
            Self::Bends(bend) if bend.after < bend.before => (f64::NEG_INFINITY, bend.before),
            Self::Bends(bend) => (bend.before, f64::INFINITY),
            Self::TooSteep { .. } => (interval.low, f64::INFINITY),
            Self::Concave => (0.0, 0.0),
            Self::SmallRise { bound, .. } => (f64::NEG_INFINITY, bound),
            Self::Offset { slope } => (slope, slope),
            // The larger half is centred midway between the whole sweep's centre and its end.
            Self::Drift { upper_half } => {
                (2.0 * upper_half - interval.value, 2.0 * upper_half - interval.value)
            }
            // The count is a power of the radius.
            Self::OtherRadius { exponent, known } => {
                (interval.low * known / exponent, interval.high * known / exponent)
            }
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        interval.including(Estimate { low, high, ..interval })
    }
}
