//! The vector type, and the choice of instruction set at run time.

use std::cell::Cell;

use fearless_simd::prelude::*;
pub use fearless_simd::{Level, Simd};

use crate::pack::Pack;

/// Numbers in a vector. It is the same on every instruction set, and so is the order of sums.
pub const LANES: usize = 8;
/// Vectors in a [`Strip`].
pub const VECTORS: usize = 4;
/// Rows in a block.
pub const BLOCK: usize = LANES * VECTORS;

/// A vector of [`LANES`] numbers.
pub type F64s<S> = fearless_simd::f64x8<S>;

/// A vector with `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> F64s<S> {
    F64s::splat(simd, value)
}

/// Adds the total of each vector's lanes to the matching one of `sums`.
#[inline(always)]
pub fn add_lanes<S: Simd>(sums: &mut [f64], lanes: &[F64s<S>]) {
    for (sum, lane) in sums.iter_mut().zip(lanes) {
        *sum += lane.reduce_sum();
    }
}

/// One column of a block of rows.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Strip(pub [f64; BLOCK]);

impl Strip {
    /// All zeros.
    pub const ZERO: Self = Self([0.0; BLOCK]);
    /// All ones.
    pub const ONE: Self = Self([1.0; BLOCK]);

    /// The `k`-th of the strip's [`VECTORS`] vectors.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, k: usize) -> F64s<S> {
        F64s::load_array_ref(simd, &self.0.as_chunks().0[k])
    }

    /// Overwrites the `k`-th vector.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, k: usize, vector: F64s<S>) {
        vector.store_array(&mut self.0.as_chunks_mut().0[k]);
    }

    /// All of the strip.
    #[inline(always)]
    pub fn pack<S: Simd>(&self, simd: S) -> Pack<S> {
        self.part(simd, 0)
    }

    /// `N` vectors, from the `first`.
    #[inline(always)]
    pub fn part<S: Simd, const N: usize>(&self, simd: S, first: usize) -> Pack<S, N> {
        let mut pack = Pack::splat(simd, 0.0);
        for k in 0..N {
            pack.0[k] = self.load(simd, first + k);
        }
        pack
    }

    /// Overwrites all of the strip.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, pack: Pack<S>) {
        for k in 0..VECTORS {
            self.store(k, pack.0[k]);
        }
    }
}

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The instruction set that [`dispatch!`](crate::dispatch) uses on this thread.
#[inline]
pub fn level() -> Level {
    FORCED.get().unwrap_or_else(Level::new)
}

/// Every instruction set that has code of its own and that this processor can run, best first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let mut levels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_avx512().map(|simd| ("AVX-512", simd.level())));
        levels.extend(Level::new().as_avx2().map(|simd| ("AVX2", Level::Avx2(simd))));
    }
    levels.push(("baseline", Level::fallback()));
    levels
}

/// Runs `work` with this thread's kernels held to one of [`levels`].
pub fn with_level<T>(level: Level, work: impl FnOnce() -> T) -> T {
    let before = FORCED.replace(Some(level));
    let result = work();
    FORCED.set(before);
    result
}

/// The instruction set that every processor of this architecture has.
#[doc(hidden)]
#[inline(always)]
pub fn baseline() -> impl Simd {
    cfg_select! {
        target_arch = "x86_64" => { Level::baseline().as_sse2().expect("x86-64 has SSE2") }
        target_arch = "aarch64" => { Level::baseline().as_neon().expect("AArch64 has NEON") }
        _ => { fearless_simd::Fallback::new() }
    }
}

/// Evaluates an expression with the best instruction set: `dispatch!(simd => kernel(simd, …))`.
///
/// It compiles three copies (AVX-512, AVX2, the baseline) where `fearless_simd`'s macro has five.
#[macro_export]
macro_rules! dispatch {
    (@with $token:expr, $simd:ident => $work:expr) => {{
        let $simd = $token;
        $crate::Simd::vectorize($simd, #[inline(always)] || $work)
    }};
    ($simd:ident => $work:expr) => {
        match $crate::simd::level() {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512(token) => $crate::dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2(token) => $crate::dispatch!(@with token, $simd => $work),
            _ => $crate::dispatch!(@with $crate::simd::baseline(), $simd => $work),
        }
    };
}
