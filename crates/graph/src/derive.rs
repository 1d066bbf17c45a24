//! Derivatives, written as more nodes.
//!
//! A second derivative is the gradient of a directional derivative. So the nodes that only a
//! gradient makes, means and gates, are never differentiated.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::nodes::{Id, Input, MINUS_ONE, Node, Nodes, ONE, Term, ZERO};
use crate::op::Op;

/// How a node changes with one of its operands.
#[derive(Clone, Copy)]
enum Partial {
    /// By the product of two nodes.
    Times(Id, Id),
    /// It is the operand where the condition is as stated, and ignores it elsewhere.
    Where(Id, bool),
    /// It is the operand where the first node is the greater, and half of it at a tie. With that
    /// half, kinks that cancel leave the right slope.
    Greater(Id, Id),
}

/// How the chain rule multiplies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Products {
    Plain,
    /// A factor of 0 absorbs one that is not finite. These do not fuse, and so are slower.
    Guarded,
}

impl Nodes {
    /// The derivative of `root` along the direction whose coordinates `tangent` gives.
    pub fn directional(
        &mut self,
        root: Id,
        products: Products,
        tangent: impl Fn(&mut Self, usize) -> Id,
    ) -> Id {
        let mut tangents = vec![ZERO; root + 1];
        for id in self.live(&[root]) {
            tangents[id] = if let Node::Input(Input::Parameter(index)) = self[id] {
                tangent(self, index)
            } else {
                let partials = self.partials(id, |operand| tangents[operand] != ZERO);
                let chain =
                    |(operand, partial)| self.chain(tangents[operand], partial, products, false);
                let terms: Vec<Term> = partials.into_iter().map(chain).collect();
                self.sum(&terms)
            };
        }
        tangents[root]
    }

    /// The gradient of the mean of `root` over the rows, in the first `dim` parameters.
    pub fn gradient(&mut self, root: Id, products: Products, dim: usize) -> Vec<Id> {
        let live = self.live(&[root]);
        let mut varies = vec![false; root + 1];
        for &id in &live {
            varies[id] = matches!(self[id], Node::Input(Input::Parameter(index)) if index < dim)
                || self[id].operands().iter().any(|&operand| varies[operand]);
        }
        // Below a choice, an adjoint of 0 may mean a branch not taken.
        let mut below_choice = vec![false; root + 1];
        let (mut adjoints, mut gradient) = (vec![Vec::new(); root + 1], vec![ZERO; dim]);
        adjoints[root].push([ONE; 3]);
        for id in live.into_iter().rev().filter(|&id| varies[id]) {
            let adjoint = self.sum(&std::mem::take(&mut adjoints[id]));
            if let Node::Input(Input::Parameter(index)) = self[id] {
                gradient[index] = adjoint;
            }
            let chooses = matches!(self[id], Node::Apply(op, _) if op.chooses());
            for (operand, partial) in self.partials(id, |id| adjoint != ZERO && varies[id]) {
                let term = self.chain(adjoint, partial, products, below_choice[id]);
                let leaves_rows = self.is_row(id) && !self.is_row(operand);
                adjoints[operand].push(if leaves_rows { self.mean(term) } else { term });
                below_choice[operand] |= below_choice[id] || chooses;
            }
        }
        gradient
    }

    /// `change` times `partial`. If `gated`, no change gives 0 even where the partial is NaN.
    fn chain(&mut self, change: Id, partial: Partial, products: Products, gated: bool) -> Term {
        let whole = match partial {
            Partial::Times(a, b) if products == Products::Guarded => {
                let factor = self.guarded_product(a, b);
                self.guarded_product(change, factor)
            }
            Partial::Times(a, b) if gated && (self.can_fail(a) || self.can_fail(b)) => {
                let factor = self.product(a, b);
                self.apply(Op::Gate, &[change, factor])
            }
            Partial::Times(a, b) if [change, a, b].iter().all(|&id| self.is_row(id)) => {
                return [self.product(change, a), b, ONE];
            }
            Partial::Times(a, b) => return [change, a, b],
            Partial::Where(condition, true) => self.apply(Op::Select, &[condition, change, ZERO]),
            Partial::Where(condition, false) => self.apply(Op::Select, &[condition, ZERO, change]),
            Partial::Greater(a, b) => self.apply(Op::Share, &[a, b, change]),
        };
        [whole, ONE, ONE]
    }

