//! Seeded choices.

use flatrate_core::Seed;

pub struct Random(Box<dyn FnMut() -> f64>);

impl Random {
    pub fn new(seed: Seed) -> Self {
        Self(Box::new(seed.uniforms()))
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[(self.0() * options.len() as f64) as usize]
    }

    /// Uniform in the logarithm.
    pub fn between(&mut self, [from, to]: [f64; 2]) -> f64 {
        from * (to / from).powf(self.0())
    }
}
