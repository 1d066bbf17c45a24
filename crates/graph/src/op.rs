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
    Sigmoid,
    Softplus,
    Relu,
    /// max(a, b, c) made finite, and not differentiated: what a softmax takes off its exponents.
    Shift,
    /// exp(a − b), where b is a [`Op::Shift`] of a and others.
    ShiftedExp,
    Pow,
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    /// a·b, but 0 where a is 0, whatever b is.
    Gate,
    /// a·b, but 0 where either is 0, whatever the other is.
    GuardedProduct,
    /// The share of c that goes to a in max(a, b): all, none, or half at a tie.
    Share,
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
            Self::Sigmoid => 1.0 / (1.0 + (-a).exp()),
            Self::Softplus => a.max(0.0) + (-a.abs()).exp().ln_1p(),
            Self::Relu => either(a <= 0.0, 0.0, a),
            Self::Shift => a.max(b).max(c).clamp(f64::MIN, f64::MAX),
            Self::ShiftedExp => (a - b).exp(),
            Self::Pow => a.powf(b),
            Self::Min => either(a < b || a.is_nan(), a, b),
            Self::Max => either(a > b || a.is_nan(), a, b),
            Self::Less => f64::from(a < b),
            Self::LessEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::Gate => either(a == 0.0, 0.0, a * b),
            Self::GuardedProduct => either(a == 0.0 || b == 0.0, 0.0, a * b),
            Self::Share => either(a < b, 0.0, either(a == b, 0.5 * c, c)),
            Self::Select => either(a == 0.0, c, b),
        }
    }

    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Select | Shift | Share => 3,
            ShiftedExp | Pow | Min | Max | Less | LessEqual | Equal | Gate | GuardedProduct => 2,
            _ => 1,
        }
    }

    /// Whether ordinary arguments can make it infinite or NaN.
    pub fn can_fail(self) -> bool {
        matches!(self, Self::Recip | Self::Exp | Self::Ln | Self::Ln1p | Self::Sqrt | Self::Pow)
    }

    /// Whether it takes one of its arguments and ignores another.
    pub fn chooses(self) -> bool {
        matches!(self, Self::Relu | Self::Min | Self::Max | Self::Select | Self::Share)
    }

    /// Whether a sum of its values is the logarithm of a product.
    pub fn is_logarithm(self) -> bool {
        matches!(self, Self::Ln | Self::Ln1p | Self::Softplus | Self::LnCosh)
    }
}
