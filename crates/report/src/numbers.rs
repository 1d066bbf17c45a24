//! Numbers as they are printed for people.

pub use flatrate_core::numbers::{fixed, significant};
use flatrate_plot::{Text, math};
use flatrate_rates::{Estimate, Rate, Trend};

/// An exponent with its interval: `−0.251 [−0.260, −0.243]`.
pub fn interval(estimate: Estimate) -> String {
    interval_by(estimate, |value| fixed(value, 3))
}

/// An estimate with its interval, each number printed by `print`.
pub fn interval_by(
    Estimate { value, low, high }: Estimate,
    print: impl Fn(f64) -> String,
) -> String {
    format!("{} [{}, {}]", print(value), print(low), print(high))
}

/// A rate's exponent with its interval. A dagger marks one that should not be quoted.
pub fn exponent_text(rate: &Rate) -> String {
    marked_exponent(rate.exponent().ok(), rate.trend(), rate.caution().is_some())
}

/// A count that does not rise has a log-log slope in the place of s, so its trend is named.
pub(super) fn marked_exponent(
    exponent: Option<Estimate>,
    trend: Option<Trend>,
    is_doubtful: bool,
) -> String {
    let Some(exponent) = exponent else { return "no fit".into() };
    let trend =
        trend.filter(|&trend| trend != Trend::Rising).map(|trend| format!("{}, ", trend.name()));
    format!(
        "{}{}{}",
        trend.unwrap_or_default(),
        interval(exponent),
        if is_doubtful { " †" } else { "" }
    )
}

/// A simple fraction such as `−1/4` if the number is one, and otherwise a short decimal.
pub fn fraction(value: f64) -> String {
    let is_whole = |number: f64| (number - number.round()).abs() < 1e-9;
    match (1..=16).map(f64::from).find(|below| is_whole(value * below)) {
        Some(1.0) => fixed(value, 0),
        Some(below) => format!("{}/{below}", fixed(value * below, 0)),
        None => decimal(value),
    }
}

/// A number to at most four places.
pub(crate) fn decimal(value: f64) -> String {
    fixed(value, 4).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A variable's name, in italics if it is a single letter.
pub fn variable(name: &str) -> Text {
    if name.chars().count() == 1 && name.chars().all(char::is_alphabetic) {
        math(&format!("${name}$"))
    } else {
        name.into()
    }
}

/// The variable `name` to a power, such as n^(−1/4).
pub fn power(name: &str, exponent: f64) -> Text {
    if exponent == 1.0 {
        variable(name)
    } else {
        variable(name) + math(&format!("^{{{}}}", fraction(exponent)))
    }
}
