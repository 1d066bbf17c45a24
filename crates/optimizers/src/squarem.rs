use flatrate_core::vector::{add_scaled, difference, norm};
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "squarem",
    summary: "SQUAREM: EM, extrapolated from every two steps",
    settings: &[
        Setting::new("bound", Domain::AtLeast(1.0), 1.0, "the first cap on the step length α"),
        Setting::new("growth", Domain::Above(1.0), 4.0, "the cap changes by this factor"),
    ],
    construct: |settings| {
        let (bound, growth) = (settings.number("bound")?, settings.number("growth")?);
        Ok(Box::new(Squarem { bound, growth }))
    },
};

/// With α this close to 1 the extrapolation is just θ₂, and needs no stabilising step.
const NO_EXTRAPOLATION: f64 = 0.01;

/// Squared extrapolation of EM. From two EM steps θ₀ → θ₁ → θ₂, with r = θ₁ − θ₀ and
/// v = θ₂ − θ₁ − r, it goes to θ₀ + 2αr + α²v, α = ‖r‖/‖v‖, and stabilises that by a third EM step.
///
/// α is kept between 1 and a bound. A cycle that raises the loss is replaced by θ₂. A bound that
/// binds grows if the cycle succeeds, and shrinks if it fails. Every pass gives an iterate.
///
/// The cycles are those of the R package SQUAREM with `objfn.inc = 0`.
#[derive(Clone, Copy, Debug)]
pub struct Squarem {
    /// The first bound on α, and the least.
    pub bound: f64,
    /// The factor by which the bound grows and shrinks.
    pub growth: f64,
}

impl Optimizer for Squarem {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(State {
            settings: *self,
            phase: Phase::FirstStep,
            bound: self.bound,
            alpha: 1.0,
            value: f64::INFINITY,
            origin: Vec::new(),
            second: Vec::new(),
        })
    }

    fn needs_em(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    FirstStep,
    Extrapolate,
    Stabilise,
    /// The first step of a cycle, whose pass also gives the loss that accepts or rejects the last.
    Check,
}

struct State {
    settings: Squarem,
    phase: Phase,
    bound: f64,
    /// That of the last extrapolation.
    alpha: f64,
    /// The loss at θ₀.
    value: f64,
    /// θ₀.
    origin: Vec<f64>,
    /// θ₂.
    second: Vec<f64>,
}

impl Stepper for State {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let before = theta.to_vec();
        self.phase = match self.phase {
            Phase::FirstStep | Phase::Check => {
                let value = oracle.value_em_step(theta)?;
                if self.phase == Phase::FirstStep || value <= self.value {
                    if self.phase == Phase::Check && self.alpha == self.bound {
                        self.bound *= self.settings.growth;
                    }
                    (self.value, self.origin) = (value, before);
                    Phase::Extrapolate
                } else {
                    self.fall_back(theta)
                }
            }
            Phase::Extrapolate => {
                oracle.em_step(theta)?;
                self.extrapolate(&before, theta);
                if self.alpha - 1.0 > NO_EXTRAPOLATION { Phase::Stabilise } else { Phase::Check }
            }
            Phase::Stabilise => {
                oracle.em_step(theta)?;
                if norm(theta).is_finite() { Phase::Check } else { self.fall_back(theta) }
            }
        };
        Ok(())
    }
}

impl State {
    /// Replaces θ₂ by the extrapolation.
    fn extrapolate(&mut self, first: &[f64], theta: &mut [f64]) {
        let r = difference(first, &self.origin);
        let v = difference(&difference(theta, first), &r);
        // `max` turns the 0/0 of a fixed point into 1.
        self.alpha = (norm(&r) / norm(&v)).max(1.0).min(self.bound);
        self.second = theta.to_vec();
        theta.copy_from_slice(&self.origin);
        add_scaled(theta, 2.0 * self.alpha, &r);
        add_scaled(theta, self.alpha * self.alpha, &v);
    }

    fn fall_back(&mut self, theta: &mut [f64]) -> Phase {
        theta.copy_from_slice(&self.second);
        if self.alpha == self.bound {
            self.bound = (self.bound / self.settings.growth).max(self.settings.bound);
        }
        // θ₂ is the extrapolation with α = 1, which has succeeded.
        if self.bound == 1.0 {
            self.bound = self.settings.growth;
        }
        Phase::FirstStep
    }
}
