//! Arithmetic that is recorded rather than done.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::Builder;
use crate::nodes::{Id, MINUS_ONE, ONE};
use crate::op::Op;

/// A number that is not known yet: a cheap handle to a node of its [`Builder`].
#[derive(Clone)]
pub struct Expr {
    pub(crate) builder: Builder,
    pub(crate) id: Id,
}

impl std::fmt::Debug for Expr {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Expr({})", self.id)
    }
}

/// What arithmetic on an [`Expr`] accepts: another, a reference to one, or a number.
pub trait Operand {
    /// Itself as an expression of `builder`.
    fn into_expr(self, builder: &Builder) -> Expr;
}

impl Operand for f64 {
    fn into_expr(self, builder: &Builder) -> Expr {
        builder.constant(self)
    }
}

impl Operand for Expr {
    fn into_expr(self, _: &Builder) -> Expr {
        self
    }
}

impl Operand for &Expr {
    fn into_expr(self, _: &Builder) -> Expr {
        self.clone()
    }
}

macro_rules! methods {
    ($($(#[$doc:meta])* $method:ident($($other:ident),*) = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self $(, $other: impl Operand)*) -> Self {
            self.builder.apply(Op::$op, [self $(, &$other.into_expr(&self.builder))*])
        }
    )*};
}

impl Expr {
    methods! {
        /// 1/x.
        recip() = Recip;
        /// eˣ.
        exp() = Exp;
        /// The natural logarithm.
        ln() = Ln;
        /// ln(1 + x), accurate near 0.
        ln_1p() = Ln1p;
        /// √x.
        sqrt() = Sqrt;
        /// tanh x.
        tanh() = Tanh;
        /// ln cosh x, accurate near 0 and without overflow.
        ln_cosh() = LnCosh;
        /// |x|. Its slope at 0 is 0.
        abs() = Abs;
        /// sin x.
        sin() = Sin;
        /// cos x.
        cos() = Cos;
        /// The error function.
        erf() = Erf;
        /// 1/(1 + e⁻ˣ).
        sigmoid() = Sigmoid;
        /// ln(1 + eˣ), without overflow.
        softplus() = Softplus;
        /// max(x, 0). Its slope at 0 is ½.
        relu() = Relu;
        /// The lesser, or NaN if either is. At a tie the derivative is the mean of the two.
        min(other) = Min;
        /// The greater, or NaN if either is. At a tie the derivative is the mean of the two.
        max(other) = Max;
        /// 1 where x < `other`, otherwise 0.
        less(other) = Less;
        /// 1 where x ≤ `other`, otherwise 0.
        less_equal(other) = LessEqual;
        /// 1 where x = `other`, otherwise 0.
        equal(other) = Equal;
        /// NumPy's `where`: `then` where x is not 0, else `otherwise`. A NaN in the branch that is
        /// not taken reaches neither the value nor a derivative.
        select(then, otherwise) = Select;
    }

    /// The number, if it is a constant.
    pub fn value(&self) -> Option<f64> {
        self.builder.tape().nodes.value(self.id)
    }

    /// x².
    pub fn square(&self) -> Self {
        self * self
    }

    /// x to the power `exponent`. A whole constant one becomes products.
    pub fn pow(&self, exponent: impl Operand) -> Self {
        let exponent = exponent.into_expr(&self.builder);
        match exponent.value() {
            Some(0.5) => self.sqrt(),
            Some(-0.5) => self.sqrt().recip(),
            Some(whole) if whole.fract() == 0.0 && whole.abs() <= 1024.0 => {
                let (mut power, count) = (self.builder.constant(1.0), whole.abs() as u32);
                for bit in (0..u32::BITS - count.leading_zeros()).rev() {
                    power =
                        if count >> bit & 1 == 1 { power.square() * self } else { power.square() };
                }
                if whole < 0.0 { power.recip() } else { power }
            }
            _ => self.builder.apply(Op::Pow, [self, &exponent]),
        }
    }

    /// `options[x]`, or NaN where x is none of 0, 1, …
    pub fn pick(&self, options: &[Self]) -> Self {
        let choose = |rest, (index, option)| self.equal(index as f64).select(option, rest);
        options.iter().enumerate().fold(self.builder.constant(f64::NAN), choose)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident |$nodes:ident, $a:ident, $b:ident| $formula:expr;)*) => {$(
        impl<T: Operand> $name<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                let other = other.into_expr(&self.builder);
                self.builder.record([self, &other], |$nodes, [$a, $b]| $formula)
            }
        }

        impl<T: Operand> $name<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                (&self).$method(other)
            }
        }

        impl $name<&Expr> for f64 {
            type Output = Expr;

            fn $method(self, other: &Expr) -> Expr {
                other.builder.constant(self).$method(other)
            }
        }

        impl $name<Expr> for f64 {
            type Output = Expr;

            fn $method(self, other: Expr) -> Expr {
                self.$method(&other)
            }
        }
    )*};
}

operators! {
    Add add |nodes, a, b| nodes.sum(&[[ONE, a, ONE], [ONE, b, ONE]]);
    Sub sub |nodes, a, b| nodes.sum(&[[ONE, a, ONE], [MINUS_ONE, b, ONE]]);
    Mul mul |nodes, a, b| nodes.product(a, b);
    Div div |nodes, a, b| nodes.quotient(a, b);
}

impl Neg for &Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        self * -1.0
    }
}

impl Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        -&self
    }
}
