//! How methods are named in tables and legends.

use flatrate_plot::Series;

/// How a method's name is printed: "NormGD" for `normgd`, and a user's label as it is.
pub fn method_name(label: &str) -> &str {
    match label {
        "adam" => "Adam",
        "bb" => "Barzilai-Borwein",
        "bfgs" => "BFGS",
        "egd" => "EGD",
        "em" => "EM",
        "gd" => "GD",
        "lbfgs" => "L-BFGS",
        "nesterov" => "Nesterov",
        "newton" => "Newton",
        "normgd" => "NormGD",
        "polyak" => "Polyak",
        "squarem" => "SQUAREM",
        "trust-region" => "Trust region",
        other => other,
    }
}

/// A method's line, under its printed name. A built-in method looks the same in every figure.
pub fn method_line(label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    Series::line(method_name(label), points).styled_as(label)
}
