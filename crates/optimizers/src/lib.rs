//! The papers' methods and their rivals, a short file each.
//!
//! `gd`, `egd`, `normgd`, `em`, `newton` and `bfgs` are exactly as published, with no safeguards:
//! a safeguarded method has a name of its own.

mod adam;
mod auto;
mod bb;
mod bfgs;
mod egd;
mod em;
mod gd;
mod lbfgs;
mod nesterov;
mod newton;
mod normgd;
mod point;
mod polyak;
mod rule;
mod secant;
mod squarem;
mod trust_region;
mod wolfe;

pub use adam::Adam;
pub use auto::Auto;
pub use bb::BarzilaiBorwein;
pub use bfgs::Bfgs;
pub use egd::Egd;
pub use em::Em;
pub use gd::Gd;
pub use lbfgs::Lbfgs;
pub use nesterov::Nesterov;
pub use newton::Newton;
pub use normgd::NormGd;
pub use polyak::Polyak;
pub use rule::Rule;
pub use squarem::Squarem;
pub use trust_region::TrustRegion;

use flatrate_core::{Domain, Registry, Setting};

/// The default length of a first step. It is no round number, since an experiment's start distance
/// often is, and a step of just that length lands on the truth by luck.
const FIRST_LENGTH: f64 = 0.7;
const FIRST: Setting =
    Setting::new("first", Domain::POSITIVE, FIRST_LENGTH, "the length of the first step tried");

/// Appends `item` to a queue of the `most` newest.
fn remember<T>(queue: &mut Vec<T>, item: T, most: usize) {
    queue.push(item);
    if queue.len() > most {
        queue.remove(0);
    }
}

/// Adds every method of this crate.
pub fn register(registry: &mut Registry) {
    registry.add_optimizer(gd::ENTRY);
    registry.add_optimizer(egd::ENTRY);
    registry.add_optimizer(normgd::ENTRY);
    registry.add_optimizer(em::ENTRY);
    registry.add_optimizer(bfgs::ENTRY);
    registry.add_optimizer(newton::ENTRY);
    registry.add_optimizer(lbfgs::ENTRY);
    registry.add_optimizer(nesterov::ENTRY);
    registry.add_optimizer(bb::ENTRY);
    registry.add_optimizer(polyak::ENTRY);
    registry.add_optimizer(adam::ENTRY);
    registry.add_optimizer(trust_region::ENTRY);
    registry.add_optimizer(squarem::ENTRY);
    registry.add_optimizer(auto::ENTRY);
    registry.add_optimizer(rule::ENTRY);
}
