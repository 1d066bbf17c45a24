//! The exponents of the claims.

use flatrate_core::{Domain, unknown_name};
use flatrate_rates::{Claim, tolerance};

use super::sizes::Cell;
use crate::spec::{ClaimSpec, ExponentSpec, Given};
use crate::{Error, Method, Quantity, StatedClaim};

/// One claim for each method and quantity that `specs` name.
pub(super) fn evaluate(
    specs: &[ClaimSpec],
    axis: &str,
    cells: &[Cell],
    methods: &[Method],
) -> Result<Vec<StatedClaim>, Error> {
    let points = methods.iter().flat_map(|method| &method.points).map(|point| &point.label);
    let mut labels: Vec<_> = methods.iter().map(|method| &method.label).collect();
    labels.extend(points.filter(|label| methods.iter().all(|method| method.label != **label)));

    let mut claims = Vec::new();
    for spec in specs {
        for label in &spec.optimizer {
            let optimizer = label.value.trim().to_owned();
            if !labels.contains(&&optimizer) {
                return Err(label.place.error(unknown_name("optimizer label", &optimizer, labels)));
            }
            for (quantity, exponent) in
                Quantity::ALL.into_iter().zip([&spec.error, &spec.iterations])
            {
                let Some(exponent) = exponent else { continue };
                claims.push(StatedClaim {
                    optimizer: optimizer.clone(),
                    quantity,
                    claim: claim(exponent, quantity, axis, cells)?,
                    source: spec.source.clone().unwrap_or_default(),
                    budget: spec.budget && quantity == Quantity::Error,
                });
            }
        }
    }
    Ok(claims)
}

fn claim(
    spec: &ExponentSpec,
    quantity: Quantity,
    axis: &str,
    cells: &[Cell],
) -> Result<Claim, Error> {
    let mut scope = Vec::new();
    if quantity == Quantity::Iterations {
        scope.push(("log".to_owned(), 0.0));
    }
    if spec.exponent.written().contains("theory") {
        scope.push(("theory".to_owned(), theory(&spec.exponent, quantity, axis, cells)?));
    }
    let exponent = spec.exponent.number(Domain::Real, &scope)?;
    let tolerance = match (&spec.tolerance, quantity) {
        (Some(given), _) => given.constant(Domain::AtLeast(0.0))?,
        (None, Quantity::Error) if axis == "n" => tolerance::ERROR,
        (None, Quantity::Error) => tolerance::ERROR_WIDE,
        (None, Quantity::Iterations) => tolerance::growth(exponent),
    };
    Ok(Claim { relation: spec.relation, exponent, tolerance })
}

/// The exponent of the error, or of the steps that a fixed step size needs.
fn theory(given: &Given, quantity: Quantity, axis: &str, cells: &[Cell]) -> Result<f64, Error> {
    let (first, last) = (&cells[0], &cells[cells.len() - 1]);
    let refusal = || given.error("the theory gives no exponent for this sweep; write a number");
    // The theory is in n/d, for a model that otherwise stays the same.
    let sign = match axis {
        "n" if first.identity == last.identity => 1.0,
        // A count that falls with d has no growth to fit.
        "dim" if first.size.n == last.size.n && quantity == Quantity::Error => -1.0,
        _ => return Err(refusal()),
    };
    let exponents =
        first.theory().filter(|_| first.theory() == last.theory()).ok_or_else(refusal)?;
    Ok(if quantity == Quantity::Error { sign * exponents.error } else { exponents.gd_iterations })
}
