use flatrate_rates::Summary::Median;
use flatrate_rates::{Claim, RateError, Relation, Series, Trend, Verdict, tolerance};

use crate::{FAILED, Noise, assert_near, sweep};

#[test]
fn exact_curves_are_recovered_whatever_their_offset() {
    for s in [-0.3, 0.0, 0.21, 0.5, 2.0 / 3.0, 2.0] {
        let count =
            |n: f64| 40.0 + if s == 0.0 { 3.0 * n.ln() } else { 30.0 * (n.powf(s) - 1.0) / s };
        for trials in [1, 5] {
            let growth = sweep(trials, count).growth(Median).unwrap();
            assert_eq!(growth.trend, Trend::Rising);
            assert_near(growth.exponent.value, s, 1e-4);
            assert_near(growth.exponent.width(), 0.002, 1e-9);
        }
    }
}

#[test]
fn a_count_that_does_not_rise_has_its_trend_and_its_log_log_slope() {
    let mut noise = Noise::new(1);
    for (series, trend, slope) in [
        (sweep(9, |_| 7.0), Trend::Level, 0.0),
        (sweep(200, |_| 5.0 * noise.log_normal(0.2)), Trend::Level, 0.0),
        (sweep(1, |_| 5.0 * noise.log_normal(0.01)), Trend::Level, 0.0),
        (sweep(9, |n| 100.0 * n.powf(-0.01)), Trend::Falling, -0.01),
        (sweep(1, |n| 1e5 / n.sqrt()), Trend::Falling, -0.5),
    ] {
        let growth = series.growth(Median).unwrap();
        assert_eq!(growth.trend, trend);
        assert!(
            growth.exponent.covers(slope) && (0.001..0.1).contains(&growth.exponent.width()),
            "{growth:?}"
        );
    }
}

#[test]
fn a_large_offset_does_not_hide_a_power() {
    let growth = sweep(9, |n| 1e4 + 0.1 * n.sqrt()).growth(Median).unwrap();
    assert_near(growth.exponent.value, 0.5, 1e-3);
}

#[test]
fn noise_that_could_hide_growth_is_inconclusive() {
    let mut noise = Noise::new(2);
    for trials in [1, 6] {
        let growth = sweep(trials, |n| n.ln() * noise.log_normal(1.0)).growth(Median);
        let verdict = growth.map(|growth| {
            Claim { relation: Relation::AtMost, ..Claim::about(0.0, tolerance::LOGARITHMIC) }
                .judge(growth.exponent)
        });
        assert!(
            matches!(verdict, Ok(Verdict::Inconclusive) | Err(RateError::NoShape)),
            "{growth:?}"
        );
    }
}

#[test]
fn no_estimate_and_no_bound_comes_from_an_end_of_the_search() {
    for step in
        [|n: f64| if n > 5e3 { 50.0 } else { 5.0 }, |n: f64| if n > 1e6 { 50.0 } else { 5.0 }]
    {
        assert_eq!(sweep(1, step).growth(Median), Err(RateError::NoShape));
    }
    let noisy = Series::from_rows([(1.0, 10.1), (2.0, 24.1), (4.0, 22.2), (8.0, 40.3)]).unwrap();
    let exponent = noisy.growth(Median).unwrap().exponent;
    assert_eq!((exponent.low, exponent.high), (-FAILED, FAILED));
}

#[test]
fn rounding_to_whole_steps_or_tens_widens_the_interval() {
    let mut noise = Noise::new(3);
    let mut width = |unit: f64, round: fn(f64) -> f64| {
        let series = sweep(50, |n| unit * round(2.0 * n.ln() * noise.log_normal(0.01)));
        series.growth(Median).unwrap().exponent.width()
    };
    let (exact, whole, tens) =
        (width(1.0, |count| count), width(1.0, f64::ceil), width(10.0, f64::ceil));
    assert!(whole > 4.0 * exact && (tens / whole - 1.0).abs() < 0.3, "{exact} {whole} {tens}");
}

#[test]
fn ties_at_the_maximum_are_a_cap_unless_rounding_explains_them() {
    let mut noise = Noise::new(4);
    for trials in [1, 10, 100] {
        let mut cap = |count: fn(f64) -> f64, cap: f64| {
            sweep(trials, |n| (count(n) * noise.log_normal(0.03)).ceil().min(cap)).tied_cap()
        };
        assert_eq!(cap(f64::sqrt, 600.0), Some(600.0));
        assert_eq!(cap(f64::sqrt, 30.0), Some(30.0));
        for count in [f64::sqrt, f64::ln, |n: f64| 0.3 * n.ln(), |n: f64| 4.0 * n.ln()] {
            assert_eq!(cap(count, FAILED), None);
        }
    }
}

#[test]
fn runs_that_often_miss_the_radius_leave_the_interval_open() {
    let mut trial = 0;
    let count = |n: f64| {
        trial += 1;
        if trial % 9 < 4 { FAILED } else { n.ln() }
    };
    assert_eq!(sweep(9, count).growth(Median).unwrap().exponent.width(), FAILED);
}

#[test]
fn three_parameters_need_three_sizes_and_a_fourth_without_trials() {
    for (trials, found, needed) in [(5, 2, 3), (1, 3, 4)] {
        let series = Series::from_groups(
            (1..=found).map(|x| (x as f64, (1..=trials).map(f64::from).collect())),
        );
        assert_eq!(series.unwrap().growth(Median), Err(RateError::TooFewSizes { found, needed }));
    }
}

#[test]
fn a_noisy_fall_is_not_taken_for_a_power() {
    // It falls, but the scatter leaves its log-log slope in doubt.
    let counts = [100.0, 125.0, 85.0, 105.0, 70.0];
    let series = Series::from_rows([1.0, 4.0, 16.0, 64.0, 256.0].into_iter().zip(counts)).unwrap();
    assert_eq!(series.growth(Median), Err(RateError::NoShape));
}

/// Expected values are from SciPy: `curve_fit` with `sigma` equal to the counts, and `brentq` on
/// the profile of the misfit.
#[test]
fn the_fit_and_its_profile_interval_match_an_outside_computation() {
    let counts = [12.0, 19.0, 27.0, 52.0, 88.0, 185.0];
    let series = Series::from_rows((0..).map(|i| 4f64.powi(i)).zip(counts)).unwrap();
    let exponent = series.growth(Median).unwrap().exponent;
    assert_near(exponent.value, 0.503086, 1e-4);
    assert_near(exponent.low, 0.384957, 1e-4);
    assert_near(exponent.high, 0.625751, 1e-4);
}
