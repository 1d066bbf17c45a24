//! Exponents, intervals and verdicts. Plain numbers in and out.
//!
//! A [`Series`] holds the trials at each size, and fits them. A failed trial is `f64::INFINITY`,
//! and is never dropped. A [`Rate`] weighs such a fit against the [`Evidence`] of how it was
//! measured, and gives every verdict. No result depends on the order of the rows.
//!
//! ```
//! use flatrate_rates::*;
//!
//! let error = |n: f64, trial: u8| Observation::of((1.0 + f64::from(trial) / 400.0) / n.sqrt());
//! let at = |x| AtSize { x, trials: (1..=200).map(|i| error(x, i)).collect(), ..AtSize::default() };
//! let rate = Rate::of(&Evidence {
//!     quantity: Quantity::Error,
//!     summary: Summary::Median,
//!     axis: "n".into(),
//!     range: SizeRange::default(),
//!     origin: Origin::Table { cap: None },
//!     sizes: [1e2, 1e3, 1e4].map(at).into(),
//! });
//! assert_eq!(rate.judge(Claim::about(-0.5, tolerance::ERROR), false).verdict, Verdict::Confirmed);
//! ```

mod advice;
mod bend;
mod bootstrap;
mod box_cox;
mod compare;
mod diagnostics;
mod doubt;
mod error;
mod evidence;
mod growth;
mod noise;
mod power_law;
mod rate;
mod series;
mod ties;
mod verdict;

pub use bend::Bend;
pub use compare::{Comparison, compare, geometric_mean_of_medians};
pub use error::RateError;
pub use evidence::{AtSize, Evidence, Observation, Origin, Quantity, SizeRange};
pub use growth::{Growth, Trend};
pub use power_law::{LocalSlope, PowerLaw};
pub use rate::{Fit, Judgement, Rate};
pub use series::{IntervalKind, Point, Series, Summary, median};
pub use verdict::{Claim, Estimate, Relation, Verdict, tolerance};
