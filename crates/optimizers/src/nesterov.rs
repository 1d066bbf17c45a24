use flatrate_core::vector::{add_scaled, difference, distance, dot};
use flatrate_core::{Domain, Entry, Optimizer, Oracle, RunContext, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "nesterov",
    summary: "Nesterov's accelerated gradient, with restart and an adaptive step size",
    settings: &[
        Setting::new("eta", Domain::POSITIVE, 0.01, "the first step size η"),
        Setting::new("growth", Domain::AtLeast(1.0), 2.0, "η grows by at most this factor"),
    ],
    construct: |settings| {
        Ok(Box::new(Nesterov { eta: settings.number("eta")?, growth: settings.number("growth")? }))
    },
};

/// Nesterov's method: y = θₜ + k/(k + 3)·(θₜ − θₜ₋₁), then θₜ₊₁ = y − η∇f(y).
///
/// The count k restarts from 0 when a step goes uphill, ∇f(y)ᵀ(θₜ₊₁ − θₜ) > 0. A flat loss needs a
/// growing step, so η follows ‖Δy‖/‖Δ∇f‖ at no extra pass. With `growth` 1, an η below
/// the inverse of the largest curvature stays fixed.
#[derive(Clone, Copy, Debug)]
pub struct Nesterov {
    /// The first step size η.
    pub eta: f64,
    /// The most that η grows by in a step.
    pub growth: f64,
}

impl Optimizer for Nesterov {
    fn start(&self) -> Box<dyn Stepper + '_> {
        let (eta, growth) = (self.eta, self.growth);
        Box::new(State { eta, growth, count: 0.0, velocity: Vec::new(), last: None })
    }
}

struct State {
    eta: f64,
    growth: f64,
    /// k.
    count: f64,
    /// θₜ − θₜ₋₁.
    velocity: Vec<f64>,
    last: Option<LookAhead>,
}

/// y and ∇f(y).
struct LookAhead {
    point: Vec<f64>,
    gradient: Vec<f64>,
}

impl Stepper for State {
    fn init(&mut self, _: &[f64], context: &RunContext) {
        self.velocity = vec![0.0; context.dim];
    }

    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let mut ahead = theta.to_vec();
        add_scaled(&mut ahead, self.count / (self.count + 3.0), &self.velocity);
        let gradient = oracle.gradient(&ahead);
        if let Some(last) = &self.last {
            let inverse_curvature =
                distance(&ahead, &last.point) / distance(gradient, &last.gradient);
            // 0/0 when y has not moved, where η must not grow without end.
            if !inverse_curvature.is_nan() {
                self.eta = inverse_curvature.min(self.growth * self.eta);
            }
        }
        let mut next = ahead.clone();
        add_scaled(&mut next, -self.eta, gradient);
        self.velocity = difference(&next, theta);
        self.count = if dot(gradient, &self.velocity) > 0.0 { 0.0 } else { self.count + 1.0 };
        self.last = Some(LookAhead { point: ahead, gradient: gradient.to_vec() });
        theta.copy_from_slice(&next);
        Ok(())
    }
}
