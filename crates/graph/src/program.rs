//! Some nodes, ready to evaluate: numbers before the pass, the pass, and numbers after it.

use crate::fuse::fuse;
use crate::nodes::{Id, Input, Node, Nodes, Stage};
use crate::schedule::Schedule;

/// The values of the [`Input`]s that are the same for all rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs<'a> {
    pub theta: &'a [f64],
    pub tangent: &'a [f64],
    pub truth: &'a [f64],
    pub size: f64,
}

#[derive(Debug)]
pub(crate) struct Program {
    pub schedule: Schedule,
    /// The value of each node that is a constant.
    constants: Vec<f64>,
    before: Vec<(Id, Node)>,
    after: Vec<(Id, Node)>,
    results: Vec<Id>,
}

/// A program with all that does not depend on the rows computed.
pub(crate) struct Prepared<'a> {
    pub program: &'a Program,
    pub coefficients: Vec<f64>,
    values: Vec<f64>,
}

impl Program {
    /// On rows of `width` columns, computes `outputs` for each row and the sum of `totals`, which
    /// are pairs of a coefficient and a node. Then it computes `results`, which are free of the row.
    pub fn new(
        nodes: &Nodes,
        outputs: &[Id],
        totals: &[[Id; 2]],
        results: &[Id],
        width: usize,
    ) -> Self {
        let mut roots = [outputs, totals.as_flattened(), results].concat();
        let nodes = fuse(nodes, &mut roots);
        let (live, (outputs, rest)) = (nodes.live(&roots), roots.split_at(outputs.len()));
        let (totals, results) = rest.split_at(2 * totals.len());
        let at = |stage| {
            let ids = live.iter().filter(|&&id| nodes.stage(id) == stage);
            let computed = ids.filter(|&&id| !matches!(nodes[id], Node::Mean(_)));
            computed.map(|&id| (id, nodes[id].clone())).collect()
        };
        Self {
            schedule: Schedule::new(&nodes, &live, outputs, totals.as_chunks().0, width),
            constants: (0..nodes.len()).map(|id| nodes.value(id).unwrap_or(f64::NAN)).collect(),
            before: at(Stage::Before),
            after: at(Stage::After),
            results: results.to_vec(),
        }
    }

    pub fn prepare(&self, inputs: Inputs) -> Prepared<'_> {
        let mut values = self.constants.clone();
        evaluate(&self.before, inputs, &mut values);
        let coefficients = self.schedule.coefficients.iter().map(|&id| values[id]).collect();
        Prepared { program: self, coefficients, values }
    }
}

impl Prepared<'_> {
    /// The results, given the means that the pass found.
    pub fn finish(mut self, means: &[f64]) -> Vec<f64> {
        let Program { schedule, after, results, .. } = self.program;
        schedule.means.iter().zip(means).for_each(|(&id, &mean)| self.values[id] = mean);
        evaluate(after, Inputs::default(), &mut self.values);
        results.iter().map(|&id| self.values[id]).collect()
    }
}

fn evaluate(nodes: &[(Id, Node)], inputs: Inputs, values: &mut [f64]) {
    for (id, node) in nodes {
        values[*id] = match node {
            Node::Input(Input::Parameter(index)) => inputs.theta[*index],
            Node::Input(Input::Tangent(index)) => inputs.tangent[*index],
            Node::Input(Input::Truth(index)) => inputs.truth[*index],
            Node::Input(Input::Size) => inputs.size,
            Node::Apply(op, operands) => op.of(operands.map(|id| values[id])),
            Node::Sum(terms) => {
                terms.iter().map(|&[c, a, b]| values[c] * values[a] * values[b]).sum()
            }
            _ => unreachable!("constants, columns and means are given"),
        };
    }
}
