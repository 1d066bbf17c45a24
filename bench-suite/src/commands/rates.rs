//! `flatrate rates`.

use std::num::ParseFloatError;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flatrate_rates::{Quantity, Relation, SizeRange, Summary, Verdict};
use flatrate_report::table_rates as report;
use flatrate_table::Table;
use flatrate_table_rates::{Expected, Missing, Sizes, judge};

use super::files::{FormatOptions, Overwrite};
use crate::Result;
use crate::console::{note, print};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where-sizes").required(true))]
pub(super) struct Options {
    /// A CSV, TSV or .npy file with a row for each trial, or for each size
    table: PathBuf,
    /// The column of sizes
    #[arg(long, value_name = "COL", group = "where-sizes")]
    x: Option<String>,
    /// The size of each row, as for a sizes × trials array
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "where-sizes")]
    sizes: Vec<f64>,
    /// The size of each column, or `header` if their names give them
    #[arg(long, value_name = "header|A,B", value_parser = column_sizes, group = "where-sizes")]
    column_sizes: Option<Sizes>,
    /// The columns of errors or step counts, each fitted apart; `inf` is a failed trial
    /// [default: every other column of numbers]
    #[arg(long, value_name = "COL")]
    y: Vec<String>,
    /// Fit each value of these columns apart [default: `optimizer` or `method`, if there is one]
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    by: Vec<String>,
    /// Take all rows of a group, and all columns of --y, for trials of one method
    #[arg(long)]
    pool: bool,
    /// Whether an empty cell, NA or NaN among the results is a trial that failed, or one that was
    /// not run [default: ask, unless a run is shorter]
    #[arg(long, value_parser = one_of(&[("failed", Missing::Failed), ("skip", Missing::Skip)]))]
    missing: Option<Missing>,
    /// Fit only the sizes from this one up
    #[arg(long, value_name = "SIZE")]
    from: Option<f64>,
    /// Fit only the sizes up to this one
    #[arg(long, value_name = "SIZE")]
    to: Option<f64>,
    /// Judge runs that hit a limit on their steps as they are: the claim is about that limit, or
    /// they had stopped improving
    #[arg(long)]
    budget: bool,
    /// The claimed exponent: a number, a fraction such as -1/4, or `log`
    #[arg(long, value_name = "EXPONENT", allow_hyphen_values = true)]
    expect: Option<String>,
    /// Whether the true exponent is claimed to equal it, or to be at most or at least it
    #[arg(long, value_parser = one_of(RELATIONS), default_value = "about", requires = "expect")]
    relation: Relation,
    /// How far from the claim the truth may lie [default: as in `flatrate run`]
    #[arg(long, requires = "expect", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// What y is. For `error`, fit the slope of log y on log x. For `iterations`, fit s in
    /// y = a + b·(xˢ − 1)/s, where s = 0 means that y grows like log x
    /// [default: iterations for `--expect log` and for a column named like steps, otherwise error]
    #[arg(long, value_parser = one_of(QUANTITIES))]
    quantity: Option<Quantity>,
    /// Summarise the trials at a size by their mean, not their median
    #[arg(long)]
    mean: bool,
    /// Draw the table to this .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    format: FormatOptions,
}

const RELATIONS: &[(&str, Relation)] =
    &[("about", Relation::About), ("at-most", Relation::AtMost), ("at-least", Relation::AtLeast)];
const QUANTITIES: &[(&str, Quantity)] =
    &[("error", Quantity::Error), ("iterations", Quantity::Iterations)];

fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|word| {
        choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or("unknown")
    })
}

fn column_sizes(text: &str) -> std::result::Result<Sizes, ParseFloatError> {
    if text.eq_ignore_ascii_case("header") {
        return Ok(Sizes::Header);
    }
    let sizes = text.split(',').map(|size| size.trim().parse());
    sizes.collect::<std::result::Result<_, _>>().map(Sizes::OfColumns)
}

pub(super) fn execute(command: Options) -> Result<ExitCode> {
    let Options { table: path, relation, tolerance, .. } = command;
    let sizes = command.x.map(Sizes::Column).or(command.column_sizes);
    let options = flatrate_table_rates::Options {
        sizes: sizes.unwrap_or(Sizes::OfRows(command.sizes)),
        y: command.y,
        by: command.by,
        pool: command.pool,
        missing: command.missing,
        range: SizeRange { from: command.from, to: command.to },
        budget: command.budget,
        expect: command.expect.map(|exponent| Expected { exponent, relation, tolerance }),
        quantity: command.quantity,
        summary: if command.mean { Summary::Mean } else { Summary::Median },
    };
    if let Some(plot) = &command.plot {
        command.overwrite.check(plot, &path)?;
    }
    let rates = judge(Table::open_as(&path, options.format(command.format.format()))?, &options)?;
    if rates.iter().any(|rate| rate.fault.is_none()) {
        if let Some(plot) = &command.plot {
            let drawing = report::figure(&rates, &options)?;
            drawing.save_as(plot)?;
            if let count @ 1.. = drawing.left_out {
                note(format_args!("The plot leaves out {count} zero or infinite point(s)."));
            }
        }
        print(if command.json { report::json(&rates) } else { report::text(&rates, &options)? })?;
    }
    if let Some((name, fault)) =
        rates.iter().find_map(|rate| Some((&rate.name, rate.fault.as_ref()?)))
    {
        let group = if rates.len() > 1 { format!(", group `{name}`") } else { "".into() };
        return Err(format!("{}{group}: {fault}", path.display()).into());
    }
    let refuted = rates.iter().any(|rate| rate.verdict == Some(Verdict::Refuted));
    Ok(ExitCode::from(u8::from(refuted)))
}
