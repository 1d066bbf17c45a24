use flatrate_core::{Entry, Optimizer, Oracle, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "em",
    summary: "expectation-maximisation, for the models that have an EM step",
    settings: &[],
    construct: |_| Ok(Box::new(Em)),
};

/// Expectation-maximisation. On the symmetric mixture it is gradient descent with η = σ².
#[derive(Clone, Copy, Debug)]
pub struct Em;

impl Optimizer for Em {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(Self)
    }

    fn needs_em(&self) -> bool {
        true
    }
}

impl Stepper for Em {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        oracle.em_step(theta)
    }
}
