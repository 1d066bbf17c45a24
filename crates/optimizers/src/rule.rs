use flatrate_core::vector::{add_scaled, norm};
use flatrate_core::{
    Domain, Entry, Formula, Optimizer, Oracle, Setting, SettingError, Settings, Status, Stepper,
};

use crate::normgd::positive_top_eigenvalue;

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "rule",
    summary: "your own step size, as a formula: θ − step·∇f",
    settings: &[Setting::optional(
        "step",
        Domain::Formula,
        "a formula in t, loss, grad_norm, lambda_max, and any numbers set beside it",
    )],
    construct: |settings| Ok(Box::new(Rule::new(settings)?)),
};

const STATE: [&str; 4] = ["t", "loss", "grad_norm", "lambda_max"];
const T: usize = 0;
const LOSS: usize = 1;
const GRAD_NORM: usize = 2;
const LAMBDA_MAX: usize = 3;

/// Gradient descent whose step size is a formula: θ ← θ − step·∇f.
///
/// The formula sees the step number `t` from 0, the `loss` with its constant, `grad_norm` and
/// `lambda_max`, and pays only for those it uses. As in NormGD, λmax ≤ 0 is a breakdown.
///
/// ```
/// use flatrate_core::Settings;
/// let constants = Settings::from([("eta", 0.001), ("beta", 0.9)]);
/// assert!(flatrate_optimizers::Rule::new(&constants.with("step", "eta / beta^t")).is_ok());
/// ```
#[derive(Clone, Debug)]
pub struct Rule {
    formula: Formula,
    /// The state, then the constants.
    values: Vec<f64>,
}

impl Rule {
    /// The rule whose formula is the setting `step`, and whose constants are the other settings.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let text = settings.text("step")?;
        let (mut names, mut values) = (STATE.to_vec(), vec![1.0; STATE.len()]);
        for (name, _) in settings.iter().filter(|(name, _)| *name != "step") {
            if STATE.contains(&name) {
                return Err(SettingError::new(
                    name,
                    format!("the run sets `{name}`; rename yours"),
                ));
            }
            names.push(name);
            values.push(settings.number(name)?);
        }
        let formula = Formula::parse(text, &names)
            .map_err(|error| SettingError::new("step", error.to_string()))?;
        if let Some(unused) = (STATE.len()..names.len()).find(|&index| !formula.uses(index)) {
            let name = names[unused];
            return Err(SettingError::new(name, format!("`{name}` is not used in \"{text}\"")));
        }
        let rule = Self { formula, values };
        rule.check_first_step(text)?;
        Ok(rule)
    }

    /// Refuses a rule whose first step is unusable at every size of loss, gradient and curvature
    /// tried. Whatever depends on the data shows in the run's status.
    fn check_first_step(&self, text: &str) -> Result<(), SettingError> {
        const SIZES: [f64; 5] = [0.7, 1e-9, 1e-3, 1e3, 1e9];
        let first_step = |probe: usize| {
            let mut values = self.values.clone();
            values[T] = 0.0;
            for (place, variable) in (0..).zip([LOSS, GRAD_NORM, LAMBDA_MAX]) {
                values[variable] = SIZES[probe / SIZES.len().pow(place) % SIZES.len()];
            }
            self.formula.evaluate(&values)
        };
        if (0..SIZES.len().pow(3)).any(|probe| first_step(probe).is_finite()) {
            return Ok(());
        }
        let hint = if self.formula.uses(T) { "; t starts at 0, so you may want t + 1" } else { "" };
        let cause = format!("\"{text}\" gives {} at the first step{hint}", first_step(0));
        Err(SettingError::new("step", cause))
    }
}

impl Optimizer for Rule {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(self.clone())
    }
}

impl Stepper for Rule {
    fn step(&mut self, t: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        self.values[T] = t as f64;
        if self.formula.uses(LAMBDA_MAX) {
            self.values[LAMBDA_MAX] = positive_top_eigenvalue(theta, oracle)?;
        }
        let gradient = if self.formula.uses(LOSS) {
            let constant = oracle.constant();
            let (value, gradient) = oracle.value_gradient(theta);
            self.values[LOSS] = value + constant;
            gradient
        } else {
            oracle.gradient(theta)
        };
        self.values[GRAD_NORM] = norm(gradient);
        if self.values[GRAD_NORM] == 0.0 {
            // No step size moves a stationary point, not even 0/0.
            return Ok(());
        }
        let step = self.formula.evaluate(&self.values);
        if step.is_nan() {
            let overflowed = !self.values.iter().all(|value| value.is_finite());
            return Err(if overflowed { Status::Diverged } else { Status::InvalidStep });
        }
        add_scaled(theta, -step, gradient);
        Ok(())
    }
}
