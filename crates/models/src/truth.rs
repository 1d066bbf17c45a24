//! The settings that place θ*, for any model whose parameter is one vector.

use flatrate_core::vector::{norm, scale};
use flatrate_core::{Domain, Seed, Setting, SettingError, Settings};

/// θ* as given, or a given length in a direction that each trial draws.
#[derive(Clone, Debug)]
pub struct Truth {
    /// The number of coordinates.
    pub dim: usize,
    /// ‖θ*‖.
    pub signal: f64,
    given: Option<Vec<f64>>,
}

impl Truth {
    /// The setting `dim`.
    pub const DIM: Setting = Setting::new("dim", Domain::Whole(1, 10_000), 4.0, "the dimension d");
    /// The setting `signal`.
    pub const SIGNAL: Setting =
        Setting::new("signal", Domain::AtLeast(0.0), 0.0, "the length of the true parameter θ*");
    /// The setting `truth`.
    pub const VECTOR: Setting =
        Setting::optional("truth", Domain::Vector, "θ* itself, in place of `signal`");

    /// Reads the three settings above.
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let (dim, signal) = (settings.whole("dim")?, settings.number("signal")?);
        let Ok(given) = settings.vector("truth") else {
            return Ok(Self { dim, signal, given: None });
        };
        if signal != 0.0 {
            return Err(SettingError::new("signal", "give `signal` or `truth`, not both"));
        }
        let len = given.len();
        if len != dim {
            let message =
                format!("`truth` has {len} entries, but `dim` is {dim}; set `dim = {len}`");
            return Err(SettingError::new("truth", message));
        }
        Ok(Self { dim, signal: norm(given), given: Some(given.to_vec()) })
    }

    /// The distance from θ* = 0, unless θ* is 0.
    pub(crate) fn separation(&self) -> Option<f64> {
        Some(self.signal).filter(|&signal| signal > 0.0)
    }

    /// The θ* of one trial.
    pub fn draw(&self, seed: Seed) -> Vec<f64> {
        self.given.clone().unwrap_or_else(|| {
            let mut truth = seed.direction(self.dim);
            scale(&mut truth, self.signal);
            truth
        })
    }
}
