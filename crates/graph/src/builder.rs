//! Records a model's row and loss.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::nodes::{Id, Input, Nodes, ZERO};
use crate::op::Op;
use crate::{Expr, Graph, GraphError, Limit, Operand, sum};

/// A named part of θ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// What the user calls it.
    pub name: String,
    /// Its extent along each axis; none for a single number. The last axis varies fastest.
    pub shape: Vec<usize>,
    /// Its coordinates in θ.
    pub range: std::ops::Range<usize>,
}

/// One of the independent random numbers from which a row is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variate {
    /// Standard normal.
    Normal,
    /// Uniform on (0, 1).
    Uniform,
    /// Uniform on (0, 1), and used only to choose among this many cases.
    Choice(usize),
}

/// All that has been recorded.
#[derive(Debug)]
pub(crate) struct Tape {
    pub nodes: Nodes,
    pub blocks: Vec<Block>,
    pub variates: Vec<Variate>,
    pub fields: usize,
    error: Option<GraphError>,
}

impl Tape {
    pub fn dim(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.range.end)
    }

    fn allows(&mut self, limit: Limit, count: usize) -> bool {
        if count > limit.most() {
            self.error.get_or_insert(GraphError::TooLarge(limit));
        }
        self.error.is_none()
    }
}

/// Records operations on [`Expr`]s. Its clones share one record.
///
/// No operation fails. After the first mistake nothing more is recorded, declarations give no
/// expressions, and [`check`](Self::check) and [`finish`](Self::finish) report that mistake.
#[derive(Clone, Debug)]
pub struct Builder(Arc<Mutex<Tape>>);

impl Default for Builder {
    fn default() -> Self {
        let (nodes, blocks, variates) = (Nodes::new(), Vec::new(), Vec::new());
        let tape = Tape { nodes, blocks, variates, fields: 0, error: None };
        Self(Arc::new(Mutex::new(tape)))
    }
}

impl Builder {
    /// A number.
    pub fn constant(&self, value: f64) -> Expr {
        self.record([], |nodes, []| nodes.constant(value))
    }

    /// Appends a block to θ. Returns its coordinates, for the loss, and those of the truth, for
    /// the row.
    pub fn parameters(&self, name: &str, shape: &[usize]) -> (Vec<Expr>, Vec<Expr>) {
        if self.tape().blocks.iter().any(|block| block.name == name) {
            self.refuse(format!("two blocks of parameters are named `{name}`"));
        }
        let mut tape = self.tape();
        let count = shape.iter().fold(1, |count: usize, &extent| count.saturating_mul(extent));
        let range = tape.dim()..tape.dim().saturating_add(count);
        if !tape.allows(Limit::Parameters, range.end) {
            return (Vec::new(), Vec::new());
        }
        tape.blocks.push(Block { name: name.into(), shape: shape.into(), range: range.clone() });
        drop(tape);
        (self.inputs(range.clone(), Input::Parameter), self.inputs(range, Input::Truth))
    }

    /// The next `count` numbers of the row, for the loss.
    pub fn fields(&self, count: usize) -> Vec<Expr> {
        let mut tape = self.tape();
        let range = tape.fields..tape.fields.saturating_add(count);
        if !tape.allows(Limit::Fields, range.end) {
            return Vec::new();
        }
        tape.fields = range.end;
        drop(tape);
        self.inputs(range, Input::Field)
    }

    /// The number of training rows n, for the penalty.
    pub fn size(&self) -> Expr {
        self.record([], |nodes, []| nodes.input(Input::Size))
    }

    /// A new standard normal variate, for the row.
    pub fn normal(&self) -> Expr {
        self.variate(Variate::Normal)
    }

    /// A new uniform variate on (0, 1), for the row.
    pub fn uniform(&self) -> Expr {
        self.variate(Variate::Uniform)
    }

    /// A new draw from 0, 1, …, with probabilities in proportion to `weights`, which may depend on
    /// the truth and on earlier draws. [`Expr::pick`] uses it as an index.
    pub fn choice(&self, weights: &[Expr]) -> Expr {
        let mut known = weights.iter().filter_map(Expr::value);
        if known.any(|weight| !(0.0..f64::INFINITY).contains(&weight))
            || weights.iter().all(|weight| weight.value() == Some(0.0))
        {
            return self.refuse("a choice needs finite weights, none negative and one positive");
        }
        let point = self.variate(Variate::Choice(weights.len())) * sum(weights);
        let (mut index, mut bound) = (self.constant(0.0), self.constant(0.0));
        for weight in &weights[..weights.len() - 1] {
            bound = bound + weight;
            index = index + bound.less_equal(&point);
        }
        index
    }

    /// The first mistake so far, if any.
    pub fn check(&self) -> Result<(), GraphError> {
        self.tape().error.clone().map_or(Ok(()), Err)
    }

    /// The graph of a model whose fields are drawn as `row`, and whose objective is the mean of
    /// `loss` over the rows plus `penalty`, which may be `0.0`.
    pub fn finish(
        &self,
        row: &[Expr],
        loss: &Expr,
        penalty: impl Operand,
    ) -> Result<Graph, GraphError> {
        let row: Vec<Id> = row.iter().map(|field| self.id_of(field)).collect();
        let [loss, penalty] = [loss, &penalty.into_expr(self)].map(|expr| self.id_of(expr));
        self.check()?;
        Graph::new(&self.tape(), row, loss, penalty)
    }

    /// Records what `make` adds, unless there has been a mistake.
    pub(crate) fn record<const N: usize>(
        &self,
        operands: [&Expr; N],
        make: impl FnOnce(&mut Nodes, [Id; N]) -> Id,
    ) -> Expr {
        let operands = operands.map(|operand| self.id_of(operand));
        let mut tape = self.tape();
        let count = tape.nodes.len();
        let is_allowed = tape.allows(Limit::Operations, count);
        let id = if is_allowed { make(&mut tape.nodes, operands) } else { ZERO };
        Expr { builder: self.clone(), id }
    }

    pub(crate) fn apply<const N: usize>(&self, op: Op, operands: [&Expr; N]) -> Expr {
        self.record(operands, |nodes, operands| nodes.apply(op, &operands))
    }

    pub(crate) fn id_of(&self, expr: &Expr) -> Id {
        match Arc::ptr_eq(&self.0, &expr.builder.0) {
            true => expr.id,
            false => self.refuse("a value from the tracing of another model is used").id,
        }
    }

    pub(crate) fn refuse(&self, reason: impl Into<String>) -> Expr {
        self.tape().error.get_or_insert(GraphError::Invalid(reason.into()));
        Expr { builder: self.clone(), id: ZERO }
    }

    pub(crate) fn tape(&self) -> MutexGuard<'_, Tape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn inputs(&self, range: std::ops::Range<usize>, input: fn(usize) -> Input) -> Vec<Expr> {
        range.map(|index| self.record([], |nodes, []| nodes.input(input(index)))).collect()
    }

    fn variate(&self, variate: Variate) -> Expr {
        let mut tape = self.tape();
        let index = tape.variates.len();
        if tape.allows(Limit::Variates, index + 1) {
            tape.variates.push(variate);
        }
        drop(tape);
        self.record([], |nodes, []| nodes.input(Input::Variate(index)))
    }
}
