//! Exponents and verdicts from a data frame.

use flatrate::rates::{Quantity, Relation, SizeRange, Summary};
use flatrate::table_rates::{Expected, Missing, Sizes, judge};
use flatrate_core::unknown_name;
use pyo3::prelude::*;

use crate::convert::{Frame, table};
use crate::error::Error;
use crate::wait::wait;

/// The arguments of `flatrate.rates`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    x: Option<String>,
    sizes: Option<Vec<f64>>,
    column_sizes: Option<Vec<f64>>,
    y: Vec<String>,
    by: Vec<String>,
    pool: bool,
    missing: Option<String>,
    between: (Option<f64>, Option<f64>),
    budget: bool,
    expect: Option<String>,
    relation: String,
    tolerance: Option<f64>,
    quantity: Option<String>,
    mean: bool,
}

fn choice<T: Copy>(key: &str, word: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
    found.ok_or_else(|| Error::new_err(unknown_name(key, word, choices.iter().map(|c| c.0))))
}

/// What `flatrate rates --json` prints.
#[pyfunction]
pub fn rates(py: Python, frame: Frame, given: Options) -> PyResult<String> {
    let relations = [
        ("about", Relation::About),
        ("at_most", Relation::AtMost),
        ("at_least", Relation::AtLeast),
    ];
    let (relation, tolerance) = (choice("relation", &given.relation, &relations)?, given.tolerance);
    let gaps = [("failed", Missing::Failed), ("skip", Missing::Skip)];
    let quantities = Quantity::ALL.map(|quantity| (quantity.name(), quantity));
    let sizes = given.x.map(Sizes::Column).or(given.sizes.map(Sizes::OfRows));
    let options = flatrate::table_rates::Options {
        sizes: sizes.or(given.column_sizes.map(Sizes::OfColumns)).unwrap_or(Sizes::Header),
        y: given.y,
        by: given.by,
        pool: given.pool,
        missing: given.missing.map(|word| choice("missing", &word, &gaps)).transpose()?,
        range: SizeRange { from: given.between.0, to: given.between.1 },
        budget: given.budget,
        expect: given.expect.map(|exponent| Expected { exponent, relation, tolerance }),
        quantity: given.quantity.map(|word| choice("quantity", &word, &quantities)).transpose()?,
        summary: if given.mean { Summary::Mean } else { Summary::Median },
    };
    let open = table(frame)?;
    wait(
        py,
        None,
        || Ok(()),
        move |_| {
            let rates = judge(open(options.format(Default::default()))?, &options)?;
            match rates.iter().find_map(|rate| Some((&rate.name, rate.fault.as_ref()?))) {
                Some((name, fault)) => Err(format!("group `{name}`: {fault}").into()),
                None => Ok(flatrate::report::table_rates::json(&rates)),
            }
        },
    )
}
