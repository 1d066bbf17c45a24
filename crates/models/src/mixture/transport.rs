//! The exact Wasserstein-2 distance between two mixing measures.

use flatrate_core::vector::distance;

use super::layout::Components;

/// Spare capacity at each sink, so that rounding never sends the last 10⁻¹⁶ of a weight far away.
const SLACK: f64 = 1e-14;

impl Components {
    /// The Wasserstein-2 distance between the two measures Σ wₖ·δ(μₖ); σ plays no part. It is
    /// infinite if a mean or a weight is not finite.
    pub fn wasserstein(&self, other: &Self) -> f64 {
        let (sources, sinks) = (self.atoms(), other.atoms());
        let squares = |mean| sinks.iter().map(|sink| distance(mean, sink.mean).powi(2)).collect();
        let costs: Vec<Vec<f64>> = sources.iter().map(|source| squares(source.mean)).collect();
        let weights = self.weights.iter().chain(&other.weights);
        if !costs.iter().flatten().chain(weights).all(|number| number.is_finite()) {
            return f64::INFINITY;
        }
        let mut plan = Plan {
            flows: vec![vec![0.0; sinks.len()]; sources.len()],
            capacity: sinks.iter().map(|sink| sink.weight * (1.0 + SLACK)).collect(),
            potentials: vec![0.0; sinks.len()],
            costs,
        };
        for (source, &Atom { weight: mut supply, .. }) in sources.iter().enumerate() {
            while supply > 0.0 && plan.capacity.iter().any(|&capacity| capacity > 0.0) {
                supply -= plan.send(source, supply);
            }
        }
        let flows = plan.flows.iter().flatten();
        flows.zip(plan.costs.iter().flatten()).map(|(flow, cost)| flow * cost).sum::<f64>().sqrt()
    }

    /// The distinct means with their weights. An over-fitted truth repeats its means.
    fn atoms(&self) -> Vec<Atom<'_>> {
        let mut atoms: Vec<Atom> = Vec::new();
        let means = self.means.chunks_exact(self.means.len() / self.weights.len());
        for (mean, &weight) in means.zip(&self.weights) {
            match atoms.iter_mut().find(|atom| atom.mean == mean) {
                Some(atom) => atom.weight += weight,
                None => atoms.push(Atom { mean, weight }),
            }
        }
        atoms
    }
}

struct Atom<'a> {
    mean: &'a [f64],
    weight: f64,
}

/// A partial transport plan, kept optimal by the method of successive shortest paths.
struct Plan {
    costs: Vec<Vec<f64>>,
    flows: Vec<Vec<f64>>,
    capacity: Vec<f64>,
    /// Dual variables. With them no move has a negative cost, so Dijkstra's search applies.
    potentials: Vec<f64>,
}

/// The last move on the cheapest known path to a sink.
#[derive(Clone, Copy)]
struct Move {
    cost: f64,
    source: usize,
    /// The sink that `source` withdraws from; none for the source that is being placed.
    from: Option<usize>,
}

impl Plan {
    /// Sends as much of `supply` as fits along the cheapest path to a sink with capacity.
    fn send(&mut self, source: usize, supply: f64) -> f64 {
        let (moves, end) = self.search(source);
        let path = || std::iter::successors(Some(end), |&sink| moves[sink].from);
        let withdrawals = path().filter_map(|s| Some(self.flows[moves[s].source][moves[s].from?]));
        let amount = withdrawals.fold(supply.min(self.capacity[end]), f64::min);
        for sink in path() {
            let Move { source, from, .. } = moves[sink];
            self.flows[source][sink] += amount;
            if let Some(from) = from {
                self.flows[source][from] -= amount;
            }
        }
        self.capacity[end] -= amount;
        for (potential, step) in self.potentials.iter_mut().zip(&moves) {
            *potential += (step.cost - moves[end].cost).min(0.0);
        }
        amount
    }

    fn search(&self, source: usize) -> (Vec<Move>, usize) {
        let net = |source: usize, sink: usize| self.costs[source][sink] - self.potentials[sink];
        let mut open: Vec<usize> = (0..self.capacity.len()).collect();
        let mut moves: Vec<Move> =
            open.iter().map(|&sink| Move { cost: net(source, sink), source, from: None }).collect();
        let mut unmoved: Vec<usize> = (0..source).collect();
        loop {
            open.sort_by(|&a, &b| moves[b].cost.total_cmp(&moves[a].cost));
            let full = open.pop().expect("some sink has capacity");
            if self.capacity[full] > 0.0 {
                return (moves, full);
            }
            for source in unmoved.extract_if(.., |&mut source| self.flows[source][full] > 0.0) {
                for &sink in &open {
                    let cost = moves[full].cost + (net(source, sink) - net(source, full));
                    if cost < moves[sink].cost {
                        moves[sink] = Move { cost, source, from: Some(full) };
                    }
                }
            }
        }
    }
}
