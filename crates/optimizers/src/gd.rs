use flatrate_core::vector::add_scaled;
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "gd",
    summary: "gradient descent on the loss f: θ − η∇f",
    settings: &[Setting::new("eta", Domain::POSITIVE, 0.01, "the step size η")],
    construct: |settings| Ok(Box::new(Gd { eta: settings.number("eta")? })),
};

/// Gradient descent with a fixed step: θ ← θ − η∇f.
#[derive(Clone, Copy, Debug)]
pub struct Gd {
    /// The step size η.
    pub eta: f64,
}

impl Optimizer for Gd {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(*self)
    }
}

impl Stepper for Gd {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let gradient = oracle.gradient(theta);
        add_scaled(theta, -self.eta, gradient);
        Ok(())
    }
}
