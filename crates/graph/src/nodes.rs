//! The nodes of a graph, each stored once and in its simplest form.

use std::collections::HashMap;
use std::ops::Index;

use crate::op::Op;

/// A node's place. Its operands have lower ones, so a loop in order needs no recursion.
pub(crate) type Id = usize;
pub(crate) const ONE: Id = 0;
pub(crate) const ZERO: Id = 1;
pub(crate) const MINUS_ONE: Id = 2;

/// The product of three nodes, of which at most two vary by row.
///
/// Within a [`Node::Sum`] it is `[coefficient, a, b]` with a ≥ b, and [`ONE`] for what is absent.
/// The coefficient is free of the row, or is a constant if the whole sum is free of it.
pub(crate) type Term = [Id; 3];

/// What is given at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Parameter(usize),
    /// A coordinate of the vector in a Hessian-vector product.
    Tangent(usize),
    Truth(usize),
    /// The n of the penalty; 0 where there is to be no penalty.
    Size,
    Field(usize),
    Variate(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// The bits of a number.
    Constant(u64),
    Input(Input),
    Apply(Op, [Id; 3]),
    Sum(Box<[Term]>),
    /// The mean over the rows of a product.
    Mean([Id; 2]),
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        match self {
            Self::Constant(_) | Self::Input(_) => &[],
            Self::Apply(op, operands) => &operands[..op.arity()],
            Self::Sum(terms) => terms.as_flattened(),
            Self::Mean(factors) => factors,
        }
    }
}

/// When a node is computed, relative to the pass over the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Constant,
    Before,
    Row,
    After,
}

#[derive(Clone, Debug)]
pub(crate) struct Nodes {
    nodes: Vec<Node>,
    stages: Vec<Stage>,
    can_fail: Vec<bool>,
    ids: HashMap<Node, Id>,
}

