//! `docs/performance.md`, from the rows alone.

use flatrate::report::markdown_verbatim as markdown;

use crate::cases::{ALL, Case};
use crate::measure::{Role, Row};

const INTRODUCTION: &str = "\
# Performance

`cargo xtask compare-peers all` writes this page from `bench-suite/peers/results.csv`; do not edit
it. Name a case to rerun it alone. It needs Python 3.11 or later, and installs the peers under
`target/`.

Everything is in f64, and on one core unless it says otherwise. Compile time is left out. A short
timing is the least of three or more runs, for us and for the peers; a long one is run once. Each
peer is the best of several variants, and its answer is checked against ours. A ratio is the other
time over ours, so above 1 we are faster. We wrote the peers (`bench-suite/peers/python`), and we
tuned flatrate on this machine.
";

/// Ours, and what it is compared with.
struct Comparison<'a> {
    ours: &'a Row,
    others: &'a [Row],
}

impl Comparison<'_> {
    fn ratio(&self, other: &Row) -> f64 {
        other.value / self.ours.value
    }

    /// The best of the others that `include` picks, and its ratio.
    fn hardest(&self, include: impl Fn(&Row) -> bool) -> Option<(&Row, f64)> {
        let best = self
            .others
            .iter()
            .filter(|row| include(row))
            .min_by(|a, b| a.value.total_cmp(&b.value))?;
        Some((best, self.ratio(best)))
    }
}

fn comparisons<'a>(case: &Case, rows: &'a [Row]) -> Vec<Comparison<'a>> {
    let groups = rows.chunk_by(|a, b| a.case == b.case && a.work == b.work);
    let groups = groups.filter(|group| group[0].case == case.name);
    groups.map(|group| Comparison { ours: &group[0], others: &group[1..] }).collect()
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// About three digits, rounded down, so that a miss never reads as the target.
fn digits(value: f64) -> String {
    let places = if value < 10.0 { 2 } else { i32::from(value < 100.0) };
    format!(
        "{:.*}",
        places as usize,
        (value * 10f64.powi(places) + 1e-9).floor() / 10f64.powi(places)
    )
}

fn quantity(row: &Row) -> String {
    if row.role == Role::Fact {
        return row.who.clone();
    }
    let scales = [(1.0, ""), (1e3, "m"), (1e6, "µ"), (1e9, "n")];
    let fits = |&(scale, prefix): &(f64, &str)| {
        row.unit != "s" || row.value * scale >= 1.0 || prefix == "n"
    };
    let (scale, prefix) = scales.into_iter().find(fits).unwrap_or(scales[0]);
    format!("{} {prefix}{}", digits(row.value * scale), row.unit)
}

/// One case's measurements. A ratio below its target is bold.
pub fn table(case: &Case, rows: &[Row]) -> String {
    let comparisons = comparisons(case, rows);
    let others = || comparisons.iter().flat_map(|comparison| comparison.others);
    let names = distinct(others().map(|row| row.who.as_str()));
    let line = |comparison: &Comparison| {
        let cell = |name: &&str| {
            let other = comparison.others.iter().find(|row| row.who == *name)?;
            let ratio = comparison.ratio(other);
            let mark = if other.target.is_some_and(|target| ratio < target) { "**" } else { "" };
            Some(format!("{} ({mark}{}x{mark})", quantity(other), digits(ratio)))
        };
        let ours = [comparison.ours.work.clone(), quantity(comparison.ours)];
        ours.into_iter().chain(names.iter().map(|name| cell(name).unwrap_or_default())).collect()
    };
    let header =
        [&["", if names.is_empty() { "Measured" } else { "flatrate" }], &names[..]].concat();
    let mut table = markdown(&header, comparisons.iter().map(line));
    if let Some(gap) = others().filter_map(|row| row.gap).reduce(f64::max) {
        table += &format!("\nThe answers differ by at most {gap:.0e}, relative.\n");
    }
    table
}

/// A line for each target of a case, against the best that has it.
fn targets(case: &Case, rows: &[Row]) -> Vec<Vec<String>> {
    let comparisons = comparisons(case, rows);
    let others = comparisons.iter().flat_map(|comparison| comparison.others);
    let line = |(role, target): (Role, f64)| {
        let include = |row: &Row| row.role == role && row.target == Some(target);
        let hardest: Vec<_> = comparisons.iter().filter_map(|c| c.hardest(include)).collect();
        let ratios = || hardest.iter().map(|&(_, ratio)| ratio);
        let ends =
            [f64::min, f64::max].map(|end| digits(ratios().reduce(end).unwrap_or(f64::NAN)) + "x");
        let verdict = match ratios().filter(|&ratio| ratio >= target).count() {
            met if met == hardest.len() => "met".to_owned(),
            0 => "**missed**".to_owned(),
            met => format!("**met in {met} of {}**", hardest.len()),
        };
        let against = distinct(hardest.iter().map(|(row, _)| row.who.as_str())).join("; ");
        vec![
            case.title.into(),
            against,
            format!("{target}x"),
            distinct(ends.into_iter()).join(" to "),
            verdict,
        ]
    };
    distinct(others.filter_map(|row| Some((row.role, row.target?)))).into_iter().map(line).collect()
}

/// Each case's lowest ratio against a peer, the lowest first.
fn least_gains(rows: &[Row]) -> Vec<Vec<String>> {
    let least = |case: &Case| {
        let gain = |comparison: &Comparison| {
            let (peer, ratio) = comparison.hardest(|row| row.role == Role::Peer)?;
            Some((
                ratio,
                vec![case.title.into(), peer.work.clone(), peer.who.clone(), digits(ratio) + "x"],
            ))
        };
        comparisons(case, rows).iter().filter_map(gain).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut gains: Vec<_> = ALL.iter().filter_map(least).collect();
    gains.sort_by(|a, b| a.0.total_cmp(&b.0));
    gains.into_iter().take(5).map(|(_, line)| line).collect()
}

/// The whole page.
pub fn write(rows: &[Row]) -> String {
    let header = ["Work", "Against the fastest", "Target", "Measured", "Verdict"];
    let targets = markdown(&header, ALL.iter().flat_map(|case| targets(case, rows)));
    let least = markdown(&["Work", "Setting", "Peer", "Ratio"], least_gains(rows));
    let section = |case: &Case| {
        let Case { name, title, method, .. } = case;
        format!("\n## {title}\n\nCase `{name}`. {method}\n\n{}", table(case, rows))
    };
    let measured = ALL.iter().filter(|case| rows.iter().any(|row| row.case == case.name));
    let sections: String = measured.map(section).collect();
    format!("{INTRODUCTION}\n## Targets\n\n{targets}\n## Where we gain least\n\n{least}{sections}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_judged_against_the_fastest_that_has_it() {
        let ours = Row { case: ALL[1].name.into(), ..Row::ours("work", 1e-3) };
        let [slow, quick] =
            [("slow", 9e-3), ("quick", 1.999e-3)].map(|(who, s)| ours.yardstick(who, s, Some(2.0)));
        let page = write(&[ours, slow, quick]);
        assert!(page.contains("| quick | 2x | 1.99x | **missed** |"), "{page}");
        assert!(
            page.contains("| work | 1.00 ms | 9.00 ms (9.00x) | 1.99 ms (**1.99x**) |"),
            "{page}"
        );
    }
}
