use crate::{Oracle, RunContext, Status};

/// A method with its settings fixed. It holds no state, so trials share it.
pub trait Optimizer: Send + Sync {
    /// The state of a new run.
    fn start(&self) -> Box<dyn Stepper + '_>;

    /// Whether the method needs the model's EM step. It is skipped for a model without one.
    fn needs_em(&self) -> bool {
        false
    }

    /// Whether the method runs past the optimum of a sample's loss, so that a fit must hold out
    /// rows to choose an iterate.
    fn needs_early_stopping(&self) -> bool {
        false
    }

    /// Calls `run`, which is one whole run of this method, once. A method in another language can
    /// ready the thread here.
    fn enclose(&self, run: &mut (dyn FnMut() + Send)) {
        run();
    }

    /// About the most bytes that a run on `dim` parameters holds. A dense method should say, so
    /// that too large an experiment is refused before it starts.
    fn memory(&self, _dim: usize) -> f64 {
        0.0
    }
}

/// One run of a method.
pub trait Stepper {
    /// Called once, before the first step: the place to size the state or to seed a generator.
    fn init(&mut self, _start: &[f64], _context: &RunContext) {}

    /// Moves `theta` from iterate `t`, counted from 0, to the next; or says why the run ends at
    /// iterate `t`, in which case any change to `theta` is ignored. An error that is no result of
    /// the method is a [`Fault`](crate::Fault).
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status>;
}
