//! A finished model, and the programs that are compiled from it when first needed.

use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use crate::builder::Tape;
use crate::derive::Products;
use crate::fuse::fuse;
use crate::nodes::{Id, Input, Node, Nodes, ONE, Term, ZERO};
use crate::op::Op;
use crate::program::Program;
use crate::{Block, GraphError, Variate};

/// Up to this product of parameters and nodes, the whole Hessian is one program.
const LARGEST_HESSIAN: usize = 1 << 19;

/// How a row is drawn, and its loss.
#[derive(Debug)]
pub struct Graph {
    nodes: Nodes,
    blocks: Vec<Block>,
    variates: Vec<Variate>,
    dim: usize,
    row: Vec<Id>,
    /// A row's loss plus the penalty.
    objective: Id,
    has_penalty: bool,
    programs: [[OnceLock<Program>; 2]; 6],
}

/// What a program computes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    /// The outputs are the row's fields.
    Draw,
    /// The total is the part of the loss that varies by row. The results are the part that is a
    /// constant, and the rest.
    Value,
    Gradient,
    /// As for the value, and then the gradient.
    ValueGradient,
    /// A Hessian-vector product.
    Product,
    /// The lower triangle, row after row.
    Hessian,
}

impl Graph {
    pub(crate) fn new(
        tape: &Tape,
        row: Vec<Id>,
        loss: Id,
        penalty: Id,
    ) -> Result<Self, GraphError> {
        check(tape, &row, loss, penalty).map_err(GraphError::Invalid)?;
        let mut nodes = tape.nodes.clone();
        let has_penalty = penalty != ZERO;
        let size = nodes.input(Input::Size);
        let penalty = nodes.apply(Op::Select, &[size, penalty, ZERO]);
        let mut row = [row, vec![nodes.sum(&[[ONE, loss, ONE], [ONE, penalty, ONE]])]].concat();
        // The first round drops the products that only the spelling made, and may free more sums.
        let nodes = fuse(&fuse(&nodes, &mut row), &mut row);
        let objective = row.pop().expect("it was appended");
        let (blocks, variates) = (tape.blocks.clone(), tape.variates.clone());
        let (dim, programs) = (tape.dim(), Default::default());
        Ok(Self { nodes, blocks, variates, dim, row, objective, has_penalty, programs })
    }

    /// The number of parameters.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The numbers in a row.
    pub fn width(&self) -> usize {
        self.row.len()
    }

    /// Whether something is added to the mean loss.
    pub fn has_penalty(&self) -> bool {
        self.has_penalty
    }

    /// The parts of θ, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The random numbers that make a row, in the order they were drawn.
    pub fn variates(&self) -> &[Variate] {
        &self.variates
    }

