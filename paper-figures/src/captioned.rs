//! A finished figure.

use flatrate::report::numbers::fixed;
use flatrate_plot::{Drawing, Figure, Panel, Text};
use flatrate_rates::{Claim, Estimate, Verdict};

/// A figure, its caption, and the exact statements that its runs test.
pub struct Captioned {
    pub drawing: Drawing,
    pub caption: Text,
    pub checks: Vec<Check>,
}

impl Captioned {
    pub fn new(panels: impl IntoIterator<Item = Panel>, caption: impl Into<Text>) -> Self {
        Self { drawing: Figure::new(panels).draw(), caption: caption.into(), checks: Vec::new() }
    }
}

/// A statement about a loss without data, which one run settles.
pub struct Check {
    pub statement: Text,
    pub claimed: String,
    pub measured: String,
    pub verdict: Verdict,
}

impl Check {
    /// Whether each of the last ten ratios of successive `errors` is `ratio`, to four decimals.
    pub fn ratio(statement: Text, ratio: f64, errors: &[f64]) -> Self {
        let last: Vec<_> = errors.windows(2).rev().take(10).map(|pair| pair[1] / pair[0]).collect();
        let extreme = |pick: fn(f64, f64) -> f64| last.iter().copied().fold(f64::NAN, pick);
        let value = last.first().copied().unwrap_or(f64::NAN);
        let range = Estimate { value, low: extreme(f64::min), high: extreme(f64::max) };
        let verdict = Claim::about(ratio, 5e-5).judge(range);
        Self { statement, claimed: fixed(ratio, 4), measured: fixed(value, 4), verdict }
    }
}
