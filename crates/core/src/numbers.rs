//! Numbers as they are written in messages and tables.

/// A number to `decimals` places, with a real minus sign, and none on a zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let sign = if value < 0.0 && digits.parse() != Ok(0.0) { "−" } else { "" };
    format!("{sign}{}", digits.replace("inf", "∞"))
}

/// A number to three significant digits, or whole if it has more.
pub fn significant(value: f64) -> String {
    // Of the rounded value, which may have gained a digit.
    let decade = (1.0005 * value.abs()).log10().floor();
    if !decade.is_finite() {
        fixed(value, 0)
    } else if (-4.0..9.0).contains(&decade) {
        fixed(value, (2.0 - decade).max(0.0) as usize)
    } else {
        format!("{value:.2e}").replace('-', "−")
    }
}
