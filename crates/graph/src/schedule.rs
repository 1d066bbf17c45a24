//! Turns the nodes that vary by row into instructions on registers.

use std::collections::BTreeMap;

use crate::nodes::{Id, Node, Nodes, ONE};
use crate::op::Op;

/// The most sums that one [`Kind::Matrix`] keeps in the processor's registers.
const MATRIX_ROWS: usize = 6;
/// The most factors on either side of a [`Kind::Outer`].
pub(crate) const OUTER_SIDE: usize = 4;
/// Fewer terms than this gain nothing from a matrix product.
const MATRIX_TERMS: usize = 4;

/// Where an operand lies: one of the data's columns or, past those, a register.
pub(crate) type Slot = usize;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Apply(Op),
    /// Adds to the total a coefficient times its operand, or times this logarithm of it.
    Total(Option<Op>),
    /// c₀ + Σ cᵢ·aᵢ + Σ cⱼ·aⱼ·bⱼ. It reads the `linear` aᵢ, and then the pairs. If an operand is
    /// left over, the sum is multiplied by it and by one more coefficient.
    Sum {
        linear: usize,
    },
    /// Several c₀ + Σ cᵢ·aᵢ of the same aᵢ. The coefficients lie by i, and then by sum.
    Matrix,
    /// Sums over the rows: each of the first `left` operands times each of the others.
    Outer {
        left: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub kind: Kind,
    pub reads: Vec<Slot>,
    pub writes: Vec<Slot>,
    /// Its first coefficient or, for [`Kind::Outer`], its first sum.
    pub first: usize,
}

fn is_matrix_row(nodes: &Nodes, id: Id) -> bool {
    let terms = nodes.split_offset(id).1;
    terms.len() >= MATRIX_TERMS && terms.iter().all(|term| term[2] == ONE)
}

/// A node as a coefficient, times a sum that nothing else needs, times another factor. The chain
/// rule makes many such.
fn scaled_sum(nodes: &Nodes, id: Id, uses: &[usize]) -> Option<[Id; 3]> {
    let &[[coefficient, a, b]] = nodes.terms(id) else { return None };
    [[coefficient, a, b], [coefficient, b, a]].into_iter().find(|&[_, sum, factor]| {
        let is_sum = !nodes.terms(sum).is_empty() && !is_matrix_row(nodes, sum);
        is_sum && uses[sum] == 1 && factor != ONE
    })
}

/// What to do with each tile of rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    pub instructions: Vec<Instruction>,
    /// The nodes whose values the instructions take as coefficients.
    pub coefficients: Vec<Id>,
    /// The [`Node::Mean`] of each sum.
    pub means: Vec<Id>,
    /// Registers that hold one coefficient in every row.
    pub broadcasts: Vec<(Slot, usize)>,
    /// Where the outputs lie after the last instruction.
    pub outputs: Vec<Slot>,
    /// The columns of the data.
    pub width: usize,
    /// Registers that hold nothing from one instruction to the next.
    pub spare: Vec<Slot>,
    pub registers: usize,
}

