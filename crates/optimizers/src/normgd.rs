use flatrate_core::vector::add_scaled;
use flatrate_core::{Domain, Entry, Optimizer, Oracle, Setting, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "normgd",
    summary: "θ − η∇f/λmax, where λmax is the largest eigenvalue of the Hessian",
    settings: &[Setting::new("eta", Domain::POSITIVE, 0.5, "the step size η, in units of 1/λmax")],
    construct: |settings| Ok(Box::new(NormGd { eta: settings.number("eta")? })),
};

/// Normalized gradient descent: θ ← θ − η∇f / λmax(∇²f).
///
/// λmax ≤ 0 is a breakdown. Akbarian, Ren, Zhuo, Sanghavi and Ho, *Improving Computational
/// Complexity in Statistical Models with Local Curvature Information*.
#[derive(Clone, Copy, Debug)]
pub struct NormGd {
    /// The step size η.
    pub eta: f64,
}

impl Optimizer for NormGd {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(*self)
    }
}

impl Stepper for NormGd {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let top = positive_top_eigenvalue(theta, oracle)?;
        let gradient = oracle.gradient(theta);
        add_scaled(theta, -self.eta / top, gradient);
        Ok(())
    }
}

/// λmax, or the breakdown that its sign means.
pub(crate) fn positive_top_eigenvalue(theta: &[f64], oracle: &mut Oracle) -> Result<f64, Status> {
    match oracle.top_eigenvalue(theta) {
        top if top > 0.0 => Ok(top),
        top if top.is_nan() => Err(Status::Diverged),
        0.0 => Err(Status::SingularHessian),
        _ => Err(Status::NegativeCurvature),
    }
}
