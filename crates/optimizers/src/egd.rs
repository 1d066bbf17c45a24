use flatrate_core::vector::add_scaled;
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "egd",
    summary: "gradient descent with an exponentially growing step: θ − (η/βᵗ)∇f",
    settings: &[
        Setting::new("eta", Domain::POSITIVE, 0.001, "the first step size η"),
        Setting::new(
            "beta",
            Domain::LeftOpen(0.0, 1.0),
            0.9,
            "β: each step size is 1/β times the last",
        ),
    ],
    construct: |settings| {
        Ok(Box::new(Egd { eta: settings.number("eta")?, beta: settings.number("beta")? }))
    },
};

/// Exponential step size gradient descent: θ ← θ − (η/βᵗ)∇f, with t from 0.
///
/// On a sample loss it diverges after it reaches the statistical radius, so it needs early
/// stopping. Ho, Ren, Sanghavi, Sarkar and Ward (2022), equation (2).
#[derive(Clone, Copy, Debug)]
pub struct Egd {
    /// The first step size η.
    pub eta: f64,
    /// The scale β in (0, 1]; 1 gives gradient descent.
    pub beta: f64,
}

impl Optimizer for Egd {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(*self)
    }

    fn needs_early_stopping(&self) -> bool {
        true
    }
}

impl Stepper for Egd {
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let gradient = oracle.gradient(theta);
        add_scaled(theta, -self.eta / self.beta.powf(t as f64), gradient);
        Ok(())
    }
}
