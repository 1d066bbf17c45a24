//! The rates of a user's table as text, as JSON and as a plot.

use flatrate_plot::{Axis, Drawing, Figure, Panel};
use flatrate_rates::{Quantity, SizeRange, Trend, Verdict};
use flatrate_table_rates::{Judged, Options};
use serde_json::json;

use crate::charts::{fit_legend, rate_series, slope_guide};
use crate::numbers::{exponent_text, interval, variable};
use crate::verdicts::claimed;
use crate::{Result, Table, terminal};

/// More local slopes than this are left to the JSON.
const MOST_SLOPES_SHOWN: usize = 16;
const MOST_PLOTTED: usize = 24;

/// A table for a terminal, with the notes and the local slopes below it.
pub fn text(rates: &[Judged], options: &Options) -> Result<String> {
    let (x, y, quantity) = (options.x_name(), options.y_name(), options.quantity());
    let mut title = match quantity {
        Quantity::Error => format!("Slope of log {y} on log {x}"),
        Quantity::Iterations => {
            format!("Exponent s with which {y} grows like {x}^s (s = 0 means log {x})")
        }
    };
    let SizeRange { from, to } = options.range;
    title.extend(from.map(|from| format!(" from {from}")));
    title.extend(to.map(|to| format!(" to {to}")));
    title.extend(
        options.claim()?.map(|claim| format!("; claimed: {}", claimed(claim, quantity, x))),
    );
    let header = ["group", "exponent [95% interval]", "verdict", "rows", "failed", "interval from"];
    let (mut table, mut below) = (Table::new(header).title(title), String::new());
    for Judged { name, rate, verdict, note, .. } in rates {
        table.push([
            name.clone(),
            exponent_text(rate),
            verdict.map_or("", Verdict::as_str).to_owned(),
            rate.points.iter().map(|point| point.trials).sum::<usize>().to_string(),
            rate.points.iter().map(|point| point.failed).sum::<usize>().to_string(),
            rate.interval_kind.name().to_owned(),
        ]);
        if !note.is_empty() {
            below += &format!("{name}: {note}\n");
        }
        if (1..=MOST_SLOPES_SHOWN).contains(&rate.local_slopes().len()) {
            let slopes =
                Vec::from_iter(rate.local_slopes().iter().map(|local| interval(local.slope)));
            below += &format!("{name}: slopes between neighbouring sizes {}\n", slopes.join(", "));
        }
    }
    Ok(terminal(&table.without_empty_columns()) + &below)
}

/// A line for each group on log axes, with a guide at the claimed slope.
pub fn figure(rates: &[Judged], options: &Options) -> Result<Drawing> {
    let (x, count) = (options.x_name(), rates.len());
    if count > MOST_PLOTTED {
        return Err(format!("a plot holds {MOST_PLOTTED} groups, and there are {count}").into());
    }
    let points: Vec<_> = rates.iter().flat_map(|judged| judged.rate.points.clone()).collect();
    let lines = rates.iter().map(|judged| rate_series(&judged.name, &judged.rate));
    let power = options.claim()?.filter(|claim| claim.exponent != 0.0);
    let panel = Panel::new(Axis::log(variable(x)), Axis::log(variable(options.y_name())))
        .legend_title(fit_legend(options.quantity(), x, rates.iter().map(|judged| &judged.rate)))
        .with_all(lines)
        .with_all(power.map(|claim| slope_guide(x, claim.exponent, &points)));
    Ok(Figure::new([panel]).draw())
}

/// A list with an object for each group. What is absent or infinite becomes `null`.
pub fn json(rates: &[Judged]) -> String {
    let entry = |Judged { name, rate, verdict, note, .. }: &Judged| {
        let (exponent, slopes) =
            (rate.exponent().ok(), || rate.local_slopes().iter().map(|local| local.slope));
        json!({
            "group": name,
            "exponent": exponent.map(|exponent| exponent.value),
            "low": exponent.map(|exponent| exponent.low),
            "high": exponent.map(|exponent| exponent.high),
            "verdict": verdict.map(Verdict::as_str),
            "interval": rate.interval_kind.name(),
            "trend": rate.trend().map(Trend::name),
            "local_slopes": Vec::from_iter(slopes().map(|slope| slope.value)),
            "local_intervals": Vec::from_iter(slopes().map(|slope| [slope.low, slope.high])),
            "note": note,
        })
    };
    format!("{:#}\n", rates.iter().map(entry).collect::<serde_json::Value>())
}
