//! The inner loop that sums monomials over rows.
//!
//! Every monomial is a head in its smaller variables times a tail in its larger ones, so a table up
//! to half the degree gives each moment as one inner product.

use std::ops::Range;

use crate::moments::Power;
use crate::monomials::Monomials;
use crate::prelude::*;
use crate::rows::Chunk;

/// Vectors of rows that are taken together: two blocks.
const DEPTH: usize = 2 * VECTORS;

/// The moments that one to three tails make with the same heads. The tails stay in registers.
struct Products {
    heads: Range<usize>,
    tails: Vec<Tail>,
}

#[derive(Clone, Copy)]
struct Tail {
    entry: usize,
    /// The place of its moment with the first head.
    moment: usize,
}

/// The work for each pair of blocks. The table holds 1, the features, y, and then `factors`.
pub(crate) struct Plan {
    /// Each further entry is the product of two earlier ones.
    factors: Vec<[usize; 2]>,
    products: Vec<Products>,
}

impl Plan {
    /// The moments come in the order of `powers`, and then y².
    pub fn new(monomials: &Monomials, powers: &[Power]) -> Self {
        let dim = monomials.dim;
        let half = powers.iter().map(|power| power.degree().div_ceil(2)).max().unwrap_or(1);
        let (y, entry) = (dim + 1, |monomial: usize| monomial + usize::from(monomial > dim));
        let higher = &monomials.factors[dim..monomials.of_degree(half).end - 1];
        let mut factors: Vec<_> =
            higher.iter().map(|&[parent, j]| [entry(parent), 1 + j]).collect();
        let (mut tails, mut moment) = (Vec::new(), 0);
        for &power in powers {
            let degree = power.degree() / 2;
            let first = entry(monomials.of_degree(degree).start);
            for monomial in monomials.of_degree(power.degree() - degree) {
                let count = monomials.leading(degree, monomials.smallest[monomial]);
                let mut tail = Tail { entry: entry(monomial), moment };
                if let Power::TimesResponse(_) = power {
                    factors.push([tail.entry, y]);
                    tail.entry = y + factors.len();
                }
                tails.push((first..first + count, tail));
                moment += count;
            }
        }
        tails.push((y..y + 1, Tail { entry: y, moment }));
        tails.sort_by_key(|(heads, _)| (heads.start, heads.end));
        let groups = tails.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(3));
        let products = groups.map(|group| Products {
            heads: group[0].0.clone(),
            tails: group.iter().map(|&(_, tail)| tail).collect(),
        });
        Self { factors, products: products.collect() }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, chunk: Chunk, sums: &mut [f64]) {
        let given = chunk.dim + 2;
        let mut table = vec![Pack::<S, DEPTH>::splat(simd, 0.0); given + self.factors.len()];
        table[0] = Pack::splat(simd, 1.0);
        let mut lanes = vec![splat(simd, 0.0); sums.len()];
        for pair in chunk.strips.chunks(2 * chunk.width) {
            for (j, entry) in table[1..=chunk.width].iter_mut().enumerate() {
                let second = pair.get(chunk.width + j).unwrap_or(&Strip::ZERO);
                for k in 0..VECTORS {
                    (entry.0[k], entry.0[VECTORS + k]) =
                        (pair[j].load(simd, k), second.load(simd, k));
                }
            }
            for (place, &[a, b]) in (given..).zip(&self.factors) {
                table[place] = table[a] * table[b];
            }
            for Products { heads, tails } in &self.products {
                let heads = &table[heads.clone()];
                match tails[..] {
                    [a, b, c] if const { S::f64s::LEN == 8 } => {
                        add_products(&table, heads, [a, b, c], &mut lanes)
                    }
                    [a, b] if const { S::f64s::LEN == 8 } => {
                        add_products(&table, heads, [a, b], &mut lanes)
                    }
                    _ => {
                        for &tail in tails {
                            add_products(&table, heads, [tail], &mut lanes);
                        }
                    }
                }
            }
        }
        add_lanes(sums, &lanes);
    }
}

#[inline(always)]
fn add_products<S: Simd, const T: usize>(
    table: &[Pack<S, DEPTH>],
    heads: &[Pack<S, DEPTH>],
    tails: [Tail; T],
    lanes: &mut [F64s<S>],
) {
    let mut held = [table[tails[0].entry]; T];
    for t in 1..T {
        held[t] = table[tails[t].entry];
    }
    for (index, &head) in heads.iter().enumerate() {
        for t in 0..T {
            // Two short chains of multiply-adds overlap better than one long one.
            let (lane, tail) = (&mut lanes[tails[t].moment + index], &held[t].0);
            let (mut even, mut odd) = (head.0[0].mul_add(tail[0], *lane), head.0[1] * tail[1]);
            for k in 1..DEPTH / 2 {
                even = head.0[2 * k].mul_add(tail[2 * k], even);
                odd = head.0[2 * k + 1].mul_add(tail[2 * k + 1], odd);
            }
            *lane = even + odd;
        }
    }
}
