//! Functions of several expressions. Each panics if given none, since it then has no builder.

use std::f64::consts::LN_2;

use crate::Expr;
use crate::op::Op;

/// Σ xᵢ. It is the loop that one would write, and gives the same graph.
pub fn sum(terms: &[Expr]) -> Expr {
    terms[1..].iter().fold(terms[0].clone(), |sum, term| sum + term)
}

/// Σ aᵢbᵢ.
pub fn dot(a: &[Expr], b: &[Expr]) -> Expr {
    if a.len() != b.len() {
        let reason = format!("a dot product is of {} numbers with {}", a.len(), b.len());
        return a.first().unwrap_or_else(|| &b[0]).builder.refuse(reason);
    }
    sum(&a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>())
}

/// The product of a matrix with `inner` columns and one with `inner` rows. All lie row after row.
pub fn matmul(left: &[Expr], right: &[Expr], inner: usize) -> Vec<Expr> {
    let builder = &left[0].builder;
    if right.is_empty() || !left.len().is_multiple_of(inner) || !right.len().is_multiple_of(inner) {
        let (a, b) = (left.len(), right.len());
        builder.refuse(format!("matrices of {a} and {b} numbers cannot share a side of {inner}"));
        return Vec::new();
    }
    let width = right.len() / inner;
    let column = |j| right[j..].iter().step_by(width).cloned().collect::<Vec<_>>();
    let columns: Vec<_> = (0..width).map(column).collect();
    let entries = left.chunks(inner).flat_map(|row| columns.iter().map(|column| dot(row, column)));
    entries.take_while(|_| builder.check().is_ok()).collect()
}

/// ln Σ exp xᵢ, without overflow.
pub fn logsumexp(exponents: &[Expr]) -> Expr {
    match exponents {
        [only] => only.clone(),
        [a, b] if (-a).id == a.builder.id_of(b) => a.ln_cosh() + LN_2,
        _ => {
            let (shift, powers) = shifted_powers(exponents);
            sum(&powers).ln() + shift
        }
    }
}

/// exp xᵢ / Σ exp xⱼ for each i, without overflow.
pub fn softmax(exponents: &[Expr]) -> Vec<Expr> {
    let powers = shifted_powers(exponents).1;
    let total = sum(&powers);
    powers.iter().map(|power| power / &total).collect()
}

/// The greatest exponent m, and each exp(xᵢ − m).
fn shifted_powers(exponents: &[Expr]) -> (Expr, Vec<Expr>) {
    let (builder, last) = (&exponents[0].builder, &exponents[exponents.len() - 1]);
    let greatest =
        |shift, pair: &[Expr]| builder.apply(Op::Shift, [&shift, &pair[0], &pair[pair.len() - 1]]);
    let shift = exponents[..(exponents.len() - 1).max(1)].chunks(2).fold(last.clone(), greatest);
    let powers = exponents.iter().map(|x| builder.apply(Op::ShiftedExp, [x, &shift])).collect();
    (shift, powers)
}
