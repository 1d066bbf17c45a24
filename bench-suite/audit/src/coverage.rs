//! How often the interval of s holds the truth, for whole counts with little noise.

use flatrate_core::Seed;
use flatrate_rates::{Series, Summary};

use crate::random::Random;

/// Whether one random table's interval holds its s. `None` if it gets no bounded interval.
pub fn covers(seed: Seed) -> Option<bool> {
    let (mut random, mut normal) = (Random::new(seed), seed.child("noise").normals());
    let (s, noise) = (random.pick(&[0.0, 0.0, 0.25, 0.5]), random.pick(&[0.0, 0.005, 0.02]));
    let (sizes, factor) = random.pick(&[(5, 4.0f64), (6, 4.0), (7, 2.0), (9, 2.0), (11, 2.0)]);
    let (first, rise) = (random.between([2.0, 40.0]), random.between([3.0, 60.0]));
    let basis =
        |size: i32| if s == 0.0 { f64::from(size) } else { factor.powi(size).powf(s) - 1.0 };
    let trials = random.pick(&[1, 5, 20, 100]);
    let rows = (0..sizes).flat_map(|size| std::iter::repeat_n(size, trials)).map(|size| {
        let count = first + rise * basis(size) / basis(sizes - 1);
        (1000.0 * factor.powi(size), (count * (noise * normal()).exp()).ceil())
    });
    let exponent = Series::from_rows(rows).ok()?.growth(Summary::Median).ok()?.exponent;
    exponent.width().is_finite().then(|| exponent.covers(s))
}
