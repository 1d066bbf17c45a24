//! Joins chains of additions and products into sums of products.

use crate::nodes::{Id, Node, Nodes, ONE, Term};

/// A copy of what `roots` need, in which a sum that only one other uses has become part of it.
/// `roots` become their copies.
pub(crate) fn fuse(old: &Nodes, roots: &mut [Id]) -> Nodes {
    let live = old.live(roots);
    let absorbed = absorbed(old, &live, roots);
    let (mut new, mut copies) = (Nodes::new(), vec![ONE; old.len()]);
    for id in live.into_iter().filter(|&id| !absorbed[id]) {
        let mut flatten = |terms: &[Term]| {
            let mut pending: Vec<_> = terms.iter().map(|&term| (ONE, term)).collect();
            let mut flat = Vec::new();
            while let Some((scale, [coefficient, a, b])) = pending.pop() {
                let scale = match coefficient {
                    ONE => scale,
                    _ => new.product(scale, copies[coefficient]),
                };
                match absorbed[a] {
                    true => pending.extend(old.terms(a).iter().map(|&term| (scale, term))),
                    false => flat.push([scale, copies[a], copies[b]]),
                }
            }
            flat
        };
        copies[id] = match &old[id] {
            Node::Sum(terms) => {
                let terms = flatten(terms);
                new.sum(&terms)
            }
            &Node::Mean([a, b]) => {
                let terms = flatten(&[[ONE, a, b]]);
                let means: Vec<_> = terms.into_iter().map(|term| new.mean(term)).collect();
                new.sum(&means)
            }
            Node::Apply(op, operands) => {
                new.apply(*op, &operands.map(|id| copies[id])[..op.arity()])
            }
            leaf => new.intern(leaf.clone()),
        };
    }
    roots.iter_mut().for_each(|root| *root = copies[*root]);
    new
}

fn absorbed(nodes: &Nodes, live: &[Id], roots: &[Id]) -> Vec<bool> {
    let uses = nodes.uses(live, roots);
    let mut absorbed = vec![false; nodes.len()];
    for &id in live {
        if let Node::Mean([a, ONE]) = nodes[id] {
            absorbed[a] = uses[a] == 1 && !nodes.terms(a).is_empty();
        }
        for &[coefficient, a, b] in nodes.terms(id) {
            // Multiplying out (x − μ)/σ would round before the terms cancel. Powers of 2 are exact.
            let is_exact = nodes.value(coefficient).is_some_and(|value| value.to_bits() << 12 == 0);
            let count = nodes.terms(a).len();
            absorbed[a] |= b == ONE && uses[a] == 1 && (count == 1 || count > 1 && is_exact);
        }
    }
    absorbed
}