    fn guarded_product(&mut self, a: Id, b: Id) -> Id {
        match [a, b].iter().any(|&id| self.value(id).is_some_and(f64::is_finite)) {
            true => self.product(a, b),
            false => self.apply(Op::GuardedProduct, &[a, b]),
        }
    }

    /// The partial derivatives of a node in those of its operands that are `wanted`.
    fn partials(&mut self, id: Id, wanted: impl Fn(Id) -> bool) -> Vec<(Id, Partial)> {
        if let Node::Apply(op, operands) = self[id] {
            let places = (0..op.arity()).filter(|&place| wanted(operands[place]));
            let partial = |place| Some((operands[place], self.partial(id, op, operands, place)?));
            return places.filter_map(partial).collect();
        }
        let factors =
            self.terms(id).iter().flat_map(|&[c, a, b]| [[c, a, b], [a, c, b], [b, c, a]]);
        factors.filter(|term| wanted(term[0])).map(|[x, a, b]| (x, Partial::Times(a, b))).collect()
    }

    fn partial(&mut self, id: Id, op: Op, [a, b, _]: [Id; 3], place: usize) -> Option<Partial> {
        let slope = match (op, place) {
            (Op::Recip, _) => self.sum(&[[MINUS_ONE, id, id]]),
            (Op::Exp | Op::ShiftedExp, 0) => id,
            (Op::Ln, _) => self.apply(Op::Recip, &[a]),
            (Op::Ln1p, _) => {
                let argument = self.sum(&[[ONE; 3], [ONE, a, ONE]]);
                self.apply(Op::Recip, &[argument])
            }
            (Op::Sqrt, _) => {
                return Some(Partial::Times(self.constant(0.5), self.apply(Op::Recip, &[id])));
            }
            (Op::Tanh, _) => self.sum(&[[ONE; 3], [MINUS_ONE, id, id]]),
            (Op::LnCosh, _) => self.apply(Op::Tanh, &[a]),
            (Op::Abs, _) => {
                let [above, below] = [[ZERO, a], [a, ZERO]].map(|pair| self.apply(Op::Less, &pair));
                self.sum(&[[ONE, above, ONE], [MINUS_ONE, below, ONE]])
            }
            (Op::Sin, _) => self.apply(Op::Cos, &[a]),
            (Op::Cos, _) => return Some(Partial::Times(MINUS_ONE, self.apply(Op::Sin, &[a]))),
            (Op::Erf, _) => {
                let exponent = self.sum(&[[MINUS_ONE, a, a]]);
                let density = self.apply(Op::Exp, &[exponent]);
                return Some(Partial::Times(self.constant(FRAC_2_SQRT_PI), density));
            }
            (Op::Sigmoid, _) => self.sum(&[[ONE, id, ONE], [MINUS_ONE, id, id]]),
            (Op::Softplus, _) => self.apply(Op::Sigmoid, &[a]),
            (Op::Relu, _) => return Some(Partial::Greater(a, ZERO)),
            (Op::Pow, 0) => {
                let lowered = self.sum(&[[ONE, b, ONE], [MINUS_ONE, ONE, ONE]]);
                return Some(Partial::Times(b, self.apply(Op::Pow, &[a, lowered])));
            }
            (Op::Pow, _) => {
                // 0ᵇ does not change with b, though ln 0 is infinite.
                let base = self.apply(Op::Select, &[a, a, ONE]);
                return Some(Partial::Times(id, self.apply(Op::Ln, &[base])));
            }
            (Op::Max, 0) | (Op::Min, 1) | (Op::Share, 2) => return Some(Partial::Greater(a, b)),
            (Op::Max | Op::Min, _) => return Some(Partial::Greater(b, a)),
            (Op::GuardedProduct, _) => [b, a][place],
            (Op::Select, 1 | 2) => return Some(Partial::Where(a, place == 1)),
            (Op::Gate, _) => unreachable!("gradients are not differentiated"),
            (Op::Exp | Op::ShiftedExp | Op::Shift | Op::Select | Op::Share, _) => return None,
            (Op::Less | Op::LessEqual | Op::Equal, _) => return None,
        };
        Some(Partial::Times(slope, ONE))
    }
}
