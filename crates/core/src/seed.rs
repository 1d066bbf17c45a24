use rand_core::{Rng as _, SeedableRng};
use sha2::{Digest, Sha256};

use crate::vector::{add_scaled, norm, scale};

/// The generator behind every random number.
pub type Rng = rand_pcg::Pcg64Dxsm;

/// A node in a tree of independent random streams.
///
/// A child is the SHA-256 of its parent and its name, so streams never overlap as `seed + trial`
/// would, and stay the same in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The root of a tree.
    pub fn new(seed: u64) -> Self {
        Self([0; 32]).index(seed)
    }

    /// The stream for a named purpose.
    pub fn child(self, purpose: &str) -> Self {
        self.derive(b'c', purpose.as_bytes())
    }

    /// The stream for a numbered thing: a size, a trial, a chunk of rows.
    pub fn index(self, index: u64) -> Self {
        self.derive(b'i', &index.to_le_bytes())
    }

    /// The seed's bytes, which also serve as a fingerprint of the path to it.
    pub fn bytes(self) -> [u8; 32] {
        self.0
    }

    /// A generator at the start of this stream.
    pub fn rng(self) -> Rng {
        Rng::from_seed(self.0)
    }

    /// The stream as uniform numbers strictly between 0 and 1.
    pub fn uniforms(self) -> impl FnMut() -> f64 {
        let mut rng = self.rng();
        move || ((rng.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    /// The stream as standard normal numbers, one at a time. For rows, the kernels are faster.
    pub fn normals(self) -> impl FnMut() -> f64 {
        let mut uniform = self.uniforms();
        move || (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
    }

    /// A uniformly distributed unit vector.
    pub fn direction(self, dim: usize) -> Vec<f64> {
        let mut direction: Vec<f64> = std::iter::repeat_with(self.normals()).take(dim).collect();
        let length = norm(&direction);
        scale(&mut direction, length.recip());
        direction
    }

    /// A uniformly distributed point at `distance` from `centre`.
    pub fn point_at(self, distance: f64, centre: &[f64]) -> Vec<f64> {
        let mut point = centre.to_vec();
        add_scaled(&mut point, distance, &self.direction(centre.len()));
        point
    }

    fn derive(self, kind: u8, name: &[u8]) -> Self {
        let hash = Sha256::new().chain_update(self.0).chain_update([kind]).chain_update(name);
        Self(hash.finalize().into())
    }
}
