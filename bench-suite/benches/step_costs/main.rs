//! The cost of a step of each method over n and d, on real passes over the rows.
//!
//! If `STEP_COSTS_PAGE` names a file, a full run also writes `docs/step-costs.md` there.

mod measure;
mod page;

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use flatrate_core::Optimizer;
use flatrate_optimizers::{Bfgs, Egd, Em, Gd, Newton, NormGd};

/// A method, and the total cost that is published for it at θ* = 0.
struct Method {
    name: &'static str,
    optimizer: &'static dyn Optimizer,
    model: &'static str,
    formula: &'static str,
    predicted: fn(n: f64, d: f64) -> f64,
}

const GD: Method = Method {
    name: "gd",
    optimizer: &Gd { eta: 0.01 },
    model: "glm",
    formula: "n^(3/2)·d^(1/2)",
    predicted: |n, d| n * (n * d).sqrt(),
};

const NORMGD: Method = Method {
    name: "normgd",
    optimizer: &NormGd { eta: 0.5 },
    formula: "(nd + d²)·log(n/d)",
    predicted: |n, d| (n * d + d * d) * (n / d).ln(),
    ..GD
};

const METHODS: [Method; 6] = [
    GD,
    Method {
        name: "newton",
        optimizer: &Newton,
        formula: "(nd + d³)·log(n/d)",
        predicted: |n, d| (n * d + d.powi(3)) * (n / d).ln(),
        ..GD
    },
    Method { name: "bfgs", optimizer: &Bfgs, ..NORMGD },
    NORMGD,
    Method {
        name: "egd",
        optimizer: &Egd { eta: 0.001, beta: 0.9 },
        formula: "nd·log(n/d)",
        predicted: |n, d| n * d * (n / d).ln(),
        ..GD
    },
    Method { name: "em", optimizer: &Em, model: "gmm", ..GD },
];

#[derive(Clone, Copy)]
struct Size {
    n: usize,
    d: usize,
}

/// Sizes that differ in one of n and d.
struct Sweep {
    title: &'static str,
    axis: &'static str,
    x: fn(Size) -> usize,
    sizes: [Size; 5],
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sweeps = [
        Sweep {
            title: "Over n, at d = 4",
            axis: "n",
            x: |size| size.n,
            sizes: [12, 14, 16, 18, 20].map(|power| Size { n: 1 << power, d: 4 }),
        },
        Sweep {
            title: "Over d, at n = 65536",
            axis: "d",
            x: |size| size.d,
            sizes: [8, 16, 32, 64, 128].map(|d| Size { n: 1 << 16, d }),
        },
    ];
    let registry = flatrate::registry();
    let mut criterion = Criterion::default()
        .sample_size(measure::SAMPLES)
        .warm_up_time(Duration::from_millis(20))
        .measurement_time(Duration::from_millis(150))
        .nresamples(1001)
        .configure_from_args();

    let mut results = Vec::new();
    for sweep in &sweeps {
        let mut group = criterion.benchmark_group(format!("step over {}", sweep.axis));
        group.sampling_mode(SamplingMode::Flat);
        let mut row = |method| {
            sweep.sizes.map(|size| {
                let case = measure::Case::new(&registry, method, size);
                let timing = case.time(&mut group, (sweep.x)(size));
                (case, timing)
            })
        };
        results.push(METHODS.each_ref().map(&mut row));
    }
    criterion.final_summary();

    if let Some(path) = std::env::var_os("STEP_COSTS_PAGE") {
        let mut text = page::introduction();
        for (sweep, rows) in sweeps.iter().zip(results) {
            let mut costs = Vec::new();
            for row in rows {
                let row = row.iter().map(|(case, timing)| timing.map(|timing| case.cost(timing)));
                costs.push(row.collect::<Option<_>>().ok_or("the page needs every benchmark")?);
            }
            text += &page::section(sweep, &costs)?;
        }
        std::fs::write(path, text)?;
    }
    Ok(())
}
