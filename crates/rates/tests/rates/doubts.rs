//! What a verdict needs beside its interval.

use flatrate_rates::Verdict::{Confirmed, Inconclusive, Refuted};
use flatrate_rates::{
    AtSize, Claim, Evidence, Observation, Origin, Quantity, Rate, SizeRange, Summary, Verdict,
};

use crate::{FAILED, Noise};

const LOG: Claim =
    Claim { relation: flatrate_rates::Relation::AtMost, exponent: 0.0, tolerance: 0.15 };

/// A sound sweep of 200 trials at n = 2¹⁰..2²⁰, whose values scatter about `curve`.
fn evidence(quantity: Quantity, curve: impl Fn(f64) -> f64) -> Evidence {
    let mut noise = Noise::new(1);
    let mut at = |x: f64| {
        let trial = |_| Observation {
            start: Some(2.0 * noise.log_normal(0.2)),
            ..Observation::of(curve(x) * noise.log_normal(0.05))
        };
        let rate = x.powf(-0.25);
        AtSize {
            x,
            trials: (0..200).map(trial).collect(),
            radius: Some(2.0 * rate),
            known_rate: Some(rate),
            separation: None,
        }
    };
    let sizes = (10..=20).map(|power| at(2f64.powi(power))).collect();
    Evidence {
        quantity,
        summary: Summary::Median,
        axis: "n".into(),
        range: SizeRange::default(),
        origin: Origin::Experiment,
        sizes,
    }
}

fn errors(curve: impl Fn(f64) -> f64) -> Evidence {
    evidence(Quantity::Error, curve)
}

fn counts(curve: impl Fn(f64) -> f64) -> Evidence {
    evidence(Quantity::Iterations, curve)
}

/// Changes the first `trials` of each size.
fn with(mut evidence: Evidence, trials: usize, change: impl Fn(&mut Observation)) -> Evidence {
    evidence.sizes.iter_mut().flat_map(|size| &mut size.trials[..trials]).for_each(change);
    evidence
}

#[track_caller]
fn assert_judged(evidence: &Evidence, claim: Claim, verdict: Verdict, words: &str) {
    let judged = Rate::of(evidence).judge(claim, false);
    assert!(judged.verdict == verdict && judged.note.contains(words), "{judged:?}");
    assert_eq!(judged.note.is_empty(), words.is_empty(), "{judged:?}");
}

fn power(exponent: f64) -> Claim {
    Claim::about(exponent, 0.03)
}

#[test]
fn a_sound_sweep_is_judged_by_its_interval() {
    let sound = errors(|n| n.powf(-0.25));
    assert_judged(&sound, power(-0.25), Confirmed, "");
    assert_judged(&sound, power(-0.5), Refuted, "");
    assert_judged(&sound, power(-0.28), Inconclusive, "raise `trials`");
    assert_judged(&counts(f64::ln), LOG, Confirmed, "");
    assert_judged(&counts(f64::sqrt), LOG, Refuted, "");
    assert_eq!(Rate::of(&sound).caution(), None);
}

#[test]
fn a_falling_error_needs_a_claim_about_the_budget() {
    let falling = |factor: f64| {
        with(errors(|n| n.powf(-0.25)), 200, |trial| {
            (trial.capped, trial.earlier) = (true, factor * trial.value)
        })
    };
    assert_judged(&falling(1.02), power(-0.25), Confirmed, "");
    assert_judged(&falling(1.04), power(-0.25), Inconclusive, "still falling at the cap");
    assert_judged(&falling(1.04), power(-0.5), Inconclusive, "still falling at the cap");
    assert_eq!(Rate::of(&falling(1.04)).judge(power(-0.25), true).verdict, Confirmed);
}

#[test]
fn runs_that_never_arrive_are_told_from_runs_that_were_cut_short() {
    for (capped, words) in [(true, "reached the cap"), (false, "ended without reaching")] {
        let fail = |trial: &mut Observation| (trial.value, trial.capped) = (FAILED, capped);
        assert_judged(&with(counts(f64::ln), 98, fail), LOG, Inconclusive, words);
        assert_judged(&with(counts(f64::ln), 120, fail), LOG, Inconclusive, words);
        assert_judged(&with(counts(f64::ln), 70, fail), LOG, Confirmed, "");
    }
}

