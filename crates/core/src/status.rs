use std::fmt;

/// Why a run ended. Every status is data: the path up to it still counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    /// At a minimum, as far as the method or the loop can tell.
    Converged,
    /// The budget of steps or passes ran out.
    StepCap,
    /// The iterates left all bounds.
    Diverged,
    /// The gradient is zero, but some direction curves down.
    NotAMinimum,
    /// The method needs curvature, and the Hessian has none to give.
    SingularHessian,
    /// The method needs positive curvature, and found only negative.
    NegativeCurvature,
    /// The method found no step that helps.
    Stalled,
    /// A step rule gave NaN.
    InvalidStep,
    /// The method needs an EM step, and the model has none.
    Skipped,
    /// The run came within the radius, and was asked for no more.
    Arrived,
}

impl Status {
    /// Every status.
    pub const ALL: [Self; 10] = [
        Self::Converged,
        Self::StepCap,
        Self::Diverged,
        Self::NotAMinimum,
        Self::SingularHessian,
        Self::NegativeCurvature,
        Self::Stalled,
        Self::InvalidStep,
        Self::Skipped,
        Self::Arrived,
    ];

    /// The word for it in CSV and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::StepCap => "step-cap",
            Self::Diverged => "diverged",
            Self::NotAMinimum => "not-a-minimum",
            Self::SingularHessian => "singular-hessian",
            Self::NegativeCurvature => "negative-curvature",
            Self::Stalled => "stalled",
            Self::InvalidStep => "invalid-step",
            Self::Skipped => "skipped",
            Self::Arrived => "arrived",
        }
    }

    /// The status with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.name() == name)
    }

    /// Whether the method could not go on, though its iterates stayed finite.
    pub fn is_breakdown(self) -> bool {
        use Status::{Arrived, Converged, Diverged, Skipped, StepCap};
        !matches!(self, Converged | StepCap | Diverged | Skipped | Arrived)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::StepCap => "not converged: the steps ran out; allow more",
            Self::Diverged => "diverged; take smaller steps, or stop early on a hold-out",
            Self::NotAMinimum => "stationary, not a minimum; start elsewhere",
            Self::SingularHessian => {
                "the Hessian is singular: the loss is flat here, or columns are dependent"
            }
            Self::NegativeCurvature => {
                "negative curvature in every direction; start closer, or use a line search"
            }
            Self::Stalled => "stalled: no step lowers the loss",
            Self::InvalidStep => "the step rule gave NaN; check its formula",
            Self::Skipped => "skipped: the model has no EM step",
            Self::Arrived => "stopped on coming within the radius",
        })
    }
}
