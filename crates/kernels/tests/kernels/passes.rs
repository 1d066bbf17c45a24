use flatrate_kernels::prelude::*;
use flatrate_kernels::{
    BlockLink, Moments, Pass, Polynomial, Power, Rows, Shape, Stream, Variates,
};

use crate::{on_every_level, rng, uniform};

/// 1 + y·z³ + z⁴/2. The 1 shows any padding that is counted as a row.
struct Quartic<const SHORT: bool>;

const POWERS: [Power; 2] = [Power::TimesResponse(3), Power::Plain(4)];

impl<const SHORT: bool> BlockLink for Quartic<SHORT> {
    const SHORT: bool = SHORT;

    #[inline(always)]
    fn value<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        (y + z * 0.5) * z * z * z + 1.0
    }

    #[inline(always)]
    fn slope<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        (y * 3.0 + z * 2.0) * z * z
    }

    #[inline(always)]
    fn curvature<S: Simd, const N: usize>(&self, z: Pack<S, N>, y: Pack<S, N>) -> Pack<S, N> {
        (y + z) * z * 6.0
    }
}

fn stream(rows: usize, dim: usize) -> Stream {
    let shape = Shape { rows, dim, response: true };
    Stream::new(shape, |chunk, strips| Variates::new(rng(chunk as u64)).normal(strips))
}

fn point(dim: usize) -> Vec<f64> {
    let mut rng = rng(99);
    (0..dim).map(|_| (uniform(&mut rng) - 0.3) / (dim as f64).sqrt()).collect()
}

/// The value, the gradient and the Hessian, end to end, by scalar loops.
fn by_scalars(rows: &Rows, theta: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; 1 + theta.len() * (1 + theta.len())];
    for index in 0..rows.len() {
        let mut x: Vec<f64> = rows.row(index).collect();
        let (y, z) = (x.pop().unwrap(), x.iter().zip(theta).map(|(x, t)| x * t).sum::<f64>());
        let gradient = x.iter().map(|x| x * (3.0 * y + 2.0 * z) * z * z);
        let hessian = x.iter().flat_map(|a| x.iter().map(move |b| a * b * 6.0 * (y + z) * z));
        let terms = [1.0 + (y + z / 2.0) * z.powi(3)].into_iter().chain(gradient).chain(hessian);
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term / rows.len() as f64);
    }
    sums
}

fn by_passes(link: &impl BlockLink, pass: Pass, theta: &[f64]) -> Vec<f64> {
    let dim = theta.len();
    let (mut gradient, mut alone, mut hessian) =
        (vec![0.0; dim], vec![0.0; dim], vec![0.0; dim * dim]);
    let value = pass.value_and_gradient(link, theta, &mut gradient);
    pass.gradient(link, theta, &mut alone);
    let mut values = [0.0; 17];
    pass.values(link, &theta.repeat(17), &mut values);
    assert_eq!((&alone, values, pass.value(link, theta)), (&gradient, [value; 17], value));
    let weights = pass.curvature(link, theta);
    weights.matrix(&mut hessian);
    let mut direct = vec![0.0; dim * dim];
    pass.hessian(link, theta, &mut direct);
    assert_eq!(direct, hessian);
    weights.apply(theta, &mut alone);
    let dense = hessian.chunks(dim).map(|row| row.iter().zip(theta).map(|(h, t)| h * t).sum());
    assert_close(&alone, &dense.collect::<Vec<f64>>());
    [vec![value], gradient, hessian].concat()
}

fn by_moments(pass: Pass, theta: &[f64]) -> Vec<f64> {
    let terms = [(1.0, POWERS[0]), (0.5, POWERS[1])];
    let polynomial = Polynomial::new(&Moments::gather(pass, &POWERS), &terms);
    let (mut gradient, mut hessian) = (vec![1.0; theta.len()], vec![1.0; theta.len().pow(2)]);
    let value = polynomial.evaluate(theta, Some(&mut gradient)).value;
    assert_close(&[polynomial.values(&theta.repeat(11))[10].value], &[value]);
    polynomial.hessian(theta, &mut hessian);
    [vec![1.0 + value], gradient, hessian].concat()
}

fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-12 * (1.0 + b.abs()), "{a} is not {b}");
    }
}

#[test]
fn passes_and_moments_match_scalar_loops() {
    for dim in [1, 2, 3, 4, 5, 6, 7, 8, 9, 30] {
        for count in [1, 7, 32, 33, 64, 65, 513, 4096, 4097 + dim] {
            let (rows, theta) = (stream(count, dim).collect(false), point(dim));
            let (expected, pass) =
                (by_scalars(&rows, &theta), Pass { source: &rows, parallel: false });
            on_every_level(|_| {
                assert_close(&by_passes(&Quartic::<true>, pass, &theta), &expected);
                assert_close(&by_passes(&Quartic::<false>, pass, &theta), &expected);
                assert_close(&by_moments(pass, &theta), &expected);
            });
        }
    }
}

#[test]
fn threads_and_storage_leave_the_same_bytes() {
    for (count, dim) in [(150_001, 3), (12_001, 25)] {
        let (stream, theta) = (stream(count, dim), point(dim));
        let rows = stream.collect(false);
        let all = |source, parallel| {
            let pass = Pass { source, parallel };
            (by_passes(&Quartic::<true>, pass, &theta), by_moments(pass, &theta))
        };
        let expected = all(&rows, false);
        assert_close(&expected.0, &by_scalars(&rows, &theta));
        for threads in [1, 2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                assert!(stream.collect(true) == rows);
                assert!(all(&rows, true) == expected && all(&stream, true) == expected);
            });
        }
    }
}

#[test]
fn pushed_and_edited_rows_read_back() {
    let mut rows = Rows::new(2, true);
    (0..5000).map(f64::from).for_each(|i| rows.push(&[i, -i, 1.0]));
    rows.edit(|row| row[2] += 1.0);
    assert_eq!(rows.row(4999).collect::<Vec<_>>(), [4999.0, -4999.0, 2.0]);
    let (pass, square) = (Pass { source: &rows, parallel: false }, 4999.0 * 9999.0 / 6.0);
    assert_eq!(pass.mean_squares(), [square, square, 4.0]);
    assert_eq!(pass.largest_square_norm(), 2.0 * 4999.0 * 4999.0);
    let moments = Moments::gather(pass, &[Power::Plain(2)]);
    assert_eq!((moments.of_features(2), moments.response_square()), (vec![square; 2], 4.0));
}

#[test]
fn pushed_rows_equal_drawn_ones_across_allocations() {
    // Rows this wide fill an allocation after 4,096.
    let drawn = stream(4200, 1024).collect(false);
    let mut pushed = Rows::new(1024, true);
    for index in 0..drawn.len() {
        pushed.push(&drawn.row(index).collect::<Vec<_>>());
        if index == 1000 {
            pushed = pushed.clone();
        }
    }
    assert!(pushed == drawn);
    let squares = |source| Pass { source, parallel: false }.mean_squares();
    assert_eq!(
        squares(&pushed),
        Pass { source: &stream(4200, 1024), parallel: false }.mean_squares()
    );
}

#[test]
fn the_unrolled_quartic_matches_the_general_loop() {
    let (square, quartic) = (Power::TimesResponse(2), Power::Plain(4));
    for dim in 1..=5 {
        let rows = stream(4133, dim).collect(false);
        // In the other order the powers take the general loop.
        let summary = |powers: [Power; 2]| {
            let moments = Moments::gather(Pass { source: &rows, parallel: false }, &powers);
            let polynomial = Polynomial::new(&moments, &[(1.0, square), (0.5, quartic)]);
            let mut gradient = point(dim);
            polynomial.evaluate(&point(dim), Some(&mut gradient));
            [gradient, vec![moments.response_square()]].concat()
        };
        on_every_level(|_| assert_close(&summary([square, quartic]), &summary([quartic, square])));
    }
}