    /// A SHA-256 of the blocks, the row and the objective, in hexadecimal. It does not depend on
    /// unused expressions, or on how a sum of products was spelled.
    pub fn digest(&self) -> String {
        let roots = [&self.row[..], &[self.objective]].concat();
        let mut digests = vec![[0; 32]; self.nodes.len()];
        let hash = |name: String, operands: &[Id], digests: &[[u8; 32]]| -> [u8; 32] {
            let named = Sha256::new().chain_update(name).chain_update([0]);
            operands
                .iter()
                .fold(named, |hash, &id| hash.chain_update(digests[id]))
                .finalize()
                .into()
        };
        for id in self.nodes.live(&roots) {
            let name = match &self.nodes[id] {
                Node::Apply(op, _) => format!("{op:?}"),
                Node::Sum(_) => "Sum".into(),
                leaf => format!("{leaf:?}"),
            };
            digests[id] = hash(name, self.nodes[id].operands(), &digests);
        }
        let digest = hash(format!("{:?}{:?}", self.blocks, self.variates), &roots, &digests);
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Whether [`Task::Hessian`] is small enough to compile.
    pub(crate) fn has_hessian(&self) -> bool {
        let live = self.nodes.live(&[self.objective]);
        let size: usize = live.iter().map(|&id| self.nodes.terms(id).len().max(1)).sum();
        self.dim.saturating_mul(size.max(self.dim)) <= LARGEST_HESSIAN
    }

    pub(crate) fn program(&self, task: Task) -> &Program {
        self.program_with(task, Products::Plain)
    }

    pub(crate) fn program_with(&self, task: Task, products: Products) -> &Program {
        self.programs[task as usize][products as usize].get_or_init(|| self.compile(task, products))
    }

    fn compile(&self, task: Task, products: Products) -> Program {
        let (mut nodes, objective) = (self.nodes.clone(), self.objective);
        let (mut totals, mut results) = (Vec::new(), Vec::new());
        if matches!(task, Task::Value | Task::ValueGradient) {
            let (by_row, shared) = split(&mut nodes, objective, Nodes::is_row);
            let (rest, constant) = split(&mut nodes, shared, |nodes, id| nodes.value(id).is_none());
            (totals, results) = (logarithms_apart(&mut nodes, by_row), vec![constant, rest]);
        }
        match task {
            Task::Draw => {
                return Program::new(&nodes, &self.row, &[], &[], self.variates.len());
            }
            Task::Value => {}
            Task::Gradient | Task::ValueGradient => {
                results.extend(nodes.gradient(objective, products, self.dim));
            }
            Task::Product => {
                let slope = nodes
                    .directional(objective, products, |nodes, j| nodes.input(Input::Tangent(j)));
                results = nodes.gradient(slope, products, self.dim);
            }
            Task::Hessian => {
                for i in 0..self.dim {
                    let slope = nodes
                        .directional(objective, products, |_, j| if i == j { ONE } else { ZERO });
                    results.extend(nodes.gradient(slope, products, i + 1));
                }
            }
        }
        Program::new(&nodes, &[], &totals, &results, self.width())
    }
}

/// A node as the sum of a part that `varies` and a part that does not.
fn split(nodes: &mut Nodes, id: Id, varies: fn(&Nodes, Id) -> bool) -> (Id, Id) {
    match nodes.split_offset(id) {
        _ if !varies(nodes, id) => (ZERO, id),
        (ZERO, _) => (id, ZERO),
        (offset, terms) => {
            let terms = terms.to_vec();
            (nodes.sum(&terms), offset)
        }
    }
}

/// A node as a sum of coefficients times nodes. Each logarithm stands alone, since its total is
/// cheaper than its values.
fn logarithms_apart(nodes: &mut Nodes, id: Id) -> Vec<[Id; 2]> {
    let terms = Some(nodes.terms(id)).filter(|terms| !terms.is_empty());
    let (mut apart, rest): (Vec<Term>, Vec<Term>) = (terms.unwrap_or(&[[ONE, id, ONE]]).iter())
        .partition(|&&[_, a, b]| {
            b == ONE && matches!(nodes[a], Node::Apply(op, _) if op.is_logarithm())
        });
    match nodes.sum(&rest) {
        ZERO => {}
        rest => apart.push([ONE, rest, ONE]),
    }
    apart.into_iter().map(|[coefficient, node, _]| [coefficient, node]).collect()
}

fn check(tape: &Tape, row: &[Id], loss: Id, penalty: Id) -> Result<(), String> {
    let inputs = |roots: &[Id]| {
        let live = tape.nodes.live(roots).into_iter();
        live.filter_map(
            |id| if let Node::Input(input) = tape.nodes[id] { Some(input) } else { None },
        )
    };
    let forbid = |part: &str, roots: &[Id], allowed: fn(&Input) -> bool, only: &str| {
        let what = match inputs(roots).find(|input| !allowed(input)) {
            None => return Ok(()),
            Some(Input::Parameter(_) | Input::Tangent(_)) => "θ",
            Some(Input::Truth(_)) => "the truth",
            Some(Input::Size) => "n",
            Some(Input::Field(_)) => "a field of the row",
            Some(Input::Variate(_)) => "a random draw",
        };
        Err(format!("the {part} uses {what}; it may use only {only}"))
    };
    use Input::{Field, Parameter, Size, Truth, Variate};
    forbid("row", row, |x| matches!(x, Truth(_) | Variate(_)), "the truth and random draws")?;
    forbid("loss", &[loss], |x| matches!(x, Parameter(_) | Field(_)), "θ and the row's fields")?;
    forbid("penalty", &[penalty], |x| matches!(x, Parameter(_) | Size), "θ and n")?;
    if row.len() != tape.fields {
        Err(format!("the row has {} numbers, but the loss takes {}", row.len(), tape.fields))
    } else if !inputs(row).any(|input| matches!(input, Variate(_))) {
        Err("the row uses no random draw, so all rows would be the same".into())
    } else if !inputs(&[loss]).any(|input| matches!(input, Parameter(_))) {
        Err("the loss does not depend on θ".into())
    } else {
        Ok(())
    }
}
