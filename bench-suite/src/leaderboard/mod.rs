//! All methods, ranked on a fixed suite. Every stage but the timing is an ordinary experiment for
//! each scenario, and all of them share one store of records.

mod stages;
mod stress;
mod suite;
mod timing;

pub(crate) use stages::Leaderboard;
pub(crate) use stress::stress;
pub use suite::CONTROL;
pub(crate) use suite::{Choices, SEED, TRIALS};
