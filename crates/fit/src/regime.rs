//! Whether the data shows a signal, by a likelihood ratio against the singular model.

use super::Model;

/// How many standard deviations above its usual size the root of the ratio must lie.
const MARGIN: f64 = 3.0;
/// The same for a mixture on rows so few that ln n is no guide.
const SMALL_MIXTURE_MARGIN: f64 = 2.5;
/// A signal is strong from this statistic per row: it explains about 5% of the noise.
const STRONG: f64 = 0.05;

/// How much of a signal the data shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The singular model fits as well: θ = 0, or for `mixture` one component fewer.
    None,
    /// More than chance, but small beside the noise.
    Weak,
    /// Far from the singular model.
    Strong,
}

impl Signal {
    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "no-signal",
            Self::Weak => "weak-signal",
            Self::Strong => "strong-signal",
        }
    }
}

/// The outcome of the test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regime {
    /// The finding.
    pub signal: Signal,
    /// Twice the log-likelihood that the fit gains on the singular model.
    pub statistic: f64,
    /// What noise alone rarely exceeds.
    pub threshold: f64,
}

impl Regime {
    /// `gain` is the log-likelihood that the fit gains on the singular model. `None` if no row is
    /// left to measure the noise.
    pub(super) fn judge(model: Model, gain: f64, rows: usize, dim: usize) -> Option<Self> {
        let fitted = if model.is_regression() { dim } else { model.vectors() };
        // Where the noise is estimated, the statistic's tail is that of χ², stretched by this.
        let stretch = match model.sigma() {
            Some(_) => 1.0,
            None if rows <= fitted => return None,
            None => rows as f64 / (rows - fitted) as f64,
        };
        let (rows, dim) = (rows as f64, dim as f64);
        // Without signal the statistic's root is the maximum of a unit Gaussian field over the
        // directions of θ. That grows as the root of their dimension, and with the field's degree.
        let field =
            |degree: f64| (((dim - 1.0) * (1.0 + 2.0 * degree.ln())).sqrt() + MARGIN).powi(2);
        let threshold = stretch
            * match model {
                Model::Glm { power } => field(power as f64),
                Model::Gmm { .. } | Model::MixedRegression { .. } => field(2.0),
                // A spare component can also go to outliers, which gains more in larger samples.
                Model::Mixture { .. } => {
                    ((dim + 1.0) * rows.ln()).max((dim.sqrt() + SMALL_MIXTURE_MARGIN).powi(2))
                }
            };
        let statistic = 2.0 * gain.max(0.0);
        let signal = match statistic {
            _ if statistic <= threshold => Signal::None,
            _ if statistic < STRONG * rows => Signal::Weak,
            _ => Signal::Strong,
        };
        Some(Self { signal, statistic, threshold })
    }

    /// What the finding means for the accuracy of an estimate of `model`.
    pub fn meaning(self, model: Model) -> String {
        let slowly = |root: usize| {
            format!(
                "Its error shrinks as n^(−1/{root}) or slower, and standard errors do not apply."
            )
        };
        match (self.signal, model) {
            (Signal::None, Model::Glm { power: 1 }) => {
                "θ = 0 fits as well. A linear model's error still shrinks as n^(−1/2).".into()
            }
            (Signal::None, Model::Mixture { .. }) => format!(
                "One component fewer fits as well, so some of the estimate is noise. {}",
                slowly(4)
            ),
            (Signal::None, _) => format!(
                "θ = 0 fits as well, so the estimate may be all noise. {}",
                slowly(2 * model.power().max(2))
            ),
            (Signal::Weak, _) => "The signal is real, but small beside the noise. The error \
                shrinks as n^(−1/2) with a large constant, and standard errors are rough."
                .into(),
            (Signal::Strong, _) => "The error shrinks as n^(−1/2), the usual rate.".into(),
        }
    }
}
