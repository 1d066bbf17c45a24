use flatrate_core::vector::norm;
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

use crate::point::Point;
use crate::secant::{Secant, quasi_newton_step};
use crate::wolfe;

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "lbfgs",
    summary: "limited-memory BFGS with a strong Wolfe line search",
    settings: &[
        Setting::new("memory", Domain::Whole(1, 1000), 10.0, "the steps that it remembers"),
        Setting::new(
            "flatness",
            Domain::LeftOpen(0.0, 1.0),
            0.9,
            "a search ends at this share of its slope",
        ),
        Setting::new(
            "first",
            Domain::POSITIVE,
            crate::FIRST_LENGTH,
            "the length of the first trial step",
        ),
    ],
    construct: |settings| {
        Ok(Box::new(Lbfgs {
            memory: settings.whole("memory")?,
            flatness: settings.number("flatness")?,
            first: settings.number("first")?,
        }))
    },
};

/// Limited-memory BFGS with a strong Wolfe line search. With `first` = 1, in place of the default
/// 0.7, it follows the iterates of SciPy's L-BFGS-B.
#[derive(Clone, Copy, Debug)]
pub struct Lbfgs {
    /// The number of past steps that shape the direction.
    pub memory: usize,
    /// The Wolfe constant c₂: a search ends once the slope has fallen to this share.
    pub flatness: f64,
    /// The length of the first trial step.
    pub first: f64,
}

impl Optimizer for Lbfgs {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(State { settings: *self, point: None, pairs: Vec::new() })
    }
}

struct State {
    settings: Lbfgs,
    point: Option<Point>,
    pairs: Vec<Secant>,
}

impl Stepper for State {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let Lbfgs { memory, flatness, first } = self.settings;
        let point = self.point.get_or_insert_with(|| Point::at(theta, oracle));
        if point.is_stationary() {
            return Ok(());
        }
        let step_size = self.pairs.last().map_or(first / norm(&point.gradient), Secant::short_step);
        let direction = quasi_newton_step(&self.pairs, step_size, point);
        let next = wolfe::search(point, &direction, flatness, oracle)
            .ok_or_else(|| point.status_without_descent(&direction))?;
        self.pairs.extend(Some(Secant::between(point, &next)).filter(|pair| pair.curvature > 0.0));
        if self.pairs.len() > memory {
            self.pairs.remove(0);
        }
        theta.copy_from_slice(&next.theta);
        *point = next;
        Ok(())
    }
}
