//! Starts that split a component in two along the principal axis of its points' spatial signs.
//!
//! With many features a random direction misses a hidden cluster, and with heavy tails the points
//! far from the means are outliers. Here only a point's direction from its mean counts.

use flatrate_core::Seed;
use flatrate_core::vector::{add_scaled, difference, dot, norm, scale};
use flatrate_models::Components;

use super::starts::{Points, atoms, most_responsible, with_atom};

const POWER_STEPS: usize = 12;
/// The share of a component's points, at one end of its axis, that the new one starts from.
const END: f64 = 0.1;

/// `parent` with a new component, for each one that can be cut; the most promising first.
pub(super) fn axis_splits(parent: &Components, points: &Points, seed: Seed) -> Vec<Components> {
    let atoms = atoms(parent);
    let mut offsets = vec![Vec::new(); atoms.len()];
    for point in &points.0 {
        let host = most_responsible(point, parent);
        offsets[host].extend(Some(difference(point, atoms[host].0)).filter(|x| norm(x) > 0.0));
    }
    let cut = |(offsets, (mean, weight)): (&Vec<Vec<f64>>, (&[f64], f64))| {
        let (promise, mut end) = far_end(offsets, seed)?;
        add_scaled(&mut end, 1.0, mean);
        Some((promise, with_atom(parent, &end, END * weight)))
    };
    let mut cuts: Vec<_> = offsets.iter().zip(atoms).filter_map(cut).collect();
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    cuts.into_iter().map(|cut| cut.1).collect()
}

/// How much `offsets` are drawn out along their main axis, and the mean of its farther end.
fn far_end(offsets: &[Vec<f64>], seed: Seed) -> Option<(f64, Vec<f64>)> {
    let dim = offsets.get(1)?.len();
    let weights: Vec<f64> = offsets.iter().map(|x| dot(x, x).recip()).collect();
    let (mut axis, mut stretch) = (seed.direction(dim), 0.0);
    for _ in 0..POWER_STEPS {
        // Round points would give back the axis; taking off most of that speeds the iteration.
        let mut image = vec![0.0; dim];
        add_scaled(&mut image, -0.7 * offsets.len() as f64 / dim as f64, &axis);
        for (offset, weight) in offsets.iter().zip(&weights) {
            add_scaled(&mut image, weight * dot(offset, &axis), offset);
        }
        stretch = Some(norm(&image)).filter(|length| length.is_normal())?;
        scale(&mut image, stretch.recip());
        axis = image;
    }
    let mut along: Vec<(f64, &Vec<f64>)> = offsets.iter().map(|x| (dot(x, &axis), x)).collect();
    along.sort_by(|a, b| a.0.total_cmp(&b.0));
    let count = (END * along.len() as f64).ceil() as usize;
    let (low, high) = (&along[..count], &along[along.len() - count..]);
    let end = if high[count / 2].0 > -low[count / 2].0 { high } else { low };
    let mut mean = vec![0.0; dim];
    end.iter().for_each(|(_, offset)| add_scaled(&mut mean, 1.0 / count as f64, offset));
    Some((stretch, mean))
}
