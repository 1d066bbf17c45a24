use flatrate_rates::Verdict::{Confirmed, Inconclusive, Refuted};
use flatrate_rates::{Claim, Estimate, Relation, tolerance};

#[test]
fn a_verdict_follows_from_where_the_interval_lies() {
    let claims = [Relation::About, Relation::AtMost, Relation::AtLeast].map(|relation| Claim {
        relation,
        exponent: 2.0,
        tolerance: 0.5,
    });
    for (low, high, verdicts) in [
        (1.5, 2.5, [Confirmed, Confirmed, Confirmed]),
        (1.4, 2.0, [Inconclusive, Confirmed, Inconclusive]),
        (2.0, 2.6, [Inconclusive, Inconclusive, Confirmed]),
        (-9.0, 1.5, [Inconclusive, Confirmed, Inconclusive]),
        (2.5, 9.0, [Inconclusive, Inconclusive, Confirmed]),
        (-9.0, 1.4, [Refuted, Confirmed, Refuted]),
        (2.6, 9.0, [Refuted, Refuted, Confirmed]),
        (f64::NEG_INFINITY, f64::INFINITY, [Inconclusive; 3]),
        (f64::NAN, f64::NAN, [Inconclusive; 3]),
    ] {
        let estimate = Estimate { value: low.midpoint(high), low, high };
        assert_eq!(claims.map(|claim| claim.judge(estimate)), verdicts, "{estimate}");
    }
}

#[test]
fn logarithmic_growth_has_the_wider_tolerance() {
    assert_eq!([0.0, 0.5].map(tolerance::growth), [0.15, 0.08]);
}

#[test]
fn verdicts_and_estimates_print() {
    let estimate = Estimate { value: -0.25, low: -0.2612, high: -0.24 };
    assert_eq!(format!("{estimate}; {estimate:.1}"), "-0.250 [-0.261, -0.240]; -0.2 [-0.3, -0.2]");
    assert_eq!(
        format!("{Confirmed} {Refuted:8} {Inconclusive}"),
        "confirmed refuted  inconclusive"
    );
    assert!(estimate.covers(-0.24) && !estimate.covers(-0.23));
}
