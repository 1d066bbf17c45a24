//! The covariance of the features.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul, Sub};

use flatrate_kernels::prelude::*;

/// Σ = QDQᵀ, with eigenvalues that fall geometrically from 1 to 1/κ.
///
/// Q is a fixed dense rotation that costs d·log d. Without it, a method that scales each
/// coordinate would not feel κ at all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Design {
    /// √D; empty for the identity.
    scales: Vec<f64>,
    /// The planes of the Givens rotations by 45° that make up Q, in order.
    planes: Vec<[usize; 2]>,
}

impl Design {
    pub fn new(dim: usize, condition: f64) -> Self {
        if condition == 1.0 {
            return Self::default();
        }
        let scales = (0..dim).map(|j| condition.powf(-0.5 * j as f64 / (dim - 1) as f64)).collect();
        let strides = (0..usize::BITS).map(|bit| 1 << bit).take_while(|&stride| stride < dim);
        let planes = strides.flat_map(|stride| {
            (0..dim - stride).filter(move |i| i & stride == 0).map(move |i| [i, i + stride])
        });
        Self { scales, planes: planes.collect() }
    }

    /// Σ times a vector.
    pub fn covariance_times(&self, vector: &[f64]) -> Vec<f64> {
        let mut image = vector.to_vec();
        for &[i, j] in self.planes.iter().rev() {
            (image[j], image[i]) = rotate_45(image[j], image[i]);
        }
        image.iter_mut().zip(&self.scales).for_each(|(x, scale)| *x *= scale * scale);
        for &[i, j] in &self.planes {
            (image[i], image[j]) = rotate_45(image[i], image[j]);
        }
        image
    }

    /// Turns a block of standard normal features into ones of covariance Σ.
    #[inline(always)]
    pub fn correlate<S: Simd>(&self, simd: S, block: &mut [Strip]) {
        for k in 0..VECTORS {
            for (strip, &scale) in block.iter_mut().zip(&self.scales) {
                strip.store(k, strip.load(simd, k) * scale);
            }
            for &[i, j] in &self.planes {
                let (a, b) = rotate_45(block[i].load(simd, k), block[j].load(simd, k));
                block[i].store(k, a);
                block[j].store(k, b);
            }
        }
    }
}

#[inline(always)]
fn rotate_45<T>(a: T, b: T) -> (T, T)
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    ((a - b) * FRAC_1_SQRT_2, (a + b) * FRAC_1_SQRT_2)
}
