//! The operations other than sums and products, and what they mean on numbers.

/// A function of up to three numbers a, b and c. A comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Recip,
    Exp,
    Ln,
    Ln1p,
    Sqrt,
    Tanh,
    LnCosh,
    Abs,
    Sin,
    Cos,
    Erf,
    /// e^−|a|, which [`Op::Sigmoid`] and [`Op::Softplus`] share as their b.
    Decay,
    Sigmoid,
    Softplus,
    /// max(a, b) made finite, and not differentiated: what a softmax subtracts from its exponents.
    Shift,
    Pow,
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    /// a·b, but 0 where a is 0, whatever b is.
    Gate,
    /// b where a is not 0, otherwise c.
    Select,
}

impl Op {
    pub fn of(self, [a, b, c]: [f64; 3]) -> f64 {
        let either = |first: bool, a: f64, b: f64| if first { a } else { b };
        match self {
            Self::Recip => a.recip(),
            Self::Exp => a.exp(),
            Self::Ln => a.ln(),
            Self::Ln1p => a.ln_1p(),
            Self::Sqrt => a.sqrt(),
            Self::Tanh => a.tanh(),
            Self::LnCosh if a.abs() > 20.0 => a.abs() - std::f64::consts::LN_2,
            Self::LnCosh => (2.0 * (a / 2.0).sinh().powi(2)).ln_1p(),
            Self::Abs => a.abs(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Erf => libm::erf(a),
            Self::Decay => (-a.abs()).exp(),
            Self::Sigmoid => either(a < 0.0, b, 1.0) / (1.0 + b),
            Self::Softplus => a.max(0.0) + b.ln_1p(),
            Self::Shift => a.max(b).clamp(f64::MIN, f64::MAX),
            Self::Pow => a.powf(b),
            Self::Min => either(a < b || a.is_nan(), a, b),
            Self::Max => either(a > b || a.is_nan(), a, b),
            Self::Less => f64::from(a < b),
            Self::LessEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::Gate => either(a == 0.0, 0.0, a * b),
            Self::Select => either(a == 0.0, c, b),
        }
    }

    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Recip | Exp | Ln | Ln1p | Sqrt | Tanh | LnCosh | Abs | Sin | Cos | Erf | Decay => 1,
            Sigmoid | Softplus | Shift | Pow | Min | Max | Less | LessEqual | Equal | Gate => 2,
            Select => 3,
        }
    }

    /// Whether ordinary arguments can make it infinite or NaN.
    pub fn can_fail(self) -> bool {
        matches!(self, Self::Recip | Self::Exp | Self::Ln | Self::Ln1p | Self::Sqrt | Self::Pow)
    }

    /// Whether it takes one of its arguments and ignores another.
    pub fn chooses(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Select)
    }
}
