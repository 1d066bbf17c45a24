//! Experiments, parallel sweeps and stored records. It names no model and no method.
//!
//! ```text
//! Spec ─build→ Experiment ─Sweep→ Records ─Analysis::of→ findings, comparisons, what is missing
//!  └ from TOML   └ Plan: the plain data that a manifest stores, and all that an analysis needs
//! ```
//!
//! Records live in memory ([`Records::default`]) or in a [`Directory`], where a sweep resumes.

mod analysis;
mod coordinates;
mod directory;
mod error;
mod evidence;
mod experiment;
mod finding;
mod folder;
mod machine;
mod manifest;
mod memory;
mod plan;
mod record;
mod remote;
mod schedule;
mod scoring;
mod shard;
pub mod spec;
mod store;
mod succession;
mod sweep;
mod trial;
mod tuning;
mod workers;

pub use analysis::{Analysis, MethodAnalysis, Missing, Outcomes, Pairing};
pub use directory::{Directory, MAIN_OUTPUTS};
pub use error::Error;
pub use experiment::{Experiment, Overrides, Solver};
pub use finding::Finding;
pub use flatrate_rates::Quantity;
pub use folder::{Contents, Folder, Request};
pub use machine::{build_id, set_library};
pub use manifest::{FORMAT_VERSION, Manifest};
pub use plan::{
    Criterion, Defaults, GridPoint, Method, Plan, Purpose, Size, StatedClaim, Trials, Tuning,
};
pub use record::{Course, ErrorKind, Key, Record};
pub use remote::{Answer, Remote, TaskRunner};
pub use shard::Shard;
pub use store::{Records, Unused};
pub use sweep::{Progress, Sweep, Swept};
pub use trial::{Trace, TracePoint, Trial};
pub use tuning::{GridScore, Tuned};
