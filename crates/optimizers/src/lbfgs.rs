use flatrate_core::vector::norm;
use flatrate_core::{Domain, Entry, Optimizer, Setting, Stepper};

use crate::secant::{Secant, quasi_newton_step};
use crate::{point, remember, wolfe};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "lbfgs",
    summary: "limited-memory BFGS with a strong Wolfe line search",
    settings: &[
        Setting::new("memory", Domain::Whole(1, 1000), 10.0, "how many past steps it keeps"),
        Setting::new(
            "flatness",
            Domain::LeftOpen(0.0, 1.0),
            0.9,
            "Wolfe's c₂, in |new slope| ≤ c₂·|old slope|",
        ),
        crate::FIRST,
    ],
    construct: |settings| {
        Ok(Box::new(Lbfgs {
            memory: settings.whole("memory")?,
            c2: settings.number("flatness")?,
            first: settings.number("first")?,
        }))
    },
};

/// Limited-memory BFGS: θ ← θ − t·H∇f, with the length t from a strong Wolfe line search.
///
/// With `first` = 1, in place of the default 0.7, it follows the iterates of SciPy's L-BFGS-B.
#[derive(Clone, Copy, Debug)]
pub struct Lbfgs {
    /// The number of past steps that shape the direction.
    pub memory: usize,
    /// Wolfe's c₂, the setting `flatness`: a search ends once the slope has shrunk by this factor.
    pub c2: f64,
    /// The length of the first trial step.
    pub first: f64,
}

impl Optimizer for Lbfgs {
    fn start(&self) -> Box<dyn Stepper + '_> {
        let mut pairs = Vec::new();
        point::stepper(move |point, oracle| {
            let scale = pairs.last().map_or(self.first / norm(&point.gradient), Secant::short_step);
            let direction = quasi_newton_step(&pairs, scale, point);
            let next = wolfe::search(point, &direction, self.c2, oracle)
                .ok_or_else(|| point.status_without_descent(&direction))?;
            let pair = Secant::between(point, &next);
            if pair.curvature > 0.0 {
                remember(&mut pairs, pair, self.memory);
            }
            Ok(next)
        })
    }
}