impl Schedule {
    /// Computes `outputs`, the sum of `totals`, and the means among `live`.
    pub fn new(
        nodes: &Nodes,
        live: &[Id],
        outputs: &[Id],
        totals: &[[Id; 2]],
        width: usize,
    ) -> Self {
        let mut schedule = Self { width, outputs: outputs.to_vec(), ..Self::default() };
        // Until registers are assigned, slots are nodes. Each instruction has its node's place.
        let mut placed = Vec::new();
        let mut matrices = BTreeMap::<Vec<Id>, Vec<Id>>::new();
        let mut partners = BTreeMap::<Id, BTreeMap<Id, Id>>::new();
        let (uses, mut is_merged) = (
            nodes.uses(live, &[outputs, totals.as_flattened()].concat()),
            vec![false; nodes.len()],
        );
        let mut totalling = Vec::new();
        for &[coefficient, id] in totals {
            let (op, read) = match nodes[id] {
                Node::Apply(op, [a, ..]) if op.is_logarithm() && uses[id] == 1 => (Some(op), a),
                _ => (None, id),
            };
            is_merged[id] = op.is_some();
            let (kind, first) = (Kind::Total(op), schedule.coefficients.len());
            schedule.coefficients.push(coefficient);
            totalling.push((id, Instruction { kind, reads: vec![read], writes: vec![], first }));
        }
        for &id in live.iter().rev() {
            match &nodes[id] {
                &Node::Mean([a, b]) => _ = partners.entry(a).or_default().insert(b, id),
                _ if !nodes.is_row(id) || is_merged[id] => {}
                node @ &Node::Apply(op, _) => {
                    let (kind, reads) = (Kind::Apply(op), node.operands().to_vec());
                    placed.push((id, Instruction { kind, reads, writes: vec![id], first: 0 }));
                }
                Node::Sum(_) if is_matrix_row(nodes, id) => {
                    let inputs = nodes.split_offset(id).1.iter().map(|term| term[1]);
                    matrices.entry(inputs.collect()).or_default().push(id);
                }
                Node::Sum(_) => match scaled_sum(nodes, id, &uses) {
                    Some([coefficient, sum, factor]) => {
                        is_merged[sum] = true;
                        let mut instruction = schedule.sum(nodes, sum);
                        instruction.reads.push(factor);
                        schedule.coefficients.push(coefficient);
                        placed.push((id, Instruction { writes: vec![id], ..instruction }));
                    }
                    None => placed.push((id, schedule.sum(nodes, id))),
                },
                Node::Constant(_) | Node::Input(_) => {}
            }
        }
        for (inputs, mut sums) in matrices {
            sums.reverse();
            let even = sums.len().div_ceil(sums.len().div_ceil(MATRIX_ROWS));
            placed.extend(sums.chunks(even).map(|sums| match *sums {
                [only] => (only, schedule.sum(nodes, only)),
                _ => (sums[0], schedule.matrix(nodes, &inputs, sums)),
            }));
        }
        placed.extend(schedule.outer_products(&partners));
        placed.extend(totalling);
        placed.sort_by_key(|&(place, _)| place);
        schedule.instructions = placed.into_iter().map(|(_, instruction)| instruction).collect();
        schedule.assign_registers(nodes);
        schedule
    }

    fn sum(&mut self, nodes: &Nodes, id: Id) -> Instruction {
        let (first, (offset, terms)) = (self.coefficients.len(), nodes.split_offset(id));
        let (linear, pairs): (Vec<&[Id; 3]>, _) = terms.iter().partition(|term| term[2] == ONE);
        self.coefficients.push(offset);
        self.coefficients.extend(linear.iter().chain(&pairs).map(|term| term[0]));
        let paired = pairs.iter().flat_map(|term| [term[1], term[2]]);
        let reads = linear.iter().map(|term| term[1]).chain(paired).collect();
        Instruction { kind: Kind::Sum { linear: linear.len() }, reads, writes: vec![id], first }
    }

    fn matrix(&mut self, nodes: &Nodes, inputs: &[Id], sums: &[Id]) -> Instruction {
        let first = self.coefficients.len();
        self.coefficients.extend(sums.iter().map(|&id| nodes.split_offset(id).0));
        for input in 0..inputs.len() {
            self.coefficients.extend(sums.iter().map(|&id| nodes.split_offset(id).1[input][0]));
        }
        Instruction { kind: Kind::Matrix, reads: inputs.to_vec(), writes: sums.to_vec(), first }
    }

    /// Covers the means by rectangles. `partners[a][b]` is the mean of a·b.
    fn outer_products(
        &mut self,
        partners: &BTreeMap<Id, BTreeMap<Id, Id>>,
    ) -> Vec<(Id, Instruction)> {
        let mut sharers = BTreeMap::<Vec<Id>, Vec<Id>>::new();
        for (&left, rights) in partners {
            for rights in rights.keys().copied().collect::<Vec<_>>().chunks(OUTER_SIDE) {
                sharers.entry(rights.to_vec()).or_default().push(left);
            }
        }
        let mut placed = Vec::new();
        // The last columns were read last, so they are the likeliest to be in cache.
        for (rights, lefts) in sharers.iter().rev() {
            for lefts in lefts.chunks(OUTER_SIDE) {
                let (kind, first) = (Kind::Outer { left: lefts.len() }, self.means.len());
                self.means.extend(lefts.iter().flat_map(|a| rights.iter().map(|b| partners[a][b])));
                let (reads, writes) = ([lefts, rights].concat(), Vec::new());
                placed.push((lefts[lefts.len() - 1], Instruction { kind, reads, writes, first }));
            }
        }
        placed
    }
}
