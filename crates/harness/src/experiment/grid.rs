//! Lists and ranges in the place of one value.

use flatrate_core::Domain;

use crate::Error;
use crate::spec::{Given, Kind};

/// The most values in a sweep, and the most points in one method's grid.
pub(super) const MOST_VALUES: usize = 200;

/// The values that `given` stands for: one, unless it is a list or `{ from, to, factor }`.
pub(super) fn values(given: &Given, domain: Domain) -> Result<Vec<Given>, Error> {
    let values = match (&given.kind, domain) {
        (_, Domain::Vector) => vec![given.clone()],
        (Kind::Table(_), _) => range(given, matches!(domain, Domain::Whole(..)))?,
        _ => given.items()?.to_vec(),
    };
    if values.len() > MOST_VALUES {
        return Err(given.error(format!("`{}` may have at most {MOST_VALUES} values", given.key)));
    }
    for (index, value) in values.iter().enumerate() {
        if values[..index].iter().any(|earlier| earlier.written() == value.written()) {
            return Err(value.error(format!("`{}` lists {} twice", given.key, value.written())));
        }
    }
    Ok(values)
}

fn range(given: &Given, whole: bool) -> Result<Vec<Given>, Error> {
    given.allow_keys(&["from", "to", "factor"])?;
    let from = given.require("from")?.constant(Domain::POSITIVE)?;
    let to = given.require("to")?.constant(Domain::AtLeast(from))?;
    let factor = given.read("factor", |factor| factor.constant(Domain::Above(1.0)))?.unwrap_or(2.0);
    // Twelve digits, so that 0.001 × 10² is labelled 0.1.
    let tidy = |x: f64| if whole { x.round() } else { format!("{x:.11e}").parse().unwrap_or(x) };
    let exact = (0..=MOST_VALUES as i32).map(|power| from * factor.powi(power));
    let mut values: Vec<f64> = exact.take_while(|x| *x <= to * (1.0 + 1e-9)).map(tidy).collect();
    if values.len() <= MOST_VALUES {
        values.dedup();
    }
    Ok(values
        .into_iter()
        .map(|value| Given { kind: Kind::Number(value), ..given.clone() })
        .collect())
}
