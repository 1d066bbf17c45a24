use flatrate_core::{Domain, Entry, Optimizer, Oracle, RunContext, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "adam",
    summary: "Adam on the full gradient: its running mean over its running root mean square",
    settings: &[
        Setting::new("eta", Domain::POSITIVE, 0.1, "the step size η"),
        Setting::new("beta1", Domain::RightOpen(0.0, 1.0), 0.9, "the decay of the mean gradient"),
        Setting::new("beta2", Domain::RightOpen(0.0, 1.0), 0.999, "the decay of its mean square"),
        Setting::new("epsilon", Domain::POSITIVE, 1e-8, "added to the root mean square"),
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
        Box::new(State { settings: *self, m: Vec::new(), v: Vec::new() })
    }
}

struct State {
    settings: Adam,
    m: Vec<f64>,
    v: Vec<f64>,
}

impl Stepper for State {
    fn init(&mut self, _: &[f64], context: &RunContext) {
        (self.m, self.v) = (vec![0.0; context.dim], vec![0.0; context.dim]);
    }

    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let Adam { eta, beta1, beta2, epsilon } = self.settings;
        let [bias1, bias2] = [beta1, beta2].map(|beta| 1.0 - beta.powf((t + 1) as f64));
        let (m, v) = (&mut self.m, &mut self.v);
        for (i, g) in oracle.gradient(theta).iter().enumerate() {
            m[i] = beta1 * m[i] + (1.0 - beta1) * g;
            v[i] = beta2 * v[i] + (1.0 - beta2) * g * g;
            theta[i] -= eta * (m[i] / bias1) / ((v[i] / bias2).sqrt() + epsilon);
        }
        Ok(())
    }
}
