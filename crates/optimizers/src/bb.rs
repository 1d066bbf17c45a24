use flatrate_core::vector::norm;
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

use crate::point::Point;
use crate::secant::Secant;
use crate::wolfe;

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "bb",
    summary: "Barzilai-Borwein steps, with a non-monotone safeguard",
    settings: &[
        Setting::new(
            "first",
            Domain::POSITIVE,
            crate::FIRST_LENGTH,
            "the length of the first trial step",
        ),
        Setting::new(
            "switch",
            Domain::RightOpen(0.0, 1.0),
            0.5,
            "take the short step below this short/long",
        ),
    ],
    construct: |settings| {
        let (first, switch) = (settings.number("first")?, settings.number("switch")?);
        Ok(Box::new(BarzilaiBorwein { first, switch }))
    },
};

/// A step may raise the loss, but not above the highest of this many before it.
const WINDOW: usize = 10;

/// The Barzilai-Borwein method: θ ← θ − η∇f, with η = sᵀs/sᵀy or sᵀy/yᵀy from the last step.
///
/// A line search takes over for the first step, after negative curvature, and when a step would
/// raise the loss above the last ten.
#[derive(Clone, Copy, Debug)]
pub struct BarzilaiBorwein {
    /// The length of the first trial step.
    pub first: f64,
    /// The short step is taken when it is less than this share of the long one; 0 never takes it.
    pub switch: f64,
}

impl Optimizer for BarzilaiBorwein {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(State { settings: *self, point: None, pair: None, values: Vec::new() })
    }
}

struct State {
    settings: BarzilaiBorwein,
    point: Option<Point>,
    pair: Option<Secant>,
    values: Vec<f64>,
}

impl Stepper for State {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let point = self.point.get_or_insert_with(|| Point::at(theta, oracle));
        if point.is_stationary() {
            return Ok(());
        }
        self.values.push(point.value);
        if self.values.len() > WINDOW {
            self.values.remove(0);
        }
        let ceiling = self.values.iter().copied().fold(point.value, f64::max);
        let spectral = self.pair.as_ref().filter(|pair| pair.curvature > 0.0).and_then(|pair| {
            let (short, long) = (pair.short_step(), pair.long_step());
            let step =
                point.downhill(if short < self.settings.switch * long { short } else { long });
            let promised = ceiling + wolfe::SUFFICIENT_DECREASE * point.slope(&step);
            Some(point.moved(1.0, &step, oracle)).filter(|next| next.value < promised)
        });
        let length = self.pair.as_ref().map_or(self.settings.first, |pair| norm(&pair.step));
        let fallback = point.downhill(length / norm(&point.gradient));
        let next = spectral
            .or_else(|| wolfe::search(point, &fallback, wolfe::LOOSE, oracle))
            .ok_or_else(|| point.status_without_descent(&fallback))?;
        self.pair = Some(Secant::between(point, &next));
        theta.copy_from_slice(&next.theta);
        *point = next;
        Ok(())
    }
}
