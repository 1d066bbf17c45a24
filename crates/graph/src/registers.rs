//! Gives each node that a schedule reads or writes a place.

use crate::nodes::{Input, Node, Nodes};
use crate::schedule::{OUTER_SIDE, Schedule};

impl Schedule {
    /// A register is reused as soon as its last reader has run, so that few need stay in cache.
    pub fn assign_registers(&mut self, nodes: &Nodes) {
        const FOREVER: usize = usize::MAX;
        let (mut slots, mut last_read) = (vec![None; nodes.len()], vec![0; nodes.len()]);
        let mut unused = self.width..;
        let steps = self.instructions.iter().enumerate();
        let reads = steps.flat_map(|(step, this)| this.reads.iter().map(move |&id| (step, id)));
        for (step, id) in reads.chain(self.outputs.iter().map(|&id| (FOREVER, id))) {
            if let Node::Input(Input::Field(column) | Input::Variate(column)) = nodes[id] {
                slots[id] = Some(column);
            } else if !nodes.is_row(id) && slots[id].is_none() {
                slots[id] = unused.next();
                self.broadcasts.push((unused.start - 1, self.coefficients.len()));
                self.coefficients.push(id);
            }
            last_read[id] = if slots[id].is_some() { FOREVER } else { step };
        }
        let mut free = Vec::new();
        for (step, instruction) in self.instructions.iter_mut().enumerate() {
            for read in &mut instruction.reads {
                let id = std::mem::replace(read, slots[*read].expect("operands come first"));
                if last_read[id] == step {
                    last_read[id] = FOREVER;
                    free.push(*read);
                }
            }
            for write in &mut instruction.writes {
                let slot = free.pop().or_else(|| unused.next()).expect("the range is endless");
                slots[std::mem::replace(write, slot)] = Some(slot);
            }
        }
        self.outputs.iter_mut().for_each(|id| *id = slots[*id].expect("outputs are live"));
        self.spare = unused.by_ref().take(OUTER_SIDE).collect();
        self.registers = unused.start - self.width;
    }
}
