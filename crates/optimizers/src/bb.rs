use flatrate_core::vector::norm;
use flatrate_core::{Domain, Entry, Optimizer, Setting, Stepper};

use crate::secant::Secant;
use crate::{point, remember, wolfe};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "bb",
    summary: "gradient descent with the long or the short Barzilai-Borwein step size",
    settings: &[
        crate::FIRST,
        Setting::new(
            "switch",
            Domain::RightOpen(0.0, 1.0),
            0.5,
            "take the short step if short/long < switch",
        ),
    ],
    construct: |settings| {
        let (first, switch) = (settings.number("first")?, settings.number("switch")?);
        Ok(Box::new(BarzilaiBorwein { first, switch }))
    },
};

/// A step may raise the loss, but not above the highest of this many before it.
const WINDOW: usize = 10;

/// The Barzilai-Borwein method: θ ← θ − η∇f, with the long η = sᵀs/sᵀy or the short sᵀy/yᵀy,
/// where s is the last step and y the change of the gradient over it.
///
/// A line search takes over for the first step, after negative curvature, and when a step would
/// raise the loss above the last ten.
#[derive(Clone, Copy, Debug)]
pub struct BarzilaiBorwein {
    /// The length of the first trial step.
    pub first: f64,
    /// The short step is taken when it is below this fraction of the long one; 0 never takes it.
    pub switch: f64,
}

impl Optimizer for BarzilaiBorwein {
    fn start(&self) -> Box<dyn Stepper + '_> {
        let (mut pair, mut values) = (None::<Secant>, Vec::new());
        point::stepper(move |point, oracle| {
            remember(&mut values, point.value, WINDOW);
            let highest = values.iter().copied().fold(point.value, f64::max);
            let spectral = pair.as_ref().filter(|pair| pair.curvature > 0.0).and_then(|pair| {
                let (short, long) = (pair.short_step(), pair.long_step());
                let step = point.downhill(if short < self.switch * long { short } else { long });
                let armijo = highest + wolfe::C1 * point.slope(&step);
                Some(point.moved(1.0, &step, oracle)).filter(|next| next.value < armijo)
            });
            let length = pair.as_ref().map_or(self.first, |pair| norm(&pair.step));
            let fallback = point.downhill(length / norm(&point.gradient));
            let next = spectral
                .or_else(|| wolfe::search(point, &fallback, wolfe::C2, oracle))
                .ok_or_else(|| point.status_without_descent(&fallback))?;
            pair = Some(Secant::between(point, &next));
            Ok(next)
        })
    }
}