impl Index<Id> for Nodes {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Nodes {
    pub fn new() -> Self {
        let mut nodes = Self { nodes: vec![], stages: vec![], can_fail: vec![], ids: [].into() };
        assert_eq!([1.0, 0.0, -1.0].map(|value| nodes.constant(value)), [ONE, ZERO, MINUS_ONE]);
        nodes
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn stage(&self, id: Id) -> Stage {
        self.stages[id]
    }

    pub fn is_row(&self, id: Id) -> bool {
        self.stages[id] == Stage::Row
    }

    /// Whether finite inputs of ordinary size can make it infinite or NaN.
    pub fn can_fail(&self, id: Id) -> bool {
        self.can_fail[id]
    }

    pub fn value(&self, id: Id) -> Option<f64> {
        if let Node::Constant(bits) = self[id] { Some(f64::from_bits(bits)) } else { None }
    }

    /// The terms of a sum; none for any other node.
    pub fn terms(&self, id: Id) -> &[Term] {
        if let Node::Sum(terms) = &self[id] { terms } else { &[] }
    }

    /// A sum's term that is a coefficient alone, or [`ZERO`]; and its other terms.
    pub fn split_offset(&self, id: Id) -> (Id, &[Term]) {
        match self.terms(id) {
            [[offset, ONE, ONE], rest @ ..] => (*offset, rest),
            terms => (ZERO, terms),
        }
    }

    /// The nodes that `roots` need, themselves included, in order.
    pub fn live(&self, roots: &[Id]) -> Vec<Id> {
        let mut needed = vec![false; roots.iter().max().map_or(0, |last| last + 1)];
        roots.iter().for_each(|&root| needed[root] = true);
        for id in (0..needed.len()).rev() {
            if needed[id] {
                self[id].operands().iter().for_each(|&operand| needed[operand] = true);
            }
        }
        (0..needed.len()).filter(|&id| needed[id]).collect()
    }

    /// How often each node is a root, or an operand of one of `live`.
    pub fn uses(&self, live: &[Id], roots: &[Id]) -> Vec<usize> {
        let mut uses = vec![0; self.len()];
        let operands = live.iter().flat_map(|&id| self[id].operands());
        operands.chain(roots).for_each(|&id| uses[id] += 1);
        uses
    }

    /// Stores a node that is already in its simplest form.
    pub fn intern(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let latest = node.operands().iter().map(|&id| self.stages[id]).max();
        let inherits = node.operands().iter().any(|&id| self.can_fail[id]);
        let (stage, can_fail) = match node {
            Node::Constant(bits) => (None, !f64::from_bits(bits).is_finite()),
            Node::Input(Input::Field(_) | Input::Variate(_)) => (Some(Stage::Row), false),
            Node::Input(_) => (Some(Stage::Before), false),
            Node::Apply(op, _) => (latest, inherits || op.can_fail()),
            Node::Sum(_) => (latest, inherits),
            Node::Mean(_) => (Some(Stage::After), inherits),
        };
        self.stages.push(stage.unwrap_or(Stage::Constant));
        self.can_fail.push(can_fail);
        self.nodes.push(node.clone());
        self.ids.insert(node, self.len() - 1);
        self.len() - 1
    }

    pub fn constant(&mut self, value: f64) -> Id {
        // Adding 0 turns −0 into 0.
        self.intern(Node::Constant((value + 0.0).to_bits()))
    }

    pub fn input(&mut self, input: Input) -> Id {
        self.intern(Node::Input(input))
    }

    pub fn apply(&mut self, op: Op, given: &[Id]) -> Id {
        let mut operands = [ONE; 3];
        operands[..op.arity()].copy_from_slice(given);
        match (op, operands.map(|id| self.value(id))) {
            (_, [Some(a), Some(b), Some(c)]) => self.constant(op.of([a, b, c])),
            (Op::Select, [Some(condition), ..]) => operands[if condition == 0.0 { 2 } else { 1 }],
            (Op::Select, _) if operands[1] == operands[2] => operands[1],
            (Op::Max, _) if operands[1] == ZERO => self.apply(Op::Relu, &operands[..1]),
            _ => self.intern(Node::Apply(op, operands)),
        }
    }

    pub fn product(&mut self, a: Id, b: Id) -> Id {
        self.sum(&[[ONE, a, b]])
    }

    /// a·(1/b): the reciprocal is shared with the derivatives, and with other quotients by b.
    pub fn quotient(&mut self, a: Id, b: Id) -> Id {
        if let (Some(a), Some(b)) = (self.value(a), self.value(b)) {
            return self.constant(a / b);
        }
        let reciprocal = self.apply(Op::Recip, &[b]);
        self.product(a, reciprocal)
    }

    /// The sum of `terms`, whose factors may come in any order.
    pub fn sum(&mut self, terms: &[Term]) -> Id {
        let by_row = terms.as_flattened().iter().any(|&id| self.is_row(id));
        let nonzero = terms.iter().filter(|term| !term.contains(&ZERO));
        let mut terms: Vec<Term> = nonzero.map(|&term| self.arrange(term, by_row)).collect();
        terms.sort_by_key(|&[_, a, b]| (a, b));
        let mut merged = Vec::new();
        for like in terms.chunk_by(|first, second| first[1..] == second[1..]) {
            let coefficient = match like {
                [only] => only[0],
                _ if by_row => self.sum(&like.iter().map(|t| [t[0], ONE, ONE]).collect::<Vec<_>>()),
                _ => self.constant(like.iter().filter_map(|term| self.value(term[0])).sum()),
            };
            merged.extend((coefficient != ZERO).then_some([coefficient, like[0][1], like[0][2]]));
        }
        match merged[..] {
            [] => ZERO,
            [[only, ONE, ONE] | [ONE, only, ONE]] => only,
            _ => self.intern(Node::Sum(merged.into())),
        }
    }

    /// The mean over the rows of a term, as a term that is free of the row.
    pub fn mean(&mut self, term: Term) -> Term {
        match self.arrange(term, true) {
            [coefficient, ONE, ONE] => [coefficient, ONE, ONE],
            [coefficient, a, b] => [coefficient, self.intern(Node::Mean([a, b])), ONE],
        }
    }

    /// Gathers into the coefficient all that can be computed at an earlier stage.
    fn arrange(&mut self, term: Term, by_row: bool) -> Term {
        let (mut coefficient, mut varying) = (ONE, Vec::new());
        for factor in term {
            let varies = if by_row { self.is_row(factor) } else { self.value(factor).is_none() };
            let (scale, rest) = match *self.terms(factor) {
                _ if !varies => (factor, ONE),
                [[scale, rest, ONE]] => (scale, rest),
                _ => (ONE, factor),
            };
            coefficient = match (self.value(coefficient), self.value(scale)) {
                _ if scale == ONE => coefficient,
                _ if coefficient == ONE => scale,
                (Some(a), Some(b)) => self.constant(a * b),
                _ => self.product(coefficient, scale),
            };
            varying.extend((rest != ONE).then_some(rest));
        }
        let (a, b) = match varying[..] {
            [] => (ONE, ONE),
            [a] => (a, ONE),
            [a, b] => (a, b),
            [a, b, c, ..] => (self.product(a, b), c),
        };
        [coefficient, a.max(b), a.min(b)]
    }
}
