use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "adam",
    summary: "Adam, on the full gradient",
    settings: &[
        Setting::new("eta", Domain::POSITIVE, 0.1, "the step size η"),
        Setting::new("beta1", Domain::RightOpen(0.0, 1.0), 0.9, "the decay of the gradient's running mean"),
        Setting::new("beta2", Domain::RightOpen(0.0, 1.0), 0.999, "the decay of its running mean square"),
        Setting::new(
            "epsilon",
            Domain::POSITIVE,
            1e-8,
            "added to the divisor, the root mean square",
        ),
    ],
    construct: |settings| {
        Ok(Box::new(Adam {
            eta: settings.number("eta")?,
            beta1: settings.number("beta1")?,
            beta2: settings.number("beta2")?,
            epsilon: settings.number("epsilon")?,
        }))
    },
};

/// Adam: θ ← θ − η·m/(√v + ε) in each coordinate, where m and v are running means of the gradient
/// and of its square, corrected for their start at zero.
#[derive(Clone, Copy, Debug)]
pub struct Adam {
    /// The step size η.
    pub eta: f64,
    /// The decay of m.
    pub beta1: f64,
    /// The decay of v.
    pub beta2: f64,
    /// The ε that keeps the divisor from zero.
    pub epsilon: f64,
}

impl Optimizer for Adam {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(State { settings: *self, means: Vec::new() })
    }
}

struct State {
    settings: Adam,
    /// m and v of each coordinate.
    means: Vec<(f64, f64)>,
}

impl Stepper for State {
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let Adam { eta, beta1, beta2, epsilon } = self.settings;
        let [weight1, weight2] = [beta1, beta2].map(|beta| 1.0 - beta.powf((t + 1) as f64));
        self.means.resize(theta.len(), (0.0, 0.0));
        let gradient = oracle.gradient(theta);
        for ((entry, slope), (mean, square)) in theta.iter_mut().zip(gradient).zip(&mut self.means)
        {
            *mean = beta1 * *mean + (1.0 - beta1) * slope;
            *square = beta2 * *square + (1.0 - beta2) * slope * slope;
            *entry -= eta * (*mean / weight1) / ((*square / weight2).sqrt() + epsilon);
        }
        Ok(())
    }
}
