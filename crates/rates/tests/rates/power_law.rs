use flatrate_rates::Summary::{Mean, Median};
use flatrate_rates::{IntervalKind, Point, RateError, Series, median};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{FAILED, Noise, assert_near, sweep};

#[test]
fn an_exact_power_law_is_recovered() {
    for (trials, summary) in [(1, Median), (6, Median), (7, Mean), (300, Mean)] {
        let fit = sweep(trials, |n| 3.0 * n.powf(-0.25)).power_law(summary).unwrap();
        assert_near(fit.exponent.low, -0.251, 1e-12);
        assert_near(fit.exponent.high, -0.249, 1e-12);
    }
}

#[test]
fn local_slopes_show_curvature() {
    let fit = Series::from_rows([(2.0, 8.0), (4.0, 4.0), (16.0, 2.0)]).unwrap().power_law(Median);
    let slopes: Vec<_> =
        fit.unwrap().local_slopes.iter().map(|s| (s.from, s.to, s.slope.value)).collect();
    assert_eq!(slopes, [(2.0, 4.0, -1.0), (4.0, 16.0, -0.5)]);
}

#[test]
fn one_row_a_size_gets_the_t_interval() {
    // Slope 1.1, residual sum of squares 2.7, Sxx = 5, and t = 4.302653 on two degrees of freedom.
    let logs = [(1.0f64, 1.0f64), (2.0, 3.0), (3.0, 2.0), (4.0, 5.0)];
    let fit = Series::from_rows(logs.map(|(x, y)| (x.exp(), y.exp()))).unwrap().power_law(Median);
    let (exponent, margin) = (fit.unwrap().exponent, 4.302653 * (2.7f64 / 2.0 / 5.0).sqrt());
    assert_near(exponent.low, 1.1 - margin, 1e-5);
    assert_near(exponent.high, 1.1 + margin, 1e-5);
}

#[test]
fn few_trials_or_very_many_sizes_use_the_regression() {
    let kind = |sizes: u32, trials| {
        let groups = (1..=sizes).map(|x| (f64::from(x), (1..=trials).map(f64::from).collect()));
        Series::from_groups(groups).unwrap().interval_kind()
    };
    assert_eq!(kind(200, 5), IntervalKind::Bootstrap);
    assert_eq!([kind(200, 4), kind(201, 5)], [IntervalKind::Regression; 2]);
}

#[test]
fn failed_trials_count_in_the_summary() {
    let series =
        Series::from_groups([(8.0, vec![4.0, FAILED, 1.0]), (8.0, vec![2.0, 8.0, FAILED])]);
    let point = Point {
        x: 8.0,
        summary: 6.0,
        lower_quartile: 2.5,
        upper_quartile: FAILED,
        trials: 6,
        failed: 2,
    };
    assert_eq!(series.as_ref().unwrap().points(Median), [point]);
    assert_eq!(series.unwrap().points(Mean)[0].summary, FAILED);
    assert_eq!(median(&[3.0, FAILED, 1.0]), Ok(3.0));
}

#[test]
fn nearly_half_failing_leaves_the_interval_open() {
    let shaky = [vec![1.0; 11], vec![FAILED; 10]].concat();
    let fit = |first: &[f64], last: &[f64]| {
        let series = Series::from_groups([(1.0, first.to_vec()), (2.0, last.to_vec())]).unwrap();
        let exponent = series.power_law(Median).unwrap().exponent;
        (exponent.low, exponent.high)
    };
    assert_eq!(fit(&[1.0; 5], &shaky), (-0.001, FAILED));
    assert_eq!(fit(&shaky, &shaky), (-FAILED, FAILED));
}

#[test]
fn errors_name_their_cause() {
    let message = |rows: &[(f64, f64)]| {
        let fit = Series::from_rows(rows.to_vec()).and_then(|series| series.power_law(Median));
        fit.unwrap_err().to_string()
    };
    let zero = [(1e2, 0.1), (1e4, 0.01), (1e6, 0.0), (1e8, 1e-4)];
    assert!(message(&zero).contains("size 1000000 is zero"));
    let failed = [(1.0, 1.0), (2.0, FAILED), (2.0, 1.0), (3.0, 1.0)];
    assert!(message(&failed).contains("size 2 is infinite: 1 of 2 trials failed"));
    assert!(message(&zero[..2]).contains("needs 3 distinct ones and has 2"));
    assert!(message(&[]).contains("has 0"));
    for bad in [-1.0, f64::NAN] {
        assert!(message(&[(1.0, bad)]).contains("a value must be"));
    }
    for bad in [0.0, -1.0, f64::NAN, FAILED] {
        assert!(message(&[(bad, 1.0)]).contains("a size must be"));
    }
    assert_eq!(median(&[]), Err(RateError::NoTrials));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_order_of_rows_and_the_units_change_nothing(seed: u64, trials in 1..40usize) {
        let mut noise = Noise::new(seed);
        let sizes = [10.0, 30.0, 200.0, 900.0].repeat(trials);
        let rows: Vec<_> = sizes.iter().map(|&n| (n, n * noise.log_normal(0.5))).collect();
        let series = Series::from_rows(rows.clone()).unwrap();
        let reversed = Series::from_rows(rows.iter().rev().copied()).unwrap();
        let rescaled = Series::from_rows(rows.iter().map(|(n, y)| (7.0 * n, 1e-6 * y))).unwrap();
        for summary in [Median, Mean] {
            prop_assert_eq!(series.growth(summary), reversed.growth(summary));
            let fit = series.power_law(summary).unwrap();
            prop_assert_eq!(&fit, &reversed.power_law(summary).unwrap());
            assert_near(rescaled.power_law(summary).unwrap().exponent.low, fit.exponent.low, 1e-10);
        }
    }
}

#[test]
fn the_t_interval_loses_two_degrees_of_freedom() {
    // Slope −0.1, residual sum of squares 1.9, Sxx = 10, and t = 3.182446 on three degrees of freedom.
    let logs = [0.5f64, 0.5, -1.0, -0.5, 0.5];
    let rows = (0..).map(|i| f64::from(i).exp()).zip(logs.map(f64::exp));
    let exponent = Series::from_rows(rows).unwrap().power_law(Median).unwrap().exponent;
    assert_near(exponent.width(), 2.0 * 3.182446 * (1.9f64 / 3.0 / 10.0).sqrt(), 1e-5);
}

#[test]
fn copies_of_every_row_change_nothing() {
    let mut noise = Noise::new(1);
    for trials in [1, 3, 8] {
        let rows: Vec<_> = [1e2, 1e3, 1e4]
            .repeat(trials)
            .into_iter()
            .map(|n| (n, noise.log_normal(0.3)))
            .collect();
        let fit = |copies| Series::from_rows(rows.repeat(copies)).unwrap().power_law(Median);
        assert_eq!(fit(1), fit(5));
    }
}

#[test]
fn scatter_that_the_trials_do_not_explain_widens_the_interval() {
    let width = |zigzag: f64| {
        let mut noise = Noise::new(2);
        let series = sweep(100, |n| (zigzag * (n.log2() % 2.0)).exp() * noise.log_normal(0.01) / n);
        series.power_law(Median).unwrap().exponent.width()
    };
    // As wide as the t interval of the summaries alone.
    let alone = sweep(1, |n| (0.2 * (n.log2() % 2.0)).exp() / n).power_law(Median).unwrap();
    assert_near(width(0.2) / alone.exponent.width(), 1.0, 0.1);
    assert!(width(0.0) < 0.003);
}
