//! The time to turn records into rates.

use std::time::Duration;

use criterion::Criterion;
use flatrate_core::Seed;
use flatrate_rates::{Estimate, RateError, Series, Summary};

/// The rows grow as √n.
fn check(exponent: Result<Estimate, RateError>, tolerance: f64) {
    assert!(exponent.is_ok_and(|exponent| (exponent.value - 0.5).abs() < tolerance));
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(20))
        .measurement_time(Duration::from_millis(200))
        .nresamples(1001)
        .configure_from_args();
    for (records, sizes) in [(2_000, 10), (1_000_000, 10), (1_000_000, 200), (1_000_000, 1_000_000)]
    {
        let mut normal = Seed::new(1).normals();
        let size = |row: u32| 1e3 * 1e3f64.powf(f64::from(row % sizes) / f64::from(sizes));
        let rows: Vec<_> =
            (0..records).map(size).map(|n| (n, n.sqrt() * (0.2 * normal()).exp())).collect();
        let group_rows = || Series::from_rows(rows.iter().copied()).expect("positive rows");
        let series = group_rows();
        let mut group = criterion.benchmark_group(format!("{records} records at {sizes} sizes"));
        group.bench_function("grouping", |bencher| bencher.iter(group_rows));
        for summary in [Summary::Median, Summary::Mean] {
            group.bench_function(format!("exponent, {summary:?}"), |bencher| {
                bencher.iter(|| check(series.power_law(summary).map(|fit| fit.exponent), 0.02));
            });
        }
        // Growth is fitted to the sweeps that flatrate runs, which never have a size to each record.
        if sizes < records {
            group.bench_function("growth", |bencher| {
                bencher
                    .iter(|| check(series.growth(Summary::Median).map(|fit| fit.exponent), 0.05));
            });
        }
    }
    criterion.final_summary();
}