#[test]
fn a_bend_leaves_open_all_that_lies_in_its_direction() {
    let mut stalls = errors(|n| n.min(32768.0).powf(-0.25));
    assert_judged(&stalls, power(-0.125), Inconclusive, "not one power");
    assert_judged(&stalls, power(0.0), Inconclusive, "`fit = { from = 32768 }`");
    assert_judged(&stalls, power(-0.5), Refuted, "not one power");
    stalls.range.from = Some(32768.0);
    assert_judged(&stalls, power(0.0), Confirmed, "");
    // Within the tolerance a bend is no matter.
    assert_judged(
        &errors(|n| n.powf(-0.24) * n.max(32768.0).powf(-0.02)),
        power(-0.25),
        Confirmed,
        "",
    );

    let takes_off = counts(|n| 10.0 * n.ln() + n / 5000.0);
    assert_judged(&takes_off, Claim::about(1.0, 0.08), Inconclusive, "not one power");
}

#[test]
fn what_is_too_good_is_not_confirmed() {
    let steep = errors(|n| n.powf(-0.4));
    assert_judged(&steep, power(-0.4), Inconclusive, "known rate");
    assert_judged(&steep, power(-0.25), Inconclusive, "known rate");
    assert_judged(
        &steep,
        Claim { exponent: -0.25, tolerance: 0.03, ..LOG },
        Inconclusive,
        "known rate",
    );
    assert_judged(&errors(|n| 1e-3 * n.powf(-0.25)), power(-0.25), Inconclusive, "far below");
    assert_judged(&errors(|_| 1.9), power(-0.25), Inconclusive, "hardly moved");
}

#[test]
fn the_summary_must_suit_the_errors() {
    let mut half_zero =
        with(errors(|n| n.powf(-0.25)), 80, |trial| *trial = Observation::of(1e-9 * trial.value));
    assert_judged(&half_zero, power(-0.25), Inconclusive, "in 40% of the trials");
    let stuck = with(errors(|n| 0.1 * n.powf(-0.25)), 70, |trial| {
        (trial.value, trial.earlier) = (3.0, 3.0)
    });
    assert_judged(&stuck, power(-0.25), Confirmed, "");
    half_zero.summary = Summary::Mean;
    assert_judged(&half_zero, power(-0.25), Confirmed, "");
    let astray = with(half_zero, 10, |trial| *trial = Observation::of(3.0));
    assert_judged(&astray, power(-0.25), Inconclusive, "much of the mean");
}

#[test]
fn counts_must_be_many_enough_to_have_a_shape() {
    assert_judged(&counts(|n| n.sqrt() / 100.0), LOG, Inconclusive, "first steps");
    assert_judged(&counts(|n| 5.0 + n.sqrt() / 500.0), LOG, Inconclusive, "too few to show");
    let mut short = counts(f64::sqrt);
    short.range.to = Some(8192.0);
    assert_judged(&short, LOG, Inconclusive, "factor of 8");
    let slight = counts(|n| 3.0 + 0.3 * n.ln());
    assert_judged(&slight, LOG, Confirmed, "only 2.0 steps");
    assert_judged(&slight, Claim::about(0.0, 0.15), Inconclusive, "only 2.0 steps");
    let concave = counts(|n| 100.0 - 400.0 * n.powf(-0.3));
    assert_judged(&concave, Claim::about(0.0, 0.15), Inconclusive, "levels off");
    assert_judged(&concave, LOG, Confirmed, "");
}

#[test]
fn a_level_count_needs_drawn_starts_and_a_long_range() {
    let mut level = counts(|_| 7.0);
    assert_judged(&level, LOG, Confirmed, "");
    assert_judged(
        &with(level.clone(), 200, |trial| trial.start = Some(2.0)),
        LOG,
        Inconclusive,
        "lucky step",
    );
    level.range.to = Some(16384.0);
    assert_judged(&level, LOG, Inconclusive, "factor of 16");
}

#[test]
fn a_curve_needs_more_sizes_than_parameters() {
    for (mut evidence, claim, from) in
        [(errors(|n| n.powf(-0.25)), power(-0.25), 9), (counts(f64::sqrt), LOG, 8)]
    {
        evidence.sizes.drain(..from);
        assert_judged(&evidence, claim, Inconclusive, "any curve fits");
    }
}
